package cluster

import (
	"cmp"
	"fmt"

	"basalt/api"
	"basalt/internal/lsf"
)

// editJob returns the job's record, made safe to change.
func (s *State) editJob(id uint64) (*Job, error) {
	job, found := s.Job(lsf.JobID(id))
	if !found {
		return nil, fmt.Errorf("an event names job %d, which does not exist", id)
	}
	if job.generation != s.generation {
		job = new(*job)
		job.generation = s.generation
		s.jobs.Set(job.ID(), job)
	}
	return job, nil
}

// changeEach changes some elements at the cost of their variety, not their number.
func (s *State) changeEach(elements *api.Elements, now Time, next func(Element) Element) error {
	job, err := s.editJob(elements.Job)
	if err != nil {
		return err
	}
	for i := 1; i < len(elements.Bounds); i += 2 {
		to := min(Position(elements.Bounds[i]), job.Array.All().To)
		for from := Position(elements.Bounds[i-1]); from < to; {
			old, end := s.ElementAt(job.ID(), from)
			span := Span{from, min(end, to)}
			if changed := next(old); changed != old {
				s.change(job, span, old, changed, now)
			}
			from = span.To
		}
	}
	return nil
}

// Of names spans of a job's elements in an event.
func Of(job lsf.JobID, spans ...Span) *api.Elements {
	elements := &api.Elements{Job: uint64(job), Bounds: make([]uint32, 0, 2*len(spans))}
	for _, span := range spans {
		elements.Bounds = append(elements.Bounds, uint32(span.From), uint32(span.To))
	}
	return elements
}

// remarking returns a function that edits a copy of some marks. Elements that shared marks before share them after.
func remarking(edit func(*api.Marks)) func(*api.Marks) *api.Marks {
	edited := make(map[*api.Marks]*api.Marks)
	return func(old *api.Marks) *api.Marks {
		if edited[old] == nil {
			edited[old] = new(*cmp.Or(old, new(api.Marks)))
			edit(edited[old])
		}
		return edited[old]
	}
}

// change is the one place where elements change, and so where every count and index follows them.
func (s *State) change(job *Job, span Span, old, next Element, now Time) {
	s.elements.Set(job.ID(), span, next)
	s.changes.add(job.ID(), span)
	s.transitions = append(s.transitions, Transition{job.ID(), job.Array, span, old, next, s.applying})
	if old.State == next.State && old.Terms == next.Terms && old.Outcome == next.Outcome && old.Run == next.Run && old.Yields() == next.Yields() {
		return
	}
	if job.finishTime != 0 {
		s.finished.Delete(finishedJob{job.finishTime, job.ID()})
		job.finishTime = 0
	}
	s.count(job, next, span.Len())
	s.count(job, old, -span.Len())
	s.followRun(job, span.From, old, next)
	if job.Finished() {
		job.finishTime = now
		s.finished.Set(finishedJob{now, job.ID()})
	}
}
