package cluster

import (
	"iter"

	"github.com/tidwall/btree"

	"basalt/internal/lsf"
)

// Position counts a job's elements from 0, whatever their indices.
type Position uint32

// Span is the positions from From up to, but without, To.
type Span struct{ From, To Position }

// Only is the span of one position.
func Only(p Position) Span { return Span{p, p + 1} }

// Len is the number of positions.
func (s Span) Len() int { return int(s.To - s.From) }

// SpanMap gives values to the positions of jobs. Neighbours with equal values share one record, so an array costs
// as much as it has variety, whatever its size.
type SpanMap[V comparable] struct {
	tree *btree.BTreeG[spanItem[V]]
}

type spanItem[V comparable] struct {
	job   lsf.JobID
	span  Span
	value V
}

// NewSpanMap returns an empty map.
func NewSpanMap[V comparable]() SpanMap[V] {
	// Ordered by their ends, so that one search finds the record that holds a position.
	return SpanMap[V]{newTree(func(a, b spanItem[V]) bool {
		return a.job < b.job || a.job == b.job && a.span.To < b.span.To
	})}
}

// newTree returns a tree with small nodes, as each turn copies the nodes that it changes.
func newTree[T comparable](less func(a, b T) bool) *btree.BTreeG[T] {
	return btree.NewBTreeGOptions(less, btree.Options{NoLocks: true, Degree: treeDegree})
}

const treeDegree = 12

func (m SpanMap[V]) fork() SpanMap[V] { return SpanMap[V]{m.tree.Copy()} }

func (m SpanMap[V]) overlapping(job lsf.JobID, span Span, visit func(spanItem[V]) bool) {
	m.tree.Ascend(spanItem[V]{job: job, span: Only(span.From)}, func(item spanItem[V]) bool {
		return item.job == job && item.span.From < span.To && visit(item)
	})
}

// Within yields, in order, the parts of the span that have values. The map must not change meanwhile.
func (m SpanMap[V]) Within(job lsf.JobID, span Span) iter.Seq2[Span, V] {
	return func(yield func(Span, V) bool) {
		m.overlapping(job, span, func(item spanItem[V]) bool {
			return yield(Span{max(item.span.From, span.From), min(item.span.To, span.To)}, item.value)
		})
	}
}

// First returns the first part of the span that has a value.
func (m SpanMap[V]) First(job lsf.JobID, span Span) (part Span, value V, found bool) {
	for part, value := range m.Within(job, span) {
		return part, value, true
	}
	return part, value, false
}

// Clear takes the values from a span.
func (m SpanMap[V]) Clear(job lsf.JobID, span Span) { m.replace(job, span, nil) }

// Set gives a value to a span.
func (m SpanMap[V]) Set(job lsf.JobID, span Span, value V) { m.replace(job, span, &value) }

func (m SpanMap[V]) replace(job lsf.JobID, span Span, value *V) {
	var few [3]spanItem[V]
	touched := few[:0]
	withNeighbours := Span{max(span.From, 1) - 1, span.To + 1}
	m.overlapping(job, withNeighbours, func(item spanItem[V]) bool {
		touched = append(touched, item)
		return true
	})
	merged := span
	mergesOn := value != nil && len(touched) > 0 && touched[len(touched)-1].value == *value
	for _, item := range touched {
		if value != nil && item.value == *value {
			merged = Span{min(merged.From, item.span.From), max(merged.To, item.span.To)}
			m.tree.Delete(item)
			continue
		}
		if item.span.To <= span.From || item.span.From >= span.To {
			continue
		}
		if item.span.From < span.From {
			m.tree.Set(spanItem[V]{job, Span{item.span.From, span.From}, item.value})
		}
		if item.span.To > span.To {
			m.tree.Set(spanItem[V]{job, Span{span.To, item.span.To}, item.value})
		} else if value == nil || item.span.To < span.To || mergesOn {
			// Otherwise the new record takes its place.
			m.tree.Delete(item)
		}
	}
	if value != nil {
		m.tree.Set(spanItem[V]{job, merged, *value})
	}
}
