package sched

import (
	"math"
	"slices"
	"sort"

	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// allowance is how much more of something a job may take on some hosts together, under a limit or a guarantee.
type allowance struct {
	measure measure
	left    float64
	// why has the counter or the pool, and the resource.
	why obstacle
}

type measure uint8

const (
	ofSlots measure = iota
	ofJobs
	ofResource
	ofUnits // of a guaranteed pool
)

// slack absorbs the rounding of amounts that are shared out.
const slack = 1e-5

// allow works out the allowances that do not depend on the host.
func (f *fitter) allow() {
	f.allowances, f.access = f.allowances[:0], 0
	state := f.values.State
	for _, counter := range f.counters {
		if counter.PerHost {
			continue
		}
		use := state.LimitUse(counter)
		if f.own != nil {
			use = without(use, state.UseOf(counter.Limit, f.own.Shares))
		}
		f.allowances = appendLimits(f.allowances, counter, use, nil)
	}
	f.allowPromised()
	f.allowGuaranteed()
}

func without(use, part cluster.LimitUse) cluster.LimitUse {
	use.Slots, use.Jobs, use.Amounts = use.Slots-part.Slots, use.Jobs-part.Jobs, slices.Clone(use.Amounts)
	for i := range use.Amounts {
		use.Amounts[i] -= part.Amount(i)
	}
	return use
}

// appendLimits adds what a counter still allows. The host is nil unless it counts each host apart.
func appendLimits(to []allowance, counter *cluster.Counter, use cluster.LimitUse, host *cluster.Host) []allowance {
	add := func(m measure, resource *resreq.Resource, limit, used float64) {
		to = append(to, allowance{m, limit - used, obstacle{kind: overLimit, counter: counter, resource: resource, measure: m, limit: limit, used: used}})
	}
	if counter.Slots != config.NoLimit {
		add(ofSlots, nil, float64(counter.Slots), float64(use.Slots))
	}
	if counter.SlotsPerProcessor > 0 && host != nil {
		add(ofSlots, nil, math.Ceil(counter.SlotsPerProcessor*float64(host.Facts.GetCpus())), float64(use.Slots))
	}
	if counter.Jobs != config.NoLimit {
		add(ofJobs, nil, float64(counter.Jobs), float64(use.Jobs))
	}
	for i, limited := range counter.Resources {
		if !limited.Percent || host != nil {
			add(ofResource, limited.Resource, limited.Of(host.Total(limited.Resource)), use.Amount(i).Value())
		}
	}
	return to
}

// allowPromised keeps the job off shared resources that plans hold. Nobody knows when those come back, so none is lent.
func (f *fitter) allowPromised() {
	state := f.values.State
	for _, usage := range f.usage {
		for _, pool := range state.Config.Pools {
			if pool.Resource != usage.Resource || state.Promised(pool) == 0 {
				continue
			}
			why, promised := obstacle{kind: shortOfPool, resource: pool.Resource, pool: pool}, cluster.Amount(0)
			for _, plan := range state.Plans() {
				queue, _ := state.Config.Queue(plan.Terms.Queue)
				if amount := state.PromisedTo(plan, pool); amount > 0 && f.holdingOf(plan, queue) == binding {
					why.plan, promised = plan, promised+amount
				}
			}
			left := f.on(state.Host(pool.Hosts[0])).Available(pool.Resource) - promised
			f.allowances = append(f.allowances, allowance{ofResource, left.Value(), why})
		}
	}
}

// countsWholes reports whether it is of guaranteed hosts or packages.
func (a allowance) countsWholes() bool {
	return a.measure == ofUnits && a.why.guarantees.Kind != config.SlotPool
}

func (a *allowance) covers(host *cluster.Host) bool {
	why := &a.why
	switch {
	case why.counter != nil:
		return why.counter.Hosts == nil || why.counter.Hosts[host.Index]
	case why.pool != nil:
		return host.Profile.Pools[why.resource.ID] == why.pool
	}
	return why.guarantees.Kind == config.ResourcePool || host.GuaranteePool == why.guarantees
}

// cost is what some tasks on a host take of an allowance. What a job takes once is charged to the first such host.
func (f *fitter) cost(a *allowance, host *cluster.Host, tasks int, first bool) float64 {
	switch {
	case tasks == 0:
		return 0
	case a.measure == ofSlots:
		return float64(f.slots(part{host: host, tasks: tasks}))
	case a.measure == ofJobs && first:
		return 1
	case a.measure == ofJobs:
		return 0
	case a.measure == ofResource:
		return f.reservedOn(host, a.why.resource, tasks, first).Value()
	}
	return f.unitsCost(host, tasks, f.reservedOn(host, f.memory().Resource, tasks, first))
}

// unitsCost is how many of a guaranteed pool's units some tasks and memory on a host take.
func (f *fitter) unitsCost(host *cluster.Host, tasks int, memory cluster.Amount) float64 {
	slots := tasks
	if f.exclusive {
		slots = host.MaxSlots
	}
	return host.FreeUnits(0, 0) - host.FreeUnits(slots, memory)
}

func (f *fitter) reservedOn(host *cluster.Host, resource *resreq.Resource, tasks int, first bool) cluster.Amount {
	for usage := range f.usages {
		if usage.Resource != resource {
			continue
		}
		if each, counted := perTask(usage, host, f.minTasks); counted {
			return each * cluster.Amount(tasks)
		}
		if first || usage.Per != resreq.PerJob {
			return cluster.AmountOf(usage.Amount)
		}
	}
	return 0
}

// tasksAllowed is how many tasks on a host, up to a most, cost no more than is left. What costs nothing is allowed
// even where a limit has been lowered below its use.
func (f *fitter) tasksAllowed(a *allowance, left float64, host *cluster.Host, most int, first bool) int {
	most, left = min(most, f.maxTasks), max(left, 0)+slack
	if f.cost(a, host, most, first) <= left {
		return most
	}
	return sort.Search(most, func(tasks int) bool { return f.cost(a, host, tasks+1, first) > left })
}

// allowed narrows a host's room to what limits and guarantees allow, were it the job's only host.
func (f *fitter) allowed(host *cluster.Host, tasks int) (int, obstacle) {
	var why obstacle
	narrow := func(allowances []allowance) {
		for i := range allowances {
			if a := &allowances[i]; tasks > 0 && a.covers(host) {
				if a.measure == ofUnits && !f.mayUse(host) {
					tasks, why = 0, a.why
				} else if allowed := f.tasksAllowed(a, a.left, host, tasks, true); allowed < min(tasks, f.maxTasks) {
					tasks, why = allowed, a.why
				}
			}
		}
	}
	narrow(f.allowances)
	for _, counter := range f.counters {
		if counter.PerHost && tasks > 0 && (counter.Hosts == nil || counter.Hosts[host.Index]) {
			narrow(f.deduct(appendLimits(make([]allowance, 0, 4), counter, host.LimitUse(counter, f.own), host), f.earlier.on(host)))
		}
	}
	return tasks, why
}

// exceeded finds a limit that the job would pass wherever it ran.
func (f *fitter) exceeded() (*allowance, bool) {
	f.allow()
	for i := range f.allowances {
		if a := &f.allowances[i]; a.why.counter != nil && a.why.counter.Hosts == nil && f.leastCost(a) > max(a.left, 0)+slack {
			return a, true
		}
	}
	return nil, false
}

func (f *fitter) leastCost(a *allowance) float64 {
	switch a.measure {
	case ofSlots:
		return float64(f.minTasks)
	case ofJobs:
		return 1
	}
	for usage := range f.usages {
		if usage.Resource == a.why.resource && usage.Per == resreq.PerTask {
			return usage.Amount * float64(f.minTasks)
		} else if usage.Resource == a.why.resource {
			return usage.Amount
		}
	}
	return 0
}

// leastOver is the least memory figure with which a job of this shape exceeds an allowance that this one exceeds.
func (f *fitter) leastOver(a *allowance) cluster.Amount {
	if a.measure != ofResource || a.why.resource.ID != resreq.Mem {
		return 0
	}
	return cluster.AmountOf((max(a.left, 0)+slack)*f.need.reserve.Value()/f.leastCost(a)) + 1
}

// limitsChoice reports whether the job's limits could rule out some placements and not others.
func (f *fitter) limitsChoice() bool {
	return slices.ContainsFunc(f.counters, func(c *cluster.Counter) bool {
		return c.PerHost || c.Hosts != nil || f.exclusive || f.maxTasks > 1 && len(c.Resources) > 0
	})
}
