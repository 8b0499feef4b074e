package cluster

import (
	"cmp"

	"basalt/api"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// What a run holds of a reservation follows from the time since it started, and so is the same after a restart. Hosts
// and pools go by that. Limits count the first amount until the run ends, as the job still uses what it reserved.

// decaySteps is how many times a decaying amount falls in one phase. It is never less than the even fall would leave.
const decaySteps = 32

// heldAfter is a reservation's amount some time after its run started, and how long after that start it next changes.
func heldAfter(r *api.Reservation, age Time) (amount Amount, change Time) {
	if len(r.Phases) == 0 {
		return AmountOf(r.Amount), Never
	}
	var begin Time
	for i, phase := range r.Phases {
		length := Time(phase.Seconds * 1000)
		switch {
		case length == 0:
			return AmountOf(r.Amount * phase.Fraction), Never
		case age >= begin+length:
			begin += length
			continue
		case !phase.Decays:
			return AmountOf(r.Amount * phase.Fraction), begin + length
		}
		fall, steps := phase.Fraction, min(decaySteps, Time(phase.Seconds))
		if i+1 < len(r.Phases) {
			fall -= r.Phases[i+1].Fraction
		}
		step := (age - begin) * steps / length
		return AmountOf(r.Amount * (phase.Fraction - fall*float64(step)/float64(steps))), begin + ((step+1)*length+steps-1)/steps
	}
	return 0, Never
}

// held is the claim's amount of a resource as of its age, whether or not it has given that up.
func (c *Claim) held(resource *resreq.Resource) (amount Amount) {
	for _, reservation := range c.Share.Reserved {
		if reservation.Resource == resource.Name {
			part, _ := heldAfter(reservation, c.age)
			amount += part
		}
	}
	return amount
}

// gaveUp reports whether the claim's run is suspended, and lets others have its part of a pool meanwhile.
func (c *Claim) gaveUp(pool *config.Pool) bool {
	return pool != nil && pool.Resource.Releases && c.State != api.JobState_RUN
}

// fall is when one run next holds less on one host.
type fall struct {
	at   Time
	host config.HostIndex
	run  RunID
}

func (a fall) less(b fall) bool {
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.host, b.host), cmp.Compare(a.run, b.run)) < 0
}

// chargeReserved reserves what a run's claim holds, or with a sign of -1 lets it go. The host must be safe to change.
func (s *State) chargeReserved(host *Host, claim *Claim, sign Amount) {
	change := Never
	for _, reservation := range claim.Share.Reserved {
		if resource, known := s.Config.Catalog.Lookup(reservation.Resource); known {
			amount, next := heldAfter(reservation, claim.age)
			if change = min(change, next); !claim.gaveUp(host.Profile.Pools[resource.ID]) {
				s.reserve(host, resource, sign*amount)
			}
		}
	}
	switch next := (fall{Time(claim.Run.StartTime) + change, host.Index, RunID(claim.Run.Id)}); {
	case change == Never:
	case sign > 0:
		s.falls.Set(next)
	default:
		s.falls.Delete(next)
	}
}

// takeUp reserves what a run's claim holds now.
func (s *State) takeUp(host *Host, claim *Claim) {
	claim.age = max(0, s.now-Time(claim.Run.StartTime))
	claim.Memory = claim.held(s.Config.Catalog.Get(resreq.Mem))
	s.chargeReserved(host, claim, +1)
}

func (s *State) nextFall() Time {
	if first, found := s.falls.Min(); found {
		return first.at
	}
	return Never
}

// taper lowers each reservation whose time has come, in one step however long ago that was.
func (s *State) taper() {
	for s.nextFall() <= s.now {
		due, _ := s.falls.PopMin()
		s.changeHost(s.Host(due.host), HostFreed, func(host *Host) {
			claim := host.claimOf(due.run)
			s.chargeReserved(host, claim, -1)
			s.takeUp(host, claim)
			if run, found := s.Run(host.Name, due.run); found && run.covered > claim.Memory {
				// What it uses beyond the lower amount is in the host's load.
				lowered := *run
				host.covered, host.Unreserved = host.covered-run.covered+claim.Memory, host.Unreserved+run.covered-claim.Memory
				lowered.covered = claim.Memory
				s.runs.set(&lowered)
			}
		})
	}
}

// claimOf returns a run's claim on the host, or nil.
func (h *Host) claimOf(run RunID) *Claim {
	for i := range h.Claims {
		if RunID(h.Claims[i].Run.Id) == run {
			return &h.Claims[i]
		}
	}
	return nil
}

// GivenUp returns a shared resource that a suspended element must take back to go on, or nil. If short is set, only
// one that has too little left counts.
func (s *State) GivenUp(element Element, short bool) *resreq.Resource {
	wanted := make(map[*config.Pool]Amount)
	for _, share := range element.Run.Shares {
		for _, reservation := range share.Reserved {
			host, found := s.HostNamed(share.Host)
			resource, known := s.Config.Catalog.Lookup(reservation.Resource)
			if !found || !known {
				continue
			}
			claim, pool := host.claimOf(RunID(element.Run.Id)), host.Profile.Pools[resource.ID]
			if amount, _ := heldAfter(reservation, claim.age); amount > 0 && claim.gaveUp(pool) {
				if wanted[pool] += amount; !short || wanted[pool] > (&HostValues{State: s, Host: host}).Available(resource) {
					return resource
				}
			}
		}
	}
	return nil
}
