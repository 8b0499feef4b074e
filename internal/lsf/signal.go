package lsf

import (
	"slices"
	"strconv"
	"strings"
)

// Signal is a signal's number on Linux. Zero is none.
type Signal int32

const (
	// SignalNames are Linux's, in order from 1, as bkill -l lists them.
	SignalNames = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP " +
		"TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
	// MaxSignal is the last of the real-time signals.
	MaxSignal = 64
)

// ParseSignal reads a signal's number, or its name in any letter case, with or without SIG.
func ParseSignal(text string) (Signal, bool) {
	number, err := strconv.Atoi(text)
	if err != nil {
		number = 1 + slices.Index(strings.Fields(SignalNames), strings.TrimPrefix(strings.ToUpper(text), "SIG"))
	}
	if number < 1 || number > MaxSignal {
		return 0, false
	}
	return Signal(number), true
}

// Name is the signal's name without SIG, or its number if it has no name. That of no signal is empty.
func (s Signal) Name() string {
	switch names := strings.Fields(SignalNames); {
	case s == 0:
		return ""
	case s < 0 || int(s) > len(names):
		return strconv.Itoa(int(s))
	default:
		return names[s-1]
	}
}
