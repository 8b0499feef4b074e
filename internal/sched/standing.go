package sched

import (
	"cmp"
	"iter"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// standing is what decides the order of waiting elements.
type standing struct {
	priority, revision uint32
	place              cluster.Place
	job                lsf.JobID
}

func standingOf(element cluster.Element) standing {
	return standing{element.Terms.Priority, element.Terms.Revision, element.Place(), lsf.JobID(element.Terms.Id)}
}

// compare is the order of dispatch within a queue and a fair-share account.
func (s *standing) compare(other *standing) int {
	switch {
	case s.priority != other.priority:
		return cmp.Compare(other.priority, s.priority)
	case s.place.Turn != other.place.Turn:
		return cmp.Compare(s.place.Turn, other.place.Turn)
	}
	return cmp.Or(s.place.Compare(other.place), cmp.Compare(s.job, other.job), cmp.Compare(s.revision, other.revision))
}

// InDispatchOrder yields waiting jobs in the order that they are tried, each by its foremost element.
func InDispatchOrder(state *cluster.State, jobs iter.Seq[*cluster.Job]) iter.Seq[*cluster.Job] {
	type entry struct {
		standing
		queuePriority int
		job           *cluster.Job
	}
	compare := func(a, b entry) int {
		return cmp.Or(cmp.Compare(b.queuePriority, a.queuePriority), a.compare(&b.standing))
	}
	var line []entry
	for job := range jobs {
		var foremost entry
		for _, element := range state.Elements(job.ID(), job.Array.All()) {
			next := entry{standing: standingOf(element), job: job}
			if queue, found := state.Config.Queue(element.Terms.Queue); found {
				next.queuePriority = queue.Priority
			}
			if element.State.Waiting() && (foremost.job == nil || compare(next, foremost) < 0) {
				foremost = next
			}
		}
		line = append(line, foremost)
	}
	slices.SortFunc(line, compare)
	return func(yield func(*cluster.Job) bool) {
		for _, next := range line {
			if !yield(next.job) {
				return
			}
		}
	}
}
