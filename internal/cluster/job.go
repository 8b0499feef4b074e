package cluster

import (
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
)

// Job is an accepted job or a whole array. The conditions of its elements are kept apart, by span.
type Job struct {
	*api.Job
	Array  Array
	Counts Counts // of its elements
	// AvoidedHosts could not enter its working directory.
	AvoidedHosts []string

	script, environment *blob
	requestKey          string
	finishTime          Time // when its last element ended, once all have
	generation          generation
}

// ID returns the job's ID.
func (j *Job) ID() lsf.JobID { return lsf.JobID(j.Id) }

// Finished reports whether every element has ended.
func (j *Job) Finished() bool { return j.Counts.Finished() == j.Counts.Total() }

// Script is the spooled script, if the job is one.
func (j *Job) Script() []byte { return j.script.text() }

// Environment is the submitter's variables.
func (j *Job) Environment() []byte { return j.environment.text() }

// Element is the condition of one element, or of several that are alike.
type Element struct {
	State           api.JobState
	ByAdministrator bool // who suspended it
	HasRun          bool // it has started before, and so its dependency has been met
	Restarted       bool // it is to run again because its host failed
	Run             *api.Run
	Doom            *api.Doom // set while it is being killed
	Signals         *api.Signals
	Outcome         *api.Outcome
	// suspension is the milliseconds that its run has spent suspended, less the start time of a suspension that lasts.
	suspension Time
}

// Suspended is how much of its run the element has spent suspended.
func (e Element) Suspended(now Time) time.Duration {
	if e.State.Started() && e.State != api.JobState_RUN {
		e.suspension += now
	}
	return time.Duration(max(e.suspension, 0)) * time.Millisecond
}

// Counts is a number for each state.
type Counts [api.JobState_EXIT + 1]int

// Waiting counts PEND and PSUSP.
func (c *Counts) Waiting() int { return c[api.JobState_PEND] + c[api.JobState_PSUSP] }

// Started counts the states that have processes.
func (c *Counts) Started() int {
	return c[api.JobState_RUN] + c[api.JobState_USUSP] + c[api.JobState_SSUSP]
}

// Finished counts DONE and EXIT.
func (c *Counts) Finished() int { return c[api.JobState_DONE] + c[api.JobState_EXIT] }

// Any reports whether any of the states has a count.
func (c *Counts) Any(states []api.JobState) bool {
	for state, n := range c {
		if n > 0 && slices.Contains(states, api.JobState(state)) {
			return true
		}
	}
	return false
}

// Total counts all states.
func (c *Counts) Total() int { return c.Waiting() + c.Started() + c.Finished() }

// QueueCounts is the unfinished work of a queue.
type QueueCounts struct {
	Tasks       Counts
	WaitingJobs int
}

// Job finds a job that has not been forgotten.
func (s *State) Job(id lsf.JobID) (*Job, bool) { return s.jobs.Get(id) }

// Jobs yields every job, oldest first.
func (s *State) Jobs() iter.Seq[*Job] {
	return func(yield func(*Job) bool) {
		s.jobs.Scan(func(_ lsf.JobID, job *Job) bool { return yield(job) })
	}
}

// NextJobID is the ID that the next submission takes.
func (s *State) NextJobID() lsf.JobID { return s.lastJob + 1 }

// Submission finds the job that a request made.
func (s *State) Submission(requestKey []byte) (*Job, bool) {
	id, _ := s.submissions.Get(string(requestKey))
	return s.Job(id)
}

// Elements yields the conditions of a span of a job's elements.
func (s *State) Elements(job lsf.JobID, span Span) iter.Seq2[Span, Element] {
	return s.elements.Within(job, span)
}

// ElementAt returns one element's condition, and the first position after it that may differ.
func (s *State) ElementAt(job lsf.JobID, p Position) (Element, Position) {
	span, element, _ := s.elements.First(job, Span{p, math.MaxUint32})
	return element, span.To
}

// QueueCounts returns the unfinished work of a queue.
func (s *State) QueueCounts(queue string) QueueCounts {
	if counts, found := s.queues.Get(queue); found {
		return *counts
	}
	return QueueCounts{}
}

type namedJob struct {
	user, name string
	id         lsf.JobID
}

func (a namedJob) less(b namedJob) bool {
	if a.user != b.user {
		return a.user < b.user
	}
	return a.name < b.name || a.name == b.name && a.id < b.id
}

// JobsNamed yields a user's jobs whose -J name is, or starts with, the given one.
func (s *State) JobsNamed(user, name string, prefix bool) iter.Seq[lsf.JobID] {
	return func(yield func(lsf.JobID) bool) {
		s.names.Ascend(namedJob{user: user, name: name}, func(job namedJob) bool {
			return job.user == user && (job.name == name || prefix && strings.HasPrefix(job.name, name)) && yield(job.id)
		})
	}
}

// LastJobNamed finds a user's newest job of a name.
func (s *State) LastJobNamed(user, name string) (id lsf.JobID, found bool) {
	s.names.Descend(namedJob{user, name, math.MaxUint64}, func(job namedJob) bool {
		id, found = job.id, job.user == user && job.name == name
		return false
	})
	return id, found
}

type finishedJob struct {
	time Time
	id   lsf.JobID
}

func (a finishedJob) less(b finishedJob) bool {
	return a.time < b.time || a.time == b.time && a.id < b.id
}

// FinishedJobs yields the finished jobs in the order, and with the time, of their ends.
func (s *State) FinishedJobs() iter.Seq2[lsf.JobID, Time] {
	return func(yield func(lsf.JobID, Time) bool) {
		s.finished.Scan(func(job finishedJob) bool { return yield(job.id, job.time) })
	}
}
