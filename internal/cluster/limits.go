package cluster

import (
	"slices"

	"basalt/api"
	"basalt/internal/lsf/config"
)

// LimitUse is what started jobs, and those with a planned start, hold under a counter.
type LimitUse struct {
	Slots, Jobs int
	// Amounts has one for each of the limit's Resources, or is nil.
	Amounts []Amount
}

// Amount is the use of the limit's resource at an index.
func (u LimitUse) Amount(i int) Amount {
	if u.Amounts == nil {
		return 0
	}
	return u.Amounts[i]
}

func (u *LimitUse) add(limit *config.Limit, share *api.Share, sign int) {
	u.Slots += sign * int(share.Slots)
	if u.Amounts == nil && len(limit.Resources) > 0 {
		u.Amounts = make([]Amount, len(limit.Resources))
	}
	for i, limited := range limit.Resources {
		u.Amounts[i] += Amount(sign) * ReservedIn(share.Reserved, limited.Resource)
	}
}

type counterRecord struct {
	counter    *Counter
	use        LimitUse
	generation generation
}

// LimitUse returns the use under a counter on all of its hosts together.
func (s *State) LimitUse(counter *Counter) LimitUse {
	if record, found := s.counters.Get(counter.Key); found {
		return record.use
	}
	return LimitUse{}
}

// CountersInUse lists, in order, the counters under which something is held.
func (s *State) CountersInUse() (counters []*Counter) {
	for _, record := range s.counters.Scan {
		counters = append(counters, record.counter)
	}
	slices.SortFunc(counters, (*Counter).Compare)
	return counters
}

// LimitUse returns the use under a counter on this host, apart from that of a plan.
func (h *Host) LimitUse(counter *Counter, except *Plan) (use LimitUse) {
	for _, claims := range [...][]Claim{h.Claims, h.Holds} {
		for i := range claims {
			claim := &claims[i]
			counts := claim.counters&counter.Key.set() != 0 && slices.ContainsFunc(claim.Consumer.Counters, func(c Counter) bool { return c.Key == counter.Key })
			if counts && (except == nil || claim.Plan != except) {
				use.add(counter.Limit, claim.Share, +1)
				use.Jobs++
			}
		}
	}
	return use
}

// UseOf is what one job's shares count for under a limit.
func (s *State) UseOf(limit *config.Limit, shares []*api.Share) (use LimitUse) {
	s.addUse(&use, limit, shares, +1)
	return use
}

func (s *State) addUse(use *LimitUse, limit *config.Limit, shares []*api.Share, sign int) {
	counted := false
	for _, share := range shares {
		if limit.Hosts != nil {
			if host, found := s.Config.Host(share.Host); !found || !limit.Hosts[host.Index] {
				continue
			}
		}
		use.add(limit, share, sign)
		counted = true
	}
	if counted {
		use.Jobs += sign
	}
}

func (s *State) chargeLimits(consumer *Consumer, shares []*api.Share, sign int) {
	for i := range consumer.Counters {
		counter := &consumer.Counters[i]
		record, found := s.counters.Get(counter.Key)
		if !found || record.generation != s.generation {
			use := s.LimitUse(counter)
			use.Amounts = slices.Clone(use.Amounts)
			record = &counterRecord{counter, use, s.generation}
			s.counters.Set(counter.Key, record)
		}
		if s.addUse(&record.use, counter.Limit, shares, sign); record.use.Jobs == 0 {
			s.counters.Delete(counter.Key)
		}
		if sign < 0 {
			s.changes.Counters = append(s.changes.Counters, counter.Key)
		}
	}
}
