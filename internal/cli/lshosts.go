package cli

import (
	"cmp"
	"fmt"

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
		Refused:  "a e l T cname gpu loc",
		Examples: []string{`lshosts -w -R "select[ncpus>=32]"`, `lshosts -o "host_name ncpus maxmem:G"`},
		Appendix: fieldsAppendix(staticHostFields),
	}
}

func (l *lshosts) run(c *console, names []string) error {
	if err := l.chooseColumns(l, "LSF_LSHOSTS_FORMAT", l.wide || l.shared, staticHostFields().Parse); err != nil {
		return err
	}
	if l.shared {
		return l.listPools(c, names, false)
	}
	hosts, err := l.hosts(names)
	if err == nil {
		l.print(c, hosts)
	}
	return err
}

func (l *lshosts) print(c *console, hosts []*api.HostRecord) {
	if printColumns(c, &l.columnChoice, staticHostFields(), hosts) {
		return
	}
	row := "%-11.11s %7.7s %8.8s %5s %5s %6s %6s %6s %s"
	if l.wide {
		row = "%-25s %10s %11s %5s %5s %6s %6s %6s %s"
	}
	if !l.noHeader {
		c.Line(fmt.Sprintf(row, "HOST_NAME", "type", "model", "cpuf", "ncpus", "maxmem", "maxswp", "server", "RESOURCES"))
	}
	for _, host := range hosts {
		c.Line(fmt.Sprintf(row, host.Name, hostType(host), hostModel(host), tenths(host.CpuFactor),
			cmp.Or(tallyOrNone(host.Facts.GetCpus()), layout.Missing), capacity(host.Facts.GetMemoryBytes()),
			capacity(host.Facts.GetSwapBytes()), yesOrNo(host.Server), booleanResources(host)))
	}
}

func capacity(bytes int64) string {
	if bytes == 0 {
		return layout.Missing
	}
	return layout.TightSize(lsf.Bytes(bytes))
}
