package sched

import (
	"cmp"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// unitRoom is what one compute unit has for a job.
type unitRoom struct {
	*config.ComputeUnit
	hosts []*cluster.Host // those with room, in order of preference
	tasks int
}

func (d *demand) excludesUnits() bool { return d.plan.Units != nil && d.plan.Units.Exclusive }

func (d *demand) exclusiveUnitType(c *config.Config) string {
	if !d.excludesUnits() {
		return ""
	}
	return c.UnitTypes[d.plan.Units.Level]
}

func (f *fitter) unitOf(host *cluster.Host) *config.ComputeUnit {
	return f.values.State.Config.UnitOf(host.Index, f.plan.Units.Level)
}

// placeOnUnits honours cu[].
func (f *fitter) placeOnUnits(hosts []*cluster.Host) []part {
	asked, units := f.plan.Units, f.unitsOf(hosts)
	if asked.Balance {
		return f.balance(units)
	}
	// Only the last unit may give fewer tasks than usablecuslots, so one such is of use: the largest.
	usable := min(asked.UsableSlots, f.minTasks)
	if small := slices.DeleteFunc(slices.Clone(units), func(u unitRoom) bool { return u.tasks >= usable }); len(small) > 0 {
		units = append(slices.DeleteFunc(units, func(u unitRoom) bool { return u.tasks < usable }), slices.MaxFunc(small, byRoom))
	}
	if asked.Most == 0 || asked.Most >= len(units) {
		return f.placeInOrder(units)
	}
	var chosen []unitRoom
	for _, unit := range units {
		// The roomiest of those before it are its best companions.
		if len(chosen) == asked.Most {
			smallest := slices.MinFunc(chosen, byRoom)
			chosen = slices.DeleteFunc(chosen, func(u unitRoom) bool { return u.ComputeUnit == smallest.ComputeUnit })
		}
		if chosen = append(chosen, unit); len(chosen) == asked.Most {
			if parts := f.placeInOrder(chosen); parts != nil {
				return parts
			}
		}
	}
	return nil
}

func byRoom(a, b unitRoom) int { return cmp.Compare(a.tasks, b.tasks) }

// unitsOf groups the hosts that have room, and puts the groups in the order of pref.
func (f *fitter) unitsOf(hosts []*cluster.Host) (units []unitRoom) {
	places := make(map[*config.ComputeUnit]int)
	for _, host := range hosts {
		room, _ := f.room(host)
		if tile := f.tile(host); tile > 0 {
			room = min(room, tile)
		}
		if unit := f.unitOf(host); room > 0 && unit != nil {
			if _, listed := places[unit]; !listed {
				places[unit], units = len(units), append(units, unitRoom{ComputeUnit: unit})
			}
			u := &units[places[unit]]
			u.hosts, u.tasks = append(u.hosts, host), u.tasks+room
		}
	}
	units = slices.DeleteFunc(units, func(u unitRoom) bool { return f.excludesUnits() && !f.isVacant(u.ComputeUnit) })
	preference := f.plan.Units.Preference
	sign := [...]int{resreq.AsConfigured: 0, resreq.MostAvailable: -1, resreq.LeastAvailable: +1, resreq.BestFit: -1}[preference]
	slices.SortFunc(units, func(a, b unitRoom) int { return cmp.Or(sign*byRoom(a, b), cmp.Compare(a.Index, b.Index)) })
	if preference == resreq.BestFit {
		tighten(units, f.maxTasks)
	}
	return units
}

// tighten takes units that are sorted from the largest, and ends the job on the smallest that holds the rest of it.
func tighten(units []unitRoom, tasks int) {
	for len(units) > 0 && units[0].tasks < tasks {
		tasks, units = tasks-units[0].tasks, units[1:]
	}
	slices.SortStableFunc(units, func(a, b unitRoom) int {
		if a.tasks < tasks || b.tasks < tasks {
			return byRoom(b, a)
		}
		return byRoom(a, b)
	})
}

// isVacant reports whether nothing else would be on any host of a unit while the job runs.
func (f *fitter) isVacant(unit *config.ComputeUnit) bool {
	return f.values.Outlook == cluster.Ever || !slices.ContainsFunc(unit.Hosts, func(index config.HostIndex) bool {
		host := f.values.State.Host(index)
		t := f.timeline(host)
		slots, _ := t.slots()
		return slots < host.MaxSlots || f.isFenced(host)
	})
}

// withNeighbours adds the other hosts whose jobs must end before the job can have these hosts' units to itself.
func (f *fitter) withNeighbours(hosts []*cluster.Host) (all []*cluster.Host) {
	if !f.excludesUnits() {
		return hosts
	}
	seen := make(map[*config.ComputeUnit]bool)
	for _, host := range hosts {
		if unit := f.unitOf(host); unit != nil && !seen[unit] {
			seen[unit] = true
			for _, index := range unit.Hosts {
				all = append(all, f.values.State.Host(index))
			}
		}
	}
	return all
}

// isFenced reports whether another job would still have the host's compute unit to itself.
func (f *fitter) isFenced(host *cluster.Host) bool {
	return len(host.Fences) > 0 && !f.emptied && host.FencedUntil(f.now) > f.from
}

func (f *fitter) placeInOrder(units []unitRoom) []part {
	var hosts []*cluster.Host
	room := 0
	for _, unit := range units {
		hosts, room = append(hosts, unit.hosts...), room+unit.tasks
	}
	if room < f.minTasks {
		return nil
	}
	parts, tasks := f.placeWithLeader(hosts), make(map[*config.ComputeUnit]int)
	for _, p := range parts {
		tasks[f.unitOf(p.host)] += p.tasks
	}
	scant := 0
	for _, unit := range units {
		if n := tasks[unit.ComputeUnit]; n > 0 && n < f.plan.Units.UsableSlots {
			scant++
		}
	}
	if scant > 1 {
		return nil
	}
	return parts
}

// balance splits the job evenly, in tasks or in tiles, over as few units as it can.
func (f *fitter) balance(units []unitRoom) []part {
	asked, roomiest := f.plan.Units, slices.SortedFunc(slices.Values(units), func(a, b unitRoom) int { return byRoom(b, a) })
	for n := 1; n <= min(len(units), cmp.Or(asked.Most, len(units)), f.maxTasks); n++ {
		// Each may have as many as the smallest, and those that are larger one more.
		least, tasks := roomiest[n-1].tasks, 0
		for _, unit := range roomiest[:n] {
			tasks += min(unit.tasks, least+f.grain())
		}
		for _, tasks := range slices.Compact([]int{min(tasks, f.maxTasks), f.minTasks}) {
			if tasks >= f.minTasks && (n == 1 || tasks/n >= asked.UsableSlots) {
				if parts := f.splitEvenly(units, n, tasks); parts != nil {
					return parts
				}
			}
		}
	}
	return nil
}

// grain is the fewest tasks by which the units of a balanced job differ.
func (d *demand) grain() int { return max(d.plan.Span.Tile, d.plan.Span.Block, 1) }

// splitEvenly gives each of n shares, the larger ones first, to the first unit that can take it.
func (f *fitter) splitEvenly(units []unitRoom, n, tasks int) []part {
	l, units := layout{fitter: f}, slices.Clone(units)
	for grain := f.grain(); n > 0 && l.tasks < tasks; n-- {
		rest := tasks - l.tasks
		share, taken := min(((rest+grain-1)/grain+n-1)/n*grain, rest), -1
		for i := 0; i < len(units) && taken < 0; i++ {
			if units[i].tasks >= share && l.takeShare(units[i].hosts, share) {
				taken = i
			}
		}
		if taken < 0 {
			return nil
		}
		units = slices.Delete(units, taken, taken+1)
	}
	if l.tasks < tasks || f.plan.Span.MaxHosts > 0 && len(l.parts) > f.plan.Span.MaxHosts {
		return nil
	}
	return l.result()
}

// takeShare adds some tasks on one unit's hosts, and reports whether they could take that many. If what the whole job
// draws from a pool or a limit is then too much, the layout comes out short.
func (l *layout) takeShare(hosts []*cluster.Host, tasks int) bool {
	alone := *l.fitter
	alone.demand = new(*l.demand)
	alone.minTasks, alone.maxTasks, alone.nodes = tasks, tasks, 0
	parts := alone.placeAfter(hosts, len(l.parts) > 0)
	for _, p := range parts {
		if l.roomFor(p.host, 0) >= p.tasks {
			l.add(p)
		}
	}
	return parts != nil
}

// gainUnit follows a host that has become idle, which may leave a compute unit vacant for jobs that cannot use the host.
func (s *Scheduler) gainUnit(host *cluster.Host) {
	c, levels := s.state.Config, 0
	if host.UsedSlots > 0 || len(c.ComputeUnits) == 0 {
		return
	}
	for _, queue := range c.Queues {
		levels = max(levels, queue.ExclusiveUnitLevels)
	}
	for level := levels - 1; level >= 0; level-- {
		if unit := c.UnitOf(host.Index, level); unit != nil {
			for _, index := range unit.Hosts {
				s.gained.Set(uint(index))
			}
			return
		}
	}
}

// unitShortfall is what cu[] has against a host that has room, or "".
func (f *fitter) unitShortfall(host *cluster.Host, allRoom int) string {
	switch {
	case f.plan.Units == nil || allRoom < f.minTasks:
		return ""
	case f.excludesUnits() && !f.isVacant(f.unitOf(host)):
		return "Job's requirement for an exclusive compute unit not satisfied"
	}
	return "Not enough slots in the compute units to meet the job's cu requirement"
}
