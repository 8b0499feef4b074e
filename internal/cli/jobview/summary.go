package jobview

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/cli/layout"
)

// summary is a Listing that counts, and prints at the end. It is one row, even of nothing.
type summary struct {
	count        func(*api.Job, *api.ElementRecord)
	reset, print func()
	notFound     []*api.JobRef
}

func (s *summary) Add(record *api.JobRecord) {
	if record.NotFound != nil {
		s.notFound = append(s.notFound, record.NotFound)
	}
	for _, element := range record.Elements {
		s.count(record.Job, element)
	}
}

func (s *summary) Restart() {
	s.reset()
	s.notFound = nil
}

func (s *summary) Finish() (Tally, error) {
	s.print()
	return Tally{Rows: 1, NotFound: s.notFound}, nil
}

// SlotSummary is the table of bjobs -sum.
func SlotSummary(out *bufio.Writer, style *Style) Listing {
	const line = "%-10v %-11v %-10v %-10v %-10v %-9v %-9v\n"
	inState := map[api.JobState]uint64{}
	return &summary{
		count: func(job *api.Job, element *api.ElementRecord) {
			inState[element.State] += size(element) * uint64(cmp.Or(slots(element.Run), job.MinTasks))
		},
		reset: func() { clear(inState) },
		print: func() {
			if !style.NoHeader {
				fmt.Fprintf(out, line, "RUN", "SSUSP", "USUSP", "UNKNOWN", "PEND", "FWD_PEND", "PSUSP")
			}
			fmt.Fprintf(out, line, inState[api.JobState_RUN], inState[api.JobState_SSUSP], inState[api.JobState_USUSP], 0,
				inState[api.JobState_PEND], 0, inState[api.JobState_PSUSP])
		},
	}
}

const hostReasonsTitle = "Individual host based reasons"

// reasonCounts is how many jobs wait for each reason, and how often a job has met each reason on a host.
type reasonCounts struct {
	total       uint64
	jobs, hosts map[string]uint64
}

// ReasonSummary is the report of bjobs -psum.
func ReasonSummary(out *bufio.Writer, style *Style, cluster string) Listing {
	var counts reasonCounts
	reset := func() { counts = reasonCounts{jobs: map[string]uint64{}, hosts: map[string]uint64{}} }
	reset()
	return &summary{
		count: func(_ *api.Job, element *api.ElementRecord) { counts.add(element, style.Level) },
		reset: reset,
		print: func() { counts.write(layout.Report{Out: out}, style.Now, cluster) },
	}
}

func (c *reasonCounts) add(element *api.ElementRecord, level ReasonLevel) {
	if !element.State.Waiting() {
		return
	}
	jobs, aboutHosts := size(element), false
	c.total += jobs
	for _, reason := range level.reasons(element) {
		if kindOf(reason) == ofJob {
			c.jobs[reason.Text] += jobs
		} else {
			c.hosts[reason.Text] += jobs * uint64(reason.HostCount)
			aboutHosts = true
		}
	}
	if aboutHosts {
		c.jobs[hostReasonsTitle] += jobs
	}
}

func (c *reasonCounts) write(report layout.Report, now time.Time, cluster string) {
	commonestFirst := func(counts map[string]uint64, unit string) {
		for _, text := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
			return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
		}) {
			report.Line(fmt.Sprintf("    %-63s %3d %s", text+":", counts[text], unit))
		}
	}
	report.Line("Pending reason summary: published ", now.Format(time.ANSIC))
	report.Line(fmt.Sprintf("Summarizing %d pending jobs in cluster (%s):", c.total, cluster))
	commonestFirst(c.jobs, "jobs")
	if len(c.hosts) > 0 {
		report.Section(hostReasonsTitle)
		commonestFirst(c.hosts, "occurrences")
	}
}
