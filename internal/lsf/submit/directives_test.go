package submit

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDirectivesMeanWhatArgumentsDo(t *testing.T) {
	for script, args := range map[string]string{
		"#BSUB-J a\n \t#  BSUB\t-n 2 -x":               "-J|a|-n|2|-x",
		"#BSUB -J a#1 # it's \"odd \\\n#BSUB -x":       "-J|a#1|-x",
		"##BSUB -x\n#BSUB is read\necho #BSUB -H":      "",
		"true\n#BSUB -x":                               "-x",
		`#BSUB -R"a b" -R 'h!="c"' -w "done(\"9\")"`:   `-R|a b|-R|h!="c"|-w|done("9")`,
		"#BSUB -o $HOME/~*":                            "-o|$HOME/~*",
		"#BSUB -R \"a \\\n#b\" \\\n#BSUB -x \\\n -H":   "-R|a b|-x|-H",
		"#BSUB -q a\n#BSUB -q b":                       "-q|b",
		"#BSUB -env none\n#BSUB -env A=1":              "-env|none,A=1",
		"#BSUB -J e[1-4]%2\n#BSUB -J e":                "-J|e[1-4]%2",
		"#BSUB -J e[1-4]%2\n#BSUB -J f[1-2]":           "-J|f[1-2]",
		"#!/bin/sh\n#BSUB -q a\r\n":                    "-q|a",
		"#BSUB\u00a0–R\u00a0“a\u00a0h!='b'” —J ‘c d’":  "-R|a h!='b'|-J|c d",
		"#BSUB -R “a b\"\n#BSUB -R \"c d” -J Ann’s":    "-R|a b|-R|c d|-J|Ann’s",
		"#BSUB -J \"the “best” one\" -P 'Ann’s own' #": "-J|the “best” one|-P|Ann’s own",
	} {
		want, _ := request(strings.Split(args, "|"), "")
		if got, err := request(nil, script); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %s", script, got, explained(err))
		}
	}
}

func TestTheCommandLineMasksDirectives(t *testing.T) {
	args := strings.Fields("-n 2 -R a -o out -rn -J plain")
	got, err := request(args, "#BSUB -n $TASKS -R b -oo log -r -J e[1-9] -q short")
	want, _ := request(append(args, "-q", "short"), "")
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %s", got, explained(err))
	}
}

func TestRefusedDirectives(t *testing.T) {
	for script, want := range map[string]string{
		"\n#BSUB -J my job":            `job, line 2: "job" is not an option`,
		"#BSUB -J 'a\n#BSUB -P b'":     "job, line 1: a quote is not closed",
		"#BSUB -x \\\n-H\n#BSUB -n x":  "Bad argument for option -n / job, line 3:",
		"#BSUB -q # later\n#BSUB -n 1": "-q: Option requires an argument / job, line 1:",
		"#BSUB --mem=4G":               "--mem=4G: Illegal option",
		"#BSUB -h":                     "belongs on the command line",
		"#BSUB -o a\x00b":              "NUL",
	} {
		if _, err := request(nil, script); !strings.Contains(explained(err), want) {
			t.Errorf("%q: got %q, want %q", script, explained(err), want)
		}
	}
}

func TestNearMissesWarn(t *testing.T) {
	for line, warns := range map[string]bool{
		"#BUSB -x": true, "#BSUM -x": true, "#bsub -x": true, "#BSU -x": true, "#BSUBB -x": true,
		"# bsub -q a < job": false, "#bsub it": false, "#MSUB -l a": false, "#PBS -l a": false, "#SBATCH -n 1": false,
		"#bash -x": false, "##BSUB -x": false, "#": false,
	} {
		got, err := ParseDirectives("job", line, WholeScript)
		if err != nil || got.Uses != nil || got.HasCommand || (got.Warnings != nil) != warns {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
}

func TestLeadingCommentsEndAtTheFirstCommand(t *testing.T) {
	got, err := ParseDirectives("job", "#!/bin/sh\n\n# note\n#BSUB -x\nbsub <<END\n#BSUB -n $N\n#BSUB -H\nEND\n", LeadingComments)
	if err != nil || len(got.Uses) != 1 || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "job, line 6") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCleanScript(t *testing.T) {
	for script, want := range map[string]string{
		"\ufeff#!/bin/sh\r\na\r\nb\r": "#!/bin/sh\na\nb",
		"cat <<END\na\r\nEND\n":       "cat <<END\na\r\nEND\n",
		"exit\n\x00payload":           "exit\n\x00payload",
	} {
		if got, err := CleanScript("job", script); err != nil || got != want {
			t.Errorf("%q: got %q, %v", script, got, err)
		}
	}
	for script, want := range map[string]string{"\xff\xfea\x00": "is in UTF-16", "\x7fELF\x00": "binary", "#!/bin/sh\ra\r": "CR alone"} {
		if _, err := CleanScript("job", script); !strings.Contains(explained(err), want) {
			t.Errorf("%q: got %q", script, explained(err))
		}
	}
}

func TestAQuotedValueSurvivesAnyEditor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a-z][a-zé0-9 #$*~=\[\]-]{0,20}`).Draw(t, "value")
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		blank, ending, quotes := pick(" ", "\t", "\u00a0"), pick("\n", "\r\n"), []rune(pick(`""`, "''", "“”", "‘’", "„“", `“"`))
		script, err := CleanScript("job", pick("", "\ufeff")+"#BSUB"+pick("", blank)+pick("-", "–", "−")+"P"+pick("", blank)+
			string(quotes[0])+value+string(quotes[1])+pick("", blank+"# a note")+ending+"true"+ending)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := request(nil, script); err != nil || got.Project != value {
			t.Fatalf("%q: got %+v, %s", script, got, explained(err))
		}
	})
}
