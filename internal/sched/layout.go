package sched

import (
	"cmp"

	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// layout is a placement in the making. It tracks what the job draws from pools, which its hosts have in common.
type layout struct {
	*fitter
	parts     []part
	tasks     int
	hostsLeft int
	drawn     map[*config.Pool]cluster.Amount
	spent     []spending // for each allowance, once there is a part
}

// spending is what a layout takes of an allowance, and the first host that does.
type spending struct {
	amount float64
	first  *cluster.Host
}

func (l *layout) result() []part {
	if l.tasks < l.minTasks || len(l.parts) < l.nodes {
		return nil
	}
	return l.parts
}

// roomFor is how many more tasks a host can take, when it has some already.
func (l *layout) roomFor(host *cluster.Host, has int) int {
	room, _ := l.room(host)
	for i, spent := range l.spent {
		if a, first := &l.allowances[i], spent.first == nil || spent.first == host; a.covers(host) {
			room = l.tasksAllowed(a, a.left-spent.amount+l.cost(a, host, has, first), host, room, first)
		}
	}
	room -= has
	for _, usage := range l.usage {
		pool := host.Profile.Pools[usage.Resource.ID]
		if drawn := l.drawn[pool]; drawn > 0 && l.draw(usage, host, has, 1) > 0 {
			room = min(room, l.tasksWithin(l.available(host, usage.Resource)-drawn, usage, host))
		}
	}
	return max(room, 0)
}

func (l *layout) add(p part) {
	if p.tasks > 0 {
		l.parts = append(l.parts, part{host: p.host})
		l.hostsLeft--
		l.grow(&l.parts[len(l.parts)-1], p.tasks)
	}
}

func (l *layout) grow(p *part, tasks int) {
	for _, usage := range l.usage {
		l.charge(usage, p.host, p.tasks, tasks)
	}
	if l.spent == nil && l.tasks+tasks < l.maxTasks {
		l.spent = make([]spending, len(l.allowances))
	}
	for i := range l.spent {
		if a, spent := &l.allowances[i], &l.spent[i]; a.covers(p.host) {
			spent.first = cmp.Or(spent.first, p.host)
			first := spent.first == p.host
			spent.amount += l.cost(a, p.host, p.tasks+tasks, first) - l.cost(a, p.host, p.tasks, first)
		}
	}
	p.tasks += tasks
	l.tasks += tasks
}

// wholeHost is the tasks that -nnodes puts on a host with no slot limit.
func (l *layout) wholeHost(host *cluster.Host) int {
	if l.nodes > 0 && l.maxTasks > l.minTasks && host.MaxSlots == cluster.NoSlotLimit {
		return int(max(host.Facts.GetCpus(), 1))
	}
	return cluster.NoSlotLimit
}

// stripe deals tasks to the hosts in rounds.
func (l *layout) stripe(hosts []*cluster.Host) {
	for _, host := range hosts {
		if l.tasks < l.maxTasks && l.hostsLeft > 0 {
			l.add(part{host: host, tasks: min(l.roomFor(host, 0), 1)})
		}
	}
	most := cmp.Or(l.plan.Span.StripeMax, l.maxTasks)
	for dealt := true; dealt; {
		dealt = false
		for i := range l.parts {
			if p := &l.parts[i]; l.tasks < l.maxTasks && p.tasks < min(most, l.wholeHost(p.host)) && l.roomFor(p.host, p.tasks) > 0 {
				l.grow(p, 1)
				dealt = true
			}
		}
	}
}
