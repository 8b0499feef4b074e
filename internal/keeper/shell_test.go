package keeper

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"basalt/api"
	"basalt/internal/shell"
)

func TestExitCodes(t *testing.T) {
	s := newSite(t)
	const external = api.TermReason_TERM_EXTERNAL_SIGNAL
	for _, test := range []struct {
		command string
		code    int32
		reason  api.TermReason
	}{
		{"true # it's a comment", 0, noReason},
		{"exit 3", 3, noReason},
		{"true & false", 1, noReason},
		{"false &", 0, noReason},
		{"set -eu; true", 0, noReason},
		{"if then 'unclosed", 2, noReason},
		{"-no-such-program", 127, noReason},
		{"cat <<END\ntext\nEND", 0, noReason},
		{"sh -c 'kill -9 $$'", 137, noReason},
		{"kill -9 $$", 137, external},
		{"kill $$; true", 143, external},
		{": " + strings.Repeat("x", 1<<20), 0, noReason},
	} {
		job := s.job(test.command)
		s.start(job)
		if outcome := s.expect(job, test.code, test.reason); (outcome.Signal != 0) != (test.reason == external) {
			t.Errorf("%q: signal is %d", test.command, outcome.Signal)
		}
	}
}

func TestTheShellWaitsForBackgroundChildren(t *testing.T) {
	s := newSite(t)
	s.succeed(s.job("(sleep 0.1; echo a >a) & (sleep 0.2; echo b >b) &"))
	s.expectFile("a", "a\n")
	s.expectFile("b", "b\n")
}

func TestWhatIsLeftInTheSessionIsKilled(t *testing.T) {
	s := newSite(t)
	commands := []string{"(sleep 1000 & echo $! >pid)"}
	if _, err := exec.LookPath("bash"); err == nil {
		commands = append(commands, "bash -c 'set -m; sleep 1000 & echo $! >pid'")
	}
	for _, command := range commands {
		s.succeed(s.job(command))
		if alive(s.awaitPID("pid")) {
			t.Errorf("%q left a process", command)
		}
	}
}

func TestScriptsRunThroughTheirInterpreter(t *testing.T) {
	s := newSite(t)
	for script, code := range map[string]int32{
		"exit 4":                         4,
		"#! /bin/sh  -e \nfalse\nexit 5": 1,
		"#!/usr/bin/env sh\r\nexit 6":    6,
		"#!/no/such/shell\n":             127,
		"exit 7\n\x00payload":            7,
		"":                               0,
	} {
		job := s.script(script)
		s.start(job)
		s.expect(job, code, noReason)
	}
}

func TestAJobInheritsNothingFromTheKeeper(t *testing.T) {
	s := newSite(t)
	job := s.job(`umask >umask; nice >nice; ` + sleeper)
	job.Job.Spec.Umask, job.Nice = 0o027, 19
	s.start(job)
	program := s.awaitSleeper()
	s.expectFile("umask", "0027\n")
	s.expectFile("nice", "19\n")
	if masks := program.status("SigIgn") + program.status("SigBlk"); strings.Trim(masks, "0") != "" {
		t.Errorf("signals are ignored or blocked: %s", masks)
	}
	eventually(t, "only three descriptors are open", func() bool { return len(listIDs(program.path("fd"))) == 3 })
}

func TestEnvironment(t *testing.T) {
	s := newSite(t)
	const hostile = "a'b\"$(touch hacked)`touch hacked`"
	must(t, os.Mkdir(s.path(hostile), 0o755))
	job := s.job(`env >../env; cat /proc/$$/environ >../raw; cat "$LSB_DJOB_HOSTFILE" >../hosts; test $LS_JOBPID = $$`)
	job.Index, job.Restarted = 12, true
	job.Job.Spec.Name, job.Job.Spec.Cwd = hostile, hostile
	job.Job.Spec.Array = []*api.IndexRange{{Start: 1, End: 3, Step: 1}, {Start: 10, End: 20, Step: 2}}
	job.Run.Shares = []*api.Share{{Host: "a", Tasks: 2, Slots: 8}, {Host: "b", Tasks: 1, Slots: 8}}
	job.Environment = []byte("MINE=1\x00MINE=2\x00HOME=/mine\x00LSB_JOBID=1\x00LSB_ERRORFILE=stale\x00LSF_ENVDIR=/there\x00")
	job.HostEnvironment = []string{"LSF_ENVDIR=/here"}
	s.succeed(job)

	for _, variable := range []string{
		"MINE=1", "HOME=/mine", "USER=ann", "LOGNAME=ann", "PATH=" + defaultPath, "PWD=" + s.path(hostile), "LSF_ENVDIR=/here",
		"LSB_JOBID=7", "LSB_JOBINDEX=12", "LSB_JOBINDEX_END=20", "LSB_JOBINDEX_STEP=2", "LSB_BATCH_JID=7[12]",
		"LSB_JOBNAME=" + hostile + "[12]", "LSB_HOSTS=a a b", "LSB_MCPU_HOSTS=a 2 b 1", "LSB_DJOB_NUMPROC=3",
		"LS_SUBCWD=" + s.work, "LSB_RESTART=Y", "LSB_QUEUE=normal",
	} {
		expectContains(t, "\n"+s.read("env"), "\n"+variable+"\n")
	}
	s.expectFile("hosts", "a\na\nb\n")
	seen := map[string]bool{"LSB_ERRORFILE": true, "LSB_OUTDIR": true}
	for variable := range strings.SplitSeq(s.read("raw"), "\x00") {
		name, _, _ := strings.Cut(variable, "=")
		if seen[name] {
			t.Errorf("unwanted variable %s", variable)
		}
		seen[name] = true
	}
	if s.exists(hostile + "/hacked") {
		t.Error("the user's text was executed")
	}
}

func TestWorkingDirectory(t *testing.T) {
	s := newSite(t)
	patterned := s.job("touch here")
	patterned.Job.Spec.Cwd = "runs/%U-%P/%J.%I.%H"
	s.succeed(patterned)
	s.awaitFile("runs/ann-p/7.0.a/here")

	missing := s.job("true")
	missing.Job.Spec.Cwd, missing.Job.Spec.Stdout.Path = "missing", s.path("out")
	s.start(missing)
	expectContains(t, s.expect(missing, 2, api.TermReason_TERM_CWD_NOTEXIST).Detail, s.path("missing"))
	if s.awaitEnd(missing).Cause != api.RunEnded_CWD_MISSING || s.exists("out") || s.exists("missing") {
		t.Error("a missing directory must leave no trace, and be named as the cause")
	}

	moved := s.job(`test "$PWD" = /tmp`)
	moved.Job.Spec.Cwd, moved.Policy.RunInTmpWithoutCwd = "missing", true
	expectContains(t, s.succeed(moved).Detail, "ran in /tmp")
}

func TestProgressAndUsage(t *testing.T) {
	s := newSite(t)
	job := s.job("echo $$ >shell; " + untilGo + "; " + shell.Quote(self(t)) + " " + hogRole + " 0s")
	s.start(job)
	progress := s.awaitProgress(job)
	if progress.Whereabouts.Cwd != s.work || len(progress.Usage.Pids) == 0 || progress.Usage.MemoryBytes == 0 {
		t.Errorf("progress is %v", progress)
	}
	s.write("go", "")
	if usage := s.expect(job, 0, noReason).Usage; usage.MaxMemoryBytes < hogBytes || usage.CpuMillis == 0 {
		t.Errorf("usage is %v", usage)
	}
	if usage := s.succeed(s.job("true")).Usage; usage.MaxMemoryBytes > 4*megabyte {
		t.Errorf("the keeper's memory is charged to the job: %v", usage)
	}
}
