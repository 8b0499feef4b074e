package cluster

import (
	"slices"

	"basalt/api"
	"basalt/internal/lsf/config"
)

// Fence keeps other jobs off a host whose compute unit a run with cu[excl] has to itself.
type Fence struct {
	*Claimant
	end Time
}

// FencedUntil is when the host's compute units are expected to be let go, or zero if none is taken.
func (h *Host) FencedUntil(now Time) (until Time) {
	for _, fence := range h.Fences {
		until = max(until, fence.endAsOf(fence.end, now))
	}
	return until
}

// unitHosts lists all the hosts of the compute units, of one type, that some shares are in.
func (s *State) unitHosts(unitType string, shares []*api.Share) (hosts []config.HostIndex) {
	level := slices.Index(s.Config.UnitTypes, unitType)
	if level < 0 {
		return nil
	}
	seen := make(map[*config.ComputeUnit]bool)
	for _, share := range shares {
		if host, found := s.Config.Host(share.Host); found {
			if unit := s.Config.UnitOf(host.Index, level); unit != nil && !seen[unit] {
				seen[unit], hosts = true, append(hosts, unit.Hosts...)
			}
		}
	}
	return hosts
}

// fence gives a run its compute units, or without a claimant takes them back.
func (s *State) fence(run *api.Run, who *Claimant, end Time, kind HostChangeKind) {
	for _, index := range s.unitHosts(run.ExclusiveUnitType, run.Shares) {
		s.changeHost(s.Host(index), kind, func(host *Host) {
			host.Fences = slices.DeleteFunc(slices.Clone(host.Fences), func(fence Fence) bool { return fence.Run.Id == run.Id })
			if who != nil {
				host.Fences = append(host.Fences, Fence{who, end})
			}
		})
	}
}

// holdUnits has a plan with cu[excl] hold every slot of its compute units, or with a sign of -1 let them go.
func (s *State) holdUnits(who *Claimant, sign int) {
	plan, kind := who.Plan, HostHeld
	if sign < 0 {
		kind = HostReleased
	}
	for _, index := range s.unitHosts(plan.ExclusiveUnitType, plan.Shares) {
		s.changeHost(s.Host(index), kind, func(host *Host) {
			hold := s.claim(who, &api.Share{Host: host.Name}, host, plan.End)
			host.Holds = slices.Clone(host.Holds)
			if i := slices.IndexFunc(host.Holds, func(hold Claim) bool { return hold.Plan == plan }); i >= 0 {
				hold = host.Holds[i]
				host.Holds = slices.Delete(host.Holds, i, i+1)
			}
			if hold.Slots = host.MaxSlots; sign > 0 {
				host.Holds = append(host.Holds, hold)
			}
		})
	}
}
