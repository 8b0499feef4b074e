package replay

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"basalt/internal/cluster"
)

// slowdownBound keeps very short jobs from ruling the mean slowdown. Ten seconds is the literature's.
const slowdownBound = 10 * time.Second

// Seconds is a duration as JSON has it.
type Seconds float64

// Measures sums up the jobs of a schedule, a queue or a user.
type Measures struct {
	Name string `json:"name"`
	Jobs int    `json:"jobs"`
	// Utilisation is their part of all the slots, from the schedule's first arrival to its last end.
	Utilisation float64 `json:"utilisation"`
	MeanWait    Seconds `json:"mean_wait_seconds"`
	MedianWait  Seconds `json:"median_wait_seconds"`
	Wait95      Seconds `json:"p95_wait_seconds"`
	LongestWait Seconds `json:"max_wait_seconds"`
	Slowdown    float64 `json:"mean_bounded_slowdown"`
}

// Grouping names the group that a job belongs to.
type Grouping func(*Fate) string

// ByQueue groups jobs by the queue that took them.
func ByQueue(f *Fate) string { return f.Queue }

// ByUser groups jobs by their owner.
func ByUser(f *Fate) string { return f.User }

// ended yields the jobs that ran to an end, with their places in the trace.
func (s *Schedule) ended(yield func(int, *Fate) bool) {
	for i := range s.Fates {
		if s.Fates[i].End != 0 && !yield(i, &s.Fates[i]) {
			return
		}
	}
}

// Span is from the first arrival to the last end. It is never empty.
func (s *Schedule) Span() (from, to cluster.Time) {
	for _, fate := range s.ended {
		from, to = cmp.Or(from, cluster.TimeOf(fate.Arrival)), max(to, fate.End)
	}
	return from, max(to, from+1)
}

// Overall measures all the jobs that ran.
func (s *Schedule) Overall() Measures {
	if groups := s.Measure(func(*Fate) string { return s.Name }); len(groups) > 0 {
		return groups[0]
	}
	return Measures{Name: s.Name}
}

// Measure sums up each group, the one that used most first.
func (s *Schedule) Measure(by Grouping) []Measures {
	groups := make(map[string][]*Fate)
	for _, fate := range s.ended {
		groups[by(fate)] = append(groups[by(fate)], fate)
	}
	capacity := float64(s.Slots) * between(s.Span()).Seconds()
	all := make([]Measures, 0, len(groups))
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		all = append(all, measure(name, groups[name], capacity))
	}
	slices.SortStableFunc(all, func(a, b Measures) int { return cmp.Compare(b.Utilisation, a.Utilisation) })
	return all
}

func measure(name string, fates []*Fate, capacity float64) Measures {
	m := Measures{Name: name, Jobs: len(fates)}
	waits := make([]Seconds, len(fates))
	for i, fate := range fates {
		waits[i] = Seconds(fate.Wait().Seconds())
		m.MeanWait += waits[i]
		m.Slowdown += max(1, (fate.Wait()+fate.Served).Seconds()/max(fate.Served, slowdownBound).Seconds())
		m.Utilisation += float64(fate.Tasks) * fate.Served.Seconds()
	}
	slices.Sort(waits)
	m.MeanWait, m.Slowdown, m.Utilisation = m.MeanWait/Seconds(m.Jobs), m.Slowdown/float64(m.Jobs), m.Utilisation/capacity
	m.MedianWait, m.Wait95, m.LongestWait = percentile(waits, 50), percentile(waits, 95), percentile(waits, 100)
	return m
}

// percentile goes by nearest rank.
func percentile(sorted []Seconds, p int) Seconds {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[(len(sorted)*p+99)/100-1]
}

// Change is how a group's jobs fare under a second configuration. Only those that ran under both count.
type Change struct {
	Name   string  `json:"name"`
	Jobs   int     `json:"jobs"`
	Before Seconds `json:"first_mean_wait_seconds"`
	After  Seconds `json:"second_mean_wait_seconds"`
	Sooner int     `json:"jobs_that_wait_less"`
	Later  int     `json:"jobs_that_wait_more"`
}

// Compare groups the jobs as in the first schedule, and puts the group that gains most first.
func Compare(first, second *Schedule, by Grouping) []Change {
	groups := make(map[string]Change)
	for i, before := range first.ended {
		after := &second.Fates[i]
		if after.End == 0 {
			continue
		}
		c := groups[by(before)]
		c.Jobs, c.Before, c.After = c.Jobs+1, c.Before+Seconds(before.Wait().Seconds()), c.After+Seconds(after.Wait().Seconds())
		if after.Wait() < before.Wait() {
			c.Sooner++
		} else if after.Wait() > before.Wait() {
			c.Later++
		}
		groups[by(before)] = c
	}
	changes := make([]Change, 0, len(groups))
	for name, c := range groups {
		c.Name, c.Before, c.After = name, c.Before/Seconds(c.Jobs), c.After/Seconds(c.Jobs)
		changes = append(changes, c)
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.After-a.Before, b.After-b.Before), cmp.Compare(a.Name, b.Name))
	})
	return changes
}

// Accuracy is how good the start estimates were that jobs were given at their arrival.
type Accuracy struct {
	// Waited counts the jobs that did not start at once, and Estimated those of them that had an estimate.
	Waited    int `json:"jobs_that_waited"`
	Estimated int `json:"jobs_with_an_estimate"`
	// InRange counts those that started by the end of their range, and OnTime those within Tolerance of the estimate.
	InRange     int     `json:"started_within_range"`
	OnTime      int     `json:"started_within_an_hour_of_estimate"`
	MedianError Seconds `json:"median_error_seconds"`
	MeanError   Seconds `json:"mean_error_seconds"`
	// MedianOvershoot is how much later the rest started than their range ended.
	MedianOvershoot Seconds `json:"median_overshoot_seconds"`
}

const tolerance = time.Hour

// Accuracy compares the estimates with the starts.
func (s *Schedule) Accuracy() Accuracy {
	var a Accuracy
	var errors, overshoots []Seconds
	for _, fate := range s.ended {
		if fate.Start > cluster.TimeOf(fate.Arrival) {
			a.Waited++
		}
		if fate.Start == cluster.TimeOf(fate.Arrival) || fate.Expected == 0 {
			continue
		}
		miss := between(fate.Start, fate.Expected).Abs()
		errors, a.MeanError = append(errors, Seconds(miss.Seconds())), a.MeanError+Seconds(miss.Seconds())
		if miss <= tolerance {
			a.OnTime++
		}
		if fate.Latest != 0 && fate.Start > fate.Latest {
			overshoots = append(overshoots, Seconds(between(fate.Latest, fate.Start).Seconds()))
		}
	}
	slices.Sort(errors)
	slices.Sort(overshoots)
	a.Estimated, a.InRange = len(errors), len(errors)-len(overshoots)
	a.MeanError, a.MedianError, a.MedianOvershoot = a.MeanError/Seconds(max(a.Estimated, 1)), percentile(errors, 50), percentile(overshoots, 50)
	return a
}

// Course is a schedule over time, as means over equal steps.
type Course struct {
	Used    []float64 // as a part of the slots
	Waiting []float64 // jobs
}

// Course cuts a span that holds the schedule's into steps. A suspended job's work is spread over its whole run.
func (s *Schedule) Course(from, to cluster.Time, steps int) Course {
	c := Course{make([]float64, steps), make([]float64, steps)}
	spread := func(series []float64, begin, end cluster.Time, height float64) {
		scale := float64(steps) / float64(to-from)
		left, right := float64(begin-from)*scale, float64(end-from)*scale
		for step := math.Floor(left); step < right && int(step) < steps; step++ {
			series[int(step)] += height * (min(right, step+1) - max(left, step))
		}
	}
	for _, fate := range s.ended {
		spread(c.Waiting, cluster.TimeOf(fate.Arrival), fate.Start, 1)
		if fate.Served > 0 {
			spread(c.Used, fate.Start, fate.End, float64(fate.Tasks)/float64(s.Slots)*fate.Served.Seconds()/between(fate.Start, fate.End).Seconds())
		}
	}
	return c
}
