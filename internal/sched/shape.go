package sched

import (
	"slices"

	"basalt/internal/cluster"
)

// shape is the jobs in line that have equal demands, whoever owns them. It sleeps while none of them fits, and wakes
// when one of its hosts gains something.
type shape struct {
	*demand
	node  *node
	tier  *tier
	hosts *hostSet
	// idle has what hosts offer it, and occupied what they would if it suspended other jobs.
	idle, occupied *board
	// failures are known not to fit without a loan, and loanFailures even with one.
	failures, loanFailures front
	borrowing              bool
	// probed says that the least of its jobs have been tried since it woke.
	probed bool
	// unplannable are known to get no plan, and scope is shared with the shapes whose plans it competes with.
	unplannable front
	scope       string
}

func (s *Scheduler) shapeFor(d *demand) *shape {
	t := s.tierFor(d)
	n, isNew := t.child(d.shapeKey())
	if isNew {
		n.shape = &shape{demand: d, node: n, tier: t, hosts: s.hostSetFor(d), scope: d.planScope()}
		n.shape.hosts.shapes[n.shape] = struct{}{}
		if d.reserves() {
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
func (sh *shape) rouse() {
	sh.borrowing, sh.node.asleep = false, false
	sh.node.touch()
}

// wake forgets what did not fit.
func (sh *shape) wake() {
	sh.failures, sh.loanFailures, sh.unplannable, sh.probed = nil, nil, nil, false
	sh.rouse()
}

func (sh *shape) known() *front {
	if sh.borrowing {
		return &sh.loanFailures
	}
	return &sh.failures
}

// firstOf returns the shape's first entry that may fit, if that comes before the best so far.
func (s *Scheduler) firstOf(sh *shape, best *entry) *entry {
	f := s.fitter(sh, need{})
	if f.queueObstacle().kind != noObstacle {
		sh.sleep()
		return best
	}
	offers, failures := s.boardFor(sh, f.mayEvict()), *sh.known()
	if offers.slots < sh.minTasks {
		sh.sleep()
		return best
	}
	offered := offers.final().front
	found := search{best: best, passes: func(p point) bool { return offered.reaches(f.wanted(p)) && !failures.reaches(p) }}
	if found.within(sh.node); found.best == best && !found.cut {
		if sh.sleep(); !sh.borrowing && len(failures) > 0 && sh.mayBorrow(s.state.Config) {
			s.borrowers[sh] = struct{}{}
		}
	}
	return found.best
}

func (sh *shape) sleep() {
	sh.node.asleep = true
	sh.node.touch()
}

// lend wakes the shapes that might start on a loan, once no job can start without one. It reports whether there were any.
func (s *Scheduler) lend() bool {
	s.limited.release(onLoans)
	for sh := range s.borrowers {
		sh.rouse()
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
	if f.queueObstacle().kind != noObstacle {
		return nil
	}
	f.evicting = false
	f.allow()
	parts := s.boardFor(sh, false).place(f)
	if parts == nil && f.mayEvict() {
		f.evicting = true
		if parts = s.boardFor(sh, true).place(f); parts == nil {
			s.awaitFilling(sh, f)
		}
	}
	return parts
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
