package sched

import (
	"cmp"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// explainedShape is the reasons found so far for jobs of one shape.
type explainedShape struct {
	// fixed are those of the hosts that no job of the shape can use now, and open are the other hosts.
	fixed hostReasons
	open  []*cluster.Host
	// Needs that fall between the same two memory figures, and end between the same two times, have the same reasons.
	memory  []cluster.Amount
	times   []cluster.Time
	reasons map[need][]*api.Reason
}

// hostReasons counts hosts by their reasons.
type hostReasons []hostReason

type hostReason struct {
	*api.Reason
	first config.HostIndex
}

func (e *Explainer) withHost(reasons hostReasons, text string, host *cluster.Host, candidate bool) hostReasons {
	i := slices.IndexFunc(reasons, func(r hostReason) bool { return r.Text == text })
	if i < 0 {
		i, reasons = len(reasons), append(reasons, hostReason{&api.Reason{Text: text}, host.Index})
	}
	reason := reasons[i]
	reason.HostCount, reason.Candidates = reason.HostCount+1, reason.Candidates || candidate
	if e.hostNames {
		reason.Hosts = append(slices.Clip(reason.Hosts), host.Name)
	}
	return reasons
}

// lacking says what resources a job waits for.
func (e *Explainer) lacking(f *fitter) []*api.Reason {
	if !f.limitsChoice() {
		f.counters = nil
	}
	f.allow()
	if f.own != nil {
		return append(because("Job slots are reserved for the job while it waits for more"), e.placement(f, e.newShape(f))...)
	}
	key := f.shapeKey() + keyOf(f.counters)
	if e.shapes[key] == nil {
		e.shapes[key] = e.newShape(f)
	}
	shape := e.shapes[key]
	like := shape.like(f)
	if shape.reasons[like] == nil {
		shape.reasons[like] = e.placement(f, shape)
	}
	return shape.reasons[like]
}

// like is equal for needs that have the same reasons.
func (shape *explainedShape) like(f *fitter) need {
	like, c := f.need, f.values.State.Config
	if f.memoryIsPerHost() && !countsMemory(c) {
		floor, _ := slices.BinarySearch(shape.memory, like.floor)
		reserve, _ := slices.BinarySearch(shape.memory, like.reserve)
		like.floor, like.reserve = cluster.Amount(floor), cluster.Amount(reserve)
	}
	if f.slowest == f.fastest || f.cpuFactor == 0 || len(shape.times) == 0 {
		end, _ := slices.BinarySearch(shape.times, f.endOf(f.need, f.fastest))
		like.runs.Seconds = int64(end)
	}
	return like
}

func (e *Explainer) newShape(f *fitter) *explainedShape {
	shape := &explainedShape{reasons: make(map[need][]*api.Reason)}
	least := *f
	least.need = f.shortest()
	for host := range e.state.Hosts() {
		switch _, why := least.judge(host); {
		case why.kind == notAServer:
		case why.kind != noObstacle && why.kind <= busy:
			shape.fixed = e.withHost(shape.fixed, why.sentence(), host, why.kind >= unavailable || f.staticObstacle(host) == noObstacle)
		default:
			shape.open = append(shape.open, host)
			offers, _ := f.offers(host, 1, nil)
			for _, offer := range offers {
				shape.memory, shape.times = append(shape.memory, -offer.memory), append(shape.times, cluster.Time(-offer.time))
			}
		}
	}
	for _, plan := range e.state.Plans() {
		shape.times = append(shape.times, plan.Start)
	}
	for _, b := range e.state.Bookings() {
		for _, period := range b.Periods {
			shape.times = append(shape.times, period.Begin)
		}
	}
	for _, pool := range e.state.Config.GuaranteePools {
		shape.times = append(shape.times, f.now.Add(pool.Loans.Duration))
	}
	shape.times = slices.DeleteFunc(append(shape.times, e.state.Windows(f.queue).Run.Change), func(t cluster.Time) bool { return t <= f.now || t == cluster.Never })
	slices.Sort(shape.memory)
	slices.Sort(shape.times)
	return shape
}

// placement gives the reasons that concern the job as a whole, then those of each host.
func (e *Explainer) placement(f *fitter, shape *explainedShape) []*api.Reason {
	var overall []*api.Reason
	var byHost hostReasons
	for _, fixed := range shape.fixed {
		byHost = append(byHost, hostReason{new(*fixed.Reason), fixed.first})
	}
	add := func(why obstacle, host *cluster.Host) {
		if why.kind == shortOfPool {
			overall = withReason(overall, why.sentence())
		} else {
			byHost = e.withHost(byHost, why.sentence(), host, true)
		}
		overall = withReason(overall, why.holder())
	}
	var roomy []*cluster.Host
	var slots int
	for _, host := range shape.open {
		if room, why := f.room(host); room > 0 {
			roomy, slots = append(roomy, host), slots+room
		} else {
			add(f.behind(why, host), host)
		}
	}
	if f.wouldStartOn(roomy) {
		return because("New job is waiting for scheduling")
	}
	if reasons := e.termReasons(f, roomy); reasons != nil {
		return reasons
	}
	if why := f.sharedShortfall(roomy); why.kind != noObstacle {
		overall, roomy = withReason(withReason(overall, why.sentence()), why.holder()), nil
	}
	for _, host := range roomy {
		if why := f.narrowing(host); why.kind != noObstacle {
			add(why, host)
		} else {
			byHost = e.withHost(byHost, cmp.Or(f.unitShortfall(host, slots), f.shortfall(host, slots)), host, true)
		}
	}
	slices.SortStableFunc(byHost, func(a, b hostReason) int { return cmp.Compare(a.first, b.first) })
	for _, reason := range byHost {
		overall = append(overall, reason.Reason)
	}
	if len(overall) == 0 {
		return because("The cluster has no host that runs jobs")
	}
	return overall
}

// wouldStartOn reports whether the scheduler would place the job. Their order can matter, but seldom does.
func (f *fitter) wouldStartOn(hosts []*cluster.Host) bool {
	return f.place(hosts) != nil && f.place(f.ranked(slices.Clone(hosts))) != nil
}

// judge puts a host's silence before its resources, which are not known until it speaks.
func (f *fitter) judge(host *cluster.Host) (int, obstacle) {
	kind := f.staticObstacle(host)
	if host.Facts == nil && f.listObstacle(host) == noObstacle {
		kind = unavailable
	}
	if kind != noObstacle {
		return 0, obstacle{kind: kind}
	}
	return f.room(host)
}

// behind blames a plan for a shortage that the host would not have without it.
func (f *fitter) behind(why obstacle, host *cluster.Host) obstacle {
	if why.kind == shortOfResource && f.available(host, why.resource) < f.left(host, why.resource) {
		for usage := range f.usages {
			if usage.Resource == why.resource && f.tasksWithin(f.left(host, why.resource), usage, host) > 0 {
				i := slices.IndexFunc(host.Holds, func(hold cluster.Claim) bool { return f.holding(&hold) == binding })
				return obstacle{kind: planned, plan: host.Holds[max(i, 0)].Plan}
			}
		}
	}
	return why
}

// narrowing is what leaves a host room for fewer tasks than it has free slots, if anything does.
func (f *fitter) narrowing(host *cluster.Host) obstacle {
	room, why := f.room(host)
	free, promise := f.freeSlots(host)
	if why.kind != noObstacle {
		return why
	}
	for usage := range f.usages {
		limits := room < free && f.tasksWithin(f.available(host, usage.Resource), usage, host) == room
		if limits && host.Profile.Pools[usage.Resource.ID] == nil {
			return f.behind(obstacle{kind: shortOfResource, resource: usage.Resource}, host)
		}
	}
	if promise.kind != full {
		return promise
	}
	return obstacle{}
}

// shortfall is what is wrong with a host that has room for some tasks, of all the room that there is.
func (f *fitter) shortfall(host *cluster.Host, allRoom int) string {
	switch room, _ := f.room(host); {
	case room < min(max(f.tile(host), f.plan.Span.Block), f.minTasks) || f.plan.Span.MaxHosts > 0 && room*f.plan.Span.MaxHosts < f.minTasks:
		return tooSmall
	case allRoom < f.minTasks:
		return tooFewSlots
	}
	return tooFewAlike
}

// sharedShortfall finds something that hosts have in common without which the job would fit: a shared resource, a limit
// or a guarantee.
func (f *fitter) sharedShortfall(hosts []*cluster.Host) obstacle {
	for i, usage := range f.usage {
		without, d := *f, *f.demand
		without.demand, d.usage = &d, slices.Delete(slices.Clone(f.usage), i, i+1)
		without.allowances = slices.DeleteFunc(slices.Clone(f.allowances), func(a allowance) bool { return a.why.resource == usage.Resource })
		pooled := slices.ContainsFunc(hosts, func(host *cluster.Host) bool { return host.Profile.Pools[usage.Resource.ID] != nil })
		if pooled && without.place(hosts) != nil {
			return obstacle{kind: shortOfPool, resource: usage.Resource}
		}
	}
	without := *f
	for i, a := range f.allowances {
		if without.allowances = f.allowances[i+1:]; without.place(hosts) != nil {
			return a.why
		}
	}
	return obstacle{}
}

func withReason(reasons []*api.Reason, text string) []*api.Reason {
	if text == "" || slices.ContainsFunc(reasons, func(r *api.Reason) bool { return r.Text == text }) {
		return reasons
	}
	return append(reasons, &api.Reason{Text: text})
}
