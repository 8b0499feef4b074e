package lsf_test

import (
	"testing"

	"basalt/internal/lsf"
)

func TestSignals(t *testing.T) {
	for text, want := range map[string]lsf.Signal{
		"HUP": 1, "sigkill": 9, "Usr2": 12, "SIGSYS": 31, "15": 15, "64": 64, "": 0, "SIG": 0, "0": 0, "-9": 0, "65": 0, "HUP INT": 0,
	} {
		if got, known := lsf.ParseSignal(text); got != want || known != (want != 0) {
			t.Errorf("%q: got %d, %v, want %d", text, got, known, want)
		}
	}
	for signal := range lsf.Signal(65) {
		if got, _ := lsf.ParseSignal(signal.Name()); got != signal {
			t.Errorf("%d is named %q, which is read as %d", signal, signal.Name(), got)
		}
	}
}
