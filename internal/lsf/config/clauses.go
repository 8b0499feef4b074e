package config

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// clause is KEYWORD or KEYWORD[operand].
type clause struct {
	keyword, operand string // the keyword in upper case
}

// clauses splits a value such as "QUEUES[a b] CLOSE_ON_DEMAND".
func clauses(text string) (list []clause, ok bool) {
	end := strings.LastIndexByte(text, ']') + 1
	bracketed, err := brackets(text[:end])
	addBare := func(text string) (added bool) {
		for keyword := range strings.FieldsSeq(strings.ToUpper(text)) {
			list, added = append(list, clause{keyword: keyword}), true
		}
		return added
	}
	for _, b := range bracketed {
		if !addBare(b.before) {
			return nil, false
		}
		list[len(list)-1].operand = b.inside
	}
	addBare(text[end:])
	return list, err == nil && !slices.ContainsFunc(list, func(c clause) bool { return !isName(c.keyword) })
}

// pair is one [name, amount].
type pair struct{ name, amount string }

// pairs reads a list of them, which may be in parentheses. Of two with one name, the first counts.
func (l *loader) pairs(e entry, form string) []pair {
	bracketed, err := brackets(unwrap(e.value))
	var list []pair
	seen := map[string]bool{}
	for _, b := range bracketed {
		fields := strings.Fields(strings.Replace(b.inside, ",", " ", 1))
		switch {
		case len(fields) != 2 || strings.Trim(b.before, ",") != "":
			l.unreadable(e, form)
			return nil
		case seen[fields[0]]:
			l.warn(e.place, fmt.Sprintf("%s names %s twice, and the first counts", e.name, fields[0]))
		default:
			list, seen[fields[0]] = append(list, pair{fields[0], fields[1]}), true
		}
	}
	if err != nil {
		l.unreadable(e, form)
	}
	return list
}

func showPairs(list []pair) string {
	shown := make([]string, len(list))
	for i, p := range list {
		shown[i] = "[" + p.name + ", " + p.amount + "]"
	}
	return strings.Join(shown, " ")
}

// quota reads a whole number or a percentage.
func (l *loader) quota(e entry) Quota {
	text, percent := strings.CutSuffix(e.value, "%")
	amount, ok := parseNumber(strings.TrimSpace(text))
	if !ok || amount < 0 || amount > math.MaxInt32 || (!percent && amount != math.Trunc(amount)) {
		l.unreadable(e, "a whole number or a percentage")
	} else if percent && amount > 100 {
		l.warn(e.place, fmt.Sprintf("%s is %s, which is more than the whole", e.name, e.value))
	}
	return Quota{amount, percent}
}

// keywords reads a list drawn from the known words, and says which of them it has.
func (l *loader) keywords(e entry, known ...string) []bool {
	chosen := make([]bool, len(known))
	for _, word := range words(strings.ToUpper(e.value)) {
		i := slices.Index(known, word)
		if i < 0 {
			l.unreadable(e, "any of "+strings.Join(known, ", "))
			break
		}
		chosen[i] = true
	}
	return chosen
}
