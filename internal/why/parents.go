package why

import (
	"fmt"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

// maxNamed bounds the jobs that one explanation names.
const maxNamed = 3

// blameParents tells how the jobs stand whose conditions do not hold, those that have ended first.
func (s subject) blameParents(a *account, job *cluster.Job) *account {
	var ended, others []*api.Link
	for _, link := range sched.Links(s.view, job, s.Terms) {
		if parent, found := s.view.Job(lsf.JobID(link.Parent)); link.Holds {
			continue
		} else if !found || parent.Counts.Finished() > 0 {
			ended = append(ended, link)
		} else {
			others = append(others, link)
		}
	}
	unmet := slices.Concat(ended, others)
	for _, link := range unmet[:min(len(unmet), maxNamed)] {
		a.detail("%s: %s", link.Condition, s.standing(lsf.JobID(link.Parent)))
	}
	if len(unmet) > maxNamed {
		a.detail("\"bjdepinfo %d\" lists the other %d.", job.Id, len(unmet)-maxNamed)
	}
	if len(unmet) > 0 {
		a.OtherJob = unmet[0].Parent
	}
	return a
}

// standing is a sentence or two on a parent.
func (q *Inquiry) standing(id lsf.JobID) string {
	parent, found := q.view.Job(id)
	if !found {
		return fmt.Sprintf("job %d ended some time ago. \"basalt why %[1]d\" says how.", id)
	}
	first, _ := q.view.ElementAt(id, 0)
	if parent.Array == nil && first.State.Finished() {
		return fmt.Sprintf("job %d is %s. %s", id, first.State, q.endOf(first))
	} else if parent.Array == nil {
		return fmt.Sprintf("job %d is %s.", id, first.State)
	}
	c := &parent.Counts
	text := fmt.Sprintf("array %d has %d waiting, %d started, %d DONE and %d EXIT.", id, c.Waiting(), c.Started(), c[api.JobState_DONE], c[api.JobState_EXIT])
	if c[api.JobState_EXIT] == 0 {
		return text
	}
	for span, element := range q.view.Elements(id, parent.Array.All()) {
		if element.State == api.JobState_EXIT {
			return fmt.Sprintf("%s The first to fail was %d[%d]. %s", text, id, parent.Array.Index(span.From), q.endOf(element))
		}
	}
	return text
}

// endOf names no parents of its own, which would have no bound.
func (q *Inquiry) endOf(element cluster.Element) string {
	if element.Outcome.GetReason() == api.TermReason_TERM_ORPHAN_SYSTEM {
		return "Its own dependency could never be met."
	}
	return subject{q, element, element.Suspended(q.now)}.end().Summary
}
