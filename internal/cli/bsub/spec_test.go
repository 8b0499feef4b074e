package bsub

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"basalt/api"
)

func TestOptionsReachTheirFields(t *testing.T) {
	s := newSite(t)
	t.Setenv("LSB_DEFAULT_JOBGROUP", "/g")
	t.Setenv("LSB_DEFAULT_USERGROUP", "staff")
	t.Setenv("LSB_DEFAULT_RESREQ", "big")
	s.write("hosts", "a 2\n", 0o644)
	s.write("in", "data", 0o644)
	s.write("prog", "#!/bin/sh\r\n#BSUB -Zs\r\necho\r\n", 0o644)
	got := s.submitted("", strings.Fields("-Q 3 -E pre -Ep post -t 2999:1:2:3:04 -c 1 -sp 7 -app fit -L /bin/sh -Jd text -wa USR1 -wt 2 "+
		"-outdir out -is in -f a>b -Lp lic -ptl 3 -eptl 4 -v 1G -p 5 -T 6 -C 0 -S 8 -D 9 -F 10 -B -Ne -u me -hostfile hosts ./prog")...)
	got.Spec.Umask = 0
	want := &api.JobSpec{
		Command: "./prog", SubmitDir: s.dir, RequeueCodes: "3", PreExec: "pre", PostExec: "post", Priority: 7,
		TermTime: time.Date(2999, 1, 2, 3, 4, 0, 0, time.Local).UnixMilli(), CpuLimit: &api.RunTime{Seconds: 60},
		JobGroup: "/g", UserGroup: "staff", Application: "fit", LoginShell: "/bin/sh", Description: "text",
		WarningSignal: 10, WarningSeconds: 120, OutputDir: "out", Stdin: "in", SpooledInput: true, SpooledCommand: true,
		Transfers: []*api.Transfer{{Local: "a", Operator: ">", Remote: "b"}}, LicenseProject: "lic",
		PendingLimitSeconds: 180, EligiblePendingLimitSeconds: 240, ProcessLimit: 5, ThreadLimit: 6,
		SwapLimit: &api.Size{Value: 1, UnitBytes: 1 << 30}, CoreLimit: &api.Size{}, StackLimit: &api.Size{Value: 8},
		DataLimit: &api.Size{Value: 9, UnitBytes: 1024}, FileLimit: &api.Size{Value: 10, UnitBytes: 1024},
		MailAtStart: true, MailOnExit: true, MailTo: "me", HostFile: s.dir + "/hosts", HostTasks: []*api.HostTasks{{Host: "a", Tasks: 2}},
	}
	if !got.Spec.EqualVT(want) || string(got.Input) != "data" || string(got.Script) != "#!/bin/sh\n#BSUB -Zs\necho\n" {
		t.Errorf("got %+v\nwith %q and %q", *got.Spec, got.Input, got.Script)
	}
}

func TestOnlyInteractiveJobsGetTheTerminalsName(t *testing.T) {
	s := newSite(t)
	t.Setenv("TERM", "vt100")
	t.Setenv("BSUB_CHK_RESREQ", "1")
	for option, want := range map[string]bool{"-I": true, "-x": false} {
		if got := s.submitted("", option, "true"); bytes.Contains(got.Environment, []byte("TERM=vt100\x00")) != want {
			t.Errorf("%s: the environment is %q", option, got.Environment)
		}
	}
}

func TestLateRefusals(t *testing.T) {
	s := newSite(t)
	for args, want := range map[string]string{
		"-is missing true":                     "Cannot read the file of option -is",
		"-is /dev/zero true":                   "File is too large",
		"-Zs ./missing":                        "Cannot read the file of option -Zs",
		"-Zs":                                  "Option -Zs needs a command",
		"-tty true":                            "Option -tty needs an interactive job",
		"-t 2001:1:1:0:0 true":                 "Bad time specification",
		"-b 2999:1:2:0:0 -t 2999:1:1:0:0 true": "Start time is later than termination time",
		"-pack jobs -x":                        "Option -pack cannot be used with other options or a command",
	} {
		if got := s.bsub("true\n", strings.Fields(args)...); got.status != 255 || !strings.HasPrefix(got.stderr, want+notSubmitted) || len(s.submissions) > 0 {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}
