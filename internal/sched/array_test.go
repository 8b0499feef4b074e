package sched

import (
	"testing"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

const allSlots = 18

func (w *world) records(id lsf.JobID) (n int) {
	for range w.state.Elements(id, w.job(id).Array.All()) {
		n++
	}
	return n
}

func TestAnArrayStaysOneRecordThroughDependencyAndRequeue(t *testing.T) {
	w := newWorld(t)
	parent := w.submit(tasks(1, ""))
	array := w.submit(arrayOf(1_000_000, "done(1)"))
	if n := w.records(array); n != 1 {
		t.Errorf("%d records while it waits", n)
	}
	events := len(w.log)
	w.end(parent, 0, api.JobState_DONE, 0)
	w.schedule()
	if got, n := len(w.log)-events, w.records(array); got != 1+allSlots || n != allSlots+1 {
		t.Errorf("the release took %d events and left %d records", got, n)
	}
	for _, run := range w.runs() {
		w.end(run.Job, run.Position, api.JobState_PEND, 0)
	}
	// Those that have run, and those that have not.
	if n := w.records(array); n != 2 {
		t.Errorf("%d records after the elements returned", n)
	}
	w.schedule()
	if first, _ := w.state.ElementAt(array, 0); first.State != api.JobState_RUN {
		t.Errorf("the first element lost its place: it is %s", first.State)
	}
}

func TestElementWiseDependencyPairsByPosition(t *testing.T) {
	w := newWorld(t)
	parent := w.submit(arrayOf(3, ""))
	spec := &api.JobSpec{Array: []*api.IndexRange{{Start: 10, End: 30, Step: 10}}, Dependency: "done(1[*])", KillIfOrphaned: true}
	child := w.submit(spec)
	w.end(parent, 0, api.JobState_EXIT, 1)
	w.end(parent, 2, api.JobState_DONE, 0)
	w.schedule()
	for p, want := range []api.JobState{api.JobState_EXIT, api.JobState_PEND, api.JobState_RUN} {
		if got, _ := w.state.ElementAt(child, cluster.Position(p)); got.State != want {
			t.Errorf("position %d is %s, want %s", p, got.State, want)
		}
	}
}

func TestConditionsOnAnArray(t *testing.T) {
	const runs, waits, never = "d8", "PEND; Job dependency condition not satisfied", "PEND; Dependency condition invalid or never satisfied"
	for condition, want := range map[string]string{
		"done(1)": never, "ended(1)": waits, "exit(1)": never, "started(1)": runs,
		"done(1[1])": runs, "exit(1[2], 3)": runs, "exit(1[2], >3)": never, "ended(1[1-2])": runs,
		"numdone(1, 1)": runs, "numdone(1, >1)": waits, "numdone(1, >2)": never, "numended(1, *)": waits,
		"numexit(1, >=1)": runs, "numrun(1, 1)": runs, "numrun(1, 2)": never, "numpend(1, 0)": runs, "numhold(1, >0)": waits,
		"!done(1[3])": runs, "!done(1[1])": never, "done(1) || ended(1)": waits,
	} {
		w := newWorld(t)
		parent := w.submit(arrayOf(3, ""))
		w.end(parent, 0, api.JobState_DONE, 0)
		w.end(parent, 1, api.JobState_EXIT, 3)
		if got := w.describe(w.submit(&api.JobSpec{Dependency: condition, Hosts: []string{"d8"}})); got != want {
			t.Errorf("%s: got %s, want %s", condition, got, want)
		}
	}
}
