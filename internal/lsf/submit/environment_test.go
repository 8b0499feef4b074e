package submit

import (
	"strings"
	"testing"
)

func TestEnvironmentRules(t *testing.T) {
	submitter := []string{"B=2", "A=1", "AB=3", "HOME=/h", "LSB_JOBINDEX_END=9", "LSB_DJOB_NUMPROC=4", "broken"}
	for text, want := range map[string]string{
		"":                          "A=1|AB=3|B=2|",
		"none":                      "",
		"all, ~A, C=x y":            "AB=3|B=2|C=x y|",
		"all,A,B":                   "A=1|AB=3|B=2|",
		"~B":                        "A=1|AB=3|",
		"none,B,A,HOME,MISSING":     "A=1|B=2|",
		"A=$B:${HOME}x:$NO:$5$,E=":  "A=2:/hx::$5$|E=|",
		`A='$B, c' , B="$A,d",C=e'`: "A=$B, c|B=1,d|C=e'|",
		"TERM=dumb,":                "TERM=dumb|",
	} {
		var rules EnvironmentRules
		if err := rules.add(text); err != nil {
			t.Errorf("%s: %v", text, err)
		}
		if got, err := rules.Apply(submitter); err != nil || strings.ReplaceAll(string(got), "\x00", "|") != want {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"A B", "=1", "A,,B", "~A=1", "A='x'y"} {
		if err := new(EnvironmentRules).add(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestEnvironmentLimit(t *testing.T) {
	_, err := new(EnvironmentRules).Apply([]string{"A=" + strings.Repeat("x", int(maxEnvironment))})
	if !strings.Contains(explained(err), "the limit is 4 MB") {
		t.Errorf("got %v", err)
	}
}
