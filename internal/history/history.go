// Package history keeps what has happened to jobs, in SQLite and in lsb.acct. It is built from committed entries by
// one goroutine, in batches. Each batch stores how far the log and lsb.acct have got in its own transaction, so after
// a crash the log's replay leaves neither a gap nor a duplicate.
package history

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"basalt/internal/cluster"
	"basalt/internal/store"
)

const (
	// linger is how long entries gather while nobody waits for them.
	linger = 500 * time.Millisecond
	// maxBatch bounds a transaction's transitions, but for those of its last entry.
	maxBatch = 20_000
	// tidyEvery is the time between looks at the retention settings.
	tidyEvery = 10 * time.Second
)

// Options say where history is kept.
type Options struct {
	// Dir holds the database.
	Dir string
	// AccountingDir gives the directory of lsb.acct.
	AccountingDir func(clusterName string) string
}

// History is one controller's record. It is a store.Recorder.
type History struct {
	arrived, wanted  chan struct{}
	closing, stopped chan struct{}

	mu        sync.Mutex
	progress  sync.Cond // signalled after each attempt to write
	waiting   []*entry
	written   int // entries that have left waiting
	published int // entries that the view holds
	attempts  int
	failure   error // of the last attempt
	view      *cluster.State
	lastIndex store.Index // that has arrived
	viewIndex store.Index
	reader    Reader // without a database until that is open
}

// entry is a log entry's news, or a snapshot.
type entry struct {
	index       store.Index
	time        cluster.Time
	transitions []cluster.Transition
	jobs        []jobNews
	snapshot    *cluster.State
}

// Open starts recording. The database is opened when it is first needed.
func Open(o Options) *History {
	h := &History{
		arrived: make(chan struct{}, 1), wanted: make(chan struct{}, 1),
		closing: make(chan struct{}), stopped: make(chan struct{}),
	}
	h.progress.L = &h.mu
	go h.run(&writer{Options: o})
	return h
}

// Close writes what has arrived, and stops.
func (h *History) Close() {
	close(h.closing)
	<-h.stopped
}

// Record takes the transitions of a committed entry.
func (h *History) Record(index store.Index, at cluster.Time, state *cluster.State) {
	transitions := state.TakeTransitions()
	h.add(&entry{index: index, time: at, transitions: transitions, jobs: newsOfJobs(state, transitions)})
}

// Restored takes a snapshot, from which history is filled in if it has not got so far.
func (h *History) Restored(index store.Index, view *cluster.State) {
	h.add(&entry{index: index, time: now(), snapshot: view})
	h.Published(view)
}

func (h *History) add(e *entry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.waiting, h.lastIndex = append(h.waiting, e), e.index
}

// Published takes the state whose settings apply, and whose jobs are not to be dropped.
func (h *History) Published(view *cluster.State) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.view, h.viewIndex, h.published = view, h.lastIndex, h.written+len(h.waiting)
	signal(h.arrived)
}

// Recorded is a time before which everything that happened is durable. It does not wait for the disk.
func (h *History) Recorded() cluster.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.waiting) > 0 {
		return h.waiting[0].time
	}
	return now()
}

// Flush waits until the entries of every view published so far are durable.
func (h *History) Flush() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for goal, attempts := h.published, h.attempts; h.written < goal || h.reader.statements == nil; {
		if h.failure != nil && (h.attempts > attempts || errors.Is(h.failure, errClosed)) {
			return fmt.Errorf("history cannot be written: %w", h.failure)
		}
		signal(h.wanted)
		h.progress.Wait()
	}
	return nil
}

// Reader waits as Flush does, and reads history as it is then.
func (h *History) Reader() (Reader, error) {
	err := h.Flush()
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.reader, err
}

var errClosed = errors.New("the controller is stopping")

func (h *History) run(w *writer) {
	defer close(h.stopped)
	for more := false; more || h.pause(); {
		more = h.write(w) && !h.isClosing()
	}
	for h.write(w) {
	}
	w.close()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = errClosed
	h.progress.Broadcast()
}

func (h *History) isClosing() bool {
	select {
	case <-h.closing:
		return true
	default:
		return false
	}
}

// pause waits for a reason to write, and reports false if that is the end.
func (h *History) pause() bool {
	for arrived, due := h.arrived, time.After(tidyEvery); ; {
		select {
		case <-arrived:
			arrived, due = nil, time.After(linger)
		case <-due:
			return true
		case <-h.wanted:
			return true
		case <-h.closing:
			return false
		}
	}
}

// write writes one batch, and reports whether there is more to do at once.
func (h *History) write(w *writer) bool {
	b := h.nextBatch()
	err := w.write(b)
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.progress.Broadcast()
	if err != nil && h.failure == nil {
		slog.Error("history cannot be written, and finished jobs stay in memory until it can", "cause", err)
	}
	if h.attempts, h.failure = h.attempts+1, err; err != nil {
		return false
	}
	clear(h.waiting[:len(b.entries)])
	h.waiting, h.written, h.reader = h.waiting[len(b.entries):], h.written+len(b.entries), w.reader()
	return b.full || w.busy()
}

// batch is the entries of one transaction, and a view that is at least as new.
type batch struct {
	entries   []*entry
	full      bool
	view      *cluster.State
	viewIndex store.Index
}

func (h *History) nextBatch() batch {
	h.mu.Lock()
	defer h.mu.Unlock()
	b := batch{view: h.view, viewIndex: h.viewIndex}
	n, transitions := 0, 0
	for ; n < h.published-h.written; n++ {
		// A snapshot is compared with what is committed, so it starts a batch.
		if b.full = transitions >= maxBatch || n > 0 && h.waiting[n].snapshot != nil; b.full {
			break
		}
		transitions += len(h.waiting[n].transitions)
	}
	b.entries = slices.Clip(h.waiting[:n])
	return b
}

func signal(channel chan<- struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

func now() cluster.Time { return cluster.TimeOf(time.Now()) }
