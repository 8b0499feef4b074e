package api

import (
	"errors"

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

// Refused returns the response that reports err.
func Refused(err error) *Response {
	if refusal, ok := errors.AsType[*lsf.Refusal](err); ok {
		return &Response{Refusal: &Refusal{Message: refusal.Message, Details: refusal.Details}}
	}
	return &Response{Refusal: &Refusal{Message: err.Error()}}
}
