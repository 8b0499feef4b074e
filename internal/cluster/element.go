package cluster

import (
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
	to := min(Position(elements.Bounds[1]), job.Array.All().To)
	for from := Position(elements.Bounds[0]); from < to; {
		old, end := s.ElementAt(job.ID(), from)
		span := Span{from, min(end, to)}
		if changed := next(old); changed != old {
			s.change(job, span, old, changed, now)
		}
		from = span.To
	}
	return nil
}

// change is the one place where elements change, and so where every count and index follows them.
func (s *State) change(job *Job, span Span, old, next Element, now Time) {
	s.elements.Set(job.ID(), span, next)
	s.changes.add(job.ID(), span)
	if old.State == next.State {
		return
	}
	if job.finishTime != 0 {
		s.finished.Delete(finishedJob{job.finishTime, job.ID()})
		job.finishTime = 0
	}
	queue := s.QueueCounts(job.Queue)
	count(job, &queue, old, -span.Len())
	count(job, &queue, next, span.Len())
	s.queues.Set(job.Queue, &queue)
	s.followRun(job, span.From, old, next)
	if job.Finished() {
		job.finishTime = now
		s.finished.Set(finishedJob{now, job.ID()})
	}
}

func count(job *Job, queue *QueueCounts, element Element, n int) {
	switch state := element.State; {
	case state == api.JobState_NO_STATE:
		return
	case state.Waiting():
		queue.WaitingJobs += n
		queue.Tasks[state] += n * int(job.MinTasks)
	case state.Started():
		queue.Tasks[state] += n * int(element.Run.Tasks())
	}
	job.Counts[element.State] += n
}
