package cluster

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/tidwall/btree"

	"basalt/api"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// Amount is a quantity of a resource in fixed point, so that what is reserved and released adds up exactly.
// For a size, its steps are bytes.
type Amount int64

const (
	amountSteps = 1 << 20
	// MaxAmount is more than anything has, and leaves room to add.
	MaxAmount Amount = 1 << 60
)

// AmountOf converts from a resource's own unit.
func AmountOf(value float64) Amount {
	return Amount(max(min(math.Floor(value*amountSteps), float64(MaxAmount)), -float64(MaxAmount)))
}

// Value converts to the resource's own unit.
func (a Amount) Value() float64 { return float64(a) / amountSteps }

// NoSlotLimit stands for the slots of a host that has no limit, or whose CPUs are not known yet.
const NoSlotLimit = 1 << 30

// Host is a configured host, with what is known of it and what is allocated on it.
type Host struct {
	*config.Host
	Profile  *config.Profile
	Facts    *api.HostFacts // nil until it has joined
	Load     *api.Load      // nil while it is unavailable
	MaxSlots int
	Closure  *api.Restriction // nil unless an administrator has closed it

	UsedSlots     int
	Tasks, Slots  Counts
	ExclusiveJobs int

	reserved   map[resreq.ID]Amount // replaced, never changed
	covered    Amount               // the part of the reserved memory that Load shows as used
	freshTasks int                  // started since Load was measured
	generation generation
}

// Closed reports whether an administrator or the configuration keeps jobs off the host.
func (h *Host) Closed() bool { return h.Closure != nil || h.Profile.ClosedBecause != "" }

// Status says whether the host can take a job.
func (h *Host) Status() api.HostRecord_Status {
	switch {
	case h.Load == nil || !h.Server:
		return api.HostRecord_unavail
	case h.Closed():
		return api.HostRecord_closed_Adm
	case h.ExclusiveJobs > 0:
		return api.HostRecord_closed_Excl
	case h.UsedSlots >= h.MaxSlots:
		return api.HostRecord_closed_Full
	}
	return api.HostRecord_ok
}

// Host returns a host of the configuration.
func (s *State) Host(index config.HostIndex) *Host {
	host, _ := s.hosts.Get(index)
	return host
}

// HostNamed finds a host of the configuration.
func (s *State) HostNamed(name string) (*Host, bool) {
	if s.Config == nil {
		return nil, false
	}
	host, found := s.Config.Host(name)
	if !found {
		return nil, false
	}
	return s.Host(host.Index), true
}

// Hosts yields the hosts of the configuration, in its order.
func (s *State) Hosts() iter.Seq[*Host] {
	return func(yield func(*Host) bool) {
		s.hosts.Scan(func(_ config.HostIndex, host *Host) bool { return yield(host) })
	}
}

// Facts returns what a host last said about itself, even if the configuration has since dropped it.
func (s *State) Facts(host string) *api.HostFacts {
	facts, _ := s.facts.Get(host)
	return facts
}

// ReportLoad notes a host's load. Nil marks it unavailable.
func (s *State) ReportLoad(name string, load *api.Load) {
	if host, found := s.HostNamed(name); found {
		host = s.editHost(host, HostFreed)
		host.Load, host.freshTasks = load, 0
		s.coverReservations(name)
	}
}

// Address is where a host's agent takes streams, or "" while it is away.
func (s *State) Address(host string) string {
	address, _ := s.addresses.Get(host)
	return address
}

// ReportAddress notes what Address is to return.
func (s *State) ReportAddress(host, address string) { s.addresses.Set(host, address) }

// editHost returns the host's record, made safe to change.
func (s *State) editHost(host *Host, kind HostChangeKind) *Host {
	s.changes.Hosts = append(s.changes.Hosts, HostChange{host.Index, kind})
	if host.generation != s.generation {
		host = new(*host)
		host.generation = s.generation
		s.hosts.Set(host.Index, host)
	}
	return host
}

func (s *State) describeHost(event *api.HostDescribed) {
	s.facts.Set(event.Host, event.Facts)
	if host, found := s.HostNamed(event.Host); found {
		s.editHost(host, HostDescribed).describe(s.Config, event.Facts)
	}
}

func (h *Host) describe(c *config.Config, facts *api.HostFacts) {
	h.Facts = facts
	h.Profile = new(c.Profile(h.Host, config.Detected{
		Arch: facts.GetArch(), CPUModel: facts.GetCpuModel(), LocalResources: facts.GetLocalResources(),
	}))
	switch limit := h.Profile.Slots; {
	case !h.Server:
		h.MaxSlots = 0
	case limit >= 0:
		h.MaxSlots = min(int(limit), NoSlotLimit)
	case limit == config.UnlimitedSlots || facts == nil:
		h.MaxSlots = NoSlotLimit
	case facts.AutomaticSlots > 0:
		h.MaxSlots = int(facts.AutomaticSlots)
	default:
		h.MaxSlots = int(facts.Cpus)
	}
}

// rebuildHosts moves the hosts, and the jobs running on them, to a new configuration.
func (s *State) rebuildHosts(next *config.Config) {
	hosts := btree.NewMap[config.HostIndex, *Host](treeDegree)
	for _, configured := range next.Hosts {
		host := &Host{Host: configured, Closure: s.Restriction(api.Restriction_HOST_CLOSED, configured.Name), generation: s.generation}
		host.describe(next, s.Facts(host.Name))
		if old, found := s.HostNamed(host.Name); found {
			host.Load = old.Load
		}
		hosts.Load(host.Index, host)
	}
	s.Config, s.hosts, s.pools = next, hosts, nil
	for run := range s.runs.Scan {
		element, _ := s.ElementAt(run.Job, run.Position)
		s.allocate(element, +1)
		s.cover(run.Host, run.covered)
	}
}

// allocate charges an element to its hosts if it has started, or with a sign of -1 takes it off.
func (s *State) allocate(element Element, sign int) {
	if !element.State.Started() {
		return
	}
	kind := HostFilled
	if sign < 0 {
		kind = HostFreed
	}
	for _, share := range element.Run.Shares {
		host, found := s.HostNamed(share.Host)
		if !found {
			continue
		}
		host = s.editHost(host, kind)
		host.UsedSlots += sign * int(share.Slots)
		host.Tasks[element.State] += sign * int(share.Tasks)
		host.Slots[element.State] += sign * int(share.Slots)
		host.freshTasks = max(0, host.freshTasks+sign*int(share.Tasks))
		if element.Terms.Spec.Exclusive || element.Terms.Spec.Nodes > 0 {
			host.ExclusiveJobs += sign
		}
		for _, reservation := range share.Reserved {
			if resource, known := s.Config.Catalog.Lookup(reservation.Resource); known {
				s.reserve(host, resource, Amount(sign)*AmountOf(reservation.Amount))
			}
		}
	}
}

func (s *State) reserve(host *Host, resource *resreq.Resource, amount Amount) {
	pool := host.Profile.Pools[resource.ID]
	if pool == nil {
		host.reserved = withAdded(host.reserved, resource.ID, amount)
		return
	}
	s.pools = withAdded(s.pools, pool, amount)
	if amount < 0 && !slices.Contains(s.changes.Pools, pool) {
		s.changes.Pools = append(s.changes.Pools, pool)
	}
}

func withAdded[K comparable](amounts map[K]Amount, key K, amount Amount) map[K]Amount {
	next := make(map[K]Amount, len(amounts)+1)
	maps.Copy(next, amounts)
	next[key] += amount
	return next
}
