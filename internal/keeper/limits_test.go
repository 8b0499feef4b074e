package keeper

import (
	"syscall"
	"testing"
	"time"

	"basalt/api"
	"basalt/internal/shell"
)

func TestLimitsBySampling(t *testing.T) {
	s := newSite(t)
	hog := shell.Quote(self(t)) + " " + hogRole + " 1h"
	for _, test := range []struct {
		command string
		limits  *api.Limits
		reason  api.TermReason
		detail  string
	}{
		{"sleep 1000 | sleep 1000 | sleep 1000", &api.Limits{Processes: 3}, api.TermReason_TERM_PROCESSLIMIT, "4 processes, and its limit is 3"},
		{hog, &api.Limits{Threads: 2}, api.TermReason_TERM_THREADLIMIT, "threads, and its limit is 2"},
		{hog, &api.Limits{SwapBytes: hogBytes}, api.TermReason_TERM_SWAP, "virtual memory, and its limit is 96.0 MB"},
	} {
		job := s.job(test.command)
		job.Job.Limits, job.Policy.TerminateIntervalMillis = test.limits, 500
		s.start(job)
		outcome := s.awaitEnd(job).Outcome
		if expectContains(t, outcome.Detail, test.detail); outcome.Reason != test.reason {
			t.Errorf("%s: %v", test.detail, outcome.Reason)
		}
	}
}

func TestCPULimit(t *testing.T) {
	s := newSite(t)
	job := s.job("while :; do :; done")
	job.CpuLimitSeconds, job.Job.Limits = 1, &api.Limits{CoreBytes: new(int64(0))}
	s.start(job)
	outcome := s.expect(job, 128+int32(syscall.SIGXCPU), api.TermReason_TERM_CPULIMIT)
	expectContains(t, outcome.Detail, "CPU time, and its limit is 1")
	if usage := outcome.Usage; usage.UserMillis <= 0 || usage.UserMillis+usage.SystemMillis != usage.CpuMillis {
		t.Errorf("the usage is %v", usage)
	}
}

func TestSoftLimits(t *testing.T) {
	s := newSite(t)
	job := s.job(`awk '/^Max (file|core file|data|stack) size/ {print $(NF-2)}' /proc/self/limits >log; head -c 5000 /dev/zero >big`)
	job.Job.Limits = &api.Limits{CoreBytes: new(int64(0)), StackBytes: 4 << 20, DataBytes: 1 << 30, FileBytes: 4096}
	s.start(job)
	expectContains(t, s.expect(job, 128+int32(syscall.SIGXFSZ), noReason).Detail, "limit of 4 KB")
	s.expectFile("log", "4096\n1073741824\n4194304\n0\n")
}

func (a *agent) amend(launch *api.Launch, amendment *api.Launch) {
	order := control(launch, api.RunControl_AMEND, noReason)
	order.Amendment = amendment
	a.order(&api.Orders{Controls: []*api.RunControl{order}})
}

func TestTheTerminationTimeComesEvenToASuspendedJob(t *testing.T) {
	s := newSite(t)
	late, job := s.job("true"), s.job(sleeper)
	late.Job.Spec.TermTime = 1
	s.start(late, job)
	s.expect(late, noExitCode, api.TermReason_TERM_DEADLINE)
	s.awaitSleeper()
	s.control(job, api.RunControl_SUSPEND)
	s.amend(job, &api.Launch{Job: &api.Job{Revision: 1, Spec: &api.JobSpec{TermTime: time.Now().UnixMilli() + 50}}})
	s.expect(job, 140, api.TermReason_TERM_DEADLINE)
}

func TestAmendmentsAndTheWarningSignal(t *testing.T) {
	s := newSite(t)
	job := s.job(handler("USR1", "echo warned >>log"))
	s.start(job)
	s.awaitPID("pid")
	warning := &api.Procedure{WarningSignal: int32(syscall.SIGUSR1), WarningSeconds: 3600, PostExec: hooks("echo post >>log")}
	s.amend(job, &api.Launch{Job: &api.Job{Revision: 2}, RunLimitSeconds: 3600, Procedure: warning})
	s.amend(job, &api.Launch{Job: &api.Job{Revision: 1, Spec: &api.JobSpec{TermTime: 1}}})
	s.awaitFile("log")
	s.write("go", "")
	s.expect(job, 0, noReason)
	s.awaitText("log", "warned\npost\n")
}
