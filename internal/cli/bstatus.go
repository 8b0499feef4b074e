package cli

import (
	"time"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/option"
)

type bstatus struct{ text string }

func (b *bstatus) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bstatus",
		Operands: oneJobOperand,
		About:    "Shows a job's external status, which is message 0 of bpost.",
		Options:  []option.Option{option.Text("d", "text", &b.text, "Set the status instead")},
		Examples: []string{"bstatus -d ready $LSB_JOBID", `bsub -w 'external(12, "ready")' ./client`},
	}
}

func (b *bstatus) run(c *console, operands []string) error {
	if b.text != "" {
		return c.controlOneJob(b.syntax(), &api.Control{Action: api.Control_POST, Post: &api.Post{Text: b.text}}, operands)
	}
	return new(postReading).list(b.syntax(), operands, jobview.Statuses(c.Out, &jobview.Style{Now: time.Now()}))
}
