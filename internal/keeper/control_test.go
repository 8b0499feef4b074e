package keeper

import (
	"syscall"
	"testing"

	"basalt/api"
	"basalt/internal/shell"
)

const byOwner = api.TermReason_TERM_OWNER

// handler is a program that spins until the file "go" exists, and runs action on the signal.
func handler(signal, action string) string {
	return "sh -c " + shell.Quote("trap "+shell.Quote(action)+" "+signal+"; echo $$ >pid; until [ -e go ]; do :; done")
}

const cleanUp = "sleep 0.1; echo clean >log; exit 9"

func TestTerminate(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		command, script string
		code            int32
		log             string
	}{
		"the command line stops":      {command: handler("USR1", ":") + "; echo next >log", code: 130},
		"a shell that spins dies":     {command: "echo $$ >pid; while :; do :; done", code: 130},
		"a program cleans up":         {command: handler("INT", cleanUp) + "; echo next >log", code: 9, log: "clean\n"},
		"the command's own trap runs": {command: "trap '" + cleanUp + "' INT; echo $$ >pid; while :; do :; done", code: 9, log: "clean\n"},
		"a script cleans up":          {script: "trap '" + cleanUp + "' INT; echo $$ >pid; while :; do :; done", code: 9, log: "clean\n"},
		"a background child cleans up": {
			command: handler("TERM", cleanUp) + " &", code: 130, log: "clean\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			job := s.job(test.command)
			job.Script = []byte(test.script)
			s.start(job)
			s.awaitPID("pid")
			s.awaitProgress(job)
			s.control(job, api.RunControl_TERMINATE)
			s.expect(job, test.code, byOwner)
			s.expectFile("log", test.log)
		})
	}
}

func TestTerminateEscalates(t *testing.T) {
	t.Parallel()
	for ignored, code := range map[string]int32{"INT": 143, "INT TERM": 137} {
		t.Run(ignored, func(t *testing.T) {
			s := newSite(t)
			job := s.job("trap '' " + ignored + "; " + sleeper)
			job.Policy.TerminateIntervalMillis = 500
			s.start(job)
			program := s.awaitSleeper()
			// Repeats come far faster than the interval, so a sequence that restarted would never end.
			eventually(t, "the job dies", func() bool {
				s.control(job, api.RunControl_TERMINATE)
				return !alive(program)
			})
			s.expect(job, code, byOwner)
		})
	}
}

func TestTheFirstReasonWins(t *testing.T) {
	s := newSite(t)
	job := s.job("trap '' INT; " + sleeper)
	s.start(job)
	s.awaitSleeper()
	s.order(&api.Orders{Controls: []*api.RunControl{
		control(job, api.RunControl_TERMINATE, api.TermReason_TERM_ADMIN),
		control(job, api.RunControl_KILL, api.TermReason_TERM_FORCE_OWNER),
	}})
	s.expect(job, 137, api.TermReason_TERM_ADMIN)
}

func TestPlainSignals(t *testing.T) {
	s := newSite(t)
	handled := s.job(handler("USR1", "touch got") + "; echo next >log")
	s.start(handled)
	s.awaitPID("pid")
	s.signal(handled, syscall.SIGUSR1)
	s.awaitFile("got")
	s.write("go", "")
	s.expect(handled, 0, noReason)
	s.expectFile("log", "next\n")

	s.write("pid", "")
	fatal := s.job(sleeper + "; true")
	s.start(fatal)
	s.awaitSleeper()
	s.signal(fatal, syscall.SIGUSR1)
	s.expect(fatal, 128+int32(syscall.SIGUSR1), byOwner)
}

func TestAHandlerOutlivesTheScriptThatASignalKills(t *testing.T) {
	s := newSite(t)
	job := s.script(handler("USR2", cleanUp) + "\ntrue")
	s.start(job)
	s.awaitPID("pid")
	s.signal(job, syscall.SIGUSR2)
	s.expect(job, 140, byOwner)
	s.expectFile("log", "clean\n")
}

func TestSuspendAndResume(t *testing.T) {
	s := newSite(t)
	job := s.job(sleeper)
	s.start(job)
	program := s.awaitSleeper()
	s.control(job, api.RunControl_SUSPEND)
	eventually(t, "the job stops", func() bool { return stopped(program) })
	s.control(job, api.RunControl_RESUME)
	eventually(t, "the job goes on", func() bool { return !stopped(program) })
	s.control(job, api.RunControl_SUSPEND)
	eventually(t, "the job stops", func() bool { return stopped(program) })
	s.control(job, api.RunControl_TERMINATE)
	s.expect(job, 130, byOwner)
}

func TestControlsBeforeTheStart(t *testing.T) {
	s := newSite(t)
	doomed, held := s.job("touch doomed"), s.job("test -e go")
	s.order(&api.Orders{
		Launches: []*api.Launch{doomed, held},
		Controls: []*api.RunControl{control(doomed, api.RunControl_TERMINATE, byOwner), control(held, api.RunControl_SUSPEND, 0)},
	})
	s.expect(doomed, noExitCode, byOwner)
	s.succeed(s.job("test ! -e doomed && touch go"))
	s.control(held, api.RunControl_RESUME)
	s.expect(held, 0, noReason)
}

func TestAHungFileStallsOnlyItsOwnJob(t *testing.T) {
	s := newSite(t)
	must(t, syscall.Mkfifo(s.path("fifo"), 0o600))
	beforeStart, afterEnd := s.job("true"), s.job("echo $$ >pid; echo text")
	beforeStart.Job.Spec.Stdout.Path, afterEnd.Job.Spec.Stdout.Path = "fifo", "fifo"
	afterEnd.Policy.DirectOutput = false
	s.start(beforeStart, afterEnd)
	shell := s.awaitPID("pid")
	eventually(t, "the shell ends", func() bool { return !alive(shell) })
	s.barrier()

	s.control(beforeStart, api.RunControl_TERMINATE)
	s.expect(beforeStart, noExitCode, byOwner)
	s.control(afterEnd, api.RunControl_KILL)
	outcome := s.awaitEnd(afterEnd).Outcome
	expectContains(t, outcome.Detail, "may be incomplete")
	s.expectFile(outcome.Whereabouts.SpooledOutput, "text\n")
}

func TestRunLimit(t *testing.T) {
	s := newSite(t)
	prompt, stubborn := s.job("sleep 1000; true"), s.job("trap '' USR2 INT TERM; sleep 1000")
	prompt.RunLimitSeconds, stubborn.RunLimitSeconds = 2, 2
	stubborn.Policy.RunLimitGraceMillis, stubborn.Policy.TerminateIntervalMillis = 10, 10
	s.start(prompt, stubborn)
	s.expect(prompt, 140, api.TermReason_TERM_RUNLIMIT)
	s.expect(stubborn, 137, api.TermReason_TERM_RUNLIMIT)
}

func TestMemoryLimit(t *testing.T) {
	s := newSite(t)
	hog := func(duration string, enforce bool) *api.Launch {
		job := s.job(shell.Quote(self(t)) + " " + hogRole + " " + duration)
		job.Job.MemoryLimitBytes, job.Policy.EnforceMemoryLimit = hogBytes/2, enforce
		return job
	}
	gentle, atOnce, unenforced := hog("1h", true), hog("1h", true), hog("300ms", false)
	atOnce.Job.Spec.MemoryLimitAtOnce = true
	s.start(gentle, atOnce, unenforced)
	expectContains(t, s.expect(gentle, 130, api.TermReason_TERM_MEMLIMIT).Detail, "its limit is 48.0 MB")
	s.expect(atOnce, 137, api.TermReason_TERM_MEMLIMIT)
	s.expect(unenforced, 0, noReason)
}
