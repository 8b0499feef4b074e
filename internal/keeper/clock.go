package keeper

import (
	"time"

	"golang.org/x/sys/unix"

	"basalt/api"
)

// maxLimitSeconds, over a century, keeps a limit from overflowing a Duration.
const maxLimitSeconds = 1 << 32

func seconds(n int64) time.Duration { return time.Duration(min(n, maxLimitSeconds)) * time.Second }

// clock measures a run's time, leaving out its suspensions.
type clock struct {
	// ran is the run time up to the last suspension, which ended at resumed.
	ran     time.Duration
	resumed time.Time
	// forewarned is set once the job has had its warning signal.
	forewarned bool
}

// timeLimit is what is left before a limit ends the job.
type timeLimit struct {
	left   time.Duration
	reason api.TermReason
}

func (r *run) startClock() {
	r.clock.resumed = time.Now()
	r.deadline = time.NewTimer(seconds(maxLimitSeconds))
	r.watchClock()
}

func (r *run) runTime() time.Duration {
	if r.suspended {
		return r.clock.ran
	}
	return r.clock.ran + time.Since(r.clock.resumed)
}

// nearestTimeLimit reports false if the passing of time cannot end the run.
func (r *run) nearestTimeLimit() (nearest timeLimit, ok bool) {
	if limit := r.terms.RunLimitSeconds; limit > 0 && !r.suspended {
		nearest, ok = timeLimit{seconds(limit) - r.runTime(), api.TermReason_TERM_RUNLIMIT}, true
	}
	if at := r.terms.Job.GetSpec().GetTermTime(); at > 0 {
		if left := time.Until(time.UnixMilli(at)); !ok || left < nearest.left {
			nearest, ok = timeLimit{left, api.TermReason_TERM_DEADLINE}, true
		}
	}
	return nearest, ok
}

// watchClock ends a run whose time is up, or else sets its deadline.
func (r *run) watchClock() {
	if r.stage != running {
		return
	}
	switch limit, ok := r.nearestTimeLimit(); {
	case !ok:
		r.deadline.Stop()
	case limit.left <= 0:
		r.end(warned, limit.reason)
	default:
		// Timers do not follow the wall clock when it is set.
		r.deadline.Reset(min(limit.left, time.Minute))
	}
}

func (r *run) passDeadline() {
	if r.stage == running {
		r.watchClock()
	} else {
		r.advance(r.stage + 1)
	}
}

// warnAhead sends the warning signal once each time that the job comes near a limit, which bmod may move away again.
func (r *run) warnAhead() {
	procedure := r.terms.Procedure
	if procedure.GetWarningSignal() == 0 || procedure.WarningSeconds <= 0 || r.stage != running || r.suspended {
		return
	}
	limit, ok := r.nearestTimeLimit()
	if cpu := r.terms.CpuLimitSeconds; cpu > 0 && (!ok || seconds(cpu)-r.meter.cpu < limit.left) {
		limit, ok = timeLimit{seconds(cpu) - r.meter.cpu, api.TermReason_TERM_CPULIMIT}, true
	}
	near := ok && limit.left <= seconds(procedure.WarningSeconds)
	if near && !r.clock.forewarned {
		r.relay(sentSignal{unix.Signal(procedure.WarningSignal), limit.reason})
	}
	r.clock.forewarned = near
}

func (r *run) amend(amendment *api.Launch) {
	if amendment.GetJob().GetRevision() > r.terms.Job.GetRevision() {
		r.terms = amendment
		r.watchClock()
	}
}
