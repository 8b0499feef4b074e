package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/confdir"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sim/trace"
)

// ample is the memory, swap and tmp of a host for which basalt.facts gives none.
const ample = 16 * lsf.TB

// complete adds what the files lack, with the trace's hosts if they list none. It passes on their warnings, since a
// misspelt setting would otherwise look like one that changes nothing.
func (r *replayer) complete(files []config.File, hosts []trace.Host, start time.Time) ([]config.File, error) {
	site := confdir.Site{Admin: "root"}
	for _, host := range hosts {
		site.Hosts = append(site.Hosts, host.Name)
	}
	files = confdir.Complete(files, site)
	loaded, report := config.Check(files, start)
	for _, warning := range report.Warnings {
		r.Warnings = append(r.Warnings, warning.String())
	}
	if loaded == nil {
		var faults strings.Builder
		for _, fault := range report.Errors {
			fmt.Fprint(&faults, "\n", fault)
		}
		return nil, fmt.Errorf("the configuration does not load:%s", &faults)
	}
	return files, nil
}

// hardware fills the gaps in basalt.facts from the trace.
type hardware struct {
	traced map[string]int // CPUs, by host
	usual  int
	// guessed names the hosts that have as many slots as CPUs, of which neither the files nor the trace tell.
	guessed []string
}

func newHardware(hosts []trace.Host) *hardware {
	h := &hardware{traced: make(map[string]int)}
	var sizes []int
	for _, host := range hosts {
		h.traced[host.Name], sizes = host.CPUs, append(sizes, host.CPUs)
	}
	slices.Sort(sizes)
	h.usual = sizes[len(sizes)/2]
	return h
}

func (h *hardware) describe(c *config.Config, host *config.Host) *api.HostFacts {
	given := c.Facts(host)
	detected := config.Detected{Arch: "amd64", LocalResources: given.LocalResources}
	cpus := cmp.Or(given.CPUs, max(int(c.Profile(host, detected).Slots), 0), h.traced[host.Name])
	if cpus == 0 && host.Server {
		h.guessed = append(h.guessed, host.Name)
	}
	cpus = cmp.Or(cpus, h.usual)
	return &api.HostFacts{
		Arch: detected.Arch, LocalResources: given.LocalResources,
		Cpus: uint32(cpus), Sockets: 1, CoresPerSocket: uint32(cpus), ThreadsPerCore: 1,
		MemoryBytes: int64(cmp.Or(given.Memory, ample)), SwapBytes: int64(cmp.Or(given.Swap, ample)), TmpBytes: int64(cmp.Or(given.Tmp, ample)),
	}
}
