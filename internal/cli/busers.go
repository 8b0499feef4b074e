package cli

import (
	"fmt"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
)

type busers struct{ wide, slots, noHeader bool }

func (b *busers) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "busers",
		Operands: "[user | user_group | all]...",
		About:    "Shows your slot limits and counts the tasks of your unfinished jobs by state, or those of the users and groups named.",
		Options: []option.Option{
			option.Switch("w", &b.wide, "Add the number of pending jobs, and the limits on pending slots and jobs"),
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
		c.Line(b.row(user))
	}
	return nil
}

func (b *busers) row(user *api.UserRecord) string {
	tasks, limits := user.Tasks, slotLimitsOf(user.SlotLimits)
	count := func(n uint64) string {
		if tasks == nil {
			return layout.Missing
		}
		return tally(n)
	}
	row := fmt.Sprintf("%-18s %5s %6s %6s %6s %6s %6s %6s %6s", user.Name, orMissing(limits.perProcessor), orMissing(limits.total),
		count(unfinishedTasks(tasks)), count(waitingTasks(tasks)), count(tasks.GetRun()), count(tasks.GetSsusp()), count(tasks.GetUsusp()),
		count(user.ReservedSlots))
	if b.wide {
		row += fmt.Sprintf(" %6s %6s %6s        -",
			orMissing(tallyIfSet(user.MaxPendingSlots)), count(user.PendingJobs), orMissing(tallyIfSet(user.MaxPendingJobs)))
	}
	return row
}
