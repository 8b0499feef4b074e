package lsfconf

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"
)

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"A=1\nA=2":                 "2",
		"\ufeff a = b c  # note\r": "b c",
		`A=" x # y " # "note"`:     " x # y ",
		`A="id delimiter="^""`:     `id delimiter="^"`,
		`A="ssh -o 'x no'"`:        "ssh -o 'x no'",
		"A=“a b\"":                 "a b",
		"A=\"a \\\r\n  b\"":        "a b",
		"B=1 # c:\\\nA=2":          "2",
		"#A=1":                     "",
		"A=1\nA=\"open":            "1",
	} {
		if got := Parse(text).Get("A"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFaults(t *testing.T) {
	for _, line := range []string{"A", "=1", "A # b=c", `A="open`, `A="a"b`} {
		if file := Parse("\n" + line); len(file) != 1 || file[0].Fault == "" || file[0].Line != 2 {
			t.Errorf("%q: got %+v", line, file)
		}
	}
}

func TestSwitches(t *testing.T) {
	file := Parse("A=y\nB=1\nC=N\nD=perhaps")
	if !file.Enabled("A") || !file.Enabled("B") || file.Enabled("C") || file.Enabled("D") || file.Enabled("E") {
		t.Errorf("misread %+v", file)
	}
	if _, valid := Switch("perhaps"); valid {
		t.Error("perhaps is a switch")
	}
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		var lines []string
		var want File
		for i, value := range rapid.SliceOf(rapid.StringMatching(`[a-z #='/é]*`)).Draw(t, "values") {
			name := rapid.StringMatching(`[A-Z_]+`).Draw(t, "name")
			comment := rapid.SampledFrom([]string{"", "\t", ` # a "b"`}).Draw(t, "comment")
			lines = append(lines, strings.ToLower(name)+` = "`+value+`"`+comment)
			want = append(want, Setting{Name: name, Value: value, Line: i + 1, LastLine: i + 1})
		}
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
		if got := Parse(strings.Join(lines, lineEnd)); !slices.Equal(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
