package cluster

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/lsf/config"
)

// Apply changes the state by one event that happened at the given time. An error means that the event does not
// belong to this state, which is then of no further use.
func (s *State) Apply(event *api.Event, now Time) error {
	s.applying, s.now = event, max(s.now, now)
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
		return s.move(kind.Moved, event.By, now)
	case *api.Event_Doomed:
		return s.doom(kind.Doomed, event.By)
	case *api.Event_Signalled:
		return s.signal(kind.Signalled)
	case *api.Event_Ended:
		return s.end(kind.Ended, now)
	case *api.Event_PostExecEnded:
		return s.endPostExec(kind.PostExecEnded, now)
	case *api.Event_Modified:
		return s.modify(kind.Modified)
	case *api.Event_Reordered:
		return s.reorder(kind.Reordered)
	case *api.Event_Posted:
		return s.post(kind.Posted)
	case *api.Event_GroupChanged:
		s.changeGroup(kind.GroupChanged)
	case *api.Event_Restricted:
		s.restrict(kind.Restricted)
	case *api.Event_Booked:
		s.book(kind.Booked)
	case *api.Event_Attached:
		return s.attach(kind.Attached)
	case *api.Event_ShareUsage:
		s.restoreShare(kind.ShareUsage)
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

// Configured returns the event that makes these files the configuration, with the branches of #if time() that
// apply at a local time.
func Configured(files []config.File, at time.Time) *api.Event {
	var stored []*api.ConfigFile
	for _, file := range files {
		stored = append(stored, &api.ConfigFile{Name: file.Name, Text: []byte(file.Text)})
	}
	return configuredAt(stored, at)
}

func configuredAt(files []*api.ConfigFile, at time.Time) *api.Event {
	_, offset := at.Zone()
	return &api.Event{Kind: &api.Event_Configured{Configured: &api.Configured{Files: files, Time: at.UnixMilli(), UtcOffsetSeconds: int32(offset)}}}
}

func momentOf(event *api.Configured) time.Time {
	return Time(event.Time).In(time.FixedZone("", int(event.UtcOffsetSeconds)))
}

// HasConfiguration reports whether a Configured event would change nothing.
func (s *State) HasConfiguration(event *api.Event) bool {
	next := event.GetConfigured()
	holds, _ := s.Config.HoldsAt(momentOf(next))
	return holds && slices.EqualFunc(s.configured.Files, next.Files, (*api.ConfigFile).EqualVT)
}

// TimeSwitch keeps the configuration in step with #if time(). It returns the event to record now, which is nil if
// the right branches are in force, and when to ask again, which is zero for never. Ask after each reconfiguration too.
func (s *State) TimeSwitch(now Time) (event *api.Event, next Time) {
	holds, change := s.Config.HoldsAt(now.In(s.Zone))
	if !holds {
		event = configuredAt(s.configured.Files, now.In(s.Zone))
	}
	if !change.IsZero() {
		next = TimeOf(change)
	}
	return event, next
}

// ConfigFiles returns the files of the present configuration.
func (s *State) ConfigFiles() []config.File { return filesOf(s.configured) }

func filesOf(event *api.Configured) []config.File {
	var files []config.File
	for _, file := range event.GetFiles() {
		files = append(files, config.File{Name: file.Name, Text: string(file.Text)})
	}
	return files
}

func (s *State) configure(event *api.Configured) error {
	loaded, report := config.Load(filesOf(event), momentOf(event))
	if loaded == nil {
		return fmt.Errorf("the stored configuration does not load: %s", report.Errors[0])
	}
	s.configured = event
	s.adopt(loaded)
	s.changes = Changes{Elements: s.changes.Elements, Reconfigured: true}
	return nil
}
