package resreq

import (
	"cmp"
	"slices"
)

// Over merges a job's requirement with that of its application profile, which may be nil. Both selections hold, and
// for the rest the job's word counts.
func (r *Requirement) Over(profile *Requirement) *Requirement {
	if profile == nil {
		return r
	}
	merged := &Requirement{
		selections: slices.Concat(r.selections, profile.selections),
		order:      r.order,
		// Of two amounts for one resource, the later wins.
		usage:       slices.Concat(profile.usage, r.usage),
		span:        r.span,
		same:        slices.Concat(r.same, profile.same),
		unsupported: cmp.Or(r.unsupported, profile.unsupported),
	}
	if len(r.order) == 0 {
		merged.order = profile.order
	}
	if len(r.span.items) == 0 {
		merged.span = profile.span
	}
	return merged
}
