package sched

import (
	"cmp"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// draw is what more tasks on a host, which has some already, add to the job's reservation.
func (l *layout) draw(usage resreq.Usage, host *cluster.Host, has, more int) cluster.Amount {
	if each, counted := perTask(usage, host, max(l.tasks, l.minTasks)); counted {
		return each * cluster.Amount(more)
	}
	if has > 0 || usage.Per == resreq.PerJob && l.drawn[host.Profile.Pools[usage.Resource.ID]] > 0 {
		return 0
	}
	return cluster.AmountOf(usage.Amount)
}

// charge is draw, noted against the pool if the resource is in one.
func (l *layout) charge(usage resreq.Usage, host *cluster.Host, has, more int) cluster.Amount {
	amount := l.draw(usage, host, has, more)
	if pool := host.Profile.Pools[usage.Resource.ID]; pool != nil {
		if l.drawn == nil {
			l.drawn = make(map[*config.Pool]cluster.Amount)
		}
		l.drawn[pool] += amount
	}
	return amount
}

// run is the start of the job on a placement.
func (f *fitter) run(parts []part, requirement string, now cluster.Time) *api.Run {
	return &api.Run{
		Id: uint64(f.values.State.NextRunID()), StartTime: int64(now), Shares: f.shares(parts),
		EffectiveRequirement: requirement, CpuFactor: cmp.Or(parts[0].host.Profile.CPUFactor, 1),
		Reservation: f.bookingUsed(parts), Borrowed: f.borrowing, ExclusiveUnitType: f.exclusiveUnitType(f.values.State.Config),
	}
}

// shares turns a placement into what the job holds on each host.
func (f *fitter) shares(parts []part) []*api.Share {
	l := layout{fitter: f}
	for _, p := range parts {
		l.tasks += p.tasks
	}
	shares := make([]*api.Share, len(parts))
	for i, p := range parts {
		share := &api.Share{Host: p.host.Name, Tasks: uint32(p.tasks), Slots: uint32(f.slots(p)), Reserved: p.reserved}
		for usage := range f.usages {
			if amount := l.charge(usage, p.host, 0, p.tasks); amount > 0 {
				share.Reserved = append(share.Reserved, reservationOf(usage, amount))
			}
		}
		shares[i] = share
	}
	return shares
}

func reservationOf(usage resreq.Usage, amount cluster.Amount) *api.Reservation {
	reservation := &api.Reservation{Resource: usage.Resource.Name, Amount: amount.Value()}
	if usage.Taper != nil {
		for _, phase := range usage.Taper.Phases {
			reservation.Phases = append(reservation.Phases,
				&api.ReservationPhase{Fraction: phase.Fraction, Seconds: int64(phase.Duration.Seconds()), Decays: phase.Decays})
		}
	}
	return reservation
}

func (f *fitter) slots(p part) int {
	switch {
	case !f.exclusive || !f.values.State.Config.Params.HPCAllocation:
		return p.tasks
	case p.host.MaxSlots == cluster.NoSlotLimit:
		return max(p.tasks, int(p.host.Facts.GetCpus()))
	}
	return p.host.MaxSlots
}
