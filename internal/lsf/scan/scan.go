// Package scan is the cursor that LSF's expression languages are read with. It keeps the first error and from then
// on stands at the end of the text, so a parser's loops end by themselves and only its caller checks for failure.
package scan

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"basalt/internal/lsf"
)

// The limits of an expression, which bound the time and the stack that reading and evaluating it take.
const (
	MaxLength = 1 << 20 // bytes
	MaxDepth  = 200
)

// Place is a position in an expression.
type Place struct {
	Text   string
	Offset int // in bytes
}

// Refuse returns a Refusal whose details are the cause, the text around the place, and a caret under it.
func (p Place) Refuse(message, cause string) error {
	const shown = 60 // characters on either side
	before, after := []rune(p.Text[:p.Offset]), []rune(p.Text[p.Offset:])
	if len(before) > shown {
		before = append([]rune("..."), before[len(before)-shown:]...)
	}
	if len(after) > shown {
		after = append(after[:shown], []rune("...")...)
	}
	line := strings.Map(printable, string(before)+string(after))
	return lsf.Refuse(message, cause, "  "+line, "  "+strings.Repeat(" ", len(before))+"^")
}

// printable keeps tabs and line breaks from moving the text away from its caret.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// Cursor reads an expression from left to right. Its methods skip the blanks before what they read.
type Cursor struct {
	Place
	Err error // the first failure
}

// Fail records an error at an offset, unless there is one already, and stops the reading.
func (c *Cursor) Fail(offset int, message, cause string) {
	if c.Err == nil {
		c.Err = Place{c.Text, offset}.Refuse(message, cause)
	}
	c.Offset = len(c.Text)
}

// Next moves to the next character that is not a blank, and returns its offset.
func (c *Cursor) Next() int {
	c.Offset = len(c.Text) - len(strings.TrimLeftFunc(c.Text[c.Offset:], unicode.IsSpace))
	return c.Offset
}

// AtEnd reports whether only blanks are left.
func (c *Cursor) AtEnd() bool { return c.Next() == len(c.Text) }

// Peek returns the next character, or utf8.RuneError at the end.
func (c *Cursor) Peek() rune {
	r, _ := utf8.DecodeRuneInString(c.Text[c.Next():])
	return r
}

// Sees reports whether a token comes next.
func (c *Cursor) Sees(token string) bool { return strings.HasPrefix(c.Text[c.Next():], token) }

// Take reads a token if it comes next.
func (c *Cursor) Take(token string) bool {
	found := c.Sees(token)
	if found {
		c.Offset += len(token)
	}
	return found
}

// Run reads as many characters as belong.
func (c *Cursor) Run(belongs func(rune) bool) string {
	start := c.Next()
	c.Offset = len(c.Text) - len(strings.TrimLeftFunc(c.Text[start:], belongs))
	return c.Text[start:c.Offset]
}

// Since returns what has been read from an offset on.
func (c *Cursor) Since(start int) string { return strings.TrimSpace(c.Text[start:c.Offset]) }

// Found describes what comes next, for a message.
func (c *Cursor) Found() string {
	if c.AtEnd() {
		return "the end"
	}
	return strconv.Quote(string(c.Peek()))
}

// Word processors swap plain quotes for typographic ones, and not always in pairs.
const singleQuotes, doubleQuotes = "'‘’", `"“”`

// SeesQuote reports whether a quoted string comes next.
func (c *Cursor) SeesQuote() bool { return strings.ContainsRune(singleQuotes+doubleQuotes, c.Peek()) }

// Quoted reads the quoted string that comes next and returns what it holds. If it is not closed, that is a failure
// with the given message.
func (c *Cursor) Quoted(message string) string {
	opening, quotes := c.Peek(), doubleQuotes
	if strings.ContainsRune(singleQuotes, opening) {
		quotes = singleQuotes
	}
	rest := c.Text[c.Offset+utf8.RuneLen(opening):]
	length := strings.IndexAny(rest, quotes)
	if length < 0 {
		c.Fail(c.Offset, message, "This quote is never closed.")
		return ""
	}
	_, closing := utf8.DecodeRuneInString(rest[length:])
	c.Offset = len(c.Text) - len(rest) + length + closing
	return rest[:length]
}

// IsDigit reports whether r is one of 0 to 9.
func IsDigit(r rune) bool { return '0' <= r && r <= '9' }
