package cluster

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"basalt/api"
	"basalt/internal/lsf"
)

// snapshotFormat rises when an older Basalt could misread a snapshot.
const snapshotFormat = 1

// Snapshot yields the records from which Restore rebuilds the state.
func (s *State) Snapshot() iter.Seq[*api.SnapshotRecord] {
	return func(yield func(*api.SnapshotRecord) bool) {
		header := &api.SnapshotHeader{
			Format: snapshotFormat, LastEntry: s.LastEntry, LastJob: uint64(s.lastJob), LastRun: uint64(s.lastRun), LastBooking: s.lastBooking,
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
	for _, group := range s.groups.Scan {
		events = append(events, &api.Event{Kind: &api.Event_GroupChanged{GroupChanged: &api.GroupChanged{Group: group}}})
	}
	for _, restriction := range s.restrictions.Scan {
		events = append(events, &api.Event{Kind: &api.Event_Restricted{Restricted: &api.Restricted{Restriction: restriction}}})
	}
	if s.configured != nil {
		events = append(events, &api.Event{Kind: &api.Event_Configured{Configured: s.configured}})
	}
	for _, booking := range s.bookings {
		events = append(events, &api.Event{Kind: &api.Event_Booked{Booked: &api.Booked{Booking: booking.Booking}}})
	}
	for usage := range s.pastShares {
		events = append(events, &api.Event{Kind: &api.Event_ShareUsage{ShareUsage: usage}})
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
		Script: saved.once(job.script), Environment: saved.once(job.environment), Input: saved.once(job.input),
	}
	if !yield(&api.SnapshotRecord{Event: &api.Event{Kind: &api.Event_Submitted{Submitted: submitted}}}) {
		return false
	}
	revisions := []uint32{job.Revision}
	for span, e := range s.Elements(job.ID(), job.Array.All()) {
		elements := &api.SavedElements{
			Elements: Of(job.ID(), span), State: e.State, ByAdministrator: e.ByAdministrator, HasRun: e.HasRun,
			Restarted: e.Restarted, Run: e.Run, Doom: e.Doom, Signals: e.Signals, Outcome: e.Outcome, Suspension: int64(e.suspension),
			JobFinishTime: int64(job.finishTime), Marks: e.Marks, Revision: e.Terms.Revision,
		}
		if i, saved := slices.BinarySearch(revisions, elements.Revision); !saved {
			elements.Terms, revisions = e.Terms, slices.Insert(revisions, i, elements.Revision)
		}
		if !yield(&api.SnapshotRecord{Elements: elements}) {
			return false
		}
	}
	return job.AvoidedHosts == nil && job.lastRevision == 0 ||
		yield(&api.SnapshotRecord{Job: &api.SavedJob{Id: job.Id, AvoidedHosts: job.AvoidedHosts, LastRevision: job.lastRevision}})
}

// Restore rebuilds a state from the records that read fills in, one a call.
func Restore(read func(*api.SnapshotRecord) error) (*State, error) {
	s, revisions := New(), make(map[uint32]*api.Job)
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
		if err := s.restore(record, revisions); err != nil {
			return nil, err
		}
		s.changes, s.transitions = Changes{}, nil
	}
}

// restore keeps in revisions the terms of the job whose elements it is being given.
func (s *State) restore(record *api.SnapshotRecord, revisions map[uint32]*api.Job) error {
	switch {
	case record.Header != nil:
		header := record.Header
		s.LastEntry, s.lastJob, s.lastRun, s.lastBooking = header.LastEntry, lsf.JobID(header.LastJob), RunID(header.LastRun), header.LastBooking
		return nil
	case record.Event != nil:
		if terms := record.Event.GetSubmitted().GetJob(); terms != nil {
			revisions[terms.Revision] = terms
		}
		return s.Apply(record.Event, 0)
	case record.Elements != nil:
		e := record.Elements
		if e.Terms != nil {
			revisions[e.Revision] = e.Terms
		}
		return s.changeEach(e.Elements, Time(e.JobFinishTime), func(Element) Element {
			return Element{e.State, e.ByAdministrator, e.HasRun, e.Restarted, revisions[e.Revision], e.Marks, e.Run, e.Doom, e.Signals, e.Outcome, Time(e.Suspension)}
		})
	case record.Job != nil:
		job, err := s.editJob(record.Job.Id)
		if err == nil {
			job.AvoidedHosts, job.lastRevision = record.Job.AvoidedHosts, record.Job.LastRevision
		}
		return err
	}
	return errors.New("the snapshot has a record that this version of Basalt does not know")
}
