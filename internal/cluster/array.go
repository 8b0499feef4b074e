package cluster

import (
	"iter"
	"sort"

	"basalt/internal/lsf"
)

// Array translates between a job's indices and its positions. Nil is a job that is not an array: one position,
// whose index is 0.
type Array []arrayRange

type arrayRange struct {
	lsf.IndexRange
	first Position
}

// NewArray numbers the indices of a list.
func NewArray(list lsf.IndexList) Array {
	var array Array
	var next Position
	for _, r := range list {
		array = append(array, arrayRange{r, next})
		next += Position(r.Len())
	}
	return array
}

// All is the span of every element.
func (a Array) All() Span {
	if a == nil {
		return Only(0)
	}
	return Span{0, a[len(a)-1].end()}
}

func (r arrayRange) end() Position { return r.first + Position(r.Len()) }

func (r arrayRange) index(p Position) lsf.Index { return r.Start + lsf.Index(p-r.first)*r.Step }

func (a Array) rangeAt(p Position) int {
	return sort.Search(len(a), func(i int) bool { return a[i].end() > p })
}

// Index returns the index at a position.
func (a Array) Index(p Position) lsf.Index {
	if a == nil {
		return 0
	}
	return a[a.rangeAt(p)].index(p)
}

// Indices yields the indices of a span.
func (a Array) Indices(span Span) iter.Seq[lsf.IndexRange] {
	return func(yield func(lsf.IndexRange) bool) {
		for _, r := range a[a.rangeAt(span.From):] {
			from, to := max(span.From, r.first), min(span.To, r.end())
			if from >= to || !yield(lsf.IndexRange{Start: r.index(from), End: r.index(to - 1), Step: r.Step}) {
				return
			}
		}
	}
}

// Select returns, in order, the positions of those wanted indices that the array has. Wanting none selects all.
func (a Array) Select(wanted lsf.IndexList) []Span {
	if len(wanted) == 0 {
		return []Span{a.All()}
	}
	var spans []Span
	for _, want := range wanted {
		first := sort.Search(len(a), func(i int) bool { return a[i].End >= want.Start })
		for _, have := range a[first:] {
			if have.Start > want.End {
				break
			}
			spans = have.appendCommon(spans, want)
		}
	}
	return spans
}

func (r arrayRange) appendCommon(spans []Span, want lsf.IndexRange) []Span {
	from := r.first + Position((max(want.Start, r.Start)-r.Start+r.Step-1)/r.Step)
	to := r.first + Position((min(want.End, r.End)-r.Start)/r.Step) + 1
	for ; from < to; from++ {
		if (r.index(from)-want.Start)%want.Step != 0 {
			continue
		}
		if r.Step%want.Step == 0 {
			return append(spans, Span{from, to})
		}
		spans = append(spans, Only(from))
	}
	return spans
}
