package cli

import (
	"syscall"

	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type bkill struct {
	jobChoice
	signal                      string
	list, force, markDone, bulk bool
}

func (b *bkill) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bkill",
		Operands: controlOperands,
		About:    "Ends jobs with SIGINT, SIGTERM and then SIGKILL, or sends them one signal." + controlAbout,
		Options: append([]option.Option{
			option.Text("s", "signal", &b.signal, "Send this signal, by name or number. STOP is bstop and CONT is bresume"),
			option.Switch("l", &b.list, "List the signals' names"),
			option.Switch("r", &b.force, "Remove the jobs at once, without waiting for their processes to end"),
			option.Switch("d", &b.markDone, "Record the jobs as DONE, not EXIT"),
			option.Switch("b", &b.bulk, "Kill in bulk"),
		}, b.options()...),
		Examples: []string{`bkill 12 "13[2-4]"`, "bkill -s USR1 12", "bkill -q short 0    # all your jobs in that queue"},
	}
}

func (b *bkill) run(c *console, operands []string) error {
	if b.list {
		c.Line(lsf.SignalNames)
		return nil
	}
	control, err := b.control()
	if err != nil {
		return err
	}
	return b.carryOut(c, b.syntax(), control, operands)
}

func (b *bkill) control() (*api.Control, error) {
	control := &api.Control{Action: api.Control_KILL, Force: b.force, MarkDone: b.markDone, Bulk: b.bulk}
	if b.signal == "" {
		return control, nil
	}
	if b.force || b.markDone || b.bulk {
		return nil, b.syntax().Misuse("-s cannot be used with -r, -d or -b")
	}
	signal, known := lsf.ParseSignal(b.signal)
	if !known {
		return nil, lsf.Refuse(b.signal+": Illegal signal value", `"bkill -l" lists the names.`)
	}
	switch syscall.Signal(signal) {
	case syscall.SIGSTOP:
		control.Action = api.Control_STOP
	case syscall.SIGCONT:
		control.Action = api.Control_RESUME
	default:
		control.Action, control.Signal = api.Control_SIGNAL, int32(signal)
	}
	return control, nil
}
