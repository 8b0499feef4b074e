package sched

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// followCalendar has the jobs looked at that a window or a reservation may now bear on.
func (s *Scheduler) followCalendar() {
	for _, set := range s.hostSets {
		set.dropBoards()
	}
	for host := range s.state.Hosts() {
		if len(host.Claims) > 0 {
			s.dated.Set(uint(host.Index))
			s.suspending.Set(uint(host.Index))
		}
	}
	s.bookingsEnded = true
}

func (s *Scheduler) takeHost(from *bitset.BitSet) (*cluster.Host, bool) {
	index, found := from.NextSet(0)
	if !found {
		return nil, false
	}
	from.Clear(index)
	return s.state.Host(config.HostIndex(index)), true
}

// enforce holds one host's jobs to the calendar or the load. It reports whether there was anything to look at.
func (s *Scheduler) enforce(journal Journal) bool {
	if host, found := s.takeHost(s.dated); found {
		for _, claim := range slices.Clone(host.Claims) {
			s.keepToCalendar(&claim, host.Index, journal)
		}
		return true
	}
	for host, found := s.takeHost(s.measured); found; host, found = s.takeHost(s.measured) {
		if s.keepToLoad(host, journal) || s.resumeOn(host, keepsItsSlots, journal) {
			return true
		}
	}
	if s.bookingsEnded {
		s.bookingsEnded = false
		for _, b := range s.state.Bookings() {
			if len(b.Periods) == 0 {
				journal.Record(&api.Event{Kind: &api.Event_Booked{Booked: &api.Booked{Booking: b.Booking, Removed: true}}})
			}
		}
		return true
	}
	return false
}

func elementOf(claim *cluster.Claim) *api.Elements {
	return cluster.Of(claim.Job, cluster.Only(claim.Position))
}

func (s *Scheduler) keepToCalendar(claim *cluster.Claim, index config.HostIndex, journal Journal) {
	host := s.state.Host(index)
	if doom, by := s.doomFor(claim, host); doom != nil {
		if !s.isDoomed(claim) {
			journal.Record(&api.Event{By: by, Kind: &api.Event_Doomed{Doomed: &api.Doomed{Elements: elementOf(claim), Doom: doom}}})
		}
		return
	}
	if reservation := s.bookingFor(claim, host); reservation != claim.Run.Reservation && !s.isDoomed(claim) {
		journal.Record(&api.Event{Kind: &api.Event_Attached{Attached: &api.Attached{Elements: elementOf(claim), Reservation: reservation}}})
	}
	if claim.State == api.JobState_RUN && claim.Run.ForcedBy == "" && s.state.Windows(claim.Queue).Run.Closed && !s.isDoomed(claim) {
		suspend(claim, &api.Suspension{Cause: api.Suspension_RUN_WINDOW}, journal)
	}
}

// doomFor ends a run that a system reservation has overtaken, or that has outlived the closed one which it named.
func (s *Scheduler) doomFor(claim *cluster.Claim, host *cluster.Host) (*api.Doom, *api.Actor) {
	start := cluster.Time(claim.Run.StartTime)
	for _, b := range host.Bookings {
		var doom *api.Doom
		switch {
		case b.System && b.Active && !s.state.Config.DrainForSystem && (claim.Run.ForcedBy == "" || start < b.Periods[0].Begin):
			doom = &api.Doom{Reason: api.TermReason_TERM_ADMIN, Detail: "system reservation " + b.Id + " began"}
			if claim.Terms.Rerunnable {
				doom.Reason, doom.Then = api.TermReason_TERM_REQUEUE_ADMIN, api.JobState_PEND
			}
		case !b.Open && b.Id == claim.Terms.Spec.Reservation && b.Id == claim.Run.Reservation && (!b.Active || start < b.Periods[0].Begin) &&
			(claim.Run.ForcedBy == "" || len(b.Periods) == 0):
			doom = &api.Doom{Reason: api.TermReason_TERM_DEADLINE, Detail: "reservation " + b.Id + " ended"}
		default:
			continue
		}
		return doom, &api.Actor{User: b.Creator, Comment: doom.Detail}
	}
	return nil, nil
}

// bookingFor is the reservation that a run uses from now on.
func (s *Scheduler) bookingFor(claim *cluster.Claim, host *cluster.Host) string {
	if b, found := s.state.Booking(claim.Run.Reservation); found && (b.Active || claim.Run.ForcedBy != "") {
		return b.Id
	}
	for _, b := range host.Bookings {
		if !b.Active || !b.Serves(s.state.Config, claim.Terms) {
			continue
		}
		used := 0
		for i := range host.Claims {
			if other := &host.Claims[i]; other.Run.Reservation == b.Id {
				used += other.Slots
			}
		}
		if used < b.Slots {
			return b.Id
		}
	}
	return ""
}

// keepToLoad suspends the least important job for which a host is too busy. One goes with each report of the load, to
// let that show the effect.
func (s *Scheduler) keepToLoad(host *cluster.Host, journal Journal) bool {
	if host.Load == nil || !s.stopsForLoad(host) {
		return false
	}
	running := slices.DeleteFunc(slices.Clone(host.Claims), func(claim cluster.Claim) bool { return claim.State != api.JobState_RUN })
	if len(running) == 1 && host.Load.It > 0 {
		return false
	}
	slices.SortFunc(running, func(a, b cluster.Claim) int { return importance(&b, &a) })
	for _, claim := range running {
		if why := overloaded(s.state, &claim, host); why != nil && claim.Run.ForcedBy == "" && !s.isDoomed(&claim) {
			suspend(&claim, why, journal)
			return true
		}
	}
	return false
}

func (s *Scheduler) stopsForLoad(host *cluster.Host) bool {
	return len(host.Profile.Thresholds) > 0 ||
		slices.ContainsFunc(s.state.Config.Queues, func(q *config.Queue) bool { return len(q.Thresholds)+len(q.StopCondition) > 0 })
}

// importance puts first the run to keep: that of the higher queue, then the older.
func importance(a, b *cluster.Claim) int {
	priority := func(claim *cluster.Claim) int {
		if claim.Queue == nil {
			return 0
		}
		return claim.Queue.Priority
	}
	return cmp.Or(cmp.Compare(priority(b), priority(a)), cmp.Compare(a.Run.Id, b.Run.Id))
}

func overloaded(state *cluster.State, claim *cluster.Claim, host *cluster.Host) *api.Suspension {
	load := &cluster.HostValues{State: state, Host: host, Outlook: cluster.Measured}
	if index := load.BeyondStop(host.Profile.Thresholds); index != nil {
		return &api.Suspension{Cause: api.Suspension_HOST_LOAD, Name: index.Name}
	}
	if claim.Queue == nil {
		return nil
	}
	if index := load.BeyondStop(claim.Queue.Thresholds); index != nil {
		return &api.Suspension{Cause: api.Suspension_QUEUE_LOAD, Name: index.Name}
	}
	if terms := claim.Queue.StopCondition; len(terms) > 0 && allHold(terms, load) {
		return &api.Suspension{Cause: api.Suspension_STOP_CONDITION}
	}
	return nil
}

func allHold(terms []resreq.Term, host resreq.Host) bool {
	return !slices.ContainsFunc(terms, func(term resreq.Term) bool { return term.Judge(host) == resreq.No })
}

func (s *Scheduler) isDoomed(claim *cluster.Claim) bool {
	element, _ := s.state.ElementAt(claim.Job, claim.Position)
	return element.Doom != nil
}

// suspend stops a run, or kills it if its queue's TERMINATE_WHEN says so.
func suspend(claim *cluster.Claim, why *api.Suspension, journal Journal) {
	if reason := terminationFor(claim.Queue, why.Cause); reason != api.TermReason_TERM_UNKNOWN {
		doomed := &api.Doomed{Elements: elementOf(claim), Doom: &api.Doom{Reason: reason, Detail: suspensionDetail(why)}, Suspension: why}
		journal.Record(&api.Event{Kind: &api.Event_Doomed{Doomed: doomed}})
		return
	}
	moved := &api.Moved{Elements: elementOf(claim), From: []api.JobState{claim.State}, To: api.JobState_SSUSP, Suspension: why}
	if claim.State == api.JobState_USUSP {
		moved.To = claim.State
	}
	journal.Record(&api.Event{Kind: &api.Event_Moved{Moved: moved}})
}

func terminationFor(queue *config.Queue, cause api.Suspension_Cause) api.TermReason {
	switch {
	case queue == nil:
	case cause == api.Suspension_PREEMPTED || cause == api.Suspension_RESERVATION:
		if queue.TerminateWhen.Preempt {
			return api.TermReason_TERM_PREEMPT
		}
	case cause == api.Suspension_RUN_WINDOW:
		if queue.TerminateWhen.Window {
			return api.TermReason_TERM_WINDOW
		}
	case queue.TerminateWhen.Load:
		return api.TermReason_TERM_LOAD
	}
	return api.TermReason_TERM_UNKNOWN
}
