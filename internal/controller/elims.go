package controller

import (
	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// reassignElims follows a host's coming or going, which may move the duty to report what it shares.
func (t *turn) reassignElims(name string) {
	t.assignElims(name)
	host, found := t.state.HostNamed(name)
	if !found {
		return
	}
	for _, pool := range host.Profile.Pools {
		// Of the other hosts, only the first that is up can have gained or lost it.
		for _, index := range pool.Reporters {
			if other := t.state.Host(index); other != host && other.Load != nil {
				t.assignElims(other.Name)
				break
			}
		}
	}
}

// assignElims tells a host what its elims are to report, if that has changed.
func (t *turn) assignElims(name string) {
	if s := t.sessions[name]; s != nil {
		if duty := elimDuty(t.state, name); !duty.EqualVT(s.elimDuty) {
			s.elimDuty, t.messageFor(name).ElimDuty = duty, duty
		}
	}
}

func elimDuty(state *cluster.State, name string) *api.ElimDuty {
	duty := new(api.ElimDuty)
	host, found := state.HostNamed(name)
	if !found {
		return duty
	}
	for _, r := range state.Config.Catalog.All() {
		_, own := host.Profile.Values[r.ID]
		if pool := host.Profile.Pools[r.ID]; r.Interval > 0 && (own || pool != nil && state.Reporter(pool) == host) {
			duty.Resources = append(duty.Resources, resourceRecord(state.Config, r))
		}
	}
	params := state.Config.Elims
	duty.Master, duty.Arguments = state.Config.Master() == host.Host, params.Arguments
	duty.AbortValue, duty.BlockSeconds = int32(params.AbortValue), int64(params.BlockTime.Seconds())
	if params.Restarts != config.NoLimit {
		duty.Restarts = new(uint32(params.Restarts))
	}
	return duty
}
