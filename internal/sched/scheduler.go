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

	lanes    map[lsf.JobID][]*lane
	lastLane lsf.JobID
	ready    cluster.SpanMap[struct{}]       // by lane: the elements that wait only for resources
	probes   map[lsf.JobID]map[string]*probe // by parent, then by question
	hopeless []hopeless
	alarms   *btree.BTreeG[alarm]

	classes      map[string]*class
	active       *btree.BTreeG[*class] // those with a job to try
	hostSets     map[string]*hostSet
	blockedSets  []*hostSet
	groupBlocked map[*class]struct{} // those whose job group is full

	open, freed *bitset.BitSet // hosts with a free slot, and those that just gained something
	ranking     ranking
	ranked      *class // whose ranking it is, while only that class's starts have changed hosts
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
		state:        s.state,
		now:          s.now,
		lanes:        make(map[lsf.JobID][]*lane),
		groupBlocked: make(map[*class]struct{}),
		ready:        cluster.NewSpanMap[struct{}](),
		probes:       make(map[lsf.JobID]map[string]*probe),
		alarms:       btree.NewBTreeGOptions(alarm.before, btree.Options{NoLocks: true}),
		classes:      make(map[string]*class),
		active:       btree.NewBTreeGOptions((*class).before, btree.Options{NoLocks: true}),
		hostSets:     make(map[string]*hostSet),
		open:         bitset.New(hosts),
		freed:        bitset.New(hosts),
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
		case len(s.hopeless) == 0 && (!hasClass || s.open.None()):
			return false
		case journal.Full():
			return true
		case len(s.hopeless) > 0:
			s.endHopeless(journal)
		default:
			s.try(c, journal)
		}
	}
}

// NextAlarm is when time alone next changes something, or zero.
func (s *Scheduler) NextAlarm() cluster.Time {
	next, _ := s.alarms.Min()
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
	if changes.GroupFreed {
		s.wakeGroups()
	}
}

// try starts the next element of the class's next job, or finds how much of the class is blocked.
func (s *Scheduler) try(c *class, journal Journal) {
	if c.group != "" && s.state.GroupIsFull(c.group) {
		s.groupBlocked[c], c.ceiling = struct{}{}, 0
		s.advance(c)
		return
	}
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
	job, _ := s.state.Job(lsf.JobID(w.terms.Id))
	ready, _, _ := s.ready.First(w.serial, job.Array.All())
	started := &api.Started{Job: job.Id, Position: uint32(ready.From), Run: f.run(parts, w.requirement, s.now)}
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

func (s *Scheduler) endHopeless(journal Journal) {
	next := s.hopeless[0]
	s.hopeless = s.hopeless[1:]
	journal.Record(&api.Event{Kind: &api.Event_Moved{Moved: &api.Moved{
		Elements: cluster.Of(next.Job, next.Span),
		From:     []api.JobState{api.JobState_PEND, api.JobState_PSUSP},
		To:       api.JobState_EXIT,
		Outcome:  &api.Outcome{FinishTime: int64(s.now), Reason: next.reason},
	}}})
}
