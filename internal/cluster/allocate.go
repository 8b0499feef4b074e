package cluster

import (
	"maps"
	"slices"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

// allocate charges an element, if it has started, to its hosts, limits and fair-share accounts. With a sign of -1 it
// takes it off.
func (s *State) allocate(job lsf.JobID, position Position, element Element, sign int) {
	if !element.State.Started() {
		return
	}
	consumer, kind := s.Consumer(element.Terms), HostFreed
	var who *Claimant
	expected, limit := element.Ends()
	if sign > 0 {
		kind, who = HostFilled, &Claimant{
			Job: job, Position: position, Terms: element.Terms, Consumer: consumer,
			Run: element.Run, Preemptions: int(element.Marks.GetPreemptions()), Limit: limit,
		}
	}
	for _, share := range element.Run.Shares {
		if host, found := s.HostNamed(share.Host); found {
			s.changeHost(host, kind, func(host *Host) {
				if occupy(host, element, share, sign); sign > 0 {
					claim := s.claim(who, share, host, expected)
					claim.State, claim.Yields = element.State, element.Yields()
					s.takeUp(host, &claim)
					host.addClaim(claim)
				} else {
					s.chargeReserved(host, host.claimOf(RunID(element.Run.Id)), -1)
					host.dropClaim(share)
				}
			})
		}
	}
	s.fence(element.Run, who, expected, kind)
	s.chargeLimits(consumer, element.Run.Shares, sign)
	s.chargeRun(consumer, element, sign)
	s.chargeGuaranteedResources(element, sign)
}

func occupy(host *Host, element Element, share *api.Share, sign int) {
	host.UsedSlots += sign * int(share.Slots)
	host.Tasks[element.State] += sign * int(share.Tasks)
	host.Slots[element.State] += sign * int(share.Slots)
	host.freshTasks = max(0, host.freshTasks+sign*int(share.Tasks))
	host.Resumed = host.Resumed || sign < 0 && element.State == api.JobState_SSUSP
	if Exclusive(element.Terms) {
		host.ExclusiveJobs += sign
	}
}

// reserve needs a host that is safe to change.
func (s *State) reserve(host *Host, resource *resreq.Resource, amount Amount) {
	pool := host.Profile.Pools[resource.ID]
	switch {
	case resource.ID == resreq.Mem:
		host.reservedMemory += amount
	case pool == nil:
		host.reserved = withAdded(host.reserved, resource.ID, amount)
	default:
		s.pools = withAdded(s.pools, pool, amount)
		if amount < 0 && !slices.Contains(s.changes.Pools, pool) {
			s.changes.Pools = append(s.changes.Pools, pool)
		}
	}
}

func withAdded[K comparable](amounts map[K]Amount, key K, amount Amount) map[K]Amount {
	next := make(map[K]Amount, len(amounts)+1)
	maps.Copy(next, amounts)
	next[key] += amount
	return next
}
