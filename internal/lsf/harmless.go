package lsf

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Harmless spells out control characters and broken UTF-8 as Go would quote them. A tab becomes a blank.
func Harmless(text string) string {
	if PrintableASCII(text) {
		return text
	}
	var safe strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch char := text[:size]; {
		case r == '\t':
			safe.WriteByte(' ')
		case strconv.IsGraphic(r) && utf8.ValidString(char):
			safe.WriteString(char)
		default:
			quoted := strconv.Quote(char)
			safe.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return safe.String()
}

// PrintableASCII reports whether each byte is one character that takes one column.
func PrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}
