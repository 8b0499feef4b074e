package cli

import (
	"basalt/api"
	"basalt/internal/cli/option"
)

// mover is btop and bbot.
type mover struct{ action api.Control_Action }

func (m *mover) syntax() *option.Syntax {
	name, end := "btop", "front"
	if m.action == api.Control_BOTTOM {
		name, end = "bbot", "back"
	}
	return &option.Syntax{
		Command:  name,
		Operands: oneJobOperand + " [position]",
		About: "Moves a waiting job to the " + end + " of your jobs in its queue, or to a position counted from there.\n" +
			"An administrator moves it among everyone's.",
		Examples: []string{name + " 12", name + ` "13[5-9]" 2`},
	}
}

func (m *mover) run(c *console, operands []string) (err error) {
	control := &api.Control{Action: m.action, Position: 1}
	if len(operands) == 2 {
		if control.Position, err = parseBounded(operands[1], "position", 1); err != nil {
			return err
		}
		operands = operands[:1]
	}
	return c.controlOneJob(m.syntax(), control, operands)
}
