package cluster

import (
	"math"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

// Outlook is a way to look at hosts.
type Outlook uint8

const (
	// Now is what a host has left at present, after reservations.
	Now Outlook = iota
	// Ever is all that a host could offer, were it up and idle. What is not known yet might be anything.
	Ever
	// Measured is what a host last reported, whatever jobs have reserved.
	Measured
)

// HostValues is a host's resources under an outlook. It is a resreq.Host.
type HostValues struct {
	State   *State
	Host    *Host
	Outlook Outlook
}

// Value returns what the host has of a resource.
func (v *HostValues) Value(r *resreq.Resource) resreq.Value {
	switch {
	case r.ID >= resreq.FirstSite:
		return v.siteValue(r)
	case r.ID <= resreq.Mem && v.Outlook == Ever:
		return v.loadBounds(r.ID)
	case r.ID <= resreq.Mem:
		return v.loadValue(r)
	case r.ID == resreq.Slots || r.ID == resreq.Status:
		return v.batchValue(r.ID)
	}
	value := v.Host.staticValue(r.ID)
	if !value.Defined && v.Outlook == Ever {
		return anything
	}
	return value
}

var anything = resreq.Value{Defined: true, Min: math.Inf(-1), Max: math.Inf(1), AnyText: true}

func upTo(limit float64) resreq.Value { return resreq.Value{Defined: true, Max: limit} }

// Reserved is how much of a resource jobs hold on the host, or in the pool that it shares.
func (v *HostValues) Reserved(r *resreq.Resource) Amount {
	if pool := v.Host.Profile.Pools[r.ID]; pool != nil {
		return v.State.pools[pool]
	}
	if r.ID == resreq.Mem {
		return v.Host.reservedMemory
	}
	return v.Host.reserved[r.ID]
}

// Available is how much of a resource a job could reserve.
func (v *HostValues) Available(r *resreq.Resource) Amount {
	if r.ID == resreq.Mem && v.Outlook == Now {
		return v.Host.freeMemory
	}
	switch value := v.Value(r); {
	case !value.Defined:
		return 0
	case r.Increasing:
		// Reserving it adds to a load, which has no ceiling of its own.
		return MaxAmount
	default:
		return AmountOf(value.Max)
	}
}

func (v *HostValues) siteValue(r *resreq.Resource) resreq.Value {
	value, has := v.State.SiteValue(v.Host, r)
	switch {
	case v.Outlook == Now && value.Defined && r.Consumable:
		return afterReserving(r, value.Max, v.Reserved(r))
	case v.Outlook != Ever:
		return value
	case has && r.Interval > 0, !value.Defined && v.Host.Facts == nil:
		// An elim may come to report any value, and a host may bring a resource when it joins.
		return anything
	case value.Defined && r.Consumable && r.Increasing:
		value.Max = math.Inf(1)
	case value.Defined && r.Consumable:
		value.Min = min(value.Min, 0)
	}
	return value
}

func afterReserving(r *resreq.Resource, value float64, reserved Amount) resreq.Value {
	if r.Increasing {
		return resreq.Number(value + reserved.Value())
	}
	return resreq.Number(max(0, value-reserved.Value()))
}

func (v *HostValues) loadValue(r *resreq.Resource) resreq.Value {
	host := v.Host
	if host.Load == nil {
		return resreq.Value{}
	}
	value, fresh, reserved := loadIndex(host.Load, r.ID), host.freshTasks, host.reservedMemory-host.covered
	if v.Outlook == Measured {
		fresh, reserved = 0, 0
	} else if r.ID != resreq.Mem {
		reserved = host.reserved[r.ID]
	}
	if r.ID <= resreq.R15m {
		// Counting what has just started keeps a burst of jobs from all choosing one host.
		value = (value + float64(fresh)) / float64(max(host.Facts.GetCpus(), 1))
	}
	return afterReserving(r, value, reserved)
}

func loadIndex(l *api.Load, id resreq.ID) float64 {
	return [...]float64{l.R15S, l.R1M, l.R15M, l.Ut, l.Pg, l.Io, l.Ls, l.It, l.Tmp, l.Swp, l.Mem}[id]
}

func (v *HostValues) loadBounds(id resreq.ID) resreq.Value {
	var total resreq.Value
	switch id {
	case resreq.Mem:
		total = v.Host.staticValue(resreq.MaxMem)
	case resreq.Swp:
		total = v.Host.staticValue(resreq.MaxSwp)
	case resreq.Tmp:
		total = v.Host.staticValue(resreq.MaxTmp)
	}
	if total.Defined {
		return upTo(total.Max)
	}
	return upTo(math.Inf(1))
}

func (v *HostValues) batchValue(id resreq.ID) resreq.Value {
	switch host := v.Host; {
	case id == resreq.Slots && v.Outlook == Ever:
		return upTo(float64(host.MaxSlots))
	case id == resreq.Slots:
		return resreq.Number(float64(max(0, host.MaxSlots-host.UsedSlots)))
	case v.Outlook == Ever:
		return anything
	case host.Load == nil:
		return resreq.Text("unavail")
	}
	return resreq.Text("ok")
}

// staticValue is not Defined for what only the host itself can tell, until it has.
func (h *Host) staticValue(id resreq.ID) resreq.Value {
	switch id {
	case resreq.Hname:
		return resreq.Text(h.Name)
	case resreq.Type:
		return resreq.Value{Defined: h.Profile.Type != "", Text: h.Profile.Type}
	case resreq.Model:
		return resreq.Value{Defined: h.Profile.Model != "", Text: h.Profile.Model}
	case resreq.RexPri:
		return resreq.Number(0)
	case resreq.Server:
		if h.Server {
			return resreq.Number(1)
		}
		return resreq.Number(0)
	}
	if h.Facts == nil {
		return resreq.Value{}
	}
	return resreq.Number(h.measured(id))
}

func (h *Host) measured(id resreq.ID) float64 {
	switch id {
	case resreq.MaxSlots:
		return float64(h.MaxSlots)
	case resreq.CPUFactor:
		return h.Profile.CPUFactor
	case resreq.NCPUs:
		return float64(h.Facts.Cpus)
	case resreq.NProcs:
		return float64(h.Facts.Sockets)
	case resreq.NCores:
		return float64(h.Facts.CoresPerSocket)
	case resreq.NThreads:
		return float64(h.Facts.ThreadsPerCore)
	case resreq.MaxMem:
		return lsf.Bytes(h.Facts.MemoryBytes).Megabytes()
	case resreq.MaxSwp:
		return lsf.Bytes(h.Facts.SwapBytes).Megabytes()
	case resreq.MaxTmp:
		return lsf.Bytes(h.Facts.TmpBytes).Megabytes()
	}
	// ndisks, which LSF does not count on Linux either.
	return 0
}

// Total is all that the host has of mem, swp or tmp, in megabytes. It is zero for anything else, and for no host.
func (h *Host) Total(r *resreq.Resource) float64 {
	if h == nil {
		return 0
	}
	if all := (&HostValues{Host: h}).loadBounds(r.ID).Max; !math.IsInf(all, 1) {
		return all
	}
	return 0
}
