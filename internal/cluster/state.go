// Package cluster is the state of a cluster and the events that change it. It has no clock, I/O or randomness:
// the same events always give the same state.
//
// A State is changed by one goroutine. Fork takes constant time and shares all records, which are copied before
// their first change, so a fork that nobody changes is a view that any number of goroutines may read.
//
// What agents report in passing (load, usage, being connected) is in the State but in no event and no snapshot. So are
// the scheduler's plans, and how the time windows stand.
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

// TimeOf converts from the standard library's time.
func TimeOf(t time.Time) Time { return Time(t.UnixMilli()) }

// In converts to the standard library's time.
func (t Time) In(zone *time.Location) time.Time { return time.UnixMilli(int64(t)).In(zone) }

// generation marks the records that one State may change in place.
type generation *struct{ _ byte }

func newGeneration() generation { return new(struct{ _ byte }) }

// State is everything that a controller knows.
type State struct {
	// Config is nil until the first Configured event.
	Config *config.Config
	// LastEntry names the last log entry applied.
	LastEntry *api.EntryName
	// Zone is the local time of windows and recurring reservations. Set it before the first event.
	Zone *time.Location

	configured  *api.Configured
	lastJob     lsf.JobID
	lastRun     RunID
	lastBooking uint64
	now         Time

	jobs         *btree.Map[lsf.JobID, *Job]
	elements     SpanMap[Element]
	blobs        *btree.Map[string, blobUse]
	facts        *btree.Map[string, *api.HostFacts]
	receipts     *btree.Map[string, *api.Receipt]
	groups       *btree.Map[string, *api.JobGroup]
	restrictions *btree.Map[string, *api.Restriction]
	addresses    *btree.Map[string, string] // of the agents that are connected
	shares       *btree.Map[ShareKey, *shareRecord]
	bookings     []*Booking // replaced, never changed
	plans        []*Plan    // likewise

	// The rest follows from the above.
	submissions          *btree.Map[string, lsf.JobID]
	names                *btree.BTreeG[namedJob]
	finished             *btree.BTreeG[finishedJob]
	accounts             [accountKinds]*btree.Map[string, *accountRecord]
	runs                 runTable
	falls                *btree.BTreeG[fall]
	hosts                hostTable
	pools                map[*config.Pool]Amount // reserved; replaced, never changed
	promised             map[*config.Pool]Amount // likewise, to plans
	counters             *btree.Map[CounterKey, *counterRecord]
	limitPlaces          map[*config.Limit]int
	consumers            *consumerCache
	calendar             calendar
	guarantees           []PoolUse // for each of Config.GuaranteePools
	guaranteesGeneration generation

	generation  generation
	changes     Changes
	transitions []Transition
	applying    *api.Event
}

// New returns the state of a cluster to which nothing has happened.
func New() *State {
	s := &State{
		Zone:         time.Local,
		shares:       btree.NewMap[ShareKey, *shareRecord](treeDegree),
		counters:     btree.NewMap[CounterKey, *counterRecord](treeDegree),
		jobs:         btree.NewMap[lsf.JobID, *Job](treeDegree),
		elements:     NewSpanMap[Element](),
		blobs:        btree.NewMap[string, blobUse](treeDegree),
		facts:        btree.NewMap[string, *api.HostFacts](treeDegree),
		receipts:     btree.NewMap[string, *api.Receipt](treeDegree),
		submissions:  btree.NewMap[string, lsf.JobID](treeDegree),
		names:        newTree(namedJob.less),
		finished:     newTree(finishedJob.less),
		groups:       btree.NewMap[string, *api.JobGroup](treeDegree),
		restrictions: btree.NewMap[string, *api.Restriction](treeDegree),
		addresses:    btree.NewMap[string, string](treeDegree),
		falls:        newTree(fall.less),
		runs:         newRunTable(),
		generation:   newGeneration(),
	}
	for kind := range s.accounts {
		s.accounts[kind] = btree.NewMap[string, *accountRecord](treeDegree)
	}
	return s
}

// Fork returns an equal state that shares no future with this one. Only one goroutine at a time may fork a State,
// but others may read it meanwhile. The transitions not yet taken pass to the fork.
func (s *State) Fork() *State {
	s.generation = newGeneration()
	fork := &State{
		Zone:         s.Zone,
		now:          s.now,
		lastBooking:  s.lastBooking,
		shares:       s.shares.Copy(),
		bookings:     s.bookings,
		plans:        s.plans,
		promised:     s.promised,
		counters:     s.counters.Copy(),
		limitPlaces:  s.limitPlaces,
		consumers:    s.consumers,
		calendar:     s.calendar,
		guarantees:   s.guarantees,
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
		groups:       s.groups.Copy(),
		restrictions: s.restrictions.Copy(),
		addresses:    s.addresses.Copy(),
		transitions:  s.TakeTransitions(),
		falls:        s.falls.Copy(),
		runs:         runTable{s.runs.tree.Copy()},
		hosts:        s.hosts,
		pools:        s.pools,
		generation:   newGeneration(),
	}
	for kind, accounts := range s.accounts {
		fork.accounts[kind] = accounts.Copy()
	}
	return fork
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
