package cli

import (
	"basalt/api"
	"basalt/internal/cli/option"
)

type bstop struct{ jobChoice }

func (b *bstop) syntax() *option.Syntax {
	return &option.Syntax{
		Command: "bstop", Operands: controlOperands, Options: b.options(), Refused: "a d",
		About: "Suspends running jobs and holds pending ones, until bresume." + controlAbout,
	}
}

func (b *bstop) run(c *console, operands []string) error {
	return b.carryOut(c, b.syntax(), &api.Control{Action: api.Control_STOP}, operands)
}
