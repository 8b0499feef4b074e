package sched

import "basalt/internal/cluster"

// limited is the nodes that have failures, by what would undo them: a counter, or one of the constants.
type limited map[cluster.CounterKey]map[*node]struct{}

const (
	onHosts cluster.CounterKey = iota
	onGroups
	onLoans
)

func (l limited) add(n *node, failed point, until ...cluster.CounterKey) {
	n.failures = n.failures.with(failed)
	n.touch()
	for _, key := range until {
		if l[key] == nil {
			l[key] = make(map[*node]struct{})
		}
		l[key][n] = struct{}{}
	}
}

func (s *Scheduler) release(key cluster.CounterKey) {
	for n := range s.limited[key] {
		n.failures = nil
		n.touch()
		s.rouse(n.shape)
	}
	delete(s.limited, key)
}

func (l limited) forget(n *node) {
	for _, counter := range n.counters {
		delete(l[counter.Key], n)
	}
	delete(l[onHosts], n)
	delete(l[onGroups], n)
	delete(l[onLoans], n)
}

// gate is the node of the limits that a class shares with others.
func (n *node) gate() *node {
	for n.parent != n.shape.node {
		n = n.parent
	}
	return n
}

// heldBack reports whether an entry's job group, or a limit on the whole of its use, keeps it from starting, and if so
// takes it and all that is as large out of the search.
func (s *Scheduler) heldBack(e *entry, f *fitter) bool {
	if e.class.group != "" && s.state.GroupIsFull(e.class.group) {
		s.limited.add(e.class, point{}, onGroups)
		return true
	}
	a, exceeded := f.exceeded()
	if !exceeded {
		return false
	}
	if f.own != nil && e.lane.plan.entry == e {
		// Its plan counts against the limit for every other job. One for a smaller alternative would only be made again.
		s.dropPlan(e.lane.plan)
		return true
	}
	n := e.class
	if !a.why.counter.Narrow {
		n = n.gate()
	}
	s.limited.add(n, point{memory: min(f.leastOver(a), e.need.rank())}, a.why.counter.Key)
	return true
}

// blame finds the widest part of the line that an entry's failure to fit says something about.
func (s *Scheduler) blame(e *entry, f *fitter) {
	sh, gate, failed := e.class.shape, e.class.gate(), e.need.point()
	if f.limitsChoice() {
		for _, n := range [...]*node{e.class, gate} {
			f.counters = f.counters[:len(f.counters)-len(n.counters)]
			if len(n.counters) == 0 || s.fits(sh, f) == nil {
				continue
			}
			if !sh.borrowing && sh.mayBorrow(s.state.Config) {
				s.limited.add(n, failed, onLoans)
				s.borrowers[sh] = struct{}{}
			}
			s.limited.add(n, failed, onHosts)
			for _, counter := range n.counters {
				s.limited.add(n, failed, counter.Key)
			}
			return
		}
	}
	s.learn(sh, failed)
}
