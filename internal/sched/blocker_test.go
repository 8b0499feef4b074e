package sched

import (
	"slices"

	"basalt/internal/cluster"
)

// checkBlockers holds that each job in line after a pass has something that blocks it, and a place of its own.
func (w *world) checkBlockers() {
	type queuePlace struct {
		queue  string
		ahead  int
		shared bool // a host partition has a line of its own
	}
	explainer, taken := NewExplainer(w.state, w.now, false), make(map[queuePlace]bool)
	for span, element := range explainer.inLine {
		job := w.job(cluster.JobOf(element.Terms))
		if explainer.pending(job, element).Cause != InLine {
			continue
		}
		if slices.ContainsFunc(explainer.Blockers(job, element), func(b Blocker) bool { return b.Cause == Unblocked }) {
			w.t.Fatalf("nothing blocks job %d", job.Id)
		}
		place := explainer.LinePlace(job, span.From)
		at := queuePlace{element.Terms.Queue, place.Ahead, len(place.Accounts) > 0}
		if place.Ahead >= place.Length || taken[at] && len(w.state.Plans()) == 0 {
			w.t.Fatalf("job %d has %d of %d before it", job.Id, place.Ahead, place.Length)
		}
		taken[at] = true
	}
}
