package sched

import (
	"iter"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// class is the jobs that are ready to start and have equal demands. If one of them does not fit, neither does any
// that needs as much memory, until one of their hosts changes.
type class struct {
	*demand
	key   string
	hosts *hostSet
	line  *line
	// ceiling is the least memory rank known not to fit.
	ceiling cluster.Amount
	// next is the job to try, or nil while the class is parked.
	next *lane
}

const noCeiling = cluster.MaxAmount + 1

// before is the order of dispatch: by queue priority, then as in a line.
func (c *class) before(other *class) bool {
	if c.queue.Priority != other.queue.Priority {
		return c.queue.Priority > other.queue.Priority
	}
	return c.next.compare(other.next.standing) < 0
}

// hostSet is the hosts that have no static obstacle for some demands.
type hostSet struct {
	demand  *demand
	members *bitset.BitSet
	classes int
	// blocked are its classes that have a ceiling. It is nil unless the set is one of blockedSets.
	blocked map[*class]struct{}
}

// spareHostSets is how many sets are kept for jobs still to come, as making one costs a look at every host.
const spareHostSets = 256

func (s *Scheduler) hostSetFor(d *demand) *hostSet {
	key := d.hostSetKey()
	if set := s.hostSets[key]; set != nil {
		return set
	}
	if len(s.hostSets) > 2*len(s.classes)+spareHostSets {
		maps.DeleteFunc(s.hostSets, func(_ string, set *hostSet) bool { return set.classes == 0 })
	}
	set := &hostSet{demand: d, members: bitset.New(uint(len(s.state.Config.Hosts)))}
	f := newFitter(s.state, d, memoryNeed{}, cluster.Now)
	for host := range s.state.Hosts() {
		set.judge(f, host)
	}
	s.hostSets[key] = set
	return set
}

func (set *hostSet) judge(f *fitter, host *cluster.Host) {
	set.members.SetTo(uint(host.Index), f.staticObstacle(host) == noObstacle)
}

// enlist puts a job in line, unless its request makes no sense under the present configuration.
func (s *Scheduler) enlist(w *lane, job *cluster.Job) {
	d, need, err := compile(s.state, w.terms, job.AvoidedHosts)
	if err != nil || inactive(s.state, d.queue) {
		return
	}
	key := d.classKey()
	c := s.classes[key]
	if c == nil {
		c = &class{demand: d, key: key, hosts: s.hostSetFor(d), ceiling: noCeiling}
		c.hosts.classes++
		s.classes[key] = c
	}
	w.class, w.need, w.requirement = c, need, d.plan.Text
	if w.requirement == c.plan.Text {
		w.requirement = c.plan.Text // one copy for the class
	}
	if c.line != nil && need.rank() < c.line.least {
		// A host may have been freed that had room for this job, but not for the smallest until now.
		c.ceiling = noCeiling
	}
	c.line = c.line.with(w)
	s.advance(c)
}

func (s *Scheduler) withdraw(w *lane) {
	c := w.class
	if c == nil {
		return
	}
	w.class, c.line = nil, c.line.without(w)
	s.advance(c)
	if c.line != nil {
		return
	}
	delete(s.classes, c.key)
	c.hosts.classes--
	delete(c.hosts.blocked, c)
	delete(s.groupBlocked, c)
}

func inactive(state *cluster.State, queue *config.Queue) bool {
	return queue.ClosedBecause != "" || state.Restriction(api.Restriction_QUEUE_INACTIVE, queue.Name) != nil
}

// advance finds the class's next job, and files the class by it.
func (s *Scheduler) advance(c *class) {
	next := c.line.firstBelow(c.ceiling)
	if next == c.next {
		return
	}
	if c.next != nil {
		s.active.Delete(c)
	}
	if c.next = next; next != nil {
		s.active.Set(c)
	}
}

// block notes that nothing of this memory rank or above fits for now.
func (s *Scheduler) block(c *class, ceiling cluster.Amount) {
	if c.hosts.blocked == nil {
		c.hosts.blocked, s.blockedSets = make(map[*class]struct{}), append(s.blockedSets, c.hosts)
	}
	c.hosts.blocked[c], c.ceiling = struct{}{}, ceiling
	s.advance(c)
}

// wakeGroups lifts the ceiling of the classes whose job group has room again.
func (s *Scheduler) wakeGroups() {
	for c := range s.groupBlocked {
		if !s.state.GroupIsFull(c.group) {
			delete(s.groupBlocked, c)
			c.ceiling = noCeiling
			s.advance(c)
		}
	}
}

// followHosts wakes the classes that a host which may have more to offer could serve.
func (s *Scheduler) followHosts(changes cluster.Changes) {
	s.freed.ClearAll()
	for _, pool := range changes.Pools {
		for _, index := range pool.Hosts {
			s.freed.Set(uint(index))
		}
	}
	for _, change := range changes.Hosts {
		host := s.state.Host(change.Host)
		if change.Kind == cluster.HostDescribed {
			for _, set := range s.hostSets {
				set.judge(newFitter(s.state, set.demand, memoryNeed{}, cluster.Now), host)
			}
		}
		if s.noteOpen(host); change.Kind != cluster.HostFilled {
			s.freed.Set(uint(host.Index))
		}
	}
	if s.freed.InPlaceIntersection(s.open); s.freed.Any() {
		s.blockedSets = slices.DeleteFunc(s.blockedSets, s.wake)
	}
}

// wake lifts the ceiling of each class whose smallest job could put a task on a freed host. The order in which it
// does so makes no difference. It reports whether the set is left with no blocked class.
func (s *Scheduler) wake(set *hostSet) bool {
	if set.members.IntersectionCardinality(s.freed) == 0 {
		return false
	}
	for c := range set.blocked {
		smallest := c.line.firstBelow(c.line.least + 1)
		for range newFitter(s.state, c.demand, smallest.need, cluster.Now).withRoom(s.members(s.freed, set)) {
			delete(set.blocked, c)
			c.ceiling = noCeiling
			s.advance(c)
			break
		}
	}
	if len(set.blocked) == 0 {
		set.blocked = nil
	}
	return set.blocked == nil
}

// members yields those of a set that are among some hosts.
func (s *Scheduler) members(among *bitset.BitSet, set *hostSet) iter.Seq[*cluster.Host] {
	return func(yield func(*cluster.Host) bool) {
		for index := range among.EachSet() {
			if set.members.Test(index) && !yield(s.state.Host(config.HostIndex(index))) {
				return
			}
		}
	}
}
