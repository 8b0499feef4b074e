package submit

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// What word processors and web pages put in the place of ASCII.
const (
	fancyDashes       = "‐‑‒–—−"
	fancyDoubleQuotes = "“”„"
	fancySingleQuotes = "‘’‚"
)

// isBlank includes non-breaking and zero-width spaces.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func trimBlanks(text string) string { return strings.TrimLeftFunc(text, isBlank) }

// cutDash removes a leading dash of any kind.
func cutDash(word string) (string, bool) {
	r, size := utf8.DecodeRuneInString(word)
	if r == '-' || strings.ContainsRune(fancyDashes, r) {
		return word[size:], true
	}
	return word, false
}

// quotesLike returns the quotes of r's kind, the ASCII one first, or "" if r is no quote.
func quotesLike(r rune) string {
	for _, kind := range [...]string{`"` + fancyDoubleQuotes, "'" + fancySingleQuotes} {
		if strings.ContainsRune(kind, r) {
			return kind
		}
	}
	return ""
}
