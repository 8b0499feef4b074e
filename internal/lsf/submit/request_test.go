package submit

import (
	"errors"
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"basalt/internal/lsf"
)

func TestMain(m *testing.M) {
	// The same cases on every run, unless the command line or RAPID_SEED names others.
	if os.Getenv("RAPID_SEED") == "" {
		_ = flag.Set("rapid.seed", "1")
	}
	os.Exit(m.Run())
}

func request(args []string, script string) (*Request, error) {
	uses, _, err := ParseArguments(args)
	if err != nil {
		return nil, err
	}
	directives, err := ParseDirectives("job", script, WholeScript)
	if err != nil {
		return nil, err
	}
	return NewRequest(uses, directives.Uses)
}

// explained is a refusal on one line, and empty for any other error or none.
func explained(err error) string {
	if refusal, ok := errors.AsType[*lsf.Refusal](err); ok {
		return strings.Join(append([]string{refusal.Message}, refusal.Details...), " / ")
	}
	return ""
}

func TestCommandLines(t *testing.T) {
	for line, want := range map[string]Request{
		"-n 4":                   {MinTasks: 4, MaxTasks: 4},
		"-n8 -n2,6":              {MinTasks: 2, MaxTasks: 6},
		"-W02:05 -We10":          {RunLimit: lsf.RunTime{Duration: 125 * time.Minute}, Estimate: lsf.RunTime{Duration: 10 * time.Minute}},
		"-W 1.5/big":             {RunLimit: lsf.RunTime{Duration: 90 * time.Second, HostSpec: "big"}},
		"-M5G!":                  {MemoryLimit: lsf.Size{Value: 5, Unit: lsf.GB}, MemoryLimitAtOnce: true},
		"-Ra -R b":               {Requirements: []string{"a", "b"}},
		"-r -rn":                 {Rerunnable: new(false)},
		"-o a -oo b -eo c -e d":  {Stdout: OutputFile{"b", true}, Stderr: OutputFile{"d", false}},
		"-cwd/w -iin -Pp7 -mh+2": {Cwd: "/w", Stdin: "in", Project: "p7", Hosts: []string{"h+2"}},
		"-x -H -K -ti -w 7":      {Exclusive: true, Hold: true, Wait: true, KillIfOrphaned: true, Dependency: "7"},
		"-J f(1):k=v,50%":        {Name: "f(1):k=v,50%"},
		"-J [2-8:3]%2":           {Array: lsf.IndexList{{Start: 2, End: 8, Step: 3}}, ArrayLimit: 2},
		"-J a[1-3]%2 -J b":       {Name: "b"},
		"-J -x":                  {Name: "-x"},
		"-x run -H":              {Exclusive: true},
		"-x -- -H":               {Exclusive: true},
		"–q “a b” -R‘c’":         {Queues: []string{"a", "b"}, Requirements: []string{"c"}},
		"-c 2 -p 3 -T 4 -ul":     {Limits: Limits{CPULimit: lsf.RunTime{Duration: 2 * time.Minute}, ProcessLimit: 3, ThreadLimit: 4, UserLimits: true}},
		"-C 0 -D 8 -F 1G":        {Limits: Limits{CoreLimit: &lsf.Size{}, DataLimit: &lsf.Size{Value: 8, Unit: lsf.KB}, FileLimit: &lsf.Size{Value: 1, Unit: lsf.GB}}},
		"-wa URG -wt 2":          {WarningSignal: 23, WarningTime: 2 * time.Minute},
		"-f a> -f b<<c":          {Transfers: []Transfer{{"a", ">", "a"}, {"b", "<<", "c"}}},
		"-is a -i b":             {Stdin: "b"},
		"-nnodes 2 -n 8":         {Nodes: 2, MinTasks: 8, MaxTasks: 8},
		"-Is -XF":                {Interaction: ShellTerminal, ForwardX11: true, Environment: EnvironmentRules{keepsTerminal: true}},
		"-J “a”b":                {Name: "“a”b"},
	} {
		if got, err := request(strings.Fields(line), ""); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s: got %+v, %s", line, got, explained(err))
		}
	}
}

func TestRefusedCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"-x -z":              "-z: Illegal option / argument 2:",
		"--queue a":          "--queue: Illegal option",
		"-xH":                "-xH: Illegal option",
		"-x -n":              "-n: Option requires an argument / argument 2: write -n min[,max].",
		"-oout":              `-oout: Ambiguous option / argument 1: write "-o out" or "-oo ut".`,
		"-n 0":               "Bad argument for option -n",
		"-n 4,2":             "minimum is above the maximum",
		"-n 99999999999":     "Bad argument for option -n",
		"-W 1:00:00":         "no seconds",
		"-Wex":               "Bad argument for option -We",
		"-M 4Q":              "is not a size",
		"-M 0":               "above 0",
		"-m a+b":             "Bad argument for option -m",
		"-J a[0-3]":          "Job array index error / argument 1: -J:",
		"-J a[1-3":           "Bad job name",
		"-J a[1-3]b":         "Bad job name",
		"-J a[1-3]%0":        "Bad job name",
		"-b 24:00":           "Bad time specification",
		"-b 9":               "Bad time specification",
		"-b 2031:2:29:1:00":  "February has no day 29",
		"-R “a b":            "typographic quote “ is not closed",
		"-env A='x":          "the whole value of A",
		"-gpu count=1":       "Bad argument for option -gpu",
		"-gpu num=x":         "Bad argument for option -gpu",
		"-g group":           "Bad argument for option -g",
		"-f file":            "Bad argument for option -f",
		"-Q 256":             "Bad argument for option -Q",
		"-wt 5/host":         "Bad argument for option -wt",
		"-csm maybe":         "Bad argument for option -csm",
		"-Is -K":             "Options -Is and -K cannot be used together",
		"-I -J a[1-2]":       "Job array cannot be interactive",
		"-N -Ne":             "Options -N and -Ne cannot be used together",
		"-nnodes 4 -n 2":     "-nnodes 4 needs a task for each host, and -n allows 2",
		"-J fit[final]":      "Brackets in a name make an array",
		"-wa NOPE":           "Bad argument for option -wa",
		"-f a<>>b":           "Bad argument for option -f",
		"-S 0":               "Bad argument for option -S",
		"-r -I":              "Interactive job cannot be rerunnable",
		"-n 2 -hostfile all": "Options -hostfile and -n cannot be used together",

		"-P " + strings.Repeat("p", 512): "the limit is 511",
	} {
		if _, err := request(strings.Fields(line), ""); !strings.Contains(explained(err), want) {
			t.Errorf("%s: got %q, want %q", line, explained(err), want)
		}
	}
}

func TestEmptyValues(t *testing.T) {
	if got, err := request([]string{"-R", ""}, ""); err != nil || got.Requirements != nil {
		t.Errorf("an empty -R gave %+v, %v", got, err)
	}
	if _, err := request([]string{"-w", " "}, ""); !strings.Contains(explained(err), "the value is empty") {
		t.Errorf("an empty -w gave %v", err)
	}
}

func TestUnsupportedOptionsAreAllNamed(t *testing.T) {
	got, err := request([]string{"-smt2", "-hl", "-k", "dir 5"},
		"#BSUB -x\n#BSUB -gpu num=2/task:mps=no\n#BSUB -N\n")
	if err != nil {
		t.Fatal(explained(err))
	}
	want := "-gpu, -smt, -hl, -k: Option is not supported by this version of Basalt / job, line 2: -gpu is not supported."
	if got := explained(got.RefuseUnsupported()); got != want {
		t.Errorf("got %s", got)
	}
}

func TestEveryOptionIsFoundByItsName(t *testing.T) {
	for i := range options {
		if use, err := identify(options[i].Name, Place{}); err != nil || use.Option != &options[i] {
			t.Errorf("-%s is hidden by another row", options[i].Name)
		}
	}
}

func TestAnyWordsGiveARequestOrARefusal(t *testing.T) {
	value := rapid.StringOfN(rapid.RuneFrom([]rune(`019az:,/[]%-!+~=$<>'"“”’\# `+"\n\x00")), 0, 8, -1)
	option := rapid.Custom(func(t *rapid.T) []string {
		name := "-" + rapid.SampledFrom(Options()).Draw(t, "option").Name
		if rapid.Bool().Draw(t, "joined") {
			return []string{name + value.Draw(t, "value")}
		}
		return []string{name, value.Draw(t, "value")}
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, words := range rapid.SliceOfN(option, 20, 20).Draw(t, "options") {
			_, asArguments := request(words, "")
			_, asDirective := request(nil, "#BSUB "+strings.Join(words, " "))
			_, _, asChange := ParseChange(words)
			_, _, asPackLine := ParsePackLine(strings.Join(words, " "), Place{"pack", 1})
			_, asHostFile := ParseHostFile("hosts", strings.Join(words, " "))
			if strings.Contains(explained(asChange), "not supported") {
				asChange = nil // the option's name is place enough
			}
			if slices.ContainsFunc([]error{asArguments, asDirective, asChange, asPackLine, asHostFile}, func(err error) bool {
				return err != nil && !strings.Contains(explained(err), " / ")
			}) {
				t.Fatalf("%q was refused without a place: %v, %v", words, asArguments, asDirective)
			}
		}
	})
}
