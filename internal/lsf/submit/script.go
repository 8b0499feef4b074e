package submit

import (
	"fmt"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/shell"
)

// MaxScript bounds a spooled script.
const MaxScript = 16 * lsf.MB

// IsBinary judges a file by its first bytes. A script may carry binary data below its first line.
// UTF-16 with a byte-order mark counts as text, so that CleanScript can name it.
func IsBinary(head string) bool {
	first, _, _ := strings.Cut(head, "\n")
	return strings.Contains(first, "\x00") && !isUTF16(head)
}

func isUTF16(text string) bool {
	return strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff")
}

// CleanScript removes a byte-order mark and, if the first line ends in CRLF, the CR of every line. In any other
// script a CR may be meant. It refuses what no shell could read.
func CleanScript(name, script string) (string, error) {
	script = strings.TrimPrefix(script, "\ufeff")
	first, rest, _ := strings.Cut(script, "\n")
	var fault string
	switch {
	case isUTF16(script):
		fault = "is in UTF-16; save it as UTF-8"
	case IsBinary(script):
		fault = "has NUL bytes, so it is a binary file or in UTF-16; a script must be UTF-8 or ASCII text"
	case rest == "" && strings.Contains(strings.TrimRight(first, "\r"), "\r"):
		fault = "has lines that end in CR alone; save it with Unix line endings"
	case strings.HasSuffix(first, "\r"):
		return strings.TrimSuffix(strings.ReplaceAll(script, "\r\n", "\n"), "\r"), nil
	default:
		return script, nil
	}
	return "", lsf.Refuse("Bad script file", fmt.Sprintf("%s %s.", name, fault))
}

// Interpreter is shell.Interpreter, with no more quotes than it needs, since users see it in their job's command.
func Interpreter(script string) string { return shell.Interpreter(script, Quote) }
