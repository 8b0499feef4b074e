package layout

import (
	"fmt"
	"io"

	"basalt/internal/lsf"
)

// Complain prints lines that may quote a user's text, made harmless to a terminal.
func Complain(stderr io.Writer, lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(stderr, lsf.Harmless(line))
	}
}
