package sched

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// planner keeps large jobs from starving. A blocked job that is about to be overtaken is promised hosts and a start,
// which no job behind it may then delay.
type planner struct {
	plans  []*plan // the oldest first
	byPlan map[*cluster.Plan]*plan
	shapes []*shape // those whose jobs may have plans
	// spare is the hosts with idle slots beyond what plans hold, and held those with holds that changed in this pass.
	spare, held *bitset.BitSet
	// Scopes that get no more plans are closed until the next era, which a pass or a gain begins.
	scopes         map[string]*scope
	era, allClosed int
	searches       int // for a job to plan
	pass           int
	// credit is how many looks at hosts it may spend, which keeps planning a bounded part of a pass.
	credit, maxCredit int
}

// scope is the shapes that wait in one line for the same things.
type scope struct{ closed, open int }

func (p *planner) scopeOf(d *demand) *scope {
	key := d.planScope()
	if p.scopes[key] == nil {
		if len(p.shapes) == 0 {
			clear(p.scopes)
		}
		p.scopes[key] = new(scope)
	}
	return p.scopes[key]
}

// plan is a cluster.Plan and whose it is.
type plan struct {
	*cluster.Plan
	entry *entry
	// unsure says that one of its hosts has changed, and improvable that another has gained something.
	unsure, improvable bool
	// mayBorrow says that its job is yet to be tried on a loan.
	mayBorrow bool
}

const (
	defaultPlans = 100
	// Planning on a small cluster is free, and elsewhere earned by the work that passes do.
	freeHosts      = 256
	creditPerPass  = 64
	creditPerStart = 16
	plansSaved     = 32
)

func newPlanner(hosts *bitset.BitSet) planner {
	credit := plansSaved * int(hosts.Len())
	return planner{
		byPlan: make(map[*cluster.Plan]*plan), scopes: make(map[string]*scope),
		era: 1, spare: hosts, held: hosts.Clone(), credit: credit, maxCredit: credit,
	}
}

func (p *planner) earn(credit int) { p.credit = min(p.credit+credit, p.maxCredit) }

// cost is the least that planning in a set of hosts takes from the credit.
func (set *hostSet) cost() int { return max(0, set.size-freeHosts) }

// spend pays for a look at every host of a set, if that leaves some credit over.
func (p *planner) spend(set *hostSet, keep int) bool {
	affordable := set.cost() == 0 || p.credit >= set.cost()+keep
	if affordable {
		p.credit -= set.cost()
	}
	return affordable
}

// forecaster charges its closer looks to the credit.
func (p *planner) forecaster(set *hostSet, now *fitter) forecaster {
	f := newForecaster(now)
	if set.cost() > 0 {
		f.credit = &p.credit
	}
	return f
}

func (p *planner) noteHost(host *cluster.Host) {
	idle := host.MaxSlots - host.UsedSlots
	for i := range host.Holds {
		idle -= host.Holds[i].Slots
		p.held.Set(uint(host.Index))
		if held := p.byPlan[host.Holds[i].Plan]; held != nil {
			held.unsure = true
		}
	}
	p.spare.SetTo(uint(host.Index), idle > 0 && host.Status() == api.HostRecord_ok)
}

func (p *planner) gained(set *hostSet) {
	for _, held := range p.plans {
		held.improvable = held.improvable || slices.ContainsFunc(held.entry.lane.entries, func(e *entry) bool { return e.class.shape.hosts == set })
	}
	p.era++
}

// released has the plans looked at, as a limit may have held their jobs back.
func (p *planner) released() {
	for _, held := range p.plans {
		held.improvable = true
	}
}

// reserves reports whether the demand's jobs may have plans. One that any free slot would suit cannot starve.
func (d *demand) reserves() bool {
	switch {
	case d.named != "":
		return false
	case d.queue.Reserves == config.ReservesResources && (d.needsMemory || len(d.usage) > 0):
		return true
	}
	return d.queue.Reserves != config.ReservesNothing && (d.minTasks > 1 || d.exclusive || d.excludesUnits())
}

// planScope is equal for demands that wait in one line for the same things.
func (d *demand) planScope() string {
	key := fmt.Append(nil, d.rank(), d.hostSetKey())
	for _, usage := range d.usage {
		key = fmt.Append(key, " ", usage.Resource.ID)
	}
	return string(key)
}

func (s *Scheduler) beginPlanning() {
	p := &s.planner
	p.pass++
	p.earn(creditPerPass)
	p.era++
	for _, held := range p.plans {
		held.unsure = held.unsure || s.due(held) <= s.now
	}
}

// expiry is when MAX_RESERVE_TIME makes a job let go.
func (s *Scheduler) expiry(held *plan) cluster.Time {
	most := held.entry.class.shape.queue.MaxReserveTime
	if most == 0 || s.state.Config.TimedPlans > 0 && held.Start != cluster.Never {
		return cluster.Never
	}
	return held.Since.Add(most)
}

func (s *Scheduler) due(held *plan) cluster.Time { return min(held.Start, s.expiry(held)) }

func (s *Scheduler) nextPlanAlarm() cluster.Time {
	next := cluster.Never
	for _, held := range s.planner.plans {
		next = min(next, s.due(held))
	}
	return next
}

// adoptPlans finds the owners of the plans that the state has, and drops those that have none.
func (s *Scheduler) adoptPlans() {
	for _, old := range s.state.Plans() {
		lanes := s.lanes[cluster.JobOf(old.Terms)]
		i := slices.IndexFunc(lanes, func(l *lane) bool { return l.terms == old.Terms && l.plan == nil && old.Option < len(l.entries) })
		if i < 0 || !lanes[i].entries[old.Option].class.shape.reserves() {
			s.state.ReplacePlan(old, nil)
			continue
		}
		s.addPlan(&plan{Plan: old, entry: lanes[i].entries[old.Option], unsure: true, improvable: true})
	}
}

func (s *Scheduler) addPlan(held *plan) {
	p := &s.planner
	p.plans, p.byPlan[held.Plan], held.entry.lane.plan = append(p.plans, held), held, held
}

func (s *Scheduler) dropPlan(held *plan) {
	p := &s.planner
	p.plans, held.entry.lane.plan = slices.DeleteFunc(p.plans, func(other *plan) bool { return other == held }), nil
	delete(p.byPlan, held.Plan)
	s.state.ReplacePlan(held.Plan, nil)
}

// promise gives an entry a plan, or changes the one that it has.
func (s *Scheduler) promise(e *entry, f forecaster, start cluster.Time, parts []part) {
	next := &cluster.Plan{
		Terms: e.lane.terms, Option: e.option, Shares: f.shares(parts), ExclusiveUnitType: f.exclusiveUnitType(s.state.Config), Since: s.now,
		Start: start, End: f.need.runs.After(start, parts[0].host.Profile.CPUFactor),
	}
	for _, share := range next.Shares {
		if f.queue.Reserves == config.ReservesSlots {
			share.Reserved = nil
		}
	}
	for _, older := range s.planner.plans {
		// A plan without a date does not bind them, but hides its hosts from their other entries.
		older.improvable = older.improvable || start == cluster.Never && older != e.lane.plan && len(older.entry.lane.entries) > 1
	}
	held := e.lane.plan
	if held == nil {
		if n := len(s.planner.plans); n > 0 {
			next.Serial = s.planner.plans[n-1].Serial + 1
		}
		s.state.ReplacePlan(nil, next)
		// Guarantees leave more to a job that has a plan, and its other alternatives and partitions may fit on what the plan holds.
		s.addPlan(&plan{Plan: next, entry: e, improvable: len(s.state.Config.GuaranteePools) > 0 || len(e.lane.entries) > 1})
		return
	}
	if next.Serial, next.Since, next.DelayedBy = held.Serial, held.Since, held.DelayedBy; start > held.Start {
		next.DelayedBy = cmp.Or(s.overrunning(held), held.DelayedBy)
	}
	delete(s.planner.byPlan, held.Plan)
	s.state.ReplacePlan(held.Plan, next)
	held.Plan, s.planner.byPlan[next] = next, held
}

// gather lets plans have the idle slots that no job has taken in this pass, and reports whether that changed anything.
func (s *Scheduler) gather() (changed bool) {
	for host, found := s.takeHost(s.planner.held); found; host, found = s.takeHost(s.planner.held) {
		changed = s.state.Gather(host) || changed
	}
	return changed
}
