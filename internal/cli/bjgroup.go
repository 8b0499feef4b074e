package cli

import (
	"fmt"
	"strconv"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
)

type bjgroup struct{ slots, sorted bool }

func (b *bjgroup) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bjgroup",
		Operands: "[/job_group]",
		About:    "Lists job groups. A group's counts include the groups below it.",
		Options: []option.Option{
			option.Switch("N", &b.slots, "Count slots instead of jobs"),
			option.Switch("s", &b.sorted, "Put each group before those below it, as is always done"),
		},
		Examples: []string{"bjgroup", "bjgroup -N /genomes"},
	}
}

func (b *bjgroup) run(c *console, operands []string) error {
	request := &api.GroupRequest{Action: api.GroupRequest_LIST}
	if len(operands) > 1 {
		return b.syntax().Misuse("at most one job group may be specified")
	} else if len(operands) == 1 {
		request.Path = operands[0]
	}
	headed := false
	count, err := streamGroups(request, func(record *api.GroupRecord) {
		headings, row := b.lines(record)
		if !headed {
			c.Line(headings)
			headed = true
		}
		c.Line(row)
	})
	if err == nil && count == 0 {
		c.complain("No job group found")
	}
	return err
}

func (b *bjgroup) lines(record *api.GroupRecord) (headings, row string) {
	const counts, noClass = "%-18v %6v %6v %6v %6v %6v %6v %5v ", "()"
	group, n := record.Group, record.Jobs
	if b.slots {
		n = record.Slots
	}
	waiting, started := waitingTasks(n), startedTasks(n)
	if b.slots {
		return fmt.Sprintf(counts+" OWNER", "GROUP_NAME", "NSLOTS", "PEND", "RUN", "SSUSP", "USUSP", "RSV", "SLA"),
			fmt.Sprintf(counts+" %s", group.Path, waiting+started, waiting, n.GetRun(), n.GetSsusp(), n.GetUsusp(),
				record.ReservedSlots, noClass, group.Owner)
	}
	limit, finished := layout.Missing, n.GetDone()+n.GetExit()
	if group.Limit != nil {
		limit = strconv.Itoa(int(*group.Limit))
	}
	return fmt.Sprintf(counts+"%9s  OWNER", "GROUP_NAME", "NJOBS", "PEND", "RUN", "SSUSP", "USUSP", "FINISH", "SLA", "JLIMIT"),
		fmt.Sprintf(counts+"%9s  %s", group.Path, waiting+started+finished, waiting, n.GetRun(), n.GetSsusp(), n.GetUsusp(),
			finished, noClass, fmt.Sprint(started, "/", limit), group.Owner)
}
