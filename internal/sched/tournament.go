package sched

import (
	"iter"
	"slices"
)

// tournament finds the best of many contenders among those whose points pass a test, without looking at the others.
// Contenders keep their seats, so a change of order or of points costs one path to the root.
type tournament[L comparable] struct {
	// rounds[0] has the seats. Each heat of a later round sums up to "fan" of the round before, and the last has one.
	rounds   [][]heat[L]
	before   func(a, b L) bool
	vacant   []int
	unopened heap[standIn[L]] // of inOrder
}

// heat is the best of some contenders, and the front of all their points. With no points it is empty.
type heat[L comparable] struct {
	leader L
	front  front
}

const fan = 8

func (t *tournament[L]) final() heat[L] {
	if len(t.rounds) == 0 {
		return heat[L]{}
	}
	return t.rounds[len(t.rounds)-1][0]
}

// seats counts the seats that are taken.
func (t *tournament[L]) seats() int {
	if len(t.rounds) == 0 {
		return 0
	}
	return len(t.rounds[0]) - len(t.vacant)
}

// enter returns an empty seat.
func (t *tournament[L]) enter() int {
	if n := len(t.vacant); n > 0 {
		seat := t.vacant[n-1]
		t.vacant = t.vacant[:n-1]
		return seat
	}
	if len(t.rounds) == 0 {
		t.rounds = [][]heat[L]{nil}
	}
	t.rounds[0] = append(t.rounds[0], heat[L]{})
	for r := 0; len(t.rounds[r]) > 1; r++ {
		if r+1 == len(t.rounds) {
			first := t.rounds[r][0]
			t.rounds = append(t.rounds, []heat[L]{{first.leader, slices.Clone(first.front)}})
		} else if len(t.rounds[r]) > fan*len(t.rounds[r+1]) {
			t.rounds[r+1] = append(t.rounds[r+1], heat[L]{})
		}
	}
	return len(t.rounds[0]) - 1
}

func (t *tournament[L]) leave(seat int) {
	t.set(seat, heat[L]{})
	t.vacant = append(t.vacant, seat)
}

// feeders returns the heats that one of a later round sums up.
func (t *tournament[L]) feeders(round, i int) []heat[L] {
	earlier := t.rounds[round-1]
	return earlier[i*fan : min((i+1)*fan, len(earlier))]
}

// set gives a seat its contender, whose rank may have changed even if it is the same. The points are copied.
func (t *tournament[L]) set(seat int, contender heat[L]) {
	h := &t.rounds[0][seat]
	if len(h.front)+len(contender.front) == 0 {
		return
	}
	reshaped := !slices.Equal(h.front, contender.front)
	h.leader, h.front = contender.leader, append(h.front[:0], contender.front...)
	for round, i := 1, seat/fan; round < len(t.rounds); round, i = round+1, i/fan {
		h, feeders := &t.rounds[round][i], t.feeders(round, i)
		was := h.leader
		if h.leader = t.best(feeders); reshaped {
			reshaped = h.sumUp(feeders)
		}
		if !reshaped && h.leader == was && was != contender.leader {
			return
		}
	}
}

func (t *tournament[L]) best(heats []heat[L]) (best L) {
	found := false
	for i := range heats {
		if h := &heats[i]; len(h.front) > 0 && (!found || t.before(h.leader, best)) {
			best, found = h.leader, true
		}
	}
	return best
}

// sumUp reports whether the front has changed.
func (h *heat[L]) sumUp(feeders []heat[L]) bool {
	var buffers [2][16]point
	sum, spare := front(buffers[0][:0]), front(buffers[1][:0])
	for i := range feeders {
		if more := feeders[i].front; len(more) > 0 {
			sum, spare = merged(spare, sum, more), sum
		}
	}
	if sum = sum.coarsened(); slices.Equal(sum, h.front) {
		return false
	}
	h.front = append(h.front[:0], sum...)
	return true
}

// explore visits the seats that are worth it, the likeliest first. A heat that is not worth it is passed over whole.
func (t *tournament[L]) explore(worth func(*heat[L]) bool, visit func(seat int, leader L)) {
	if len(t.rounds) > 0 {
		t.descend(len(t.rounds)-1, 0, worth, visit)
	}
}

func (t *tournament[L]) descend(round, i int, worth func(*heat[L]) bool, visit func(int, L)) {
	h := &t.rounds[round][i]
	switch {
	case len(h.front) == 0 || !worth(h):
		return
	case round == 0:
		visit(i, h.leader)
		return
	}
	feeders := t.feeders(round, i)
	winner := 0
	for feeders[winner].leader != h.leader {
		winner++
	}
	t.descend(round-1, i*fan+winner, worth, visit)
	for j := range feeders {
		if j != winner {
			t.descend(round-1, i*fan+j, worth, visit)
		}
	}
}

// inOrder yields, best first, the contenders whose fronts reach a point.
func (t *tournament[L]) inOrder(p point) iter.Seq[L] {
	return func(yield func(L) bool) {
		if !t.final().front.reaches(p) {
			return
		}
		// Each heat that is still to be opened stands for its leader, and the best one's leads all that is left.
		open := &t.unopened
		open.clear()
		open.push(standIn[L]{t.final().leader, len(t.rounds) - 1, 0})
		if open.before == nil {
			open.before = func(a, b standIn[L]) bool { return t.before(a.leader, b.leader) }
		}
		for len(open.items) > 0 {
			if best, found := t.open(open.pop(), p); found && !yield(best) {
				return
			}
		}
	}
}

type standIn[L comparable] struct {
	leader   L
	round, i int
}

// open follows a heat's leader down to its seat, as far as it reaches a point, and sets aside the heats that it beat.
func (t *tournament[L]) open(h standIn[L], p point) (leader L, reaches bool) {
	for ; h.round > 0; h.round-- {
		feeders, first := t.feeders(h.round, h.i), h.i*fan
		reaches = false
		for j := range feeders {
			switch feeder := &feeders[j]; {
			case !feeder.front.reaches(p):
			case feeder.leader == h.leader:
				h.i, reaches = first+j, true
			default:
				t.unopened.push(standIn[L]{feeder.leader, h.round - 1, first + j})
			}
		}
		if !reaches {
			return leader, false
		}
	}
	return h.leader, true
}
