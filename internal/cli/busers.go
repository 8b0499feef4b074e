package cli

import (
	"fmt"

	"basalt/api"
	"basalt/internal/cli/option"
)

type busers struct{ wide, slots, noHeader bool }

func (b *busers) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "busers",
		Operands: "[user | user_group | all]...",
		About:    "Counts the tasks of your unfinished jobs by state, or those of the users and groups named.",
		Options: []option.Option{
			option.Switch("w", &b.wide, "Add the number of pending jobs"),
			allocOption(&b.slots),
			noHeaderOption(&b.noHeader),
		},
		Refused:  "o json",
		Examples: []string{"busers all"},
	}
}

func (b *busers) run(c *console, names []string) error {
	answer, err := askSite(&api.SiteRequest{Topic: api.SiteRequest_USERS, Names: names, Slots: b.slots})
	if err != nil {
		return err
	}
	header := "USER/GROUP          JL/P    MAX  NJOBS   PEND    RUN  SSUSP  USUSP    RSV "
	if b.wide {
		header += " MPEND  PJOBS MPJOBS PRIORITY "
	}
	if !b.noHeader {
		c.Line(header)
	}
	for _, user := range answer.Users {
		tasks := user.Tasks
		row := fmt.Sprintf("%-18s     -      - %6d %6d %6d %6d %6d      0", user.Name,
			unfinishedTasks(tasks), waitingTasks(tasks), tasks.GetRun(), tasks.GetSsusp(), tasks.GetUsusp())
		if b.wide {
			row += fmt.Sprintf("      - %6d      -        -", user.PendingJobs)
		}
		c.Line(row)
	}
	return nil
}
