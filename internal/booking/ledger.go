package booking

import (
	"cmp"
	"fmt"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
)

// ledger says how much of each host other reservations take while one is active.
type ledger struct {
	clock
	serial  uint64
	own     []cluster.Period
	until   cluster.Time
	periods map[*cluster.Booking][]cluster.Period
	peaks   map[string]peak // by the host's reservations, which many hosts have alike
}

// peak is the first time at which the most is taken.
type peak struct {
	slots int
	at    cluster.Time
}

func (d *desk) newLedger() *ledger {
	l := &ledger{
		clock: d.clock(), serial: d.next.Serial, until: cluster.Time(d.next.Once.GetEndTime()),
		periods: make(map[*cluster.Booking][]cluster.Period), peaks: make(map[string]peak),
	}
	if d.next.Once == nil {
		l.until = max(d.Time, lastException(d.next))
		for _, b := range d.state.Bookings() {
			l.until = max(l.until, lastException(b.Booking))
		}
		// From then on every week is the same, but that a change of the clocks can skip an occurrence in one of them.
		l.until = l.until.Add(3 * week)
	}
	l.own = l.occurrences(d.next, l.until)
	return l
}

// lastException is when a reservation ceases to make one week differ from another.
func lastException(b *api.Booking) cluster.Time {
	last := b.Once.GetEndTime()
	for _, off := range b.Disabled {
		last = max(last, off.EndTime)
	}
	return cluster.Time(last)
}

// occurrences are the parts of a reservation's periods from now on, of those that begin before a time.
func (c clock) occurrences(b *api.Booking, until cluster.Time) (periods []cluster.Period) {
	for period := range cluster.Periods(b, c.now, c.zone) {
		if period.Begin >= until {
			break
		}
		periods = append(periods, cluster.Period{Begin: max(period.Begin, c.now), End: period.End})
	}
	return periods
}

func (l *ledger) periodsOf(b *cluster.Booking) []cluster.Period {
	periods, known := l.periods[b]
	if !known {
		periods = l.occurrences(b.Booking, l.until)
		l.periods[b] = periods
	}
	return periods
}

func (l *ledger) others(host *cluster.Host) []cluster.Booked {
	return slices.DeleteFunc(slices.Clone(host.Bookings), func(booked cluster.Booked) bool { return booked.Serial == l.serial })
}

func (l *ledger) peakOn(host *cluster.Host) peak {
	var key []byte
	others := l.others(host)
	for _, booked := range others {
		key = fmt.Appendf(key, "%d:%d ", booked.Serial, booked.Slots)
	}
	found, known := l.peaks[string(key)]
	if !known {
		found = l.sweep(others)
		l.peaks[string(key)] = found
	}
	return found
}

func (l *ledger) sweep(others []cluster.Booked) (highest peak) {
	type edge struct {
		at            cluster.Time
		slots, inside int
	}
	var edges []edge
	for _, period := range l.own {
		edges = append(edges, edge{at: period.Begin, inside: +1}, edge{at: period.End, inside: -1})
	}
	for _, booked := range others {
		for _, period := range l.periodsOf(booked.Booking) {
			edges = append(edges, edge{at: period.Begin, slots: +booked.Slots}, edge{at: period.End, slots: -booked.Slots})
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.at, b.at) })
	slots, inside := 0, 0
	for i, e := range edges {
		slots, inside = slots+e.slots, inside+e.inside
		if inside > 0 && slots > highest.slots && edges[i+1].at > e.at {
			highest = peak{slots, e.at}
		}
	}
	return highest
}

// rivals says who has a host's peak.
func (l *ledger) rivals(host *cluster.Host) string {
	highest := l.peakOn(host)
	var ids []string
	for _, booked := range l.others(host) {
		if slices.ContainsFunc(l.periodsOf(booked.Booking), func(p cluster.Period) bool { return p.Begin <= highest.at && highest.at < p.End }) {
			ids = append(ids, booked.Id)
		}
	}
	taken := fmt.Sprintf("%d of its %d slots", highest.slots, host.MaxSlots)
	if host.MaxSlots == cluster.NoSlotLimit {
		taken = "slots"
	}
	return fmt.Sprintf("%s has %s reserved by %s on %s.", host.Name, taken, some(ids, ", "), l.words(highest.at))
}
