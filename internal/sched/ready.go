package sched

import (
	"cmp"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
)

// followElements brings the changed jobs, and those that depend on them, up to date.
func (s *Scheduler) followElements(changes []cluster.ElementChange) {
	stale := changes
	for _, change := range changes {
		stale = s.appendDependants(stale, change)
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
	// An array is kept while it runs, or each element that came back would cost a pass over all of them.
	running := w != nil && job.Array != nil && job.Counts.Started() > 0
	if !running && job.Counts[api.JobState_PEND] == 0 && (job.Counts.Waiting() == 0 || job.Spec.Dependency == "") {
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
	begin := cluster.Time(job.Spec.BeginTime)
	if begin > s.now {
		s.beginnings.Set(beginning{begin, w.id})
	}
	eligible := ready && !atArrayLimit(job) && begin <= s.now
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
	w := &waitingJob{id: job.ID(), dependency: dependencyOf(job), avoided: len(job.AvoidedHosts)}
	if s.waiting[w.id] = w; w.dependency != nil {
		s.watchParents(w)
	}
	return w
}

func (s *Scheduler) drop(w *waitingJob, job *cluster.Job) {
	s.withdraw(w)
	s.ready.Clear(w.id, job.Array.All())
	s.beginnings.Delete(beginning{cluster.Time(job.Spec.BeginTime), w.id})
	delete(s.waiting, w.id)
	if w.dependency != nil {
		s.leaveParents(w)
	}
}
