package keeper

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"basalt/api"
	"basalt/internal/wire"
)

func TestARunStartsOnceWhateverIsRepeated(t *testing.T) {
	s := newSite(t)
	job := s.job("echo ran >>count; " + untilGo)
	s.start(job, job)
	s.awaitFile("count")
	s.agent = s.connect("a")
	s.start(job)
	s.write("go", "")
	s.expect(job, 0, noReason)
	s.start(job)
	s.forget(job)
	s.start(job)
	s.barrier()

	s.killKeeper()
	s.startKeeper()
	s.start(job)
	s.barrier()
	if slices.Contains(s.connect("a").inventory, job.Run.Id) {
		t.Error("a forgotten run is in the inventory")
	}
	s.expectFile("count", "ran\n")
}

func TestANewConnectionReplacesTheHostsOldOne(t *testing.T) {
	s := newSite(t)
	ended, live := s.job("exit 3"), s.job(untilGo)
	s.start(ended, live)
	s.expect(ended, 3, noReason)

	old, other := s.agent, s.connect("b")
	s.agent = s.connect("a")
	if !slices.Equal(s.inventory, []uint64{1, 2}) || len(s.ended) != 1 || len(other.inventory) != 0 {
		t.Fatalf("host a has %v with %d outcomes, and host b %v", s.inventory, len(s.ended), other.inventory)
	}
	// A job that is being forked holds a copy of the keeper's end for a moment.
	eventually(t, "the old connection takes no orders", func() bool {
		return wire.Write(old.socket, &api.Orders{Forget: []uint64{1, 2}}) != nil
	})
	other.control(live, api.RunControl_KILL)
	other.succeed(s.job("touch go"))
	s.expect(live, 0, noReason)
}

func TestAnIdleKeeperExitsAndLeavesItsOutcomes(t *testing.T) {
	s := newSite(t)
	job := s.job("touch started; " + untilGo + "; exit 5")
	s.start(job)
	s.awaitFile("started")
	must(t, s.socket.Close())
	s.write("go", "")
	s.awaitKeeperExit()
	s.startKeeper()
	s.expect(job, 5, noReason)
}

func TestASecondKeeperYields(t *testing.T) {
	s := newSite(t)
	must(t, exec.Command(self(t), keeperRole, s.dir).Run())
	s.agent = s.connect("a")
	s.barrier()
}

func TestAKilledKeepersJobsAreLost(t *testing.T) {
	s := newSite(t)
	done, live := s.job("exit 4"), s.job(sleeper)
	headless := s.job("echo $$ >shell; sh -c 'echo $$ >orphan; exec sleep 1000' & " + untilGo + "; exit")
	s.start(done, live, headless)
	s.expect(done, 4, noReason)
	s.awaitProgress(live)
	s.awaitProgress(headless)
	program, shell, orphan := s.awaitSleeper(), s.awaitPID("shell"), s.awaitPID("orphan")
	s.killKeeper()
	s.write("go", "")
	eventually(t, "the shell ends", func() bool { return !alive(shell) })

	s.startKeeper()
	s.expect(done, 4, noReason)
	for _, job := range []*api.Launch{live, headless} {
		expectContains(t, s.expect(job, noExitCode, noReason).Detail, "has been killed")
		if cause := s.awaitEnd(job).Cause; cause != api.RunEnded_LOST {
			t.Errorf("cause is %v", cause)
		}
	}
	eventually(t, "the remains die", func() bool { return !alive(program) && !alive(orphan) })
}

func TestSalvageSparesAStranger(t *testing.T) {
	t.Parallel()
	stranger := exec.Command("sleep", "1000")
	stranger.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	must(t, stranger.Start())
	pid := int32(stranger.Process.Pid)
	for _, detail := range []string{
		newSalvage(&census{}, "x", "x").killRemains(&api.JournalShell{Pid: pid}),
		newSalvage(&census{}, "x", "y").killRemains(&api.JournalShell{Pid: pid, StartedByTicks: uint64(ticksSinceBoot())}),
	} {
		expectContains(t, detail, "unknown")
	}
	must(t, stranger.Process.Signal(syscall.SIGTERM))
	expectContains(t, stranger.Wait().Error(), "terminated")
}

func TestForgettingALiveRunKillsIt(t *testing.T) {
	s := newSite(t)
	job := s.job(sleeper)
	s.start(job)
	program := s.awaitSleeper()
	s.forget(job)
	eventually(t, "the job dies", func() bool { return !alive(program) })
	if inventory := s.connect("a").inventory; len(inventory) != 0 {
		t.Errorf("inventory is %v", inventory)
	}
}

func TestCancellingKillsEverything(t *testing.T) {
	s := newSite(t)
	must(t, syscall.Mkfifo(s.path("fifo"), 0o600))
	job, hung := s.job(`setsid sh -c 'echo $$ >escaped; exec sleep 1000' & `+sleeper), s.job("cat")
	hung.Job.Spec.Stdin = "fifo"
	s.start(job, hung)
	program, escaped := s.awaitSleeper(), s.awaitPID("escaped")
	must(t, s.process.Process.Signal(syscall.SIGTERM))
	s.awaitKeeperExit()
	if alive(program) || alive(escaped) {
		t.Error("a process outlived the keeper")
	}
	s.startKeeper()
	s.expect(job, 137, api.TermReason_TERM_FORCE_ADMIN)
}

func TestAStalledAgentStallsNothing(t *testing.T) {
	s := newSite(t)
	// Each outcome carries the long error, so together they overfill the socket.
	var jobs []*api.Launch
	for range 64 {
		job := s.job("true")
		job.AccountError = string(slices.Repeat([]byte("x"), 64<<10))
		jobs = append(jobs, job)
	}
	s.start(jobs...)
	s.start(s.job("touch reached"))
	s.awaitFile("reached")
	for _, job := range jobs {
		s.expect(job, noExitCode, api.TermReason_TERM_OTHER)
	}
}

func TestJobFilesAreSharedAndRemoved(t *testing.T) {
	s := newSite(t)
	const script = `echo "$0" >name$LSB_JOBINDEX; ` + untilGo
	first, second := s.script(script), s.script(script)
	first.Index, second.Index = 1, 2
	s.start(first, second)
	eventually(t, "both name one file", func() bool { return s.read("name1") != "" && s.read("name1") == s.read("name2") })
	s.write("go", "")
	eventually(t, "the files are removed", func() bool {
		left, err := os.ReadDir(filepath.Join(s.dir, "jobs"))
		return err == nil && len(left) == 0
	})
}

func BenchmarkShortJobs(b *testing.B) {
	const slots = 64
	s := startSite(b)
	for finished := 0; finished < b.N; s.readReport() {
		orders := &api.Orders{}
		for id := range s.ended {
			orders.Forget = append(orders.Forget, id)
			finished++
		}
		clear(s.ended)
		for int(s.lastRun) < finished+slots {
			orders.Launches = append(orders.Launches, s.job("true"))
		}
		s.order(orders)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "jobs/s")
}
