package cluster

import (
	"math"
	"slices"

	"basalt/api"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// PoolUse is how a guaranteed pool stands, in its own units: slots, hosts, packages or amounts of a resource. Only
// hosts that are up and open count.
type PoolUse struct {
	Total, Free float64
	// Unpromised is the part of Free that no plan holds.
	Unpromised float64
	// Used has one for each of the pool's Guarantees.
	Used []float64
}

// Guaranteed is how many units the pool's guarantee at an index comes to.
func (u PoolUse) Guaranteed(pool *config.GuaranteePool, i int) float64 {
	return math.Floor(pool.Guarantees[i].Of(u.Total))
}

// Unmet is how much of the guarantee at an index its class does not use.
func (u PoolUse) Unmet(pool *config.GuaranteePool, i int) float64 {
	return max(0, u.Guaranteed(pool, i)-u.Used[i])
}

// PoolUse says how a guaranteed pool stands.
func (s *State) PoolUse(pool *config.GuaranteePool) PoolUse {
	use := s.guarantees[slices.Index(s.Config.GuaranteePools, pool)]
	if pool.Kind != config.ResourcePool {
		return use
	}
	for _, shared := range s.Config.Pools {
		if shared.Resource == pool.Resource && len(shared.Hosts) > 0 {
			values := HostValues{State: s, Host: s.Host(shared.Hosts[0])}
			free := values.Available(pool.Resource).Value()
			use.Total, use.Free = use.Total+free+values.Reserved(pool.Resource).Value(), use.Free+free
		}
	}
	use.Unpromised = use.Free
	return use
}

// guaranteePoolOf is the first pool of hosts that claims this one.
func (s *State) guaranteePoolOf(host *Host) *config.GuaranteePool {
	values := &HostValues{State: s, Host: host}
	for _, pool := range s.Config.GuaranteePools {
		if pool.Kind != config.ResourcePool && pool.Hosts[host.Index] &&
			!slices.ContainsFunc(pool.Select, func(term resreq.Term) bool { return term.Judge(values) == resreq.No }) {
			return pool
		}
	}
	return nil
}

// unitsBeside is how many of its pool's units the host has left beside some slots and memory.
func (h *Host) unitsBeside(slots int, memory Amount) float64 {
	pool, free := h.GuaranteePool, max(0, h.FiniteSlots()-slots)
	switch {
	case pool.Kind == config.SlotPool:
		return float64(free)
	case pool.Kind == config.PackagePool && pool.PackageMemory > 0:
		return float64(min(free/max(pool.PackageSlots, 1), int(max(0, Amount(h.Facts.GetMemoryBytes())-memory)/Amount(pool.PackageMemory))))
	case pool.Kind == config.PackagePool:
		return float64(free / max(pool.PackageSlots, 1))
	case slots == 0 && free > 0:
		return 1
	}
	return 0
}

// FreeUnits is how many of its pool's units the host would have free with more slots and memory taken.
func (h *Host) FreeUnits(slots int, memory Amount) float64 {
	if h.ExclusiveJobs > 0 {
		return 0
	}
	return h.unitsBeside(h.UsedSlots+slots, h.reservedMemory+memory)
}

// UnitsUsed is how many of its pool's units the host's jobs of one class take.
func (h *Host) UnitsUsed(class *config.ServiceClass) float64 {
	slots, memory := sum(h.Claims, class)
	if slots == 0 {
		return 0
	}
	return h.unitsBeside(0, 0) - h.unitsBeside(slots, memory)
}

// sum adds up the claims of a class or, with none, all.
func sum(claims []Claim, class *config.ServiceClass) (slots int, memory Amount) {
	for i := range claims {
		if claim := &claims[i]; class == nil || claim.Class == class {
			slots, memory = slots+claim.Slots, memory+claim.Memory
		}
	}
	return slots, memory
}

func (s *State) editPoolUse(pool *config.GuaranteePool) *PoolUse {
	if s.guaranteesGeneration != s.generation {
		s.guarantees, s.guaranteesGeneration = slices.Clone(s.guarantees), s.generation
		for i := range s.guarantees {
			s.guarantees[i].Used = slices.Clone(s.guarantees[i].Used)
		}
	}
	return &s.guarantees[slices.Index(s.Config.GuaranteePools, pool)]
}

// tallyGuarantees adds a host to its pool's figures, or with a sign of -1 takes it off.
func (s *State) tallyGuarantees(host *Host, sign float64) {
	pool := host.GuaranteePool
	if pool == nil || host.Load == nil || host.Closed() {
		return
	}
	use := s.editPoolUse(pool)
	use.Total += sign * host.unitsBeside(0, 0)
	use.Free += sign * host.FreeUnits(0, 0)
	use.Unpromised += sign * host.FreeUnits(sum(host.Holds, nil))
	for i, guarantee := range pool.Guarantees {
		use.Used[i] += sign * host.UnitsUsed(guarantee.Class)
	}
}

func (s *State) chargeGuaranteedResources(element Element, sign int) {
	for _, pool := range s.Config.GuaranteePools {
		for i, guarantee := range pool.Guarantees {
			if pool.Kind == config.ResourcePool && guarantee.Class.Name == element.Terms.ServiceClass {
				s.editPoolUse(pool).Used[i] += float64(sign) * reservedInAll(element.Run.Shares, pool.Resource).Value()
			}
		}
	}
}

func reservedInAll(shares []*api.Share, resource *resreq.Resource) (amount Amount) {
	for _, share := range shares {
		amount += ReservedIn(share.Reserved, resource)
	}
	return amount
}
