package cli

import (
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type bapp struct{ wide, long, slots bool }

func (b *bapp) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bapp",
		Operands: "[profile]...",
		About:    "Lists the application profiles that bsub -app can name, with the tasks of their jobs.",
		Options: []option.Option{
			option.Switch("w", &b.wide, "Cut nothing short"),
			option.Switch("l", &b.long, "A long report on each profile: its limits, hooks and requeue values"),
			allocOption(&b.slots),
		},
		Refused: "o json",
	}
}

func (b *bapp) run(c *console, names []string) error {
	answer, err := askSite(&api.SiteRequest{Topic: api.SiteRequest_APPLICATIONS, Names: names, Slots: b.slots})
	switch {
	case err != nil:
		return err
	case len(answer.Applications) == 0:
		return lsf.Refuse("No application profiles found")
	case !b.long:
		b.printTable(c, answer.Applications)
		return nil
	}
	for i, profile := range answer.Applications {
		if i > 0 {
			c.Rule()
		}
		printApplication(c, profile)
	}
	return nil
}

func (b *bapp) printTable(c *console, profiles []*api.ApplicationRecord) {
	name := "%-20.20s"
	if b.wide {
		name = "%-20s"
	}
	c.Line("APPLICATION_NAME        NJOBS     PEND      RUN     SUSP")
	for _, profile := range profiles {
		tasks := profile.Tasks
		c.Line(fmt.Sprintf(name+" %8d %8d %8d %8d", profile.Name,
			unfinishedTasks(tasks), waitingTasks(tasks), tasks.GetRun(), suspendedTasks(tasks)))
	}
}

func printApplication(c *console, profile *api.ApplicationRecord) {
	tasks := profile.Tasks
	c.Section("APPLICATION NAME: " + profile.Name)
	c.printDescription(" ", profile.Description, profile.IsDefault, "application profile")
	c.Section("STATISTICS:")
	c.Line("   NJOBS     PEND      RUN    SSUSP    USUSP      RSV")
	c.Line(fmt.Sprintf("%8d %8d %8d %8d %8d %8d",
		unfinishedTasks(tasks), waitingTasks(tasks), tasks.GetRun(), tasks.GetSsusp(), tasks.GetUsusp(), profile.ReservedSlots))
	c.Section("PARAMETERS:")
	c.Limits("", maximumLimits(profile.Rules).Time("RUNTIME", profile.EstimateSeconds, ""))
	c.Line()
	c.printRules(profile.Rules)
	if profile.Rerunnable != nil {
		c.printIfSet("RERUNNABLE", strings.ToLower(yesOrNo(*profile.Rerunnable)))
	}
	c.printIfSet("JOB_CWD", profile.Cwd)
	c.printIfSet("ENV_VARS", strings.Join(profile.Variables, ", "))
	c.printIfSet("CLOSED BECAUSE", profile.ClosedBecause)
}
