package sched

import (
	"cmp"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// fitter judges hosts for one job under one outlook. Scheduling, pending reasons and the check at submission all
// use it, so they cannot disagree.
type fitter struct {
	*demand
	need   need
	values cluster.HostValues
	// from is when the job would start, which is later than now only when planning.
	now, from cluster.Time
	// planning looks ahead, and emptied to when all that runs has ended.
	planning, emptied bool
	// evicting counts the slots of jobs that it may suspend as free, and borrowing what it may have on loan.
	evicting, borrowing bool
	own                 *cluster.Plan    // which does not stand in its way
	booking             *cluster.Booking // that -U names
	earlier             *taken           // for a term of a compound string
	counters            []*cluster.Counter
	allowances          []allowance // as of the last call of allow
	access              access      // likewise
}

func newFitter(state *cluster.State, d *demand, need need, outlook cluster.Outlook) *fitter {
	f := &fitter{demand: d, need: need, values: cluster.HostValues{State: state, Outlook: outlook}}
	if f.setClock(state.Now()); d.named != "" {
		f.booking, _ = state.Booking(d.named)
	}
	return f
}

func (f *fitter) setClock(now cluster.Time) { f.now, f.from = now, now }

// queueObstacle is what keeps the job from starting on any host.
func (f *fitter) queueObstacle() obstacle {
	state := f.values.State
	switch windows := state.Windows(f.queue); {
	case f.queue.ClosedBecause != "" || state.Restriction(api.Restriction_QUEUE_INACTIVE, f.queue.Name) != nil:
		return obstacle{kind: queueInactive}
	case windows.Dispatch.Closed || windows.Run.Closed:
		return obstacle{kind: queueWindowClosed}
	case f.booking != nil && !f.booking.Active:
		return obstacle{kind: bookingInactive, booking: f.booking}
	}
	return obstacle{}
}

// outlastsRunWindow reports whether the job would still run on a host when its queue's run window closes.
func (f *fitter) outlastsRunWindow(host *cluster.Host) bool {
	if len(f.queue.RunWindow) == 0 || f.unbounded || f.queue.IgnoreDeadline {
		return false
	}
	closes := f.values.State.Windows(f.queue).Run.Change
	return closes != 0 && f.end(host) > closes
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
	if f.terms != nil {
		return f.termsObstacle(host)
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
	case f.partitioned && host.Profile.Partition != f.partition:
		return otherPartition
	case slices.Contains(f.barred, host.Profile.Partition):
		return noShare
	case f.plan.Units != nil && f.unitOf(host) == nil:
		return outsideUnits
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
	if f.terms != nil {
		return f.termsRoom(host)
	}
	tasks, why := f.freeSlots(host)
	if tasks = f.besideEarlier(host, tasks); tasks == 0 {
		return 0, why
	}
	if why = f.loadObstacle(host); why.kind != noObstacle {
		return 0, why
	}
	if f.need.floor > 0 && f.available(host, f.memory().Resource) < f.need.floor {
		return 0, obstacle{kind: failsJobTerm}
	}
	for usage := range f.usages {
		if tasks = min(tasks, f.tasksWithin(f.available(host, usage.Resource), usage, host)); tasks > 0 {
			continue
		}
		if host.Profile.Pools[usage.Resource.ID] != nil {
			return 0, obstacle{kind: shortOfPool, resource: usage.Resource}
		}
		return 0, obstacle{kind: shortOfResource, resource: usage.Resource}
	}
	if f.values.Outlook == cluster.Ever && host.Facts == nil {
		return tasks, obstacle{}
	}
	if f.values.Outlook != cluster.Ever && f.belongsToOwner(host) {
		return 0, obstacle{kind: guaranteed, guarantees: host.GuaranteePool}
	}
	return f.allowed(host, tasks)
}

// loadObstacle judges by the thresholds and the terms that change. A plan counts on the load going with the jobs.
func (f *fitter) loadObstacle(host *cluster.Host) obstacle {
	outlook := f.values.Outlook
	if outlook == cluster.Now && !f.planning {
		if index := cmp.Or(host.Busy, f.on(host).BeyondSched(f.queue.Thresholds)); index != nil {
			return obstacle{kind: busy, resource: index}
		}
	} else {
		f.values.Outlook = cluster.Ever
	}
	kind := f.termObstacle(f.dynamic, host)
	f.values.Outlook = outlook
	return obstacle{kind: kind}
}

// lacksSharedResource reports whether a resource that the whole cluster shares is too short for the job.
func (f *fitter) lacksSharedResource() bool {
	state := f.values.State
	return slices.ContainsFunc(f.usage, func(usage resreq.Usage) bool {
		host, why := state.Host(0), obstacle{kind: shortOfPool, resource: usage.Resource}
		if host.Profile.Pools[usage.Resource.ID] == nil || !why.isEverywhere(host, state) {
			return false
		}
		left := f.on(host).Available(usage.Resource)
		for i := range f.allowances {
			if a := &f.allowances[i]; a.why.resource == usage.Resource && a.why.counter == nil {
				left = min(left, cluster.AmountOf(a.left+slack))
			}
		}
		return f.tasksWithin(left, usage, host) < f.minTasks
	})
}

// hostObstacle is what keeps every job off a host.
func (f *fitter) hostObstacle(host *cluster.Host) obstacleKind {
	switch {
	case host.Load == nil:
		return unavailable
	case host.Closed():
		return closed
	case host.Dispatch.Closed:
		return hostWindowClosed
	}
	return noObstacle
}

// freeSlots is how many slots the job could have on a host for as long as it runs, and what keeps it from more.
func (f *fitter) freeSlots(host *cluster.Host) (int, obstacle) {
	if f.values.Outlook == cluster.Ever {
		return f.slotsEver(host), obstacle{kind: full}
	}
	kind, slots := f.hostObstacle(host), host.MaxSlots-host.UsedSlots
	switch {
	case kind != noObstacle:
	case f.named != "" && len(host.Bookings) == 0:
		kind = notBooked
	case f.outlastsRunWindow(host):
		kind = outlastsRunWindow
	case f.isFenced(host):
		kind = unitTaken
	case f.planning || f.evicting:
	case host.ExclusiveJobs > 0:
		kind = runsExclusiveJob
	case slots <= 0:
		kind = full
	case f.exclusive && host.UsedSlots > 0:
		kind = notEmpty
	}
	switch {
	case kind != noObstacle:
		return 0, obstacle{kind: kind}
	case f.isSimple(host):
		return slots, obstacle{kind: full}
	}
	t := f.timeline(host)
	slots, why := t.slots()
	if f.named != "" {
		if named, listed := t.namedSlots(); !listed {
			return 0, obstacle{kind: notBooked}
		} else if named < slots {
			slots, why = named, obstacle{kind: bookingFull, booking: f.booking}
		}
	}
	if f.exclusive && slots < host.MaxSlots {
		return 0, why
	}
	return max(slots, 0), why
}

func (f *fitter) memory() resreq.Usage {
	resource := f.values.State.Config.Catalog.Get(resreq.Mem)
	return resreq.Usage{Resource: resource, Amount: f.need.reserve.Value(), Per: f.memoryPer, Taper: f.memoryTaper}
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
