package sched

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/lsftest"
	"basalt/internal/lsf/resreq"
)

// TestSimulation mixes all that can happen. After every turn the scheduler must have started just what a slow
// job-by-job one would, nothing is overcommitted, and each waiting job has a reason. At the end, the log and a
// snapshot must each give the same state, and no earlier view may have changed.
func TestSimulation(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		views := make(map[*cluster.State]string)
		for range 40 {
			for range rapid.IntRange(1, 3).Draw(t, "inputs") {
				w.happen(t)
			}
			want := w.reference()
			before := len(w.log)
			w.schedule()
			if got := starts(w.log[before:]); !slices.Equal(got, want) {
				t.Fatalf("started %q, want %q", got, want)
			}
			w.checkAllocations()
			w.checkReasons()
			view := w.state.Fork()
			views[view] = digest(view)
		}
		for view, was := range views {
			if digest(view) != was {
				t.Fatalf("a view has changed")
			}
		}
		w.checkRecovery()
	})
}

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "pick") }

func (w *world) happen(t *rapid.T) {
	w.now += 1000
	jobs, runs := slices.Collect(w.state.Jobs()), w.runs()
	switch kind := rapid.IntRange(0, 23).Draw(t, "kind"); {
	case kind < 8 || len(jobs) == 0:
		// A refusal is as good an outcome as any.
		_, _ = w.trySubmit(drawSpec(t, jobs, w.now))
	case kind < 15 && len(runs) > 0:
		run := pick(t, runs...)
		w.end(run.Job, run.Position, pick(t, api.JobState_DONE, api.JobState_DONE, api.JobState_EXIT, api.JobState_PEND), 1)
	case kind < 17:
		job := pick(t, jobs...)
		move := pick(t,
			[2]api.JobState{api.JobState_PEND, api.JobState_PSUSP}, [2]api.JobState{api.JobState_PSUSP, api.JobState_PEND},
			[2]api.JobState{api.JobState_PEND, api.JobState_EXIT}, [2]api.JobState{api.JobState_EXIT, api.JobState_PEND},
			[2]api.JobState{api.JobState_RUN, api.JobState_USUSP})
		w.move(job.ID(), pick(t, job.Array.All(), cluster.Only(0)), move[0], move[1])
	case kind == 17:
		w.Record(cluster.Configured(testFiles(pick(t, 5, 10, 20)), time.Time{}))
	case kind == 18:
		w.state.ReportLoad(pick(t, hostSlots...).name, nil)
	case kind < 21:
		w.amend(t, pick(t, jobs...))
	case kind == 21:
		job := pick(t, jobs...)
		placed := &api.Placed{Elements: drawElements(t, job), Place: &api.Place{Turn: pick(t, jobs...).Id, Tie: pick[int64](t, -1, 0, 1)}}
		w.Record(&api.Event{Kind: &api.Event_Reordered{Reordered: &api.Reordered{Placed: []*api.Placed{placed}}}})
	case kind == 22:
		group := &api.JobGroup{Path: pick(t, "/a", "/a/b"), Limit: pick(t, nil, new(uint32(1)), new(uint32(3)))}
		w.Record(&api.Event{Kind: &api.Event_GroupChanged{GroupChanged: &api.GroupChanged{Group: group}}})
	default:
		for _, host := range hostSlots {
			w.connect(host.name)
		}
	}
}

func drawElements(t *rapid.T, job *cluster.Job) *api.Elements {
	all := job.Array.All()
	return cluster.Of(job.ID(), pick(t, all, cluster.Only(0), cluster.Span{From: all.To / 2, To: all.To}))
}

// amend moves those of some elements that are like the first to other terms.
func (w *world) amend(t *rapid.T, job *cluster.Job) {
	first, _ := w.state.ElementAt(job.ID(), 0)
	spec := new(*first.Terms.Spec)
	spec.Queues, spec.Priority = []string{pick(t, "low", "high")}, pick[uint32](t, 0, 10, 90)
	spec.JobGroup, spec.Dependency = pick(t, "", "/a/b"), pick(t, "", spec.Dependency)
	admission, err := Amend(w.state, Amendment{Array: job.Array, Old: first.Terms, Spec: spec})
	if err != nil {
		return
	}
	admission.Job.Revision = job.NextRevision()
	w.Record(&api.Event{Kind: &api.Event_Modified{Modified: &api.Modified{
		Elements: drawElements(t, job), Revisions: []*api.Revision{{Replaces: first.Terms.Revision, Job: admission.Job}},
	}}})
}

func drawSpec(t *rapid.T, jobs []*cluster.Job, now cluster.Time) *api.JobSpec {
	memory := 500 * rapid.IntRange(1, 12).Draw(t, "memory")
	spec := pick(t, &api.JobSpec{}, &api.JobSpec{}, arrayOf(4, ""))
	spec.MinTasks = pick[uint32](t, 1, 1, 1, 2, 3, 6)
	spec.MaxTasks = spec.MinTasks + pick[uint32](t, 0, 0, 3)
	spec.Queues, spec.Hosts = []string{pick(t, "low", "low", "high")}, pick(t, nil, nil, nil, []string{"b4", "d8+1"})
	spec.Requirements = []string{
		pick(t, "", "", "", "ib", "slots>2", fmt.Sprintf("mem>%d", memory)),
		pick(t, "", "", "", "span[hosts=1]", "span[ptile=2]", "same[model]", "order[mem]"),
		pick(t, "", "rusage[lic=1]", "rusage[lic=1/task]", "rusage[lic=1/host]", fmt.Sprintf("rusage[mem=%d]", memory),
			fmt.Sprintf("rusage[mem=%d/task]", memory/2), fmt.Sprintf("rusage[mem=%d/job]", memory)),
	}
	spec.Exclusive, spec.Hold = rapid.IntRange(0, 9).Draw(t, "exclusive") == 9, rapid.IntRange(0, 9).Draw(t, "hold") == 9
	spec.ArrayLimit, spec.BeginTime = pick[uint32](t, 0, 0, 2), pick(t, 0, 0, 0, int64(now)+4000)
	spec.JobGroup, spec.Priority = pick(t, "", "", "/a", "/a/b"), pick[uint32](t, 0, 0, 0, 80)
	if len(jobs) > 0 {
		a, b := pick(t, jobs...).Id, pick(t, jobs...).Id
		spec.Dependency = pick(t, "", "", "", fmt.Sprintf("done(%d)", a), fmt.Sprintf("done(%d[*])", a),
			fmt.Sprintf("ended(%d[2,4])", a), fmt.Sprintf("exit(%d[1-2], 1)", a),
			fmt.Sprintf("ended(%d[*]) && started(%d)", a, b), fmt.Sprintf("numdone(%d, >1) || exit(%d)", a, b))
	}
	return spec
}

func starts(entries []*api.Entry) (lines []string) {
	for _, entry := range entries {
		if s := entry.Events[0].GetStarted(); s != nil {
			lines = append(lines, fmt.Sprint(s.Job, s.Position, s.Run.TaskHosts(true)))
		}
	}
	return lines
}

// reference schedules a copy of the state with no index or cache: again and again, the first element that fits.
func (w *world) reference() []string {
	slow := &world{t: w.t, state: w.state.Fork(), now: w.now}
	for slices.ContainsFunc(slow.pendingInOrder(), slow.startIfAble) {
	}
	return starts(slow.log)
}

type pending struct {
	cluster.Element
	position cluster.Position
}

func (w *world) pendingInOrder() (all []pending) {
	for job := range w.state.Jobs() {
		for p := range job.Array.All().To {
			if element, _ := w.state.ElementAt(job.ID(), p); element.State == api.JobState_PEND {
				all = append(all, pending{element, p})
			}
		}
	}
	priority := func(p pending) int {
		queue, _ := w.state.Config.Queue(p.Terms.Queue)
		return queue.Priority*1000 + int(p.Terms.Priority)
	}
	slices.SortStableFunc(all, func(a, b pending) int {
		return cmp.Or(cmp.Compare(priority(b), priority(a)), a.Place().Compare(b.Place()),
			cmp.Compare(a.Terms.Id, b.Terms.Id), cmp.Compare(a.Terms.Revision, b.Terms.Revision))
	})
	return all
}

func (w *world) startIfAble(p pending) bool {
	job := w.job(lsf.JobID(p.Terms.Id))
	if atArrayLimit(job) || cluster.Time(p.Terms.Spec.BeginTime) > w.now || w.state.GroupIsFull(p.Terms.JobGroup) {
		return false
	}
	for _, verdict := range dependencyOf(p.Terms, job.Array).judged(w.state).over(w.state, cluster.Only(p.position), p.Element) {
		if !verdict.Holds {
			return false
		}
	}
	options, _ := compile(w.state, p.Terms, nil)
	f := newFitter(w.state, options[0].demand, options[0].need, cluster.Now)
	parts := f.place(f.ranked(slices.Collect(f.able)))
	if parts != nil {
		run := &api.Run{Id: uint64(w.state.NextRunID()), Shares: f.shares(parts)}
		w.Record(&api.Event{Kind: &api.Event_Started{Started: &api.Started{Job: job.Id, Position: uint32(p.position), Run: run}}})
	}
	return parts != nil
}

// checkAllocations adds up the runs, without the state's own totals.
func (w *world) checkAllocations() {
	slots, memory, jobsOn, exclusive := map[string]int{}, map[string]float64{}, map[string]int{}, map[string]bool{}
	var licences float64
	for _, run := range w.runs() {
		element, _ := w.state.ElementAt(run.Job, run.Position)
		job := w.job(run.Job)
		if n := element.Run.Tasks(); n < element.Terms.MinTasks || n > element.Terms.MaxTasks {
			w.t.Fatalf("job %d has %d tasks", job.Id, n)
		}
		for _, share := range element.Run.Shares {
			slots[share.Host] += int(share.Slots)
			jobsOn[share.Host]++
			exclusive[share.Host] = exclusive[share.Host] || job.Spec.Exclusive
			for _, reserved := range share.Reserved {
				if reserved.Resource == "lic" {
					licences += reserved.Amount
				} else {
					memory[share.Host] += reserved.Amount
				}
			}
		}
	}
	for _, h := range hostSlots {
		host, _ := w.state.HostNamed(h.name)
		if slots[h.name] > h.slots || host.UsedSlots != slots[h.name] || memory[h.name] > float64(1000*h.slots) ||
			exclusive[h.name] && jobsOn[h.name] > 1 || licences > 3 {
			w.t.Fatalf("%s: %d slots (%d counted), %g MB, %d jobs, %g licences",
				h.name, slots[h.name], host.UsedSlots, memory[h.name], jobsOn[h.name], licences)
		}
	}
}

func (w *world) checkReasons() {
	explainer := NewExplainer(w.state, w.now, false)
	for job := range w.state.Jobs() {
		for span, element := range w.state.Elements(job.ID(), job.Array.All()) {
			for _, why := range explainer.Reasons(job, span, element) {
				if reasons := why.Reasons; element.State.Waiting() && (len(reasons) == 0 || reasons[0].Text == "" || strings.HasPrefix(reasons[0].Text, "New job")) {
					w.t.Fatalf("job %d waits for no reason", job.Id)
				}
			}
		}
	}
}

// digest spells out what is durable, and the totals that follow from it.
func digest(state *cluster.State) string {
	var text []byte
	for record := range state.Snapshot() {
		encoded, _ := record.MarshalVT()
		text = append(text, encoded...)
	}
	for host := range state.Hosts() {
		values := cluster.HostValues{State: state, Host: host}
		licence, _ := state.Config.Catalog.Lookup("lic")
		text = fmt.Append(text, host.UsedSlots, host.Tasks, host.ExclusiveJobs,
			values.Reserved(licence), values.Reserved(state.Config.Catalog.Get(resreq.Mem)))
	}
	for id, ended := range state.FinishedJobs() {
		text = fmt.Append(text, id, ended)
	}
	for job := range state.Jobs() {
		text = fmt.Append(text, state.Totals(cluster.Account{Kind: cluster.ByJobGroup, Name: "/a"}), job.Counts, job.Environment(), state.Totals(cluster.Account{Kind: cluster.ByQueue, Name: job.Queue}))
	}
	return string(fmt.Append(text, state.RunCount(), state.NextJobID(), state.NextRunID()))
}

func (w *world) checkRecovery() {
	var finished []uint64
	for id := range w.state.FinishedJobs() {
		if id%2 == lsf.JobID(0) {
			finished = append(finished, uint64(id))
		}
	}
	w.Record(&api.Event{Kind: &api.Event_Forgotten{Forgotten: &api.Forgotten{Jobs: finished}}})
	replayed := &world{t: w.t, state: cluster.New()}
	for _, entry := range w.log {
		replayed.now = cluster.Time(entry.Time)
		replayed.Record(entry.Events[0])
	}
	restored := w.restored()
	if want := digest(w.state); digest(replayed.state) != want || digest(restored) != want {
		w.t.Fatalf("the log gives the same state: %t; the snapshot: %t", digest(replayed.state) == want, digest(restored) == want)
	}
}
