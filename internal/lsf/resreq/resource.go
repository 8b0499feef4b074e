// Package resreq reads resource requirement strings, merges a job's with its queue's, and judges hosts by them.
package resreq

import "time"

// Kind is the type of a resource's values.
type Kind uint8

// The kinds that lsf.shared can declare.
const (
	Boolean Kind = iota
	Numeric
	String
)

// ID is a resource's place in its Catalog. The built-in resources have the same IDs in every catalog.
type ID int

// The load indices in display order, then the other built-in resources. A site's own follow from FirstSite.
const (
	R15s ID = iota
	R1m
	R15m
	Ut
	Pg
	Io
	Ls
	It
	Tmp
	Swp
	Mem
	Slots
	Status
	MaxSlots
	Type
	Model
	Hname
	Server
	CPUFactor
	RexPri
	NCPUs
	NProcs
	NCores
	NThreads
	NDisks
	MaxMem
	MaxSwp
	MaxTmp
	FirstSite
)

// Resource is something that a host may have.
type Resource struct {
	ID          ID
	Name        string
	Kind        Kind
	Increasing  bool // a larger value is a busier host
	Consumable  bool // rusage[] may reserve it
	Dynamic     bool // its value changes without a reconfiguration, by load or by reservation
	Description string
	// Interval is above zero if an elim reports the value.
	Interval time.Duration
	// Releases says that a suspended job gives up what it has reserved.
	Releases bool
}

// Value is what a host has of a resource. Sizes are in megabytes.
type Value struct {
	Defined  bool    // false if the host lacks the resource
	Min, Max float64 // the bounds of a number or a Boolean, equal when it is known
	Text     string
	AnyText  bool // a string that is not known yet
}

// Number is a known numeric value.
func Number(n float64) Value { return Value{Defined: true, Min: n, Max: n} }

// Text is a known string value.
func Text(s string) Value { return Value{Defined: true, Text: s} }

// Host supplies values to a selection.
type Host interface {
	Value(*Resource) Value
}

// IsSize reports whether the resource's values are megabytes.
func (r *Resource) IsSize() bool {
	return r.ID == Mem || r.ID == Swp || r.ID == Tmp || r.ID == MaxMem || r.ID == MaxSwp || r.ID == MaxTmp
}
