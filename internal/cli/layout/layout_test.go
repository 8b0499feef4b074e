package layout

import (
	"bufio"
	"strings"
	"testing"

	"basalt/internal/lsf"
)

func TestColumn(t *testing.T) {
	for _, test := range []struct {
		column     Column
		text, want string
	}{
		{Column{}, "as it is", "as it is"},
		{Column{Width: 5}, "né", "né   "},
		{Column{Width: 5, Right: true}, "né", "   né"},
		{Column{Width: 3}, "pushes", "pushes"},
		{Column{Width: 3, Overflow: CutEnd}, "éèêë", "éèê"},
		{Column{Width: 3, Overflow: CutStart}, "éèêë", "*êë"},
		{Column{Width: 4, Overflow: CutStart}, "fits", "fits"},
		{Column{}, "a\nb\tc\x1b[2J\xff\u202e\u009b", `a\nb c\x1b[2J\xff\u202e\u009b`},
	} {
		if got := string(test.column.Append(nil, test.text)); got != test.want {
			t.Errorf("%+v of %q: got %q, want %q", test.column, test.text, got, test.want)
		}
	}
}

func TestSizes(t *testing.T) {
	for size, want := range map[lsf.Bytes]string{
		0: "0 M", 12*lsf.MB + 900*lsf.KB: "12 M", 1023 * lsf.MB: "1023 M", 4000 * lsf.MB: "3.9 G",
		250 * lsf.GB: "250 G", 1536 * lsf.GB: "1.5 T", 7 * lsf.EB: "7 E",
	} {
		if got := LimitSize(size); got != want {
			t.Errorf("%d: got %q, want %q", size, got, want)
		}
	}
}

func TestWrappingCanBeUndone(t *testing.T) {
	for length := range 220 {
		text := strings.Repeat("é ", 110)
		text, _ = splitAt(text, length)
		var written strings.Builder
		report := Report{Out: bufio.NewWriter(&written)}
		report.Wrapped(text)
		report.Out.Flush()
		lines := strings.Split(written.String(), "\n")
		for i, line := range lines[:len(lines)-1] {
			if n := len([]rune(line)); n > lineWidth || (n < lineWidth && i < len(lines)-2) || line == Indent {
				t.Fatalf("%d characters: line %d is %q", length, i, line)
			}
		}
		if got := strings.ReplaceAll(written.String(), "\n"+Indent, ""); got != text+"\n" {
			t.Fatalf("%d characters: got %q", length, got)
		}
	}
}
