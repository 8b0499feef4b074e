package cluster

import (
	"slices"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// Plan is the hosts promised to the next element of a blocked job. It never changes, and is in no event: a new leader
// makes its own.
type Plan struct {
	Terms  *api.Job
	Shares []*api.Share
	// ExclusiveUnitType is that of the compute units which the job is to have to itself, if any.
	ExclusiveUnitType string
	// Option says which of the job's alternatives, and host partitions, it is for.
	Option int
	// Start is Never while it waits for a job that has no expected end. Its slots are then kept idle as they come free.
	Start Time
	// End is when the job is expected to have ended.
	End Time
	// Serial is higher than that of every job which had a plan before.
	Serial int
	// Since is when the job was first given a plan.
	Since Time
	// DelayedBy is the last job to have put it off by running longer than expected, or zero.
	DelayedBy lsf.JobID
}

// Plans returns every plan, the oldest first.
func (s *State) Plans() []*Plan { return s.plans }

// PlanOf returns the plan of the elements that have these terms, or nil.
func (s *State) PlanOf(terms *api.Job) *Plan {
	if i := slices.IndexFunc(s.plans, func(plan *Plan) bool { return plan.Terms == terms }); i >= 0 {
		return s.plans[i]
	}
	return nil
}

// ReplacePlan puts one plan in the place of another. Either may be nil.
func (s *State) ReplacePlan(old, next *Plan) {
	s.plans = slices.Clone(s.plans)
	switch i := slices.Index(s.plans, old); {
	case old == nil:
		s.plans = append(s.plans, next)
	case next == nil:
		s.plans = slices.Delete(s.plans, i, i+1)
	default:
		s.plans[i] = next
	}
	gathered := make(map[config.HostIndex]int)
	if old != nil {
		s.hold(old, -1, gathered)
	}
	if next != nil {
		s.hold(next, +1, gathered)
	}
}

// hold charges a plan to its hosts, limits and fair-share accounts, or with a sign of -1 takes it off. What it
// has gathered passes from the one call to the other.
func (s *State) hold(plan *Plan, sign int, gathered map[config.HostIndex]int) {
	who := &Claimant{Job: JobOf(plan.Terms), Terms: plan.Terms, Consumer: s.Consumer(plan.Terms), Plan: plan}
	for _, share := range plan.Shares {
		if host, found := s.HostNamed(share.Host); found && sign > 0 {
			s.changeHost(host, HostHeld, func(host *Host) {
				hold := s.claim(who, share, host, plan.End)
				hold.Gathered = min(gathered[host.Index], hold.Slots)
				host.Holds = append(slices.Clip(host.Holds), hold)
			})
		} else if found {
			s.changeHost(host, HostReleased, func(host *Host) {
				i := slices.IndexFunc(host.Holds, func(hold Claim) bool { return hold.Plan == plan })
				gathered[host.Index], host.Holds = host.Holds[i].Gathered, slices.Delete(slices.Clone(host.Holds), i, i+1)
			})
		}
		for _, reservation := range share.Reserved {
			s.holdShared(share.Host, reservation, sign)
		}
	}
	s.holdUnits(who, sign)
	s.chargeLimits(who.Consumer, plan.Shares, sign)
	for _, account := range s.AccountsOn(who.Consumer, plan.Shares[0].Host) {
		s.changes.Shares = append(s.changes.Shares, account.Key)
		s.editShare(account).reserved += sign * slotsOf(plan.Shares)
	}
}

func (s *State) holdShared(name string, reservation *api.Reservation, sign int) {
	host, found := s.HostNamed(name)
	resource, known := s.Config.Catalog.Lookup(reservation.Resource)
	if !found || !known || host.Profile.Pools[resource.ID] == nil {
		return
	}
	pool := host.Profile.Pools[resource.ID]
	if s.promised = withAdded(s.promised, pool, Amount(sign)*AmountOf(reservation.Amount)); sign < 0 {
		s.changes.Pools = append(s.changes.Pools, pool)
	}
}

// PromisedTo is how much of a shared resource one plan holds.
func (s *State) PromisedTo(plan *Plan, pool *config.Pool) (amount Amount) {
	for _, share := range plan.Shares {
		if held := ReservedIn(share.Reserved, pool.Resource); held > 0 {
			if host, found := s.HostNamed(share.Host); found && host.Profile.Pools[pool.Resource.ID] == pool {
				amount += held
			}
		}
	}
	return amount
}

// Gather notes how many of a host's idle slots each of its holds has, and reports whether that is news.
func (s *State) Gather(host *Host) bool {
	holds, kind := slices.Clone(host.Holds), HostFilled
	for i := range holds {
		if holds[i].Gathered = host.ReservedSlots(holds[i].Plan); holds[i].Gathered < host.Holds[i].Gathered {
			kind = HostReleased
		}
	}
	changed := !slices.Equal(holds, host.Holds)
	if changed {
		s.changeHost(host, kind, func(host *Host) { host.Holds = holds })
	}
	return changed
}

// Promised is how much of a shared resource all plans hold.
func (s *State) Promised(pool *config.Pool) Amount { return s.promised[pool] }

// ReservedSlots is how many of the host's idle slots a hold keeps from other jobs, which LSF shows as RSV. Older holds
// come first.
func (h *Host) ReservedSlots(plan *Plan) int {
	idle := max(0, h.MaxSlots-h.UsedSlots)
	for i := range h.Holds {
		held := min(idle, h.Holds[i].Slots)
		if h.Holds[i].Plan == plan {
			return min(held, int(h.Holds[i].Share.Slots))
		}
		idle -= held
	}
	return 0
}
