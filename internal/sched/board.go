package sched

import (
	"fmt"
	"math/bits"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// board is what the hosts of a set offer to some shapes, in their order of preference. An offer is some memory until
// some time, negated so that a front holds the largest. It may promise too much, but never too little.
type board struct {
	tournament[int32]
	fitter  *fitter
	members []config.HostIndex // by seat
	// least is the fewest slots that are of use on one host.
	least int
	// slots is the sum of free, which is by seat.
	slots  int
	free   []int
	scores []float64 // width for each seat
	width  int
	read   int // how much of the edit log it has seen
	points front
}

// boardFor returns a board that is up to date.
func (s *Scheduler) boardFor(sh *shape, evicting bool) *board {
	cached := &sh.idle
	if evicting {
		cached = &sh.occupied
	}
	if *cached == nil {
		f := newFitter(s.state, sh.demand, need{}, cluster.Now)
		f.evicting = evicting
		key := f.boardKey()
		if sh.hosts.boards[key] == nil {
			sh.hosts.boards[key] = newBoard(f, sh.hosts)
		}
		*cached = sh.hosts.boards[key]
	}
	(*cached).catchUp(&s.edits)
	return *cached
}

// leastOffer is rounded down to a power of two, so that there are few boards.
func (d *demand) leastOffer() int { return 1 << (bits.Len(uint(d.smallestPart())) - 1) }

// boardKey is equal for fitters that see the same offers in the same order.
func (f *fitter) boardKey() string {
	key := fmt.Appendf(nil, "%d %t %t %d %v", f.leastOffer(), f.exclusive, f.queue.Backfill, f.outranked(), f.rights)
	for _, order := range f.plan.Order {
		key = fmt.Appendf(key, " order %d %t", order.Resource.ID, order.LargestFirst)
	}
	for _, booking := range f.values.State.Bookings() {
		key = fmt.Appendf(key, " booking %t %t", f.unbounded, booking.Admits(f.queue.Name))
	}
	if f.evicting {
		key = fmt.Appendf(key, " evicting %s", f.queue.Name)
	}
	return string(key)
}

func newBoard(f *fitter, set *hostSet) *board {
	b := &board{fitter: f, least: f.leastOffer(), width: f.scoreWidth(), read: -1}
	for index := range set.members.EachSet() {
		b.members = append(b.members, config.HostIndex(index))
		b.enter()
	}
	b.free, b.scores = make([]int, len(b.members)), make([]float64, len(b.members)*b.width)
	b.before = func(x, y int32) bool {
		for i, mine := range b.score(x) {
			if theirs := b.scores[int(y)*b.width+i]; mine != theirs {
				return mine < theirs
			}
		}
		return x < y
	}
	return b
}

func (b *board) score(seat int32) []float64 { return b.scores[int(seat)*b.width:][:b.width] }

func (b *board) catchUp(edits *editLog) {
	if b.read == edits.end() {
		return
	}
	b.fitter.setClock(b.fitter.values.State.Now())
	if b.read < edits.dropped || edits.end()-b.read > len(b.members) {
		for seat := range b.members {
			b.update(seat)
		}
	} else {
		for _, index := range edits.hosts[b.read-edits.dropped:] {
			if seat, found := b.seatOf(index); found {
				b.update(seat)
			}
		}
	}
	b.read = edits.end()
}

func (b *board) seatOf(index config.HostIndex) (int, bool) {
	if int(index) < len(b.members) && b.members[index] == index {
		return int(index), true
	}
	return slices.BinarySearch(b.members, index)
}

func (b *board) update(seat int) {
	host := b.fitter.values.State.Host(b.members[seat])
	b.slots -= b.free[seat]
	b.points, b.free[seat] = b.fitter.offers(host, b.least, b.points[:0])
	if b.slots += b.free[seat]; len(b.points) == 0 {
		b.set(seat, heat[int32]{leader: -1})
		return
	}
	b.fitter.score(b.score(int32(seat)), host)
	b.set(seat, heat[int32]{int32(seat), b.points})
}

// wanted is the least offer that a job needs from each of its hosts.
func (f *fitter) wanted(p point) point {
	return point{-f.leastMemory(p.memory), -int64(f.endOf(f.needAt(p), f.fastest))}
}

// place looks at no more hosts than it must.
func (b *board) place(f *fitter) []part {
	if b.slots < f.minTasks {
		return nil
	}
	var hosts []*cluster.Host
	room, enough := 0, f.maxTasks
	for seat := range b.inOrder(f.wanted(f.need.point())) {
		host := f.values.State.Host(b.members[seat])
		tasks, why := f.room(host)
		if why.isEverywhere(host, f.values.State) {
			return nil
		}
		if tasks == 0 {
			continue
		}
		if hosts, room = append(hosts, host), room+tasks; room < enough || !f.takesFirstHosts() {
			continue
		}
		if parts := f.fill(hosts, true); f.isFinal(parts) {
			return parts
		}
		enough = 2 * room
	}
	if room < f.minTasks {
		return nil
	}
	return f.place(hosts)
}
