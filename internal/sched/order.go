package sched

import (
	"cmp"
	"math"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// ranked sorts hosts from best to worst: by -m's preference, the queue's, order[], and then the fewest slots in use.
func (f *fitter) ranked(hosts []*cluster.Host) []*cluster.Host {
	scores := make(map[*cluster.Host][]float64, len(hosts))
	for _, host := range hosts {
		scores[host] = make([]float64, f.scoreWidth())
		f.score(scores[host], host)
	}
	slices.SortFunc(hosts, func(a, b *cluster.Host) int {
		return cmp.Or(slices.Compare(scores[a], scores[b]), cmp.Compare(a.Index, b.Index))
	})
	return hosts
}

func (f *fitter) scoreWidth() int { return len(f.plan.Order) + 4 }

// score fills in figures of which lower is better, and the first decides.
func (f *fitter) score(into []float64, host *cluster.Host) {
	into[0], into[1], into[len(into)-1] = -level(f.asked, host), -level(&f.queue.Hosts, host), float64(host.UsedSlots)
	if f.evicting {
		into[2] = f.evictionScore(host)
	}
	for i, key := range f.plan.Order {
		into[3+i] = orderScore(f.on(host), key)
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
	if plan.Next != nil || plan.Tasks > 0 {
		return nil, lsf.Refuse("Bad resource requirement syntax", "Hosts are listed by one selection, not by a compound string or alternatives.")
	}
	everywhere := &config.Queue{Hosts: config.HostChoice{Level: make([]int, len(state.Config.Hosts))}}
	f := newFitter(state, &demand{plan: plan, queue: everywhere}, need{}, cluster.Now)
	return f.ranked(slices.DeleteFunc(hosts, func(host *cluster.Host) bool {
		return slices.ContainsFunc(plan.Terms, func(term resreq.Term) bool { return term.Judge(f.on(host)) == resreq.No })
	})), nil
}
