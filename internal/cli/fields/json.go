package fields

import (
	"bufio"
	"fmt"

	"basalt/internal/cli/jsontext"
)

// Document is the output of -json. Every value in its records is a string.
type Document struct {
	out     *bufio.Writer
	objects int // written so far
}

// StartDocument writes what precedes the records. Their number goes under countKey.
func StartDocument(out *bufio.Writer, command, countKey string, count int) *Document {
	fmt.Fprintf(out, "{\n  \"COMMAND\":%q,\n  %q:%d,\n  \"RECORDS\":[", command, countKey, count)
	return &Document{out: out}
}

// Add writes one record.
func (d *Document) Add(keys, values []string) {
	text := d.out.AvailableBuffer()
	if d.objects++; d.objects > 1 {
		text = append(text, ',')
	}
	text = append(text, "\n    {"...)
	for i, key := range keys {
		if i > 0 {
			text = append(text, ',')
		}
		text = jsontext.AppendString(append(text, "\n      "...), key)
		text = jsontext.AppendString(append(text, ':'), values[i])
	}
	_, _ = d.out.Write(append(text, "\n    }"...))
}

// End writes what follows the records.
func (d *Document) End() { _, _ = d.out.WriteString("\n  ]\n}\n") }
