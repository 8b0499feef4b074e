package sched

import (
	"cmp"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// mayEvict reports whether the job may have others suspended to get their slots.
func (f *fitter) mayEvict() bool {
	return (f.booking != nil && !f.booking.NeverSuspends || f.preempts()) && !f.excludesUnits()
}

func (f *fitter) preempts() bool {
	return len(f.queue.Victims) > 0 && (!f.exclusive || f.values.State.Config.PreemptExclusive)
}

// evictable reports whether the job may have a run's slots on a host. They may be free already, if it has yielded them.
func (f *fitter) evictable(claim *cluster.Claim, host *cluster.Host) bool {
	switch {
	case f.booking == nil && !slices.Contains(f.queue.Victims, claim.Queue), claim.State == api.JobState_USUSP && !claim.Yields && f.booking == nil:
		return false
	case f.intrudes(claim, host):
		return true
	}
	return f.preempts() && f.mayPreempt(claim, host)
}

// intrudes reports whether a run is on slots of the job's reservation without a right to any reservation there.
func (f *fitter) intrudes(claim *cluster.Claim, host *cluster.Host) bool {
	return f.booking != nil && !f.booking.NeverSuspends && f.bookingOf(claim, host, f.now) == nil
}

func (f *fitter) mayPreempt(claim *cluster.Claim, host *cluster.Host) bool {
	if !slices.Contains(f.queue.Victims, claim.Queue) {
		return false
	}
	c := f.values.State.Config
	most := cmp.Or(claim.Queue.MaxPreemptions, c.MaxPreemptions)
	switch {
	case claim.Borrowed && f.leavesLoans(host.GuaranteePool):
		return false
	case claim.Yields:
		return true
	case claim.Protected, claim.Pinned && claim.Run.Reservation != f.named, claim.Pinned && claim.Run.ForcedBy != "",
		claim.Exclusive && !c.PreemptExclusive, claim.Queue.Backfill && !c.PreemptBackfill,
		most > 0 && claim.Preemptions >= most:
		return false
	}
	pool := host.GuaranteePool
	return pool == nil || f.queue.IgnoresGuarantees ||
		!slices.ContainsFunc(pool.Guarantees, func(g config.Guarantee) bool { return g.Class == claim.Class })
}

// leavesLoans reports whether what a pool has on loan is owed to other classes, and the job could not borrow it for good.
// A board has no allowances, and so goes on offering those slots.
func (f *fitter) leavesLoans(pool *config.GuaranteePool) bool {
	if pool == nil || !slices.ContainsFunc(f.allowances, func(a allowance) bool { return a.why.guarantees == pool }) {
		return false
	}
	use, right := f.values.State.PoolUse(pool), pool.Loans.Queues[f.queue]
	own, others := f.unmet(pool, use)
	return own == 0 && others > use.Free && right != config.BorrowsFreely && (right == config.NoBorrowing || pool.Loans.Duration > 0)
}

// reluctance orders victims: by the queue's list, which has the first choice first.
func (f *fitter) reluctance(claim *cluster.Claim) int {
	if i := slices.Index(f.queue.Victims, claim.Queue); i >= 0 || claim.Queue == nil {
		return i
	}
	return len(f.queue.Victims) + claim.Queue.Priority
}

// evictionScore prefers hosts on which nothing more need be suspended, then those with the first choice of victim.
func (f *fitter) evictionScore(host *cluster.Host) float64 {
	score := cluster.NoSlotLimit
	if host.UsedSlots < host.MaxSlots {
		return -1
	}
	for i := range host.Claims {
		if claim := &host.Claims[i]; f.evictable(claim, host) {
			if claim.Yields {
				return -1
			}
			score = min(score, f.reluctance(claim))
		}
	}
	return float64(score)
}

// victims are as few runs as must yield on a host. Of equals, the last to have started has the least to lose.
func (f *fitter) victims(host *cluster.Host, slots int) (victims []cluster.Claim) {
	t := f.timeline(host)
	spare, _ := t.slots()
	spareBooked, _ := t.namedSlots()
	spare, spareBooked = spare-slots, spareBooked-slots
	for i := range host.Claims {
		if claim := &host.Claims[i]; !claim.Yields && f.evictable(claim, host) {
			victims = append(victims, *claim)
		}
	}
	slices.SortFunc(victims, func(a, b cluster.Claim) int {
		return cmp.Or(cmp.Compare(f.reluctance(&b), f.reluctance(&a)), cmp.Compare(a.Run.Id, b.Run.Id))
	})
	return slices.DeleteFunc(victims, func(claim cluster.Claim) bool {
		booked := 0
		if f.booking != nil && f.bookingOf(&claim, host, f.now) == f.booking {
			booked = claim.Slots
		}
		spared := claim.Slots <= spare && (booked == 0 || booked <= spareBooked)
		if spared {
			spare, spareBooked = spare-claim.Slots, spareBooked-booked
		}
		return spared
	})
}

// evict clears a placement's slots.
func (s *Scheduler) evict(f *fitter, parts []part, job lsf.JobID, journal Journal) {
	for _, p := range parts {
		// A victim on an earlier host may have had slots on this one too.
		host, slots := s.state.Host(p.host.Index), p.tasks
		if f.exclusive {
			slots = host.MaxSlots
		}
		for _, victim := range f.victims(host, slots) {
			why := &api.Suspension{Cause: api.Suspension_PREEMPTED, Job: uint64(job)}
			if f.intrudes(&victim, host) {
				why.Cause, why.Name = api.Suspension_RESERVATION, f.named
			}
			suspend(&victim, why, journal)
		}
	}
}
