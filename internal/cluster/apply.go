package cluster

import (
	"errors"
	"fmt"
	"slices"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// Apply changes the state by one event that happened at the given time. An error means that the event does not
// belong to this state, which is then of no further use.
func (s *State) Apply(event *api.Event, now Time) error {
	switch kind := event.Kind.(type) {
	case *api.Event_Configured:
		return s.configure(kind.Configured)
	case *api.Event_HostDescribed:
		s.describeHost(kind.HostDescribed)
	case *api.Event_Submitted:
		return s.submit(kind.Submitted)
	case *api.Event_Started:
		return s.start(kind.Started)
	case *api.Event_Moved:
		return s.move(kind.Moved, now)
	case *api.Event_Doomed:
		return s.doom(kind.Doomed)
	case *api.Event_Signalled:
		return s.signal(kind.Signalled)
	case *api.Event_Ended:
		return s.end(kind.Ended, now)
	case *api.Event_Forgotten:
		return s.forget(kind.Forgotten)
	case *api.Event_Receipt:
		s.receipts.Set(string(kind.Receipt.RequestKey), kind.Receipt)
	case *api.Event_ReceiptsExpired:
		for _, key := range s.receiptsBefore(Time(kind.ReceiptsExpired.BeforeTime)) {
			s.receipts.Delete(key)
		}
	default:
		return errors.New("an event is of a kind that this version of Basalt does not know")
	}
	return nil
}

// Configured returns the event that makes these files the configuration.
func Configured(files []config.File) *api.Event {
	configured := new(api.Configured)
	for _, file := range files {
		configured.Files = append(configured.Files, &api.ConfigFile{Name: file.Name, Text: []byte(file.Text)})
	}
	return &api.Event{Kind: &api.Event_Configured{Configured: configured}}
}

// HasConfiguration reports whether a Configured event would change nothing.
func (s *State) HasConfiguration(event *api.Event) bool {
	return s.configured.EqualVT(event.GetConfigured())
}

func (s *State) configure(event *api.Configured) error {
	var files []config.File
	for _, file := range event.Files {
		files = append(files, config.File{Name: file.Name, Text: string(file.Text)})
	}
	loaded, report := config.Load(files)
	if loaded == nil {
		return fmt.Errorf("the stored configuration does not load: %s", report.Errors[0])
	}
	s.configured = event
	s.rebuildHosts(loaded)
	s.changes.Hosts, s.changes.Pools, s.changes.Reconfigured = nil, nil, true
	return nil
}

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
		requestKey:  string(event.RequestKey),
		generation:  s.generation,
	}
	s.lastJob = max(s.lastJob, job.ID())
	s.jobs.Set(job.ID(), job)
	s.submissions.Set(job.requestKey, job.ID())
	if job.Spec.Name != "" {
		s.names.Set(namedJob{job.User, job.Spec.Name, job.ID()})
	}
	state := api.JobState_PEND
	if job.Spec.Hold {
		state = api.JobState_PSUSP
	}
	s.change(job, job.Array.All(), Element{}, Element{State: state}, 0)
	return nil
}

func (s *State) start(event *api.Started) error {
	job, err := s.editJob(event.Job)
	if err != nil {
		return err
	}
	position := Position(event.Position)
	old, _ := s.ElementAt(job.ID(), position)
	if old.State != api.JobState_PEND {
		return fmt.Errorf("job %d starts at position %d, where it is %s", job.Id, position, old.State)
	}
	s.lastRun = max(s.lastRun, RunID(event.Run.Id))
	running := Element{State: api.JobState_RUN, HasRun: true, Restarted: old.Restarted, Run: event.Run}
	s.change(job, Only(position), old, running, 0)
	return nil
}

func (s *State) move(event *api.Moved, now Time) error {
	return s.changeEach(event.Elements, now, func(old Element) Element {
		if !slices.Contains(event.From, old.State) {
			return old
		}
		next := old.becomes(event.To, event.Outcome, now)
		next.ByAdministrator = event.ByAdministrator
		return next
	})
}

func (s *State) doom(event *api.Doomed) error {
	return s.changeEach(event.Elements, 0, func(element Element) Element {
		if element.State.Started() {
			element.Doom = event.Doom
		}
		return element
	})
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
	s.change(job, Only(position), old, next, now)
	return nil
}

// becomes keeps only what still matters in the new state, so that elements that return to waiting are alike again.
func (e Element) becomes(state api.JobState, outcome *api.Outcome, now Time) Element {
	e.suspension = Time(e.Suspended(now).Milliseconds())
	switch {
	case state.Finished():
		return Element{State: state, HasRun: e.HasRun, Run: e.Run, Outcome: outcome, suspension: e.suspension}
	case state.Waiting():
		return Element{State: state, HasRun: e.HasRun, Restarted: e.Restarted}
	case state != api.JobState_RUN:
		e.suspension -= now
	}
	e.State = state
	return e
}

func (s *State) forget(event *api.Forgotten) error {
	for _, id := range event.Jobs {
		job, found := s.Job(lsf.JobID(id))
		if !found || !job.Finished() {
			return fmt.Errorf("job %d is forgotten, but is not a finished job", id)
		}
		s.jobs.Delete(job.ID())
		s.elements.Clear(job.ID(), job.Array.All())
		s.submissions.Delete(job.requestKey)
		s.names.Delete(namedJob{job.User, job.Spec.Name, job.ID()})
		s.finished.Delete(finishedJob{job.finishTime, job.ID()})
		s.releaseBlob(job.script)
		s.releaseBlob(job.environment)
	}
	return nil
}
