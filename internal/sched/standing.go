package sched

import (
	"cmp"
	"iter"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
)

// standing is what decides the order of waiting elements.
type standing struct {
	terms *api.Job
	place cluster.Place
}

func standingOf(element cluster.Element) standing { return standing{element.Terms, element.Place()} }

// compare is the order of dispatch within a queue.
func (s standing) compare(other standing) int {
	return cmp.Or(cmp.Compare(other.terms.Priority, s.terms.Priority), s.place.Compare(other.place),
		cmp.Compare(s.terms.Id, other.terms.Id), cmp.Compare(s.terms.Revision, other.terms.Revision))
}

// InDispatchOrder yields waiting jobs in the order that they are tried, each by its foremost element.
func InDispatchOrder(state *cluster.State, jobs iter.Seq[*cluster.Job]) iter.Seq[*cluster.Job] {
	type entry struct {
		standing
		queuePriority int
		job           *cluster.Job
	}
	compare := func(a, b entry) int {
		return cmp.Or(cmp.Compare(b.queuePriority, a.queuePriority), a.compare(b.standing))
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
