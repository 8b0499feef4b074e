package sched

import (
	"cmp"
	"iter"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// planBefore sees to the first blocked job ahead of an entry, or of none, that should have a plan or could have a
// better one. It reports whether there was one.
func (s *Scheduler) planBefore(next *entry, journal Journal) bool {
	first := s.firstUnplanned(next)
	var improvable *plan
	for _, held := range s.planner.plans {
		if !held.improvable {
			continue
		}
		for _, e := range held.entry.lane.entries {
			if e == next && first == nil || e.precedes(cmp.Or(first, next)) {
				first, improvable = e, held
			}
		}
	}
	switch {
	case improvable != nil:
		s.improve(improvable, journal)
	case first != nil:
		s.makePlan(first)
	}
	return first != nil
}

func (s *Scheduler) firstUnplanned(before *entry) (first *entry) {
	p := &s.planner
	if len(p.shapes) == 0 || len(p.plans) >= cmp.Or(s.state.Config.TimedPlans, defaultPlans) || p.allClosed == p.era || p.spare.None() {
		return nil
	}
	p.allClosed = p.era
	p.searches++
	for _, sh := range p.shapes {
		if sh.scope.closed == p.era {
			continue
		}
		if sh.scope.open != p.searches && !s.isOpen(sh) {
			sh.scope.closed = p.era
			continue
		}
		if p.allClosed, sh.scope.open = 0, p.searches; sh.unplannable || before != nil && sh.tier.compare(before.class.shape.tier.rank) > 0 {
			continue
		}
		found := search{
			passes:  func(point) bool { return true },
			accepts: func(e *entry) bool { return e.lane.plan == nil && e.lane.letGo != p.pass },
		}
		found.best = sh.tier.first
		if first != nil && first.class.shape.tier == sh.tier {
			found.best = first
		}
		bound := found.best
		sh.node.settle()
		if found.within(sh.node); found.best != bound && found.best.precedes(cmp.Or(first, before)) {
			first = found.best
		}
	}
	return first
}

// isOpen reports whether another plan could be of use to a shape's scope. That takes an idle slot that is promised to
// nobody, and no earlier plan that has yet to keep any: such slots are evidently of no use to the head of the line.
func (s *Scheduler) isOpen(sh *shape) bool {
	p := &s.planner
	if sh.hosts.cost() > max(p.credit, 0) || !sh.hosts.meets(p.spare) {
		return false
	}
	return !slices.ContainsFunc(p.plans, func(held *plan) bool { return held.entry.class.shape.scope == sh.scope && !s.keepsIdle(held) })
}

func (s *Scheduler) keepsIdle(held *plan) bool {
	for host := range s.hostsOf(held) {
		if host.UsedSlots < host.MaxSlots {
			return true
		}
	}
	return false
}

// hostsOf yields those of a plan's hosts that its job can still use.
func (s *Scheduler) hostsOf(held *plan) iter.Seq[*cluster.Host] {
	return func(yield func(*cluster.Host) bool) {
		for _, share := range held.Shares {
			host, found := s.state.HostNamed(share.Host)
			if found && held.entry.class.shape.hosts.members.Test(uint(host.Index)) && !yield(host) {
				return
			}
		}
	}
}

// ownFitter is for a job with a plan, which does not rest on loans.
func (s *Scheduler) ownFitter(e *entry) *fitter {
	f := s.fitterFor(e)
	f.borrowing = false
	return f
}

func (s *Scheduler) makePlan(e *entry) {
	sh, now := e.class.shape, s.ownFitter(e)
	if s.heldBack(e, now) {
		return
	}
	if now.queueObstacle().kind == noObstacle && !now.lacksSharedResource() && s.planner.spend(sh.hosts, 0) {
		// What could start now by this reckoning is held back by something that waiting for hosts does not cure.
		f := s.planner.forecaster(sh.hosts, now)
		if start, parts := f.first(s.hostsIn(sh.hosts.members)); parts != nil && start > s.now {
			s.promise(e, f, start, parts)
			return
		}
	}
	sh.unplannable = true
}

// improve starts a job that has a plan, or moves the plan forward, if other hosts allow.
func (s *Scheduler) improve(held *plan, journal Journal) {
	held.improvable = false
	e, sh := held.entry, held.entry.class.shape
	if !s.planner.spend(sh.hosts, s.planner.maxCredit/2) {
		return
	}
	if held.mayBorrow = true; s.startAnywhere(e.lane, false, journal) || held.Start == cluster.Never {
		return
	}
	f := s.planner.forecaster(sh.hosts, s.ownFitter(e))
	if start, parts := f.earliest(s.hostsIn(sh.hosts.members), held.Start); parts != nil && start > s.now {
		s.promise(e, f, start, parts)
	}
}

// startAnywhere looks at every host, as boards do not know that a job may use what its own plan holds.
func (s *Scheduler) startAnywhere(l *lane, borrowing bool, journal Journal) bool {
	for _, e := range l.entries {
		f, members := s.fitterFor(e), e.class.shape.hosts.members
		if f.borrowing = borrowing; s.startOn(e, f, f.ranked(slices.Collect(s.hostsIn(members.Intersection(s.open)))), journal) {
			return true
		}
		if f.evicting = f.mayEvict(); f.evicting && s.startOn(e, f, f.ranked(slices.Collect(s.hostsIn(members))), journal) {
			return true
		}
		s.awaitFilling(e.class.shape, f)
	}
	return false
}

// lendToPlanned reports whether a job with a plan has started on a loan.
func (s *Scheduler) lendToPlanned(journal Journal) bool {
	for _, held := range s.planner.plans {
		sh := held.entry.class.shape
		asks := held.mayBorrow && sh.mayBorrow(s.state.Config) && s.planner.spend(sh.hosts, s.planner.maxCredit/2)
		if held.mayBorrow = false; asks && s.startAnywhere(held.entry.lane, true, journal) {
			return true
		}
	}
	return false
}

func (s *Scheduler) startOn(e *entry, f *fitter, hosts []*cluster.Host, journal Journal) bool {
	if f.allow(); f.queueObstacle().kind != noObstacle || s.state.GroupIsFull(e.class.group) {
		return false
	}
	parts := f.place(hosts)
	if parts != nil {
		s.start(e, f, parts, journal)
	}
	return parts != nil
}

// reviewPlan looks at a plan whose hosts have changed or whose time has come, and reports whether there was one.
func (s *Scheduler) reviewPlan(journal Journal) bool {
	i := slices.IndexFunc(s.planner.plans, func(held *plan) bool { return held.unsure })
	if i < 0 {
		return false
	}
	held := s.planner.plans[i]
	held.unsure = false
	e, now := held.entry, s.ownFitter(held.entry)
	hosts := slices.Collect(s.hostsOf(held))
	if s.startOn(e, now, hosts, journal) {
		return true
	}
	f := newForecaster(now)
	f.keepOrder = true
	start, parts := held.Start, []part(nil)
	if start > s.now {
		parts = f.placeAt(start, hosts)
	}
	if parts == nil {
		start, parts = f.first(slices.Values(hosts))
		held.improvable = true
	} else if sooner, other := f.earliest(slices.Values(hosts), start); other != nil {
		start, parts = sooner, other
	}
	switch {
	case s.expiry(held) <= s.now || start <= s.now:
		e.lane.letGo = s.planner.pass
		s.dropPlan(held)
	case parts == nil || now.queueObstacle().kind != noObstacle || s.state.GroupIsFull(e.class.group):
		s.dropPlan(held)
	case start != held.Start:
		s.promise(e, f, start, parts)
	}
	return true
}

// overrunning finds a job on a plan's hosts that should have ended by now.
func (s *Scheduler) overrunning(held *plan) lsf.JobID {
	for host := range s.hostsOf(held) {
		if len(host.Claims) > 0 && host.Claims[0].End <= s.now {
			return host.Claims[0].Job
		}
	}
	return 0
}
