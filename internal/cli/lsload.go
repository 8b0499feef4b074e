package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"basalt/api"
	"basalt/internal/cli/option"
)

type lsload struct{ hostChoice }

func (l *lsload) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "lsload",
		Operands: hostOperands,
		About:    "Lists the load of each host, least loaded first. tmp, swp and mem are what is free.",
		Options:  l.options(),
		Refused:  "a e E I l n N o s cname gpu gpuload json loc noheader",
		Examples: []string{`lsload -R "order[mem]"`},
	}
}

func (l *lsload) run(c *console, names []string) error {
	hosts, err := l.servers(names)
	if err == nil {
		l.print(c, hosts)
	}
	return err
}

func (l *lsload) print(c *console, hosts []*api.HostRecord) {
	if l.requirement == "" {
		slices.SortStableFunc(hosts, func(a, b *api.HostRecord) int {
			return cmp.Or(cmp.Compare(runQueue(a), runQueue(b)), cmp.Compare(a.Load.GetPg(), b.Load.GetPg()))
		})
	}
	start := "%-15.15s %6s"
	if l.wide {
		start = "%-23s %6s"
	}
	c.Line(fmt.Sprintf(start, "HOST_NAME", "status"), "  r15s   r1m  r15m   ut    pg  ls    it   tmp   swp   mem")
	for _, host := range hosts {
		load := host.Load
		if load == nil {
			c.Line(fmt.Sprintf(start, host.Name, "unavail"))
			continue
		}
		c.Line(fmt.Sprintf(start+" %5.1f %5.1f %5.1f %4s %5.1f %3s %5s %5s %5s %5s", host.Name, "ok",
			load.R15S, load.R1M, load.R15M, percent(load.Ut), load.Pg, whole(load.Ls), whole(load.It),
			freeDisk(load.Tmp), freeMemory(load.Swp), freeMemory(load.Mem)))
	}
}

// runQueue puts a host that is unavailable after all the others.
func runQueue(host *api.HostRecord) float64 {
	if host.Load == nil {
		return math.Inf(1)
	}
	return host.Load.R15S
}
