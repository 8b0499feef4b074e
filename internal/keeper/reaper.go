package keeper

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// exit is how a job's shell ended.
type exit struct {
	status unix.WaitStatus
	usage  unix.Rusage
	// leftovers is false if nothing remains of its session.
	leftovers bool
}

func (e exit) signal() unix.Signal {
	if e.status.Signaled() {
		return e.status.Signal()
	}
	return 0
}

// signalExitBase is what shells add to a signal's number to make an exit code.
const signalExitBase = 128

func (e exit) code() int32 {
	if e.status.Signaled() {
		return signalExitBase + int32(e.status.Signal())
	}
	return int32(e.status.ExitStatus())
}

// exitCodeError is a shell's exit code other than zero.
type exitCodeError int32

func (e exitCodeError) Error() string { return "exit code " + strconv.Itoa(int(e)) }

func (e exit) failure() error {
	if e.code() == 0 {
		return nil
	}
	return exitCodeError(e.code())
}

// unclaimedExit is an orphan's, or that of a shell that ended before its fork returned.
type unclaimedExit struct {
	exit
	serial uint64
}

// reaper starts the shells, and waits for them all, and for their orphans, on one thread.
type reaper struct {
	forker
	// adopted lists the main thread's children, which include all orphans. It is nil if the kernel cannot say.
	adopted *os.File
	listing []byte
	forked  chan struct{}

	mu        sync.Mutex
	shells    map[processID]chan<- exit
	forking   int
	reaped    uint64
	unclaimed map[processID]unclaimedExit
}

func startReaper() (*reaper, error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, os.NewSyscallError("prctl", err)
	}
	r := &reaper{
		forker:    newForker(),
		adopted:   openAdopted(),
		listing:   make([]byte, 64<<10),
		forked:    make(chan struct{}, 1),
		shells:    map[processID]chan<- exit{},
		unclaimed: map[processID]unclaimedExit{},
	}
	go r.reap()
	return r, nil
}

func openAdopted() *os.File {
	// Linux 3 may hand an orphan to any thread.
	var system unix.Utsname
	if unix.Uname(&system) != nil || bytes.HasPrefix(system.Release[:], []byte("3.")) {
		return nil
	}
	self := processID(os.Getpid())
	file, _ := os.Open(self.path("task/" + self.String() + "/children"))
	return file
}

// start runs a shell. No lock is held across the fork, which may be slow.
func (r *reaper) start(arguments []string, attributes *syscall.ProcAttr, nice int) (processID, <-chan exit, error) {
	r.mu.Lock()
	r.forking++
	reapedBefore := r.reaped
	r.mu.Unlock()

	id, err := r.fork(arguments, attributes, nice)
	if err != nil {
		err = fmt.Errorf("cannot start %s: %w", shellPath, err)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	ended := make(chan exit, 1)
	if early, ok := r.unclaimed[id]; ok && early.serial > reapedBefore {
		ended <- early.exit
	} else if err == nil {
		r.shells[id] = ended
		wake(r.forked)
	}
	if r.forking--; r.forking == 0 {
		clear(r.unclaimed)
	}
	return id, ended, err
}

func (r *reaper) reap() {
	for {
		var e exit
		pid, err := unix.Wait4(-1, &e.status, 0, &e.usage)
		if errors.Is(err, unix.ECHILD) {
			<-r.forked
		} else if err == nil {
			e.leftovers = r.hasLeftovers(processID(pid))
			r.announce(processID(pid), e)
		}
	}
}

func (r *reaper) announce(id processID, e exit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reaped++
	if ended, ok := r.shells[id]; ok {
		delete(r.shells, id)
		ended <- e
	} else if r.forking > 0 {
		r.unclaimed[id] = unclaimedExit{e, r.reaped}
	}
}

// hasLeftovers spares most jobs a pass over /proc: what outlives a shell has been adopted by the keeper, or descends
// from a process that has. The kernel's list is exact only while nothing is reaped, so only the reaper reads it.
func (r *reaper) hasLeftovers(shell processID) bool {
	if r.adopted == nil || !errors.Is(unix.Kill(-int(shell), 0), unix.ESRCH) {
		return true
	}
	n, _ := r.adopted.ReadAt(r.listing, 0)
	if n == len(r.listing) {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for word := range bytes.FieldsSeq(r.listing[:n]) {
		child, _ := strconv.Atoi(string(word))
		if _, isShell := r.shells[processID(child)]; isShell {
			continue
		}
		if session, _ := unix.Getsid(child); processID(session) == shell {
			return true
		}
	}
	return false
}
