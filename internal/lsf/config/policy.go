package config

import (
	"time"

	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
	"basalt/internal/lsf/window"
)

// Policies are the rules of scheduling that reach beyond one queue or host.
type Policies struct {
	Limits              []*Limit
	ShareTrees          []*ShareTree // of queues and of host partitions
	ServiceClasses      []*ServiceClass
	GuaranteePools      []*GuaranteePool
	ReservationPolicies []*ReservationPolicy
	// TimedPlans is LSB_TIME_RESERVE_NUMJOBS: how many jobs may hold a planned start, which then does not expire.
	// Zero leaves MAX_RESERVE_TIME in force.
	TimedPlans           int
	RunLimitRatio        int           // JOB_RUNLIMIT_RATIO; zero is none
	MaxPreemptions       int           // MAX_JOB_PREEMPT, for queues that do not say; zero is no limit
	PreemptExclusive     bool          // PREEMPT_JOBTYPE has EXCLUSIVE
	PreemptBackfill      bool          // PREEMPT_JOBTYPE has BACKFILL
	DrainForSystem       bool          // SYSTEM_AR_ACTION=drain
	DrainHorizon         time.Duration // AR_DRAIN_HORIZON
	ReservationsPerOwner int           // ADVRSV_USER_LIMIT
}

// QueuePolicy is how one queue's jobs are scheduled.
type QueuePolicy struct {
	Shares         *ShareTree // its own FAIRSHARE, or that of the queue whose FAIRSHARE_QUEUES names it
	DispatchWindow window.Set
	RunWindow      window.Set
	Thresholds     []Threshold
	// StopCondition and ResumeCondition are the terms of STOP_COND and RESUME_COND, all of which must hold.
	StopCondition, ResumeCondition []resreq.Term
	Reserves                       Reserving
	MaxReserveTime                 time.Duration
	Backfill                       bool
	Victims                        []*Queue // those that it may preempt, the first choice first
	MaxPreemptions                 int      // of each of its jobs; zero is no limit
	TerminateWhen                  struct{ Preempt, Load, Window bool }
	IgnoresGuarantees              bool // SLA_GUARANTEES_IGNORE
}

// Reserving is what a queue's blocked jobs may hold.
type Reserving uint8

// SLOT_RESERVE serves parallel jobs, and RESOURCE_RESERVE all.
const (
	ReservesNothing Reserving = iota
	ReservesSlots
	ReservesResources
)

// HostPolicy is what lsb.hosts says about scheduling on a host.
type HostPolicy struct {
	DispatchWindow window.Set
	Thresholds     []Threshold
	Partition      *ShareTree
}

// Threshold is loadSched and loadStop for one index. Sizes are in megabytes, and ut is a fraction.
type Threshold struct {
	Resource    *resreq.Resource
	Sched, Stop *float64
}

// Consumer is all about a job that limits, shares and service classes go by.
type Consumer struct {
	Person
	UserGroup, Queue, Project, Application, LicenseProject string
}

// Limit caps what some started jobs hold together. It is a Limit section, or a slot limit of a queue, a host or a user.
type Limit struct {
	Name   string
	Source LimitSource
	Place  string // its file and line
	// Hosts says, by HostIndex, where use counts. Nil is everywhere.
	Hosts   []bool
	PerHost bool
	// Slots and Jobs are NoLimit if not set.
	Slots, Jobs       int
	SlotsPerProcessor float64 // zero is none
	Resources         []ResourceLimit
	// Narrow says that each of its counters covers one user or project, or a few.
	Narrow bool
}

// NoLimit is a count that is not set.
const NoLimit = -1

// LimitSource is the setting that made a limit.
type LimitSource uint8

// The sources of limits.
const (
	LimitSection        LimitSource = iota
	QueueLimit                      // QJOB_LIMIT
	QueueUserLimit                  // UJOB_LIMIT
	QueueHostLimit                  // HJOB_LIMIT
	QueueProcessorLimit             // PJOB_LIMIT
	HostUserLimit                   // JL/U
	UserLimit                       // MAX_JOBS of a user, or of each member of a group
	UserProcessorLimit              // JL/P
	GroupLimit                      // MAX_JOBS of a group as a whole
)

// ResourceLimit caps what jobs reserve of a resource. Sizes are in megabytes.
type ResourceLimit struct {
	Resource *resreq.Resource
	Quota
}

// Quota is an amount, or a percentage of a whole.
type Quota struct {
	Amount  float64
	Percent bool
}

// Of resolves the quota.
func (q Quota) Of(whole float64) float64 {
	if q.Percent {
		return whole * q.Amount / 100
	}
	return q.Amount
}

// Counter is one tally of a limit. Each name is set only if the limit counts separately for each of its kind.
type Counter struct {
	*Limit
	User, Queue, Project, Application, LicenseProject string
}

// CountersOf returns the counters that a consumer's jobs are charged to.
func (c *Config) CountersOf(who Consumer) []Counter { return nil }

// ShareTree is one set of fair-share accounts.
type ShareTree struct {
	Name      string // of the queue that defines it, or of the host partition
	Partition bool
	Factors   ShareFactors
	// UsersFirst is the priority at which the tree's queues are served as one, with a user's priority before the
	// queue's. It is nil if queue priority comes first.
	UsersFirst *int
}

// ShareFactors are the weights in the fair-share formula.
type ShareFactors struct {
	CPUTime, RunTime, CommittedRunTime, RunJob float64
	History                                    time.Duration // HIST_HOURS; zero is no decay
	KeepRunTime                                bool          // ENABLE_HIST_RUN_TIME
	DecayRunTime                               bool          // RUN_TIME_DECAY
}

// ShareAccount is a node of a tree.
type ShareAccount struct {
	Path   string // such as /eng/ann
	Shares int
}

// AccountsOf returns the accounts that a consumer is charged to, from the top down. Nil means that they have no share.
func (t *ShareTree) AccountsOf(who Consumer) []ShareAccount { return nil }

// ServiceClass is a section of lsb.serviceclasses with a guarantee goal.
type ServiceClass struct {
	Name, Description string
	AutoAttach        bool
}

// Refusal says, in LSF's words, why ACCESS_CONTROL keeps a consumer out, or is nil.
func (s *ServiceClass) Refusal(who Consumer) error { return nil }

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

// ReservationPolicy is a ResourceReservation section: who may reserve which hosts, and when.
type ReservationPolicy struct {
	Name      string
	Users     Users
	Hosts     HostChoice
	HostWords []string
	Window    window.Set
}
