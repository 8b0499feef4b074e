package sched

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// board is what the hosts of a set offer to some shapes, in their order of preference. An offer is some memory until
// some time, negated so that a front holds the largest. It may promise too much, but never too little.
type board struct {
	tournament[bidder]
	fitter  *fitter
	members []config.HostIndex // by seat
	hosts   []*cluster.Host    // the edit log's
	// least is the fewest slots that are of use on one host.
	least int
	// slots is the sum of free, which is by seat.
	slots  int
	free   []int
	scores []score // by seat, if they are long
	long   bool
	score  score
	read   int // how much of the edit log it has seen
	points front
}

// bidder is a host on a board, with the start of its score, which settles most comparisons.
type bidder struct {
	first, second uint64
	seat          int32
}

// inline is how many figures of its score a bidder has.
const inline = 4

// boardFor returns a board that is up to date, for a job that has worked out its allowances.
func (s *Scheduler) boardFor(sh *shape, job *fitter) *board {
	i := slices.IndexFunc(sh.boards, func(b *board) bool { return b.fitter.evicting == job.evicting && b.fitter.access == job.access })
	if i < 0 {
		f := newFitter(s.state, sh.demand, need{}, cluster.Now)
		f.evicting, f.access = job.evicting, job.access
		if len(f.served) > 0 && f.named == "" {
			// One board does for all owners, if it offers each the others' reservations too.
			f.demand = new(*f.demand)
			f.served = userBookings(s.state)
		}
		key := f.boardKey()
		if sh.hosts.boards[key] == nil {
			sh.hosts.boards[key] = newBoard(f, sh.hosts)
		}
		i, sh.boards = len(sh.boards), append(sh.boards, sh.hosts.boards[key])
	}
	sh.boards[i].catchUp(&s.edits)
	return sh.boards[i]
}

// leastOffer is rounded down to a power of two, so that there are few boards.
func (d *demand) leastOffer() int { return 1 << (bits.Len(uint(d.smallestPart())) - 1) }

// boardKey is equal for fitters that see the same offers in the same order.
func (f *fitter) boardKey() string {
	key := fmt.Appendf(nil, "%d %d %t %t %d %v", f.access, f.leastOffer(), f.exclusive, f.queue.Backfill, f.outranked(), f.rights)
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
	b := &board{fitter: f, least: f.leastOffer(), read: -1}
	for index := range set.members.EachSet() {
		b.members = append(b.members, config.HostIndex(index))
		b.enter()
	}
	b.free, b.scores = make([]int, len(b.members)), make([]score, len(b.members))
	b.before = func(x, y bidder) bool {
		switch {
		case x.first != y.first:
			return x.first < y.first
		case x.second != y.second:
			return x.second < y.second
		case b.long:
			return cmp.Or(slices.Compare(b.scores[x.seat], b.scores[y.seat]), cmp.Compare(x.seat, y.seat)) < 0
		}
		return x.seat < y.seat
	}
	return b
}

func (b *board) catchUp(edits *editLog) {
	if b.read == edits.end() {
		return
	}
	b.hosts = edits.latest
	b.fitter.setClock(b.fitter.values.State.Now())
	if b.read < edits.dropped || edits.end()-b.read > len(b.members) {
		for seat := range b.members {
			b.update(seat)
		}
	} else {
		for i, index := range edits.hosts[b.read-edits.dropped:] {
			if seat, found := b.seatOf(index); found && edits.last[index] == b.read+i {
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
	host := b.hosts[b.members[seat]]
	b.slots -= b.free[seat]
	b.points, b.free[seat] = b.fitter.offers(host, b.least, b.points[:0])
	if b.slots += b.free[seat]; len(b.points) == 0 {
		b.set(seat, heat[bidder]{leader: bidder{seat: -1}})
		return
	}
	var figures [inline]uint32
	b.score = b.fitter.appendScore(b.score[:0], host)
	if copy(figures[:], b.score); len(b.score) > inline {
		b.long, b.scores[seat] = true, append(b.scores[seat][:0], b.score...)
	}
	b.set(seat, heat[bidder]{bidder{uint64(figures[0])<<32 | uint64(figures[1]), uint64(figures[2])<<32 | uint64(figures[3]), int32(seat)}, b.points})
}

// wanted is the least offer that a job needs from each of its hosts.
func (f *fitter) wanted(p point) point {
	return point{-f.leastMemory(p.memory), -int64(f.endOf(f.needAt(p), f.fastest))}
}

// best returns the first host that has room, if any has. It spares putting the others in order.
func (b *board) best(f *fitter) (hosts []*cluster.Host) {
	var best bidder
	wanted := f.wanted(f.need.point())
	b.explore(func(h *heat[bidder]) bool {
		return (hosts == nil || b.before(h.leader, best)) && h.front.reaches(wanted)
	}, func(seat int, next bidder) {
		host := b.hosts[b.members[seat]]
		if tasks, _ := f.room(host); tasks > 0 {
			best, hosts = next, append(hosts[:0], host)
		}
	})
	return hosts
}

// place looks at no more hosts than it must.
func (b *board) place(f *fitter) []part {
	if b.slots < f.minTasks {
		return nil
	}
	if f.maxTasks == 1 && f.takesFirstHosts() {
		return f.place(b.best(f))
	}
	hosts, room, enough := make([]*cluster.Host, 0, 8), 0, f.maxTasks
	for next := range b.inOrder(f.wanted(f.need.point())) {
		host := b.hosts[b.members[next.seat]]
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
