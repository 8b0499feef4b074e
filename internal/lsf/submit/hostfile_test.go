package submit

import (
	"slices"
	"strings"
	"testing"
)

func TestHostFiles(t *testing.T) {
	want := []HostTasks{{"a", 3}, {"b", 1}}
	for _, text := range []string{"a 2\nb\na\n", "\ufeff# ranks\r\n a\t3 \r\n\r\nb # last"} {
		if got, err := ParseHostFile("hosts", text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %s", text, got, explained(err))
		}
	}
	for text, want := range map[string]string{
		"a\nb 0":          "hosts, line 2:",
		"a 1 2":           "not a host and a number",
		"# none":          "names no host",
		"\xff\xfea\x00":   "not UTF-8",
		"a 2147483647\na": "add up",
	} {
		if _, err := ParseHostFile("hosts", text); !strings.Contains(explained(err), want) {
			t.Errorf("%q: got %q, want %q", text, explained(err), want)
		}
	}
}
