package cli

import (
	"cmp"
	"math"
	"slices"

	"basalt/api"
	"basalt/internal/cli/option"
)

type lsload struct {
	hostChoice
	long  bool
	named string // -I
}

func (l *lsload) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "lsload",
		Operands: hostOperands,
		About:    "Lists the load of each host, least loaded first. tmp, swp and mem are what is free.",
		Options: append(l.options(),
			option.Switch("l", &l.long, "As -w, and add the disks' I/O rate and what each host's elims report"),
			option.Text("I", "index[:index]...", &l.named, "Only these load indices")),
		Refused:  "a e E n N cname gpu gpuload loc",
		Examples: []string{`lsload -R "order[mem]"`, `lsload -o "host_name ut mem:G" -json`},
		Appendix: fieldsAppendix(loadFields),
	}
}

func (l *lsload) run(c *console, names []string) error {
	if err := l.chooseColumns(l, "LSF_LSLOAD_FORMAT", l.wide || l.long || l.shared || l.named != "", loadFields().Parse); err != nil {
		return err
	}
	if l.shared {
		return l.listPools(c, names, false)
	}
	hosts, err := l.servers(names)
	if err != nil {
		return err
	}
	return l.print(c, hosts)
}

func (l *lsload) print(c *console, hosts []*api.HostRecord) error {
	if l.requirement == "" {
		slices.SortStableFunc(hosts, func(a, b *api.HostRecord) int {
			return cmp.Or(cmp.Compare(runQueue(a), runQueue(b)), cmp.Compare(a.Load.GetPg(), b.Load.GetPg()))
		})
	}
	if printColumns(c, &l.columnChoice, loadFields(), hosts) {
		return nil
	}
	indices, err := l.indices()
	if err == nil {
		l.printTable(c, hosts, indices)
	}
	return err
}

// runQueue puts a host that is unavailable after all the others.
func runQueue(host *api.HostRecord) float64 {
	if host.Load == nil {
		return math.Inf(1)
	}
	return host.Load.R15S
}
