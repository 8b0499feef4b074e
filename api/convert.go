package api

import (
	"errors"
	strconv "strconv"

	"basalt/internal/lsf"
)

// FromIndexRange returns the wire form of a range.
func FromIndexRange(r lsf.IndexRange) *IndexRange {
	return &IndexRange{Start: uint32(r.Start), End: uint32(r.End), Step: uint32(r.Step)}
}

// FromIndexList returns the wire form of a list.
func FromIndexList(list lsf.IndexList) []*IndexRange {
	var ranges []*IndexRange
	for _, r := range list {
		ranges = append(ranges, FromIndexRange(r))
	}
	return ranges
}

// ToIndexList checks and orders ranges from the wire.
func ToIndexList(ranges []*IndexRange) (lsf.IndexList, error) {
	var list []lsf.IndexRange
	for _, r := range ranges {
		list = append(list, lsf.IndexRange{Start: lsf.Index(r.Start), End: lsf.Index(r.End), Step: lsf.Index(r.Step)})
	}
	return lsf.NewIndexList(list)
}

// ParseJobRef reads a command's operand: 12, 12[3] or 12[1-9:2,20]. It allows the ID 0, without indices.
func ParseJobRef(operand string) (*JobRef, error) {
	digits, indices, listErr := lsf.CutIndexList(operand)
	id, idErr := strconv.ParseUint(digits, 10, 64)
	if listErr != nil || idErr != nil || id == 0 && len(indices) > 0 {
		return nil, lsf.Refuse(operand+": Illegal job ID",
			`A job is a number, or elements of an array such as "12[3]" or "12[1-9:2,20]". Indices start at 1.`)
	}
	return &JobRef{Id: id, Indices: FromIndexList(indices)}, nil
}

// Refused returns the response that reports err.
func Refused(err error) *Response {
	if refusal, ok := errors.AsType[*lsf.Refusal](err); ok {
		return &Response{Refusal: &Refusal{Message: refusal.Message, Details: refusal.Details, RetrySeconds: int64(refusal.RetryAfter.Seconds())}}
	}
	return &Response{Refusal: &Refusal{Message: err.Error()}}
}

// ToSize reads a missing or negative size as zero.
func ToSize(size *Size) lsf.Size {
	return lsf.Size{Value: max(size.GetValue(), 0), Unit: lsf.Bytes(max(size.GetUnitBytes(), 0))}
}
