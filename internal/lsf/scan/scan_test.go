package scan_test

import (
	"strings"
	"testing"

	"basalt/internal/lsf/lsftest"
	"basalt/internal/lsf/scan"
)

func TestTheCaretStandsUnderTheFault(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for _, text := range []string{"?", "a\t“é”\n?", long + "?" + long} {
		err := scan.Place{Text: text, Offset: strings.Index(text, "?")}.Refuse("Message", "Cause.")
		lines := strings.Split(lsftest.Refusal(t, err), "\n")
		if len(lines) != 4 || len(lines[2]) > 140 || []rune(lines[2])[strings.Index(lines[3], "^")] != '?' {
			t.Errorf("got %q", lines)
		}
	}
}
