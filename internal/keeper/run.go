package keeper

import (
	"errors"
	"sync/atomic"
	"time"

	"basalt/api"
)

// cwdMissingExitCode is LSF's.
const cwdMissingExitCode = 2

// run is one launch on its way to an outcome. All but inbox and unwanted belong to its own goroutine, which leaves
// the user's files to others, and so always answers to controls.
type run struct {
	keeper *keeper
	key    runKey
	launch *api.Launch
	inbox  inbox
	// unwanted is set, under the keeper's lock, when the run is forgotten before it ends.
	unwanted bool
	// console is nil unless the job is interactive, and its methods allow for that.
	console *console
	// peekable is the output, once other goroutines may read its user and paths.
	peekable atomic.Pointer[output]

	fate
	clock clock
	// terms is the launch, or the last amendment to its limits and procedure.
	terms *api.Launch
	// setup is nil until it is complete.
	setup *setup
	// session is the job's shell's, or that of a step before it. It has no leader while there is neither.
	session session
	// commandStarted tells which of the two it is.
	commandStarted bool
	whereabouts    *api.Whereabouts
	meter          meter
	// startMail yields the result of the mail that -B asks for.
	startMail <-chan error
}

func newRun(k *keeper, key runKey, launch *api.Launch) *run {
	r := &run{keeper: k, key: key, launch: launch, terms: launch, inbox: inbox{ready: make(chan struct{}, 1)}}
	r.console = k.consoles.open(r)
	return r
}

// live is the run's goroutine.
func (r *run) live() {
	ended := r.execute()
	if r.setup == nil {
		r.keeper.finish(r, ended)
		return
	}
	defer r.setup.releaseFiles()
	if len(r.terms.Procedure.GetPostExec()) == 0 && r.setup.tmpdir == "" {
		r.keeper.finish(r, ended)
		return
	}
	r.windUp(ended)
}

func (r *run) execute() *api.RunEnded {
	r.startClock()
	defer r.deadline.Stop()

	if err := r.awaitSetup(); err != nil {
		return r.unstarted(err)
	}
	var exited <-chan exit
	err := r.runSteps()
	if err == nil {
		exited, err = r.startCommand()
	}
	closed := r.setup.closeInBackground()
	var ended *api.RunEnded
	if err == nil {
		ended = r.awaitCommand(exited)
	} else {
		r.remark(err.Error())
		ended = r.unstarted(err)
	}
	ended.Outcome.Whereabouts = r.setup.whereabouts(processID(r.whereabouts.Pid))
	r.conclude(ended, closed)
	return ended
}

var errKilledBeforeStart = errors.New("the job was killed before it started")

// awaitSetup returns once the job's files are ready, or never will be.
func (r *run) awaitSetup() error {
	s := &setup{machine: &r.keeper.machine, launch: r.launch, host: r.key.host, console: r.console}
	if err := r.awaitWork(s.prepare, s.undo); err != nil {
		s.cancelled.Store(true)
		return err
	}
	r.setup, r.remarks = s, append(r.remarks, s.remarks...)
	r.peekable.Store(s.output)
	r.locate(0)
	return nil
}

// locate replaces the whereabouts, since reports that are on their way still read the old ones.
func (r *run) locate(shell processID) {
	r.whereabouts = r.setup.whereabouts(shell)
	r.whereabouts.SpooledOutput = r.setup.output.spooledPath()
}

// awaitWork does work that may hang before the job starts. If the run is ended first, it does not wait, and calls
// undo once the work has succeeded. A run that is suspended stays here.
func (r *run) awaitWork(work func() error, undo func()) error {
	if r.takeControls(); r.stage != running {
		return errKilledBeforeStart
	}
	done := make(chan error, 1)
	go func() { done <- work() }()

	for ready := false; !ready || r.suspended; {
		select {
		case err := <-done:
			if err != nil {
				return err
			}
			ready = true
		case <-r.inbox.ready:
		case <-r.deadline.C:
			r.passDeadline()
		}
		if r.takeControls(); r.stage != running {
			go func() {
				if ready || <-done == nil {
					undo()
				}
			}()
			return errKilledBeforeStart
		}
	}
	return nil
}

func (r *run) unstarted(why error) *api.RunEnded {
	outcome := &api.Outcome{FinishTime: time.Now().UnixMilli(), Reason: api.TermReason_TERM_OTHER, Detail: why.Error()}
	ended := &api.RunEnded{Run: uint64(r.key.id), Outcome: outcome}
	failure, preExecFailed := errors.AsType[preExecFailure](why)
	switch {
	case preExecFailed && failure.code == preExecAbortCode:
		outcome.Reason, outcome.ExitCode = api.TermReason_TERM_PRE_EXEC_FAIL, &failure.code
	case preExecFailed:
		// Whether this is the job's end is the controller's to say.
		ended.Cause = api.RunEnded_PRE_EXEC_FAILED
		outcome.Reason, outcome.ExitCode = api.TermReason_TERM_UNKNOWN, &failure.code
	case errors.Is(why, errKilledBeforeStart):
		outcome.Reason = r.reason
	case errors.Is(why, errCwdMissing):
		ended.Cause = api.RunEnded_CWD_MISSING
		outcome.Reason, outcome.ExitCode = api.TermReason_TERM_CWD_NOTEXIST, new(int32(cwdMissingExitCode))
	}
	return ended
}

func (r *run) startCommand() (<-chan exit, error) {
	s := r.setup
	if s.stdinErr != nil {
		return nil, s.stdinErr
	}
	attributes := s.attributes(s.environment(), s.jobStreams())
	if err := r.console.connect(attributes); err != nil {
		return nil, err
	}
	leader, exited, err := r.keeper.reaper.start([]string{shellPath, s.jobFile.path}, attributes, int(r.launch.Nice))
	if err != nil {
		return nil, err
	}
	r.commandStarted = true
	r.locate(leader)
	r.adopt(leader)
	r.console.started(r)
	r.announceStart()
	return exited, nil
}

// adopt makes a new shell the one that controls and limits apply to.
func (r *run) adopt(leader processID) {
	r.session = session{leader: leader, census: &r.keeper.census}
	r.keeper.started(r.key, &api.JournalShell{
		Pid: int32(leader), StartedByTicks: uint64(ticksSinceBoot()), Whereabouts: r.whereabouts,
	})
}

func (r *run) awaitCommand(exited <-chan exit) *api.RunEnded {
	r.meter.start()
	defer r.meter.timer.Stop()
	shell, _ := r.awaitShell(exited, nil)
	if shell.leftovers {
		r.awaitLeftovers(shell)
	}
	r.removeNotes()
	r.console.drain()
	r.explainFileLimit(shell)
	return &api.RunEnded{Run: uint64(r.key.id), Outcome: &api.Outcome{
		FinishTime: time.Now().UnixMilli(),
		ExitCode:   new(shell.code()),
		Signal:     int32(shell.signal()),
		Reason:     r.reasonFor(shell),
		Usage:      r.meter.total(&shell.usage),
	}}
}

// awaitShell reports false if the timeout comes first.
func (r *run) awaitShell(exited <-chan exit, timeout <-chan time.Time) (exit, bool) {
	for {
		select {
		case shell := <-exited:
			return shell, true
		case <-timeout:
			return exit{}, false
		case <-r.inbox.ready:
			// A job that has ended by itself is not called killed.
			if len(exited) == 0 {
				r.takeControls()
			}
		case <-r.deadline.C:
			r.passDeadline()
		case <-r.meter.ticks():
			r.sample()
		}
	}
}
