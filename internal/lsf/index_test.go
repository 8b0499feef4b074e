package lsf_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf"
	"basalt/internal/lsf/lsftest"
)

func TestIndexListsArePutInOrder(t *testing.T) {
	for text, want := range map[string]string{
		"7": "7", "9, 2 - 4": "2-4,9", "1-10:4": "1-9:4", "3-4:5": "3", "1-9:2,2-8:2": "1-9", "1-2147483646": "1-2147483646",
	} {
		if list, err := lsf.ParseIndexList(text); err != nil || list.String() != want {
			t.Errorf("%s: got %v, %v, want %s", text, list, err, want)
		}
	}
}

func TestBadIndexLists(t *testing.T) {
	for want, texts := range map[string][]string{
		"Bad job name":              {"", "a", "1,", "-3", "1-", "1-2-3", "1-5:", "1.5"},
		"Job array index error":     {"0", "5-4", "1-5:0"},
		"Job array index too large": {"2147483647", "1-4294967297", "1-99999999999999999999999"},
		"Index 4 is listed twice":   {"4,4", "1-4,4-6", "2-8:2,1-7:3"},
		"may hold 1048576 indices":  {"1-2000001:2,2-2000000:2"},
	} {
		for _, text := range texts {
			_, err := lsf.ParseIndexList(text)
			lsftest.WantRefusal(t, text, err, want)
		}
	}
}

func TestCutIndexList(t *testing.T) {
	for text, want := range map[string][2]string{
		"plain": {"plain", ""}, "a[2-3]": {"a", "2-3"}, "a[x][1]": {"a[x]", "1"}, "a[1]b": {"a[1]b", ""}, "[5]": {"", "5"},
	} {
		if name, list, err := lsf.CutIndexList(text); err != nil || [2]string{name, list.String()} != want {
			t.Errorf("%s: got %q, %v, %v", text, name, list, err)
		}
	}
}

func indicesOf(ranges []lsf.IndexRange) (indices []lsf.Index) {
	for _, r := range ranges {
		for index := r.Start; index <= r.End; index += r.Step {
			indices = append(indices, index)
		}
	}
	return indices
}

func TestAnIndexListHoldsEachIndexOnceAndInOrder(t *testing.T) {
	indexRange := rapid.Custom(func(t *rapid.T) lsf.IndexRange {
		draw := func(least, most uint32) lsf.Index { return lsf.Index(rapid.Uint32Range(least, most).Draw(t, "n")) }
		start := draw(1, 60)
		return lsf.IndexRange{Start: start, End: start + draw(0, 30), Step: draw(1, 9)}
	})
	lsftest.Check(t, func(t *rapid.T) {
		ranges := rapid.SliceOfN(indexRange, 1, 4).Draw(t, "ranges")
		want := slices.Sorted(slices.Values(indicesOf(ranges)))
		list, err := lsf.NewIndexList(ranges)
		if len(slices.Compact(slices.Clone(want))) < len(want) {
			lsftest.Refusal(t, err)
			return
		}
		if !slices.Equal(indicesOf(list), want) || list.Len() != len(want) {
			t.Fatalf("got %v, %v, want %v", list, err, want)
		}
		if again, err := lsf.ParseIndexList(list.String()); !slices.Equal(again, list) {
			t.Fatalf("%#v was read back as %#v, %v", list, again, err)
		}
	})
}
