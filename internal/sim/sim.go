// Package sim is a cluster in virtual time: the production state and scheduler, with hosts that only count time.
// Like them it has no clock, I/O or randomness.
package sim

import (
	"time"

	"github.com/tidwall/btree"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

// Cluster plays the controller and every host. It is its scheduler's Journal.
type Cluster struct {
	State *cluster.State
	Now   cluster.Time
	// Observe, if set, is told of each change to an element.
	Observe func(cluster.Transition)
	// Budget, unless it is zero, is the number of events and turns after which nothing more happens.
	Budget int

	scheduler  *sched.Scheduler
	workload   Workload
	runs       map[cluster.RunID]*run
	ends       *btree.BTreeG[*run]
	spent      int
	nextSwitch cluster.Time // of #if time(); zero is never
	failed     error
}

// switchCost is what a change of configuration, which rebuilds the scheduler, takes from the budget.
const switchCost = 2000

// Hardware describes a host of a configuration.
type Hardware func(*config.Config, *config.Host) *api.HostFacts

// New returns an empty cluster whose hosts are all up and idle. Its windows go by the zone of its start.
func New(files []config.File, hardware Hardware, start time.Time, workload Workload) (*Cluster, error) {
	state, now := cluster.New(), cluster.TimeOf(start)
	state.Zone = start.Location()
	if err := state.Apply(cluster.Configured(files, start), now); err != nil {
		return nil, err
	}
	for _, host := range state.Config.Hosts {
		described := &api.HostDescribed{Host: host.Name, Facts: hardware(state.Config, host)}
		if err := state.Apply(&api.Event{Kind: &api.Event_HostDescribed{HostDescribed: described}}, now); err != nil {
			return nil, err
		}
		state.ReportLoad(host.Name, idle(described.Facts))
	}
	return Continue(state, now, workload), nil
}

func idle(facts *api.HostFacts) *api.Load {
	const idleMinutes = 1 << 20
	megabytes := func(size int64) float64 { return lsf.Bytes(size).Megabytes() }
	return &api.Load{It: idleMinutes, Mem: megabytes(facts.MemoryBytes), Swp: megabytes(facts.SwapBytes), Tmp: megabytes(facts.TmpBytes)}
}

// Continue takes over a state, with the jobs that run in it.
func Continue(state *cluster.State, now cluster.Time, workload Workload) *Cluster {
	c := &Cluster{
		State: state, Now: now, workload: workload,
		runs: make(map[cluster.RunID]*run), ends: btree.NewBTreeGOptions((*run).before, btree.Options{NoLocks: true}),
	}
	for host := range state.Hosts() {
		for active := range state.RunsOn(host.Name) {
			if element, _ := state.ElementAt(active.Job, active.Position); element.State.Started() {
				c.follow(active.Job, active.Position, element)
			}
		}
	}
	state.TakeChanges()
	state.TakeTransitions()
	_, c.nextSwitch = state.TimeSwitch(now)
	c.scheduler = sched.New(state, now)
	return c
}

// Err is the first event's that did not apply. Nothing happens after it.
func (c *Cluster) Err() error { return c.failed }

// Record applies an event.
func (c *Cluster) Record(event *api.Event) {
	if c.failed != nil {
		return
	}
	c.spent++
	if c.failed = c.State.Apply(event, c.Now); event.GetConfigured() != nil {
		_, c.nextSwitch = c.State.TimeSwitch(c.Now)
		c.spent += switchCost
	}
	for _, t := range c.State.TakeTransitions() {
		if t.Next.State.Started() {
			c.follow(t.Job, t.Span.From, t.Next)
		} else if t.Old.State.Started() {
			c.drop(cluster.RunID(t.Old.Run.Id))
		}
		if c.Observe != nil {
			c.Observe(t)
		}
	}
}

// Changes passes the state's changes to the scheduler.
func (c *Cluster) Changes() cluster.Changes { return c.State.TakeChanges() }

// Full reports whether the cluster has stopped, after an error or at its budget.
func (c *Cluster) Full() bool { return c.failed != nil || c.Budget > 0 && c.spent >= c.Budget }

// Submit admits a job as of now, or refuses it as bsub would. It does not schedule.
func (c *Cluster) Submit(application sched.Application) (*api.Job, error) {
	application.Time = c.Now
	admission, err := sched.Admit(c.State, application)
	if err != nil {
		return nil, err
	}
	c.Record(&api.Event{Kind: &api.Event_Submitted{Submitted: &api.Submitted{Job: admission.Job}}})
	return admission.Job, nil
}

// Turn ends the runs that are due, and starts what can start.
func (c *Cluster) Turn() {
	c.spent++
	for next, found := c.ends.Min(); found && next.due <= c.Now && c.failed == nil; next, found = c.ends.Min() {
		c.end(next)
	}
	if c.nextSwitch != 0 && c.Now >= c.nextSwitch {
		var event *api.Event
		if event, c.nextSwitch = c.State.TimeSwitch(c.Now); event != nil {
			c.Record(event)
		}
	}
	c.scheduler.Run(c, c.Now)
}

// Next is when something happens by itself, if it ever does.
func (c *Cluster) Next() (_ cluster.Time, ever bool) {
	alarm := c.scheduler.NextAlarm()
	if c.nextSwitch != 0 && (alarm == 0 || c.nextSwitch < alarm) {
		alarm = c.nextSwitch
	}
	if first, found := c.ends.Min(); found && (alarm == 0 || first.due <= alarm) {
		return first.due, !c.Full()
	}
	return max(alarm, c.Now), alarm != 0 && !c.Full()
}

// Step takes the next turn that is due before a time, and reports whether there was one.
func (c *Cluster) Step(before cluster.Time) bool {
	next, ever := c.Next()
	if !ever || next >= before {
		return false
	}
	c.Now = next
	c.Turn()
	return true
}

// AdvanceTo takes every turn that is due before a time, and sets the clock to it.
func (c *Cluster) AdvanceTo(t cluster.Time) {
	for c.Step(t) {
	}
	c.Now = max(c.Now, t)
}

// Ending reports whether any run is on its way to an end.
func (c *Cluster) Ending() bool { return c.ends.Len() > 0 }

// Patience is how long it is worth waiting for something to happen, if nothing has since a time: with no run to end,
// only reservations and windows are left, and windows repeat.
func (c *Cluster) Patience(quietSince cluster.Time) cluster.Time {
	const weekAndADay = 8 * 24 * time.Hour
	if c.Ending() {
		return cluster.Never
	}
	for _, booking := range c.State.Bookings() {
		quietSince = max(quietSince, cluster.Time(booking.Once.GetEndTime()))
	}
	return quietSince.Add(weekAndADay)
}

// ForgetFinished drops the finished jobs that none depends on.
func (c *Cluster) ForgetFinished() {
	forgotten := new(api.Forgotten)
	for id := range c.State.FinishedJobs() {
		if !c.scheduler.Awaited(id) {
			forgotten.Jobs = append(forgotten.Jobs, uint64(id))
		}
	}
	if len(forgotten.Jobs) > 0 {
		c.Record(&api.Event{Kind: &api.Event_Forgotten{Forgotten: forgotten}})
	}
}
