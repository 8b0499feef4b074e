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

// hostSet is the hosts that have no static obstacle for some demands.
type hostSet struct {
	demand  *demand
	members *bitset.BitSet
	size    int
	shapes  map[*shape]struct{}
	boards  map[string]*board
	// pool is the guaranteed pool that has all of the members, or nil.
	pool *config.GuaranteePool
}

// spareHostSets is how many sets are kept for jobs still to come, as making one costs a look at every host.
const spareHostSets = 256

func (s *Scheduler) hostSetFor(d *demand) *hostSet {
	key := d.hostSetKey()
	if set := s.hostSets[key]; set != nil {
		return set
	}
	if len(s.hostSets) > s.hostSetsKept+spareHostSets {
		maps.DeleteFunc(s.hostSets, func(_ string, set *hostSet) bool { return len(set.shapes) == 0 })
		s.hostSetsKept = 2 * len(s.hostSets)
	}
	set := &hostSet{demand: d, members: bitset.New(uint(len(s.state.Config.Hosts))), shapes: make(map[*shape]struct{}), boards: make(map[string]*board)}
	f := newFitter(s.state, d, need{}, cluster.Now)
	for host := range s.state.Hosts() {
		set.judge(f, host)
	}
	s.hostSets[key] = set
	return set
}

func (set *hostSet) judge(f *fitter, host *cluster.Host) {
	if member := f.staticObstacle(host) == noObstacle; member != set.members.Test(uint(host.Index)) {
		set.members.SetTo(uint(host.Index), member)
		if set.dropBoards(); member {
			set.size++
		} else {
			set.size--
		}
	}
	if set.members.Test(uint(host.Index)) && set.pool != host.GuaranteePool {
		if set.pool = nil; set.size == 1 {
			set.pool = host.GuaranteePool
		}
	}
}

func (set *hostSet) dropBoards() {
	clear(set.boards)
	for sh := range set.shapes {
		sh.boards = nil
	}
}

func (set *hostSet) meets(hosts *bitset.BitSet) bool {
	others := hosts.Words()
	for i, word := range set.members.Words() {
		if word&others[i] != 0 {
			return true
		}
	}
	return false
}

func (s *Scheduler) hostsIn(set *bitset.BitSet) iter.Seq[*cluster.Host] {
	return func(yield func(*cluster.Host) bool) {
		for index := range set.EachSet() {
			if !yield(s.edits.latest[index]) {
				return
			}
		}
	}
}

// followHosts wakes the shapes that a host which may have more to offer could serve.
func (s *Scheduler) followHosts(changes cluster.Changes) {
	s.gained.ClearAll()
	freed := false
	for _, change := range changes.Hosts {
		host := s.state.Host(change.Host)
		if change.Kind == cluster.HostDescribed {
			for _, set := range s.hostSets {
				set.judge(newFitter(s.state, set.demand, need{}, cluster.Now), host)
			}
		}
		s.noteHost(host)
		// What is left of a host or a package that is broken into, or promised, costs a guarantee nothing.
		if pool := host.GuaranteePool; change.Kind >= cluster.HostReleased || pool != nil && (pool.Kind != config.SlotPool || change.Kind == cluster.HostHeld) {
			s.gained.Set(uint(host.Index))
			s.gainUnit(host)
			freed = true
		}
		if change.Kind >= cluster.HostFreed && host.Slots[api.JobState_SSUSP] > 0 {
			s.suspending.Set(uint(host.Index))
		}
	}
	if len(changes.Hosts) > 0 {
		s.wakeFillWaiters()
	}
	for _, pool := range changes.Pools {
		for _, index := range pool.Hosts {
			s.gained.Set(uint(index))
		}
		s.awaitReleased(pool)
	}
	if eased := s.guaranteesEased(); eased || changes.Eased || changes.Calendar {
		s.gained.SetAll()
	} else if !freed && len(changes.Pools) == 0 {
		return
	}
	s.wakeGainers()
}

func (s *Scheduler) noteHost(host *cluster.Host) {
	s.edits.add(host)
	s.open.SetTo(uint(host.Index), host.Load != nil && host.UsedSlots < host.MaxSlots)
	s.stopped.SetTo(uint(host.Index), host.Slots[api.JobState_SSUSP] > 0)
	s.planner.noteHost(host)
}

func (s *Scheduler) wakeGainers() {
	// A full host has nothing for a job that suspends no other.
	open := s.gained.Intersection(s.open)
	for _, set := range s.hostSets {
		if len(set.shapes) == 0 || !set.meets(s.gained) {
			continue
		}
		anyOpen, woke := set.meets(open), false
		for sh := range set.shapes {
			if anyOpen || sh.named != "" || len(sh.queue.Victims) > 0 {
				s.wake(sh)
				woke = true
			}
		}
		if woke {
			s.planner.gained(set)
		}
	}
	s.release(onHosts)
}

// editLog is the hosts that have changed lately, for boards to catch up with when they are next read.
type editLog struct {
	dropped int // how many earlier ones there were
	hosts   []config.HostIndex
	// By HostIndex: its record, and its last place in the log.
	latest []*cluster.Host
	last   []int
}

const maxEdits = 1 << 16

func (l *editLog) add(host *cluster.Host) {
	if len(l.hosts) == maxEdits {
		l.dropped, l.hosts = l.dropped+maxEdits/2, slices.Delete(l.hosts, 0, maxEdits/2)
	}
	l.latest[host.Index], l.last[host.Index] = host, l.end()
	l.hosts = append(l.hosts, host.Index)
}

func (l *editLog) end() int { return l.dropped + len(l.hosts) }
