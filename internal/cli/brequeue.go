package cli

import (
	"basalt/api"
	"basalt/internal/cli/option"
)

type brequeue struct {
	filter                           api.JobFilter
	running, done, exited, all, hold bool
}

func (b *brequeue) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "brequeue",
		Operands: controlOperands,
		About:    "Puts jobs back in their queue under the same ID. One that has started is killed first." + controlAbout,
		Options: []option.Option{
			option.Switch("r", &b.running, "Jobs that have started and not finished (the default)"),
			option.Switch("d", &b.done, "Jobs that are DONE"),
			option.Switch("e", &b.exited, "Jobs that are EXIT"),
			option.Switch("a", &b.all, "All of those"),
			option.Switch("H", &b.hold, "Hold the jobs until bresume"),
			userOption(&b.filter),
			nameOption(&b.filter),
		},
		Refused:  "p",
		Examples: []string{"brequeue -e 12    # the elements of array 12 that failed"},
	}
}

func (b *brequeue) run(c *console, operands []string) error {
	return c.controlJobs(b.syntax(), b.control(), operands)
}

func (b *brequeue) control() *api.Control {
	if b.running || b.all {
		b.filter.States = startedStates()
	}
	if b.done || b.all {
		b.filter.States = append(b.filter.States, api.JobState_DONE)
	}
	if b.exited || b.all {
		b.filter.States = append(b.filter.States, api.JobState_EXIT)
	}
	return &api.Control{Action: api.Control_REQUEUE, Filter: &b.filter, Hold: b.hold}
}
