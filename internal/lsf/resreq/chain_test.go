package resreq

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"
)

// brief leaves out the defaults, and whole numbers' decimals.
var brief = strings.NewReplacer("select[type == local] ", "", "select[type == any] ", "", " && (type == any)", "", "order[r15s:pg] ", "",
	" order[r15s:pg]", "", ".00", "")

func TestMergingThreeLevels(t *testing.T) {
	for _, c := range []struct{ job, profile, queue, want string }{ // ";" separates the job's strings
		{"rusage[mem=1]", "", "rusage[mem=2:duration=20:decay=1]", "rusage[mem=1:duration=20m:decay=1]"},
		{"rusage[mem=1:decay=1]", "rusage[mem=2:duration=90s]", "rusage[mem=2:duration=9]", "rusage[mem=1:duration=90s:decay=1]"},
		{"rusage[mem=1:duration=0]", "", "rusage[mem=2:duration=20]", "rusage[mem=1]"},
		{"rusage[mem=1]", "", "rusage[mem=(4 2):duration=5]", "rusage[mem=1]"},
		{"rusage[mem=2,swp=5:tmp=1:duration=120]", "", "", "rusage[mem=2,swp=5:duration=2h:decay=0,tmp=1:duration=2h:decay=0]"},
		{"rusage[mem=2:duration=1:swp=5:duration=2]", "", "", "rusage[mem=2:duration=1m:decay=0,swp=5:duration=2m:decay=0]"},
		{"rusage[mem=(8 4G 1)/task:duration=(1h 30s):decay=(1)]", "", "", "rusage[mem=(8 4 1)/task:duration=(1h 30s):decay=(1 0)]"},
		{"rusage[licence=0:threshold=3]", "", "", "rusage[licence=0:threshold=3]"},

		{"rusage[licence=1||swp=2];rusage[mem=1]", "", "rusage[tmp=5]", "rusage[licence=1:mem=1||swp=2:mem=1]"},
		{"rusage[mem=1]", "", "rusage[licence=1||swp=2]", "rusage[mem=1:licence=1||mem=1:swp=2]"},

		{"", "cu[maxcus=1]", "cu[balance]", "cu[maxcus=1]"},

		{"1*{fast} + {span[ptile=2]}", "", "linux span[hosts=1] same[rack]",
			"1*{select[(fast) && (linux)] span[hosts=1]} + {select[(linux)] span[ptile=2]}"},
		{"1*{} + 2*{rusage[mem=1]}", "rusage[licence=1]", "rusage[mem=2]", "1*{rusage[licence=1:mem=2]} + 2*{rusage[mem=1]}"},
		{"{1*{fast}+1*{linux}} same[rack]", "", "", "{1*{select[(fast)] same[rack]} + 1*{select[(linux)] same[rack]}} same[rack]"},
		{"{fast} || {2*{linux}}@5 || {twin}", "", "", "{select[(fast)]} || {2*{select[(linux)]}}@5 || {select[(twin)]}@5"},
		{"2*{fast}", "", "rusage[licence=1||swp=2]", "{2*{select[(fast)] rusage[licence=1]}} || {2*{select[(fast)] rusage[swp=2]}}"},
		{"", "2*{fast}", "3*{linux}", "2*{select[(fast)]}"},
		{"twin", "2*{fast}", "3*{linux}", "select[(twin)]"},
		{"", "", "3*{linux}", "3*{select[(linux)]}"},
	} {
		job := mustParse(t, strings.Split(c.job, ";")...).Over(mustParse(t, c.profile))
		plan, err := Combine(job, mustParse(t, c.queue), site(t))
		if err != nil {
			t.Errorf("%+v: %s", c, lsftest.Refusal(t, err))
		} else if got := brief.Replace(plan.Text); got != c.want {
			t.Errorf("%+v:\n got %s", c, got)
		}
	}
}

func TestAlternativesFormAChain(t *testing.T) {
	var got []string
	for _, text := range []string{"{fast} || {2*{linux} + {twin}}@5", "rusage[licence=1||swp=2]"} {
		for plan := range mustCombine(t, site(t), "", text).Chain() {
			got = append(got, fmt.Sprintln(brief.Replace(plan.Effective), plan.Delay, plan.Tasks, plan.Open, len(plan.Parts)))
		}
	}
	want := []string{
		"select[(fast)] 0s 0 false 0\n", "2*{select[(linux)]} + {select[(twin)]} 5m0s 2 true 2\n",
		"rusage[licence=1] 0s 0 false 0\n", "rusage[swp=2] 0s 0 false 0\n",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWhatSeveralStringsCannotSay(t *testing.T) {
	for texts, want := range map[[2]string]string{
		{"fast", "2*{fast}"}:                     "cannot be joined",
		{"{fast} || {linux}", "fast"}:            "cannot be joined",
		{"cu[excl]", "cu[balance]"}:              "Only one -R",
		{"rusage[a=1||b=1]", "rusage[c=1||d=1]"}: "Only one -R",
	} {
		_, err := Parse(texts[:]...)
		lsftest.WantRefusal(t, texts[1], err, want)
	}
}

func TestPhasesThresholdsAndUnitsReachThePlan(t *testing.T) {
	plan := mustCombine(t, site(t), "", "rusage[mem=(8 2):duration=1.5:decay=1, licence=1:threshold=3] cu[pref=minavail:maxcus=2:excl]")
	if want := []Phase{{1, 90 * time.Second, true}, {Fraction: 0.25}}; !slices.Equal(plan.Usage[0].Taper.Phases, want) {
		t.Errorf("got %v", plan.Usage[0].Taper)
	}
	if got := plan.Terms[len(plan.Terms)-1].Text; got != "licence>=3" {
		t.Errorf("got %s", got)
	}
	if want := (&Units{Level: 1, Preference: LeastAvailable, Most: 2, Exclusive: true}); !reflect.DeepEqual(plan.Units, want) {
		t.Errorf("got %+v", plan.Units)
	}
}

func TestCountsNarrowTheRangeOfTasks(t *testing.T) {
	for _, c := range []struct {
		text        string
		least, most int
		want        string
	}{
		{"fast", 2, 4, "2 4"}, {"1*{fast}+2*{}", 2, 4, "3 3"}, {"3*{fast}+{}", 2, 6, "4 6"},
		{"3*{fast}", 4, 4, "count 3 tasks, but -n and TASKLIMIT allow 4."}, {"3*{fast}+{}", 3, 3, "needs a task beyond the 3"},
	} {
		least, most, err := mustCombine(t, site(t), "", c.text).TaskRange(c.least, c.most)
		if err != nil {
			lsftest.WantRefusal(t, c.text, err, c.want)
		} else if fmt.Sprint(least, most) != c.want {
			t.Errorf("%+v: got %d to %d", c, least, most)
		}
	}
}

func TestARangeTakesThePlaceOfTheCeiling(t *testing.T) {
	s := site(t)
	check := func(job string) error {
		return CheckCeiling(mustParse(t, job), mustParse(t, "rusage[mem=2:swp=1]"), s, []Range{{s.Catalog.Get(Mem), 1024, 4096}})
	}
	for _, job := range []string{"", "rusage[mem=1]", "rusage[mem=4]"} {
		if err := check(job); err != nil {
			t.Errorf("%s: %v", job, err)
		}
	}
	for job, want := range map[string]string{
		"rusage[mem=512MB]":        "RESRSV_LIMIT defined in lsb.queues\nIt reserves 512 MB of mem, and the queue allows from 1024 MB to 4096 MB.",
		"rusage[mem=1||mem=5]":     "It reserves 5120 MB",
		"1*{} + {rusage[mem=5]}":   "It reserves 5120 MB",
		"{} || {rusage[swp=2]}@10": "Cannot exceed queue's resource reservation",
	} {
		lsftest.WantRefusal(t, job, check(job), want)
	}
}

func TestBracedStringsCombineToAFixedPoint(t *testing.T) {
	setting := site(t)
	simple := rapid.SampledFrom([]string{
		"", "fast", "mem>2 span[ptile=2]", "rusage[mem=(4 2):duration=5,licence=1:threshold=2]", "cu[maxcus=1] same[rack]",
	})
	compound := rapid.Custom(func(t *rapid.T) string {
		text := "2*{" + strings.Join(rapid.SliceOfN(simple, 1, 3).Draw(t, "terms"), "} + 1*{") + "}"
		return fmt.Sprintf(rapid.SampledFrom([]string{"%s", "%s + {linux}", "{%s} same[model]"}).Draw(t, "shape"), text)
	})
	lsftest.Check(t, func(t *rapid.T) {
		text := "{" + strings.Join(rapid.SliceOfN(rapid.OneOf(simple, compound), 1, 3).Draw(t, "alternatives"), "} || {") + "}"
		plan := mustCombine(t, setting, "", text)
		if again := mustCombine(t, setting, "", plan.Text); again.Text != plan.Text {
			t.Fatalf("%q became %q and then %q", text, plan.Text, again.Text)
		}
	})
}
