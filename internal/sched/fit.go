package sched

import (
	"iter"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// obstacle is why a host cannot take part in a job. The zero value is none.
type obstacle struct {
	kind     obstacleKind
	resource *resreq.Resource // for shortOfResource and shortOfPool
}

type obstacleKind uint8

const (
	noObstacle obstacleKind = iota
	notAServer
	notInQueue
	notRequested
	lacksDirectory
	failsJobTerm
	failsQueueTerm
	notLocalType
	keptForResource
	unavailable
	closed
	runsExclusiveJob
	full
	notEmpty
	shortOfResource
	shortOfPool
)

// fitter judges hosts for one job under one outlook. Scheduling, pending reasons and the check at submission all
// use it, so they cannot disagree.
type fitter struct {
	*demand
	need   memoryNeed
	values cluster.HostValues
}

func newFitter(state *cluster.State, d *demand, need memoryNeed, outlook cluster.Outlook) *fitter {
	return &fitter{d, need, cluster.HostValues{State: state, Outlook: outlook}}
}

func (f *fitter) on(host *cluster.Host) *cluster.HostValues {
	f.values.Host = host
	return &f.values
}

// staticObstacle judges by what only a reconfiguration, or the host's own account of itself, can change.
func (f *fitter) staticObstacle(host *cluster.Host) obstacleKind {
	if kind := f.listObstacle(host); kind != noObstacle {
		return kind
	}
	if kind := f.termObstacle(f.static, host); kind != noObstacle {
		return kind
	}
	if !f.welcomeOn(host) {
		return keptForResource
	}
	return noObstacle
}

// welcomeOn reports whether the job selects each of the host's exclusive resources.
func (f *fitter) welcomeOn(host *cluster.Host) bool {
	return !slices.ContainsFunc(host.Profile.Exclusive, func(r *resreq.Resource) bool { return !f.selects(r) })
}

// listObstacle judges by the host's name alone.
func (f *fitter) listObstacle(host *cluster.Host) obstacleKind {
	switch {
	case !host.Server:
		return notAServer
	case f.queue.Hosts.Level[host.Index] == config.Excluded:
		return notInQueue
	case f.asked != nil && f.asked.Level[host.Index] == config.Excluded:
		return notRequested
	case slices.Contains(f.avoided, host.Name):
		return lacksDirectory
	}
	return noObstacle
}

func (f *fitter) termObstacle(terms []*resreq.Term, host *cluster.Host) obstacleKind {
	for _, term := range terms {
		if term.Judge(f.on(host)) == resreq.No {
			return termObstacleKind(term)
		}
	}
	return noObstacle
}

func termObstacleKind(term *resreq.Term) obstacleKind {
	switch term.Origin {
	case resreq.FromQueue:
		return failsQueueTerm
	case resreq.FromDefault:
		return notLocalType
	}
	return failsJobTerm
}

// room is how many tasks a host with no static obstacle can take, or why it can take none.
func (f *fitter) room(host *cluster.Host) (int, obstacle) {
	tasks, kind := f.freeSlots(host)
	if kind == noObstacle {
		kind = f.termObstacle(f.dynamic, host)
	}
	if kind != noObstacle {
		return 0, obstacle{kind: kind}
	}
	values, memory := f.on(host), f.memory()
	if f.need.floor > 0 && values.Available(memory.Resource) < f.need.floor {
		return 0, obstacle{kind: failsJobTerm}
	}
	for usage := range f.usages {
		if tasks = min(tasks, f.tasksWithin(values.Available(usage.Resource), usage, host)); tasks > 0 {
			continue
		}
		if host.Profile.Pools[usage.Resource.ID] != nil {
			return 0, obstacle{shortOfPool, usage.Resource}
		}
		return 0, obstacle{shortOfResource, usage.Resource}
	}
	return tasks, obstacle{}
}

// withRoom yields those of the hosts that can take a task. They must have no static obstacle.
func (f *fitter) withRoom(hosts iter.Seq[*cluster.Host]) iter.Seq[*cluster.Host] {
	return func(yield func(*cluster.Host) bool) {
		for host := range hosts {
			room, why := f.room(host)
			if room > 0 && !yield(host) {
				return
			}
			// A licence that has run out for the whole cluster needs no second look.
			if why.kind == shortOfPool && len(host.Profile.Pools[why.resource.ID].Hosts) == len(f.values.State.Config.Hosts) {
				return
			}
		}
	}
}

func (f *fitter) freeSlots(host *cluster.Host) (int, obstacleKind) {
	if f.values.Outlook == cluster.Ever {
		if host.MaxSlots == 0 {
			return 0, full
		}
		return host.MaxSlots, noObstacle
	}
	switch {
	case host.Load == nil:
		return 0, unavailable
	case host.Closed():
		return 0, closed
	case host.ExclusiveJobs > 0:
		return 0, runsExclusiveJob
	case host.UsedSlots >= host.MaxSlots:
		return 0, full
	case f.exclusive && host.UsedSlots > 0:
		return 0, notEmpty
	}
	return host.MaxSlots - host.UsedSlots, noObstacle
}

func (f *fitter) memory() resreq.Usage {
	resource := f.values.State.Config.Catalog.Get(resreq.Mem)
	return resreq.Usage{Resource: resource, Amount: f.need.reserve.Value(), Per: f.memoryPer}
}

// usages yields all that the job reserves.
func (f *fitter) usages(yield func(resreq.Usage) bool) {
	if f.need.reserve > 0 && !yield(f.memory()) {
		return
	}
	for _, usage := range f.usage {
		if !yield(usage) {
			return
		}
	}
}

// perTask is what each task on a host takes of a reservation, if it depends on their number. A job's one amount of
// a host's own resource is shared out among its tasks.
func perTask(usage resreq.Usage, host *cluster.Host, tasks int) (cluster.Amount, bool) {
	switch amount := cluster.AmountOf(usage.Amount); {
	case usage.Per == resreq.PerTask:
		return max(amount, 1), true
	case usage.Per == resreq.PerJob && host.Profile.Pools[usage.Resource.ID] == nil:
		return max(amount/cluster.Amount(tasks), 1), true
	}
	return 0, false
}

// tasksWithin is how many tasks on a host an available amount allows.
func (f *fitter) tasksWithin(available cluster.Amount, usage resreq.Usage, host *cluster.Host) int {
	if each, counted := perTask(usage, host, f.minTasks); counted {
		return int(min(available/each, cluster.NoSlotLimit))
	}
	if available < cluster.AmountOf(usage.Amount) {
		return 0
	}
	return cluster.NoSlotLimit
}
