package config

import (
	"time"

	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

// GuaranteePool is a GuaranteedResourcePool section.
type GuaranteePool struct {
	Name, Description string
	Kind              PoolKind
	PackageSlots      int
	PackageMemory     lsf.Bytes
	Resource          *resreq.Resource // of a ResourcePool
	// Hosts says, by HostIndex, which it claims. Of these it has those that meet Select and are in no earlier pool.
	Hosts      []bool
	Select     []resreq.Term // static
	Guarantees []Guarantee
	Loans      LoanPolicy

	// TYPE, DISTRIBUTION, LOAN_POLICIES and RES_SELECT, as bresources shows them.
	TypeText, DistributionText, LoanText, SelectText string
	HostWords                                        []string // empty is all
}

// PoolKind is what a guarantee counts.
type PoolKind uint8

// The values of TYPE.
const (
	SlotPool PoolKind = iota
	HostPool
	PackagePool
	ResourcePool
)

// Guarantee is a class's part of a pool.
type Guarantee struct {
	Class *ServiceClass
	Quota
}

// LoanPolicy is LOAN_POLICIES.
type LoanPolicy struct {
	Queues        map[*Queue]Borrowing
	Duration      time.Duration // zero is any
	Retain        Quota
	CloseOnDemand bool
}

// Borrowing is whether a queue may borrow from a pool.
type Borrowing uint8

// A queue written !name borrows freely: regardless of RETAIN and DURATION.
const (
	NoBorrowing Borrowing = iota
	Borrows
	BorrowsFreely
)
