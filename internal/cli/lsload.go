package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"basalt/api"
	"basalt/internal/cli/option"
)

type lsload struct {
	hostChoice
	long bool
}

func (l *lsload) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "lsload",
		Operands: hostOperands,
		About:    "Lists the load of each host, least loaded first. tmp, swp and mem are what is free.",
		Options:  append(l.options(), option.Switch("l", &l.long, "As -w, and add the disks' I/O rate")),
		Refused:  "a e E I n N cname gpu gpuload loc",
		Examples: []string{`lsload -R "order[mem]"`, `lsload -o "host_name ut mem:G" -json`},
		Appendix: fieldsAppendix(loadFields),
	}
}

func (l *lsload) run(c *console, names []string) error {
	if err := l.chooseColumns(l, "LSF_LSLOAD_FORMAT", l.wide || l.long || l.shared, loadFields().Parse); err != nil {
		return err
	}
	if l.shared {
		return l.listPools(c, names, false)
	}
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
	if !printColumns(c, &l.columnChoice, loadFields(), hosts) {
		l.printTable(c, hosts)
	}
}

func (l *lsload) printTable(c *console, hosts []*api.HostRecord) {
	start := "%-15.15s %6s"
	if l.wide || l.long {
		start = "%-23s %6s"
	}
	if !l.noHeader {
		c.Line(fmt.Sprintf(start, "HOST_NAME", "status"), "  r15s   r1m  r15m   ut    pg", l.ioCell("io"), "  ls    it   tmp   swp   mem")
	}
	for _, host := range hosts {
		row := fmt.Sprintf(start, host.Name, loadStatus(host))
		if load := host.Load; load != nil {
			row += fmt.Sprintf(" %5.1f %5.1f %5.1f %4s %5.1f%s %3s %5s %5s %5s %5s",
				load.R15S, load.R1M, load.R15M, percent(load.Ut), load.Pg, l.ioCell(whole(load.Io)), whole(load.Ls), whole(load.It),
				freeDisk(load.Tmp), freeMemory(load.Swp), freeMemory(load.Mem))
		}
		c.Line(row)
	}
}

func (l *lsload) ioCell(text string) string {
	if !l.long {
		return ""
	}
	return fmt.Sprintf(" %5s", text)
}

// runQueue puts a host that is unavailable after all the others.
func runQueue(host *api.HostRecord) float64 {
	if host.Load == nil {
		return math.Inf(1)
	}
	return host.Load.R15S
}
