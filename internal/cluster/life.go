package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"basalt/api"
	"basalt/internal/lsf"
)

func (s *State) submit(event *api.Submitted) error {
	indices, err := api.ToIndexList(event.Job.GetSpec().GetArray())
	if err != nil {
		return err
	}
	job := &Job{
		Job:         event.Job,
		Array:       NewArray(indices),
		script:      s.holdBlob(event.Script),
		environment: s.holdBlob(event.Environment),
		input:       s.holdBlob(event.Input),
		requestKey:  string(event.RequestKey),
		generation:  s.generation,
	}
	s.lastJob = max(s.lastJob, job.ID())
	s.jobs.Set(job.ID(), job)
	s.submissions.Set(job.requestKey, job.ID())
	s.fileByName(job)
	state := api.JobState_PEND
	if job.Spec.Hold {
		state = api.JobState_PSUSP
	}
	s.change(job, job.Array.All(), Element{}, Element{State: state, Terms: job.Job}, 0)
	return nil
}

func (s *State) start(event *api.Started) error {
	job, err := s.editJob(event.Job)
	if err != nil {
		return err
	}
	position := Position(event.Position)
	old, _ := s.ElementAt(job.ID(), position)
	if !old.State.Waiting() {
		return fmt.Errorf("job %d starts at position %d, where it is %s", job.Id, position, old.State)
	}
	s.lastRun = max(s.lastRun, RunID(event.Run.Id))
	running := Element{State: api.JobState_RUN, HasRun: true, Restarted: old.Restarted, Terms: old.Terms, Marks: suspended(old.Marks, nil), Run: event.Run}
	s.change(job, Only(position), old, running, 0)
	return nil
}

func (s *State) move(event *api.Moved, by *api.Actor, now Time) error {
	noteActor := remarking(func(marks *api.Marks) {
		switch {
		case event.To.Finished():
			marks.KilledBy = by
		case slices.Contains(event.From, api.JobState_EXIT):
			// It is requeued, and so begins afresh.
			*marks = api.Marks{Place: marks.Place, Posts: marks.Posts}
		case event.To == api.JobState_PSUSP || event.To == api.JobState_USUSP:
			marks.SuspendedBy = by
		default:
			marks.ResumedBy, marks.PreExecFailures, marks.AutomaticRequeues = by, 0, 0
		}
	})
	noteEligibility := timingEligibility(now)
	return s.changeEach(event.Elements, now, func(old Element) Element {
		if !slices.Contains(event.From, old.State) {
			return old
		}
		next := old.becomes(event.To, event.Outcome, now)
		if next.ByAdministrator = event.ByAdministrator; by != nil {
			next.Marks = noteActor(old.Marks)
		}
		if event.Suspension != nil || event.To == api.JobState_RUN {
			next.Marks = suspended(next.Marks, event.Suspension)
		}
		next.Marks = noteEligibility(old.State, next)
		return next
	})
}

func (s *State) doom(event *api.Doomed, by *api.Actor) error {
	noteActor := remarking(func(marks *api.Marks) { marks.KilledBy = by })
	return s.changeEach(event.Elements, 0, func(element Element) Element {
		if element.State.Started() {
			element.Doom = event.Doom
		}
		if element.State.Started() && event.Suspension != nil {
			element.Marks = suspended(element.Marks, event.Suspension)
		}
		if element.State.Started() && !event.Doom.Then.Waiting() {
			element.Marks = noteActor(element.Marks)
		}
		return element
	})
}

// suspended returns marks with another cause of suspension, or none.
func suspended(old *api.Marks, suspension *api.Suspension) *api.Marks {
	if old.GetSuspension() == suspension {
		return old
	}
	marks := new(*cmp.Or(old, new(api.Marks)))
	if marks.Suspension = suspension; suspension.GetCause() == api.Suspension_PREEMPTED {
		marks.Preemptions++
	}
	return marks
}

// keptSignals bounds a run's record of plain signals. Older ones have long been delivered, unless its host is away.
const keptSignals = 16

func (s *State) signal(event *api.Signalled) error {
	return s.changeEach(event.Elements, 0, func(element Element) Element {
		if !element.State.Started() {
			return element
		}
		control := &api.RunControl{Run: element.Run.Id, Action: api.RunControl_SIGNAL, Signal: event.Signal, Reason: event.Reason, Serial: 1}
		earlier := element.Signals.GetControls()
		if n := len(earlier); n > 0 {
			control.Serial, earlier = earlier[n-1].Serial+1, earlier[max(0, n+1-keptSignals):]
		}
		element.Signals = &api.Signals{Controls: append(slices.Clip(earlier), control)}
		return element
	})
}

func (s *State) end(event *api.Ended, now Time) error {
	job, err := s.editJob(event.Job)
	if err != nil {
		return err
	}
	position := Position(event.Position)
	old, _ := s.ElementAt(job.ID(), position)
	if !old.State.Started() {
		return fmt.Errorf("job %d ends at position %d, where it is %s", job.Id, position, old.State)
	}
	if host := old.Run.Shares[0].Host; event.AvoidHost && !slices.Contains(job.AvoidedHosts, host) {
		job.AvoidedHosts = append(slices.Clip(job.AvoidedHosts), host)
	}
	next := old.becomes(event.State, event.Outcome, now)
	next.Restarted, next.ByAdministrator = event.Restart, old.ByAdministrator && event.State == api.JobState_PSUSP
	if event.RetryTime != 0 || event.AutomaticRequeue {
		next.Marks = remarking(func(marks *api.Marks) {
			if marks.RetryTime = event.RetryTime; event.AutomaticRequeue {
				marks.AutomaticRequeues, marks.PreExecFailures = marks.AutomaticRequeues+1, 0
			} else {
				marks.PreExecFailures++
			}
		})(old.Marks)
	}
	s.chargeEnd(old, event.Outcome, now)
	s.change(job, Only(position), old, next, now)
	return nil
}

func (s *State) endPostExec(event *api.PostExecEnded, now Time) error {
	return s.changeEach(Of(lsf.JobID(event.Job), Only(Position(event.Position))), now, func(element Element) Element {
		if element.Outcome != nil {
			element.Outcome = new(*element.Outcome)
			element.Outcome.PostExec = event.Result
		}
		return element
	})
}

// becomes keeps only what still matters in the new state, so that elements that return to waiting are alike again.
func (e Element) becomes(state api.JobState, outcome *api.Outcome, now Time) Element {
	e.suspension = Time(e.Suspended(now).Milliseconds())
	switch {
	case state.Finished():
		return Element{State: state, HasRun: e.HasRun, Terms: e.Terms, Marks: e.Marks, Run: e.Run, Outcome: outcome, suspension: e.suspension}
	case state.Waiting():
		return Element{State: state, HasRun: e.HasRun, Restarted: e.Restarted, Terms: e.Terms, Marks: e.Marks}
	case state != api.JobState_RUN:
		e.suspension -= now
	}
	e.State = state
	return e
}

func (s *State) forget(event *api.Forgotten) error {
	for _, id := range event.Jobs {
		job, found := s.Job(lsf.JobID(id))
		if !found || !job.Finished() || job.Counts.PostRunning() > 0 {
			return fmt.Errorf("job %d is forgotten, but is not a finished job", id)
		}
		for span, element := range s.Elements(job.ID(), job.Array.All()) {
			s.count(new(Job), element, -span.Len())
		}
		s.jobs.Delete(job.ID())
		s.elements.Clear(job.ID(), job.Array.All())
		s.submissions.Delete(job.requestKey)
		s.names.Delete(namedJob{job.User, job.Spec.Name, job.ID()})
		s.finished.Delete(finishedJob{job.finishTime, job.ID()})
		s.releaseBlob(job.script)
		s.releaseBlob(job.input)
		s.releaseBlob(job.environment)
	}
	return nil
}
