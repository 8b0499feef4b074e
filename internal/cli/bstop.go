package cli

import (
	"basalt/api"
	"basalt/internal/cli/option"
)

type bstop struct{ filter api.JobFilter }

func (b *bstop) syntax() *option.Syntax {
	return &option.Syntax{
		Command: "bstop", Operands: controlOperands, Options: filterOptions(&b.filter), Refused: controlRefused + " a d",
		About: "Suspends running jobs and holds pending ones, until bresume." + controlAbout,
	}
}

func (b *bstop) run(c *console, operands []string) error {
	return c.controlJobs(b.syntax(), &api.Control{Action: api.Control_STOP, Filter: &b.filter}, operands)
}
