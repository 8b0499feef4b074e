package keeper

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const maxLeftoverPause = 200 * time.Millisecond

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
		case <-r.meter.ticks():
			r.sample()
		}
		r.takeControls()
	}
}

// hurry gets rid of what outlives the shell, except for programs that are still handling the signal that ended it.
func (r *run) hurry(shell exit, left []process) {
	handled := func(signal unix.Signal) bool {
		return slices.ContainsFunc(left, func(p process) bool { return signal != 0 && p.caught.has(signal) })
	}
	switch r.stage {
	case running:
		if sent, ok := r.fatalSignal(shell); !ok || !handled(sent.signal) {
			r.advance(killed)
		}
	case warned, interrupted:
		if !handled(r.signalOfStage()) {
			r.advance(r.stage + 1)
		}
	case terminated:
	case killed:
		r.session.signal(unix.SIGKILL, left)
	}
}
