package sched

import (
	"iter"
	"slices"
)

// tournament finds the best of many contenders among those whose points pass a test, without looking at the others.
// Contenders keep their seats, so a change of order or of points costs one path to the root.
type tournament[L comparable] struct {
	// rounds[0] has the seats. Each heat of a later round sums up to "fan" of the round before, and the last has one.
	rounds [][]heat[L]
	before func(a, b L) bool
	vacant []int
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
	winner := slices.IndexFunc(feeders, func(feeder heat[L]) bool { return feeder.leader == h.leader })
	t.descend(round-1, i*fan+winner, worth, visit)
	for j := range feeders {
		if j != winner {
			t.descend(round-1, i*fan+j, worth, visit)
		}
	}
}

// inOrder yields, best first, the contenders whose fronts reach a point.
func (t *tournament[L]) inOrder(p point) iter.Seq[L] {
	type place struct{ round, i int }
	return func(yield func(L) bool) {
		if !t.final().front.reaches(p) {
			return
		}
		// The heats still to be opened. The best one's leader leads all that is left.
		open := heap[place]{items: make([]place, 0, 4*fan), before: func(a, b place) bool {
			return t.before(t.rounds[a.round][a.i].leader, t.rounds[b.round][b.i].leader)
		}}
		for open.push(place{len(t.rounds) - 1, 0}); len(open.items) > 0; {
			next := open.pop()
			if next.round == 0 {
				if !yield(t.rounds[0][next.i].leader) {
					return
				}
				continue
			}
			feeders := t.feeders(next.round, next.i)
			for j := range feeders {
				if feeders[j].front.reaches(p) {
					open.push(place{next.round - 1, next.i*fan + j})
				}
			}
		}
	}
}

// heap is container/heap without its allocation for each item.
type heap[T comparable] struct {
	items  []T
	before func(a, b T) bool
}

func (h *heap[T]) push(item T) {
	i := len(h.items)
	h.items = append(h.items, item)
	for ; i > 0 && h.before(item, h.items[(i-1)/2]); i = (i - 1) / 2 {
		h.items[i] = h.items[(i-1)/2]
	}
	h.items[i] = item
}

func (h *heap[T]) pop() T {
	n := len(h.items) - 1
	first, last, i := h.items[0], h.items[n], 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && h.before(h.items[child+1], h.items[child]) {
			child++
		}
		if !h.before(h.items[child], last) {
			break
		}
		h.items[i] = h.items[child]
	}
	h.items[i], h.items = last, h.items[:n]
	return first
}
