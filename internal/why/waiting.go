package why

import (
	"fmt"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

const needsAction = "somebody has to act first"

// waiter is the first of some elements that wait.
type waiter struct {
	subject
	job      *cluster.Job
	position cluster.Position
	verdict  sched.Waiting
}

func (q *Inquiry) addWaiting(s subject, job *cluster.Job, span cluster.Span) {
	for part, why := range q.explainer.Reasons(job, span, s.Element) {
		f := fate{state: s.State, queue: s.Terms.Queue, by: s.Marks.GetSuspendedBy().GetUser(), detail: why.Reasons[0].Text}
		q.gather(f, job.Array.Indices(part), waiter{s, job, part.From, why}.waiting)
	}
}

func (w waiter) waiting() *account {
	if w.State == api.JobState_PSUSP {
		a := w.held()
		a.Start = &api.StartEstimate{Unknown: "it is held"}
		return a
	}
	if w.verdict.Cause != sched.InLine {
		a := w.outOfLine()
		a.Start = w.start(w.verdict.Cause)
		return a
	}
	blockers := w.explainer.Blockers(w.job, w.Element)
	chief := max(0, slices.IndexFunc(blockers, func(b sched.Blocker) bool { return !b.Never }))
	b := blocked{w, blockers[chief]}
	a := b.explain()
	w.addAlternatives(a, blockers, chief)
	w.addPlan(a)
	if w.addPlace(a, b.Blocker); b.Never {
		a.Start = &api.StartEstimate{Unknown: needsAction}
	} else {
		a.Start = w.start(b.Cause)
	}
	w.addBookings(a)
	return a
}

// addAlternatives says in one sentence each what blocks those that the account is not about.
func (w waiter) addAlternatives(a *account, blockers []sched.Blocker, chief int) {
	if len(blockers) == 1 {
		return
	}
	a.detail("That is for alternative %d of the %d that its requirement has.", chief+1, len(blockers))
	for i, other := range blockers[:min(len(blockers), maxNamed+1)] {
		if i != chief {
			a.detail("Alternative %d: %s", i+1, blocked{w, other}.explain().Summary)
		}
	}
}

func (w waiter) held() *account {
	switch {
	case w.Marks.GetSuspendedBy() != nil:
		return w.stopped("held", "It is held by %s with bstop.")
	case w.Marks.GetPreExecFailures() > 0:
		return because("pre_exec", "It is held because its pre-exec command has failed %s, which is the most allowed.", lsf.Counted(w.Marks.PreExecFailures, "time")).
			remedy("When the cause is mended, release it: bresume %d", w.job.Id)
	case w.Marks.GetAutomaticRequeues() > 0:
		return because("requeue", "It is held because its exit code has requeued it the most times allowed.").
			remedy("\"bhist -l %d\" shows its runs. To try again: bresume %[1]d", w.job.Id)
	}
	return because("held", "It is held, having been submitted or requeued with -H.").remedy("Release it: bresume %d", w.job.Id)
}

func (w waiter) outOfLine() *account {
	id, spec := w.job.Id, w.Terms.Spec
	switch w.verdict.Cause {
	case sched.Dependency:
		return w.blameParents(because("dependency", "Its dependency is not met yet: %s", spec.Dependency), w.job).
			remedy("To let it start regardless: bmod -wn %d", id)
	case sched.DeadDependency:
		return w.blameParents(because("dependency_failed", "Its dependency can never be met: %s", spec.Dependency), w.job).
			remedy("Run the parent again with brequeue, drop the dependency with \"bmod -wn %d\", or end the job with \"bkill %[1]d\".", id)
	case sched.BeginTime:
		return because("begin_time", "It may not start before %s, which -b set.", w.date(cluster.Time(spec.BeginTime))).
			remedy("To let it start now: bmod -bn %d", id)
	case sched.RetryPause:
		return w.retrying()
	case sched.ArrayLimit:
		return because("array_limit", "Its array may have %s started at once, and has %d.", lsf.Counted(w.job.Spec.ArrayLimit, "element"), w.job.Counts.Started()).
			figure("array", inJobs, float64(w.job.Spec.ArrayLimit), float64(w.job.Counts.Started())).
			remedy("It goes on as elements end. To raise the limit: bmod -J \"%%N\" %d", id)
	case sched.GroupLimit:
		return w.groupFull()
	}
	return because("invalid", "%s.", w.verdict.Reasons[0].Text).remedy("Change it with bmod or bswitch, or have the configuration put back.")
}

func (w waiter) retrying() *account {
	retry := w.date(cluster.Time(w.Marks.RetryTime))
	if w.Marks.PreExecFailures > 0 {
		return because("pre_exec", "Its pre-exec command has failed %s, and is tried again on %s.", lsf.Counted(w.Marks.PreExecFailures, "time"), retry)
	}
	return because("requeue", "Its exit code has requeued it %s, and it may start again on %s.", lsf.Counted(w.Marks.AutomaticRequeues, "time"), retry)
}

func (w waiter) groupFull() *account {
	path := w.Terms.JobGroup
	for above := range cluster.GroupAndAbove(path) {
		if w.view.GroupIsFull(above) {
			path = above // the highest that is full is so by its own limit
		}
	}
	group, _ := w.view.Group(path)
	totals := w.view.Totals(cluster.Account{Kind: cluster.ByJobGroup, Name: path})
	return because("group_limit", "Job group %s may have %s started at once, and has %d.", path, lsf.Counted(group.GetLimit(), "job"), totals.Jobs.Started()).
		figure(path, inJobs, float64(group.GetLimit()), float64(totals.Jobs.Started())).
		remedy("It goes on as the group's jobs end. To raise the limit: bgmod -L N %s", path)
}

func (w waiter) start(cause sched.Cause) *api.StartEstimate {
	switch cause {
	case sched.DeadDependency:
		return &api.StartEstimate{Unknown: "its dependency can never be met"}
	case sched.Invalid, sched.QueueInactive:
		return &api.StartEstimate{Unknown: needsAction}
	}
	f := w.forecast()
	if f == nil {
		return &api.StartEstimate{Unknown: "no forecast could be made"}
	}
	start := f.Start(w.view, w.job, w.position, w.now)
	switch {
	case start.ExpectedTime != 0:
	case w.job.ID() >= f.FirstUnseen:
		start.Unknown = "it is newer than the last forecast, and those are made less often while many jobs wait"
	case cause == sched.Dependency:
		start.Unknown = "it is not known when its dependency will be met"
	case cause == sched.HostsOut || cause == sched.Threshold || cause == sched.Selection:
		start.Unknown = "it is not known when its hosts will change"
	case f.Bounded:
		start.Unknown = fmt.Sprintf("it lies beyond the forecast, which follows the next %s, up to %s", lsf.Counted(f.Starts, "start"), w.date(f.Reach))
	case f.Endless > 0:
		start.Unknown = fmt.Sprintf("%s, such as %s", agree(f.Endless, "job", "has no run limit or is suspended", "have no run limit or are suspended"), w.jobWords(f.OldestEndless))
	default:
		start.Unknown = "it would still be blocked when all other jobs have ended"
	}
	return start
}
