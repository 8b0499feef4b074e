package history

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/confdir"
	"basalt/internal/lsf"
	"basalt/internal/lsf/acct"
	"basalt/internal/store"
)

// world is a state, the log that made it, and a history that follows it.
type world struct {
	testing.TB
	*History
	dir   string
	state *cluster.State
	log   []*api.Event
	at    cluster.Time
}

func newWorld(t testing.TB) *world {
	w := &world{TB: t, dir: t.TempDir(), at: now()}
	w.start()
	t.Cleanup(func() { w.Close() })
	w.do(cluster.Configured(confdir.Complete(nil, confdir.Site{Hosts: []string{"h"}, Admin: "ann"}), time.Time{}))
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) start() {
	w.state, w.History = cluster.New(), Open(Options{Dir: w.dir, AccountingDir: func(string) string { return w.dir }})
}

// restart replays the whole log.
func (w *world) restart(meanwhile func()) {
	w.Close()
	meanwhile()
	w.start()
	log := w.log
	w.log = nil
	w.do(log...)
}

func (w *world) do(events ...*api.Event) {
	for _, event := range events {
		w.unseen(event)
		w.Record(store.Index(len(w.log)), w.at, w.state)
	}
	w.Published(w.state.Fork())
}

func (w *world) unseen(events ...*api.Event) {
	for _, event := range events {
		w.must(w.state.Apply(event, w.at))
		w.log = append(w.log, event)
	}
}

func submitted(id uint64, size uint32) *api.Event {
	job := &api.Job{Id: id, User: "ann", Queue: "normal", SubmitTime: 1000, Spec: new(api.JobSpec)}
	if size > 0 {
		job.Spec.Array = []*api.IndexRange{{Start: 1, End: size, Step: 1}}
	}
	event := &api.Submitted{Job: job, RequestKey: fmt.Append(nil, id), Script: cluster.Digest([]byte("echo secret\n"))}
	return &api.Event{Kind: &api.Event_Submitted{Submitted: event}}
}

func moved(id uint64, from, to uint32, state api.JobState) *api.Event {
	event := &api.Moved{
		Elements: &api.Elements{Job: id, Bounds: []uint32{from, to}}, From: []api.JobState{api.JobState_PEND, api.JobState_PSUSP}, To: state,
	}
	if state.Finished() {
		event.Outcome = &api.Outcome{FinishTime: 2000}
	}
	return &api.Event{Kind: &api.Event_Moved{Moved: event}}
}

func forgotten(ids ...uint64) *api.Event {
	return &api.Event{Kind: &api.Event_Forgotten{Forgotten: &api.Forgotten{Jobs: ids}}}
}

// want compares a job's lives, each written as its span and its states.
func (w *world) want(id lsf.JobID, indices lsf.IndexList, want string) {
	w.Helper()
	reader, err := w.Reader()
	w.must(err)
	job, err := reader.Job(id)
	w.must(err)
	var got []string
	if job != nil {
		for life, err := range job.Lives(indices) {
			w.must(err)
			got = append(got, fmt.Sprint(life.Span))
			for _, change := range life.Changes {
				got = append(got, change.State.String())
			}
		}
	}
	if text := strings.Join(got, " "); text != want {
		w.Errorf("job %d: got %q, want %q", id, text, want)
	}
}

// accounted lists the lines of an accounting file.
func (w *world) accounted(name string) (jobs []string) {
	w.must(w.Flush())
	text, _ := os.ReadFile(filepath.Join(w.dir, name))
	for record, err := range acct.Read(name, strings.NewReader(string(text))) {
		w.must(err)
		jobs = append(jobs, fmt.Sprintf("%d[%d]%s", record.Job, record.Index, strings.TrimPrefix(record.Command, api.HiddenScript)))
	}
	return jobs
}

func (w *world) wantAccounted(name string, want ...string) {
	w.Helper()
	if got := w.accounted(name); !slices.Equal(got, want) {
		w.Errorf("%s: got %v, want %v", name, got, want)
	}
}

func TestElementsShareTheirChanges(t *testing.T) {
	w := newWorld(t)
	w.do(submitted(1, 1_000_000), moved(1, 10, 500_000, api.JobState_PSUSP), moved(1, 20, 21, api.JobState_EXIT))
	w.want(1, nil, "{0 10} PEND {10 20} PEND PSUSP {20 21} PEND PSUSP EXIT {21 500000} PEND PSUSP {500000 1000000} PEND")
	w.want(1, lsf.IndexList{{Start: 21, End: 22, Step: 1}}, "{20 21} PEND PSUSP EXIT {21 22} PEND PSUSP")
	if reader, _ := w.Reader(); reader.lastChange != 3 {
		t.Errorf("three events took %d rows", reader.lastChange)
	}
}

func TestAJobOfManyPages(t *testing.T) {
	const size = 2*pageRows + 3
	w := newWorld(t)
	w.do(submitted(1, size))
	var want []string
	for p := range uint32(size) {
		w.do(moved(1, p, p+1, api.JobState_PSUSP), moved(1, p, p+1, api.JobState_PEND))
		want = append(want, fmt.Sprintf("{%d %d} PEND PSUSP PEND", p, p+1))
	}
	w.want(1, nil, strings.Join(want, " "))
}

func TestAListingGoesOnPastALargeJob(t *testing.T) {
	w := newWorld(t)
	for id := uint64(1); id <= 3*neighbours; id++ {
		w.do(submitted(id, pageRows))
	}
	for p := range uint32(pageRows) {
		w.do(moved(5, p, p+1, api.JobState_PSUSP))
	}
	reader, err := w.Reader()
	w.must(err)
	ids, err := reader.Search(new(api.HistoryQuery), "ann")
	w.must(err)
	changes := 0
	for job, err := range reader.Jobs(ids) {
		w.must(err)
		for life, err := range job.Lives(nil) {
			w.must(err)
			changes += len(life.Changes)
		}
	}
	if want := 3*neighbours - 1 + 2*pageRows; changes != want {
		t.Errorf("got %d changes, want %d", changes, want)
	}
}

func TestReplayAfterACrashLeavesNoGapOrDuplicate(t *testing.T) {
	w := newWorld(t)
	w.do(submitted(1, 0), moved(1, 0, 1, api.JobState_EXIT))
	w.must(w.Flush())
	w.unseen(submitted(2, 2), moved(2, 0, 2, api.JobState_EXIT))
	w.restart(func() {
		file, err := os.OpenFile(filepath.Join(w.dir, accountingName), os.O_APPEND|os.O_WRONLY, 0)
		w.must(err)
		_, err = file.WriteString(`"JOB_FINISH" "never committed`)
		w.must(errors.Join(err, file.Close()))
	})
	w.want(1, nil, "{0 1} PEND EXIT")
	w.want(2, nil, "{0 2} PEND EXIT")
	w.wantAccounted(accountingName, "1[0]", "2[1]", "2[2]")
}

func TestLinesThatAreOwedOutlastARestart(t *testing.T) {
	const size = 30_000
	w := newWorld(t)
	path := filepath.Join(w.dir, accountingName)
	w.must(errors.Join(w.Flush(), os.Remove(path), os.Mkdir(path, 0o700)))
	w.do(submitted(1, size), moved(1, 0, size, api.JobState_EXIT))
	w.want(1, nil, "{0 30000} PEND EXIT")
	w.restart(func() { w.must(os.Remove(path)) })
	w.restart(func() {})
	got := w.accounted(accountingName)
	if len(got) != size || len(slices.Compact(slices.Sorted(slices.Values(got)))) != size {
		t.Errorf("got %d lines, want %d different ones", len(got), size)
	}
}

func TestArchivesAreShiftedAndBounded(t *testing.T) {
	w := newWorld(t)
	w.must(w.Flush())
	w.state.Config.Params.AccountingSize, w.state.Config.Params.AccountingFiles = 1, 2
	for id := uint64(1); id <= 4; id++ {
		w.do(submitted(id, 0), moved(id, 0, 1, api.JobState_EXIT))
		w.must(w.Flush())
	}
	w.wantAccounted("lsb.acct", "4[0]")
	w.wantAccounted("lsb.acct.1", "3[0]")
	w.wantAccounted("lsb.acct.2", "2[0]")
	w.wantAccounted("lsb.acct.3")
}

func TestRetentionSparesTheJobsOfTheState(t *testing.T) {
	w := newWorld(t)
	w.at = now().Add(-400 * 24 * time.Hour)
	w.do(submitted(1, 0), submitted(2, 0), submitted(3, 0), moved(1, 0, 1, api.JobState_EXIT), moved(2, 0, 1, api.JobState_EXIT), forgotten(2))
	w.restart(func() {})
	w.want(1, nil, "{0 1} PEND EXIT")
	w.want(2, nil, "")
	w.want(3, nil, "{0 1} PEND")
}

func TestHistoryThatIsTooLargeDropsYoungJobs(t *testing.T) {
	w := newWorld(t)
	w.at = now().Add(-24 * time.Hour)
	w.do(submitted(1, 0), submitted(2, 0), moved(1, 0, 1, api.JobState_EXIT), moved(2, 0, 1, api.JobState_EXIT), forgotten(2))
	w.restart(func() {})
	w.want(2, nil, "{0 1} PEND EXIT")
	w.Close()
	view := w.state.Fork()
	view.Config.Params.HistorySize = 1
	w.start()
	w.Restored(store.Index(len(w.log)), view)
	w.want(1, nil, "{0 1} PEND EXIT")
	w.want(2, nil, "")
}

func TestASnapshotFillsAGap(t *testing.T) {
	w := newWorld(t)
	w.do(submitted(1, 2), submitted(2, 0))
	w.unseen(moved(1, 1, 2, api.JobState_EXIT), moved(2, 0, 1, api.JobState_EXIT), forgotten(2), submitted(3, 0), moved(3, 0, 1, api.JobState_DONE))
	w.state.TakeTransitions()
	w.Restored(store.Index(len(w.log)), w.state.Fork())
	w.want(1, nil, "{0 1} PEND {1 2} PEND EXIT")
	w.want(2, nil, "")
	w.want(3, nil, "{0 1} PEND DONE")
	w.wantAccounted(accountingName, "1[2]", "3[0]")
}

func TestTheDatabaseIsPrivateAndHasAFormat(t *testing.T) {
	w := newWorld(t)
	path := filepath.Join(w.dir, DatabaseName)
	w.must(w.Flush())
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(path + suffix); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", suffix, info, err)
		}
	}
	w.restart(func() {
		db, err := sql.Open("sqlite", path)
		w.must(err)
		_, err = db.Exec("PRAGMA user_version = 99")
		w.must(errors.Join(err, db.Close()))
	})
	if err := w.Flush(); err == nil || !strings.Contains(err.Error(), "format 99") || w.Recorded() > w.at {
		t.Errorf("got %v", err)
	}
}

func BenchmarkAJob(b *testing.B) {
	w := newWorld(b)
	for id := range uint64(b.N) {
		w.unseen(submitted(id+1, 0), moved(id+1, 0, 1, api.JobState_PSUSP), moved(id+1, 0, 1, api.JobState_EXIT))
	}
	b.ResetTimer()
	w.do(forgotten())
	w.must(w.Flush())
}
