// Package cluster is the state of a cluster and the events that change it. It has no clock, I/O or randomness:
// the same events always give the same state.
//
// A State is changed by one goroutine. Fork takes constant time and shares all records, which are copied before
// their first change, so a fork that nobody changes is a view that any number of goroutines may read.
//
// What agents report in passing (load, usage, being connected) is in the State but in no event and no snapshot.
package cluster

import (
	"time"

	"github.com/tidwall/btree"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// Time is milliseconds since the epoch.
type Time int64

// Add returns a later time.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// generation marks the records that one State may change in place.
type generation *struct{ _ byte }

func newGeneration() generation { return new(struct{ _ byte }) }

// State is everything that a controller knows.
type State struct {
	// Config is nil until the first Configured event.
	Config *config.Config
	// LastEntry names the last log entry applied.
	LastEntry *api.EntryName

	configured *api.Configured
	lastJob    lsf.JobID
	lastRun    RunID

	jobs         *btree.Map[lsf.JobID, *Job]
	elements     SpanMap[Element]
	blobs        *btree.Map[string, blobUse]
	facts        *btree.Map[string, *api.HostFacts]
	receipts     *btree.Map[string, *api.Receipt]
	groups       *btree.Map[string, *api.JobGroup]
	restrictions *btree.Map[string, *api.Restriction]
	addresses    *btree.Map[string, string] // of the agents that are connected

	// The rest follows from the above.
	submissions *btree.Map[string, lsf.JobID]
	names       *btree.BTreeG[namedJob]
	finished    *btree.BTreeG[finishedJob]
	accounts    *btree.BTreeG[*accountRecord]
	runs        *btree.BTreeG[*ActiveRun]
	hosts       *btree.Map[config.HostIndex, *Host]
	pools       map[*config.Pool]Amount // reserved; replaced, never changed

	generation  generation
	changes     Changes
	transitions []Transition
	applying    *api.Event
}

// New returns the state of a cluster to which nothing has happened.
func New() *State {
	return &State{
		jobs:         btree.NewMap[lsf.JobID, *Job](treeDegree),
		elements:     NewSpanMap[Element](),
		blobs:        btree.NewMap[string, blobUse](treeDegree),
		facts:        btree.NewMap[string, *api.HostFacts](treeDegree),
		receipts:     btree.NewMap[string, *api.Receipt](treeDegree),
		submissions:  btree.NewMap[string, lsf.JobID](treeDegree),
		names:        newTree(namedJob.less),
		finished:     newTree(finishedJob.less),
		accounts:     newTree((*accountRecord).less),
		groups:       btree.NewMap[string, *api.JobGroup](treeDegree),
		restrictions: btree.NewMap[string, *api.Restriction](treeDegree),
		addresses:    btree.NewMap[string, string](treeDegree),
		runs:         newTree((*ActiveRun).less),
		hosts:        btree.NewMap[config.HostIndex, *Host](treeDegree),
		generation:   newGeneration(),
	}
}

// Fork returns an equal state that shares no future with this one. Only one goroutine at a time may fork a State,
// but others may read it meanwhile. The transitions not yet taken pass to the fork.
func (s *State) Fork() *State {
	s.generation = newGeneration()
	return &State{
		Config:       s.Config,
		LastEntry:    s.LastEntry,
		configured:   s.configured,
		lastJob:      s.lastJob,
		lastRun:      s.lastRun,
		jobs:         s.jobs.Copy(),
		elements:     s.elements.fork(),
		blobs:        s.blobs.Copy(),
		facts:        s.facts.Copy(),
		receipts:     s.receipts.Copy(),
		submissions:  s.submissions.Copy(),
		names:        s.names.Copy(),
		finished:     s.finished.Copy(),
		accounts:     s.accounts.Copy(),
		groups:       s.groups.Copy(),
		restrictions: s.restrictions.Copy(),
		addresses:    s.addresses.Copy(),
		transitions:  s.TakeTransitions(),
		runs:         s.runs.Copy(),
		hosts:        s.hosts.Copy(),
		pools:        s.pools,
		generation:   newGeneration(),
	}
}

// Changes is what has happened to a State, for those who keep indexes over it.
type Changes struct {
	Elements   []ElementChange
	Hosts      []HostChange
	Pools      []*config.Pool // that have more left
	GroupFreed bool           // a job group has fewer started jobs
	// Reconfigured says that rules have changed which may bear on any job.
	Reconfigured bool
}

// nearby is the largest gap that a change is stretched over, so that one to every second element is still one.
const nearby = 16

func (c *Changes) add(job lsf.JobID, span Span) {
	if n := len(c.Elements); n > 0 {
		if last := &c.Elements[n-1]; last.Job == job && span.From >= last.Span.From && span.From <= last.Span.To+nearby {
			last.Span.To = max(last.Span.To, span.To)
			return
		}
	}
	c.Elements = append(c.Elements, ElementChange{job, span})
}

// ElementChange names elements whose condition may have changed.
type ElementChange struct {
	Job  lsf.JobID
	Span Span
}

// HostChange names a host that has changed.
type HostChange struct {
	Host config.HostIndex
	Kind HostChangeKind
}

// HostChangeKind says how far a change to a host reaches.
type HostChangeKind uint8

// Each kind includes the one before.
const (
	HostFilled    HostChangeKind = iota // it has less to offer
	HostFreed                           // it may have more
	HostDescribed                       // its static resources may differ
)

// TakeChanges returns the changes since the last call, or since the fork.
func (s *State) TakeChanges() Changes {
	changes := s.changes
	s.changes = Changes{}
	return changes
}

// Transition is one change to like elements, for history.
type Transition struct {
	Job       lsf.JobID
	Array     Array
	Span      Span
	Old, Next Element // Old has no state at submission
	Event     *api.Event
}

// TakeTransitions returns every transition since the last call, in order.
func (s *State) TakeTransitions() []Transition {
	transitions := s.transitions
	s.transitions = nil
	return transitions
}

// Receipt finds the answer to a request that has been carried out.
func (s *State) Receipt(requestKey []byte) (*api.Receipt, bool) {
	return s.receipts.Get(string(requestKey))
}

// HasReceiptsBefore reports whether a ReceiptsExpired event would change anything.
func (s *State) HasReceiptsBefore(t Time) bool { return len(s.receiptsBefore(t)) > 0 }

func (s *State) receiptsBefore(t Time) []string {
	var keys []string
	for key, receipt := range s.receipts.Scan {
		if Time(receipt.Time) < t {
			keys = append(keys, key)
		}
	}
	return keys
}
