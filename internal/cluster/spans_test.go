package cluster

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf"
	"basalt/internal/lsf/lsftest"
)

func TestSpanMapAgreesWithAPlainArrayAndMergesNeighbours(t *testing.T) {
	const jobs, size = 3, 12
	lsftest.Check(t, func(t *rapid.T) {
		m := NewSpanMap[int]()
		var model [jobs][size]int // zero is no value
		for range rapid.IntRange(1, 40).Draw(t, "steps") {
			job, value := rapid.IntRange(0, jobs-1).Draw(t, "job"), rapid.IntRange(0, 2).Draw(t, "value")
			from := rapid.IntRange(0, size-1).Draw(t, "from")
			span := Span{Position(from), Position(rapid.IntRange(from+1, size).Draw(t, "to"))}
			frozen, before := m.fork(), model
			if value == 0 {
				m.Clear(lsf.JobID(job), span)
			} else {
				m.Set(lsf.JobID(job), span, value)
			}
			for p := span.From; p < span.To; p++ {
				model[job][p] = value
			}
			for job := range jobs {
				checkSpans(t, m, job, model[job][:])
				checkSpans(t, frozen, job, before[job][:])
			}
		}
	})
}

func checkSpans(t *rapid.T, m SpanMap[int], job int, want []int) {
	got := make([]int, len(want))
	for span, value := range m.Within(lsf.JobID(job), Span{0, Position(len(want))}) {
		if span.From > 0 && got[span.From-1] == value {
			t.Fatalf("job %d has equal neighbours apart at %d", job, span.From)
		}
		for p := span.From; p < span.To; p++ {
			got[p] = value
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("job %d: got %v, want %v", job, got, want)
	}
}

func drawIndexList(t *rapid.T, label string) (lsf.IndexList, []lsf.Index) {
	var list lsf.IndexList
	var indices []lsf.Index
	var end lsf.Index
	for range rapid.IntRange(1, 4).Draw(t, label) {
		small := func() lsf.Index { return lsf.Index(rapid.IntRange(1, 5).Draw(t, label)) }
		r := lsf.IndexRange{Start: end + small(), Step: small()}
		r.End = r.Start + (small()-1)*r.Step
		list, end, indices = append(list, r), r.End, append(indices, spell(r)...)
	}
	return list, indices
}

func spell(r lsf.IndexRange) (indices []lsf.Index) {
	for index := r.Start; index <= r.End; index += r.Step {
		indices = append(indices, index)
	}
	return indices
}

func TestArraySelectsExactlyTheIndicesInCommon(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		have, haveIndices := drawIndexList(t, "have")
		wanted, wantedIndices := drawIndexList(t, "wanted")
		array := NewArray(have)
		for p, index := range haveIndices {
			if got := array.Index(Position(p)); got != index {
				t.Fatalf("position %d of [%s] is %d, want %d", p, have, got, index)
			}
		}
		var got []lsf.Index
		for _, span := range array.Select(wanted) {
			if span.Len() <= 0 {
				t.Fatalf("[%s] of [%s] has an empty span", wanted, have)
			}
			for r := range array.Indices(span) {
				got = append(got, spell(r)...)
			}
		}
		want := slices.DeleteFunc(haveIndices, func(index lsf.Index) bool { return !slices.Contains(wantedIndices, index) })
		if !slices.Equal(got, want) {
			t.Fatalf("[%s] of [%s]: got %v, want %v", wanted, have, got, want)
		}
	})
}
