package sched

import (
	"cmp"

	"basalt/internal/cluster"
)

// entry is a lane in line with one of its options.
type entry struct {
	lane        *lane
	standing    standing
	option      int // the lane's first is tried first
	need        need
	requirement string
	class       *node
	seat        int
}

// compare is the order of dispatch within a tier.
func (e *entry) compare(other *entry) int {
	if a, b := e.class, other.class; a != b {
		for level := range max(len(a.accounts), len(b.accounts)) {
			if mine, theirs := a.priorityAt(level), b.priorityAt(level); mine != theirs {
				return cmp.Compare(theirs, mine)
			}
		}
		if a.queuePriority != b.queuePriority {
			return cmp.Compare(b.queuePriority, a.queuePriority)
		}
	}
	return e.compareArrival(other)
}

func (e *entry) compareArrival(other *entry) int {
	if order := e.standing.compare(&other.standing); order != 0 {
		return order
	}
	return cmp.Compare(e.option, other.option)
}

// lead is the first entry below a node, with the priority of the account at or next below the node, which settles most comparisons.
type lead struct {
	priority float64
	// inner is the priority of the account below that one.
	inner float64
	*entry
}

func (a lead) before(b lead) bool {
	if a.priority != b.priority {
		return a.priority > b.priority
	}
	if a.inner != b.inner {
		return a.inner > b.inner
	}
	return a.compare(b.entry) < 0
}

// node is a part of the line. From the top down there are tiers, shapes, the limits that many users share, fair-share
// accounts, and classes, whose seats hold entries. So whatever blocks many jobs, or moves them in line, is one node.
type node struct {
	// A class has its entries' whole path, and these come first as comparisons read nothing else.
	accounts      []*account
	queuePriority int

	parent   *node
	seat     int
	key      string
	seats    tournament[lead]
	children []*node // by seat
	byKey    map[string]*node

	shape    *shape   // nil for a tier
	account  *account // for the node of one
	counters []*cluster.Counter
	group    string // a job group that has a limit
	// failures are what its counters or its group are known not to allow.
	failures front
	asleep   bool

	// Changes reach a node's seats only when it is next searched.
	stale   bool
	changed []*node
}

func newNode() *node { return &node{seats: tournament[lead]{before: lead.before}} }

func (n *node) priorityAt(level int) float64 {
	if level < len(n.accounts) {
		return n.accounts[level].priority
	}
	return 0
}

// child finds a child, or makes one and reports that it is new.
func (n *node) child(key string) (child *node, isNew bool) {
	if child := n.byKey[key]; child != nil {
		return child, false
	}
	child = newNode()
	child.parent, child.seat, child.key, child.shape = n, n.seats.enter(), key, n.shape
	if child.seat == len(n.children) {
		n.children = append(n.children, nil)
	}
	if n.byKey == nil {
		n.byKey = make(map[string]*node)
	}
	n.children[child.seat], n.byKey[key] = child, child
	return child, true
}

func (n *node) remove(child *node) {
	n.seats.leave(child.seat)
	n.children[child.seat] = nil
	delete(n.byKey, child.key)
}

// touch notes that what the node shows its parent may have changed.
func (n *node) touch() {
	for n.parent != nil && !n.stale {
		n.stale, n.parent.changed = true, append(n.parent.changed, n)
		if n = n.parent; n.asleep {
			return
		}
	}
}

// settle brings the node's seats up to date.
func (n *node) settle() {
	for _, child := range n.changed {
		if child.stale = false; n.children[child.seat] == child {
			n.seats.set(child.seat, child.summary())
		}
	}
	clear(n.changed)
	n.changed = n.changed[:0]
}

func (n *node) summary() heat[lead] {
	if n.asleep {
		return heat[lead]{}
	}
	n.settle()
	summary := n.seats.final()
	if len(summary.front) == 0 || n.failures.reaches(summary.front.corner()) {
		return heat[lead]{}
	}
	if n.account != nil {
		summary.leader.priority, summary.leader.inner = n.account.priority, summary.leader.priority
	}
	return summary
}

// entries yields every entry of a class.
func (n *node) entries(yield func(*entry) bool) {
	for _, seat := range n.seats.rounds[0] {
		if seat.leader.entry != nil && !yield(seat.leader.entry) {
			return
		}
	}
}

// classes yields the classes at or below a node.
func (n *node) classes(yield func(*node) bool) {
	var walk func(*node) bool
	walk = func(n *node) bool {
		for _, child := range n.children {
			if child != nil && !walk(child) {
				return false
			}
		}
		return n.children != nil || n.seats.seats() == 0 || yield(n)
	}
	walk(n)
}

// search finds the first entry of one shape that passes a test.
type search struct {
	// passes must hold for a point if it holds for a larger one.
	passes  func(point) bool
	accepts func(*entry) bool // nil accepts all
	// best is the entry to beat, and then the result.
	best     *entry
	bestLead lead
	// cut says that some entries were passed over only for coming after best.
	cut      bool
	failures []front
	depth    int // how many accounts it is in
}

// within needs a node that has settled.
func (s *search) within(n *node) {
	if len(n.failures) > 0 {
		s.failures = append(s.failures, n.failures)
	}
	n.seats.explore(s.worth, func(seat int, leader lead) {
		if n.children != nil {
			child, depth := n.children[seat], s.depth
			if child.account != nil {
				s.depth++
			}
			s.within(child)
			s.depth = depth
		} else if s.accepts == nil || s.accepts(leader.entry) {
			s.best = leader.entry
		}
	})
	if len(n.failures) > 0 {
		s.failures = s.failures[:len(s.failures)-1]
	}
}

func (s *search) isBeaten(by lead) bool {
	if s.depth > 0 {
		return by.compare(s.best) < 0
	}
	if s.bestLead.entry != s.best {
		s.bestLead = s.best.lead()
	}
	return by.before(s.bestLead)
}

func (s *search) worth(h *heat[lead]) bool {
	if s.best != nil && !s.isBeaten(h.leader) {
		s.cut = true
		return false
	}
points:
	for _, p := range h.front {
		for _, failures := range s.failures {
			if failures.reaches(p) {
				continue points
			}
		}
		if s.passes(p) {
			return true
		}
	}
	return false
}
