package cluster

import (
	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// Changes is what has happened to a State, for those who keep indexes over it.
type Changes struct {
	Elements   []ElementChange
	Hosts      []HostChange
	Pools      []*config.Pool     // that have more left
	GroupFreed bool               // a job group has fewer started jobs
	Measured   []config.HostIndex // have reported their load
	Counters   []CounterKey       // have less in use
	Shares     []ShareKey         // have another priority
	// Eased says that something other than a host's capacity may no longer hold jobs back.
	Eased bool
	// QueueStopped says that a queue was made inactive.
	QueueStopped bool
	// Calendar says that a window or an advance reservation may have opened or closed, and Booked that one was edited.
	Calendar, Booked bool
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
	HostHeld                            // a plan has been promised some of it
	HostReleased                        // a plan has let go of it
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
