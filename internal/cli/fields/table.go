package fields

import (
	"bufio"
	"cmp"

	"basalt/internal/cli/layout"
)

// WriteHeadings writes the first line of the table.
func (f Format) WriteHeadings(out *bufio.Writer) {
	f.WriteRow(out, func(item Item) string {
		if width := item.Column.Width; width > 0 && width < len(item.Heading) {
			return item.Heading[:width] // from the end, even where values lose their start
		}
		return item.Heading
	})
}

// WriteRow writes one line of the table. An empty value is shown as missing.
func (f Format) WriteRow(out *bufio.Writer, value func(Item) string) {
	line := out.AvailableBuffer()
	for i, item := range f.Items {
		if i > 0 {
			line = append(line, f.Delimiter...)
		}
		line = item.Column.Append(line, cmp.Or(value(item), layout.Missing))
	}
	_, _ = out.Write(append(line, '\n'))
}
