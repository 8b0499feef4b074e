package resreq

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"
)

func mustParse(t rapid.TB, texts ...string) *Requirement {
	t.Helper()
	r, err := Parse(texts...)
	if err != nil {
		t.Fatalf("%s", lsftest.Refusal(t, err))
	}
	return r
}

func TestSyntaxErrors(t *testing.T) {
	const noOperand = `Error in select section: Expected number, string, name, or "(" but found end of section` + "\n"
	for text, want := range map[string]string{
		"select[a] select[b]": "Error near \"select\" : duplicate section\n",
		"a select[b]":         "duplicate section",
		"usage[mem=1]":        `Error near "usage" : unknown section`,
		"select[]":            noOperand,
		"select[a &&]":        noOperand,
		"a || span[hosts=1]":  noOperand,
		"select[a & b]":       "Error with <select[a & b]>: '&' cannot be used in the resource requirement section\n",
		"a | b":               "'|' cannot be used",
		"mem>$SIZE":           "'$' cannot be used",
		"select[(a]":          `Expected ")" but found end of section`,
		"select[a":            `Expected "]" but found end of string`,
		"select[a)]":          `Expected an operator but found ")"`,
		"1<mem<5":             "cannot be chained",
		"mem>4GiB":            `"4GiB" is neither`,
		"hname=='a":           "never closed",
		"span[hosts=1] fast":  "Bad resource requirement syntax",
		"order[]":             "Error in order section",
		"same[a:]":            "Error in same section",

		"rusage[mem=x]":            "\n  rusage[mem=x]\n             ^",
		"rusage[mem=]":             "Error in rusage section\n",
		"rusage[mem=-1]":           "Expected an amount",
		"rusage[mem=4 GB]":         "no blank between",
		"rusage[mem=1/core]":       "one of host, task, job",
		"rusage[mem=(2 1]":         "Expected an amount",
		"rusage[duration=1]":       "must come before duration",
		"rusage[a=1:duration=1d]":  "Expected a duration",
		"span[hosts=0]":            "whole number from 1",
		"span[ptile=1.5]":          "whole number",
		"span[ptile=2:block=2]":    "conflicts with span[ptile=2]",
		"span[nodes=1]":            "Error in span section",
		"rusage[a=1,duration=1]":   "must come before duration",
		"rusage[a=1:decay=2]":      "one of 0, 1",
		"cu[balance:pref=bestfit]": "cannot go with",
		"cu[pref=near]":            "Error in cu section",
		"affinity[core(]":          "Error in affinity section",

		"1*{a} + {b} + 2*{c}":               "Only the last term",
		"{a} + 2*{c}":                       "Only the last term",
		"{a}@5 || {b}":                      "or the end",
		"{a}" + strings.Repeat("||{a}", 16): "16 alternatives",
		"rusage[a=1" + strings.Repeat("||a=1", 16) + "]": "16 alternatives",
		strings.Repeat("1*{a}+", 64) + "{a}":             "64 terms",
		strings.Repeat("{", 9000):                        "Error",
		"2*{a":                                           `Expected "}"`,
		"1*{1*{a}}":                                      "Error",
		"2*{cu[excl]}":                                   "cannot have excl",
		"{rusage[a=1||b=1]} || {c}":                      `cannot have "||"`,
		"{a} || {b}@9 || {c}@5":                          "whole number from 9",
		strings.Repeat("(", 9000):                        "nested 200 deep",
		strings.Repeat("-", 9000):                        "nested 200 deep",
		strings.Repeat("1+", 9000) + "1":                 "nested 200 deep",
		strings.Repeat("a ", 600000):                     "1048576 bytes",
	} {
		_, err := Parse(text)
		lsftest.WantRefusal(t, text, err, want)
	}
}

func TestWhatIsNotHonouredIsReadAndNamed(t *testing.T) {
	for want, texts := range map[string][]string{
		"The affinity section": {
			"affinity[thread*2]", "affinity[core(2,same=numa,exclusive=(socket,injob))*3:cpubind=core:membind=localonly]",
			"affinity[socket(1):distribute=pack(numa=1)]", "1*{fast} + 2*{affinity[core]}",
		},
		`"gtile" in span`: {"span[gtile='!']", "span[ptile=2:gtile=1]"},
	} {
		for _, text := range texts {
			_, err := Combine(nil, mustParse(t, text), site(t))
			lsftest.WantRefusal(t, text, err, want+" is not supported")
		}
	}
}

func TestSpansOfSeveralStringsMayNotConflict(t *testing.T) {
	for _, second := range []string{"span[hosts=2]", "span[hosts=-1]", "span[ptile=3]", "span[stripe]"} {
		_, err := Parse("span[hosts=1] ", "span[ptile=2]", second)
		lsftest.WantRefusal(t, second, err, "conflicts with span[hosts=1:ptile=2]")
	}
}

func TestAnyStringIsRefusedOrCombinesToAFixedPoint(t *testing.T) {
	setting := site(t)
	soup := lsftest.Soup("select[", "rusage[mem=", "span[ptile=", "order[", "same[rack]", "]", "mem", "fast", "rack==", "2", "1G",
		"&&", "||", "!", "-", "*", "/", ">", "(", ")", "{", "}", "+", ":", "'", "’", " ", "\xff")
	lsftest.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(soup, 30, 30).Draw(t, "texts") {
			var plan *Plan
			job, err := Parse(text)
			if err == nil {
				plan, err = Combine(job, nil, setting)
			}
			if err != nil {
				lsftest.Refusal(t, err)
			} else if again := mustCombine(t, setting, "", plan.Text); again.Text != plan.Text {
				t.Fatalf("%q became %q and then %q", text, plan.Text, again.Text)
			}
		}
	})
}
