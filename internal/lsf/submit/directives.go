package submit

import (
	"fmt"
	"strings"

	"basalt/internal/lsf"
)

// Scope says which of a script's directives apply.
type Scope int

const (
	// WholeScript is LSF's way.
	WholeScript Scope = iota
	// LeadingComments stops at the first command, since a script that submits others has their directives below.
	LeadingComments
)

const (
	keyword      = "BSUB"
	badDirective = "Bad #BSUB directive"
	maxWarnings  = 10
)

// Directives is what a script's comments say.
type Directives struct {
	Uses Uses
	// Warnings are about lines that look like directives and do not apply.
	Warnings []string
	// HasCommand is false for a script of comments and blank lines.
	HasCommand bool
}

// ParseDirectives reads the #BSUB lines of a script that CleanScript has passed. The name is for messages.
func ParseDirectives(name, script string, scope Scope) (Directives, error) {
	var found Directives
	source := lines{rest: script, place: Place{Script: name}}
	for source.rest != "" {
		raw := source.next()
		line := trimBlanks(raw)
		text, isDirective := cutDirective(line)
		applies := scope == WholeScript || !found.HasCommand
		switch {
		case line == "":
		case line[0] != '#':
			if !found.HasCommand && strings.HasSuffix(raw, "\r") {
				found.warn(source.place, "the command ends in CRLF, unlike line 1, and a shell takes the CR for text; dos2unix removes it")
			}
			found.HasCommand = true
		case isDirective && applies:
			uses, err := source.directive(text)
			if err != nil {
				return found, err
			}
			found.Uses = append(found.Uses, uses...)
		case isDirective:
			found.warn(source.place, `#BSUB lines below the first command are ignored; move them up, or use "bsub < FILE"`)
			return found, nil
		case applies:
			if word := misspeltKeyword(line); word != "" {
				found.warn(source.place, fmt.Sprintf("#%s is a comment and is ignored; a directive starts with #BSUB", word))
			}
		}
	}
	return found, nil
}

func (d *Directives) warn(place Place, text string) {
	if len(d.Warnings) < maxWarnings {
		d.Warnings = append(d.Warnings, "Warning: "+place.explain(text))
	}
}

// cutDirective returns a directive's text from its first dash on.
func cutDirective(line string) (string, bool) {
	text, isComment := strings.CutPrefix(trimBlanks(line), "#")
	if !isComment {
		return "", false
	}
	text, hasKeyword := strings.CutPrefix(trimBlanks(text), keyword)
	text = trimBlanks(text)
	_, dashed := cutDash(text)
	return text, hasKeyword && dashed
}

// misspeltKeyword returns the word after a comment's "#" if it is nearly BSUB and an option follows it.
// With a blank after the "#", as in "# bsub -q long < job", the comment is taken for prose.
func misspeltKeyword(comment string) string {
	rest := strings.TrimLeft(comment[1:], letters)
	word := comment[1 : len(comment)-len(rest)]
	if _, dashed := cutDash(trimBlanks(rest)); !dashed || len(word) < len(keyword)-1 || len(word) > len(keyword)+1 {
		return ""
	}
	upper := strings.ToUpper(word)
	unmatched := upper
	for _, letter := range keyword {
		unmatched = strings.Replace(unmatched, string(letter), "", 1)
	}
	// #MSUB and #QSUB belong to other schedulers, and #PBS shares only two letters.
	if matched := len(word) - len(unmatched); unmatched == "" || (upper[0] == 'B' && len(unmatched) == 1 && matched >= 3) {
		return word
	}
	return ""
}

// lines is the unread part of a script.
type lines struct {
	rest  string
	place Place // of the last line read
}

func (l *lines) next() (line string) {
	line, l.rest, _ = strings.Cut(l.rest, "\n")
	l.place.Number++
	return line
}

// continuation takes the line after a backslash, without any "#" or "#BSUB" that keeps it from the shell.
func (l *lines) continuation() string {
	line := l.next()
	if comment, isComment := strings.CutPrefix(trimBlanks(line), "#"); isComment {
		if text, hasKeyword := strings.CutPrefix(trimBlanks(comment), keyword); hasKeyword {
			return " " + trimBlanks(text)
		}
		return comment
	}
	return line
}

// directive reads the options of the line just taken, and of those that continue it.
func (l *lines) directive(text string) (Uses, error) {
	place := l.place
	var s splitter
	for s.split(text) {
		text = l.continuation()
	}
	if s.closers != "" {
		return nil, lsf.Refuse(badDirective, place.explain("a quote is not closed"))
	}
	reader := optionReader{words: s.words, directive: place}
	uses, err := reader.options()
	if err != nil {
		return nil, err
	}
	if reader.next < len(s.words) {
		return nil, lsf.Refuse(badDirective, place.explain(fmt.Sprintf(
			"%q is not an option; quote a value that has blanks, and start a comment with #", s.words[reader.next])))
	}
	for _, use := range uses {
		if use.standsAlone {
			return nil, lsf.Refuse(badDirective, place.explain("-"+use.Name+" belongs on the command line"))
		}
		if strings.Contains(use.Argument, "\x00") {
			return nil, lsf.Refuse(badDirective, place.explain("the line has a NUL byte"))
		}
	}
	return uses, nil
}
