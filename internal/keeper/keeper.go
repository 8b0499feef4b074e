// Package keeper is the process that is the parent of all jobs on a machine. It starts them, signals them, holds
// them to their limits, delivers their output, and keeps each outcome on disk until it is told to forget it.
//
// These always hold: a run is journalled before it starts, and starts at most once; an outcome is journalled, and
// its output closed, before it is reported; a user's files are touched only as that user, and only by goroutines
// that no other job waits for.
package keeper

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"basalt/internal/accept"
	"basalt/internal/wire"
)

// Protocol is the version of the conversation between agent and keeper.
const Protocol = 1

const (
	// helloPatience is how long an agent has to connect to a new keeper, and then to say who it is.
	helloPatience        = 5 * time.Second
	housekeepingInterval = time.Second
)

// SocketPath is where the keeper of dir listens.
func SocketPath(dir string) string { return filepath.Join(dir, "keeper.sock") }

// machine is what all runs share.
type machine struct {
	reaper       *reaper
	census       census
	files        *fileStore
	sweeper      sweeper
	mailPrograms mailPrograms
	null         *os.File
	// shutdown is closed when every job is to be killed.
	shutdown <-chan struct{}
}

type keeper struct {
	machine
	runs     sync.WaitGroup
	consoles consoles
	// quiet is signalled when a connection or a run ends.
	quiet chan struct{}

	mu          sync.Mutex
	ledger      *ledger
	live        map[runKey]*run
	connections map[*connection]struct{}
	agents      map[hostName]*connection
	// windingUp counts the runs that have been reported, and have post-exec commands to run or a directory to remove.
	windingUp int
	// expecting is true until the first agent connects or is given up on.
	expecting bool
	closing   bool
}

// Serve is the body of the keeper process, and must have that process to itself: it reaps every child, and changes
// the umask. It returns nil at once if dir has a keeper, and otherwise when no agent is connected and no job is left.
// Cancelling ctx kills every job.
//
// Jobs read their scripts from under dir, so their users must be able to search the directories above it.
func Serve(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	lock, err := claim(dir)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()

	k, err := open(dir)
	if err != nil {
		return err
	}
	k.shutdown = ctx.Done()
	stopStreams, err := k.serveStreams(dir)
	if err != nil {
		return errors.Join(err, k.close())
	}
	defer stopStreams()
	listener, err := listen(SocketPath(dir))
	if err != nil {
		return errors.Join(err, k.close())
	}
	// From here on every mode is spelled out, since each job has a umask of its own.
	unix.Umask(0)
	go accept.Each(listener.AcceptUnix, k.converse)
	k.keepHouse(ctx)

	// The socket goes before the lock, so that it is never a successor's socket that is removed.
	_ = os.Remove(SocketPath(dir))
	_ = listener.Close()
	if ctx.Err() != nil {
		k.killEverything()
	}
	return k.close()
}

// claim makes dir and locks it.
func claim(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, searchableByAll); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(dir, "keeper.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = lock.Close()
		return nil, &os.PathError{Op: "lock", Path: lock.Name(), Err: err}
	}
	return lock, nil
}

func open(dir string) (*keeper, error) {
	k := &keeper{
		quiet:       make(chan struct{}, 1),
		live:        map[runKey]*run{},
		connections: map[*connection]struct{}{},
		agents:      map[hostName]*connection{},
		expecting:   true,
	}
	var err error
	if k.ledger, err = openLedger(filepath.Join(dir, "journal"), &k.census); err != nil {
		return nil, err
	}
	if k.files, err = openFileStore(dir); err != nil {
		return nil, err
	}
	if k.null, err = os.OpenFile(os.DevNull, os.O_RDWR, 0); err != nil {
		return nil, err
	}
	k.reaper, err = startReaper()
	return k, err
}

func listen(path string) (*net.UnixListener, error) {
	_ = os.Remove(path)
	var listener *net.UnixListener
	err := wire.AtSocket(path, func(name string) (err error) {
		defer unix.Umask(unix.Umask(0o177))
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: name})
		return err
	})
	if err == nil {
		listener.SetUnlinkOnClose(false)
	}
	return listener, err
}

// keepHouse does what is kept off the jobs' path. It returns once the keeper takes no more orders.
func (k *keeper) keepHouse(ctx context.Context) {
	chores := time.NewTicker(housekeepingInterval)
	defer chores.Stop()
	abandoned := time.After(helloPatience)
	for {
		select {
		case <-chores.C:
			k.syncJournal()
			k.files.removeUnused()
		case <-abandoned:
			k.mu.Lock()
			k.expecting = false
			k.mu.Unlock()
		case <-k.quiet:
		case <-ctx.Done():
		}
		k.mu.Lock()
		k.closing = ctx.Err() != nil || k.idle()
		closing := k.closing
		k.mu.Unlock()
		if closing {
			return
		}
	}
}

func (k *keeper) idle() bool {
	return !k.expecting && len(k.connections) == 0 && len(k.live) == 0 && k.windingUp == 0 && k.consoles.empty()
}

// syncJournal makes outcomes durable, without holding the lock while the disk works.
func (k *keeper) syncJournal() {
	k.mu.Lock()
	file := k.ledger.takeUnsynced()
	k.mu.Unlock()
	if file == nil {
		return
	}
	// A file that was closed meanwhile has been replaced by a synced one.
	if err := file.Sync(); err != nil && !errors.Is(err, os.ErrClosed) {
		slog.Error("cannot sync the journal", "error", err)
	}
}

func (k *keeper) killEverything() {
	k.mu.Lock()
	for _, r := range k.live {
		r.inbox.put(shutdownKill)
	}
	k.mu.Unlock()
	k.runs.Wait()
	killOrphans()
}

func (k *keeper) close() error {
	k.syncJournal()
	k.mu.Lock()
	defer k.mu.Unlock()
	for c := range k.connections {
		_ = c.socket.Close()
	}
	return errors.Join(k.ledger.journal.close(), k.files.close())
}

// wake signals a channel of capacity one without waiting.
func wake(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
