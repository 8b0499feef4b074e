package cluster

import (
	"cmp"
	"math"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// Never is later than any time. It is the end of a job that has neither estimate nor limit.
const Never Time = math.MaxInt64 / 2

// dying is how long a job that is past its run limit is expected to go on.
const dying = 10 * time.Second

// Claim is what a run holds on one host, or what a plan has been promised there.
type Claim struct {
	// End is when it is expected to let go.
	End    Time
	Slots  int // all of the host's, for an exclusive job
	Memory Amount
	// Queue is nil if the job's has been removed.
	Queue *config.Queue
	Class *config.ServiceClass
	// Yields says that it was suspended, or is being killed, to let another job have its slots.
	Yields bool
	State  api.JobState
	// These repeat what the claimant has, as a look at a host's claims should not have to follow each one's pointers.
	// Pinned says that it was forced to run or uses an advance reservation, and Protected that its profile forbids
	// preemption.
	Pinned, Protected, Borrowed, Exclusive bool
	counters                               counterSet
	// Gathered is how many of a plan's slots were idle when the scheduler last had no job to start.
	Gathered int
	Share    *api.Share
	*Claimant
	// age is how long its run had been going when its amounts last fell.
	age Time
}

// Claimant is a started element, or else a plan.
type Claimant struct {
	Job         lsf.JobID
	Position    Position
	Terms       *api.Job
	Consumer    *Consumer
	Run         *api.Run
	Preemptions int
	// Limit is when it reaches its run limit.
	Limit Time
	Plan  *Plan
}

// Reserved is the claim's amount of a resource.
func (c *Claim) Reserved(resource *resreq.Resource) Amount {
	if resource.ID == resreq.Mem {
		return c.Memory
	}
	return c.held(resource)
}

// ReservedIn is the first amount of a resource in some reservations. The terms of a compound string each have their own.
func ReservedIn(reservations []*api.Reservation, resource *resreq.Resource) (amount Amount) {
	for _, reservation := range reservations {
		if reservation.Resource == resource.Name {
			amount += AmountOf(reservation.Amount)
		}
	}
	return amount
}

// endAsOf is when a run is expected to end that was to end at some time.
func (c *Claimant) endAsOf(end, now Time) Time {
	switch {
	case end > now:
		return end
	case c.Limit > now:
		return c.Limit
	}
	return now.Add(dying)
}

// ClaimsAsOf returns the claims of the host's runs, the first to end first. A run that has overrun its estimate is
// expected to reach its limit.
func (h *Host) ClaimsAsOf(now Time) []Claim {
	if len(h.Claims) == 0 || h.Claims[0].End > now {
		return h.Claims
	}
	claims := slices.Clone(h.Claims)
	for i := 0; i < len(claims) && claims[i].End <= now; i++ {
		claims[i].End = claims[i].endAsOf(claims[i].End, now)
	}
	slices.SortStableFunc(claims, func(a, b Claim) int { return cmp.Compare(a.End, b.End) })
	return claims
}

// RunTime is a duration on a host of some speed.
type RunTime struct {
	Seconds int64 // zero is none
	// CPUFactor is zero for wall-clock time.
	CPUFactor float64
}

// RunLimit is a job's -W.
func RunLimit(terms *api.Job) RunTime { return RunTime{terms.RunLimitSeconds, terms.RunLimitCpuFactor} }

// Expected is how long the scheduler takes a job to run: for its estimate, unless its limit is less.
func Expected(terms *api.Job) RunTime {
	estimate, limit := RunTime{terms.EstimateSeconds, terms.EstimateCpuFactor}, RunLimit(terms)
	if estimate.Seconds == 0 || limit.After(0, 1) < estimate.After(0, 1) {
		return limit
	}
	return estimate
}

// After is when the run time is used up, from a start on a host of some speed.
func (r RunTime) After(start Time, speed float64) Time {
	if r.Seconds == 0 || start >= Never {
		return Never
	}
	if r.CPUFactor == 0 {
		return start + Time(r.Seconds*1000)
	}
	return start + Time(math.Ceil(min(float64(r.Seconds)*r.CPUFactor/cmp.Or(speed, 1), lsf.MaxRunTime.Seconds()))*1000)
}

// Ends says when a started element is expected to end, and when its run limit ends it. Neither comes while it is
// suspended.
func (e Element) Ends() (expected, limit Time) {
	if e.State != api.JobState_RUN {
		return Never, Never
	}
	start := Time(e.Run.StartTime) + e.suspension
	return Expected(e.Terms).After(start, e.Run.CpuFactor), RunLimit(e.Terms).After(start, e.Run.CpuFactor)
}

// Overruns reports whether a running element is past its estimate, and has a later limit or none.
func (e Element) Overruns(now Time) bool {
	expected, limit := e.Ends()
	return expected < min(limit, now)
}

// Exclusive reports whether a job keeps its hosts to itself.
func Exclusive(terms *api.Job) bool { return terms.Spec.Exclusive || terms.Spec.Nodes > 0 }

// claim is a claimant's part of a host.
func (s *State) claim(who *Claimant, share *api.Share, host *Host, end Time) Claim {
	class, _ := s.Config.ServiceClass(who.Terms.ServiceClass)
	claim := Claim{
		End: end, Slots: int(share.Slots), Memory: s.ReservedMemory(share), Share: share, Claimant: who,
		Queue: who.Consumer.queue, Class: class,
	}
	claim.Borrowed, claim.Protected, claim.counters = who.Run.GetBorrowed(), who.Consumer.protected, who.Consumer.counters
	claim.Pinned = who.Run.GetForcedBy()+who.Run.GetReservation() != ""
	if claim.Exclusive = Exclusive(who.Terms); claim.Exclusive {
		claim.Slots = max(claim.Slots, host.MaxSlots)
	}
	return claim
}

func (h *Host) addClaim(claim Claim) {
	i, _ := slices.BinarySearchFunc(h.Claims, claim, func(a, b Claim) int {
		if a.End != b.End {
			return cmp.Compare(a.End, b.End)
		}
		return cmp.Compare(a.Run.Id, b.Run.Id)
	})
	h.Claims = slices.Insert(h.Claims, i, claim)
}

func (h *Host) dropClaim(share *api.Share) {
	for i := range h.Claims {
		if h.Claims[i].Share == share {
			h.Claims = slices.Delete(h.Claims, i, i+1)
			return
		}
	}
}
