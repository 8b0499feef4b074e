// Package sched decides whether a job is accepted, when and where it starts, and why it waits. It has no clock,
// I/O or randomness, and acts only by proposing events and plans. All that a Scheduler holds follows from the state,
// so a new leader builds one afresh.
package sched

import (
	"slices"

	"github.com/bits-and-blooms/bitset"
	"github.com/tidwall/btree"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// Scheduler follows one State as it changes. A pass costs what has changed, not what is queued.
type Scheduler struct {
	state *cluster.State
	now   cluster.Time

	lanes    map[lsf.JobID][]*lane
	lastLane lsf.JobID
	ready    cluster.SpanMap[struct{}]       // by lane: the elements that wait only for resources
	probes   map[lsf.JobID]map[string]*probe // by parent, then by question
	hopeless []hopeless
	alarms   *btree.BTreeG[alarm]

	tiers       []*tier // in order
	accounts    map[cluster.ShareKey]*account
	sharesDue   cluster.Time
	woken       []*shape
	scratch     fitter
	limited     limited
	borrowers   map[*shape]struct{} // those that fell asleep in this pass and may fit on a loan
	fillWaiters map[*shape]struct{}
	pools       [][]float64 // what guaranteesEased last saw
	planner     planner

	hostSets     map[string]*hostSet
	hostSetsKept int
	edits        editLog
	open, gained *bitset.BitSet // hosts with a free slot, and those that just gained something
	// Hosts whose jobs are to be held to the calendar, held to the load, and resumed if they can be.
	dated, measured, suspending *bitset.BitSet
	// Hosts that have suspended jobs, and those of them whose pools have gained something.
	stopped, reclaiming *bitset.BitSet
	bookingsEnded       bool
}

// New returns a scheduler for a state that has a configuration.
func New(state *cluster.State, now cluster.Time) *Scheduler {
	s := &Scheduler{state: state, now: now}
	s.rebuild()
	return s
}

func (s *Scheduler) rebuild() {
	s.state.Advance(s.now)
	hosts := func() *bitset.BitSet { return bitset.New(uint(len(s.state.Config.Hosts))) }
	*s = Scheduler{
		state:       s.state,
		now:         s.now,
		lanes:       make(map[lsf.JobID][]*lane),
		ready:       cluster.NewSpanMap[struct{}](),
		probes:      make(map[lsf.JobID]map[string]*probe),
		alarms:      btree.NewBTreeGOptions(alarm.before, btree.Options{NoLocks: true}),
		accounts:    make(map[cluster.ShareKey]*account),
		limited:     make(limited),
		fillWaiters: make(map[*shape]struct{}),
		borrowers:   make(map[*shape]struct{}),
		planner:     newPlanner(hosts()),
		edits:       editLog{latest: make([]*cluster.Host, len(s.state.Config.Hosts)), last: make([]int, len(s.state.Config.Hosts))},
		hostSets:    make(map[string]*hostSet),
		open:        hosts(), gained: hosts(), dated: hosts(), measured: hosts(), suspending: hosts(),
		stopped: hosts(), reclaiming: hosts(),
	}
	for host := range s.state.Hosts() {
		s.noteHost(host)
	}
	for job := range s.state.Jobs() {
		s.refresh(job, job.Array.All())
	}
	s.followCalendar()
	s.adoptPlans()
}

// Journal is how the scheduler acts.
type Journal interface {
	// Record applies an event to the state.
	Record(*api.Event)
	// Changes returns what has happened to the state since the last call.
	Changes() cluster.Changes
	// Full reports whether the turn should end.
	Full() bool
}

// Run starts, suspends, resumes and ends whatever the policies call for. It reports whether it had to stop, perhaps
// with work left.
func (s *Scheduler) Run(journal Journal, now cluster.Time) (more bool) {
	s.state.Advance(now)
	s.now = s.state.Now()
	s.catchUp(journal)
	s.beginPlanning()
	for {
		if journal.Full() {
			return true
		}
		if !s.step(journal) {
			return false
		}
		s.catchUp(journal)
	}
}

// step does the most urgent thing, and reports whether there was one.
func (s *Scheduler) step(journal Journal) bool {
	if s.endHopeless(journal) || s.enforce(journal) || s.reclaim(journal) || s.reviewPlan(journal) {
		return true
	}
	next := s.next()
	if s.planBefore(next, journal) {
		return true
	}
	if next != nil {
		s.try(next, journal)
		return true
	}
	return s.lendToPlanned(journal) || s.lend() || s.resume(journal) || s.gather()
}

// NextAlarm is when time alone next changes something, or zero.
func (s *Scheduler) NextAlarm() cluster.Time {
	next := min(s.state.NextChange(), s.nextPlanAlarm())
	if first, found := s.alarms.Min(); found {
		next = min(next, first.time)
	}
	if next == cluster.Never {
		return 0
	}
	return next
}

// Awaited reports whether a waiting job depends on this one.
func (s *Scheduler) Awaited(job lsf.JobID) bool { return len(s.probes[job]) > 0 }

// catchUp follows the changes, and then what is let go by the plans that they have ended.
func (s *Scheduler) catchUp(journal Journal) {
	plans := len(s.state.Plans())
	if s.follow(journal.Changes()); len(s.state.Plans()) < plans {
		s.catchUp(journal)
	}
}

func (s *Scheduler) follow(changes cluster.Changes) {
	if changes.Reconfigured {
		s.rebuild()
		return
	}
	if changes.Calendar {
		s.followCalendar()
	}
	if changes.Calendar || changes.QueueStopped {
		for _, held := range s.planner.plans {
			held.unsure = true
		}
	}
	for _, index := range changes.Measured {
		s.measured.Set(uint(index))
	}
	s.followHosts(changes)
	s.followElements(changes.Elements)
	if changes.Booked {
		s.followBookings()
	}
	s.followShares(changes.Shares)
	for _, key := range changes.Counters {
		s.release(key)
	}
	if len(changes.Counters) > 0 {
		s.planner.released()
	}
	if changes.GroupFreed {
		s.release(onGroups)
	}
}

func (s *Scheduler) fitterFor(e *entry) *fitter {
	f := s.fitter(e.class.shape, e.need)
	f.counters = slices.Concat(e.class.gate().counters, e.class.counters)
	if e.lane.plan != nil {
		f.own = e.lane.plan.Plan
	}
	return f
}

// try starts the next element of an entry, or finds out how much of the line is blocked with it.
func (s *Scheduler) try(e *entry, journal Journal) {
	f := s.fitterFor(e)
	if s.heldBack(e, f) {
		return
	}
	if parts := s.fits(e.class.shape, f); parts != nil {
		s.start(e, f, parts, journal)
	} else {
		s.blame(e, f)
	}
}

func (s *Scheduler) start(e *entry, f *fitter, parts []part, journal Journal) {
	run := f.run(parts, e.requirement, s.now)
	if n := len(e.class.accounts); n > 0 {
		run.ShareAccount = e.class.accounts[n-1].Path
	}
	if f.evicting {
		s.evict(f, parts, e.lane.job, journal)
	}
	if e.lane.plan != nil {
		s.dropPlan(e.lane.plan)
	}
	s.planner.earn(creditPerStart)
	started := &api.Started{Job: uint64(e.lane.job), Position: uint32(s.firstReady(e.lane)), Run: run}
	journal.Record(&api.Event{Kind: &api.Event_Started{Started: started}})
}

func (s *Scheduler) endHopeless(journal Journal) bool {
	if len(s.hopeless) == 0 {
		return false
	}
	next := s.hopeless[0]
	s.hopeless = s.hopeless[1:]
	journal.Record(&api.Event{Kind: &api.Event_Moved{Moved: &api.Moved{
		Elements: cluster.Of(next.Job, next.Span),
		From:     []api.JobState{api.JobState_PEND, api.JobState_PSUSP},
		To:       api.JobState_EXIT,
		Outcome:  &api.Outcome{FinishTime: int64(s.now), Reason: next.reason},
	}}})
	return true
}
