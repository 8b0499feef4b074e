package sched

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"basalt/internal/cluster"
)

// forecaster finds when, and where, a job could start as the running jobs end.
type forecaster struct {
	*fitter
	// keepOrder uses hosts in the order given, so that a plan keeps its layout.
	keepOrder bool
	credit    *int // or nil
}

func newForecaster(now *fitter) forecaster {
	f, d := *now, *now.demand
	d.maxTasks = d.minTasks
	f.demand, f.planning, f.borrowing, f.evicting, f.allowances = &d, true, false, false, nil
	f.allow()
	return forecaster{fitter: &f}
}

// closeLook is what judging a host costs, against a glance at it.
const closeLook = 2

// placeAt places the job as of a time. Never is when all that runs has ended.
func (f forecaster) placeAt(t cluster.Time, hosts []*cluster.Host) []part {
	if f.from, f.emptied = t, t == cluster.Never; f.emptied {
		f.from = f.now
	}
	if f.credit != nil {
		*f.credit -= closeLook * len(hosts)
	}
	return f.place(hosts)
}

type prospect struct {
	ready cluster.Time
	host  *cluster.Host
}

// readyBy is a time before which a host cannot take a task.
func (f forecaster) readyBy(host *cluster.Host) cluster.Time {
	slots := host.UsedSlots + f.smallestPart() - host.MaxSlots
	if f.exclusive || host.ExclusiveJobs > 0 {
		slots = host.UsedSlots
	}
	memory, ready := f.leastMemory(f.need.rank()), max(f.now, host.FencedUntil(f.now))
	if memory > 0 {
		memory -= f.on(host).Available(f.memory().Resource)
	}
	claims := host.ClaimsAsOf(f.now)
	for i := 0; i < len(claims) && (slots > 0 || memory > 0); i++ {
		ready, slots, memory = claims[i].End, slots-claims[i].Slots, memory-claims[i].Memory
	}
	return ready
}

// earliest finds the first start before a time, if there is one. It takes hosts in the order that they come free, ever
// more of them, so the usual job is placed after a close look at a few.
func (f forecaster) earliest(among iter.Seq[*cluster.Host], before cluster.Time) (cluster.Time, []part) {
	var hosts []*cluster.Host
	prospects := heap[prospect]{before: func(a, b prospect) bool {
		return a.ready < b.ready || a.ready == b.ready && a.host.Index < b.host.Index
	}}
	for host := range among {
		if ready := f.readyBy(host); f.keepOrder {
			hosts = append(hosts, host)
		} else if ready < before && f.hostObstacle(host) == noObstacle && f.mayUse(host) {
			prospects.push(prospect{ready, host})
		}
	}
	for {
		until := before - 1
		for enough := max(2*len(hosts), 4); len(prospects.items) > 0; {
			// The hosts taken so far are all that can serve until the next is ready.
			if next := prospects.first().ready; len(hosts) >= enough && next > f.now {
				until = next
				break
			}
			hosts = append(hosts, prospects.pop().host)
		}
		if start, parts := f.earliestOn(hosts, until); parts != nil || len(prospects.items) == 0 {
			return start, parts
		}
	}
}

// earliestOn finds the first start up to a time.
func (f forecaster) earliestOn(hosts []*cluster.Host, until cluster.Time) (cluster.Time, []part) {
	if len(hosts) == 0 || until < f.now {
		return 0, nil
	}
	if !f.keepOrder {
		// Hosts that stay busy until the start are best, as they keep nothing idle.
		f.sortByIdleness(hosts, +1)
	}
	var openings []cluster.Time
	for _, host := range hosts {
		for _, booked := range host.Bookings {
			for _, period := range booked.Periods[:min(2, len(booked.Periods))] {
				openings = append(openings, period.Begin-1, period.End)
			}
		}
	}
	// Between reservations, a later start never has less to choose from.
	openings = slices.DeleteFunc(append(openings, until), func(t cluster.Time) bool { return t < f.now || t > until })
	slices.Sort(openings)
	if len(openings) == 1 && f.placeAt(until, hosts) == nil {
		return 0, nil
	}
	times := f.ends(hosts, until, openings)
	for _, last := range slices.Compact(openings) {
		n := sort.Search(len(times), func(i int) bool { return times[i] > last })
		if start, parts := f.firstOf(times[:n], hosts, len(openings) > 1); parts != nil {
			return start, parts
		}
		times = times[n:]
	}
	return 0, nil
}

// ends lists, in order, the times up to one at which the hosts may have more to offer.
func (f forecaster) ends(hosts []*cluster.Host, until cluster.Time, openings []cluster.Time) []cluster.Time {
	times := append([]cluster.Time{f.now}, openings[:len(openings)-1]...)
	for _, host := range f.withNeighbours(hosts) {
		if end := host.FencedUntil(f.now); end > 0 && end <= until {
			times = append(times, end)
		}
		claims := host.ClaimsAsOf(f.now)
		for i := 0; i < len(claims) && claims[i].End <= until; i++ {
			times = append(times, claims[i].End)
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// firstOf finds the first of some times at which the job fits. Ahead of a reservation, it can be too late as well as
// too early, so the first few are tried one by one.
func (f forecaster) firstOf(times []cluster.Time, hosts []*cluster.Host, mayBeLate bool) (cluster.Time, []part) {
	const triedSingly = 16
	for i := 0; mayBeLate && i < min(len(times), triedSingly); i++ {
		if parts := f.placeAt(times[i], hosts); parts != nil {
			return times[i], parts
		}
	}
	i := sort.Search(len(times), func(i int) bool { return f.placeAt(times[i], hosts) != nil })
	if i == len(times) {
		return 0, nil
	}
	return times[i], f.placeAt(times[i], hosts)
}

// whenever places the job for a start that nobody can date, on the hosts that have the most free already.
func (f forecaster) whenever(among iter.Seq[*cluster.Host]) []part {
	hosts := slices.Collect(among)
	if !f.keepOrder {
		f.sortByIdleness(hosts, -1)
	}
	return f.placeAt(cluster.Never, hosts)
}

func (f forecaster) sortByIdleness(hosts []*cluster.Host, sign int) {
	slices.SortFunc(hosts, func(a, b *cluster.Host) int {
		return cmp.Or(cmp.Compare(level(f.asked, b), level(f.asked, a)), cmp.Compare(level(&f.queue.Hosts, b), level(&f.queue.Hosts, a)),
			sign*cmp.Compare(a.MaxSlots-a.UsedSlots, b.MaxSlots-b.UsedSlots), cmp.Compare(len(a.Claims), len(b.Claims)), cmp.Compare(a.Index, b.Index))
	})
}

// first finds the first start, which is Never if it has no date.
func (f forecaster) first(among iter.Seq[*cluster.Host]) (cluster.Time, []part) {
	if start, parts := f.earliest(among, cluster.Never); parts != nil {
		return start, parts
	}
	return cluster.Never, f.whenever(among)
}
