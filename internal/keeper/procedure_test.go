package keeper

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"basalt/api"
	"basalt/internal/shell"
)

func hooks(commands ...string) (list []*api.Hook) {
	for _, command := range commands {
		list = append(list, &api.Hook{Command: command})
	}
	return list
}

func (s *site) jobWith(command string, procedure *api.Procedure) *api.Launch {
	job := s.job(command)
	job.Procedure = procedure
	return job
}

// program writes a shell script, and returns its path.
func (s *site) program(name, text string) string {
	s.write(name, "#!/bin/sh\n"+text+"\n")
	must(s.t, os.Chmod(s.path(name), 0o755))
	return s.path(name)
}

func (s *site) awaitText(name, want string) {
	s.t.Helper()
	eventually(s.t, name+" holds "+want, func() bool { return s.read(name) == want })
}

func (a *agent) awaitPostExec(launch *api.Launch) *api.Outcome {
	a.t.Helper()
	for postExecRuns(a.awaitEnd(launch)) {
		a.readReport()
	}
	return a.awaitEnd(launch).Outcome
}

func TestPreExecRunsFirst(t *testing.T) {
	s := newSite(t)
	job := s.jobWith("cat", &api.Procedure{PreExec: []*api.Hook{
		{Command: `echo unseen; echo "$PWD $PATH $LSB_JOBID" >"$LS_SUBCWD/site"`, OfSite: true},
		{Command: "test -e site && echo pre && echo input >in; sleep 1000 & echo $! >pid"},
	}})
	job.Job.Spec.Stdin, job.Job.Spec.Stdout.Path = "in", "out"
	s.succeed(job)
	s.expectFile("site", "/tmp "+siteHookPath+" 7\n")
	if out := s.read("out"); !strings.HasPrefix(out, "pre\ninput\n") {
		t.Errorf("the output is %q", out)
	}
	leftover := s.awaitPID("pid")
	eventually(t, "what pre-exec left is killed", func() bool { return !alive(leftover) })
}

func TestPreExecFailures(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]struct {
		code   int32
		reason api.TermReason
		cause  api.RunEnded_Cause
		post   string
	}{
		"echo no; exit 3":          {3, noReason, api.RunEnded_PRE_EXEC_FAILED, "0 1\n"},
		"exit $LSB_EXIT_PRE_ABORT": {99, api.TermReason_TERM_PRE_EXEC_FAIL, api.RunEnded_FINISHED, "0\n"},
		"sleep 1000":               {98, noReason, api.RunEnded_PRE_EXEC_FAILED, "0 1\n"},
	} {
		t.Run(command, func(t *testing.T) {
			s := newSite(t)
			job := s.jobWith("touch ran", &api.Procedure{
				PreExec: hooks(command, "touch ran"), PostExec: hooks("echo $LSB_JOBEXIT_STAT $LSB_JOBPEND >post"),
			})
			job.Job.Spec.Stdout.Path, job.Policy.DirectOutput = "out", false
			if want.code == preExecTimeoutCode {
				job.Policy.PreExecTimeoutMillis = 10
			}
			s.start(job)
			outcome := s.expect(job, want.code, want.reason)
			s.awaitText("post", want.post)
			if s.awaitEnd(job).Cause != want.cause || outcome.PostExec != api.PostExec_NO_POST_EXEC || s.exists("ran") ||
				s.exists("out") != (want.cause == api.RunEnded_FINISHED) {
				t.Errorf("the end is %v, and the output %q", s.awaitEnd(job), s.read("out"))
			}
		})
	}
}

func stopped(id processID) bool {
	p, _ := readProcess(id)
	return p.state == 'T'
}

func TestPreExecAnswersToControls(t *testing.T) {
	s := newSite(t)
	job := s.jobWith("touch ran", &api.Procedure{PreExec: hooks(sleeper), Terminate: &api.JobControl{Command: "true"}})
	s.start(job)
	program := s.awaitSleeper()
	s.control(job, api.RunControl_SUSPEND)
	eventually(t, "the command stops", func() bool { return stopped(program) })
	s.control(job, api.RunControl_TERMINATE)
	s.expect(job, noExitCode, byOwner)
	if s.exists("ran") || alive(program) || s.awaitEnd(job).Cause != api.RunEnded_FINISHED {
		t.Error("the job went on")
	}
}

func TestPostExecFollowsTheReport(t *testing.T) {
	s := newSite(t)
	job := s.jobWith(sleeper, &api.Procedure{PostExec: hooks(untilGo, `echo "$LSB_JOBEXIT_STAT:$LSB_JOBEXIT_INFO:$LSB_JOBPEND" >post`)})
	s.start(job)
	s.awaitSleeper()
	s.control(job, api.RunControl_KILL)
	if state := s.expect(job, 137, byOwner).PostExec; state != api.PostExec_POST_RUNNING {
		t.Fatalf("the first report says %v", state)
	}
	s.forget(job)
	s.barrier()
	s.write("go", "")
	if state := s.awaitPostExec(job).PostExec; state != api.PostExec_POST_DONE {
		t.Fatalf("the second report says %v", state)
	}
	s.expectFile("post", "9:SIGNAL 9 KILL TERM_OWNER:\n")
	s.forget(job)
	s.barrier()
	if s.connect("a").ended[job.Run.Id] != nil {
		t.Error("the run is not forgotten")
	}
}

func TestAFailedPostExecDoesNotStopTheNext(t *testing.T) {
	s := newSite(t)
	job := s.jobWith("true", &api.Procedure{PostExec: hooks("exit 4", "touch next")})
	s.start(job)
	expectContains(t, s.awaitPostExec(job).Detail, "exit code 4")
	if s.connect("a").awaitEnd(job).Outcome.PostExec != api.PostExec_POST_ERR || !s.exists("next") {
		t.Error("the second report is lost, or the second command")
	}
}

func TestUnfinishedPostExecIsAnError(t *testing.T) {
	s := newSite(t)
	slow, orphaned := s.jobWith("true", &api.Procedure{PostExec: hooks("sleep 1000")}), s.jobWith("true", &api.Procedure{PostExec: hooks(sleeper)})
	slow.Policy.PostExecTimeoutMillis = 10
	s.start(slow, orphaned)
	expectContains(t, s.awaitPostExec(slow).Detail, errTimedOut.Error())
	program := s.awaitSleeper()
	s.forget(orphaned)
	s.barrier()
	s.killKeeper()
	must(t, syscall.Kill(int(program), syscall.SIGKILL))
	s.startKeeper()
	if state := s.expect(orphaned, 0, noReason).PostExec; state != api.PostExec_POST_ERR {
		t.Errorf("a new keeper says %v", state)
	}
}

func TestStartersAndVariables(t *testing.T) {
	s := newSite(t)
	job := s.jobWith(s.program("script", "echo $A $B $LSB_JOBID $LSB_JOBGROUP $LSB_APPLICATION_NAME >log"), &api.Procedure{
		Starters: []string{"env A=outer", `sh -c "%USRCMD; echo after >>log"`}, Variables: []string{"B=profile", "LSB_JOBID=0"},
	})
	job.Job.JobGroup, job.Job.Application = "/g", "app"
	job.Environment = append(job.Environment, "B=mine\x00"...)
	s.succeed(job)
	s.expectFile("log", "outer profile 7 /g app\nafter\n")
}

func TestJobControlCommands(t *testing.T) {
	s := newSite(t)
	job := s.jobWith(sleeper, &api.Procedure{
		Suspend:   &api.JobControl{Command: `echo suspend $LSB_SUSP_REASONS >>log; echo " $LSB_JOBPIDS " >pids`},
		Resume:    &api.JobControl{Command: `test $LSB_JOBPGIDS = $LS_JOBPID && echo resume >>log`},
		Terminate: &api.JobControl{Command: "echo terminate >>log"},
	})
	s.start(job)
	program := s.awaitSleeper()
	for _, action := range []api.RunControl_Action{api.RunControl_SUSPEND, api.RunControl_RESUME, api.RunControl_TERMINATE} {
		s.control(job, action)
		s.control(job, action)
	}
	s.awaitText("log", "suspend 2\nresume\nterminate\n")
	expectContains(t, s.read("pids"), " "+program.String()+" ")
	s.control(job, api.RunControl_KILL)
	s.expect(job, 137, byOwner)
}

func TestJobControlSignals(t *testing.T) {
	s := newSite(t)
	job := s.jobWith(sleeper, &api.Procedure{
		Suspend: &api.JobControl{Signal: int32(syscall.SIGTSTP)}, Terminate: &api.JobControl{Signal: int32(syscall.SIGHUP)},
	})
	s.start(job)
	program := s.awaitSleeper()
	s.control(job, api.RunControl_SUSPEND)
	eventually(t, "the job stops", func() bool { return stopped(program) })
	s.control(job, api.RunControl_TERMINATE)
	s.expect(job, 129, byOwner)

	s.write("pid", "")
	survivor := s.jobWith(sleeper, &api.Procedure{Terminate: &api.JobControl{Command: "true"}})
	survivor.Policy.RunLimitGraceMillis = 10
	s.start(survivor)
	s.awaitSleeper()
	s.control(survivor, api.RunControl_TERMINATE)
	s.expect(survivor, 130, byOwner)
}

func TestARunThatIsRequeuedLeavesNoOutput(t *testing.T) {
	s := newSite(t)
	job := s.jobWith("echo text; exit $LSB_EXIT_REQUEUE", &api.Procedure{
		RequeueCodes: []int32{5}, RequeueText: "5", PostExec: hooks("echo $LSB_JOBEXIT_STAT $LSB_JOBPEND >post"),
	})
	job.Job.Spec.Stdout.Path, job.Policy.DirectOutput = "out", false
	s.start(job)
	s.expect(job, 5, noReason)
	s.awaitText("post", "1280 1\n")
	if spooled, _ := filepath.Glob(s.home + "/.lsbatch/*"); s.exists("out") || len(spooled) > 0 {
		t.Errorf("the run left %q and %v", s.read("out"), spooled)
	}
}

func TestOutputDirectory(t *testing.T) {
	s := newSite(t)
	job := s.jobWith(`echo "$LSB_OUTDIR $PWD"`, &api.Procedure{Cwd: "%G/%J", OutputDir: "%JG/%J"})
	job.Job.JobGroup, job.Job.UserGroup, job.Job.Spec.Stdout.Path = "/a/b", "lab", "deep/er/out"
	where := s.succeed(job).Whereabouts
	expectContains(t, s.read("a/b/7/deep/er/out"), s.path("a/b/7")+" "+s.path("lab/7")+"\n")
	if where.OutputDir != s.path("a/b/7") || where.Pid == 0 {
		t.Errorf("the whereabouts are %v", where)
	}
}

func TestTmpdir(t *testing.T) {
	s := newSite(t)
	for _, taken := range []bool{false, true} {
		job := s.jobWith(`echo $SCRATCH >name; mkdir -p $SCRATCH/a/b && chmod 500 $SCRATCH/a`, &api.Procedure{PostExec: hooks(`test -d $SCRATCH/a/b`)})
		job.Policy.TmpdirVariable, job.Policy.Tmpdir = "SCRATCH", s.work
		if taken {
			must(t, os.Mkdir(s.path("7.tmpdir"), 0o777))
		}
		s.succeed(job)
		state, name := s.awaitPostExec(job).PostExec, strings.TrimSpace(s.read("name"))
		if state != api.PostExec_POST_DONE || s.exists(name) || (name == s.path("7.tmpdir")) == taken || s.exists("7.tmpdir") != taken {
			t.Errorf("taken %v: %v with %s", taken, state, name)
		}
	}
}

func TestLoginShell(t *testing.T) {
	s := newSite(t)
	s.write(s.home+"/.profile", "echo welcome; export FROM_PROFILE='a\nb' LSB_JOBID=0\n")
	job := s.job(`echo "$FROM_PROFILE:$MINE:$SHELL:$LSB_JOBID" >log`)
	job.Job.Spec.LoginShell, job.Environment = "/bin/sh", []byte("MINE=1\x00")
	s.succeed(job)
	s.expectFile("log", "a\nb::/bin/sh:7\n")

	missing := s.job("true")
	missing.Job.Spec.LoginShell = s.path("nosh")
	s.start(missing)
	expectContains(t, s.expect(missing, noExitCode, api.TermReason_TERM_OTHER).Detail, "nosh", "not found")
}

func TestSpooledInputAndCommand(t *testing.T) {
	s := newSite(t)
	for _, program := range []string{s.read("/bin/sh"), "#!/bin/sh\neval \"$2\"\n"} {
		s.write("log", "")
		job := s.job("./gone -c " + shell.Quote("cat >log"))
		job.Script, job.Input = []byte(program), []byte("copied")
		job.Job.Spec.SpooledCommand, job.Job.Spec.SpooledInput, job.Job.Spec.Stdin = true, true, "gone too"
		s.succeed(job)
		s.expectFile("log", "copied")
	}
}

func TestTransfers(t *testing.T) {
	s := newSite(t)
	s.program("basalt", `if [ -e "fail-$2" ]; then echo "no such file" >&2; exit 1; fi; echo "$@" $(grep -c Successfully out) >>log`)
	job := func() *api.Launch {
		job := s.jobWith("echo job >>log", &api.Procedure{PreExec: hooks("echo pre >>log")})
		job.Job.Spec.Stdout.Path, job.Job.Spec.Transfers = "out", []*api.Transfer{{Local: "a", Operator: "><"}}
		job.HostEnvironment = []string{"LSF_BINDIR=" + s.work}
		return job
	}
	s.succeed(job())
	s.expectFile("log", "transfer before 0\npre\njob\ntransfer after 1\n")
	s.write("fail-after", "")
	expectContains(t, s.succeed(job()).Detail, "after the job", "no such file")
	s.write("fail-before", "")
	failed := job()
	s.start(failed)
	expectContains(t, s.expect(failed, noExitCode, api.TermReason_TERM_OTHER).Detail, "before the job", "no such file")
}
