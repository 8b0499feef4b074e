package keeper

import (
	"errors"
	"net"
	"sync"
	"time"

	"basalt/api"
	"basalt/internal/relay"
)

const (
	// arrivalPatience is how long a job waits for its bsub before it starts, and absencePatience how long it outlives
	// the connection. Neither applies to a bsub that is known to have exited.
	arrivalPatience = time.Minute
	absencePatience = 10 * time.Minute
)

// consoles are those of the live runs, and of ended ones whose bsub has yet to take the last of the output.
type consoles struct {
	mu    sync.Mutex
	byRun map[runKey]*console
}

// console stands between an interactive job and its bsub.
type console struct {
	spec   *api.JobSpec
	owner  string
	files  *fileStore
	duplex *relay.Duplex
	// arrived is closed when bsub first attaches, ended when the run ends, and abandoned when bsub is given up.
	arrived, ended, abandoned chan struct{}
	abandon                   func()

	mu sync.Mutex
	// first is the request with which bsub arrived.
	first   *api.Attach
	socket  net.Conn
	absence *time.Timer

	// The rest belongs to the run.
	user user
	plumbing
}

func (all *consoles) open(r *run) *console {
	job := r.launch.Job
	if job.GetSpec().GetInteraction() == nil {
		return nil
	}
	c := &console{
		spec: job.Spec, owner: job.User, files: r.keeper.files, duplex: relay.NewDuplex(),
		arrived: make(chan struct{}), ended: make(chan struct{}), abandoned: make(chan struct{}),
	}
	c.abandon = sync.OnceFunc(func() {
		r.inbox.put(&api.RunControl{Action: api.RunControl_TERMINATE, Reason: api.TermReason_TERM_OWNER})
		close(c.abandoned)
		c.duplex.Close()
		all.remove(r.key)
		wake(r.keeper.quiet)
	})
	c.absence = time.AfterFunc(arrivalPatience, c.abandon)
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byRun == nil {
		all.byRun = map[runKey]*console{}
	}
	all.byRun[r.key] = c
	return c
}

func (all *consoles) find(key runKey) *console {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byRun[key]
}

func (all *consoles) remove(key runKey) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byRun, key)
}

func (all *consoles) empty() bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	return len(all.byRun) == 0
}

// serve carries the console over one connection from its bsub.
func (c *console) serve(v *visit) error {
	if err := c.admit(v); err != nil {
		return err
	}
	_ = v.accept(nil) // reading meets the same failure
	err := c.duplex.Carry(v.Frames, v.socket)
	c.mu.Lock()
	defer c.mu.Unlock()
	if errors.Is(err, relay.ErrGone) {
		c.abandon()
	} else if c.socket == v.socket {
		c.absence.Reset(absencePatience)
	}
	return nil
}

func (c *console) admit(v *visit) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case v.User != c.owner:
		return errors.New("only the job's owner may attach to it")
	case c.first == nil:
		c.first = v.Attach
		close(c.arrived)
	case c.first.Session != v.Attach.Session:
		return errors.New("another command is attached to the job")
	default:
		_ = c.socket.Close()
	}
	c.socket = v.socket
	c.absence.Stop()
	return nil
}

// awaitSubmitter returns once bsub has attached, or the run has ended. The job needs the terminal's modes from its
// first instruction.
func (c *console) awaitSubmitter(owner user) error {
	if c == nil {
		return nil
	}
	c.user = owner
	select {
	case <-c.arrived:
		return nil
	case <-c.ended:
		return errKilledBeforeStart
	}
}

// end tells bsub that the run is over. It does not wait.
func (c *console) end() {
	if c == nil {
		return
	}
	close(c.ended)
	c.release()
	c.duplex.Standard.Unbound()
	c.duplex.Standard.Send(&api.Piece{End: true})
}
