package cluster

import (
	"cmp"
	"iter"
	"math"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
)

// Job is an accepted job or a whole array. The conditions of its elements are kept apart, by span.
type Job struct {
	// Job is its terms as a whole. Elements that were modified apart have their own.
	*api.Job
	Array  Array
	Counts Counts // of its elements
	// AvoidedHosts could not enter its working directory.
	AvoidedHosts []string

	script, environment, input *blob
	lastRevision               uint32
	requestKey                 string
	finishTime                 Time // when its last element ended, once all have
	generation                 generation
}

// ID returns the job's ID.
func (j *Job) ID() lsf.JobID { return lsf.JobID(j.Id) }

// Finished reports whether every element has ended.
func (j *Job) Finished() bool { return j.Counts.Finished() == j.Counts.Total() }

// FinishTime is when its last element ended, or zero.
func (j *Job) FinishTime() Time { return j.finishTime }

// Script is the spooled script, if the job is one.
func (j *Job) Script() []byte { return j.script.text() }

// Environment is the submitter's variables.
func (j *Job) Environment() []byte { return j.environment.text() }

// Input is the copy of the file that -is named.
func (j *Job) Input() []byte { return j.input.text() }

// NextRevision numbers the job's next terms.
func (j *Job) NextRevision() uint32 { return j.lastRevision + 1 }

// Element is the condition of one element, or of several that are alike.
type Element struct {
	State           api.JobState
	ByAdministrator bool // who suspended it
	HasRun          bool // it has started before, and so its dependency has been met
	Restarted       bool // it is to run again because its host failed
	Terms           *api.Job
	Marks           *api.Marks // nil for most
	Run             *api.Run
	Doom            *api.Doom // set while it is being killed
	Signals         *api.Signals
	Outcome         *api.Outcome
	// suspension is the milliseconds that its run has spent suspended, less the start time of a suspension that lasts.
	suspension Time
}

// Place is where the element stands among the jobs of its priority.
func (e Element) Place() Place {
	if place := e.Marks.GetPlace(); place != nil {
		return Place{place.Turn, place.Tie}
	}
	return Place{Turn: e.Terms.Id}
}

// Place is a place in line.
type Place struct {
	Turn uint64
	Tie  int64
}

// Compare puts the earlier first.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Turn, other.Turn), cmp.Compare(p.Tie, other.Tie))
}

// Active reports whether the element has processes on its host: its command's, or those of its post-exec.
func (e Element) Active() bool {
	return e.State.Started() || e.Outcome.GetPostExec() == api.PostExec_POST_RUNNING
}

// Yields reports whether the element was suspended, or is being killed, to let another job have its slots.
func (e Element) Yields() bool {
	cause := e.Marks.GetSuspension().GetCause()
	return cause == api.Suspension_PREEMPTED || cause == api.Suspension_RESERVATION
}

// Suspended is how much of its run the element has spent suspended.
func (e Element) Suspended(now Time) time.Duration {
	if e.State.Started() && e.State != api.JobState_RUN {
		e.suspension += now
	}
	return time.Duration(max(e.suspension, 0)) * time.Millisecond
}

// Job finds a job that has not been forgotten.
func (s *State) Job(id lsf.JobID) (*Job, bool) { return s.jobs.Get(id) }

// Jobs yields every job, oldest first.
func (s *State) Jobs() iter.Seq[*Job] { return s.JobsFrom(0) }

// JobsFrom yields the jobs from an ID on, oldest first.
func (s *State) JobsFrom(first lsf.JobID) iter.Seq[*Job] {
	return func(yield func(*Job) bool) {
		s.jobs.Ascend(first, func(_ lsf.JobID, job *Job) bool { return yield(job) })
	}
}

// JobsBackward yields every job, newest first.
func (s *State) JobsBackward() iter.Seq[*Job] {
	return func(yield func(*Job) bool) {
		s.jobs.Reverse(func(_ lsf.JobID, job *Job) bool { return yield(job) })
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

// JobOf is the job that has these terms.
func JobOf(terms *api.Job) lsf.JobID { return lsf.JobID(terms.Id) }
