package keeper

import (
	"crypto/rand"
	"log/slog"
	"os"

	"basalt/api"
)

type (
	hostName string
	runID    uint64
)

type runKey struct {
	host hostName
	id   runID
}

func keyOf(record *api.JournalRecord) runKey { return runKey{hostName(record.Host), runID(record.Run)} }

// tombstone stands for a forgotten run, so that a late repeat of its launch starts nothing.
type tombstone struct {
	runKey
	startTime int64
}

func tombstoneOf(record *api.JournalRecord) tombstone {
	return tombstone{keyOf(record), record.StartTime}
}

func (t tombstone) record() *api.JournalRecord {
	return &api.JournalRecord{Host: string(t.host), Run: uint64(t.id), StartTime: t.startTime, Forgotten: true}
}

const maxTombstones = 1 << 14

// ledger is what the journal says. Changes reach the file at the next flush.
type ledger struct {
	journal    journal
	runs       map[hostName]map[runID]*api.JournalRecord
	tombstones map[tombstone]struct{}
	// burials is tombstones, oldest first.
	burials []tombstone
	// unsynced holds the outcomes that a power failure would lose.
	unsynced map[runKey]struct{}
}

// openLedger reads the journal, and gives an outcome to each run that the last keeper left without one.
func openLedger(path string, processes *census) (*ledger, error) {
	old, records, err := readJournal(path)
	if err != nil {
		return nil, err
	}
	header := &api.JournalHeader{Version: journalVersion, BootId: bootID(), Incarnation: old.Incarnation}
	// Launches are not synced, so a machine's crash can take their records with it.
	if header.Incarnation == "" || header.BootId == "" || header.BootId != old.BootId {
		header.Incarnation = rand.Text()
	}
	l := &ledger{
		journal:    journal{path: path, header: header},
		runs:       map[hostName]map[runID]*api.JournalRecord{},
		tombstones: map[tombstone]struct{}{},
		unsynced:   map[runKey]struct{}{},
	}
	for _, record := range records {
		l.apply(record)
	}
	salvage := newSalvage(processes, old.BootId, header.BootId)
	for _, runs := range l.runs {
		for _, record := range runs {
			if record.Ended == nil {
				record.Ended, record.Shell = salvage.writeOff(record), nil
			} else if postExecRuns(record.Ended) {
				record.Ended = afterPostExec(record.Ended, errPostExecLost)
			}
		}
	}
	return l, l.compact()
}

func (l *ledger) apply(record *api.JournalRecord) {
	key := keyOf(record)
	if record.Forgotten {
		delete(l.runs[key.host], key.id)
		l.bury(tombstoneOf(record))
		return
	}
	if l.runs[key.host] == nil {
		l.runs[key.host] = map[runID]*api.JournalRecord{}
	}
	l.runs[key.host][key.id] = record
}

func (l *ledger) bury(t tombstone) {
	l.tombstones[t] = struct{}{}
	l.burials = append(l.burials, t)
	if len(l.burials) > maxTombstones {
		delete(l.tombstones, l.burials[0])
		l.burials = l.burials[1:]
	}
}

func (l *ledger) find(key runKey) *api.JournalRecord { return l.runs[key.host][key.id] }

func (l *ledger) hasSeen(launch *api.JournalRecord) bool {
	_, forgotten := l.tombstones[tombstoneOf(launch)]
	return forgotten || l.find(keyOf(launch)) != nil
}

func (l *ledger) put(record *api.JournalRecord) {
	l.apply(record)
	l.journal.add(record)
}

func (l *ledger) start(key runKey, shell *api.JournalShell) {
	record := l.find(key)
	record.Shell = shell
	l.journal.add(record)
}

func (l *ledger) end(key runKey, ended *api.RunEnded) {
	record := l.find(key)
	record.Shell, record.Ended = nil, ended
	l.journal.add(record)
	l.unsynced[key] = struct{}{}
}

func (l *ledger) forget(key runKey) {
	if record := l.find(key); record != nil {
		l.put(tombstoneOf(record).record())
		delete(l.unsynced, key)
	}
}

func (l *ledger) flush() error {
	if err := l.journal.flush(); err != nil {
		return err
	}
	if l.journal.bloated() {
		if err := l.compact(); err != nil {
			slog.Error("cannot compact the journal", "error", err)
			// Try again when it has doubled.
			l.journal.compactSize = l.journal.size
		}
	}
	return nil
}

func (l *ledger) compact() error {
	var records []*api.JournalRecord
	for _, t := range l.burials {
		records = append(records, t.record())
	}
	for _, runs := range l.runs {
		for _, record := range runs {
			records = append(records, record)
		}
	}
	return l.journal.rewrite(records)
}

// takeUnsynced returns the file for the caller to sync, or nil if no outcome depends on that.
func (l *ledger) takeUnsynced() *os.File {
	if len(l.unsynced) == 0 {
		return nil
	}
	clear(l.unsynced)
	return l.journal.file
}
