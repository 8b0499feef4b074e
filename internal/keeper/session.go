package keeper

import (
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// killPatience bounds the wait for processes that SIGKILL does not end, such as those stuck in a file system.
const killPatience = 10 * time.Second

// census sorts the machine's processes into sessions. Those who ask together share one pass over /proc.
type census struct {
	mu       sync.Mutex
	taken    time.Time
	sessions map[processID][]processID
}

// members lists a session as it was at some time after since.
func (c *census) members(leader processID, since time.Time) []processID {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.taken.After(since) {
		c.taken, c.sessions = time.Now(), map[processID][]processID{}
		for _, id := range listIDs("/proc") {
			if session, err := unix.Getsid(int(id)); err == nil {
				c.sessions[processID(session)] = append(c.sessions[processID(session)], id)
			}
		}
	}
	return c.sessions[leader]
}

// session is a job's processes: the shell, and all that descend from it without calling setsid.
type session struct {
	leader processID
	census *census
}

// processes returns the living members, from a census taken after since.
func (s session) processes(since time.Time) []process {
	var members []process
	for _, id := range s.census.members(s.leader, since) {
		if p, ok := readProcess(id); ok && p.session == s.leader && !p.dead() {
			members = append(members, p)
		}
	}
	return members
}

// signal goes by process group, which also reaches children that are newer than members.
func (s session) signal(signal unix.Signal, members []process) {
	_ = unix.Kill(-int(s.leader), signal)
	signalled := map[processID]bool{s.leader: true}
	for _, p := range members {
		if !signalled[p.group] && p.group > 1 {
			signalled[p.group] = true
			_ = unix.Kill(-int(p.group), signal)
		}
	}
}

func (s session) kill() { s.signal(unix.SIGKILL, s.processes(time.Now())) }

// killOrphans kills the processes that escaped from their jobs' sessions, a generation at a time.
func killOrphans() {
	self := processID(os.Getpid())
	for start := time.Now(); time.Since(start) < killPatience; time.Sleep(time.Millisecond) {
		found := false
		for _, id := range listIDs("/proc") {
			if p, ok := readProcess(id); ok && p.parent == self && unix.Kill(int(id), unix.SIGKILL) == nil {
				found = true
			}
		}
		if !found {
			return
		}
	}
}
