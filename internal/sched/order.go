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
	type scored struct {
		score score
		host  *cluster.Host
	}
	all, figures := make([]scored, len(hosts)), make(score, 0, len(hosts)*f.scoreWidth())
	for i, host := range hosts {
		from := len(figures)
		figures = f.appendScore(figures, host)
		all[i] = scored{figures[from:], host}
	}
	slices.SortFunc(all, func(a, b scored) int {
		return cmp.Or(slices.Compare(a.score, b.score), cmp.Compare(a.host.Index, b.host.Index))
	})
	for i := range all {
		hosts[i] = all[i].host
	}
	return hosts
}

// score is figures of which lower is better, and the first decides.
type score []uint32

// scoreWidth is the most figures that a score has.
func (f *fitter) scoreWidth() int { return len(f.plan.Order) + 3 }

func (f *fitter) appendScore(to score, host *cluster.Host) score {
	const most = math.MaxUint16
	to = append(to, uint32(most-min(level(f.asked, host), most))<<16|uint32(most-min(level(&f.queue.Hosts, host), most)))
	if f.evicting {
		to = append(to, figure(f.evictionScore(host)))
	}
	for _, key := range f.plan.Order {
		to = append(to, figure(orderScore(f.on(host), key)))
	}
	return append(to, uint32(host.UsedSlots))
}

// figure has the order of a number, to seven digits.
func figure(number float64) uint32 {
	const sign = 1 << 31
	if number < 0 {
		return ^math.Float32bits(float32(number))
	}
	return math.Float32bits(float32(number)) | sign
}

func level(choice *config.HostChoice, host *cluster.Host) int {
	if choice == nil {
		return 0
	}
	return max(choice.Level[host.Index], 0)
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
