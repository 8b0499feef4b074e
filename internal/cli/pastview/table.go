// Package pastview prints what bhist and bacct show, a job or element at a time.
package pastview

import (
	"cmp"
	"fmt"
	"strconv"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
	"basalt/internal/lsf/acct"
)

// Form is how much is shown of each job.
type Form uint8

// The forms.
const (
	Default Form = iota
	Wide
	Brief
	Long
)

// Row is one job, or one element of an array.
type Row struct {
	*api.JobRecord
	Element *api.ElementRecord
	Index   lsf.Index
	// Changes is its life, for bhist.
	Changes []*api.Change
	// CPUSeconds is finer than the element's usage.
	CPUSeconds float64
	// Forward is set only from a file of LSF's.
	Forward acct.Forward
}

// Printer is where and how rows are printed.
type Printer struct {
	layout.Report
	Style *jobview.Style
	Form  Form
	// Rows counts those printed.
	Rows int
}

func (r *Row) indexed(text string) string {
	if r.Index == 0 {
		return text
	}
	return text + "[" + strconv.Itoa(int(r.Index)) + "]"
}

// Name is the job's name, or else its command.
func (r *Row) Name() string { return r.indexed(cmp.Or(r.Job.Spec.GetName(), r.Command)) }

// stateTimes is the seconds spent in each state, in the order of bhist's columns. The last is the total.
type stateTimes [7]int64

// times also returns when the last of them ended.
func (p *Printer) times(changes []*api.Change) (times stateTimes, until int64) {
	state, since := api.JobState_NO_STATE, int64(0)
	pass := func(to int64) {
		to = max(to, since) // hosts' clocks may differ
		if state.Waiting() || state.Started() {
			spent := to/1000 - since/1000
			times[state-api.JobState_PEND] += spent
			times[len(times)-1] += spent
		}
		since = to
	}
	for _, change := range changes {
		pass(change.Time)
		state = change.State
	}
	if !state.Finished() {
		pass(p.Style.Now.UnixMilli())
	}
	return times, since
}

func (t stateTimes) columns(width, lastWidth int) string {
	var text []byte
	for _, seconds := range t[:len(t)-1] {
		text = fmt.Appendf(text, "%-*d ", width-1, seconds)
	}
	return string(fmt.Appendf(text, "%-*d", lastWidth, t[len(t)-1]))
}

// History prints a row as bhist does.
func (p *Printer) History(r *Row) {
	if p.Form >= Brief {
		p.story(r)
	} else {
		p.tableRow(r)
	}
	p.Rows++
}

func (p *Printer) tableRow(r *Row) {
	if p.Rows == 0 {
		p.Line("Summary of time in seconds spent in various states:")
		p.Line("JOBID   USER    JOB_NAME  PEND    PSUSP   RUN     USUSP   SSUSP   UNKWN   TOTAL")
	}
	user, name := layout.Column{Width: 7, Overflow: layout.CutEnd}, layout.Column{Width: 8, Overflow: layout.CutStart}
	if p.Form == Wide {
		user.Overflow, name.Overflow = layout.Push, layout.Push
	}
	times, _ := p.times(r.Changes)
	p.Line(fmt.Sprintf("%-7s %s %-9s ", r.indexed(strconv.FormatUint(r.Job.Id, 10)), user.Append(nil, r.Job.User),
		name.Append(nil, r.Name())), times.columns(8, 10))
}
