package resreq

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"
)

func mustCombine(t rapid.TB, s Setting, queue string, job ...string) *Plan {
	t.Helper()
	plan, err := Combine(mustParse(t, job...), mustParse(t, queue), s)
	if err != nil {
		t.Fatalf("%s", lsftest.Refusal(t, err))
	}
	return plan
}

func TestCombinedText(t *testing.T) {
	const local = "select[type == local] order[r15s:pg]"
	for _, c := range []struct{ job, queue, want string }{ // ";" separates the job's strings
		{"", "", local},
		{"mem > 2 ", "", "select[(mem > 2) && (type == local)] order[r15s:pg]"},
		{"defined(fast)", "", "select[(defined(fast)) && (type == any)] order[r15s:pg]"},
		{"type=any", "", "select[type=any] order[r15s:pg]"},
		{"fast;ut<1", "linux", "select[(fast) && (ut<1) && (linux) && (type == any)] order[r15s:pg]"},
		{"order[!-slots];order[ut]", "order[mem]", "select[type == local] order[!-slots:ut]"},
		{"same[rack]", "same[model:rack] order[mem]", "select[type == any] order[mem] same[rack:model]"},
		{"SPAN [ hosts=1 ]Rusage[mem=512mb]", "span[ptile=2]", local + " rusage[mem=0.50] span[hosts=1]"},
		{"span[hosts=2];span[ptile=4];span[hosts=2]", "", local + " span[hosts=2:ptile=4]"},
		{"rusage[swp=1, tmp=1G];rusage[swap=3/task]", "", local + " rusage[swp=3.00/task:tmp=1024.00]"},
		{"rusage[mem=1:tmp=0]", "rusage[tmp=5:mem=2:licence=1]", local + " rusage[mem=1.00:licence=1.00]"},
	} {
		if got := mustCombine(t, site(t), c.queue, strings.Split(c.job, ";")...).Text; got != c.want {
			t.Errorf("%q in %q:\n got %s\nwant %s", c.job, c.queue, got, c.want)
		}
	}
}

func TestTerms(t *testing.T) {
	for text, want := range map[string][]string{
		"mem>1":                          {"mem>1", "type == local"},
		"fast model==E9 !linux":          {"fast", "model==E9", "!linux"},
		"((fast && (ut<1)) && linux)":    {"fast", "ut<1", "linux"},
		"(fast || linux) && type == ANY": {"fast || linux"},
		"fast linux || ut<1":             {"fast linux || ut<1"},
		"model==any":                     nil,
	} {
		var got []string
		for _, term := range mustCombine(t, site(t), "", text).Terms {
			got = append(got, term.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestTermsKnowTheirOriginAndWhatTheyRestOn(t *testing.T) {
	terms := mustCombine(t, site(t), "ncpus>1", "mem>maxmem-mem").Terms
	for i, origin := range []Origin{FromJob, FromQueue, FromDefault} {
		if term := terms[i]; term.Origin != origin || term.Static() != (i > 0) || len(term.Resources) != max(2-i, 1) {
			t.Errorf("got %+v", term)
		}
	}
}

func TestMemoryFloor(t *testing.T) {
	for text, want := range map[string]float64{
		"mem>=2": 2048, "300MB<=mem": 300, "mem>1": math.Nextafter(1024, 2000), "mem<2": 0, "mem==2": 0, "swp>2": 0, "mem>swp": 0,
	} {
		if got := mustCombine(t, site(t), "", text).Terms[0].MemoryFloor; got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestSpans(t *testing.T) {
	for text, want := range map[string]Span{
		"":                        {MaxHosts: 1},
		"span[hosts=-1]":          {},
		"span[hosts=3 ptile=8]":   {MaxHosts: 3, Tile: 8},
		"span[ptile=8:hosts=3]":   {MaxHosts: 3, Tile: 8},
		"span[ptile=!]":           {TileWhole: true},
		"span[ptile=‘!’,ARM:8]":   {TileWhole: true, TileBy: map[string]int{"ARM": 8}},
		"span[ptile=ARM:8,9x5:2]": {TileBy: map[string]int{"ARM": 8, "9x5": 2}},
		"span[block=4]":           {Block: 4},
		"span[stripe]":            {Stripe: true},
		"span[stripe=2]":          {Stripe: true, StripeMax: 2},
	} {
		if got := mustCombine(t, site(t), "span[hosts=1] same[type]", text).Span; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestOrderFollowsEachResourcesDirection(t *testing.T) {
	s := site(t)
	get := s.Catalog.Get
	want := []OrderKey{{get(Ut), false}, {get(Mem), true}, {get(Slots), false}, {get(Pg), true}}
	if got := mustCombine(t, s, "", "order[ut:mem:-slots:-pg:ut]").Order; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestHowOftenAnAmountIsReserved(t *testing.T) {
	s := site(t)
	s.Methods = map[ID]Per{Swp: PerHost, Tmp: PerTask}
	for perTask, methods := range map[bool][2]Per{false: {PerHost, PerJob}, true: {PerTask, PerTask}} {
		s.ReservePerTask = perTask
		licence, _ := s.Catalog.Lookup("licence")
		want := []Usage{{s.Catalog.Get(Mem), 2048, methods[0], nil}, {licence, 3, methods[1], nil}, {s.Catalog.Get(Tmp), 5, PerJob, nil}, {s.Catalog.Get(Swp), 1024, PerHost, nil}}
		if got := mustCombine(t, s, "", "rusage[mem=2:licence=3:tmp=5/JOB:swp=1]").Usage; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestWhatTheCatalogRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"fast && license>1":                 "no resource \"license\". The nearest name is \"licence\".\n  fast && license>1\n          ^",
		"rusage[memm=1]":                    `Error in rusage section: Unknown resource "memm"`,
		"order[x]":                          "Unknown resource",
		"same[x]":                           "Unknown resource",
		"defined(x)":                        "Unknown resource",
		"rack":                              "is a string resource",
		"model>3":                           "is a string resource",
		"rack==a+b":                         "put quotes around",
		"ncpus=='4'":                        "is a string,",
		"ncpus==4x":                         "is a string,",
		"ncpus>4G":                          "A unit goes only with",
		"rusage[licence=1G]":                "A unit goes only with",
		"rusage[ncpus=1]":                   "not consumable",
		"rusage[slots=1]":                   "not consumable",
		"rusage[mem=(2 1)]":                 "needs a duration",
		"rusage[mem=(1G 2000M):duration=1]": "may not rise",
		"rusage[mem=1:duration=(1 2)]":      "more durations",
		"rusage[licence=1:threshold=1G]":    "A unit goes only with",
		"cu[type=shelf]":                    "The types are shelf2, row.",
		"{fast} || {1*{fast} + {x}}":        "Unknown resource",
		"order[rack]":                       "cannot be ranked",
		"span[ptile=ARM:2]":                 "needs same[type] or same[model]",
		"fast && Twin && mem":               `"Twin"`,
	} {
		_, err := Combine(mustParse(t, text), nil, site(t))
		lsftest.WantRefusal(t, text, err, want)
	}
}

func TestTheQueuesReservationIsACeilingForLoadIndices(t *testing.T) {
	queue := mustParse(t, "rusage[mem=2:licence=1]")
	if err := CheckCeiling(mustParse(t, "rusage[mem=9]", "rusage[mem=2048M:licence=5:tmp=9]"), queue, site(t), nil); err != nil {
		t.Error(err)
	}
	lsftest.WantRefusal(t, "mem=3", CheckCeiling(mustParse(t, "rusage[mem=3]"), queue, site(t), nil),
		"Cannot exceed queue's resource reservation\nThe job reserves 3072 MB of mem, and the queue's RES_REQ allows 2048 MB.")
}

func TestALongListOfHostsIsFlat(t *testing.T) {
	if terms := mustCombine(t, site(t), "", strings.Repeat("hname!=node-123 && ", 20000)+"fast").Terms; len(terms) != 20001 {
		t.Errorf("got %d terms", len(terms))
	}
}
