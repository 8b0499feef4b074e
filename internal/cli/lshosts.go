package cli

import (
	"cmp"
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type lshosts struct{ hostChoice }

func (l *lshosts) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "lshosts",
		Operands: hostOperands,
		About:    "Lists hosts with their type, model, size and Boolean resources: the names that select[] can use.",
		Options:  l.options(),
		Refused:  "a e l o s T cname gpu json loc noheader",
		Examples: []string{`lshosts -w -R "select[ncpus>=32]"`},
	}
}

func (l *lshosts) run(c *console, names []string) error {
	hosts, err := l.hosts(names)
	if err == nil {
		l.print(c, hosts)
	}
	return err
}

func (l *lshosts) print(c *console, hosts []*api.HostRecord) {
	row := "%-11.11s %7.7s %8.8s %5s %5s %6s %6s %6s %s"
	if l.wide {
		row = "%-25s %10s %11s %5s %5s %6s %6s %6s %s"
	}
	c.Line(fmt.Sprintf(row, "HOST_NAME", "type", "model", "cpuf", "ncpus", "maxmem", "maxswp", "server", "RESOURCES"))
	for _, host := range hosts {
		cpus, server := layout.Missing, "No"
		if host.Facts != nil {
			cpus = whole(float64(host.Facts.Cpus))
		}
		if host.Server {
			server = "Yes"
		}
		c.Line(fmt.Sprintf(row, host.Name, cmp.Or(host.Type, "UNKNOWN"), cmp.Or(host.Model, "UNKNOWN"),
			tenths(host.CpuFactor), cpus, capacity(host.Facts.GetMemoryBytes()), capacity(host.Facts.GetSwapBytes()),
			server, "("+strings.Join(host.Resources, " ")+")"))
	}
}

func capacity(bytes int64) string {
	if bytes == 0 {
		return layout.Missing
	}
	return layout.TightSize(lsf.Bytes(bytes))
}
