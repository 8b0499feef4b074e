package config

import (
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf/lsfconf"
)

// MaxIncludes bounds the #INCLUDE lines that one configuration may follow.
const MaxIncludes = 2000

// line is a logical line: its comment is gone and its continuations are joined.
type line struct {
	place
	text string
}

// scanner turns one file, and those that it includes, into logical lines.
type scanner struct {
	*loader
	lines     []line
	pieces    []string // of a line that is being continued
	start     place    // of the first piece
	branches  []branch // the open #if lines, outermost first
	including []string
}

func (l *loader) scan(name string) []line {
	s := scanner{loader: l}
	s.scanFile(name)
	for _, open := range s.branches {
		l.fail(open.opened, "this #if has no #endif")
	}
	return s.lines
}

func (s *scanner) scanFile(name string) {
	s.including = append(s.including, name)
	at := place{file: name}
	for text := range lsfconf.Lines(s.text(name)) {
		at.line++
		switch {
		case strings.HasPrefix(text, "#"):
			s.directive(at, text)
		case s.applies():
			s.add(at, cutComment(text))
		default:
			s.skip(cutComment(text))
		}
	}
	s.endLine()
	s.including = s.including[:len(s.including)-1]
}

func (s *scanner) add(at place, text string) {
	if len(s.pieces) == 0 {
		s.start = at
	}
	text, continued := strings.CutSuffix(text, `\`)
	if text = strings.TrimSpace(text); text != "" {
		s.pieces = append(s.pieces, text)
	}
	if !continued {
		s.endLine()
	}
}

func (s *scanner) endLine() {
	if len(s.pieces) > 0 {
		s.lines = append(s.lines, line{s.start, strings.Join(s.pieces, " ")})
		s.pieces = s.pieces[:0]
	}
}

// directive acts on a line that starts with "#", most of which are comments.
func (s *scanner) directive(at place, text string) {
	if path, ok := IncludePath(text); ok {
		s.include(at, path)
	} else if keyword, condition := branchKeyword(text[1:]); keyword != "" {
		s.branch(at, keyword, condition)
	}
}

// IncludePath returns the path that a line names, if the line is an #INCLUDE.
func IncludePath(text string) (string, bool) {
	const keyword = "#INCLUDE"
	text = lsfconf.Tidy(text)
	if len(text) < len(keyword) || !strings.EqualFold(text[:len(keyword)], keyword) {
		return "", false
	}
	operand := cutComment(text[len(keyword):])
	if path := unquote(operand); path != operand {
		return path, path != ""
	}
	// Without quotes, only its case and its single operand tell it from a comment.
	words := strings.Fields(text)
	return operand, words[0] == keyword && len(strings.Fields(operand)) == 1
}

func (s *scanner) include(at place, path string) {
	s.endLine()
	s.includes++
	switch _, found := s.files[path]; {
	case !found:
		s.fail(at, fmt.Sprintf("the included file %q is missing", path))
	case slices.Contains(s.including, path):
		s.fail(at, fmt.Sprintf("%q includes itself", path))
	case s.includes > MaxIncludes:
		s.fail(at, fmt.Sprintf("more than %d files are included", MaxIncludes))
	default:
		s.list(at, "#INCLUDE", Honoured, path)
		s.scanFile(path)
	}
}

// cutComment drops everything from the first "#" that is not escaped, quoted or in parentheses.
func cutComment(text string) string {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			i += 1 + strings.IndexByte(text[i+1:], '"')
		case '(':
			i += 1 + strings.IndexByte(text[i+1:], ')')
		case '#':
			text = text[:i]
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(text, `\#`, "#"))
}

// unquote drops quotes that enclose the whole text.
func unquote(text string) string {
	if last := len(text) - 1; last > 0 && (text[0] == '"' || text[0] == '\'') && strings.IndexByte(text[1:], text[0]) == last-1 {
		return strings.TrimSpace(text[1:last])
	}
	return text
}
