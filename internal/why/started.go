package why

import (
	"cmp"
	"fmt"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

func (s subject) startedFate() fate {
	return fate{state: s.State, queue: s.Terms.Queue, reason: s.Doom.GetReason(), detail: fmt.Sprint(s.Overruns(s.now), s.Marks.GetSuspension().GetCause())}
}

func (s subject) started() *account {
	progress := fmt.Sprintf("It has run for %s on %s.", layout.Lapse(s.ran()), hostsOf(s.Run.Shares))
	switch {
	case s.Doom != nil:
		a := because("ending", "It is being ended (%s), and its processes have yet to go.", cmp.Or(s.Doom.Detail, s.Doom.Reason.Sentence()))
		return a.doneBy(s.Marks.GetKilledBy()).detail("%s", progress).remedy("If its host is down, bkill -r %d frees its slots.", s.Terms.Id)
	case s.State == api.JobState_USUSP:
		return s.stopped("stopped", "It was suspended by %s with bstop.").detail("%s", progress)
	case s.State == api.JobState_SSUSP:
		return s.resumption(s.suspension("It was suspended")).detail("%s", progress)
	}
	return s.running(progress)
}

// stopped takes a format for who did it.
func (s subject) stopped(c cause, format string) *account {
	actor := s.Marks.GetSuspendedBy()
	a := because(c, format, who(actor, role(s.ByAdministrator))).doneBy(actor)
	if s.ByAdministrator && !s.view.Config.Params.UserMayResume {
		return a.remedy("An administrator can release it: bresume %d", s.Terms.Id)
	}
	return a.remedy("Release it: bresume %d", s.Terms.Id)
}

func (s subject) running(progress string) *account {
	a := because("running", "%s", progress)
	expected, limit := s.Ends()
	if s.Overruns(s.now) {
		estimate := s.ran() - millis(s.now-expected)
		a = because("overrun", "It has overrun its estimate of %s by %s.", layout.Lapse(estimate), layout.Lapse(millis(s.now-expected))).
			figure("RUNTIME", inSeconds, estimate.Seconds(), s.ran().Seconds()).detail("%s", progress)
	} else if expected < limit {
		a.detail("By its estimate it ends on %s.", s.date(expected))
	}
	for _, plan := range s.view.Plans() {
		if plan.DelayedBy == lsf.JobID(s.Terms.Id) {
			a.detail("It has put off the planned start of job %d.", plan.Terms.Id)
		}
	}
	if s.Run.Reservation != "" {
		a.Reservation = s.Run.Reservation
		a.detail("It uses advance reservation %s.", s.Run.Reservation)
	}
	if booking := s.maintenance(); booking != nil && booking.Periods[0].Begin < limit {
		a.detail("System reservation %s ends it if it still runs on %s.", booking.Id, s.date(booking.Periods[0].Begin))
	}
	if limit == cluster.Never {
		return a.detail("It has no run limit.")
	}
	return a.detail("It reaches its run limit on %s.", s.date(limit))
}

// maintenance is the next system reservation that would end the run, or nil.
func (s subject) maintenance() (next *cluster.Booking) {
	for _, share := range s.Run.Shares {
		host, found := s.view.HostNamed(share.Host)
		if !found || s.view.Config.DrainForSystem {
			continue
		}
		for _, booked := range host.Bookings {
			if booked.System && !booked.Active && len(booked.Periods) > 0 && (next == nil || booked.Periods[0].Begin < next.Periods[0].Begin) {
				next = booked.Booking
			}
		}
	}
	return next
}

// suspension ends a sentence such as "It was killed" with the scheduler's cause.
func (s subject) suspension(what string) *account {
	var a *account
	switch cause, host := s.Marks.GetSuspension(), s.Run.Shares[0].Host; cause.GetCause() {
	case api.Suspension_PREEMPTED:
		a = because("preempted", "%s so that %s could have its slots.", what, s.jobWords(lsf.JobID(cause.Job)))
	case api.Suspension_RESERVATION:
		a = because("reservation", "%s for advance reservation %s.", what, cause.Name)
		if a.Reservation = cause.Name; cause.Job != 0 {
			a.detail("The slots were needed by %s.", s.jobWords(lsf.JobID(cause.Job)))
		}
	case api.Suspension_RUN_WINDOW:
		a = because("window", "%s because the RUN_WINDOW of queue %s closed.", what, s.Terms.Queue)
	case api.Suspension_HOST_LOAD:
		a = because("load", "%s because %s on %s passed the host's loadStop threshold.", what, cause.Name, host)
	case api.Suspension_QUEUE_LOAD:
		a = because("load", "%s because %s on %s passed the loadStop threshold of queue %s.", what, cause.Name, host, s.Terms.Queue)
	case api.Suspension_STOP_CONDITION:
		a = because("load", "%s because %s met the STOP_COND of queue %s.", what, host, s.Terms.Queue)
	default:
		a = because("resuming", "It has been released, and waits for the scheduler to resume it.")
	}
	a.OtherJob = s.Marks.GetSuspension().GetJob()
	return a
}

func (s subject) resumption(a *account) *account {
	queue, found := s.view.Config.Queue(s.Terms.Queue)
	switch short := s.view.GivenUp(s.Element, true); {
	case short != nil:
		return a.remedy("It gave up its %s while suspended, and resumes by itself when enough is free: \"bhosts -s %[1]s\" shows it.", short.Name)
	case found && s.view.Windows(queue).Run.Closed:
		return a.remedy("It resumes by itself when the window opens, on %s.", s.date(s.view.Windows(queue).Run.Change))
	case s.Yields():
		return a.remedy("It resumes by itself when its slots are free again.")
	}
	return a.remedy("It resumes by itself when the host's load allows: \"bhosts -l %s\" and \"bqueues -l %s\" show the load and the thresholds.",
		s.Run.Shares[0].Host, s.Terms.Queue)
}

// jobWords names another job, with its owner and queue while it is known.
func (q *Inquiry) jobWords(id lsf.JobID) string {
	if job, found := q.view.Job(id); found {
		return fmt.Sprintf("job %d (%s, queue %s)", id, job.User, job.Queue)
	}
	return fmt.Sprint("job ", id)
}
