package cluster

import (
	"slices"

	"github.com/tidwall/btree"

	"basalt/api"
	"basalt/internal/lsf/config"
)

// adopt moves the hosts, and all that is counted of runs and plans, to a new configuration.
func (s *State) adopt(next *config.Config) {
	loads := make(map[string]*api.Load)
	for host := range s.Hosts() {
		loads[host.Name] = host.Load
	}
	s.Config = next
	s.resetTallies()
	s.recountPending()
	for _, configured := range next.Hosts {
		host := &Host{Host: configured, Closure: s.Restriction(api.Restriction_HOST_CLOSED, configured.Name), generation: s.generation}
		s.describe(host, s.Facts(host.Name))
		s.hosts.set(host)
	}
	for host := range s.Hosts() {
		s.changeHost(host, HostFreed, func(host *Host) { host.Load = loads[host.Name] })
	}
	for run := range s.runs.all {
		element, _ := s.ElementAt(run.Job, run.Position)
		s.allocate(run.Job, run.Position, element, +1)
		s.chargeProgress(run, element, +1)
		s.cover(run.Host, run.covered)
	}
	for _, plan := range s.plans {
		s.hold(plan, +1, nil)
	}
	s.readCalendar()
}

func (s *State) resetTallies() {
	s.hosts, s.pools, s.promised = hostTable{}, nil, nil
	s.consumers, s.counters = &consumerCache{byKey: make(map[consumerKey]*Consumer)}, btree.NewMap[CounterKey, *counterRecord](treeDegree)
	s.falls = newTree(fall.less)
	s.limitPlaces = make(map[*config.Limit]int)
	for i, limit := range s.Config.Limits {
		s.limitPlaces[limit] = i
	}
	s.guarantees = nil
	for _, pool := range s.Config.GuaranteePools {
		s.guarantees = append(s.guarantees, PoolUse{Used: make([]float64, len(pool.Guarantees))})
	}
	past := slices.Collect(s.pastShares)
	s.shares = btree.NewMap[ShareKey, *shareRecord](treeDegree)
	for _, usage := range past {
		s.restoreShare(usage)
	}
}
