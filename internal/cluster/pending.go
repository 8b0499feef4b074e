package cluster

import (
	"github.com/tidwall/btree"

	"basalt/internal/lsf/config"
)

// PendingCounter is a tally of the waiting jobs that a MAX_PEND_JOBS or MAX_PEND_SLOTS covers.
type PendingCounter struct {
	config.PendingCounter
	Account Account
}

func pendingCounters(c *config.Config, who config.Consumer) (counters []PendingCounter) {
	for _, counter := range c.PendingCountersOf(who) {
		counters = append(counters, PendingCounter{counter, Account{byPendingLimit, counter.Owner + "\x00" + counter.User}})
	}
	return counters
}

func (s *State) chargePending(element Element, n int) {
	if !element.State.Waiting() {
		return
	}
	for _, counter := range s.Consumer(element.Terms).Pending {
		s.charge(counter.Account, element, n)
	}
}

// recountPending follows a change of configuration, which may have moved users between groups.
func (s *State) recountPending() {
	s.accounts[byPendingLimit] = btree.NewMap[string, *accountRecord](treeDegree)
	for job := range s.Jobs() {
		for span, element := range s.Elements(job.ID(), job.Array.All()) {
			s.chargePending(element, span.Len())
		}
	}
}
