package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

const (
	submitters = 3
	// jobsBetweenCrashes is the most. The number varies, so that crashes find the daemons at all sorts of moments.
	jobsBetweenCrashes = 25
)

var submittedID = regexp.MustCompile(`^Job <(\d+)>`)

// workload is a steady stream of jobs, each of which leaves a mark and exits with a code of its own.
type workload struct {
	*sandbox
	t        *testing.T
	random   *rand.Rand
	stopping atomic.Bool
	running  sync.WaitGroup

	mu           sync.Mutex
	serial       int
	acknowledged map[string]int // serial by job ID
}

func startWorkload(t *testing.T, options ...string) *workload {
	t.Parallel()
	dir := t.TempDir()
	s, err := startSandbox(dir, append(os.Environ(), "HOME="+dir), options)
	must(t, err)
	w := &workload{sandbox: s, t: t, random: rand.New(rand.NewPCG(1, 2)), acknowledged: make(map[string]int)}
	t.Cleanup(func() {
		w.stopping.Store(true)
		must(w.t, s.close())
		w.running.Wait()
	})
	for range submitters {
		w.running.Go(func() {
			for !w.stopping.Load() && !t.Failed() {
				w.submit()
			}
		})
	}
	return w
}

func exitCode(serial int) int { return serial % 4 }

func (w *workload) submit() {
	w.mu.Lock()
	w.serial++
	serial := w.serial
	w.mu.Unlock()
	job := fmt.Sprintf("echo %d >> marks; sleep 0.0%d; exit %d", serial, serial%10, exitCode(serial))
	output, err := w.run("bsub", "-J", "marker", "-o", "/dev/null", job)
	id := submittedID.FindStringSubmatch(output)
	if id == nil {
		w.t.Errorf("bsub printed %q: %v", output, err)
		return
	}
	if listed, err := w.run("bjobs", "-noheader", "-o", "id", id[1]); listed != id[1]+"\n" {
		w.t.Errorf("bjobs %s printed %q just after bsub: %v", id[1], listed, err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if earlier, taken := w.acknowledged[id[1]]; taken {
		w.t.Errorf("submissions %d and %d were both given ID %s", earlier, serial, id[1])
	}
	w.acknowledged[id[1]] = serial
}

func (w *workload) count() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.acknowledged)
}

// makeProgress returns when some more jobs have been accepted.
func (w *workload) makeProgress() {
	goal := w.count() + 1 + w.random.IntN(jobsBetweenCrashes)
	must(w.t, eventually(func() error {
		if n := w.count(); n < goal && !w.t.Failed() {
			return fmt.Errorf("stuck at %d jobs", n)
		}
		return nil
	}))
}

func (w *workload) crashAndRestart(rounds int, victims ...string) {
	for round := range rounds {
		w.makeProgress()
		must(w.t, w.crash(victims[round%len(victims)]))
		_, err := w.run("up")
		must(w.t, err)
	}
}

// verify checks that the jobs which exist are those acknowledged, and that each ran once and has its own exit code.
func (w *workload) verify() {
	w.makeProgress()
	w.stopping.Store(true)
	w.running.Wait()
	_, err := w.run("bwait", "-w", "ended(mark*)")
	must(w.t, err)
	var wantJobs, wantMarks []string
	for id, serial := range w.acknowledged {
		result := fmt.Sprint("EXIT ", exitCode(serial))
		if exitCode(serial) == 0 {
			result = "DONE -"
		}
		wantJobs, wantMarks = append(wantJobs, id+" "+result), append(wantMarks, fmt.Sprint(serial))
	}
	jobs, err := w.run("bjobs", "-a", "-noheader", "-o", "id stat exit_code")
	must(w.t, err)
	w.compare("jobs", jobs, wantJobs)
	marks, err := os.ReadFile(filepath.Join(w.dir, "marks"))
	must(w.t, err)
	w.compare("marks", string(marks), wantMarks)
}

func (w *workload) compare(what, text string, want []string) {
	got := strings.Split(strings.TrimSpace(text), "\n")
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		w.t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func TestNothingIsLostWhenTheOneDaemonIsKilled(t *testing.T) {
	w := startWorkload(t, "--slots", "8")
	w.crashAndRestart(12, "leader")
	w.verify()
}

func TestNothingIsLostWhenTheControllerAndAgentsAreKilled(t *testing.T) {
	w := startWorkload(t, "--conf", exampleCluster(t))
	w.crashAndRestart(12, "leader", "agent")
	w.verify()
}

func TestNothingIsLostWhenLeadersAreKilled(t *testing.T) {
	w := startWorkload(t, "--controllers", "3", "--slots", "8")
	w.crashAndRestart(6, "leader", "follower", "agent")
	w.makeProgress()
	must(w.t, w.crash("leader"))
	w.verify()
}

func TestNothingIsLostWhenTheLeaderFreezes(t *testing.T) {
	w := startWorkload(t, "--controllers", "3", "--slots", "8")
	w.makeProgress()
	frozen, err := w.find("leader")
	must(w.t, err)
	must(w.t, syscall.Kill(frozen, syscall.SIGSTOP))
	for range submitters + 1 {
		w.makeProgress()
	}
	must(w.t, syscall.Kill(frozen, syscall.SIGCONT))
	w.verify()
}

func exampleCluster(t *testing.T) string {
	dir, err := filepath.Abs("../examples/cluster")
	must(t, err)
	return dir
}
