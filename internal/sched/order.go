package sched

import (
	"cmp"
	"math"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// ranking is hosts from best to worst for one demand: by -m's preference, the queue's, order[], and then the fewest
// slots in use.
type ranking struct {
	hosts  []*cluster.Host
	scores []float64 // width for each HostIndex; lower is better
	width  int
}

func (r *ranking) score(host *cluster.Host) []float64 {
	return r.scores[int(host.Index)*r.width:][:r.width]
}

func (r *ranking) compare(a, b *cluster.Host) int {
	return cmp.Or(slices.Compare(r.score(a), r.score(b)), cmp.Compare(a.Index, b.Index))
}

// rank replaces the ranking with one of the given hosts, which it takes over.
func (r *ranking) rank(f *fitter, hosts []*cluster.Host) {
	const besideOrder = 3
	r.hosts, r.width = hosts, len(f.plan.Order)+besideOrder
	size := len(f.values.State.Config.Hosts) * r.width
	r.scores = slices.Grow(r.scores[:0], size)[:size]
	for _, host := range hosts {
		f.score(r.score(host), host)
	}
	slices.SortFunc(r.hosts, r.compare)
}

// rerank moves a host that has changed to its new place, or drops it if it has no room left.
func (r *ranking) rerank(f *fitter, old, now *cluster.Host) {
	if i, found := slices.BinarySearchFunc(r.hosts, old, r.compare); found {
		r.hosts = slices.Delete(r.hosts, i, i+1)
	}
	if slots, _ := f.freeSlots(now); slots > 0 {
		f.score(r.score(now), now)
		i, _ := slices.BinarySearchFunc(r.hosts, now, r.compare)
		r.hosts = slices.Insert(r.hosts, i, now)
	}
}

func (f *fitter) score(into []float64, host *cluster.Host) {
	into[0], into[1], into[len(into)-1] = -level(f.asked, host), -level(&f.queue.Hosts, host), float64(host.UsedSlots)
	for i, key := range f.plan.Order {
		into[2+i] = orderScore(f.on(host), key)
	}
}

func level(choice *config.HostChoice, host *cluster.Host) float64 {
	if choice == nil {
		return 0
	}
	return float64(choice.Level[host.Index])
}

func orderScore(values *cluster.HostValues, key resreq.OrderKey) float64 {
	switch value := values.Value(key.Resource); {
	case !value.Defined:
		return math.Inf(1)
	case key.LargestFirst:
		return -value.Max
	default:
		return value.Max
	}
}

// SelectHosts returns those of the hosts that a requirement's select[] matches now, in the order of its order[].
func SelectHosts(state *cluster.State, hosts []*cluster.Host, text string) ([]*cluster.Host, error) {
	requirement, err := resreq.Parse(text)
	if err != nil {
		return nil, err
	}
	plan, err := resreq.Combine(requirement, nil, state.Config.Setting())
	if err != nil {
		return nil, err
	}
	everywhere := &config.Queue{Hosts: config.HostChoice{Level: make([]int, len(state.Config.Hosts))}}
	f := newFitter(state, &demand{plan: plan, queue: everywhere}, memoryNeed{}, cluster.Now)
	var r ranking
	r.rank(f, slices.DeleteFunc(hosts, func(host *cluster.Host) bool {
		return slices.ContainsFunc(plan.Terms, func(term resreq.Term) bool { return term.Judge(f.on(host)) == resreq.No })
	}))
	return r.hosts, nil
}
