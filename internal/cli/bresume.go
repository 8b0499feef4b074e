package cli

import (
	"basalt/api"
	"basalt/internal/cli/option"
)

type bresume struct{ jobChoice }

func (b *bresume) syntax() *option.Syntax {
	return &option.Syntax{
		Command: "bresume", Operands: controlOperands, Options: b.options(),
		About: "Resumes jobs that bstop suspended, and releases jobs that were submitted with -H." + controlAbout,
	}
}

func (b *bresume) run(c *console, operands []string) error {
	return b.carryOut(c, b.syntax(), &api.Control{Action: api.Control_RESUME}, operands)
}
