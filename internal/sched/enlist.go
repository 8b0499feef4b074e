package sched

import (
	"encoding/binary"
	"slices"
	"strings"

	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// enlist puts a lane in line with each of its options whose time has come, unless its request makes no sense under
// the present configuration. Those that are in line already stay, with any plan.
func (s *Scheduler) enlist(l *lane, job *cluster.Job) {
	l.enlisted, l.nextOption = true, cluster.Never
	options, err := compile(s.state, l.terms, job.AvoidedHosts)
	if err != nil {
		return
	}
	consumer := s.state.Consumer(l.terms)
	for _, o := range options[l.options:] {
		if due := o.due(l.terms); !s.reached(due, cluster.ElementChange{Job: job.ID(), Span: job.Array.All()}) {
			l.nextOption = due
			return
		}
		if l.options++; l.plan != nil {
			l.plan.improvable = true
		}
		for _, d := range o.byPartition(s.state.Config) {
			class := s.classFor(d, consumer, s.state.LimitedGroup(l.terms.JobGroup), l.terms.Spec.Reservation)
			e := &entry{lane: l, standing: l.standing, option: len(l.entries), need: o.need, requirement: d.plan.Effective, class: class, seat: class.seats.enter()}
			if e.requirement == class.shape.plan.Effective {
				e.requirement = class.shape.plan.Effective // one copy for the shape
			}
			l.entries = append(l.entries, e)
			class.seats.set(e.seat, heat[lead]{lead{entry: e}, front{e.need.point()}})
			class.touch()
			s.rouse(class.shape)
		}
	}
}

// byPartition returns a demand for each set of hosts that has its own order of jobs.
func (d *demand) byPartition(c *config.Config) []*demand {
	demands := []*demand{d}
	if !d.mustChoosePartition {
		return demands
	}
	d.mustChoosePartition, d.partitioned = false, true
	for _, tree := range c.ShareTrees {
		if tree.Partition && !slices.Contains(d.barred, tree) {
			demands = append(demands, new(*d))
			demands[len(demands)-1].partition = tree
		}
	}
	return demands
}

func (s *Scheduler) classFor(d *demand, consumer *cluster.Consumer, group, reservation string) *node {
	var wide, narrow []*cluster.Counter
	for i := range consumer.Counters {
		if counter := &consumer.Counters[i]; counter.Narrow {
			narrow = append(narrow, counter)
		} else {
			wide = append(wide, counter)
		}
	}
	n, isNew := s.shapeFor(d).node.child(keyOf(wide))
	if isNew {
		n.counters = wide
	}
	var path []*account
	for _, of := range consumer.Accounts(d.shareTree()) {
		if n, isNew = n.child(of.Path); isNew {
			n.account = s.accountFor(of)
			n.account.nodes = append(n.account.nodes, n)
		}
		path = append(path, n.account)
	}
	// The owner and -U decide which reservations serve a class.
	if n, isNew = n.child(strings.Join(append([]string{keyOf(narrow), group, reservation, consumer.Name}, consumer.Groups...), "\n")); isNew {
		n.accounts, n.queuePriority, n.counters, n.group = path, d.queue.Priority, narrow, group
	}
	return n
}

func keyOf(counters []*cluster.Counter) string {
	key := make([]byte, 0, 64)
	for _, counter := range counters {
		key = binary.BigEndian.AppendUint64(key, uint64(counter.Key))
	}
	return string(key)
}

func (s *Scheduler) withdraw(l *lane) {
	if l.plan != nil {
		s.dropPlan(l.plan)
	}
	for _, e := range l.entries {
		e.class.seats.leave(e.seat)
		n := e.class
		for ; n.parent != nil && n.seats.seats() == 0; n = n.parent {
			s.discard(n)
		}
		n.touch()
	}
	l.enlisted, l.entries, l.options = false, nil, 0
}

func (s *Scheduler) discard(n *node) {
	n.parent.remove(n)
	if a := n.account; a != nil {
		if a.nodes = slices.DeleteFunc(a.nodes, func(other *node) bool { return other == n }); len(a.nodes) == 0 {
			delete(s.accounts, a.Key)
		}
	}
	if n == n.shape.node {
		s.discardShape(n.shape)
	}
	s.limited.forget(n)
}

// followBookings moves the jobs whose right to a reservation has changed to their new shapes.
func (s *Scheduler) followBookings() {
	var moving []*lane
	for _, t := range s.tiers {
		for class := range t.classes {
			for e := range class.entries {
				if rightsOf(s.state, e.lane.terms).equal(class.shape.rights) {
					break
				}
				moving = append(moving, e.lane)
			}
		}
	}
	for _, l := range moving {
		job, _ := s.state.Job(l.job)
		s.withdraw(l)
		s.enlist(l, job)
	}
}
