package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/raft"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/wire"
)

var errOvertaken = errors.New("another leader has changed the state")

// Index is an entry's place in the log.
type Index uint64

// Recorder follows the committed entries, which a restart repeats. Only Flush may block, or be called while another
// of its methods runs.
type Recorder interface {
	// Record takes an entry's transitions from the state that it gave, and does not keep that state.
	Record(Index, cluster.Time, *cluster.State)
	// Restored stands for all entries up to a snapshot.
	Restored(Index, *cluster.State)
	// Published is the view after the entries so far.
	Published(*cluster.State)
	// Flush returns once the entries so far are no longer needed.
	Flush() error
}

// machine is Raft's state machine. It turns committed entries into published views.
type machine struct {
	view     atomic.Pointer[cluster.State]
	damage   chan error
	recorder Recorder

	mu       sync.Mutex // held to fork or replace the view
	expected expectation
	failure  error
	applied  Index
}

// expectation is the leader's own entry, whose result it has worked out already.
type expectation struct {
	data  []byte
	entry *api.Entry
	view  *cluster.State
}

func newMachine(recorder Recorder) *machine {
	m := &machine{damage: make(chan error, 1), recorder: recorder}
	m.view.Store(cluster.New())
	return m
}

func (m *machine) fork() (*cluster.State, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.view.Load().Fork(), m.failure
}

func (m *machine) expect(data []byte, entry *api.Entry, view *cluster.State) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.expected = expectation{data, entry, view}
}

// refresh publishes a view that differs from the present one in nothing durable.
func (m *machine) refresh(view *cluster.State) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !view.LastEntry.EqualVT(m.view.Load().LastEntry) {
		return errOvertaken
	}
	m.view.Store(view)
	return nil
}

func (m *machine) Apply(log *raft.Log) any { return m.ApplyBatch([]*raft.Log{log})[0] }

func (m *machine) ApplyBatch(logs []*raft.Log) []any {
	m.mu.Lock()
	defer m.mu.Unlock()
	state, forked := m.view.Load(), false
	for _, log := range logs {
		if log.Type != raft.LogCommand || m.failure != nil {
			continue
		}
		if bytes.Equal(log.Data, m.expected.data) && m.expected.entry.Follows.EqualVT(state.LastEntry) {
			m.record(log, m.expected.entry, m.expected.view)
			state, forked, m.expected = m.expected.view, false, expectation{}
			continue
		}
		if !forked {
			state, forked = state.Fork(), true
		}
		if err := m.replay(state, log); err != nil {
			m.failure = fmt.Errorf("entry %d of the log cannot be applied: %w", log.Index, err)
			m.damage <- m.failure
		}
	}
	if m.failure == nil {
		m.recorder.Published(state)
		m.view.Store(state)
	}
	return make([]any, len(logs))
}

func (m *machine) record(log *raft.Log, entry *api.Entry, state *cluster.State) {
	m.applied = Index(log.Index)
	m.recorder.Record(m.applied, cluster.Time(entry.Time), state)
}

func (m *machine) replay(state *cluster.State, log *raft.Log) error {
	entry, err := decode(log.Data)
	if err != nil {
		return err
	}
	// A leader that was deposed and elected again may have proposed this from a state that is no longer the latest.
	if !entry.Follows.EqualVT(state.LastEntry) {
		return nil
	}
	for _, event := range entry.Events {
		if err := state.Apply(event, cluster.Time(entry.Time)); err != nil {
			return err
		}
	}
	state.LastEntry = entry.Name
	state.TakeChanges()
	m.record(log, entry, state)
	return nil
}

func (m *machine) Snapshot() (raft.FSMSnapshot, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return snapshot{m.view.Load(), m.applied, m.recorder}, m.failure
}

func (m *machine) Restore(source io.ReadCloser) error {
	defer source.Close()
	records := wire.NewReader(source)
	state, err := cluster.Restore(func(record *api.SnapshotRecord) error { return records.Read(record) })
	if err != nil {
		return err
	}
	var last api.SnapshotIndex
	if err := records.Read(&last); err != nil {
		return fmt.Errorf("reading the snapshot's place in the log: %w", err)
	}
	state.TakeTransitions()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.applied = Index(last.Index)
	m.recorder.Restored(m.applied, state)
	m.view.Store(state)
	return nil
}

type snapshot struct {
	view     *cluster.State
	index    Index
	recorder Recorder
}

// Persist leaves it to Raft to close or cancel the sink.
func (s snapshot) Persist(sink raft.SnapshotSink) error {
	// A restart replays only what follows the snapshot.
	if err := s.recorder.Flush(); err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(sink, 1<<20)
	for record := range s.view.Snapshot() {
		frame, err := wire.Append(buffered.AvailableBuffer(), record)
		if err != nil {
			return err
		}
		if _, err := buffered.Write(frame); err != nil {
			return err
		}
	}
	return errors.Join(wire.Write(buffered, &api.SnapshotIndex{Index: uint64(s.index)}), buffered.Flush())
}

func (snapshot) Release() {}
