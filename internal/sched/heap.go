package sched

// heap is container/heap without its allocation for each item. It orders nothing until an item is asked for.
type heap[T comparable] struct {
	items   []T
	before  func(a, b T) bool
	ordered int // how many of the items
}

func (h *heap[T]) clear() { h.items, h.ordered = h.items[:0], 0 }

func (h *heap[T]) push(item T) { h.items = append(h.items, item) }

func (h *heap[T]) first() T {
	for ; h.ordered < len(h.items); h.ordered++ {
		i, item := h.ordered, h.items[h.ordered]
		for ; i > 0 && h.before(item, h.items[(i-1)/2]); i = (i - 1) / 2 {
			h.items[i] = h.items[(i-1)/2]
		}
		h.items[i] = item
	}
	return h.items[0]
}

func (h *heap[T]) pop() T {
	n := len(h.items) - 1
	first := h.first()
	last, i := h.items[n], 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && h.before(h.items[child+1], h.items[child]) {
			child++
		}
		if !h.before(h.items[child], last) {
			break
		}
		h.items[i] = h.items[child]
	}
	h.items[i], h.items, h.ordered = last, h.items[:n], n
	return first
}
