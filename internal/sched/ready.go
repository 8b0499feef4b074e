package sched

import (
	"cmp"
	"math"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// lane is those of a job's waiting elements that have the same terms and the same place in line. Most jobs have one.
type lane struct {
	standing
	terms *api.Job
	// serial files the ready elements of an array. A job that is not one has only isReady.
	isReady    bool
	serial     lsf.JobID
	dependency *dependency // nil without one
	avoided    int         // how many hosts its job avoided when it was enlisted
	seen       bool        // in the refresh under way

	// The rest is set while it is in line.
	enlisted   bool
	entries    []*entry
	options    int          // how many of its job's the entries are for
	nextOption cluster.Time // when a delayed one comes due
	plan       *plan
	letGo      int // the pass in which it last gave up a plan
}

// alarm is a time at which some elements are to be looked at again.
type alarm struct {
	time cluster.Time
	cluster.ElementChange
}

func (a alarm) before(b alarm) bool {
	return cmp.Or(cmp.Compare(a.time, b.time), compareChanges(a.ElementChange, b.ElementChange)) < 0
}

func compareChanges(a, b cluster.ElementChange) int {
	return cmp.Or(cmp.Compare(a.Job, b.Job), cmp.Compare(a.Span.From, b.Span.From), cmp.Compare(a.Span.To, b.Span.To))
}

// hopeless is waiting elements that are to be ended.
type hopeless struct {
	cluster.ElementChange
	reason api.TermReason
}

// followElements brings the changed jobs, those that depend on them, and those whose time has come, up to date.
func (s *Scheduler) followElements(changes []cluster.ElementChange) {
	stale := changes
	for _, change := range changes {
		stale = s.appendDependants(stale, change)
	}
	for next, found := s.alarms.Min(); found && next.time <= s.now; next, found = s.alarms.Min() {
		due, _ := s.alarms.PopMin()
		stale = append(stale, due.ElementChange)
	}
	// The order of a map must not show in what the scheduler does.
	slices.SortFunc(stale, compareChanges)
	for _, change := range slices.Compact(stale) {
		if job, found := s.state.Job(change.Job); found {
			s.refresh(job, change.Span)
		}
	}
}

// refresh works out which elements of a span are ready, and puts the job's lanes in line or takes them out.
func (s *Scheduler) refresh(job *cluster.Job, span cluster.Span) {
	lanes, tracked := s.lanes[job.ID()]
	if !tracked && job.Counts.Waiting() == 0 {
		return
	}
	if !tracked {
		span = job.Array.All()
	}
	for _, l := range lanes {
		if l.isReady = false; job.Array != nil {
			s.ready.Clear(l.serial, span)
		}
		l.seen = span != job.Array.All() && job.Counts.Waiting() > 0
	}
	for part, element := range s.state.Elements(job.ID(), span) {
		if element.State.Waiting() {
			lanes = s.sortOut(job, part, element, lanes)
		}
	}
	lanes = slices.DeleteFunc(lanes, func(l *lane) bool { return !s.reconsider(l, job) })
	// An array is kept until it ends, or each element that came back would cost a pass over all of them.
	if len(lanes) > 0 || job.Array != nil && !job.Finished() {
		s.lanes[job.ID()] = lanes
	} else {
		delete(s.lanes, job.ID())
	}
}

// sortOut marks which of some like waiting elements are ready or hopeless. It returns the job's lanes.
func (s *Scheduler) sortOut(job *cluster.Job, span cluster.Span, element cluster.Element, lanes []*lane) []*lane {
	terms := element.Terms
	all, these := cluster.ElementChange{Job: job.ID(), Span: job.Array.All()}, cluster.ElementChange{Job: job.ID(), Span: span}
	if last := s.lastStart(terms); last != 0 && s.reached(last, all) {
		s.hopeless = append(s.hopeless, hopeless{these, api.TermReason_TERM_DEADLINE})
		return lanes
	}
	if element.State == api.JobState_PSUSP && terms.Spec.Dependency == "" {
		return lanes
	}
	i := slices.IndexFunc(lanes, func(l *lane) bool { return l.standing == standingOf(element) })
	if i < 0 {
		i, lanes = len(lanes), append(lanes, s.newLane(job, element))
	}
	l := lanes[i]
	l.seen = true
	due := element.State == api.JobState_PEND &&
		s.reached(cluster.Time(terms.Spec.BeginTime), all) && s.reached(cluster.Time(element.Marks.GetRetryTime()), these)
	for part, verdict := range l.dependency.over(s.state, span, element) {
		switch {
		case verdict.Holds && due && job.Array == nil:
			l.isReady = true
		case verdict.Holds && due:
			s.ready.Set(l.serial, part, struct{}{})
		case !verdict.Holds && verdict.Final && terms.Spec.KillIfOrphaned:
			s.hopeless = append(s.hopeless, hopeless{cluster.ElementChange{Job: job.ID(), Span: part}, api.TermReason_TERM_ORPHAN_SYSTEM})
		}
	}
	return lanes
}

// reached reports whether a time has come, and otherwise has the elements looked at when it does.
func (s *Scheduler) reached(time cluster.Time, elements cluster.ElementChange) bool {
	if time > s.now {
		s.alarms.Set(alarm{time, elements})
	}
	return time <= s.now
}

// lastStart is when it becomes too late for a job to run for its -W before its -t, or zero.
func (s *Scheduler) lastStart(terms *api.Job) cluster.Time {
	deadline := cluster.Time(terms.Spec.TermTime)
	if deadline == 0 {
		return 0
	}
	if queue, found := s.state.Config.Queue(terms.Queue); found && queue.IgnoreDeadline {
		return deadline
	}
	return max(deadline.Add(-time.Duration(min(terms.Spec.RunLimit.GetSeconds(), terms.RunLimitSeconds))*time.Second), 1)
}

func (s *Scheduler) newLane(job *cluster.Job, element cluster.Element) *lane {
	s.lastLane++
	l := &lane{standing: standingOf(element), terms: element.Terms, serial: s.lastLane, dependency: dependencyOf(element.Terms, job.Array)}
	if l.dependency != nil {
		s.watchParents(l)
	}
	return l
}

// reconsider puts a lane in line or takes it out, and reports whether it is worth keeping.
func (s *Scheduler) reconsider(l *lane, job *cluster.Job) bool {
	ready := l.isReady
	if job.Array != nil {
		_, _, ready = s.ready.First(l.serial, job.Array.All())
	}
	eligible := ready && !atArrayLimit(job)
	if !eligible || l.avoided != len(job.AvoidedHosts) {
		s.withdraw(l)
		l.avoided = len(job.AvoidedHosts)
	}
	if eligible && (!l.enlisted || l.nextOption <= s.now) {
		s.enlist(l, job)
	}
	// One with a dependency keeps its watch on the parents while it may have elements.
	if ready || l.dependency != nil && l.seen {
		return true
	}
	if l.dependency != nil {
		s.leaveParents(l)
	}
	return false
}

func (s *Scheduler) firstReady(l *lane) cluster.Position {
	if l.isReady {
		return 0
	}
	ready, _, _ := s.ready.First(l.serial, cluster.Span{To: math.MaxUint32 - 1})
	return ready.From
}

func atArrayLimit(job *cluster.Job) bool {
	return job.Spec.ArrayLimit > 0 && job.Counts.Started() >= int(job.Spec.ArrayLimit)
}
