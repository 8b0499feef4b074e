package replay

import (
	"cmp"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/sim/trace"
)

// Baselines schedules the jobs that ran in s as the textbooks do, on as many slots, and adds what the trace recorded.
// They count slots and nothing else, and share no code with the scheduler.
func Baselines(s *Schedule) []*Schedule {
	baselines := []*Schedule{textbook("first come, first served", s, false), textbook("EASY backfill", s, true)}
	recorded := sameJobs("as recorded", s)
	for i := range recorded.Fates {
		fate := &recorded.Fates[i]
		if fate.Waited == trace.Unknown {
			return baselines
		}
		fate.Served = fate.Ran
		fate.begin(cluster.TimeOf(fate.Arrival).Add(fate.Waited))
	}
	return append(baselines, recorded)
}

func sameJobs(name string, s *Schedule) *Schedule {
	same := &Schedule{Name: name, Hosts: s.Hosts, Slots: s.Slots}
	for _, fate := range s.Fates {
		if fate.End != 0 && fate.Tasks <= s.Slots {
			same.Fates = append(same.Fates, Fate{Job: fate.Job, Queue: fate.Queue, Served: fate.Served})
		}
	}
	return same
}

func (f *Fate) begin(now cluster.Time) { f.Start, f.End = now, now.Add(f.Served) }

// promisedEnd is when a job that starts at a time should be gone, by what its owner said.
func (f *Fate) promisedEnd(start cluster.Time) cluster.Time {
	if said := cmp.Or(f.Estimate, f.Limit); said > 0 {
		return start.Add(said)
	}
	return cluster.Never
}

// machine is a number of slots and one line of jobs.
type machine struct {
	now           cluster.Time
	free          int
	line, running []*Fate
}

func textbook(name string, s *Schedule, backfills bool) *Schedule {
	result := sameJobs(name, s)
	m := &machine{free: s.Slots}
	for coming := result.Fates; len(coming)+len(m.line) > 0; {
		if m.now = cluster.Never; len(coming) > 0 {
			m.now = cluster.TimeOf(coming[0].Arrival)
		}
		m.endNext()
		for ; len(coming) > 0 && cluster.TimeOf(coming[0].Arrival) == m.now; coming = coming[1:] {
			m.line = append(m.line, &coming[0])
		}
		for ; len(m.line) > 0 && m.line[0].Tasks <= m.free; m.line = m.line[1:] {
			m.start(m.line[0])
		}
		if backfills && len(m.line) > 1 && m.free > 0 {
			m.backfill()
		}
	}
	return result
}

// endNext turns the clock back to the first end, if that is earlier, and takes off the jobs that have ended.
func (m *machine) endNext() {
	for _, job := range m.running {
		m.now = min(m.now, job.End)
	}
	m.running = slices.DeleteFunc(m.running, func(job *Fate) bool {
		if job.End == m.now {
			m.free += job.Tasks
		}
		return job.End == m.now
	})
}

func (m *machine) start(job *Fate) {
	job.begin(m.now)
	m.free, m.running = m.free-job.Tasks, append(m.running, job)
}

// backfill starts, in order, the jobs that end before the first in line can start, or use only slots that it leaves.
func (m *machine) backfill() {
	slices.SortStableFunc(m.running, func(a, b *Fate) int { return cmp.Compare(a.promisedEnd(a.Start), b.promisedEnd(b.Start)) })
	shadow, extra := m.now, m.free-m.line[0].Tasks
	for _, job := range m.running {
		end := job.promisedEnd(job.Start)
		if extra >= 0 && (end > shadow || end == cluster.Never) {
			break
		}
		shadow, extra = max(shadow, end), extra+job.Tasks
	}
	m.line = slices.DeleteFunc(m.line, func(job *Fate) bool {
		end := job.promisedEnd(m.now)
		inTime := end <= shadow && end != cluster.Never
		if job.Tasks > m.free || !inTime && job.Tasks > extra {
			return false
		}
		if m.start(job); !inTime {
			extra -= job.Tasks
		}
		return true
	})
}
