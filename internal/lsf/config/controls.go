package config

import (
	"fmt"
	"strings"

	"basalt/internal/lsf"
)

func readJobControls(r reading) {
	for rest := r.value; rest != ""; {
		keyword, after, _ := strings.Cut(rest, "[")
		end := closingBracket(after)
		control := r.rules.controlNamed(strings.TrimSpace(keyword))
		if end < 0 || control == nil {
			r.unreadable(r.entry, "SUSPEND[action] RESUME[action] TERMINATE[action], or some of them")
			return
		}
		*control, rest = r.control(strings.TrimSpace(after[:end])), strings.TrimSpace(after[end+1:])
	}
}

func (r *Rules) controlNamed(keyword string) *JobControl {
	switch strings.ToUpper(keyword) {
	case "SUSPEND":
		return &r.Suspend
	case "RESUME":
		return &r.Resume
	case "TERMINATE":
		return &r.Terminate
	}
	return nil
}

// closingBracket finds the end of a shell command, which may hold brackets of its own, paired, quoted or escaped.
func closingBracket(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"', '\'':
			i += 1 + strings.IndexByte(text[i+1:], text[i])
		case '[':
			depth++
		case ']':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

// control reads a job control's action. Whatever is not a signal is a command.
func (r reading) control(action string) JobControl {
	if signal, isSignal := lsf.ParseSignal(action); isSignal {
		return JobControl{Signal: signal}
	}
	switch {
	case strings.EqualFold(action, "CHKPNT"):
		r.unsupported("there are no checkpoints, so CHKPNT is the default action")
		r.warn(r.place, notSupported(r.place, "CHKPNT in "+r.name)+": the default action applies")
		return JobControl{}
	case strings.HasPrefix(action, "SIG") && isName(action):
		r.fail(r.place, fmt.Sprintf("%s: %s is not a signal", r.name, action))
	}
	return JobControl{Command: action}
}
