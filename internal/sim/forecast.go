package sim

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

const (
	// forecastBudget bounds the events and turns of one look ahead. A start and its end take up to three.
	forecastBudget  = 60_000
	forecastHorizon = 366 * 24 * time.Hour
)

// Forecast is when the waiting jobs would start if no other came. It never changes once made.
type Forecast struct {
	// Outlook has each job end at its estimate, or else its limit, and atLimits has it run to its limit.
	Outlook
	atLimits Outlook
	// FirstUnseen is the ID of the first job that was submitted after it was made.
	FirstUnseen lsf.JobID
	// promised is the planned starts that it began with.
	promised map[promise]bool
}

type promise struct {
	job   lsf.JobID
	start cluster.Time
}

// Outlook is one way that things may go.
type Outlook struct {
	starts map[lsf.JobID][]start // by position
	// Starts counts those that it has seen, and Reach is when it saw the last.
	Starts int
	Reach  cluster.Time
	// Bounded says that it stopped at a bound, with more to happen.
	Bounded bool
	// Endless counts the runs that were left with no end in sight, and OldestEndless is the first of their jobs.
	Endless       int
	OldestEndless lsf.JobID
}

type start struct {
	position cluster.Position
	time     cluster.Time
}

// Foresee runs the scheduler forward on forks of the state.
func Foresee(state *cluster.State, now cluster.Time) *Forecast {
	f, differs := &Forecast{FirstUnseen: state.NextJobID(), promised: make(map[promise]bool)}, false
	for _, plan := range state.Plans() {
		f.promised[promise{cluster.JobOf(plan.Terms), plan.Start}] = true
	}
	f.Outlook = lookAhead(state.Fork(), now, func(element cluster.Element) Effort {
		effort, atLimit := lasting(cluster.Expected(element.Terms), element), toLimit(element)
		if effort.Wall <= Progress(element, now) {
			return atLimit // having overrun its estimate
		}
		differs = differs || effort != atLimit
		return effort
	})
	if f.atLimits = f.Outlook; differs {
		f.atLimits = lookAhead(state.Fork(), now, toLimit)
	}
	return f
}

// toLimit has a job end well just in time, so that those that depend on it go ahead.
func toLimit(element cluster.Element) Effort {
	return lasting(cluster.RunLimit(element.Terms), element)
}

func lasting(length cluster.RunTime, element cluster.Element) Effort {
	effort := Effort{Wall: Forever, CPUs: float64(element.Run.Tasks())}
	if end := length.After(0, element.Run.CpuFactor); end != cluster.Never {
		effort.Wall = time.Duration(end) * time.Millisecond
	}
	return effort
}

func lookAhead(state *cluster.State, now cluster.Time, workload Workload) Outlook {
	o := Outlook{starts: make(map[lsf.JobID][]start), Reach: now}
	c := Continue(state, now, workload)
	pending, quietSince := 0, now
	for job := range state.Jobs() {
		pending += job.Counts[api.JobState_PEND]
		quietSince = max(quietSince, cluster.Time(job.Spec.BeginTime))
	}
	c.Budget, c.Observe = forecastBudget, func(t cluster.Transition) {
		quietSince = max(quietSince, c.Now)
		if t.Old.State == api.JobState_PEND {
			pending -= t.Span.Len()
		}
		if t.Next.State == api.JobState_PEND {
			pending += t.Span.Len()
		}
		if t.Old.State.Waiting() && t.Next.State.Started() {
			o.starts[t.Job], o.Starts, o.Reach = append(o.starts[t.Job], start{t.Span.From, c.Now}), o.Starts+1, c.Now
		}
	}
	for c.Turn(); pending > 0 && c.Step(min(now.Add(forecastHorizon), c.Patience(quietSince))); {
	}
	o.conclude(c, quietSince > now.Add(forecastHorizon))
	return o
}

func (o *Outlook) conclude(c *Cluster, moreAfterHorizon bool) {
	o.Bounded = c.Full() || c.Ending() || moreAfterHorizon
	for _, r := range c.runs {
		if r.due == cluster.Never {
			o.Endless, o.OldestEndless = o.Endless+1, min(cmp.Or(o.OldestEndless, r.job), r.job)
		}
	}
	for _, starts := range o.starts {
		slices.SortStableFunc(starts, func(a, b start) int { return cmp.Compare(a.position, b.position) })
	}
}

// next returns an element's first start, or zero, and the first position after it that may have another.
func (o *Outlook) next(job *cluster.Job, position cluster.Position) (cluster.Time, cluster.Position) {
	starts := o.starts[job.ID()]
	i, found := slices.BinarySearchFunc(starts, position, func(s start, p cluster.Position) int { return cmp.Compare(s.position, p) })
	switch {
	case found:
		return starts[i].time, position + 1
	case i < len(starts):
		return 0, starts[i].position
	}
	return 0, job.Array.All().To
}

// plannedStart is the start that the scheduler holds hosts for, if this element is the next with its terms, or zero.
func plannedStart(view *cluster.State, job *cluster.Job, position cluster.Position, terms *api.Job) cluster.Time {
	plan := view.PlanOf(terms)
	if plan == nil || plan.Start == cluster.Never {
		return 0
	}
	for _, earlier := range view.Elements(job.ID(), cluster.Span{To: position}) {
		if earlier.State == api.JobState_PEND && earlier.Terms == terms {
			return 0
		}
	}
	return plan.Start
}

// ExpectedStarts yields the parts of a span of like pending elements, each with its expected start or zero.
func (f *Forecast) ExpectedStarts(view *cluster.State, job *cluster.Job, span cluster.Span, now cluster.Time) iter.Seq2[cluster.Span, cluster.Time] {
	return func(yield func(cluster.Span, cluster.Time) bool) {
		element, _ := view.ElementAt(job.ID(), span.From)
		for from := span.From; from < span.To; {
			expected, to := f.next(job, from)
			if from == span.From {
				// A plan knows less than a forecast that began with it: that a reservation will kill a job, for one.
				if planned := plannedStart(view, job, from, element.Terms); planned != 0 && (expected == 0 || !f.promised[promise{job.ID(), planned}]) {
					expected, to = planned, from+1
				}
			}
			if expected != 0 {
				expected = max(expected, now)
			}
			if !yield(cluster.Span{From: from, To: min(to, span.To)}, expected) {
				return
			}
			from = to
		}
	}
}

// Start is a pending element's estimate, which has no times if it is unknown.
func (f *Forecast) Start(view *cluster.State, job *cluster.Job, position cluster.Position, now cluster.Time) *api.StartEstimate {
	estimate := new(api.StartEstimate)
	element, _ := view.ElementAt(job.ID(), position)
	for _, expected := range f.ExpectedStarts(view, job, cluster.Only(position), now) {
		if expected == 0 {
			break
		}
		estimate.EarliestTime, estimate.ExpectedTime = int64(min(earliest(view, element, now), expected)), int64(expected)
		estimate.Planned = plannedStart(view, job, position, element.Terms) == expected
		if latest, _ := f.atLimits.next(job, position); latest != 0 {
			estimate.LatestTime = int64(max(latest, expected))
		}
	}
	return estimate
}

// earliest is the time before which nothing that other jobs do could let an element start.
func earliest(view *cluster.State, element cluster.Element, now cluster.Time) cluster.Time {
	t := max(now, cluster.Time(element.Terms.Spec.BeginTime), cluster.Time(element.Marks.GetRetryTime()))
	if queue, found := view.Config.Queue(element.Terms.Queue); found {
		for _, window := range [...]cluster.Window{view.Windows(queue).Dispatch, view.Windows(queue).Run} {
			if window.Closed {
				t = max(t, window.Change)
			}
		}
	}
	if booking, found := view.Booking(element.Terms.Spec.Reservation); found && len(booking.Periods) > 0 {
		t = max(t, booking.Periods[0].Begin)
	}
	return t
}
