package sched

import (
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// heedsGuarantees is false for a job in a reservation, and in a queue with SLA_GUARANTEES_IGNORE.
func (d *demand) heedsGuarantees() bool { return d.named == "" && !d.queue.IgnoresGuarantees }

func (d *demand) mayBorrow(c *config.Config) bool {
	return d.heedsGuarantees() &&
		slices.ContainsFunc(c.GuaranteePools, func(pool *config.GuaranteePool) bool { return pool.Loans.Queues[d.queue] != config.NoBorrowing })
}

// allowGuaranteed keeps the job off what other classes are guaranteed and do not use.
func (f *fitter) allowGuaranteed() {
	state := f.values.State
	for p, pool := range state.Config.GuaranteePools {
		if !f.heedsGuarantees() {
			return
		}
		use := state.PoolUse(pool)
		own, others := f.unmet(pool, use)
		if others == 0 {
			continue
		}
		kept := f.keptIdle(pool, use, others)
		why := obstacle{kind: guaranteed, guarantees: pool, resource: pool.Resource, limit: kept, used: use.Free}
		left := func(free float64) float64 { return max(min(own, use.Free), free-kept) }
		a := allowance{ofUnits, left(use.Free), why}
		switch pool.Kind {
		case config.ResourcePool:
			a.measure = ofResource
		case config.SlotPool:
			a.left = f.narrowAccess(p, a.left, left(use.Unpromised))
		}
		f.allowances = append(f.allowances, a)
	}
}

// access says, for each of the first pools of slots, which of its hosts guarantees leave to a job. Zero is all.
type access uint64

const (
	// Idle slots that plans hold cannot stand in for a guarantee, or the plans would find them kept when they are due.
	// So when only those are left, a job must go around a plan.
	heldHosts access = iota + 1
	// With no idle slot left, it can only have those of jobs that it suspends.
	fullHosts

	accessBits  = 2
	accessPools = 64 / accessBits
)

// narrowAccess notes the hosts that are of use in the pool at an index, and returns how many slots are.
func (f *fitter) narrowAccess(pool int, left, unpromised float64) float64 {
	switch {
	case pool >= accessPools:
	case left < 1 || !f.evicting && left < float64(f.smallestPart()):
		f.access |= fullHosts << (accessBits * pool)
	case f.evicting || f.planning || f.own != nil || left == unpromised:
	case unpromised < float64(f.minTasks):
		f.access |= heldHosts << (accessBits * pool)
	default:
		return unpromised
	}
	return left
}

// mayUse reports whether the job's access includes a host.
func (f *fitter) mayUse(host *cluster.Host) bool {
	if f.access == 0 || host.GuaranteePool == nil {
		return true
	}
	switch f.access >> (accessBits * slices.Index(f.values.State.Config.GuaranteePools, host.GuaranteePool)) & (1<<accessBits - 1) {
	case heldHosts:
		return len(host.Holds) > 0
	case fullHosts:
		return host.UsedSlots >= host.MaxSlots
	}
	return true
}

// lacksGuaranteedSlots reports whether a pool that has all of the job's hosts leaves it too few idle slots.
func (f *fitter) lacksGuaranteedSlots(pool *config.GuaranteePool) bool {
	return !f.evicting && pool != nil && pool.Kind == config.SlotPool &&
		slices.ContainsFunc(f.allowances, func(a allowance) bool { return a.why.guarantees == pool && a.left < float64(f.minTasks) })
}

// unmet is what the job's own class, and the other classes, do not use of their guarantees.
func (f *fitter) unmet(pool *config.GuaranteePool, use cluster.PoolUse) (own, others float64) {
	for i, guarantee := range pool.Guarantees {
		if guarantee.Class == f.class {
			own += use.Unmet(pool, i)
		} else {
			others += use.Unmet(pool, i)
		}
	}
	return own, others
}

// keptIdle is how much of the others' unmet guarantees the job may not take.
func (f *fitter) keptIdle(pool *config.GuaranteePool, use cluster.PoolUse, unmet float64) float64 {
	switch {
	case !f.borrowing || f.loanRefusal(pool, use) != LoanGranted:
		return unmet
	case pool.Loans.Queues[f.queue] == config.BorrowsFreely:
		return 0
	}
	return min(unmet, pool.Loans.Retain.Of(use.Total))
}

// LoanRefusal is why a job may not borrow from a guaranteed pool.
type LoanRefusal uint8

// The refusals follow LOAN_POLICIES.
const (
	LoanGranted LoanRefusal = iota
	QueueMayNotBorrow
	TooLongForLoan
	ClosedOnDemand
)

func (f *fitter) loanRefusal(pool *config.GuaranteePool, use cluster.PoolUse) LoanRefusal {
	loans := &pool.Loans
	switch right := loans.Queues[f.queue]; {
	case right == config.NoBorrowing:
		return QueueMayNotBorrow
	case right == config.Borrows && loans.Duration > 0 && (f.unbounded || f.need.runs.Seconds > int64(loans.Duration.Seconds())):
		return TooLongForLoan
	case loans.CloseOnDemand && OwnersWait(f.values.State, pool, use, f.class):
		return ClosedOnDemand
	}
	return LoanGranted
}

// OwnersWait reports whether a class other than the given one has pending jobs and does not use its guarantee.
func OwnersWait(state *cluster.State, pool *config.GuaranteePool, use cluster.PoolUse, except *config.ServiceClass) bool {
	for i, guarantee := range pool.Guarantees {
		account := cluster.Account{Kind: cluster.ByServiceClass, Name: guarantee.Class.Name}
		if guarantee.Class != except && use.Unmet(pool, i) > 0 && state.Totals(account).Jobs[api.JobState_PEND] > 0 {
			return true
		}
	}
	return false
}

// belongsToOwner reports whether the host is one of the whole hosts that another class is guaranteed. One that
// is on loan stays so, or jobs that may not borrow would keep it from its owner for ever.
func (f *fitter) belongsToOwner(host *cluster.Host) bool {
	pool := host.GuaranteePool
	if pool == nil || pool.Kind != config.HostPool || !f.heedsGuarantees() {
		return false
	}
	use := f.values.State.PoolUse(pool)
	own, others := f.unmet(pool, use)
	owned := own == 0 && others > use.Free && slices.ContainsFunc(host.Claims, func(claim cluster.Claim) bool { return claim.Borrowed })
	for i, guarantee := range pool.Guarantees {
		owned = owned || guarantee.Class != f.class && host.UnitsUsed(guarantee.Class) > 0 && use.Used[i] <= use.Guaranteed(pool, i)
	}
	return owned && (!f.borrowing || f.loanRefusal(pool, use) != LoanGranted)
}

// guaranteesEased reports whether a guarantee may allow some job more than at the last call.
func (s *Scheduler) guaranteesEased() (eased bool) {
	for p, pool := range s.state.Config.GuaranteePools {
		use := s.state.PoolUse(pool)
		figures, unmet := make([]float64, 0, 16), 0.0
		for i := range pool.Guarantees {
			own := use.Unmet(pool, i)
			beyond := min(1, max(0, use.Used[i]-use.Guaranteed(pool, i)))
			figures, unmet = append(figures, own, -min(own, 1), beyond), unmet+own
		}
		if figures = append(figures, -min(unmet, 1)); unmet > 0 {
			figures = append(figures, use.Free, use.Free-unmet, use.Unpromised-unmet)
		}
		if p == len(s.pools) {
			s.pools = append(s.pools, nil)
		}
		for i, before := range s.pools[p] {
			eased = eased || i < len(figures) && figures[i] > before
		}
		s.pools[p] = append(s.pools[p][:0], figures...)
	}
	return eased
}

// awaitFilling has a shape woken by any change to a host, if a guarantee may be what keeps it from suspending jobs.
// It would take the host's idle slots first, and so a start there can clear its way.
func (s *Scheduler) awaitFilling(sh *shape, f *fitter) {
	if f.evicting && slices.ContainsFunc(f.allowances, func(a allowance) bool { return a.measure == ofUnits && a.left < float64(f.minTasks) }) {
		s.fillWaiters[sh] = struct{}{}
	}
}

func (s *Scheduler) wakeFillWaiters() {
	for sh := range s.fillWaiters {
		s.wake(sh)
		s.planner.gained(sh.hosts)
		s.release(onHosts)
	}
	clear(s.fillWaiters)
}
