package sched

import (
	"cmp"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// A host's timeline is its runs, which end, and the plans and advance reservations that take over. What it has for a
// job is the least that it has at any time while the job would run, and that can fall only where one of those begins.

// cut is such a beginning.
type cut struct {
	at cluster.Time
	// binds is the latest that a job may end and not be concerned.
	binds cluster.Time
	// why says whose it is.
	why obstacle
	// gathered says that only the idle slots which plans have gathered count.
	gathered bool
}

// timeline is one host as one job sees it.
type timeline struct {
	*fitter
	host   *cluster.Host
	claims []cluster.Claim
	holds  []cluster.Claim
}

// isSimple reports whether what the host has now is all there is to know.
func (f *fitter) isSimple(host *cluster.Host) bool {
	return len(host.Holds)+len(host.Bookings) == 0 && !f.planning && !f.evicting
}

func (f *fitter) timeline(host *cluster.Host) timeline {
	t := timeline{f, host, host.ClaimsAsOf(f.now), host.Holds}
	if len(t.holds) > 0 && !f.planning && t.inOwnReservation() {
		t.holds = nil
	}
	return t
}

// holding is how a plan bears on a job.
type holding uint8

const (
	ignored holding = iota
	// A job of a higher queue may take slots as they come free, but not those that the plan has gathered already.
	gatheredOnly
	binding
)

func (f *fitter) holding(hold *cluster.Claim) holding { return f.holdingOf(hold.Plan, hold.Queue) }

func (f *fitter) holdingOf(plan *cluster.Plan, queue *config.Queue) holding {
	switch {
	case plan == f.own || queue == nil:
		return ignored
	case f.own != nil && plan.Start == cluster.Never && plan.Serial > f.own.Serial:
		// It keeps slots from now on, and so would put off the plans before it.
		return ignored
	case rankOf(queue, false).priority >= f.rank().priority:
		return binding
	case f.planning || f.evicting && slices.Contains(f.queue.Victims, queue):
		return ignored
	}
	return gatheredOnly
}

// outranked counts the queues whose plans do not bind the job.
func (f *fitter) outranked() (queues int) {
	for _, queue := range f.values.State.Config.Queues {
		if queue.Reserves != 0 && rankOf(queue, false).priority < f.rank().priority {
			queues++
		}
	}
	return queues
}

// begins is when a plan's slots must be free. Without a known start they are kept from the first.
func (f *fitter) begins(plan *cluster.Plan) cluster.Time {
	if plan.Start == cluster.Never || f.emptied {
		return f.from
	}
	return max(plan.Start, f.from)
}

// bindsFrom is when a plan begins to concern the job. Plans never rest on each other, so that a job which is new in
// line waits for one round of them at most.
func (f *fitter) bindsFrom(plan *cluster.Plan) cluster.Time {
	if f.queue.Backfill && !f.planning {
		return f.begins(plan)
	}
	return f.from
}

func (t *timeline) cuts(yield func(cut) bool) {
	for i := range t.host.Bookings {
		booked := &t.host.Bookings[i]
		for _, period := range booked.Periods {
			at := max(period.Begin, t.from)
			if period.End > t.from && t.keptOut(booked.Booking, period) && !yield(cut{at: at, binds: at, why: obstacle{kind: booking, booking: booked.Booking}}) {
				return
			}
		}
	}
	for i := range t.holds {
		hold := &t.holds[i]
		c := cut{at: t.begins(hold.Plan), binds: t.bindsFrom(hold.Plan), why: obstacle{kind: planned, plan: hold.Plan}}
		switch t.holding(hold) {
		case ignored:
			continue
		case gatheredOnly:
			c.at, c.gathered = t.from, true
		}
		if !yield(c) {
			return
		}
	}
}

// lasts reports whether a run would still be in the way at a time.
func (t *timeline) lasts(claim *cluster.Claim, at cluster.Time) bool {
	return claim.End > at && !t.emptied && (!t.evicting || !t.evictable(claim, t.host))
}

// holdsAt reports whether a plan takes its share at a cut. Against other plans it never gives that back.
func (t *timeline) holdsAt(hold *cluster.Claim, c cut) bool {
	return t.holding(hold) == binding && t.begins(hold.Plan) <= c.at && (c.why.kind == planned || c.at < hold.End)
}

// unclaimed is the slots that no run would have at a time.
func (t *timeline) unclaimed(at cluster.Time) int {
	slots := t.host.MaxSlots
	for i := len(t.claims) - 1; i >= 0 && t.claims[i].End > at; i-- {
		if claim := &t.claims[i]; t.lasts(claim, at) {
			slots -= claim.Slots
		}
	}
	return slots
}

func (t *timeline) slotsAt(c cut) int {
	slots := t.unclaimed(c.at) - t.bookedAt(c.at)
	for i := range t.holds {
		if hold := &t.holds[i]; t.holdsAt(hold, c) {
			slots -= hold.Slots
		} else if c.gathered && t.holding(hold) == gatheredOnly && t.bindsFrom(hold.Plan) <= c.binds {
			slots -= hold.Gathered
		}
	}
	return slots
}

// gain is how much more of a resource the host has at a time than now, before plans take theirs.
func (t *timeline) gain(resource *resreq.Resource, at cluster.Time) (gain cluster.Amount) {
	ended := 0
	for ; ended < len(t.claims) && (t.claims[ended].End <= at || t.emptied); ended++ {
		gain += t.claims[ended].Reserved(resource)
	}
	if resource.ID == resreq.Mem && ended > 0 && ended == len(t.claims) {
		gain += t.host.Unreserved
	}
	return gain
}

func (t *timeline) gainAt(resource *resreq.Resource, c cut) cluster.Amount {
	gain := t.gain(resource, c.at)
	for i := range t.holds {
		if hold := &t.holds[i]; t.holdsAt(hold, c) {
			gain -= hold.Reserved(resource)
		}
	}
	return gain
}

// slots is how many the job could have until its end, and what keeps it from more.
func (t *timeline) slots() (least int, why obstacle) {
	least, why = t.unclaimed(t.from), obstacle{kind: full}
	end := t.end(t.host)
	for c := range t.cuts {
		if c.binds >= end {
			continue
		}
		if slots := t.slotsAt(c); slots < least {
			least, why = slots, c.why
		}
	}
	return least, why
}

// left is how much of a resource a host has now, beside what the job's earlier terms take.
func (f *fitter) left(host *cluster.Host, resource *resreq.Resource) cluster.Amount {
	return f.on(host).Available(resource) - f.earlier.amount(host, resource)
}

// available is how much of a resource the job could reserve on a host until its end.
func (f *fitter) available(host *cluster.Host, resource *resreq.Resource) cluster.Amount {
	amount := f.left(host, resource)
	if len(host.Holds) == 0 && !f.planning || f.values.Outlook == cluster.Ever || resource.Increasing ||
		resource.ID >= resreq.FirstSite && host.Profile.Pools[resource.ID] != nil {
		return amount
	}
	t := f.timeline(host)
	gain, end := t.gain(resource, f.from), f.end(host)
	for c := range t.cuts {
		if c.binds < end && c.why.plan != nil {
			gain = min(gain, t.gainAt(resource, c))
		}
	}
	return max(amount+gain, 0)
}

// offers appends what the host has for jobs of any length, and returns how many slots it has for the shortest.
func (f *fitter) offers(host *cluster.Host, least int, into front) (front, int) {
	if f.exclusive {
		least = max(least, host.MaxSlots)
	}
	if !f.evicting && (host.MaxSlots-host.UsedSlots < least || host.ExclusiveJobs > 0) || !f.mayUse(host) || f.hostObstacle(host) != noObstacle {
		return into, 0
	}
	mem := f.memory().Resource
	memory := f.on(host).Available(mem)
	if f.isSimple(host) {
		return append(into, point{-memory, -int64(cluster.Never)}), host.MaxSlots - host.UsedSlots
	}
	t := f.timeline(host)
	cuts := slices.AppendSeq(make([]cut, 0, 4), t.cuts)
	slices.SortFunc(cuts, func(a, b cut) int { return cmp.Compare(a.binds, b.binds) })
	slots, left, most := t.unclaimed(f.from), memory, 0
	offer := func(until cluster.Time) {
		if p := (point{-left, -int64(until)}); slots >= least && until > f.from {
			into, most = into.with(p), max(most, slots)
		}
	}
	for _, c := range cuts {
		offer(c.binds)
		if slots = min(slots, t.slotsAt(c)); c.why.plan != nil {
			left = max(0, min(left, memory+t.gainAt(mem, c)))
		}
	}
	offer(cluster.Never)
	return into, most
}

// end is when the job would end on a host.
func (f *fitter) end(host *cluster.Host) cluster.Time { return f.endOf(f.need, host.Profile.CPUFactor) }

func (f *fitter) endOf(n need, speed float64) cluster.Time {
	end := n.runs.After(f.from, speed)
	if b := f.booking; b != nil && !b.Open && b.Active {
		return min(end, b.Periods[0].End)
	}
	return end
}
