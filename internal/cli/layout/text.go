// Package layout holds the pieces that LSF's tables and reports share: columns, wrapped lines, sizes and limits.
// Text that passes through a Column or a Report cannot break a row or steer a terminal.
package layout

import (
	"unicode/utf8"

	"basalt/internal/lsf"
)

// Missing stands in a table for a value that there is none of.
const Missing = "-"

// Overflow is what a column does with a value that is too long.
type Overflow uint8

// The ways to overflow.
const (
	Push     Overflow = iota // moves the rest of the row right
	CutEnd                   // keeps the start
	CutStart                 // keeps the end, behind a "*"
)

// Column is one column of a table. Its zero value neither pads nor cuts.
type Column struct {
	Width    int // in characters
	Right    bool
	Overflow Overflow
}

// Append adds a cell to a row.
func (c Column) Append(row []byte, text string) []byte {
	text = lsf.Harmless(text)
	spare := c.Width - utf8.RuneCountInString(text)
	switch {
	case spare < 0 && c.Overflow == CutEnd:
		head, _ := splitAt(text, c.Width)
		return append(row, head...)
	case spare < 0 && c.Overflow == CutStart:
		_, tail := splitAt(text, 1-spare)
		return append(append(row, '*'), tail...)
	case c.Right:
		return append(AppendBlanks(row, spare), text...)
	}
	return AppendBlanks(append(row, text...), spare)
}

// AppendBlanks adds count blanks to a row.
func AppendBlanks(row []byte, count int) []byte {
	for range count {
		row = append(row, ' ')
	}
	return row
}

// splitAt cuts text after count characters.
func splitAt(text string, count int) (head, tail string) {
	for offset := range text {
		if count == 0 {
			return text[:offset], text[offset:]
		}
		count--
	}
	return text, ""
}
