package cli

import (
	"basalt/api"
	"basalt/internal/cli/option"
)

type bresume struct{ filter api.JobFilter }

func (b *bresume) syntax() *option.Syntax {
	return &option.Syntax{
		Command: "bresume", Operands: controlOperands, Options: filterOptions(&b.filter), Refused: controlRefused,
		About: "Resumes jobs that bstop suspended, and releases jobs that were submitted with -H." + controlAbout,
	}
}

func (b *bresume) run(c *console, operands []string) error {
	return c.controlJobs(b.syntax(), &api.Control{Action: api.Control_RESUME, Filter: &b.filter}, operands)
}
