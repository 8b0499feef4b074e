package sched

import (
	"cmp"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// watch ties a waiting job to one parent in one condition of its dependency.
type watch struct {
	child             lsf.JobID
	condition, parent int
}

// followElements brings the changed jobs, and those that depend on them, up to date.
func (s *Scheduler) followElements(changes []cluster.ElementChange) {
	stale := changes
	for i, change := range changes {
		// A parent's counts are read once for a run of changes to it.
		recount := i == 0 || changes[i-1].Job != change.Job
		for at := range s.dependants[change.Job] {
			d := s.waiting[at.child].dependency
			if d.Conditions[at.condition].Job.ElementWise {
				stale = append(stale, cluster.ElementChange{Job: at.child, Span: change.Span})
			} else if recount && d.recount(s.state, at.condition, at.parent) {
				stale = append(stale, cluster.ElementChange{Job: at.child, Span: d.all})
			}
		}
	}
	// The order of a map must not show in what the scheduler does.
	slices.SortFunc(stale, func(a, b cluster.ElementChange) int {
		return cmp.Or(cmp.Compare(a.Job, b.Job), cmp.Compare(a.Span.From, b.Span.From), cmp.Compare(a.Span.To, b.Span.To))
	})
	for _, change := range slices.Compact(stale) {
		if job, found := s.state.Job(change.Job); found {
			s.refresh(job, change.Span)
		}
	}
}

// refresh works out which elements of a span are ready.
func (s *Scheduler) refresh(job *cluster.Job, span cluster.Span) {
	w := s.waiting[job.ID()]
	if job.Counts[api.JobState_PEND] == 0 && (job.Counts.Waiting() == 0 || job.Spec.Dependency == "") {
		if w != nil {
			s.drop(w, job)
		}
		return
	}
	if w == nil {
		w, span = s.track(job), job.Array.All()
	}
	s.ready.Clear(w.id, span)
	for part, element := range s.state.Elements(w.id, span) {
		if !element.State.Waiting() {
			continue
		}
		for part, verdict := range w.dependency.over(s.state, part, element) {
			if verdict.Holds && element.State == api.JobState_PEND {
				s.ready.Set(w.id, part, struct{}{})
			} else if !verdict.Holds && verdict.Final && job.Spec.KillIfOrphaned {
				s.orphans = append(s.orphans, cluster.ElementChange{Job: w.id, Span: part})
			}
		}
	}
	s.reconsider(w, job)
}

// reconsider puts a job in line or takes it out.
func (s *Scheduler) reconsider(w *waitingJob, job *cluster.Job) {
	_, _, ready := s.ready.First(w.id, job.Array.All())
	eligible := ready && !atArrayLimit(job) && cluster.Time(job.Spec.BeginTime) <= s.now
	if !eligible || w.avoided != len(job.AvoidedHosts) {
		s.withdraw(w)
		w.avoided = len(job.AvoidedHosts)
	}
	if eligible && w.class == nil {
		s.enlist(w, job)
	}
}

func atArrayLimit(job *cluster.Job) bool {
	return job.Spec.ArrayLimit > 0 && job.Counts.Started() >= int(job.Spec.ArrayLimit)
}

func (s *Scheduler) track(job *cluster.Job) *waitingJob {
	w := &waitingJob{id: job.ID(), dependency: dependencyOf(s.state, job), avoided: len(job.AvoidedHosts)}
	s.waiting[w.id] = w
	if begin := cluster.Time(job.Spec.BeginTime); begin > s.now {
		s.beginnings.Set(beginning{begin, w.id})
	}
	for parent, at := range watches(job) {
		if s.dependants[parent] == nil {
			s.dependants[parent] = make(map[watch]struct{})
		}
		s.dependants[parent][at] = struct{}{}
	}
	return w
}

func (s *Scheduler) drop(w *waitingJob, job *cluster.Job) {
	s.withdraw(w)
	s.ready.Clear(w.id, job.Array.All())
	s.beginnings.Delete(beginning{cluster.Time(job.Spec.BeginTime), w.id})
	delete(s.waiting, w.id)
	for parent, at := range watches(job) {
		if delete(s.dependants[parent], at); len(s.dependants[parent]) == 0 {
			delete(s.dependants, parent)
		}
	}
}

func watches(job *cluster.Job) func(yield func(lsf.JobID, watch) bool) {
	return func(yield func(lsf.JobID, watch) bool) {
		for condition, parents := range job.Parents {
			for i, parent := range parents.Jobs {
				if !yield(lsf.JobID(parent), watch{job.ID(), condition, i}) {
					return
				}
			}
		}
	}
}
