package cluster

import (
	"errors"
	"fmt"
	"iter"

	"basalt/api"
	"basalt/internal/lsf"
)

// snapshotFormat rises when an older Basalt could misread a snapshot.
const snapshotFormat = 1

// Snapshot yields the records from which Restore rebuilds the state.
func (s *State) Snapshot() iter.Seq[*api.SnapshotRecord] {
	return func(yield func(*api.SnapshotRecord) bool) {
		header := &api.SnapshotHeader{
			Format: snapshotFormat, LastEntry: s.LastEntry, LastJob: uint64(s.lastJob), LastRun: uint64(s.lastRun),
		}
		if !yield(&api.SnapshotRecord{Header: header}) {
			return
		}
		for _, event := range s.standingEvents() {
			if !yield(&api.SnapshotRecord{Event: event}) {
				return
			}
		}
		saved := make(savedBlobs)
		for job := range s.Jobs() {
			if !s.saveJob(job, saved, yield) {
				return
			}
		}
		yield(&api.SnapshotRecord{End: true})
	}
}

// standingEvents are those whose effect is simply to be kept.
func (s *State) standingEvents() []*api.Event {
	var events []*api.Event
	for host, facts := range s.facts.Scan {
		described := &api.HostDescribed{Host: host, Facts: facts}
		events = append(events, &api.Event{Kind: &api.Event_HostDescribed{HostDescribed: described}})
	}
	if s.configured != nil {
		events = append(events, &api.Event{Kind: &api.Event_Configured{Configured: s.configured}})
	}
	for _, receipt := range s.receipts.Scan {
		events = append(events, &api.Event{Kind: &api.Event_Receipt{Receipt: receipt}})
	}
	return events
}

type savedBlobs map[*blob]bool

func (saved savedBlobs) once(b *blob) *api.Blob {
	if b == nil {
		return nil
	}
	record := &api.Blob{Digest: []byte(b.digest)}
	if !saved[b] {
		saved[b], record.Content = true, b.content
	}
	return record
}

func (s *State) saveJob(job *Job, saved savedBlobs, yield func(*api.SnapshotRecord) bool) bool {
	submitted := &api.Submitted{
		Job: job.Job, RequestKey: []byte(job.requestKey),
		Script: saved.once(job.script), Environment: saved.once(job.environment),
	}
	if !yield(&api.SnapshotRecord{Event: &api.Event{Kind: &api.Event_Submitted{Submitted: submitted}}}) {
		return false
	}
	for span, e := range s.Elements(job.ID(), job.Array.All()) {
		elements := &api.SavedElements{
			Elements: span.Of(job.ID()), State: e.State, ByAdministrator: e.ByAdministrator, HasRun: e.HasRun,
			Restarted: e.Restarted, Run: e.Run, Doom: e.Doom, Signals: e.Signals, Outcome: e.Outcome, Suspension: int64(e.suspension),
			JobFinishTime: int64(job.finishTime),
		}
		if !yield(&api.SnapshotRecord{Elements: elements}) {
			return false
		}
	}
	return job.AvoidedHosts == nil ||
		yield(&api.SnapshotRecord{Job: &api.SavedJob{Id: job.Id, AvoidedHosts: job.AvoidedHosts}})
}

// Of names the span's elements of a job in an event.
func (s Span) Of(job lsf.JobID) *api.Elements {
	return &api.Elements{Job: uint64(job), Bounds: []uint32{uint32(s.From), uint32(s.To)}}
}

// Restore rebuilds a state from the records that read fills in, one a call.
func Restore(read func(*api.SnapshotRecord) error) (*State, error) {
	s := New()
	for first := true; ; first = false {
		record := new(api.SnapshotRecord)
		if err := read(record); err != nil {
			return nil, err
		}
		if format := record.Header.GetFormat(); first && format != snapshotFormat {
			return nil, fmt.Errorf("the snapshot has format %d, and this version of Basalt reads %d", format, snapshotFormat)
		}
		if record.End {
			return s, nil
		}
		if err := s.restore(record); err != nil {
			return nil, err
		}
		s.TakeChanges()
	}
}

func (s *State) restore(record *api.SnapshotRecord) error {
	switch {
	case record.Header != nil:
		header := record.Header
		s.LastEntry, s.lastJob, s.lastRun = header.LastEntry, lsf.JobID(header.LastJob), RunID(header.LastRun)
		return nil
	case record.Event != nil:
		return s.Apply(record.Event, 0)
	case record.Elements != nil:
		e := record.Elements
		return s.changeEach(e.Elements, Time(e.JobFinishTime), func(Element) Element {
			return Element{e.State, e.ByAdministrator, e.HasRun, e.Restarted, e.Run, e.Doom, e.Signals, e.Outcome, Time(e.Suspension)}
		})
	case record.Job != nil:
		job, err := s.editJob(record.Job.Id)
		if err == nil {
			job.AvoidedHosts = record.Job.AvoidedHosts
		}
		return err
	}
	return errors.New("the snapshot has a record that this version of Basalt does not know")
}
