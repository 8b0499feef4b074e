package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

// loadIndex is a column of lsload.
type loadIndex struct {
	name  string
	width int
	show  func(*api.HostRecord) string
}

func builtInIndices() []loadIndex {
	index := func(name string, width int, value func(*api.Load) float64, show func(float64) string) loadIndex {
		return loadIndex{name, width, func(host *api.HostRecord) string { return show(value(host.Load)) }}
	}
	return []loadIndex{
		index("r15s", 5, (*api.Load).GetR15S, tenths), index("r1m", 5, (*api.Load).GetR1M, tenths),
		index("r15m", 5, (*api.Load).GetR15M, tenths), index("ut", 4, (*api.Load).GetUt, percent),
		index("pg", 5, (*api.Load).GetPg, tenths), index("io", 5, (*api.Load).GetIo, whole),
		index("ls", 3, (*api.Load).GetLs, whole), index("it", 5, (*api.Load).GetIt, whole),
		index("tmp", 5, (*api.Load).GetTmp, freeDisk), index("swp", 5, (*api.Load).GetSwp, freeMemory),
		index("mem", 5, (*api.Load).GetMem, freeMemory),
	}
}

// externalIndex is what each host's elims report of a resource.
func externalIndex(name string) loadIndex {
	return loadIndex{name, max(6, len(name)), func(host *api.HostRecord) string {
		for _, value := range host.Load.External {
			if value.Name == name {
				return cmp.Or(value.Text, tenths(value.Number))
			}
		}
		return layout.Missing
	}}
}

// indices chooses the columns.
func (l *lsload) indices() ([]loadIndex, error) {
	indices := builtInIndices()
	if !l.long && l.named == "" {
		return slices.DeleteFunc(indices, func(index loadIndex) bool { return index.name == "io" }), nil
	}
	external, err := ownExternalNames()
	for _, name := range external {
		indices = append(indices, externalIndex(name))
	}
	if err != nil || l.named == "" {
		return indices, err
	}
	var chosen []loadIndex
	for name := range strings.SplitSeq(l.named, ":") {
		i := slices.IndexFunc(indices, func(index loadIndex) bool { return index.name == name })
		if i < 0 {
			return nil, lsf.Refuse(name+": Unknown load index", `"lsload -l" shows them all, and "lsload -s" the resources that hosts share.`)
		}
		chosen = append(chosen, indices[i])
	}
	return chosen, nil
}

// ownExternalNames lists the resources that elims report and hosts do not share.
func ownExternalNames() (names []string, err error) {
	answer, err := askAbout(api.SiteRequest_CATALOG)
	for _, resource := range answer.GetCatalog().GetResources() {
		if resource.IntervalSeconds > 0 && !resource.Shared {
			names = append(names, resource.Name)
		}
	}
	return names, err
}

func (l *lsload) printTable(c *console, hosts []*api.HostRecord, indices []loadIndex) {
	start := "%-15.15s %6s"
	if l.wide || l.long {
		start = "%-23s %6s"
	}
	line := func(name, status string, indices []loadIndex, cell func(loadIndex) string) {
		cells := []string{fmt.Sprintf(start, name, status)}
		for _, index := range indices {
			cells = append(cells, fmt.Sprintf(" %*s", index.width, cell(index)))
		}
		c.Line(cells...)
	}
	if !l.noHeader {
		line("HOST_NAME", "status", indices, func(index loadIndex) string { return index.name })
	}
	for _, host := range hosts {
		if host.Load == nil {
			line(host.Name, loadStatus(host), nil, nil)
		} else {
			line(host.Name, loadStatus(host), indices, func(index loadIndex) string { return index.show(host) })
		}
	}
}
