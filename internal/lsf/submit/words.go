package submit

import (
	"strings"
	"unicode/utf8"
)

// splitter divides a directive into words: blanks separate, quotes group, and nothing is expanded.
type splitter struct {
	words   []string
	word    []byte
	inWord  bool
	closers string // while a quote is open
}

// split takes one line, without its ending, and reports whether a backslash continues it on the next.
func (s *splitter) split(line string) (continued bool) {
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		character, rest := line[:size], line[size:]
		switch {
		case r == '\\' && trimBlanks(rest) == "":
			return true
		case r == '\\' && (rest[0] == '"' || rest[0] == '\'') && !strings.HasPrefix(s.closers, "'"):
			s.add(rest[:1])
			rest = rest[1:]
		case s.closers != "":
			s.addQuoted(r, character)
		case isBlank(r):
			s.endWord()
		case r == '#' && !s.inWord:
			return false
		case quotesLike(r) != "" && (r != '’' || !s.inWord): // within a word, ’ is an apostrophe
			s.open(r, rest)
		default:
			s.add(character)
		}
		line = rest
	}
	s.endWord()
	return false
}

func (s *splitter) add(text string) { s.word, s.inWord = append(s.word, text...), true }

// open starts a quotation. Editors often change only one quote of a pair, so if the rest of the line has no closing
// quote of the same style, the other style closes it.
func (s *splitter) open(quote rune, rest string) {
	kind := quotesLike(quote)
	s.closers, s.inWord = kind[1:], true
	if quote < utf8.RuneSelf {
		s.closers = kind[:1]
	}
	if !strings.ContainsAny(rest, s.closers) {
		s.closers = kind
	}
}

func (s *splitter) addQuoted(r rune, character string) {
	switch {
	case strings.ContainsRune(s.closers, r):
		s.closers = ""
	case isBlank(r) && r >= utf8.RuneSelf:
		s.add(" ")
	default:
		s.add(character)
	}
}

func (s *splitter) endWord() {
	if s.inWord {
		s.words = append(s.words, string(s.word))
	}
	s.word, s.inWord = s.word[:0], false
}
