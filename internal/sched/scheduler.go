// Package sched decides whether a job is accepted, when and where it starts, and why it waits. It has no clock,
// I/O or randomness, and acts only by proposing events. All that a Scheduler holds follows from the state, so a new
// leader builds one afresh.
package sched

import (
	"slices"

	"github.com/bits-and-blooms/bitset"
	"github.com/tidwall/btree"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

// Scheduler follows one State as it changes. A pass costs what has changed, not what is queued.
type Scheduler struct {
	state *cluster.State
	now   cluster.Time

	waiting    map[lsf.JobID]*waitingJob
	ready      cluster.SpanMap[struct{}]       // pending elements whose dependency is met
	probes     map[lsf.JobID]map[string]*probe // by parent, then by question
	orphans    []cluster.ElementChange
	beginnings *btree.BTreeG[beginning]

	classes     map[string]*class
	active      *btree.BTreeG[*class] // those with a job to try
	hostSets    map[string]*hostSet
	blockedSets []*hostSet

	open, freed *bitset.BitSet // hosts with a free slot, and those that just gained something
	ranking     ranking
	ranked      *class // whose ranking it is, while only that class's starts have changed hosts
}

type beginning struct {
	time cluster.Time
	job  lsf.JobID
}

func (a beginning) before(b beginning) bool {
	return a.time < b.time || a.time == b.time && a.job < b.job
}

// New returns a scheduler for a state that has a configuration.
func New(state *cluster.State, now cluster.Time) *Scheduler {
	s := &Scheduler{state: state, now: now}
	s.rebuild()
	return s
}

func (s *Scheduler) rebuild() {
	hosts := uint(len(s.state.Config.Hosts))
	*s = Scheduler{
		state:      s.state,
		now:        s.now,
		waiting:    make(map[lsf.JobID]*waitingJob),
		ready:      cluster.NewSpanMap[struct{}](),
		probes:     make(map[lsf.JobID]map[string]*probe),
		beginnings: btree.NewBTreeGOptions(beginning.before, btree.Options{NoLocks: true}),
		classes:    make(map[string]*class),
		active:     btree.NewBTreeGOptions((*class).before, btree.Options{NoLocks: true}),
		hostSets:   make(map[string]*hostSet),
		open:       bitset.New(hosts),
		freed:      bitset.New(hosts),
	}
	for host := range s.state.Hosts() {
		s.noteOpen(host)
	}
	for job := range s.state.Jobs() {
		s.refresh(job, job.Array.All())
	}
}

func (s *Scheduler) noteOpen(host *cluster.Host) {
	s.open.SetTo(uint(host.Index), host.Status() == api.HostRecord_ok)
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

// Run starts whatever can start. It reports whether it had to stop with work left.
func (s *Scheduler) Run(journal Journal, now cluster.Time) (more bool) {
	s.now, s.ranked = now, nil
	for {
		s.follow(journal.Changes())
		c, hasClass := s.active.Min()
		switch {
		case len(s.orphans) == 0 && (!hasClass || s.open.None()):
			return false
		case journal.Full():
			return true
		case len(s.orphans) > 0:
			s.killOrphan(journal)
		default:
			s.try(c, journal)
		}
	}
}

// NextBeginning is the earliest -b time still to come, or zero.
func (s *Scheduler) NextBeginning() cluster.Time {
	next, _ := s.beginnings.Min()
	return next.time
}

// Awaited reports whether a waiting job depends on this one.
func (s *Scheduler) Awaited(job lsf.JobID) bool { return len(s.probes[job]) > 0 }

func (s *Scheduler) follow(changes cluster.Changes) {
	if changes.Reconfigured {
		s.rebuild()
		return
	}
	s.followHosts(changes)
	s.followElements(changes.Elements)
	for next := s.NextBeginning(); next != 0 && next <= s.now; next = s.NextBeginning() {
		begun, _ := s.beginnings.PopMin()
		job, _ := s.state.Job(begun.job)
		s.reconsider(s.waiting[begun.job], job)
	}
}

// try starts the next element of the class's next job, or finds how much of the class is blocked.
func (s *Scheduler) try(c *class, journal Journal) {
	w := c.next
	f := newFitter(s.state, c.demand, w.need, cluster.Now)
	if s.ranked != c {
		// The ranking serves the whole class, so it leaves out only the hosts that no memory figure would suit.
		able := newFitter(s.state, c.demand, memoryNeed{}, cluster.Now).withRoom(s.members(s.open, c.hosts))
		s.ranking.rank(f, slices.AppendSeq(s.ranking.hosts[:0], able))
		s.ranked = c
	}
	parts := f.place(s.ranking.hosts)
	if parts == nil {
		s.block(c, f.ceiling(s.ranking.hosts))
		return
	}
	job, _ := s.state.Job(w.id)
	ready, _, _ := s.ready.First(w.id, job.Array.All())
	run := &api.Run{
		Id: uint64(s.state.NextRunID()), StartTime: int64(s.now),
		Shares: f.shares(parts), EffectiveRequirement: w.requirement,
	}
	started := &api.Started{Job: job.Id, Position: uint32(ready.From), Run: run}
	journal.Record(&api.Event{Kind: &api.Event_Started{Started: started}})
	for _, p := range parts {
		s.ranking.rerank(f, p.host, s.state.Host(p.host.Index))
	}
}

// ceiling is the least memory rank that is sure not to fit, given that this job does not.
func (f *fitter) ceiling(hosts []*cluster.Host) cluster.Amount {
	ceiling := f.need.rank()
	if f.need = (memoryNeed{}); ceiling == 0 || f.place(hosts) == nil {
		return 0
	}
	if f.memoryPer == resreq.PerJob {
		return ceiling
	}
	var most cluster.Amount
	for _, host := range hosts {
		most = max(most, f.on(host).Available(f.memory().Resource))
	}
	return min(ceiling, most+1)
}

func (s *Scheduler) killOrphan(journal Journal) {
	orphan := s.orphans[0]
	s.orphans = s.orphans[1:]
	journal.Record(&api.Event{Kind: &api.Event_Moved{Moved: &api.Moved{
		Elements: orphan.Span.Of(orphan.Job),
		From:     []api.JobState{api.JobState_PEND, api.JobState_PSUSP},
		To:       api.JobState_EXIT,
		Outcome:  &api.Outcome{FinishTime: int64(s.now), Reason: api.TermReason_TERM_ORPHAN_SYSTEM},
	}}})
}
