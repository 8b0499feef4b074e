package cli

import (
	"cmp"
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
)

type lsinfo struct{ wide, long, resources, types, usedModels, allModels bool }

func (l *lsinfo) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "lsinfo",
		Operands: "[resource]...",
		About:    "Lists the resources, host types and host models that a resource requirement can name.",
		Options: []option.Option{
			option.Switch("w", &l.wide, "Cut nothing short"),
			option.Switch("l", &l.long, "A long report on each resource"),
			option.Switch("r", &l.resources, "Only resources"),
			option.Switch("t", &l.types, "Only host types"),
			option.Switch("m", &l.usedModels, "Only the models that hosts have"),
			option.Switch("M", &l.allModels, "Only models, with those that no host has"),
		},
		Examples: []string{"lsinfo -l mem"},
	}
}

func (l *lsinfo) run(c *console, names []string) error {
	answer, err := askAbout(api.SiteRequest_CATALOG, names...)
	if err != nil {
		return err
	}
	resources, models := l.resources || len(names) > 0, l.usedModels || l.allModels
	everything, started := !resources && !l.types && !models, false
	section := func(wanted bool, write func(*console, *api.CatalogRecord)) {
		if !wanted && !everything {
			return
		}
		if started {
			c.Line()
		}
		write(c, answer.Catalog)
		started = true
	}
	section(resources, l.printResources)
	section(l.types, l.printTypes)
	section(models, l.printModels)
	return nil
}

func (l *lsinfo) printResources(c *console, catalog *api.CatalogRecord) {
	if l.long {
		l.printReports(c, catalog)
		return
	}
	row := "%-13.13s %7s %5s   %s"
	if l.wide {
		row = "%-13s %7s %5s   %s"
	}
	c.Line("RESOURCE_NAME   TYPE   ORDER  DESCRIPTION")
	for _, resource := range catalog.Resources {
		c.Line(fmt.Sprintf(row, resource.Name, resource.Kind, resourceOrder(resource), resource.Description))
	}
}

func (*lsinfo) printReports(c *console, catalog *api.CatalogRecord) {
	const row = "%-7s %5s %10s %8s %8s %11s"
	for i, resource := range catalog.Resources {
		if i > 0 {
			c.Line()
		}
		c.Line("RESOURCE_NAME:  ", resource.Name)
		c.Line("DESCRIPTION: ", resource.Description)
		c.Line(fmt.Sprintf(row, "TYPE", "ORDER", "INTERVAL", "BUILTIN", "DYNAMIC", "CONSUMABLE"))
		c.Line(fmt.Sprintf(row, resource.Kind, resourceOrder(resource), cmp.Or(tallyOrNone(uint32(resource.IntervalSeconds)), layout.Missing),
			yesOrNo(resource.BuiltIn), yesOrNo(resource.Dynamic), yesOrNo(resource.Consumable)))
	}
}

func resourceOrder(resource *api.CatalogRecord_Resource) string {
	switch {
	case resource.Kind != api.CatalogRecord_Resource_Numeric:
		return "N/A"
	case resource.Increasing:
		return "Inc"
	}
	return "Dec"
}

func (*lsinfo) printTypes(c *console, catalog *api.CatalogRecord) {
	c.Line("TYPE_NAME")
	for _, name := range catalog.Types {
		c.Line(name)
	}
}

func (l *lsinfo) printModels(c *console, catalog *api.CatalogRecord) {
	c.Line("MODEL_NAME      CPU_FACTOR      ARCHITECTURE")
	for _, model := range catalog.Models {
		if model.InUse || l.allModels {
			c.Line(fmt.Sprintf("%-16s %9.2f      %s", model.Name, model.CpuFactor, strings.Join(model.Architectures, " ")))
		}
	}
}
