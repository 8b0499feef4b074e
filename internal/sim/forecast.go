package sim

import (
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

const (
	// ForecastBudget bounds the events and turns of one look ahead. A start and its end take up to three.
	ForecastBudget = 60_000
	// ForecastHorizon bounds how far it looks.
	ForecastHorizon = 366 * 24 * time.Hour
	// longestCycle is the time after which windows repeat, and a day to spare.
	longestCycle = 8 * 24 * time.Hour
)

// Forecast is when the waiting jobs would start if no other came. It never changes once made.
type Forecast struct {
	// expected has each job end at its estimate, or else its limit, and atLimits has it run until it is killed.
	expected, atLimits outlook
}

// outlook is one way that things may go.
type outlook struct {
	starts map[elementKey]cluster.Time
	// Reach is how far it has looked.
	reach cluster.Time
	// bounded says that it stopped at a bound, with more to happen.
	bounded bool
	// endless counts the runs that were left, with no end in sight, and firstEndless is the oldest job of them.
	endless      int
	firstEndless lsf.JobID
}

type elementKey struct {
	job      lsf.JobID
	position cluster.Position
}

// Foresee runs the scheduler forward. It forks the state, and leaves it as it is.
func Foresee(state *cluster.State, now cluster.Time) *Forecast {
	differs := false
	f := &Forecast{expected: lookAhead(state.Fork(), now, func(element cluster.Element) Effort {
		effort := untilKilled(element)
		// Of a job that has overrun its estimate, only the limit is known.
		if estimate := onHost(element, element.Terms.EstimateSeconds, element.Terms.EstimateCpuFactor); estimate > max(Progress(element, now), 0) {
			effort.Wall, differs = estimate, true
		}
		return effort
	})}
	if f.atLimits = f.expected; differs {
		f.atLimits = lookAhead(state.Fork(), now, untilKilled)
	}
	return f
}

// untilKilled has a job end well just in time, so that those that depend on it go ahead.
func untilKilled(element cluster.Element) Effort {
	effort := Effort{Wall: Forever, CPUs: float64(element.Run.Tasks())}
	if limit := onHost(element, element.Terms.RunLimitSeconds, element.Terms.RunLimitCpuFactor); limit > 0 {
		effort.Wall = limit
	}
	return effort
}

func lookAhead(state *cluster.State, now cluster.Time, workload Workload) outlook {
	o := outlook{starts: make(map[elementKey]cluster.Time)}
	c := Continue(state, now, workload)
	pending, quietUntil := 0, now
	for job := range state.Jobs() {
		pending += job.Counts[api.JobState_PEND]
		quietUntil = max(quietUntil, cluster.Time(job.Spec.BeginTime))
	}
	c.Budget, c.Observe = ForecastBudget, func(t cluster.Transition) {
		quietUntil = max(quietUntil, c.Now)
		if t.Old.State == api.JobState_PEND {
			pending -= t.Span.Len()
		}
		if t.Next.State == api.JobState_PEND {
			pending += t.Span.Len()
		}
		if key := (elementKey{t.Job, t.Span.From}); t.Old.State.Waiting() && t.Next.State.Started() && o.starts[key] == 0 {
			o.starts[key] = c.Now
		}
	}
	horizon := now.Add(ForecastHorizon)
	for c.Turn(); pending > 0 && c.Step(min(horizon, c.Patience(quietUntil))); {
	}
	o.reach, o.bounded = c.Now, c.Full() || c.Ending()
	for _, r := range c.runs {
		if r.due == never && r.Wall == Forever {
			if o.endless++; o.firstEndless == 0 || r.job < o.firstEndless {
				o.firstEndless = r.job
			}
		}
	}
	return o
}

// Patience is how long it is worth waiting for something to happen, if nothing has since a time: with no run to end,
// only windows are left, and those repeat.
func (c *Cluster) Patience(quietSince cluster.Time) cluster.Time {
	if c.Ending() {
		return never
	}
	return quietSince.Add(longestCycle)
}

// Start is when an element is expected to start, and when if every job runs to its limit. Zero is unknown.
func (f *Forecast) Start(job lsf.JobID, position cluster.Position) (expected, latest cluster.Time) {
	key := elementKey{job, position}
	expected, latest = f.expected.starts[key], f.atLimits.starts[key]
	if expected == 0 || latest == 0 {
		return expected, 0
	}
	return expected, max(expected, latest)
}
