package keeper

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"basalt/api"
)

func TestDamageLosesOnlyTheJournalsTail(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "journal")
	rapid.Check(t, func(check *rapid.T) {
		data := appendFrame(nil, &api.JournalHeader{Version: journalVersion})
		var ends []int
		for i, host := range rapid.SliceOf(rapid.String()).Draw(check, "hosts") {
			data = appendFrame(data, &api.JournalRecord{Host: host, Run: uint64(i)})
			ends = append(ends, len(data))
		}
		at := rapid.IntRange(0, len(data)-1).Draw(check, "damage")
		if data[at] ^= 0x10; rapid.Bool().Draw(check, "torn") {
			data = data[:at]
		}
		must(t, os.WriteFile(path, data, 0o600))
		_, records, err := readJournal(path)
		whole := 0
		for whole < len(ends) && ends[whole] <= at {
			whole++
		}
		if err != nil || len(records) != whole {
			check.Fatalf("read %d records, want %d: %v", len(records), whole, err)
		}
	})
}

func TestANewerJournalIsLeftAlone(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "journal")
	must(t, os.WriteFile(path, appendFrame(nil, &api.JournalHeader{Version: journalVersion + 1}), 0o600))
	if _, err := openLedger(path, &census{}); err == nil {
		t.Fatal("it was opened")
	}
}

func TestTheJournalStaysBounded(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "journal")
	l, err := openLedger(path, &census{})
	must(t, err)
	const kept, runs = 1, 2 * maxTombstones
	outcome := &api.RunEnded{Outcome: &api.Outcome{Detail: strings.Repeat("x", 500)}}
	for id := range runID(runs) {
		l.put(&api.JournalRecord{Host: "a", Run: uint64(id)})
		if l.end(runKey{"a", id}, outcome); id != kept {
			l.forget(runKey{"a", id})
		}
		must(t, l.flush())
	}
	must(t, l.journal.close())
	if info, _ := os.Stat(path); info.Size() > 2*journalSlack {
		t.Errorf("the journal has %d bytes", info.Size())
	}

	l, err = openLedger(path, &census{})
	must(t, err)
	defer l.journal.close()
	if len(l.runs["a"]) != 1 || !l.find(runKey{"a", kept}).Ended.EqualVT(outcome) {
		t.Errorf("the ledger holds %v", l.runs)
	}
	if !l.hasSeen(&api.JournalRecord{Host: "a", Run: runs - 1}) {
		t.Error("a forgotten run could start again")
	}
	if l.hasSeen(&api.JournalRecord{Host: "a", Run: runs - 1, StartTime: 1}) {
		t.Error("a new cluster cannot use the ID")
	}
}
