package depend

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf"
	"basalt/internal/lsf/lsftest"
)

func mustParse(t rapid.TB, text string) *Expression {
	t.Helper()
	e, err := Parse(text)
	if err != nil {
		t.Fatalf("%s", lsftest.Refusal(t, err))
	}
	return e
}

func TestConditions(t *testing.T) {
	twoToFour := lsf.IndexList{{Start: 2, End: 4, Step: 1}}
	for _, want := range []Condition{
		{`71`, Done, Target{ID: 71}, nil, ""},
		{`align`, Done, Target{Name: "align"}, nil, ""},
		{`done`, Done, Target{Name: "done"}, nil, ""},
		{`done("71")`, Done, Target{Name: "71"}, nil, ""},
		{`DONE ( 3.sort )`, Done, Target{Name: "3.sort"}, nil, ""},
		{`done(“two words (a)”)`, Done, Target{Name: "two words (a)"}, nil, ""},
		{`started(rule-a:k=v.1)`, Started, Target{Name: "rule-a:k=v.1"}, nil, ""},
		{`ended(step_*)`, Ended, Target{Name: "step_", Prefix: true}, nil, ""},
		{`ended('step_*')`, Ended, Target{Name: "step_", Prefix: true}, nil, ""},
		{`done(map[*])`, Done, Target{Name: "map", ElementWise: true}, nil, ""},
		{`done(71[2-4])`, Done, Target{ID: 71, Indices: twoToFour}, nil, ""},
		{`done("map[2-4]")`, Done, Target{Name: "map", Indices: twoToFour}, nil, ""},
		{`"map"[2-4]`, Done, Target{Name: "map", Indices: twoToFour}, nil, ""},
		{`exit(71)`, Exit, Target{ID: 71}, nil, ""},
		{`exit(71,3)`, Exit, Target{ID: 71}, &Test{Equal, 3}, ""},
		{`exit(a, != 3)`, Exit, Target{Name: "a"}, &Test{NotEqual, 3}, ""},
		{`numdone(71,*)`, NumDone, Target{ID: 71}, nil, ""},
		{`numended(71,40)`, NumEnded, Target{ID: 71}, &Test{Equal, 40}, ""},
		{`numrun(71, == 4)`, NumRun, Target{ID: 71}, &Test{Equal, 4}, ""},
		{`numexit(71,>=1)`, NumExit, Target{ID: 71}, &Test{GreaterOrEqual, 1}, ""},
		{`numpend(71,<5)`, NumPend, Target{ID: 71}, &Test{Less, 5}, ""},
		{`external(71, "go on")`, External, Target{ID: 71}, nil, "go on"},
		{`post_err(a)`, PostErr, Target{Name: "a"}, nil, ""},
	} {
		e := mustParse(t, " "+want.Text+" ")
		if !reflect.DeepEqual(e.Conditions, []Condition{want}) {
			t.Errorf("got %+v, want %+v", e.Conditions, want)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for text, want := range map[string]string{
		"done(1) & done(2)": "syntax error\nExpected \"&&\" or \"||\" but found \"&\".\n  done(1) & done(2)\n          ^",

		"":                    "Expected a job's ID or name but found the end",
		"a &&":                "Expected a job's ID or name",
		"done()":              "Expected a job's ID or name",
		"done(1":              `Expected ")"`,
		"done(1,2)":           `Expected ")"`,
		"finished(1)":         "no such condition",
		"done(0)":             "No job can have this ID",
		`done("")`:            "name is empty",
		`done("a)`:            "never closed",
		"done(a[3)":           `Expected "]"`,
		"done(a[5-1])":        "no less than the start",
		"numdone(1)":          `Expected ","`,
		"numdone(1,>)":        "whole number",
		"numdone(1[*],*)":     "cannot pair",
		"a[1-9000000:2,2222]": "indices",

		strings.Repeat("(", 9000):     "nested 200 deep",
		strings.Repeat("!", 9000):     "nested 200 deep",
		strings.Repeat("1&&", 400000): "1048576 bytes",
	} {
		_, err := Parse(text)
		lsftest.WantRefusal(t, text, err, want)
	}
}

func TestALongExpressionIsFlatAndAllocatesNothing(t *testing.T) {
	e := mustParse(t, strings.Repeat("done(123456) && ", 49999)+"!7")
	verdicts := make([]Verdict, 50000)
	if len(e.root.operands) != len(verdicts) || testing.AllocsPerRun(1, func() { e.Evaluate(verdicts) }) != 0 {
		t.Errorf("%d operands, or evaluation allocates", len(e.root.operands))
	}
}

func TestEvaluateAgreesWithEveryFuture(t *testing.T) {
	e := mustParse(t, "a || !b && c && !(d || e)")
	holds := func(bits int) bool { return bits&1 != 0 || bits&2 == 0 && bits&4 != 0 && bits&24 == 0 }
	for now := range 32 {
		for final := range 32 {
			want := Verdict{Holds: holds(now), Final: true}
			for later := range 32 {
				want.Final = want.Final && ((now^later)&final != 0 || holds(later) == want.Holds)
			}
			var verdicts []Verdict
			for i := range 5 {
				verdicts = append(verdicts, Verdict{Holds: now>>i&1 != 0, Final: final>>i&1 != 0})
			}
			if got := e.Evaluate(verdicts); got != want {
				t.Fatalf("%v: got %v, want %v", verdicts, got, want)
			}
		}
	}
}

func TestOverAgreesWithTryingEachNumber(t *testing.T) {
	for op := range Greater + 1 {
		for n := range int64(7) {
			test, wantSome, wantAll := Test{op, n}, false, true
			for hi := int64(2); hi < 6; hi++ {
				wantSome, wantAll = wantSome || test.Holds(hi), wantAll && test.Holds(hi)
				if some, all := test.Over(2, hi); some != wantSome || all != wantAll {
					t.Errorf("%v over 2 to %d: got %v, %v", test, hi, some, all)
				}
			}
		}
	}
}

func TestEachConditionReadsTheSameOnItsOwn(t *testing.T) {
	soup := lsftest.Soup("done(a)", "exit(", "numrun(", "a", "7", "&&", "||", "!", "(", ")", "[", "]", "*", ",", ">", `"`, "“", " ", "\xff")
	lsftest.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(soup, 20, 20).Draw(t, "texts") {
			e, err := Parse(text)
			if err != nil {
				lsftest.Refusal(t, err)
				continue
			}
			for _, c := range e.Conditions {
				if alone := mustParse(t, c.Text).Conditions; !reflect.DeepEqual(alone, []Condition{c}) {
					t.Fatalf("%+v in %q, but alone %+v", c, text, alone)
				}
			}
		}
	})
}
