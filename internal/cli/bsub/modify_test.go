package bsub

import (
	"slices"
	"strings"
	"testing"

	"basalt/api"
	"basalt/internal/lsf/submit"
)

func control(args ...string) (*api.Control, error) {
	change, operands, err := submit.ParseChange(args)
	if err != nil {
		return nil, err
	}
	return controlOf(change, operands)
}

func TestChanges(t *testing.T) {
	for args, want := range map[string]struct{ set, unset *api.JobSpec }{
		"-n 3":  {&api.JobSpec{MinTasks: 3, MaxTasks: 3}, &api.JobSpec{MinTasks: 1, MaxTasks: 1}},
		"-M 4":  {&api.JobSpec{MemoryLimit: &api.Size{Value: 4}}, &api.JobSpec{MemoryLimit: &api.Size{Value: 1}, MemoryLimitAtOnce: true}},
		"-Ne":   {&api.JobSpec{MailOnExit: true}, &api.JobSpec{MailAtEnd: true, MailOnExit: true}},
		"-W 0":  {&api.JobSpec{}, &api.JobSpec{RunLimit: &api.RunTime{Seconds: 60}}},
		"-Jn":   {&api.JobSpec{}, &api.JobSpec{Name: "1"}},
		"-J n":  {&api.JobSpec{Name: "n"}, &api.JobSpec{}},
		"-J %5": {&api.JobSpec{ArrayLimit: 5}, &api.JobSpec{}},
		"-Z ls": {&api.JobSpec{Command: "ls"}, &api.JobSpec{SpooledCommand: true}},
	} {
		got, err := control(strings.Fields(args + " 12[2-3]")...)
		if err != nil || !got.Set.EqualVT(want.set) || !got.Unset.EqualVT(want.unset) || got.Jobs[0].Indices[0].End != 3 {
			t.Errorf("%s: got %+v, %v", args, got, err)
		}
	}
}

func TestEveryChangeableOptionCanBeReset(t *testing.T) {
	for _, option := range submit.Options() {
		if !option.Changeable() || slices.Contains([]string{"r", "h", "help", "V"}, option.Name) {
			continue
		}
		if got, err := control("-"+option.Name+"n", "12"); err != nil || got.Set.SizeVT() > 0 || got.Unset.SizeVT() == 0 {
			t.Errorf("-%sn: got %+v, %v", option.Name, got, err)
		}
	}
}

func TestRefusedChanges(t *testing.T) {
	s := newSite(t)
	for args, want := range map[string]string{
		"-Is 12":       "-Is: Option cannot be modified",
		"-Zsn 12":      "-Zs: Option cannot be modified",
		"-gpu - 12":    "-gpu: Option is not supported by this version of Basalt",
		"-J a[1-2] 12": "Bad job name",
		"-J %0 12":     "Bad job name",
		"-W 5":         "Job ID must be specified",
		"-W 5 0":       "0: Illegal job ID",
		"12 -W 5":      "-W: Unexpected argument",
		"12":           "No option is specified",
	} {
		if got := s.run((*invocation).bmod, "", strings.Fields(args)...); got.status != 255 || !strings.HasPrefix(got.stderr, want+". Job not modified.\n") {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}
