package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// branch is an open #if.
type branch struct {
	opened  place
	taken   bool // the part being read applies
	decided bool // this part or an earlier one does
	inElse  bool
}

// branchUse is a line that begins a part of an #if, and whether that part applied.
type branchUse struct {
	place
	taken bool
}

// applies reports whether the line being read is in force.
func (s *scanner) applies() bool {
	return s.everyBranch || !slices.ContainsFunc(s.branches, func(b branch) bool { return !b.taken })
}

// branchKeyword tells #if, #elif, #else and #endif from comments. The text is what follows the "#".
func branchKeyword(text string) (keyword, condition string) {
	text, _, _ = strings.Cut(text, "#")
	end := len(text) - len(strings.TrimLeftFunc(text, unicode.IsLetter))
	keyword, condition = strings.ToLower(text[:end]), strings.TrimSpace(text[end:])
	squeezed := strings.ToLower(strings.Join(strings.Fields(condition), ""))
	if (keyword == "if" || keyword == "elif") && strings.HasPrefix(strings.TrimLeft(squeezed, "(!"), "time(") {
		return keyword, condition
	}
	if (keyword == "else" || keyword == "endif") && condition == "" {
		return keyword, ""
	}
	return "", ""
}

func (s *scanner) branch(at place, keyword, condition string) {
	if keyword == "if" {
		s.branches = append(s.branches, branch{opened: at})
	}
	if len(s.branches) == 0 {
		s.warn(at, "there is no #if time() before this line, so it is read as a comment")
		return
	}
	if keyword == "endif" {
		s.branches = s.branches[:len(s.branches)-1]
		return
	}
	open := &s.branches[len(s.branches)-1]
	if open.inElse {
		s.fail(at, fmt.Sprintf("this #%s follows the #else of the #if at %s", keyword, open.opened))
	}
	open.inElse = keyword == "else"
	holds := open.inElse || s.holds(at, keyword, condition)
	open.taken, open.decided = holds && !open.decided, holds || open.decided
	s.branchUses = append(s.branchUses, branchUse{at, s.applies()})
}

func (s *scanner) holds(at place, keyword, text string) bool {
	condition, err := parseTimeCondition(text)
	if err != nil {
		s.fail(at, fmt.Sprintf("#%s: %s", keyword, err))
		return false
	}
	s.list(at, "#"+keyword+" time()", Honoured, text)
	holds, _ := condition.at(s.moment)
	s.conditions, s.verdicts = append(s.conditions, condition), append(s.verdicts, verdictOf(holds))
	return holds
}

// skip drops a line that does not apply now. A job keeps only those of its user's Unix groups that the files
// mention, and may still be there when the line does apply, so any word of it may be one.
func (s *scanner) skip(text string) {
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`=,()[]"'~@/\`, r) }) {
		s.skippedWords[name] = true
	}
}
