package cli

import (
	"strings"

	"basalt/api"
	"basalt/internal/cli/option"
)

type brun struct {
	hosts string
	force bool
}

func (b *brun) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "brun",
		Operands: oneJobOperand,
		About:    "Starts a waiting job at once, whatever keeps it waiting. For administrators.",
		Options: []option.Option{
			option.Text("m", `"host..."`, &b.hosts, "Where to run it. The first host runs the command. Required"),
			option.Switch("f", &b.force, "Never suspend it for its hosts' load, which is true of every forced job"),
		},
		Refused:  "b c",
		Examples: []string{"brun -m node1 12", `brun -m "node1 node2" "13[4]"`},
	}
}

func (b *brun) run(c *console, operands []string) error {
	control := &api.Control{Action: api.Control_RUN, Hosts: strings.Fields(b.hosts), Force: b.force}
	if len(control.Hosts) == 0 {
		return b.syntax().Misuse("the hosts must be specified with -m")
	}
	return c.controlOneJob(b.syntax(), control, operands)
}
