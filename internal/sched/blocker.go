package sched

import (
	"cmp"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// Cause is what a pending job waits for.
type Cause uint8

// The causes.
const (
	InLine Cause = iota

	// These keep a job out of the line.
	Dependency
	DeadDependency
	BeginTime
	RetryPause
	ArrayLimit
	Invalid
	GroupLimit

	// These block one that is in line.
	Unblocked
	QueueInactive
	QueueWindow
	RunWindowCloses
	NoHost
	HostsOut
	Slots
	Layout
	Threshold
	Selection
	Resource
	SharedResource
	OverLimit
	Planned
	Booked
	BookingInactive
	BookingFull
	Guaranteed
	NotDue
)

// Blocker is the one thing that does most to keep a job that is in line from starting.
type Blocker struct {
	Cause Cause
	// Never says that no job's end would help.
	Never bool
	// Due is when an alternative with "@" may first be used.
	Due cluster.Time
	// Text is LSF's sentence, the term that fails, or why no host could ever do.
	Text []string
	// Host is the one that comes nearest to taking the job, of those that the cause rules out.
	Host     *cluster.Host
	Resource *resreq.Resource
	Counter  *cluster.Counter
	Plan     *cluster.Plan
	Booking  *cluster.Booking
	Pool     *config.GuaranteePool
	Loan     LoanRefusal
	// Term is that of a compound string which all the rest is about, from 1, or zero.
	Term int
	// CountsJobs says that a limit is on jobs, and not on slots or a resource.
	CountsJobs bool
	// Limit and Used are those of a limit; what is kept for others and what is free of a guaranteed pool; a threshold and
	// the load; or all that there is of a resource and what is not to be had. Needed is the job's own part.
	Limit, Used, Needed float64
	Capacity
}

// Capacity is how the hosts stand that could ever run a job.
type Capacity struct {
	// Hosts are in service, with Slots of which some are Idle. The others are Out.
	Hosts, Slots, Idle, Out int
	// Tasks is the fewest that the job needs.
	Tasks int
	// Part is the fewest slots that the job needs on a host, which is all for an exclusive one. MostIdle is any one's.
	Part, MostIdle int
	Exclusive      bool
	// usable is the idle slots of hosts with enough for a part.
	usable int
}

// Blockers looks at every host, for an element that is InLine. It gives one for each of the job's alternatives, or only
// one if the queue is at fault.
func (e *Explainer) Blockers(job *cluster.Job, element cluster.Element) (blockers []Blocker) {
	options, _ := compile(e.state, element.Terms, job.AvoidedHosts)
	for _, o := range options {
		f := e.fitter(element.Terms, o)
		if why := f.queueObstacle(); why.kind != noObstacle {
			return []Blocker{f.blocker(why, nil)}
		}
		b := f.blockerOf(element.Terms)
		if due := o.due(element.Terms); due > e.now && !b.Never {
			b = Blocker{Cause: NotDue, Due: due}
		}
		blockers = append(blockers, b)
	}
	return blockers
}

func (f *fitter) blockerOf(terms *api.Job) Blocker {
	ever := newFitter(f.values.State, f.demand, f.need, cluster.Ever)
	if err := ever.neverRuns(); err != nil {
		return Blocker{Cause: NoHost, Text: asRefusal(err).Details, Never: true}
	}
	if why, host, found := ever.impassable(terms); found {
		b := f.blocker(why, host)
		b.Never = true
		return b
	}
	if a, exceeded := f.exceeded(); exceeded {
		return f.blocker(a.why, nil)
	}
	var in, out []*cluster.Host
	for host := range ever.able {
		if _, why := f.freeSlots(host); f.hostObstacle(host) != noObstacle {
			out = append(out, host)
		} else if why.kind != notBooked {
			in = append(in, host)
		}
	}
	if len(out) > 0 && ever.place(in) == nil {
		b := f.blocker(obstacle{kind: f.hostObstacle(out[0])}, out[0])
		b.Capacity = f.capacity(in, len(out))
		return b
	}
	term, number := f.stuckTerm(in)
	if term != nil {
		f, in = term, term.suitable(in)
	}
	capacity := f.capacity(in, len(out))
	b := f.blockerAmong(in, capacity)
	b.Capacity, b.Term = capacity, number
	return b
}

func idleSlots(host *cluster.Host) int {
	if host.ExclusiveJobs > 0 || len(host.Fences) > 0 {
		return 0
	}
	return max(host.MaxSlots-host.UsedSlots, 0)
}

func (f *fitter) hasIdlePart(host *cluster.Host) bool {
	return idleSlots(host) >= f.smallestPart() && (!f.exclusive || host.UsedSlots == 0)
}

func (f *fitter) capacity(hosts []*cluster.Host, out int) Capacity {
	c := Capacity{Hosts: len(hosts), Out: out, Tasks: f.minTasks, Part: f.smallestPart(), Exclusive: f.exclusive}
	for _, host := range hosts {
		idle := idleSlots(host)
		if c.Slots, c.Idle, c.MostIdle = c.Slots+host.MaxSlots, c.Idle+idle, max(c.MostIdle, idle); f.hasIdlePart(host) {
			c.usable += idle
		}
	}
	return c
}

// blockerAmong blames busy slots unless enough are idle, and then whatever withholds most of those.
func (f *fitter) blockerAmong(hosts []*cluster.Host, capacity Capacity) Blocker {
	roomy := slices.DeleteFunc(slices.Clone(hosts), func(host *cluster.Host) bool {
		room, _ := f.room(host)
		return room == 0
	})
	if f.wouldStartOn(roomy) {
		return Blocker{Cause: Unblocked}
	}
	if why := f.sharedShortfall(roomy); why.kind != noObstacle {
		return f.blocker(why, f.sharer(roomy, why.resource))
	}
	if capacity.usable < f.minTasks {
		return Blocker{Cause: Slots}
	}
	if withheld := f.withheld(hosts); len(withheld) > 0 {
		most := slices.MaxFunc(withheld, func(a, b withholding) int { return cmp.Compare(a.slots, b.slots) })
		return f.blocker(most.why, most.host)
	}
	if f.exclusive {
		return Blocker{Cause: Slots}
	}
	if f.mustChoosePartition {
		return Blocker{Cause: Layout, Text: []string{f.plan.Effective + ", within one host partition"}}
	}
	return Blocker{Cause: Layout, Text: []string{f.plan.Effective}}
}

// sharer is a host that has a part in a shared resource, or nil.
func (f *fitter) sharer(hosts []*cluster.Host, resource *resreq.Resource) *cluster.Host {
	for _, host := range hosts {
		if resource != nil && host.Profile.Pools[resource.ID] != nil {
			return host
		}
	}
	return nil
}

// withholding is the idle slots that one obstacle keeps from a job.
type withholding struct {
	why   obstacle
	slots int
	host  *cluster.Host
}

func (f *fitter) withheld(hosts []*cluster.Host) (all []withholding) {
	for _, host := range hosts {
		room, why := f.room(host)
		if !f.hasIdlePart(host) || room >= idleSlots(host) {
			continue
		}
		if why = f.behind(why, host); room > 0 {
			why = f.narrowing(host)
		}
		i := slices.IndexFunc(all, func(w withholding) bool { return w.why.isLike(why) })
		switch {
		case why.kind == noObstacle || why.kind == full:
			continue
		case i < 0:
			i, all = len(all), append(all, withholding{why: why, host: host})
		case why.kind == shortOfResource && f.available(host, why.resource) > f.available(all[i].host, why.resource):
			all[i].host = host
		}
		all[i].slots += min(idleSlots(host)-room, f.minTasks)
	}
	return all
}

// isLike leaves out the figures, which differ from host to host.
func (o obstacle) isLike(other obstacle) bool {
	o.limit, o.used = other.limit, other.used
	return o == other
}

func (f *fitter) blocker(why obstacle, host *cluster.Host) Blocker {
	b := Blocker{
		Cause: causeOf(why), Text: []string{why.sentence()}, Host: host, Limit: why.limit, Used: why.used, CountsJobs: why.measure == ofJobs,
		Resource: why.resource, Counter: why.counter, Plan: why.plan, Booking: why.booking, Pool: why.guarantees,
	}
	switch b.Cause {
	case OverLimit:
		b.Needed = f.leastCost(&allowance{measure: why.measure, why: why})
	case Resource, SharedResource:
		values := f.on(host)
		b.Used, b.Needed = values.Reserved(b.Resource).Value(), f.reservedOn(host, b.Resource, f.tasksFor(b.Cause), true).Value()
		b.Limit = b.Used + values.Available(b.Resource).Value()
	case Threshold:
		b.Limit, b.Used = f.schedThreshold(host, b.Resource), f.on(host).Value(b.Resource).Max
	case Selection:
		f.blameTerm(&b)
	case Guaranteed:
		b.Loan = f.loanRefusal(b.Pool, f.values.State.PoolUse(b.Pool))
	}
	return b
}

// tasksFor is how many tasks need their part of a resource from one place.
func (f *fitter) tasksFor(cause Cause) int {
	if cause == SharedResource {
		return f.minTasks
	}
	return f.smallestPart()
}

func causeOf(why obstacle) Cause {
	if why.plan != nil {
		return Planned
	}
	return cmp.Or(map[obstacleKind]Cause{
		failsJobTerm: Selection, failsQueueTerm: Selection, notLocalType: Selection,
		unavailable: HostsOut, closed: HostsOut, hostWindowClosed: HostsOut,
		runsExclusiveJob: Slots, full: Slots, notEmpty: Slots,
		busy: Threshold, shortOfResource: Resource, shortOfPool: SharedResource,
		booking: Booked, bookingFull: BookingFull, bookingInactive: BookingInactive,
		overLimit: OverLimit, guaranteed: Guaranteed,
		queueInactive: QueueInactive, queueWindowClosed: QueueWindow, outlastsRunWindow: RunWindowCloses,
	}[why.kind], Slots)
}

// schedThreshold is the strictest loadSched that the host and the queue have for an index.
func (f *fitter) schedThreshold(host *cluster.Host, index *resreq.Resource) float64 {
	var bounds []float64
	for _, threshold := range slices.Concat(host.Profile.Thresholds, f.queue.Thresholds) {
		if threshold.Resource == index && threshold.Sched != nil {
			bounds = append(bounds, *threshold.Sched)
		}
	}
	switch {
	case len(bounds) == 0:
		return 0
	case index.Increasing:
		return slices.Min(bounds)
	}
	return slices.Max(bounds)
}

// blameTerm names the term of select[] that the host fails, and its resource's value there.
func (f *fitter) blameTerm(b *Blocker) {
	for i := range f.plan.Terms {
		term := &f.plan.Terms[i]
		if term.Judge(f.on(b.Host)) != resreq.No {
			continue
		}
		if b.Text = []string{term.Text}; len(term.Resources) == 1 && term.Resources[0].Kind == resreq.Numeric {
			b.Resource = term.Resources[0]
			b.Used = f.on(b.Host).Value(b.Resource).Max
		}
		return
	}
	// The memory is free, but promised.
	if i := slices.IndexFunc(b.Host.Holds, func(hold cluster.Claim) bool { return f.holding(&hold) == binding }); i >= 0 {
		b.Cause, b.Plan = Planned, b.Host.Holds[i].Plan
	}
}
