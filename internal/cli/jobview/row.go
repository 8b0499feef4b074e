// Package jobview prints job records in each of the forms that bjobs has. A form prints or counts records as they
// arrive and keeps none, except that JSON, which starts with a count, spools them.
package jobview

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
)

// Style is what a listing depends on besides the records.
type Style struct {
	Now         time.Time // dates are shown in its zone
	IDWidth     int
	ShortHosts  bool // "4*host"
	TaskWording bool // "Task(s)", not "Processors"
	NoHeader    bool
	Reasons     bool // under each row of a table; with host names in a long report
	Level       ReasonLevel
	HMS         bool   // the durations of -o are hh:mm:ss
	User, Home  string // the caller's
}

// row is one job, or one element of an array.
type row struct {
	style   *Style
	record  *api.JobRecord
	job     *api.Job
	element *api.ElementRecord // nil in an array summary
	index   lsf.Index
}

// rows spells out a record's index ranges. The row that it yields is reused.
func rows(style *Style, record *api.JobRecord) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		r := &row{style: style, record: record, job: record.Job}
		if record.Counts != nil && len(record.Elements) == 0 {
			yield(r)
		}
		for _, r.element = range record.Elements {
			indices := r.element.Indices
			step := uint64(max(indices.GetStep(), 1))
			for index := uint64(indices.GetStart()); index <= uint64(indices.GetEnd()); index += step {
				if r.index = lsf.Index(index); !yield(r) {
					return
				}
			}
		}
	}
}

// size is how many rows an element record stands for.
func size(element *api.ElementRecord) uint64 {
	indices := element.Indices
	return uint64((indices.GetEnd()-indices.GetStart())/max(indices.GetStep(), 1)) + 1
}

func (r *row) id() string { return strconv.FormatUint(r.job.Id, 10) }

func (r *row) indexText() string { return strconv.Itoa(int(r.index)) }

// indexed adds "[3]" for an element of an array.
func (r *row) indexed(text string) string {
	if r.index == 0 {
		return text
	}
	return text + "[" + r.indexText() + "]"
}

func (r *row) name() string {
	if name := r.job.Spec.GetName(); name != "" {
		return r.indexed(name)
	}
	return r.indexed(r.record.Command)
}

// path fills in %J and %I.
func (r *row) path(pattern string) string {
	return strings.ReplaceAll(strings.ReplaceAll(pattern, "%J", r.id()), "%I", r.indexText())
}

func (r *row) hosts() []string { return r.element.Run.TaskHosts(r.style.ShortHosts) }

func (r *row) slotHosts() []string { return r.element.Run.SlotHosts(r.style.ShortHosts) }

func (r *row) slots() uint32 { return slots(r.element.Run) }

func (r *row) usage() *api.Usage {
	if usage := r.element.Outcome.GetUsage(); usage != nil {
		return usage
	}
	return r.element.Usage
}

func (r *row) whereabouts() *api.Whereabouts {
	if whereabouts := r.element.Outcome.GetWhereabouts(); whereabouts != nil {
		return whereabouts
	}
	return r.element.Whereabouts
}

func (r *row) cpuTime() time.Duration {
	return time.Duration(r.usage().GetCpuMillis()) * time.Millisecond
}

// end is when the job finished, or now.
func (r *row) end() time.Time {
	if outcome := r.element.Outcome; outcome != nil {
		return r.time(outcome.FinishTime)
	}
	return r.style.Now
}

func (r *row) runTime() time.Duration {
	if r.element.Run == nil {
		return 0
	}
	return max(r.end().Sub(r.time(r.element.Run.StartTime+r.element.SuspendedMillis)), 0)
}

func (r *row) time(millis int64) time.Time { return time.UnixMilli(millis).In(r.style.Now.Location()) }

// date is the form for tables. It is empty for a time that is not set.
func (r *row) date(millis int64) string {
	if millis == 0 {
		return ""
	}
	return r.time(millis).Format("Jan _2 15:04")
}

func count(n uint32) string { return strconv.FormatUint(uint64(n), 10) }

func decimal(value float64, places int) string { return strconv.FormatFloat(value, 'f', places, 64) }

func pids(usage *api.Usage) []string {
	var texts []string
	for _, pid := range usage.GetPids() {
		texts = append(texts, strconv.Itoa(int(pid)))
	}
	return texts
}

// RefText is a job as LSF's messages name it: "12" or "12[1-5:2]".
func RefText(ref *api.JobRef) string {
	id := strconv.FormatUint(ref.GetId(), 10)
	if len(ref.GetIndices()) == 0 {
		return id
	}
	return id + "[" + indexList(ref.Indices) + "]"
}

func indexList(ranges []*api.IndexRange) string {
	list := make(lsf.IndexList, len(ranges))
	for i, r := range ranges {
		list[i] = lsf.IndexRange{Start: lsf.Index(r.Start), End: lsf.Index(r.End), Step: lsf.Index(r.Step)}
	}
	return list.String()
}

// NotFound is LSF's message for a job that does not exist.
func NotFound(job string) string { return "Job <" + job + "> is not found" }
