package lsf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Index numbers an element of an array, from 1. A job that is not an array has index 0.
type Index uint32

// MaxIndex is the largest index that any cluster allows.
const MaxIndex Index = 2147483646

// IndexRange is Start, Start+Step, and so on to End, which is one of them.
type IndexRange struct{ Start, End, Step Index }

// Len is the number of indices.
func (r IndexRange) Len() int { return int((r.End-r.Start)/r.Step) + 1 }

// IndexList is a set of indices: ranges in ascending order, each ending before the next starts.
type IndexList []IndexRange

// maxInterleaved bounds the indices of ranges that run through one another, such as 1-9:2,2-8:2, which are spelt out.
const maxInterleaved = 1 << 20

// ParseIndexList reads what stands between an array's brackets: "1,4,10-14,20-30:2".
func ParseIndexList(text string) (IndexList, error) {
	var ranges []IndexRange
	for item := range strings.SplitSeq(text, ",") {
		bounds, stepText, stepped := strings.Cut(item, ":")
		startText, endText, ranged := strings.Cut(bounds, "-")
		if !ranged {
			endText = startText
		}
		if !stepped {
			stepText = "1"
		}
		var numbers [3]Index
		for i, digits := range [...]string{startText, endText, stepText} {
			n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 64)
			if err != nil && !errors.Is(err, strconv.ErrRange) {
				return nil, Refuse("Bad job name", fmt.Sprintf("%q is not an index, start-end or start-end:step.", item))
			}
			numbers[i] = Index(min(n, uint64(MaxIndex)+1))
		}
		ranges = append(ranges, IndexRange{numbers[0], numbers[1], numbers[2]})
	}
	return NewIndexList(ranges)
}

// NewIndexList checks ranges and puts them in order.
func NewIndexList(ranges []IndexRange) (IndexList, error) {
	list := slices.Clone(IndexList(ranges))
	for i, r := range list {
		switch {
		case max(r.Start, r.End, r.Step) > MaxIndex:
			return nil, Refuse("Job array index too large", fmt.Sprintf("No index may exceed %d.", MaxIndex))
		case r.Start == 0 || r.Step == 0 || r.End < r.Start:
			return nil, Refuse("Job array index error",
				fmt.Sprintf("In [%s], indices and steps must be at least 1, and the end no less than the start.", r))
		}
		if list[i].End -= (r.End - r.Start) % r.Step; list[i].End == r.Start {
			list[i].Step = 1 // as it is when printed and read again
		}
	}
	slices.SortFunc(list, func(a, b IndexRange) int { return cmp.Compare(a.Start, b.Start) })
	for i := 1; i < len(list); i++ {
		if list[i].Start <= list[i-1].End {
			return list.spellOut()
		}
	}
	return list, nil
}

func (l IndexList) spellOut() (IndexList, error) {
	const overlap = "Array index overlap in the job submission"
	if l.Len() > maxInterleaved {
		return nil, Refuse(overlap, fmt.Sprintf("Ranges that run through one another may hold %d indices.", maxInterleaved))
	}
	indices := make([]Index, 0, l.Len())
	for _, r := range l {
		for index := r.Start; index <= r.End; index += r.Step {
			indices = append(indices, index)
		}
	}
	slices.Sort(indices)
	list := IndexList{{indices[0], indices[0], 1}}
	for _, index := range indices[1:] {
		switch last := &list[len(list)-1]; {
		case index == last.End:
			return nil, Refuse(overlap, fmt.Sprintf("Index %d is listed twice.", index))
		case last.Start == last.End || index-last.End == last.Step:
			last.Step, last.End = index-last.End, index
		default:
			list = append(list, IndexRange{index, index, 1})
		}
	}
	return list, nil
}

// Len is the number of indices.
func (l IndexList) Len() int {
	n := 0
	for _, r := range l {
		n += r.Len()
	}
	return n
}

func (r IndexRange) String() string {
	switch {
	case r.Start == r.End:
		return strconv.Itoa(int(r.Start))
	case r.Step == 1:
		return fmt.Sprintf("%d-%d", r.Start, r.End)
	}
	return fmt.Sprintf("%d-%d:%d", r.Start, r.End, r.Step)
}

func (l IndexList) String() string {
	items := make([]string, len(l))
	for i, r := range l {
		items[i] = r.String()
	}
	return strings.Join(items, ",")
}

// CutIndexList splits "name[1-5]" into the name and its indices. Without brackets at the end, the list is empty.
func CutIndexList(text string) (string, IndexList, error) {
	open := strings.LastIndexByte(text, '[')
	if open < 0 || !strings.HasSuffix(text, "]") {
		return text, nil, nil
	}
	list, err := ParseIndexList(text[open+1 : len(text)-1])
	return text[:open], list, err
}
