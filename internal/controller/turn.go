package controller

import (
	"fmt"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

const (
	// maxTurnBytes bounds an entry, but for the last input that it takes.
	maxTurnBytes = 1 << 20
	// maxForgotten bounds one turn's share of a sweep.
	maxForgotten = 10_000
	// receiptLife is how long a command may take to retry, counted from when a controller was there to answer.
	receiptLife = time.Hour
)

// turn gathers one entry, and what is to happen once it is committed.
type turn struct {
	*reign
	now    cluster.Time
	events []*api.Event
	bytes  int
	inputs int
	failed error

	changedJobs []lsf.JobID
	orders      map[*session]*api.ToAgent
	committed   []chan<- bool
}

func (r *reign) newTurn() *turn { return &turn{reign: r, now: now()} }

// Record applies an event to the live state, and adds it to the entry.
func (t *turn) Record(event *api.Event) {
	if t.failed != nil {
		return
	}
	if err := t.state.Apply(event, t.now); err != nil {
		// The event never reaches the log, and the next reign starts from the last good state.
		t.failed = fmt.Errorf("an event does not apply: %w", err)
		return
	}
	t.events = append(t.events, event)
	t.bytes += event.SizeVT()
	if started := event.GetStarted(); started != nil {
		t.launch(lsf.JobID(started.Job), cluster.Position(started.Position))
	}
}

// Changes passes the state's changes to the scheduler, noting the jobs for those who wait on them.
func (t *turn) Changes() cluster.Changes {
	changes := t.state.TakeChanges()
	for _, change := range changes.Elements {
		if n := len(t.changedJobs); n == 0 || t.changedJobs[n-1] != change.Job {
			t.changedJobs = append(t.changedJobs, change.Job)
		}
	}
	return changes
}

// Full reports whether the turn should end.
func (t *turn) Full() bool { return t.bytes >= maxTurnBytes || t.failed != nil }

func (t *turn) commit() error {
	if t.failed != nil {
		return t.failed
	}
	entry := &api.Entry{Follows: t.state.LastEntry, Time: int64(t.now), Events: t.events}
	if len(t.events) > 0 {
		t.turns++
		entry.Name = &api.EntryName{Reign: t.name, Turn: t.turns}
		t.state.LastEntry = entry.Name
	}
	if err := t.store.Commit(entry, t.state.Fork()); err != nil {
		return err
	}
	t.hpcAllocation.Store(t.state.Config.Params.HPCAllocation)
	for session, message := range t.orders {
		session.send(message)
	}
	for _, committed := range t.committed {
		committed <- len(t.events) > 0
	}
	t.watchers.notify(t.changedJobs)
	return nil
}

// sweep forgets, when it is due, the jobs that ended more than CLEAN_PERIOD ago and are in history, and old receipts.
func (t *turn) sweep() {
	if t.now < t.nextSweep {
		return
	}
	period := t.state.Config.Params.CleanPeriod
	t.nextSweep = t.now.Add(min(max(period/10, time.Second), time.Minute))
	forgotten, recorded := new(api.Forgotten), t.recorded()
	for id, ended := range t.state.FinishedJobs() {
		if len(forgotten.Jobs) == maxForgotten {
			t.nextSweep = t.now
			break
		}
		if ended.Add(period) >= t.now || ended >= recorded {
			break
		}
		if job, _ := t.state.Job(id); job.Counts.PostRunning() == 0 && !t.scheduler.Awaited(id) && !t.watchers.watched(id) {
			forgotten.Jobs = append(forgotten.Jobs, uint64(id))
		}
	}
	if len(forgotten.Jobs) > 0 {
		t.Record(&api.Event{Kind: &api.Event_Forgotten{Forgotten: forgotten}})
	}
	if before := t.now.Add(-receiptLife); t.began < before && t.state.HasReceiptsBefore(before) {
		t.Record(&api.Event{Kind: &api.Event_ReceiptsExpired{ReceiptsExpired: &api.ReceiptsExpired{BeforeTime: int64(before)}}})
	}
}
