// Package report shows the results of a replay: as text, as JSON, and as an SVG chart.
package report

import (
	"encoding/json"
	"io"
	"slices"
	"time"

	"basalt/internal/cli/layout"
	"basalt/internal/cluster"
	"basalt/internal/sim/replay"
	"basalt/internal/sim/trace"
)

// Report is what "basalt simulate" has found. Its exported fields are its JSON.
type Report struct {
	Trace          source            `json:"trace"`
	Configurations []configuration   `json:"configurations"`
	Baselines      []replay.Measures `json:"baselines,omitempty"`
	Comparison     *comparison       `json:"comparison,omitempty"`

	// from and to hold the span of every configuration.
	from, to cluster.Time
	zone     *time.Location
}

type source struct {
	Name    string        `json:"name"`
	Format  trace.Format  `json:"format"`
	Jobs    int           `json:"jobs"`
	Skipped trace.Tallies `json:"skipped,omitempty"`
	Notes   trace.Tallies `json:"notes,omitempty"`
}

type configuration struct {
	replay.Measures
	Hosts     int               `json:"hosts"`
	Slots     int               `json:"slots"`
	Warnings  []string          `json:"warnings,omitempty"`
	Refused   trace.Tallies     `json:"refused,omitempty"`
	Stranded  trace.Tallies     `json:"never_finished,omitempty"`
	Notes     trace.Tallies     `json:"notes,omitempty"`
	Queues    []replay.Measures `json:"queues"`
	Users     []replay.Measures `json:"users"`
	Estimates *replay.Accuracy  `json:"estimates,omitempty"`

	schedule *replay.Schedule
}

type comparison struct {
	Queues []replay.Change `json:"queues"`
	Users  []replay.Change `json:"users"`
}

// Extras are the parts of a report that are made only on request.
type Extras struct{ Baselines, Estimates bool }

// New reports on one schedule of a trace, or compares two.
func New(name string, t *trace.Trace, schedules []*replay.Schedule, extras Extras) *Report {
	r := &Report{Trace: source{name, t.Format, len(t.Jobs), t.Skipped, t.Notes}, zone: t.Zone}
	r.from = cluster.TimeOf(t.Jobs[0].Arrival)
	for _, s := range schedules {
		c := configuration{
			Measures: s.Overall(), Hosts: s.Hosts, Slots: s.Slots, Warnings: s.Warnings, Refused: s.Refused, Stranded: s.Stranded, Notes: s.Notes,
			Queues: s.Measure(replay.ByQueue), Users: s.Measure(replay.ByUser), schedule: s,
		}
		if extras.Estimates {
			c.Estimates = new(s.Accuracy())
		}
		_, end := s.Span()
		r.Configurations, r.to = append(r.Configurations, c), max(r.to, end, r.from+1)
	}
	if extras.Baselines {
		for _, s := range replay.Baselines(schedules[0]) {
			r.Baselines = append(r.Baselines, s.Overall())
		}
	}
	if len(schedules) == 2 {
		first, second := schedules[0], schedules[1]
		r.Comparison = &comparison{replay.Compare(first, second, replay.ByQueue), replay.Compare(first, second, replay.ByUser)}
	}
	return r
}

// WriteJSON has every queue and user.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// maxRows bounds a table or a bar chart.
const maxRows = 30

// extremes keeps the changes at both ends.
func extremes(changes []replay.Change) []replay.Change {
	if len(changes) <= maxRows {
		return changes
	}
	return slices.Concat(changes[:maxRows/2], changes[len(changes)-maxRows/2:])
}

// courses has one for each configuration, and the most jobs that waited in any.
func (r *Report) courses(steps int) (courses []replay.Course, mostWaiting float64) {
	mostWaiting = 1
	for _, c := range r.Configurations {
		course := c.schedule.Course(r.from, r.to, steps)
		courses, mostWaiting = append(courses, course), max(mostWaiting, slices.Max(course.Waiting))
	}
	return courses, mostWaiting
}

func (r *Report) date(t cluster.Time) string {
	return t.In(r.zone).Format("2006-01-02 15:04")
}

func lapse(s replay.Seconds) string {
	return layout.Lapse(time.Duration(s * replay.Seconds(time.Second)))
}

func signedLapse(s replay.Seconds) string {
	if s >= 0.5 {
		return "+" + lapse(s)
	}
	return lapse(s)
}
