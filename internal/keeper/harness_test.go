package keeper

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"basalt/api"
	"basalt/internal/wire"
)

const (
	// The test binary is also the keeper, and a job that holds memory.
	keeperRole, hogRole = "keeper", "hog"
	hogBytes            = 96 << 20

	patience = time.Minute
	// never is an interval that no test waits out.
	never  = int64(time.Hour / time.Millisecond)
	nobody = 65534
)

func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 3 && os.Args[1] == keeperRole:
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		err := Serve(ctx, os.Args[2])
		stop()
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case len(os.Args) == 3 && os.Args[1] == hogRole:
		memory := make([]byte, hogBytes)
		for i := 0; i < len(memory); i += os.Getpagesize() {
			memory[i] = 1
		}
		duration, _ := time.ParseDuration(os.Args[2])
		time.Sleep(duration)
	default:
		os.Exit(m.Run())
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// site is a keeper's directory, a home and a working directory, with a keeper and the agent of host "a".
type site struct {
	*agent
	t               testing.TB
	dir, home, work string
	process         *exec.Cmd
	exited          chan struct{}
	lastRun         uint64
}

func newSite(t *testing.T) *site {
	t.Parallel()
	return startSite(t)
}

func startSite(t testing.TB) *site {
	root := t.TempDir()
	must(t, os.Chmod(filepath.Dir(root), 0o711))
	must(t, os.Chmod(root, 0o711))
	// The keeper's path needs quoting, and is too long for a socket's address.
	s := &site{t: t, dir: root + "/it's $(a) " + strings.Repeat("k", 100), home: root + "/home", work: root + "/work"}
	must(t, os.Mkdir(s.home, 0o755))
	must(t, os.Mkdir(s.work, 0o755))
	s.startKeeper()
	return s
}

func self(t testing.TB) string {
	path, err := os.Executable()
	must(t, err)
	return path
}

// startKeeper hands the keeper ignored signals and a stray descriptor, which jobs must not inherit.
func (s *site) startKeeper() {
	process := exec.Command("/bin/sh", "-c", `trap '' HUP INT TSTP; exec "$@" 7</dev/null`, "sh", self(s.t), keeperRole, s.dir)
	process.Stderr = os.Stderr
	must(s.t, process.Start())
	exited := make(chan struct{})
	go func() {
		_ = process.Wait()
		close(exited)
	}()
	s.t.Cleanup(func() {
		_ = process.Process.Signal(syscall.SIGTERM)
		<-exited
	})
	s.process, s.exited = process, exited
	s.agent = s.connect("a")
}

func (s *site) awaitKeeperExit() {
	s.t.Helper()
	select {
	case <-s.exited:
	case <-time.After(patience):
		s.t.Fatal("the keeper did not exit")
	}
}

func (s *site) killKeeper() {
	must(s.t, s.process.Process.Kill())
	s.awaitKeeperExit()
}

type agent struct {
	t         testing.TB
	socket    *os.File
	reader    *wire.Reader
	inventory []uint64
	ended     map[uint64]*api.RunEnded
	progress  map[uint64]*api.RunProgress
}

func (s *site) connect(host string) *agent {
	a := &agent{t: s.t, ended: map[uint64]*api.RunEnded{}, progress: map[uint64]*api.RunProgress{}}
	eventually(s.t, "the keeper listens", func() bool {
		a.socket, _ = wire.Dial(SocketPath(s.dir))
		return a.socket != nil
	})
	s.t.Cleanup(func() { _ = a.socket.Close() })
	timeout := syscall.NsecToTimeval(int64(patience))
	must(s.t, syscall.SetsockoptTimeval(int(a.socket.Fd()), syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &timeout))
	must(s.t, wire.Write(a.socket, &api.KeeperHello{Protocol: Protocol, Host: host}))
	a.reader = wire.NewReader(a.socket)
	var inventory api.Inventory
	must(s.t, a.reader.Read(&inventory))
	a.inventory = inventory.Runs
	a.readReport()
	return a
}

func (a *agent) readReport() {
	a.t.Helper()
	var report api.Report
	must(a.t, a.reader.Read(&report))
	for _, ended := range report.Ended {
		a.ended[ended.Run] = ended
	}
	for _, progress := range report.Progress {
		a.progress[progress.Run] = progress
	}
}

func (a *agent) order(orders *api.Orders) { must(a.t, wire.Write(a.socket, orders)) }

func (a *agent) start(launches ...*api.Launch) { a.order(&api.Orders{Launches: launches}) }

func (a *agent) forget(launch *api.Launch) { a.order(&api.Orders{Forget: []uint64{launch.Run.Id}}) }

func control(launch *api.Launch, action api.RunControl_Action, reason api.TermReason) *api.RunControl {
	return &api.RunControl{Run: launch.Run.Id, Action: action, Reason: reason}
}

func (a *agent) control(launch *api.Launch, action api.RunControl_Action) {
	a.order(&api.Orders{Controls: []*api.RunControl{control(launch, action, api.TermReason_TERM_OWNER)}})
}

func (a *agent) signal(launch *api.Launch, signal syscall.Signal) {
	order := control(launch, api.RunControl_SIGNAL, api.TermReason_TERM_OWNER)
	order.Serial = lastSignal.Add(1)
	order.Signal = int32(signal)
	a.order(&api.Orders{Controls: []*api.RunControl{order}})
}

func (a *agent) awaitEnd(launch *api.Launch) *api.RunEnded {
	a.t.Helper()
	for start := time.Now(); a.ended[launch.Run.Id] == nil; a.readReport() {
		if time.Since(start) > patience {
			a.t.Fatalf("run %d did not end", launch.Run.Id)
		}
	}
	return a.ended[launch.Run.Id]
}

func (a *agent) awaitProgress(launch *api.Launch) *api.RunProgress {
	a.t.Helper()
	for a.progress[launch.Run.Id] == nil {
		a.readReport()
	}
	return a.progress[launch.Run.Id]
}

// expect waits for a run, and checks how it ended.
func (a *agent) expect(launch *api.Launch, code int32, reason api.TermReason) *api.Outcome {
	a.t.Helper()
	outcome := a.awaitEnd(launch).Outcome
	got := int32(noExitCode)
	if outcome.ExitCode != nil {
		got = *outcome.ExitCode
	}
	if got != code || outcome.Reason != reason {
		a.t.Fatalf("%q: exit code %d, %v (%s); want %d, %v", userInput(launch), got, outcome.Reason, outcome.Detail, code, reason)
	}
	return outcome
}

const (
	noExitCode = -1
	noReason   = api.TermReason_TERM_UNKNOWN
)

func (a *agent) succeed(launch *api.Launch) *api.Outcome {
	a.t.Helper()
	a.start(launch)
	return a.expect(launch, 0, noReason)
}

// job returns a launch of job 7 with "-o /dev/null".
func (s *site) job(command string) *api.Launch {
	s.lastRun++
	now := time.Now().UnixMilli()
	return &api.Launch{
		Job: &api.Job{Id: 7, User: "ann", FromHost: "login", Queue: "normal", Project: "p", SubmitTime: now, Spec: &api.JobSpec{
			Command: command, SubmitDir: s.work, Umask: 0o022, Stdout: &api.OutputFile{Path: os.DevNull},
		}},
		Run:         &api.Run{Id: s.lastRun, StartTime: now, Shares: []*api.Share{{Host: "a", Tasks: 1, Slots: 1}}},
		Environment: []byte("PATH=" + os.Getenv("PATH") + "\x00"),
		Policy:      &api.ExecutionPolicy{Cluster: "c", DirectOutput: true, TerminateIntervalMillis: never, RunLimitGraceMillis: never},
		Account:     &api.Account{Name: "ann", Uid: uint32(os.Getuid()), Gid: uint32(os.Getgid()), Home: s.home},
	}
}

func (s *site) script(text string) *api.Launch {
	launch := s.job("")
	launch.Script = []byte(text)
	return launch
}

// barrier returns once the keeper has taken all earlier orders.
func (s *site) barrier() { s.succeed(s.job("true")) }

func (s *site) path(name string) string { return resolve(s.work, name) }

// read returns nothing for a missing file.
func (s *site) read(name string) string {
	text, _ := os.ReadFile(s.path(name))
	return string(text)
}

func (s *site) write(name, text string) { must(s.t, os.WriteFile(s.path(name), []byte(text), 0o644)) }

func (s *site) exists(name string) bool {
	_, err := os.Lstat(s.path(name))
	return err == nil
}

func (s *site) expectFile(name, want string) {
	s.t.Helper()
	if got := s.read(name); got != want {
		s.t.Fatalf("%s holds %q, want %q", name, got, want)
	}
}

func (s *site) awaitFile(name string) {
	s.t.Helper()
	eventually(s.t, name+" exists", func() bool { return s.exists(name) })
}

// awaitPID reads the process ID that a job writes.
func (s *site) awaitPID(name string) processID {
	s.t.Helper()
	eventually(s.t, name+" is written", func() bool { return strings.HasSuffix(s.read(name), "\n") })
	id, err := strconv.Atoi(strings.TrimSpace(s.read(name)))
	must(s.t, err)
	return processID(id)
}

// sleeper is a program that writes its process ID to the file "pid", and waits to be killed.
const sleeper = `sh -c 'echo $$ >pid; exec sleep 1000'`

// awaitSleeper returns once the program is sleep, which takes every signal in the default way.
func (s *site) awaitSleeper() processID {
	s.t.Helper()
	id := s.awaitPID("pid")
	eventually(s.t, "the job sleeps", func() bool { return strings.HasPrefix(s.read(id.path("cmdline")), "sleep") })
	return id
}

// untilGo waits for the test to create the file "go".
const untilGo = `until [ -e go ]; do sleep 0.01; done`

func alive(id processID) bool {
	p, ok := readProcess(id)
	return ok && !p.dead()
}

func expectContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

var lastSignal atomic.Uint32
