package controller

import (
	"maps"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/sched"
)

// backfillWindows gives, for each length of time, the slots that a job could have for so long without delaying another.
func backfillWindows(view *cluster.State, requirement string) (windows []*api.BackfillWindow, err error) {
	hosts := slices.DeleteFunc(slices.Collect(view.Hosts()), func(host *cluster.Host) bool { return host.Status() != api.HostRecord_ok })
	if requirement != "" {
		if hosts, err = sched.SelectHosts(view, hosts, requirement); err != nil {
			return nil, err
		}
	}
	start, byEnd := now(), make(map[cluster.Time][]*api.HostTasks)
	for _, host := range hosts {
		for end, slots := range idleUntil(host, start) {
			byEnd[end] = append(byEnd[end], &api.HostTasks{Host: host.Name, Tasks: uint32(slots)})
		}
	}
	for _, end := range slices.Backward(slices.Sorted(maps.Keys(byEnd))) {
		window := &api.BackfillWindow{Hosts: byEnd[end]}
		if end != cluster.Never {
			window.Seconds = int64(end-start) / time.Second.Milliseconds()
		}
		windows = append(windows, window)
	}
	return windows, nil
}

// spell is a time for which some of a host's slots are taken.
type spell struct {
	cluster.Period
	slots int
}

func spells(host *cluster.Host, now cluster.Time) (all []spell) {
	for _, claim := range host.ClaimsAsOf(now) {
		all = append(all, spell{cluster.Period{Begin: now, End: claim.End}, claim.Slots})
	}
	for _, hold := range host.Holds {
		period := cluster.Period{Begin: max(hold.Plan.Start, now), End: hold.End}
		if period.Begin == cluster.Never {
			period.Begin = now
		}
		all = append(all, spell{period, hold.Slots})
	}
	for _, booked := range host.Bookings {
		for _, period := range booked.Periods {
			all = append(all, spell{cluster.Period{Begin: max(period.Begin, now), End: period.End}, booked.Slots})
		}
	}
	return all
}

// idleUntil counts a host's idle slots by when they are wanted, which is a whole number of minutes from now, or Never.
func idleUntil(host *cluster.Host, now cluster.Time) map[cluster.Time]int {
	change := make(map[cluster.Time]int)
	for _, s := range spells(host, now) {
		change[s.Begin] -= s.slots
		change[s.End] += s.slots
	}
	free, idle, until := host.FiniteSlots(), host.FiniteSlots(), make(map[cluster.Time]int)
	minute := cluster.Time(time.Minute.Milliseconds())
	for _, t := range slices.Sorted(maps.Keys(change)) {
		free += change[t]
		if taken := idle - max(free, 0); taken > 0 {
			if idle -= taken; t-now >= minute {
				until[t-(t-now)%minute] += taken
			}
		}
	}
	if idle > 0 {
		until[cluster.Never] = idle
	}
	return until
}
