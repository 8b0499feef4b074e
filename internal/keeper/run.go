package keeper

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"basalt/api"
)

const (
	// cwdMissingExitCode is LSF's.
	cwdMissingExitCode = 2
	// deliveryPatience is how long output may still take once a job that has ended is killed.
	deliveryPatience = 2 * time.Second
	maxLeftoverPause = 200 * time.Millisecond
)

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
	// session has no leader until the shell starts.
	session     session
	whereabouts *api.Whereabouts
	output      *output
	meter       meter
}

func newRun(k *keeper, key runKey, launch *api.Launch) *run {
	r := &run{keeper: k, key: key, launch: launch, inbox: inbox{ready: make(chan struct{}, 1)}}
	r.console = k.consoles.open(r)
	return r
}

func (r *run) execute() *api.RunEnded {
	r.startClock()
	defer r.deadline.Stop()

	setup, err := r.awaitSetup()
	if err != nil {
		return r.unstarted(err)
	}
	defer setup.releaseFiles()
	r.output, r.remarks = setup.output, setup.remarks
	r.peekable.Store(r.output)
	r.whereabouts = &api.Whereabouts{Home: setup.user.account.Home, Cwd: setup.cwd, SpooledOutput: setup.output.spooledPath()}
	ended, err := r.start(setup)
	closed := setup.closeInBackground()
	if err != nil {
		r.remark(err.Error())
		failed := r.unstarted(err)
		failed.Outcome.Whereabouts = &api.Whereabouts{Home: r.whereabouts.Home, Cwd: r.whereabouts.Cwd}
		r.awaitDelivery(failed.Outcome, closed)
		return failed
	}

	r.meter.start()
	defer r.meter.timer.Stop()
	shell := r.awaitShell(ended)
	if shell.leftovers {
		r.awaitLeftovers(shell)
	}
	r.removeNotes()
	r.console.drain()
	outcome := r.outcome(shell)
	r.awaitDelivery(outcome, closed)
	return &api.RunEnded{Run: uint64(r.key.id), Outcome: outcome}
}

var errKilledBeforeStart = errors.New("the job was killed before it started")

// awaitSetup returns once the shell may start, or never will. A run that is suspended waits here.
func (r *run) awaitSetup() (*setup, error) {
	s := &setup{machine: &r.keeper.machine, launch: r.launch, host: r.key.host, console: r.console}
	if r.takeControls(); r.stage != running {
		return nil, errKilledBeforeStart
	}
	prepared := make(chan error, 1)
	go func() { prepared <- s.prepare() }()

	for ready := false; !ready || r.suspended; {
		select {
		case err := <-prepared:
			if err != nil {
				return nil, err
			}
			ready = true
		case <-r.inbox.ready:
		case <-r.deadline.C:
			r.passDeadline()
		}
		if r.takeControls(); r.stage != running {
			s.cancelled.Store(true)
			go func() {
				if ready || <-prepared == nil {
					s.releaseFiles()
					s.abandon()
				}
			}()
			return nil, errKilledBeforeStart
		}
	}
	return s, nil
}

func (r *run) unstarted(why error) *api.RunEnded {
	outcome := &api.Outcome{FinishTime: time.Now().UnixMilli(), Reason: api.TermReason_TERM_OTHER, Detail: why.Error()}
	ended := &api.RunEnded{Run: uint64(r.key.id), Outcome: outcome}
	switch {
	case errors.Is(why, errKilledBeforeStart):
		outcome.Reason = r.reason
	case errors.Is(why, errCwdMissing):
		ended.Cause = api.RunEnded_CWD_MISSING
		outcome.Reason, outcome.ExitCode = api.TermReason_TERM_CWD_NOTEXIST, new(int32(cwdMissingExitCode))
	}
	return ended
}

func (r *run) start(s *setup) (<-chan exit, error) {
	if s.stdinErr != nil {
		return nil, s.stdinErr
	}
	attributes := s.attributes()
	if err := r.console.connect(attributes); err != nil {
		return nil, err
	}
	leader, ended, err := r.keeper.reaper.start(s.jobFile.path, attributes, int(r.launch.Nice))
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", shellPath, err)
	}
	r.session = session{leader: leader, census: &r.keeper.census}
	r.console.started(r)
	r.keeper.started(r.key, &api.JournalShell{
		Pid: int32(leader), StartedByTicks: uint64(ticksSinceBoot()), Whereabouts: r.whereabouts,
	})
	return ended, nil
}

func (r *run) awaitShell(ended <-chan exit) exit {
	for {
		select {
		case shell := <-ended:
			return shell
		case <-r.inbox.ready:
			// A job that has ended by itself is not called killed.
			if len(ended) == 0 {
				r.takeControls()
			}
		case <-r.deadline.C:
			r.passDeadline()
		case <-r.meter.timer.C:
			r.sample()
		}
	}
}

// awaitLeftovers returns when the shell's session is empty.
func (r *run) awaitLeftovers(shell exit) {
	for pause := time.Millisecond; ; pause = min(2*pause, maxLeftoverPause) {
		left := r.session.processes(time.Now())
		if len(left) == 0 {
			return
		}
		if r.stage == killed && time.Since(r.killedAt) > killPatience {
			slog.Warn("processes outlive SIGKILL", "run", r.key.id, "session", r.session.leader, "processes", len(left))
			r.remark(fmt.Sprintf("%d of the job's processes could not be killed", len(left)))
			return
		}
		r.hurry(shell, left)
		select {
		case <-time.After(pause):
		case <-r.inbox.ready:
		case <-r.deadline.C:
			r.passDeadline()
		case <-r.meter.timer.C:
			r.sample()
		}
		r.takeControls()
	}
}

// hurry gets rid of what outlives the shell, except for programs that are still handling the signal that ended it.
func (r *run) hurry(shell exit, left []process) {
	handled := func(signal unix.Signal) bool {
		return slices.ContainsFunc(left, func(p process) bool { return p.caught.has(signal) })
	}
	switch r.stage {
	case running:
		if sent, ok := r.fatalSignal(shell); !ok || !handled(sent.signal) {
			r.advance(killed)
		}
	case warned, interrupted:
		if !handled(r.stage.signal()) {
			r.advance(r.stage + 1)
		}
	case terminated:
	case killed:
		r.session.signal(unix.SIGKILL, left)
	}
}

func (r *run) outcome(shell exit) *api.Outcome {
	return &api.Outcome{
		FinishTime:  time.Now().UnixMilli(),
		ExitCode:    new(shell.code()),
		Signal:      int32(shell.signal()),
		Reason:      r.reasonFor(shell),
		Usage:       r.meter.total(&shell.usage),
		Whereabouts: &api.Whereabouts{Home: r.whereabouts.Home, Cwd: r.whereabouts.Cwd},
	}
}

// awaitDelivery completes the outcome with what became of the output. Only a kill ends the wait early.
func (r *run) awaitDelivery(outcome *api.Outcome, closed <-chan struct{}) {
	defer func() { outcome.Detail = strings.Join(r.remarks, "; ") }()
	if r.output.discarded() {
		return
	}
	report := r.report(outcome)
	delivered := make(chan receipt, 1)
	go func() {
		<-closed
		delivered <- r.output.deliver(report)
	}()
	if receipt, ok := r.awaitReceipt(delivered); ok {
		outcome.Whereabouts.SpooledOutput = receipt.spooledPath
		r.remarks = append(r.remarks, receipt.remarks...)
	} else {
		outcome.Whereabouts.SpooledOutput = r.whereabouts.SpooledOutput
		r.remark("the job was killed while its output was being written, so that may be incomplete")
	}
}

// awaitReceipt gives up some time after a KILL, or after a TERMINATE that finds only the output left to end.
func (r *run) awaitReceipt(delivered <-chan receipt) (receipt, bool) {
	var afterTerminate, afterKill <-chan time.Time
	for {
		for _, control := range r.inbox.take() {
			r.impatient = r.impatient || control.Action == api.RunControl_KILL
			if control.Action == api.RunControl_TERMINATE && afterTerminate == nil {
				afterTerminate = time.After(deliveryPatience + r.terminateInterval())
			}
		}
		if r.impatient && afterKill == nil {
			afterKill = time.After(deliveryPatience)
		}
		select {
		case done := <-delivered:
			return done, true
		case <-r.inbox.ready:
		case <-afterTerminate:
			return receipt{}, false
		case <-afterKill:
			return receipt{}, false
		}
	}
}
