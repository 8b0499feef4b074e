package keeper

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"basalt/api"
)

const bothStreams = "echo OUT; echo ERR >&2"

// inBothOrders runs a test with direct and with buffered output. Its jobs come with -o and -e.
func inBothOrders(t *testing.T, test func(t *testing.T, s *site, job func(command, stdout, stderr string) *api.Launch)) {
	t.Parallel()
	for name, direct := range map[string]bool{"direct": true, "buffered": false} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			test(t, s, func(command, stdout, stderr string) *api.Launch {
				job := s.job(command)
				job.Policy.DirectOutput = direct
				job.Job.Spec.Stdout, job.Job.Spec.Stderr = &api.OutputFile{Path: stdout}, &api.OutputFile{Path: stderr}
				return job
			})
		})
	}
}

func TestOutputFiles(t *testing.T) {
	inBothOrders(t, func(t *testing.T, s *site, job func(command, stdout, stderr string) *api.Launch) {
		apart := job(bothStreams, "logs/deep/%J.%I.out", "%J.err")
		apart.Index, apart.Job.Spec.Umask = 3, 0o027
		if outcome := s.succeed(apart); outcome.Detail != "" || outcome.Whereabouts.SpooledOutput != "" {
			t.Errorf("outcome is %v", outcome)
		}
		want := "The output (if any) follows:\n\nOUT\n\n\nPS:\n\nRead file <7.err> for stderr output of this job.\n\n"
		if apart.Policy.DirectOutput {
			want = "OUT\n\n" + rule + "Sender: "
		}
		expectContains(t, s.read("logs/deep/7.3.out"), want, "Subject: Job 7[3]: ", "Successfully completed.")
		s.expectFile("7.err", "ERR\n")
		expectMode(t, s.path("7.err"), 0o640)
		expectMode(t, s.path("logs/deep"), 0o750)

		s.succeed(job(bothStreams, "logs", "made/"))
		expectContains(t, s.read("logs/7.out"), "OUT\n")
		s.expectFile("made/7.err", "ERR\n")

		s.write("same", "earlier\n")
		s.succeed(job(bothStreams, "same", "./same"))
		expectContains(t, s.read("same"), "earlier\n", "OUT\nERR\n")
		overwriting := job("true", "same", "")
		overwriting.Job.Spec.Stdout.Overwrite = true
		s.succeed(overwriting)
		if text := s.read("same"); strings.Contains(text, "earlier") || strings.Contains(text, "PS:") {
			t.Errorf("after -oo the file holds:\n%s", text)
		}
		if left, _ := os.ReadDir(s.home + "/.lsbatch"); len(left) != 0 {
			t.Errorf("the spool holds %v", left)
		}
	})
}

func expectMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != want {
		t.Errorf("%s has mode %v, want %v", path, info.Mode().Perm(), want)
	}
}

func TestOutputWithNowhereToGo(t *testing.T) {
	inBothOrders(t, func(t *testing.T, s *site, job func(command, stdout, stderr string) *api.Launch) {
		spooled := s.succeed(job(bothStreams, "", "")).Whereabouts.SpooledOutput
		s.expectFile(spooled, "OUT\nERR\n")
		expectContains(t, spooled, s.home+"/.lsbatch/7.")
		expectMode(t, spooled, 0o600)
		if spooled := s.succeed(job("true", "", "")).Whereabouts.SpooledOutput; spooled != "" {
			t.Errorf("empty output is kept in %s", spooled)
		}

		s.succeed(job(bothStreams, s.home+"/one/out", ""))
		expectContains(t, s.read(s.home+"/one/out"), "OUT\n")
		outcome := s.succeed(job(bothStreams, s.home+"/two/levels/out", ""))
		expectContains(t, outcome.Detail, "two/levels", outcome.Whereabouts.SpooledOutput)
		expectContains(t, s.read(outcome.Whereabouts.SpooledOutput), "OUT\nERR\n")

		expectContains(t, s.succeed(job("true", "/dev/full", "")).Detail, "no space left")

		homeless, stranded := job(bothStreams, "out", ""), job("true", "", "")
		homeless.Account.Home, stranded.Account.Home = s.path("no/home"), s.path("no/home")
		s.succeed(homeless)
		expectContains(t, s.read("out"), "OUT\nERR\n", "Successfully completed.")
		s.start(stranded)
		expectContains(t, s.expect(stranded, noExitCode, api.TermReason_TERM_OTHER).Detail, "nowhere to go")
	})
}

func TestAPipeGetsOutputAndReport(t *testing.T) {
	inBothOrders(t, func(t *testing.T, s *site, job func(command, stdout, stderr string) *api.Launch) {
		must(t, syscall.Mkfifo(s.path("fifo"), 0o600))
		writer := job(bothStreams, "fifo", "")
		s.start(writer)
		expectContains(t, s.read("fifo"), "OUT\nERR\n", "Successfully completed.")
		s.expect(writer, 0, noReason)
	})
}

func TestBufferedElementsDoNotInterleave(t *testing.T) {
	s := newSite(t)
	const lines = 100_000
	var jobs []*api.Launch
	for index := range uint32(8) {
		job := s.job(fmt.Sprintf("yes $LSB_JOBINDEX | head -n %d", lines))
		job.Index, job.Policy.DirectOutput, job.Job.Spec.Stdout.Path = index+1, false, "out"
		jobs = append(jobs, job)
	}
	s.start(jobs...)
	for _, job := range jobs {
		s.expect(job, 0, noReason)
	}
	for _, job := range jobs {
		if !strings.Contains(s.read("out"), "follows:\n\n"+strings.Repeat(decimal(job.Index)+"\n", lines)) {
			t.Errorf("element %d's block is broken", job.Index)
		}
	}
}

func TestInput(t *testing.T) {
	s := newSite(t)
	s.write("in.7", "text\n")
	present, absent := s.job("cat >copy"), s.job("true")
	present.Job.Spec.Stdin, absent.Job.Spec.Stdin = "in.%J", "absent"
	s.succeed(present)
	s.expectFile("copy", "text\n")
	s.start(absent)
	expectContains(t, s.expect(absent, noExitCode, api.TermReason_TERM_OTHER).Detail, s.path("absent"))
}

func TestOldSpooledOutputIsSwept(t *testing.T) {
	s := newSite(t)
	const recent, foreign, old = "1.basalt-0123456789abcdef.out", "1612345678.42.out", "2.3.basalt-0123456789abcdef.err"
	for name, days := range map[string]time.Duration{recent: spoolDays - 1, foreign: spoolDays + 1, old: spoolDays + 1} {
		s.write(name, "text")
		must(t, os.Chtimes(s.path(name), time.Time{}, time.Now().Add(-days*day)))
	}
	job := s.job(bothStreams)
	job.Job.Spec.Stdout, job.Policy.SpoolDir = nil, s.work
	if spooled := s.succeed(job).Whereabouts.SpooledOutput; filepath.Dir(spooled) != s.work {
		t.Errorf("the output is in %s", spooled)
	}
	eventually(t, "the old file is swept", func() bool { return !s.exists(old) })
	if !s.exists(recent) || !s.exists(foreign) {
		t.Error("too much was swept")
	}
}

func TestReportLayout(t *testing.T) {
	t.Parallel()
	at := func(minute int) int64 { return time.Date(2026, 3, 5, 9, minute, 0, 0, time.Local).UnixMilli() }
	report := jobReport{
		launch: &api.Launch{
			Job:    &api.Job{Id: 7, User: "ann", FromHost: "login", Queue: "q", SubmitTime: at(0), Spec: &api.JobSpec{Name: "fit"}},
			Run:    &api.Run{StartTime: at(1), Shares: []*api.Share{{Host: "a", Tasks: 4}, {Host: "b", Tasks: 1}}},
			Script: []byte("#!/bin/sh\n./fit\n"), ReservedMemoryBytes: 1024 * megabyte,
			Policy:  &api.ExecutionPolicy{Cluster: "c", Administrator: "root", ShortHostList: true},
			Account: &api.Account{Name: "ann"},
		},
		host: "a", whereabouts: &api.Whereabouts{Home: "/home/ann", Cwd: "/work"},
		finishTime: at(3), exitCode: 130, reason: byOwner,
		usage: &api.Usage{CpuMillis: 1500, MaxMemoryBytes: 24 * megabyte, AverageMemoryBytes: 12 * megabyte, MaxProcesses: 2, MaxThreads: 3},
	}
	want, err := os.ReadFile("testdata/report.txt")
	must(t, err)
	if got := report.cover(false, "fit.err").after; got != string(want) {
		t.Errorf("the report is:\n%s", got)
	}
}
