package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"basalt/api"
	"basalt/internal/cluster"
)

// loopback is the network of a group of one.
type loopback struct{ net.Listener }

func (loopback) Dial(raft.ServerAddress, time.Duration) (net.Conn, error) {
	return nil, errors.New("a group of one dials nobody")
}

// forgetful keeps no history.
type forgetful struct{}

func (forgetful) Record(Index, cluster.Time, *cluster.State) {}
func (forgetful) Restored(Index, *cluster.State)             {}
func (forgetful) Published(*cluster.State)                   {}
func (forgetful) Flush() error                               { return nil }

// leader is a store that leads, and its live state.
type leader struct {
	*Store
	state *cluster.State
}

func open(t *testing.T, dir string) (*leader, error) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s, err := Open(Options{Dir: dir, Self: "only", Members: []string{"only"}, Network: loopback{listener}, Log: io.Discard, Recorder: forgetful{}})
	if err != nil {
		t.Fatal(err)
	}
	for !s.Leads() {
		<-s.LeadershipChanges()
	}
	state, err := s.Lead()
	return &leader{s, state}, err
}

func mustOpen(t *testing.T, dir string) *leader {
	t.Helper()
	l, err := open(t, dir)
	must(t, err)
	return l
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (l *leader) describe(host string) error {
	event := &api.Event{Kind: &api.Event_HostDescribed{HostDescribed: &api.HostDescribed{Host: host, Facts: &api.HostFacts{Cpus: 1}}}}
	entry := &api.Entry{Follows: l.state.LastEntry, Name: &api.EntryName{Turn: l.state.LastEntry.GetTurn() + 1}, Events: []*api.Event{event}}
	l.state.LastEntry = entry.Name
	return errors.Join(l.state.Apply(event, 0), l.Commit(entry, l.state.Fork()))
}

func TestRestartRestoresTheSnapshotAndReplaysTheRest(t *testing.T) {
	dir := t.TempDir()
	l := mustOpen(t, dir)
	must(t, l.describe("before"))
	// With no entries kept behind it, only the snapshot has the first host.
	settings := l.raft.ReloadableConfig()
	settings.TrailingLogs = 0
	must(t, errors.Join(l.raft.ReloadConfig(settings), l.raft.Snapshot().Error()))
	must(t, errors.Join(l.describe("after"), l.Close()))

	l = mustOpen(t, dir)
	defer l.Close()
	if l.state.Facts("before") == nil || l.state.Facts("after") == nil {
		t.Errorf("before: %v, after: %v", l.state.Facts("before"), l.state.Facts("after"))
	}
}

func TestAnEntryFromAnOvertakenStateIsIgnored(t *testing.T) {
	dir := t.TempDir()
	l := mustOpen(t, dir)
	stale := &leader{l.Store, l.state.Fork()}
	must(t, l.describe("kept"))
	if err := stale.describe("ignored"); !errors.Is(err, errOvertaken) {
		t.Errorf("got %v, want %v", err, errOvertaken)
	}
	must(t, l.Close())

	l = mustOpen(t, dir)
	defer l.Close()
	if l.state.Facts("kept") == nil || l.state.Facts("ignored") != nil {
		t.Errorf("kept: %v, ignored: %v", l.state.Facts("kept"), l.state.Facts("ignored"))
	}
}

func TestADamagedEntryIsRefused(t *testing.T) {
	dir := t.TempDir()
	l := mustOpen(t, dir)
	for i := range 3 {
		must(t, l.describe(fmt.Sprint("victim", i)))
	}
	must(t, l.Close())
	segments, err := filepath.Glob(filepath.Join(dir, "log", "*.wal"))
	must(t, err)
	stored, err := os.ReadFile(segments[0])
	must(t, err)
	must(t, os.WriteFile(segments[0], bytes.Replace(stored, []byte("victim0"), []byte("vandal0"), 1), 0o600))

	l, err = open(t, dir)
	t.Cleanup(func() { _ = l.Close() })
	if err == nil || !strings.Contains((<-l.Damage()).Error(), "checksum") {
		t.Errorf("got %v, want a checksum error", err)
	}
}
