package cli

import (
	"basalt/api"
	"basalt/internal/cli/option"
)

type bswitch struct{ filter api.JobFilter }

func (b *bswitch) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bswitch",
		Operands: "queue " + controlOperands,
		About:    "Moves unfinished jobs to another queue. One that has started goes on running." + controlAbout,
		Options:  filterOptions(&b.filter),
		Refused:  "a",
		Examples: []string{`bswitch long 12 "13[2-4]"`, "bswitch -q short long 0    # all your jobs in short"},
	}
}

func (b *bswitch) run(c *console, operands []string) error {
	if len(operands) == 0 {
		return b.syntax().Misuse("the destination queue must be specified")
	}
	control := &api.Control{Action: api.Control_SWITCH, Filter: &b.filter, Set: &api.JobSpec{Queues: operands[:1]}}
	return c.controlJobs(b.syntax(), control, operands[1:])
}
