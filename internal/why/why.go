// Package why says in plain words why a job waits, how it stands, or what ended it. It reads a view, and tells nothing
// that the listings keep from other users.
package why

import (
	"iter"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
	"basalt/internal/sim"
)

// The bounds of an answer, whatever the size of the array.
const (
	maxExplanations = 20
	maxIndexRanges  = 10
)

// Inquiry gathers the answer about one job.
type Inquiry struct {
	view      *cluster.State
	now       cluster.Time
	explainer *sched.Explainer
	forecast  func() *sim.Forecast

	answer api.WhyAnswer
	fates  map[fate]*api.Explanation
}

// fate is what elements have in common that one explanation serves.
type fate struct {
	state      api.JobState
	queue      string
	reason     api.TermReason
	exitCode   int32
	ran        bool
	by, detail string
}

// New asks for the forecast only if an element is pending. It may be nil.
func New(view *cluster.State, now cluster.Time, forecast func() *sim.Forecast) *Inquiry {
	return &Inquiry{
		view: view, now: now, forecast: forecast,
		explainer: sched.NewExplainer(view, now, false), fates: make(map[fate]*api.Explanation),
	}
}

// Answer explains all that has been added.
func (q *Inquiry) Answer() *api.WhyAnswer { return &q.answer }

// Add takes some elements of a job that the view has.
func (q *Inquiry) Add(job *cluster.Job, spans []cluster.Span) {
	for _, wanted := range spans {
		for span, element := range q.view.Elements(job.ID(), wanted) {
			s := subject{Inquiry: q, Element: element, suspended: element.Suspended(q.now)}
			switch {
			case element.State.Finished():
				q.gather(s.endedFate(), job.Array.Indices(span), s.ended)
			case element.State.Started():
				q.gather(s.startedFate(), job.Array.Indices(span), s.started)
			default:
				q.addWaiting(s, job, span)
			}
		}
	}
}

// AddPast takes a record from history.
func (q *Inquiry) AddPast(record *api.JobRecord) {
	for _, e := range record.Elements {
		s := subject{
			Inquiry: q, suspended: millis(e.SuspendedMillis),
			Element: cluster.Element{State: e.State, Terms: record.Job, Marks: e.Marks, Run: e.Run, Outcome: e.Outcome},
		}
		var indices lsf.IndexList
		if e.Indices != nil {
			indices, _ = api.ToIndexList([]*api.IndexRange{e.Indices})
		}
		q.gather(s.endedFate(), slices.Values(indices), s.ended)
	}
}

// gather counts elements under their fate, which it has explained if they are the first. No indices is one job.
func (q *Inquiry) gather(f fate, indices iter.Seq[lsf.IndexRange], explain func() *account) {
	e := q.fates[f]
	if e == nil && len(q.fates) < maxExplanations {
		e = &explain().Explanation
		e.State, e.Queue = f.state, f.queue
		q.fates[f], q.answer.Explanations = e, append(q.answer.Explanations, e)
	}
	count := 0
	for r := range indices {
		if count += r.Len(); e != nil {
			e.Indices = withRange(e.Indices, r)
		}
	}
	if e == nil {
		q.answer.Omitted += uint64(max(count, 1))
	} else {
		e.Count += uint64(max(count, 1))
	}
}

// withRange joins neighbours, as elements that have run come singly.
func withRange(ranges []*api.IndexRange, r lsf.IndexRange) []*api.IndexRange {
	if n := len(ranges); n > 0 && ranges[n-1].End+1 == uint32(r.Start) && ranges[n-1].Step == 1 && r.Step == 1 {
		ranges[n-1].End = uint32(r.End)
	} else if n < maxIndexRanges {
		ranges = append(ranges, api.FromIndexRange(r))
	}
	return ranges
}
