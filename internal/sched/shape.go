package sched

import (
	"slices"

	"basalt/internal/cluster"
)

// shape is the jobs in line that have equal demands, whoever owns them. It sleeps while none of them fits, and wakes
// when one of its hosts gains something.
type shape struct {
	*demand
	node   *node
	tier   *tier
	hosts  *hostSet
	boards []*board // those that it has used
	// failures are known not to fit without a loan, and loanFailures even with one.
	failures, loanFailures front
	borrowing              bool
	// probed says that the least of its jobs have been tried since it woke.
	probed bool
	listed bool // among the woken
	// unplannable says that its first blocked job could get no plan, and scope is shared with the shapes whose plans it competes with.
	unplannable bool
	scope       *scope
}

func (s *Scheduler) shapeFor(d *demand) *shape {
	t := s.tierFor(d)
	n, isNew := t.child(d.shapeKey())
	if isNew {
		n.shape = &shape{demand: d, node: n, tier: t, hosts: s.hostSetFor(d)}
		n.shape.hosts.shapes[n.shape] = struct{}{}
		if d.reserves() {
			n.shape.scope = s.planner.scopeOf(d)
			s.planner.shapes = append(s.planner.shapes, n.shape)
		}
	}
	return n.shape
}

func (s *Scheduler) discardShape(sh *shape) {
	delete(sh.hosts.shapes, sh)
	if sh.reserves() {
		s.planner.shapes = slices.DeleteFunc(s.planner.shapes, func(other *shape) bool { return other == sh })
	}
	delete(s.borrowers, sh)
	delete(s.fillWaiters, sh)
}

// rouse has a shape searched again.
func (s *Scheduler) rouse(sh *shape) {
	if sh.node.asleep && !sh.listed {
		sh.listed, s.woken = true, append(s.woken, sh)
	}
	sh.borrowing, sh.node.asleep = false, false
	sh.node.touch()
}

// wake forgets what did not fit.
func (s *Scheduler) wake(sh *shape) {
	sh.failures, sh.loanFailures, sh.unplannable, sh.probed = nil, nil, false, false
	s.rouse(sh)
}

func (sh *shape) known() *front {
	if sh.borrowing {
		return &sh.loanFailures
	}
	return &sh.failures
}

// firstOf returns the shape's first entry that may fit, if that comes before the best so far.
func (s *Scheduler) firstOf(sh *shape, best *entry) *entry {
	f, found, failures := s.leastFitter(sh), search{best: best}, *sh.known()
	if s.isHopeful(sh, f) {
		found.passes = func(p point) bool { return !failures.reaches(p) }
		// What hosts offer to a job that suspends others costs too much to keep up to date for a guess.
		if !f.evicting {
			offered := s.boardFor(sh, f).final().front
			found.passes = func(p point) bool { return offered.reaches(f.wanted(p)) && !failures.reaches(p) }
		}
		found.within(sh.node)
	}
	if found.best == best && !found.cut {
		s.exhaust(sh, f)
	}
	return found.best
}

// exhaust puts a shape to sleep, until the loans begin if it may be waiting for one.
func (s *Scheduler) exhaust(sh *shape, f *fitter) {
	if sh.sleep(); !sh.borrowing && len(f.allowances)+len(sh.failures) > 0 && sh.mayBorrow(s.state.Config) {
		s.borrowers[sh] = struct{}{}
	}
}

// screen spares the work of ordering the shapes that have just woken to nothing.
func (s *Scheduler) screen() {
	for _, sh := range s.woken {
		if sh.listed = false; !sh.node.asleep && sh.node.seats.seats() > 0 {
			if f := s.leastFitter(sh); !s.isHopeful(sh, f) {
				s.exhaust(sh, f)
			}
		}
	}
	clear(s.woken)
	s.woken = s.woken[:0]
}

// leastFitter is for the shape's easiest job, which also has the best right to a loan. It lasts until the next call.
func (s *Scheduler) leastFitter(sh *shape) *fitter {
	allowances := s.scratch.allowances[:0]
	s.scratch = *s.fitter(sh, sh.shortest())
	s.scratch.allowances, s.scratch.evicting = allowances, s.scratch.mayEvict()
	return &s.scratch
}

// isHopeful works out a job's allowances, and is false if it is plain that the job does not fit.
func (s *Scheduler) isHopeful(sh *shape, f *fitter) bool {
	if f.queueObstacle().kind != noObstacle {
		return false
	}
	if f.allow(); f.lacksSharedResource() || f.lacksGuaranteedSlots(sh.hosts.pool) {
		return false
	}
	s.awaitFilling(sh, f)
	return f.evicting || s.boardFor(sh, f).slots >= sh.minTasks
}

func (sh *shape) sleep() {
	sh.node.asleep = true
	sh.node.touch()
}

// lend wakes the shapes that might start on a loan, once no job can start without one. It reports whether there were any.
func (s *Scheduler) lend() bool {
	s.release(onLoans)
	for sh := range s.borrowers {
		s.rouse(sh)
		sh.borrowing, sh.probed = true, false
	}
	defer clear(s.borrowers)
	return len(s.borrowers) > 0
}

func (s *Scheduler) fitter(sh *shape, n need) *fitter {
	f := newFitter(s.state, sh.demand, n, cluster.Now)
	f.borrowing = sh.borrowing
	return f
}

// fits places a job on idle slots or, failing that, on those of jobs that it may suspend.
func (s *Scheduler) fits(sh *shape, f *fitter) []part {
	for _, f.evicting = range [...]bool{false, true} {
		if f.evicting && !f.mayEvict() {
			break
		}
		if s.isHopeful(sh, f) {
			if parts := s.boardFor(sh, f).place(f); parts != nil {
				return parts
			}
		}
	}
	return nil
}

// learn notes that a point does not fit, and finds out whether smaller ones do, as that rules out many more jobs.
func (s *Scheduler) learn(sh *shape, failed point) {
	failures := sh.known()
	*failures = failures.with(failed)
	probe := func(p point) {
		if !failures.reaches(p) && s.fits(sh, s.fitter(sh, sh.needAt(p))) == nil {
			*failures = failures.with(p)
		}
	}
	sh.node.settle()
	least := sh.node.seats.final().front
	if len(least) == 0 {
		return
	}
	if !sh.probed {
		sh.probed = true
		probe(least.corner())
		for _, p := range least {
			probe(p)
		}
	}
	probe(point{least.corner().memory, failed.time})
	probe(point{failed.memory, least.corner().time})
}
