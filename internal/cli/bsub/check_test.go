package bsub

import (
	"encoding/json"
	"strings"
	"testing"
)

func (s *site) check(args string) result {
	return s.run((*invocation).check, "", strings.Fields(args)...)
}

func TestCheckSaysWhatTheClusterUnderstood(t *testing.T) {
	s := newSite(t)
	const want = `Command:      true
Name:         a
Array:        5 elements [1-9:2], at most 2 at a time
Queue:        normal (by default)
Tasks:        2 to 4
Requirement:  select[big]
Run limit:    1 hour 30 minutes
Memory limit: 1 GB
Output:       %J.out (appended to)

The job would be accepted. It could run on 3 of 5 hosts. Nothing was submitted.
`
	if got := s.check("-J a[1-9:2]%2 -o %J.out true"); got != (result{0, want, ""}) || !(<-s.submissions).DryRun {
		t.Errorf("got %+v", got)
	}
}

func TestCheckRefusesAsBsubDoes(t *testing.T) {
	s := newSite(t)
	for _, args := range []string{"-q closed true", "-hl true", "-n x true"} {
		want := s.bsub("", strings.Fields(args)...)
		if got := s.check(args); got != want {
			t.Errorf("%s: got %+v, want %+v", args, got, want)
		}
		got := s.check("--json " + args)
		var object struct{ Error string }
		if err := json.Unmarshal([]byte(got.stdout), &object); err != nil || got.status != 255 || got.stderr != want.stderr ||
			!strings.HasPrefix(want.stderr, object.Error+". Job not submitted.") {
			t.Errorf("--json %s: got %+v, %v", args, got, err)
		}
	}
}

func TestOfflineCheckNeedsNoCluster(t *testing.T) {
	s := newSite(t)
	t.Setenv("LSF_ENVDIR", t.TempDir())
	got := s.check("--json --offline -J a[3-6]%2 -q long -n 2,8 -W 1:5 -M 9 -x -e /tmp/%I -hl -R affinity[core(2)] true")
	for _, want := range []string{
		`"name":"a"`, `"queue":"long"`, `"min_tasks":2`, `"max_tasks":8`, `"run_limit_seconds":3900`, `"array_size":4`,
		`"array_limit":2`, `"stdout":""`, `"stderr":"\/tmp\/%I"`, `"exclusive":true`, `"unsupported":["-hl","The affinity`,
	} {
		if got.status != 0 || !json.Valid([]byte(got.stdout)) || !strings.Contains(got.stdout, want) {
			t.Errorf("no %s in %+v", want, got)
		}
	}
	for _, args := range []string{"--offline -R select[ true", "--offline -w done( true", "true"} {
		if got := s.check(args); got.status != 255 || got.stdout != "" {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}
