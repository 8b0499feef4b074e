package cli

import (
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type bresources struct {
	pools, long, hosts bool
	queue              string
}

func (b *bresources) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bresources",
		Operands: "[pool]...",
		About:    "Lists the sections of lsb.resources that are in force or, with -g, how the guaranteed pools stand.",
		Options: []option.Option{
			option.Switch("g", &b.pools, "Guaranteed resource pools"),
			option.Switch("l", &b.long, "With -g: a long report on each pool, with its loans and owners"),
			option.Switch("m", &b.hosts, "-l, with the hosts that are in each pool now"),
			option.Text("q", "queue", &b.queue, "With -g: the pools that have hosts of this queue"),
		},
		Refused:  "s p o json",
		Examples: []string{"bresources -g", "bresources -glm licences"},
	}
}

func (b *bresources) run(c *console, names []string) error {
	b.long = b.long || b.hosts
	if !b.pools && (b.long || b.queue != "" || len(names) > 0) {
		return b.syntax().Misuse("-l, -m, -q and the names of pools need -g")
	} else if !b.pools {
		return c.listSections(&api.SiteRequest{Topic: api.SiteRequest_RESOURCE_SECTIONS}, "No resource configuration found.")
	}
	answer, err := askSite(&api.SiteRequest{Topic: api.SiteRequest_GUARANTEE_POOLS, Names: names, Queue: b.queue})
	switch {
	case err != nil:
		return err
	case len(answer.GuaranteePools) == 0:
		return lsf.Refuse("No guaranteed resource pool found", "GuaranteedResourcePool sections of lsb.resources define them.")
	case !b.long:
		printPoolTable(c, answer.GuaranteePools)
		return nil
	}
	for i, pool := range answer.GuaranteePools {
		if i > 0 {
			c.Line()
			c.Rule()
		}
		b.printPool(c, pool)
	}
	return nil
}

type poolFigures = api.GuaranteePoolRecord_Figures

func ownUnits(pool *api.GuaranteePoolRecord) *poolFigures { return pool.Figures[len(pool.Figures)-1] }

func printPoolTable(c *console, pools []*api.GuaranteePoolRecord) {
	const row = "%-20s %-8s %-13s %7s %7s %10s %10s"
	c.Line(fmt.Sprintf(row, "", "", "", "", "", "GUARANTEE", "GUARANTEE"))
	c.Line(fmt.Sprintf(row, "POOL_NAME", "TYPE", "STATUS", "TOTAL", "FREE", "CONFIG", "USED"))
	for _, pool := range pools {
		own, used := ownUnits(pool), 0.0
		for _, guarantee := range pool.Guarantees {
			used += min(guarantee.Used, guarantee.Guaranteed)
		}
		c.Line(fmt.Sprintf(row, pool.Name, pool.Kind, pool.Status, amount(own.Total), amount(own.Free), amount(own.Guaranteed), amount(used)))
	}
}

func (b *bresources) printPool(c *console, pool *api.GuaranteePoolRecord) {
	c.Line("GUARANTEED RESOURCE POOL: ", pool.Name)
	if pool.Description != "" {
		c.Line(strings.ReplaceAll(pool.Description, "\n", " "))
	}
	c.Line()
	for _, setting := range pool.Settings {
		c.Line(setting.Name, ": ", setting.Value)
	}
	c.Line("STATUS: ", pool.Status.String())
	printPoolSummary(c, pool.Figures)
	const row = "%-30s %10s %10s %10s"
	c.Section(fmt.Sprintf(row, "", "", "", "OWNER"))
	c.Line(fmt.Sprintf(row, "OWNER", "RESOURCE", "ALLOCATED", "USE"))
	for _, g := range pool.Guarantees {
		c.Line(fmt.Sprintf(row, g.Class, ownUnits(pool).Unit, amount(g.Guaranteed), amount(g.Used)))
	}
	if b.hosts {
		c.Section("HOSTS IN THE POOL: " + orMissing(strings.Join(pool.Hosts, " ")))
	}
}

func printPoolSummary(c *console, columns []*poolFigures) {
	line := func(label string, cell func(*poolFigures) string) {
		row := []string{fmt.Sprintf("%-30s", label)}
		for _, column := range columns {
			row = append(row, fmt.Sprintf(" %10s", cell(column)))
		}
		c.Line(row...)
	}
	c.Section("RESOURCE SUMMARY:")
	line("", (*poolFigures).GetUnit)
	line("TOTAL", func(f *poolFigures) string { return poolAmount(f, f.Total) })
	line("FREE", func(f *poolFigures) string { return poolAmount(f, f.Free) })
	c.Line()
	line("ALLOCATED", func(f *poolFigures) string { return poolAmount(f, f.Guaranteed) })
	c.Line()
	for i, label := range [...]string{"OWNER USE", "LOAN USE", "OTHER USE"} {
		line(label, func(f *poolFigures) string {
			if i >= len(f.Used) {
				return layout.Missing
			}
			return poolAmount(f, f.Used[i])
		})
	}
}

func poolAmount(column *poolFigures, value float64) string {
	if column.Unit == "mem" {
		return layout.TightSize(fromMegabytes(value))
	}
	return amount(value)
}
