package cluster

import (
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// Reporter is the host whose elim speaks for a pool: the first of its reporters that is up, or nil.
func (s *State) Reporter(pool *config.Pool) *Host {
	for _, index := range pool.Reporters {
		if host := s.Host(index); host.Load != nil {
			return host
		}
	}
	return nil
}

// SiteValue is what a host, or the pool that it shares, has of a site's resource before reservations. A host may
// have a resource whose value is not known.
func (s *State) SiteValue(host *Host, r *resreq.Resource) (value resreq.Value, has bool) {
	value, has = host.Profile.Values[r.ID]
	if pool := host.Profile.Pools[r.ID]; pool != nil {
		value, has, host = pool.Value, true, s.Reporter(pool)
	}
	if !has || r.Interval == 0 || host == nil {
		return value, has
	}
	reported := host.Load.GetExternal()
	i, found := slices.BinarySearchFunc(reported, r.Name, func(v *api.ExternalValue, name string) int { return strings.Compare(v.Name, name) })
	if found {
		value = resreq.Value{Defined: true, Min: reported[i].Number, Max: reported[i].Number, Text: reported[i].Text}
	}
	return value, true
}

// noteReported has the pools looked at again whose values a host's new load may change.
func (s *State) noteReported(host *Host, load *api.Load) {
	if slices.EqualFunc(host.Load.GetExternal(), load.GetExternal(), (*api.ExternalValue).EqualVT) {
		return
	}
	for _, pool := range s.Config.Pools {
		if pool.Reporters != nil && host.Profile.Pools[pool.Resource.ID] == pool && !slices.Contains(s.changes.Pools, pool) {
			s.changes.Pools = append(s.changes.Pools, pool)
		}
	}
}
