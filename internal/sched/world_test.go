package sched

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// The hosts have as many slots as their names say, and 1000 MB for each.
var hostSlots = []testHost{{"a2", 2}, {"b4", 4}, {"c4", 4}, {"d8", 8}}

type testHost struct {
	name  string
	slots int
}

func testFiles(highPriority int) []config.File {
	return []config.File{
		{Name: "lsf.conf", Text: "LSF_UNIT_FOR_LIMITS=MB\nLSB_ENABLE_HPC_ALLOCATION=Y\n"},
		{Name: "lsf.shared", Text: `Begin Cluster
ClusterName
test
End Cluster
Begin HostType
TYPENAME
LINUX
End HostType
Begin HostModel
MODELNAME CPUFACTOR ARCHITECTURE
slow 1 ()
fast 2 ()
End HostModel
Begin Resource
RESOURCENAME TYPE INTERVAL RELEASE DESCRIPTION
ib Boolean () () (fabric)
old Boolean () () (old)
lic Numeric () N (licences)
End Resource
`},
		{Name: "lsf.cluster.test", Text: `Begin Host
HOSTNAME model type server RESOURCES
a2 slow LINUX 1 (old)
b4 slow LINUX 1 (ib)
c4 fast LINUX 1 (ib)
d8 fast LINUX 1 ()
End Host
Begin ResourceMap
RESOURCENAME LOCATION
lic (3@[all])
End ResourceMap
`},
		{Name: "lsb.hosts", Text: "Begin Host\nHOST_NAME MXJ\ndefault !\nEnd Host\n"},
		{Name: "lsb.params", Text: "Begin Parameters\nDEFAULT_QUEUE=low\nABS_RUNLIMIT=Y\nMAX_USER_PRIORITY=100\nEnd Parameters\n"},
		{Name: "lsb.queues", Text: fmt.Sprintf(`Begin Queue
QUEUE_NAME=low
PRIORITY=10
EXCLUSIVE=Y
End Queue
Begin Queue
QUEUE_NAME=high
PRIORITY=%d
EXCLUSIVE=Y
HOSTS=all ~a2
End Queue
`, highPriority)},
	}
}

// world is a cluster in virtual time, and the Journal of its scheduler.
type world struct {
	t         rapid.TB
	state     *cluster.State
	scheduler *Scheduler
	now       cluster.Time
	log       []*api.Entry // an event each
}

func newWorld(t rapid.TB) *world {
	return newWorldOf(t, testFiles(20), hostSlots, time.UnixMilli(1).UTC())
}

func newWorldOf(t rapid.TB, files []config.File, hosts []testHost, start time.Time) *world {
	w := &world{t: t, state: cluster.New(), now: cluster.TimeOf(start)}
	w.state.Zone = start.Location()
	w.configure(files)
	for _, host := range hosts {
		facts := &api.HostFacts{Cpus: uint32(host.slots), MemoryBytes: int64(host.slots) * 1000 * int64(lsf.MB)}
		w.Record(&api.Event{Kind: &api.Event_HostDescribed{HostDescribed: &api.HostDescribed{Host: host.name, Facts: facts}}})
		w.connect(host.name)
	}
	w.scheduler = New(w.state, w.now)
	return w
}

func (w *world) configure(files []config.File) {
	w.Record(cluster.Configured(files, w.now.In(w.state.Zone)))
}

// restart is a new leader that has only a snapshot.
func (w *world) restart() {
	zone := w.state.Zone
	w.state = w.restored()
	w.state.Zone = zone
	for _, host := range w.state.Config.Hosts {
		w.connect(host.Name)
	}
	w.state.TakeChanges()
	w.scheduler = New(w.state, w.now)
}

func (w *world) restored() *cluster.State {
	next, stop := iter.Pull(w.state.Snapshot())
	defer stop()
	restored, err := cluster.Restore(func(record *api.SnapshotRecord) error {
		saved, more := next()
		if !more {
			return io.EOF
		}
		encoded, _ := saved.MarshalVT()
		return record.UnmarshalVT(encoded)
	})
	if err != nil {
		w.t.Fatalf("%v", err)
	}
	return restored
}

// finish is when a run ends at its limit, or by itself if it lasts for some time.
func (w *world) finish(run *cluster.ActiveRun, lasts time.Duration) cluster.Time {
	element, _ := w.state.ElementAt(run.Job, run.Position)
	_, limit := element.Ends()
	if lasts > 0 && element.State == api.JobState_RUN {
		return min(limit, cluster.Time(element.Run.StartTime).Add(lasts+element.Suspended(w.now)))
	}
	return limit
}

// endDoomed ends the runs that are being killed, and reports whether there were any.
func (w *world) endDoomed() (ended bool) {
	for _, run := range w.runs() {
		if element, _ := w.state.ElementAt(run.Job, run.Position); element.Doom != nil {
			w.end(run.Job, run.Position, cmp.Or(element.Doom.Then, api.JobState_EXIT), 130)
			ended = true
		}
	}
	return ended
}

func booked(b *api.Booking) *api.Event {
	return &api.Event{Kind: &api.Event_Booked{Booked: &api.Booked{Booking: b}}}
}

func (w *world) connect(host string) {
	w.state.ReportLoad(host, &api.Load{Mem: lsf.Bytes(w.state.Facts(host).MemoryBytes).Megabytes()})
}

func (w *world) Record(event *api.Event) {
	w.t.Helper()
	if err := w.state.Apply(event, w.now); err != nil {
		w.t.Fatalf("%v", err)
	}
	w.log = append(w.log, &api.Entry{Time: int64(w.now), Events: []*api.Event{event}})
}

func (w *world) Changes() cluster.Changes { return w.state.TakeChanges() }
func (w *world) Full() bool               { return false }
func (w *world) schedule()                { w.scheduler.Run(w, w.now) }

func (w *world) trySubmit(spec *api.JobSpec) (*cluster.Job, error) { return w.trySubmitAs("ann", spec) }

func (w *world) trySubmitAs(user string, spec *api.JobSpec) (*cluster.Job, error) {
	admission, err := Admit(w.state, Application{Spec: spec, User: config.Person{Name: user}, Host: w.state.Config.Hosts[0].Name, Time: w.now})
	if err != nil {
		return nil, err
	}
	admission.Job.ServiceClass = spec.ServiceClass
	submitted := &api.Submitted{
		Job: admission.Job, RequestKey: fmt.Append(nil, admission.Job.Id),
		Environment: w.state.Abridge(cluster.Digest(fmt.Append(nil, "N=", admission.Job.Id%2))),
	}
	w.Record(&api.Event{Kind: &api.Event_Submitted{Submitted: submitted}})
	job, _ := w.state.Job(lsf.JobID(admission.Job.Id))
	return job, nil
}

// submit schedules too.
func (w *world) submit(spec *api.JobSpec) lsf.JobID {
	w.t.Helper()
	job, err := w.trySubmit(spec)
	if err != nil {
		w.t.Fatalf("%v", asRefusal(err).Details)
	}
	w.schedule()
	return job.ID()
}

func (w *world) job(id lsf.JobID) *cluster.Job {
	job, _ := w.state.Job(id)
	return job
}

func (w *world) end(id lsf.JobID, position cluster.Position, state api.JobState, code int32) {
	outcome := &api.Outcome{FinishTime: int64(w.now), ExitCode: &code}
	element, _ := w.state.ElementAt(id, position)
	run, _ := w.state.Run(element.Run.Shares[0].Host, cluster.RunID(element.Run.Id))
	outcome.Usage = run.Progress.GetUsage()
	w.Record(&api.Event{Kind: &api.Event_Ended{Ended: &api.Ended{
		Job: uint64(id), Position: uint32(position), State: state, Outcome: outcome,
	}}})
}

func (w *world) move(id lsf.JobID, span cluster.Span, from, to api.JobState) {
	w.Record(&api.Event{Kind: &api.Event_Moved{Moved: &api.Moved{
		Elements: cluster.Of(id, span), From: []api.JobState{from}, To: to, Outcome: &api.Outcome{FinishTime: int64(w.now)},
	}}})
}

func (w *world) runs() (runs []*cluster.ActiveRun) {
	for _, host := range w.state.Config.Hosts {
		runs = slices.AppendSeq(runs, w.state.RunsOn(host.Name))
	}
	return runs
}

// describe gives where a job's last element runs, or why it waits.
func (w *world) describe(id lsf.JobID) string {
	last := w.job(id).Array.All().To - 1
	element, _ := w.state.ElementAt(id, last)
	if element.State == api.JobState_RUN {
		return strings.Join(element.Run.TaskHosts(true), " ")
	}
	words := []string{element.State.String()}
	for _, why := range NewExplainer(w.state, w.now, true).Reasons(w.job(id), cluster.Only(last), element) {
		for _, reason := range why.Reasons {
			words = append(words, strings.TrimSpace(reason.Text+" "+strings.Join(reason.Hosts, ",")))
		}
	}
	return strings.Join(words, "; ")
}

func tasks(n uint32, requirement string, hosts ...string) *api.JobSpec {
	return &api.JobSpec{MinTasks: n, MaxTasks: n, Requirements: []string{requirement}, Hosts: hosts}
}

func arrayOf(size uint32, dependency string) *api.JobSpec {
	return &api.JobSpec{Array: []*api.IndexRange{{Start: 1, End: size, Step: 1}}, Dependency: dependency}
}
