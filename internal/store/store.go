// Package store makes the cluster's state durable and replicates it, through a Raft log and snapshots.
// One controller is a Raft group of one, so there is one code path.
package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
	wal "github.com/hashicorp/raft-wal"
	"github.com/hashicorp/raft-wal/metadb"

	"basalt/api"
	"basalt/internal/cluster"
)

const (
	electionTimeout = 500 * time.Millisecond
	peerTimeout     = 5 * time.Second
	peerConnections = 3
	segmentBytes    = 16 << 20
	cachedEntries   = 256
	keptSnapshots   = 2
	// snapshotEvery bounds the entries that a restart has to replay.
	snapshotEvery = 8192
	snapshotCheck = 2 * time.Second
)

// Options describe one member of the group.
type Options struct {
	Dir string
	// Self is one of Members. The names are also the addresses that Network dials.
	Self     string
	Members  []string
	Network  raft.StreamLayer
	Log      io.Writer
	Recorder Recorder
}

// Store is one controller's copy of the log, and the state that its committed entries give.
type Store struct {
	raft      *raft.Raft
	wal       *wal.WAL
	walIndex  metadb.BoltMetaDB // ours to close, as the log leaves it open
	transport *raft.NetworkTransport
	machine   *machine
}

// Open starts the member, and founds the group if its directory is new.
func Open(o Options) (_ *Store, err error) {
	logger := hclog.New(&hclog.LoggerOptions{Name: "raft", Level: hclog.Warn, Output: o.Log})
	logDir := filepath.Join(o.Dir, "log")
	if err := os.MkdirAll(logDir, 0o700); err != nil {
		return nil, err
	}
	s := &Store{machine: newMachine(o.Recorder)}
	s.wal, err = wal.Open(logDir, wal.WithSegmentSize(segmentBytes), wal.WithMetaStore(&s.walIndex), wal.WithLogger(logger))
	if err != nil {
		return nil, fmt.Errorf("opening the log in %s: %w", logDir, err)
	}
	s.transport = raft.NewNetworkTransportWithLogger(o.Network, peerConnections, peerTimeout, logger)
	if err := s.join(o, logger); err != nil {
		return nil, errors.Join(err, s.transport.Close(), s.wal.Close(), s.walIndex.Close())
	}
	return s, nil
}

func (s *Store) join(o Options, logger hclog.Logger) error {
	snapshots, err := raft.NewFileSnapshotStoreWithLogger(o.Dir, keptSnapshots, logger)
	if err != nil {
		return err
	}
	settings := raft.DefaultConfig()
	settings.LocalID, settings.Logger, settings.NoLegacyTelemetry = raft.ServerID(o.Self), logger, true
	settings.HeartbeatTimeout, settings.ElectionTimeout = electionTimeout+time.Millisecond, electionTimeout+time.Millisecond
	settings.LeaderLeaseTimeout = electionTimeout
	settings.SnapshotInterval, settings.SnapshotThreshold = snapshotCheck, snapshotEvery
	settings.TrailingLogs = settings.SnapshotThreshold
	if err := s.found(o.Members, snapshots); err != nil {
		return err
	}
	entries, err := raft.NewLogCache(cachedEntries, s.wal)
	if err != nil {
		return err
	}
	if s.raft, err = raft.NewRaft(settings, s.machine, entries, s.wal, snapshots, s.transport); err != nil {
		return err
	}
	if o.Self != o.Members[0] {
		return nil
	}
	// Shortening the timeout makes Raft look at it now, so the first member stands for election without waiting.
	// Should there be a leader already, the pre-vote fails and disturbs nobody.
	shorter := s.raft.ReloadableConfig()
	shorter.HeartbeatTimeout = electionTimeout
	return s.raft.ReloadConfig(shorter)
}

// found writes the membership as the first entry. Every member writes the same one.
func (s *Store) found(members []string, snapshots raft.SnapshotStore) error {
	last, err := s.wal.LastIndex()
	if err != nil || last > 0 {
		return err
	}
	if saved, err := snapshots.List(); err != nil || len(saved) > 0 {
		return err
	}
	var group raft.Configuration
	for _, name := range members {
		group.Servers = append(group.Servers, raft.Server{ID: raft.ServerID(name), Address: raft.ServerAddress(name)})
	}
	// raft.BootstrapCluster takes two writes, and a crash between them leaves a member that can never start.
	return s.wal.StoreLog(&raft.Log{Index: 1, Type: raft.LogConfiguration, Data: raft.EncodeConfiguration(group)})
}

// Close stops the member.
func (s *Store) Close() error {
	// The transport goes first, so that Raft does not wait out calls to members that are gone.
	return errors.Join(s.transport.Close(), s.raft.Shutdown().Error(), s.wal.Close(), s.walIndex.Close())
}

// LeadershipChanges signals when Leads may have changed.
func (s *Store) LeadershipChanges() <-chan bool { return s.raft.LeaderCh() }

// Leads reports whether this member believes that it leads.
func (s *Store) Leads() bool { return s.raft.State() == raft.Leader }

// Term rises with each election.
func (s *Store) Term() uint64 { return s.raft.CurrentTerm() }

// Damage delivers the error after which this member applies no more entries.
func (s *Store) Damage() <-chan error { return s.machine.damage }

// Lead waits until every earlier entry is applied, and returns a state for the new leader to change.
func (s *Store) Lead() (*cluster.State, error) {
	if err := s.raft.Barrier(0).Error(); err != nil {
		return nil, err
	}
	return s.Fork()
}

// Fork returns a copy of the published view, for the caller to change.
func (s *Store) Fork() (*cluster.State, error) { return s.machine.fork() }

// Commit makes an entry durable and publishes the view, which must be the result of applying it. An entry without
// events is not stored, and only publishes what agents have reported. After an error, the entry may yet commit.
func (s *Store) Commit(entry *api.Entry, view *cluster.State) error {
	if len(entry.Events) == 0 {
		return s.machine.refresh(view)
	}
	data, err := encode(entry)
	if err != nil {
		return err
	}
	s.machine.expect(data, entry, view)
	if err := s.raft.Apply(data, 0).Error(); err != nil {
		return err
	}
	if s.machine.view.Load() != view {
		return errOvertaken
	}
	return nil
}

// View returns the committed state, once a majority has confirmed that this member still leads.
func (s *Store) View() (*cluster.State, error) {
	if err := s.raft.VerifyLeader().Error(); err != nil {
		return nil, err
	}
	return s.machine.view.Load(), nil
}
