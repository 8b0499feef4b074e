package keeper

import (
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"basalt/api"
)

// inbox holds a run's controls, so that taking orders never waits for a run.
type inbox struct {
	ready    chan struct{}
	mu       sync.Mutex
	controls []*api.RunControl
}

func (i *inbox) put(control *api.RunControl) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.controls = append(i.controls, control)
	wake(i.ready)
}

func (i *inbox) take() []*api.RunControl {
	i.mu.Lock()
	defer i.mu.Unlock()
	controls := i.controls
	i.controls = nil
	return controls
}

// stage is how far the keeper has gone in ending a run. It only rises.
type stage int

const (
	running stage = iota
	warned        // by USR2 or XCPU at a limit, or by the site's own TERMINATE action
	interrupted
	terminated
	killed
)

// signalOfStage is zero if the stage is a command's to announce.
func (r *run) signalOfStage() unix.Signal {
	return [...]unix.Signal{warned: r.notice, interrupted: unix.SIGINT, terminated: unix.SIGTERM, killed: unix.SIGKILL}[r.stage]
}

// sentSignal is a plain signal, with the reason to give if the job dies of it.
type sentSignal struct {
	signal unix.Signal
	reason api.TermReason
}

// fate is what controls and limits have done to a run.
type fate struct {
	stage  stage
	reason api.TermReason
	// remarks become the outcome's detail.
	remarks   []string
	suspended bool
	// impatient is set once a KILL has been ordered.
	impatient bool
	killedAt  time.Time
	sent      []sentSignal
	// lastSignal is the serial of the last plain signal taken.
	lastSignal uint32
	// noted lists the signals for which the wrapper has a note.
	noted []unix.Signal
	// notice is the signal with which the run was warned, if any.
	notice unix.Signal
	// lastAction is closed when the last job control command has ended.
	lastAction <-chan struct{}

	// deadline fires at the run limit or the termination time, and then when each stage's time is up.
	deadline *time.Timer
}

func (f *fate) remark(text string) { f.remarks = append(f.remarks, text) }

func (r *run) terminateInterval() time.Duration {
	return time.Duration(r.launch.Policy.GetTerminateIntervalMillis()) * time.Millisecond
}

func (r *run) takeControls() {
	for _, control := range r.inbox.take() {
		switch control.Action {
		case api.RunControl_SUSPEND:
			r.suspend()
		case api.RunControl_RESUME:
			r.resume()
		case api.RunControl_TERMINATE:
			r.end(interrupted, control.Reason)
		case api.RunControl_KILL:
			r.impatient = true
			r.end(killed, control.Reason)
		case api.RunControl_SIGNAL:
			if control.Serial > r.lastSignal {
				r.lastSignal = control.Serial
				r.relay(sentSignal{unix.Signal(control.Signal), control.Reason})
			}
		case api.RunControl_AMEND:
			r.amend(control.Amendment)
		case api.RunControl_NO_ACTION:
		}
	}
}

// end moves the run on to a stage, unless it is there already. The first reason stands.
func (r *run) end(next stage, reason api.TermReason) {
	if r.stage == running {
		r.reason = reason
	}
	if next < killed && r.jobControls().GetTerminate() != nil {
		next = warned
	}
	if next > r.stage {
		r.advance(next)
	}
}

func (r *run) advance(next stage) {
	r.stage, r.suspended = next, false
	switch next {
	case warned:
		r.giveNotice()
		return
	case killed:
		r.deadline.Stop()
		r.killedAt = time.Now()
	default:
		r.deadline.Reset(r.terminateInterval())
	}
	// Whoever stopped it, a process has to go on in order to take the signal.
	r.signal(r.signalOfStage(), unix.SIGCONT)
}

// giveNotice lets the job end by itself. One that is using too much of something gets less time for that.
func (r *run) giveNotice() {
	grace := time.Duration(r.launch.Policy.GetRunLimitGraceMillis()) * time.Millisecond
	if slices.Contains(usageReasons, r.reason) {
		grace = r.terminateInterval()
	}
	r.deadline.Reset(grace)
	switch control := r.jobControls().GetTerminate(); {
	case control.GetCommand() != "":
		r.signal(unix.SIGCONT)
		r.runAction(control.Command)
		return
	case control.GetSignal() != 0:
		r.notice = unix.Signal(control.Signal)
	case r.reason == api.TermReason_TERM_CPULIMIT:
		r.notice = unix.SIGXCPU
	default:
		r.notice = unix.SIGUSR2
	}
	r.signal(r.notice, unix.SIGCONT)
}

// suspend uses STOP for every job: a session without a terminal is an orphaned process group, which ignores TSTP.
func (r *run) suspend() {
	control := r.jobControls().GetSuspend()
	// The order is repeated whenever the agent reconnects, and a site's action may not bear repeating.
	if r.stage > warned || r.suspended && control != nil {
		return
	}
	r.clock.ran, r.suspended = r.runTime(), true
	r.act(control, unix.SIGSTOP)
	r.watchClock()
}

func (r *run) resume() {
	// The order is repeated for every running job whenever the agent reconnects.
	if !r.suspended {
		return
	}
	r.clock.resumed, r.suspended = time.Now(), false
	r.act(r.jobControls().GetResume(), unix.SIGCONT)
	r.watchClock()
}

// relay sends a plain signal. Before there is a process, the signal does what it would do to a new one.
func (r *run) relay(sent sentSignal) {
	if sent.signal < 1 || sent.signal > maxSignal {
		return
	}
	if r.session.leader != 0 {
		r.sent = append(slices.DeleteFunc(r.sent, func(s sentSignal) bool { return s.signal == sent.signal }), sent)
		r.signal(sent.signal)
		return
	}
	switch sent.signal {
	case unix.SIGSTOP:
		r.suspend()
	case unix.SIGCONT:
		r.resume()
	case unix.SIGCHLD, unix.SIGURG, unix.SIGWINCH, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU:
	default:
		r.end(killed, sent.reason)
	}
}

// signal sends each signal to all the run's processes, if it has any yet.
func (r *run) signal(signals ...unix.Signal) {
	if r.session.leader == 0 {
		return
	}
	members := r.session.processes(time.Now())
	hasPrograms := slices.ContainsFunc(members, func(p process) bool { return p.id != r.session.leader })
	for _, signal := range signals {
		r.setNote(signal, hasPrograms)
		r.session.signal(signal, members)
	}
}

// fatalSignal returns the plain signal, if any, that the shell or its command died of.
func (r *run) fatalSignal(shell exit) (sentSignal, bool) {
	for _, sent := range r.sent {
		if shell.code() == signalExitBase+int32(sent.signal) {
			return sent, true
		}
	}
	return sentSignal{}, false
}

func (r *run) reasonFor(shell exit) api.TermReason {
	if r.reason != api.TermReason_TERM_UNKNOWN {
		return r.reason
	}
	if sent, ok := r.fatalSignal(shell); ok {
		return sent.reason
	}
	if shell.signal() != 0 {
		return api.TermReason_TERM_EXTERNAL_SIGNAL
	}
	return api.TermReason_TERM_UNKNOWN
}
