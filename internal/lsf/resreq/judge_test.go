package resreq

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"
)

type hostValues map[string]Value

func (h hostValues) Value(r *Resource) Value { return h[r.Name] }

func within(lo, hi float64) Value { return Value{Defined: true, Min: lo, Max: hi} }

func TestJudge(t *testing.T) {
	host := hostValues{
		"type": Text("x86_64"), "model": Text("7452"), "hname": Text("N-3.example.org"), "templateID": Text("mem-swp"),
		"status": Text("-ok"), "rack": {Defined: true, AnyText: true}, "fast": Number(1), "twin": within(0, 1),
		"mem": Number(8192), "swp": Number(2048), "maxmem": Number(16384), "tmp": Number(500), "ncpus": Number(4),
		"ut": Number(0.5), "slots": within(0, 4), "it": within(0, math.Inf(1)),
	}
	for want, texts := range map[Truth][]string{
		Yes: {
			"fast", "!linux", "linux==0", "fast+linux==1", "defined(fast)", "!defined(licence)", "!(licence>1)", "ut<25",
			"type==local", "model==7452", "7452=model", "hname==n-3.example.org", "hname!=node-3", "hname==“n-3.example.org”",
			"templateId==mem-swp", "templateID!=linux", "templateID!='MEM-SWP'", "status==-ok", "linux || type==any",
			"mem==8", "mem>8191mb", "mem-swp>5", "mem==2*4", "mem==maxmem*0.5", "mem/maxmem==0.5", "maxmem/ncpus==4GB",
			"tmp==500", "tmp<1G", "tmp<mem", "(mem>7)+(tmp>499)==2", "1+2*3==7", "8-2-1==5", "-ncpus<0", "fast || linux && linux",
			"slots<=4", "it*0==0", "twin || fast",
		},
		Maybe: {"twin", "!twin", "defined(twin)", "rack==r1", "rack!=r1", "slots>=4", "slots==2", "it>1000", "it-it>0", "0*(1/slots)==0"},
		No: {
			"linux", "licence", "licence>0", "licence<=0", "licence!=1", "licence+1>0", "model==local", "type!=any", "mem>8",
			"mem/0>1", "slots>4", "slots*2==9", "it<0", "!(twin || fast)",
		},
	} {
		for _, text := range texts {
			term := mustCombine(t, site(t), "", text).Terms[0]
			if got := term.Judge(host); got != want {
				t.Errorf("%s: got %v, want %v", text, got, want)
			}
			if testing.AllocsPerRun(1, func() { term.Judge(host) }) != 0 {
				t.Errorf("%s allocates", text)
			}
		}
	}
}

func drawSelection(t *rapid.T, depth int) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "token") }
	if depth == 0 || rapid.IntRange(0, 5).Draw(t, "shape") == 5 {
		return pick("mem", "tmp", "licence", "fast", "0", "1", "2.5", "defined(licence)", "(rack==a)", "(rack!=a)")
	}
	op := pick("+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "&&", "||")
	return pick("", "", "!", "-") + "(" + drawSelection(t, depth-1) + op + drawSelection(t, depth-1) + ")"
}

// drawHost returns a host whose values are known, and one whose bounds contain them.
func drawHost(t *rapid.T) (known, uncertain hostValues) {
	known = hostValues{"fast": Number(float64(rapid.IntRange(0, 1).Draw(t, "fast"))), "rack": Text("a")}
	uncertain = hostValues{"fast": within(0, 1), "rack": {Defined: true, AnyText: true}}
	slack := rapid.SampledFrom([]float64{0, 0.5, 3, math.Inf(1)})
	for _, name := range []string{"mem", "tmp", "licence"} {
		if rapid.IntRange(0, 7).Draw(t, "lacks") < 7 {
			n := rapid.SampledFrom([]float64{0, 1, -2, 2.5, 1024, 1e300}).Draw(t, name)
			known[name], uncertain[name] = Number(n), within(n-slack.Draw(t, "below"), n+slack.Draw(t, "above"))
		}
	}
	return known, uncertain
}

func TestAVerdictOnBoundsHoldsForEveryValueWithinThem(t *testing.T) {
	setting := site(t)
	lsftest.Check(t, func(t *rapid.T) {
		terms := mustCombine(t, setting, "", drawSelection(t, 1), drawSelection(t, 2), drawSelection(t, 4)).Terms
		for range 20 {
			known, uncertain := drawHost(t)
			for _, term := range terms {
				if exact, bounded := term.Judge(known), term.Judge(uncertain); exact == Maybe || bounded != Maybe && bounded != exact {
					t.Fatalf("%s: %v on %v, but %v on %v", term.Text, exact, known, bounded, uncertain)
				}
			}
		}
	})
}
