package cli

import (
	"fmt"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
)

type bhosts struct {
	hostChoice
	long bool
}

func (b *bhosts) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bhosts",
		Operands: hostOperands,
		About:    "Lists the hosts that run jobs, with their slots and the tasks on them.",
		Options: append(b.options(),
			option.Switch("l", &b.long, "A long report on each host: its load, what jobs have reserved, its thresholds and window"),
			allocOption(&b.slots)),
		Refused:  "a e x X aff attr cname gpu loc rc rconly",
		Examples: []string{`bhosts -w -R "select[mem>64G]"`, `bhosts -o "host_name status comments"`},
		Appendix: fieldsAppendix(batchHostFields),
	}
}

func (b *bhosts) run(c *console, names []string) error {
	if err := b.chooseColumns(b, "LSB_BHOSTS_FORMAT", b.wide || b.long || b.shared, batchHostFields().Parse); err != nil {
		return err
	}
	if b.shared {
		return b.listPools(c, names, true)
	}
	hosts, err := b.servers(names)
	if err == nil {
		b.print(c, hosts)
	}
	return err
}

func (b *bhosts) print(c *console, hosts []*api.HostRecord) {
	if printColumns(c, &b.columnChoice, batchHostFields(), hosts) {
		return
	}
	if b.long {
		for _, host := range hosts {
			printHost(c, host)
		}
		return
	}
	// LSF's -w moves the headings right, and not the rows.
	statusHeading, row := "STATUS      ", "%-18.18s %-13s %3s %s"
	if b.wide {
		statusHeading, row = "STATUS         ", "%-18s %-13s %3s %s"
	}
	if !b.noHeader {
		c.Line("HOST_NAME          ", statusHeading, " JL/U    MAX  NJOBS    RUN  SSUSP  USUSP    RSV ")
	}
	for _, host := range hosts {
		status := host.Status.String()
		if !b.wide {
			status, _, _ = strings.Cut(status, "_")
		}
		c.Line(fmt.Sprintf(row, host.Name, status, orMissing(tallyIfSet(host.UserSlots)), hostStatistics(host)))
	}
}

// hostStatistics is the columns from MAX to RSV.
func hostStatistics(host *api.HostRecord) string {
	tasks := host.Tasks
	return fmt.Sprintf("%6s %6d %6d %6d %6d %6d", orMissing(tallyIfSet(host.MaxSlots)),
		takenSlots(host), tasks.GetRun(), tasks.GetSsusp(), tasks.GetUsusp(), host.ReservedSlots)
}

func printHost(c *console, host *api.HostRecord) {
	c.Line("HOST  ", host.Name)
	c.Line("STATUS           CPUF  JL/U    MAX  NJOBS    RUN  SSUSP  USUSP    RSV DISPATCH_WINDOW")
	c.Line(fmt.Sprintf("%-14s %6.2f %5s %s %6s", host.Status, host.CpuFactor, orMissing(tallyIfSet(host.UserSlots)),
		hostStatistics(host), orMissing(host.DispatchWindow)))
	c.Section(" CURRENT LOAD USED FOR SCHEDULING:")
	indices := loadColumns(host)
	printResources(c, indices, host.Busy)
	const columnsPerBlock = 6
	for block := range slices.Chunk(resourceColumns(host, indices), columnsPerBlock) {
		c.Line()
		printResources(c, block, host.Busy)
	}
	c.Thresholds(" LOAD THRESHOLD USED FOR SCHEDULING:", host.Thresholds)
	if comment := adminComment(host.Closed); comment != "" {
		c.Section(" " + comment)
	}
	c.Line()
}

// resourceColumn is one column under CURRENT LOAD.
type resourceColumn struct {
	name            string
	width           int
	total, reserved string
}

// printResources marks the indices that make the host busy.
func printResources(c *console, columns []resourceColumn, busy []string) {
	names, totals, reserved := "              ", " Total        ", " Reserved     "
	for _, column := range columns {
		if slices.Contains(busy, column.name) {
			column.total = "*" + column.total
		}
		names += fmt.Sprintf(" %*s", column.width, column.name)
		totals += fmt.Sprintf(" %*s", column.width, column.total)
		reserved += fmt.Sprintf(" %*s", column.width, column.reserved)
	}
	c.Line(names)
	c.Line(totals)
	c.Line(reserved)
}

// loadColumns is the built-in load indices, less what jobs have reserved of them.
func loadColumns(host *api.HostRecord) []resourceColumn {
	load := host.Load
	index := func(name string, width int, value float64, show func(float64) string) resourceColumn {
		column := resourceColumn{name, width, show(value), show(0)}
		for _, resource := range host.Values {
			if resource.Name == name {
				column.total, column.reserved = show(resource.Available), show(resource.Reserved)
			}
		}
		if load == nil {
			column.total = layout.Missing
		}
		return column
	}
	slots := resourceColumn{"slots", 6, layout.Missing, layout.Missing}
	if host.MaxSlots != nil {
		slots.total = whole(float64(*host.MaxSlots) - float64(host.UsedSlots))
	}
	return []resourceColumn{
		index("r15s", 5, load.GetR15S(), tenths),
		index("r1m", 5, load.GetR1M(), tenths),
		index("r15m", 5, load.GetR15M(), tenths),
		index("ut", 5, load.GetUt(), percent),
		index("pg", 5, load.GetPg(), tenths),
		index("io", 5, load.GetIo(), whole),
		index("ls", 4, load.GetLs(), whole),
		index("it", 5, load.GetIt(), whole),
		index("tmp", 5, load.GetTmp(), freeDisk),
		index("swp", 5, load.GetSwp(), freeMemory),
		index("mem", 5, load.GetMem(), freeMemory),
		slots,
	}
}

// resourceColumns is the site's own resources.
func resourceColumns(host *api.HostRecord, shown []resourceColumn) []resourceColumn {
	var columns []resourceColumn
	for _, resource := range host.Values {
		if slices.ContainsFunc(shown, func(index resourceColumn) bool { return index.name == resource.Name }) {
			continue
		}
		total, reserved := tenths(resource.Available), tenths(resource.Reserved)
		if resource.Text != "" {
			total, reserved = resource.Text, layout.Missing
		}
		width := max(6, len(resource.Name), len(total), len(reserved))
		columns = append(columns, resourceColumn{resource.Name, width, total, reserved})
	}
	return columns
}
