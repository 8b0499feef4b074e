package cli

import (
	"fmt"

	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type bsla struct{ slots bool }

func (b *bsla) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bsla",
		Operands: "[service_class]...",
		About:    "Shows service classes: who may use them with bsub -sla, what they are guaranteed, and their jobs.",
		Options:  []option.Option{option.Switch("N", &b.slots, "Count slots instead of jobs")},
		Examples: []string{"bsla -N gold"},
	}
}

func (b *bsla) run(c *console, names []string) error {
	answer, err := askAbout(api.SiteRequest_SERVICE_CLASSES, names...)
	if err != nil {
		return err
	}
	if len(answer.ServiceClasses) == 0 {
		return lsf.Refuse("No service class defined in the system", "lsb.serviceclasses defines them.")
	}
	for i, class := range answer.ServiceClasses {
		if i > 0 {
			c.Line()
			c.Rule()
		}
		printClass(c, class)
		b.printCounts(c, class)
	}
	return nil
}

func printClass(c *console, class *api.ServiceClassRecord) {
	c.printIfSet("SERVICE CLASS NAME", class.Name)
	c.printDescription(" ", class.Description, false, "")
	if class.AccessControl != "" {
		c.Line("ACCESS CONTROL:      ", class.AccessControl)
	}
	c.Line("AUTO ATTACH:         ", yesOrNo(class.AutoAttach)[:1])
	c.Line("GOAL:  GUARANTEE")
	c.Line("                              GUARANTEE  GUARANTEE  TOTAL")
	c.Line("POOL NAME            TYPE        CONFIG       USED   USED")
	for _, g := range class.Guarantees {
		c.Line(fmt.Sprintf("%-20s %-8s %9s %10s %6s", g.Pool, g.PoolKind, amount(g.Guaranteed), amount(min(g.Used, g.Guaranteed)), amount(g.Used)))
	}
}

func (b *bsla) printCounts(c *console, class *api.ServiceClassRecord) {
	first, n := "NJOBS", class.Jobs
	if b.slots {
		first, n = "NSLOTS", class.Slots
	}
	finished := n.GetDone() + n.GetExit()
	headings := fmt.Sprintf("%8s    PEND     RUN   SSUSP   USUSP", first)
	row := fmt.Sprintf("%8d %7d %7d %7d %7d", unfinishedTasks(n)+finished, waitingTasks(n), n.GetRun(), n.GetSsusp(), n.GetUsusp())
	if !b.slots {
		headings, row = headings+"  FINISH", row+fmt.Sprintf(" %7d", finished)
	}
	c.Section(headings)
	c.Line(row)
}
