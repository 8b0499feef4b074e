package why

import (
	"cmp"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// signalExitBase is what a shell adds to the signal that ended a command.
const signalExitBase = 128

func (s subject) endedFate() fate {
	return fate{
		state: s.State, queue: s.Terms.Queue, reason: s.Outcome.GetReason(), exitCode: s.Outcome.GetExitCode(),
		ran: s.Run != nil, by: s.Marks.GetKilledBy().GetUser(),
	}
}

func (s subject) ended() *account {
	a := s.end()
	if a.Reason = s.Outcome.GetReason(); s.Outcome != nil {
		a.ExitCode = s.Outcome.ExitCode
	}
	if detail := s.Outcome.GetDetail(); detail != "" && !strings.Contains(a.Summary, detail) {
		a.detail("The record adds: %s.", detail)
	}
	finish := s.date(cluster.Time(s.Outcome.GetFinishTime()))
	if s.Run == nil {
		return a.detail("It ended on %s without having started.", finish)
	}
	a.detail("It ran for %s on %s, until %s.", layout.Lapse(s.ran()), hostsOf(s.Run.Shares), finish)
	if s.Outcome.GetPostExec() == api.PostExec_POST_ERR {
		a.detail("Its post-exec command failed.")
	}
	return a
}

// ran leaves out suspensions.
func (s subject) ran() time.Duration {
	end := int64(s.now)
	if s.State.Finished() {
		end = s.Outcome.GetFinishTime()
	}
	return max(millis(end-s.Run.StartTime)-s.suspended, 0)
}

func (s subject) end() *account {
	if a := s.limitReached(); a != nil {
		return a
	}
	if a := cmp.Or(s.endedByReservation(), s.killed()); a != nil {
		return a
	}
	switch s.Outcome.GetReason() {
	case api.TermReason_TERM_DEADLINE:
		return s.pastDeadline().remedy("Submit it with a later -t, or without one.")
	case api.TermReason_TERM_EXTERNAL_SIGNAL:
		return s.signalled(lsf.Signal(s.Outcome.Signal))
	case api.TermReason_TERM_ZOMBIE:
		return because("lost", "Its host lost track of it, so its result is unknown.").remedy("With bsub -r it would have run again by itself.")
	case api.TermReason_TERM_CWD_NOTEXIST:
		return because("no_directory", "It could not enter its working directory on the hosts that it tried.").
			remedy("Submit it from a directory that the hosts share, or name one with -cwd.")
	case api.TermReason_TERM_PRE_EXEC_FAIL:
		return because("pre_exec", "Its pre-exec command failed with exit code %d, and was not tried again.", s.Outcome.GetExitCode())
	case api.TermReason_TERM_ORPHAN_SYSTEM:
		return s.orphaned()
	case api.TermReason_TERM_OTHER:
		return because("not_started", "Its host could not start it.")
	}
	return s.exited()
}

func (s subject) pastDeadline() *account {
	deadline := s.date(cluster.Time(s.Terms.Spec.TermTime))
	if s.Outcome.GetFinishTime() < s.Terms.Spec.TermTime && s.Run == nil {
		return because("deadline", "It was ended when its run limit no longer fitted before its termination time, %s, which -t set.", deadline)
	}
	return because("deadline", "It was ended at its termination time, %s, which -t set.", deadline)
}

func (s subject) exited() *account {
	code := s.Outcome.GetExitCode()
	if s.State == api.JobState_DONE {
		return because("done", "It succeeded.")
	}
	a := because("exit_code", "Its command exited with code %d. No limit and no user ended it.", code)
	switch signal := lsf.Signal(code - signalExitBase); {
	case code == 126:
		a.detail("A shell gives 126 for a file that it cannot execute.")
	case code == 127:
		a.detail("A shell gives 127 for a command that it cannot find.")
	case code > signalExitBase && signal <= lsf.MaxSignal:
		a.detail("A shell gives %d for a command that died of signal %d (%s), which Basalt did not send.", code, signal, signal.Name())
	}
	return a.remedy("Its output may say more: bpeek %d", s.Terms.Id)
}

func (s subject) signalled(signal lsf.Signal) *account {
	a := because("signal", "It died of signal %d (%s), which neither Basalt nor bkill sent.", signal, signal.Name())
	if signal.Name() == "KILL" {
		a.detail("The kernel sends that when a host runs out of memory. The job was seen to use %s at most.", lsf.Bytes(s.Outcome.Usage.GetMaxMemoryBytes()))
	}
	return a
}

func (s subject) orphaned() *account {
	a := because("orphan", "It was ended because its dependency could never be met: %s", s.Terms.Spec.Dependency)
	if job, found := s.view.Job(lsf.JobID(s.Terms.Id)); found {
		s.blameParents(a, job)
	}
	return a
}

// endedByReservation is nil unless the scheduler acted for a reservation's creator, which it does from no host.
func (s subject) endedByReservation() *account {
	creator := s.Marks.GetKilledBy()
	if creator == nil || creator.Host != "" {
		return nil
	}
	a := because("reservation", "It was killed because %s. %s made that reservation.", creator.Comment, creator.User)
	if a.By = creator; s.Outcome.GetReason() == api.TermReason_TERM_DEADLINE {
		a.Reservation = s.Terms.Spec.Reservation
		return a.remedy("A job outlives its reservation if that is open (brsvadd -o), or if it has no -U.")
	}
	return a.remedy("With a -We or -W that covers its run it waits for the reservation to pass, and with -r it is requeued.")
}

// killed is nil unless a user or a policy did it.
func (s subject) killed() *account {
	actor, administrator, how := s.Marks.GetKilledBy(), false, "bkill"
	switch s.Outcome.GetReason() {
	case api.TermReason_TERM_OWNER:
	case api.TermReason_TERM_ADMIN:
		administrator = true
	case api.TermReason_TERM_FORCE_OWNER:
		how = "bkill -r"
	case api.TermReason_TERM_FORCE_ADMIN:
		administrator, how = true, "bkill -r"
	case api.TermReason_TERM_BUCKET_KILL:
		administrator, how = actor != nil && actor.User != s.Terms.User, "bkill -b"
	default:
		return s.killedByPolicy()
	}
	if s.State == api.JobState_DONE {
		how = "bkill -d"
	}
	if actor == nil {
		// A signal, or the end of an interactive job's bsub, leaves no name.
		return because("killed", "It was killed by %s.", role(administrator))
	}
	a := because("killed", "It was killed by %s with %s on %s.", who(actor, role(administrator)), how, actor.Host).doneBy(actor)
	if s.Marks.GetSuspension() != nil {
		a.detail("%s", s.suspension("Before that it had been suspended").Summary)
	}
	return a
}

func (s subject) killedByPolicy() *account {
	reason := s.Outcome.GetReason()
	if reason != api.TermReason_TERM_PREEMPT && reason != api.TermReason_TERM_WINDOW && reason != api.TermReason_TERM_LOAD {
		return nil
	}
	if s.Marks.GetSuspension() == nil {
		return because("policy", "The scheduler ended it (%s).", reason.Sentence())
	}
	return s.suspension("It was killed").detail("Queue %s kills where it could suspend, by its TERMINATE_WHEN.", s.Terms.Queue)
}
