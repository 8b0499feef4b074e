package cluster

import (
	"iter"
	"math"
	"slices"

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
	// Claims are those of its runs, the first to end first. Holds are those of plans, the oldest first.
	Claims, Holds []Claim
	Bookings      []Booked
	Fences        []Fence // replaced, never changed
	Dispatch      Window
	GuaranteePool *config.GuaranteePool // or nil
	// Busy is an index that is beyond its loadSched in lsb.hosts, or nil.
	Busy *resreq.Resource
	// Unreserved is the memory that its jobs use beyond what they have reserved.
	Unreserved Amount
	// Resumed says that a job has left SSUSP since Load was measured.
	Resumed bool

	reservedMemory, freeMemory Amount
	reserved                   map[resreq.ID]Amount // but for memory; replaced, never changed
	covered                    Amount               // the part of the reserved memory that Load shows as used
	freshTasks                 int                  // started since Load was measured
	generation                 generation
}

// FiniteSlots is the host's slots, or its CPUs if it has no limit.
func (h *Host) FiniteSlots() int {
	if h.MaxSlots == NoSlotLimit {
		return int(h.Facts.GetCpus())
	}
	return h.MaxSlots
}

// Closed reports whether an administrator keeps jobs off the host.
func (h *Host) Closed() bool { return h.Closure != nil }

// Status says whether the host can take a job.
func (h *Host) Status() api.HostRecord_Status {
	switch {
	case h.Load == nil || !h.Server:
		return api.HostRecord_unavail
	case h.Closed():
		return api.HostRecord_closed_Adm
	case h.Dispatch.Closed:
		return api.HostRecord_closed_Wind
	case h.ExclusiveJobs > 0:
		return api.HostRecord_closed_Excl
	case len(h.Fences) > 0:
		return api.HostRecord_closed_cu_excl
	case h.UsedSlots >= h.MaxSlots:
		return api.HostRecord_closed_Full
	case h.Busy != nil:
		return api.HostRecord_closed_Busy
	}
	return api.HostRecord_ok
}

// Host returns a host of the configuration.
func (s *State) Host(index config.HostIndex) *Host { return s.hosts.get(index) }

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
func (s *State) Hosts() iter.Seq[*Host] { return s.hosts.all }

// Facts returns what a host last said about itself, even if the configuration has since dropped it.
func (s *State) Facts(host string) *api.HostFacts {
	facts, _ := s.facts.Get(host)
	return facts
}

// ReportLoad notes a host's load. Nil marks it unavailable.
func (s *State) ReportLoad(name string, load *api.Load) {
	if host, found := s.HostNamed(name); found {
		s.noteReported(host, load)
		s.changes.Measured = append(s.changes.Measured, host.Index)
		s.changeHost(host, HostFreed, func(host *Host) {
			host.Load, host.freshTasks, host.Resumed = load, 0, false
			s.coverReservations(host)
		})
	}
}

// Address is where a host's agent takes streams, or "" while it is away.
func (s *State) Address(host string) string {
	address, _ := s.addresses.Get(host)
	return address
}

// ReportAddress notes what Address is to return.
func (s *State) ReportAddress(host, address string) { s.addresses.Set(host, address) }

// changeHost edits a host's record, made safe to change, and keeps what follows from it in step.
func (s *State) changeHost(host *Host, kind HostChangeKind, edit func(*Host)) {
	s.changes.Hosts = append(s.changes.Hosts, HostChange{host.Index, kind})
	if host.generation != s.generation {
		host = new(*host)
		host.Claims, host.generation = append(make([]Claim, 0, len(host.Claims)+1), host.Claims...), s.generation
		s.hosts.set(host)
	}
	s.tallyGuarantees(host, -1)
	edit(host)
	s.tallyGuarantees(host, +1)
	if host.freeMemory = 0; host.Load != nil {
		host.freeMemory = max(0, AmountOf(host.Load.Mem)-host.reservedMemory+host.covered)
	}
	if host.Busy = nil; len(host.Profile.Thresholds) > 0 {
		host.Busy = (&HostValues{State: s, Host: host}).BeyondSched(host.Profile.Thresholds)
	}
}

func (s *State) describeHost(event *api.HostDescribed) {
	s.facts.Set(event.Host, event.Facts)
	if host, found := s.HostNamed(event.Host); found {
		s.changeHost(host, HostDescribed, func(host *Host) { s.describe(host, event.Facts) })
		if slices.ContainsFunc(host.Bookings, func(b Booked) bool { return b.WholeHosts && b.Slots != s.Host(host.Index).MaxSlots }) {
			s.readCalendar()
		}
	}
}

func (s *State) describe(h *Host, facts *api.HostFacts) {
	h.Facts = facts
	h.Profile = new(s.Config.Profile(h.Host, config.Detected{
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
	h.Dispatch, h.GuaranteePool = s.window(h.Profile.DispatchWindow), s.guaranteePoolOf(h)
}
