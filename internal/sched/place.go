package sched

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/resreq"
)

// part is some of a job's tasks on one host.
type part struct {
	host  *cluster.Host
	tasks int
	// reserved is set for a compound string, whose terms differ in it.
	reserved []*api.Reservation
}

// place spreads the job over hosts, which are in order of preference and have no static obstacle. It returns nil
// if the job does not fit.
func (f *fitter) place(hosts []*cluster.Host) []part {
	if !f.mustChoosePartition || f.maxTasks == 1 {
		return f.placeAlike(hosts)
	}
	for rest := hosts; len(rest) > 0; {
		partition := rest[0].Profile.Partition
		inside := func(host *cluster.Host) bool { return host.Profile.Partition == partition }
		if parts := f.placeAlike(slices.DeleteFunc(slices.Clone(rest), func(host *cluster.Host) bool { return !inside(host) })); parts != nil {
			return parts
		}
		rest = slices.DeleteFunc(slices.Clone(rest), inside)
	}
	return nil
}

func (f *fitter) placeAlike(hosts []*cluster.Host) []part {
	if len(f.hostTasks) > 0 {
		return f.placeAsListed(hosts)
	}
	if len(f.plan.Same) == 0 {
		return f.arrange(hosts)
	}
	for _, group := range f.alike(hosts) {
		if parts := f.arrange(group); parts != nil {
			return parts
		}
	}
	return nil
}

// arrange places the job on hosts that are alike enough.
func (f *fitter) arrange(hosts []*cluster.Host) []part {
	switch {
	case f.terms != nil:
		return f.placeTerms(hosts)
	case f.plan.Units != nil:
		return f.placeOnUnits(hosts)
	}
	return f.placeWithLeader(hosts)
}

// takesFirstHosts reports whether a job that fits on the best few hosts has no use for the rest.
func (f *fitter) takesFirstHosts() bool {
	if f.terms != nil || f.plan.Units != nil {
		return false
	}
	leaders := len(f.queue.Hosts.First) > 0 || f.asked != nil && len(f.asked.First) > 0
	return f.maxTasks == 1 && len(f.hostTasks) == 0 || len(f.hostTasks)+len(f.plan.Same) == 0 && !leaders && !f.plan.Span.Stripe
}

// isFinal reports whether more hosts would not change a placement.
func (f *fitter) isFinal(parts []part) bool {
	tasks := 0
	for _, p := range parts {
		tasks += p.tasks
	}
	return tasks == f.maxTasks || len(parts) > 0 && len(parts) == f.plan.Span.MaxHosts
}

// placeAsListed honours -hostfile.
func (f *fitter) placeAsListed(hosts []*cluster.Host) []part {
	offered := make(map[*cluster.Host]bool, len(hosts))
	for _, host := range hosts {
		offered[host] = true
	}
	l := layout{fitter: f}
	for _, listed := range f.hostTasks {
		host, _ := f.values.State.HostNamed(listed.Host)
		if !offered[host] || l.roomFor(host, 0) < int(listed.Tasks) {
			return nil
		}
		delete(offered, host)
		l.add(part{host: host, tasks: int(listed.Tasks)})
	}
	return l.parts
}

// alike groups hosts by their same[] values, the group with the best host first. Hosts whose values are not known
// yet might belong to any group.
func (f *fitter) alike(hosts []*cluster.Host) [][]*cluster.Host {
	var groups [][]*cluster.Host
	var unknown []*cluster.Host
	places := make(map[string]int)
	for _, host := range hosts {
		if room, _ := f.room(host); room == 0 {
			continue
		}
		key, known := f.sameKey(host)
		if !known {
			unknown = append(unknown, host)
			continue
		}
		if _, seen := places[key]; !seen {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], host)
	}
	for i := range groups {
		groups[i] = append(groups[i], unknown...)
	}
	return append(groups, unknown)
}

func (f *fitter) sameKey(host *cluster.Host) (key string, known bool) {
	for _, resource := range f.plan.Same {
		value := f.on(host).Value(resource)
		if value.AnyText || value.Min != value.Max {
			return "", false
		}
		key += value.Text + "\x00" + strconv.FormatFloat(value.Max, 'g', -1, 64) + "\x00"
	}
	return key, true
}

// placeWithLeader honours "host!": a parallel job starts on one such host and uses none of the others.
func (f *fitter) placeWithLeader(hosts []*cluster.Host) []part {
	if f.maxTasks == 1 && f.earlier == nil {
		return f.spread(hosts)
	}
	return f.placeAfter(hosts, false)
}

// placeAfter places some of a parallel job's tasks. If it has begun, or has earlier terms, it has its first host.
func (f *fitter) placeAfter(hosts []*cluster.Host, begun bool) []part {
	leaders := f.queue.Hosts.First
	if f.asked != nil && len(f.asked.First) > 0 {
		leaders = f.asked.First
	}
	if len(leaders) == 0 {
		return f.spread(hosts)
	}
	isLeader := func(host *cluster.Host) bool {
		return slices.Contains(leaders, host.Index) && f.earlier.on(host).tasks == 0
	}
	candidates := append([]*cluster.Host{nil}, slices.DeleteFunc(slices.Clone(hosts), isLeader)...)
	if begun || f.earlier != nil && len(f.earlier.parts) > 0 {
		return f.spread(candidates[1:])
	}
	for _, host := range hosts {
		if !isLeader(host) {
			continue
		}
		candidates[0] = host
		parts := f.spread(candidates)
		if i := slices.IndexFunc(parts, func(p part) bool { return p.host == host }); i >= 0 {
			parts[0], parts[i] = parts[i], parts[0]
			return parts
		}
	}
	return nil
}

// spread honours span[].
func (f *fitter) spread(hosts []*cluster.Host) []part {
	parts := f.fill(hosts, true)
	perHost := slices.ContainsFunc(f.usage, func(usage resreq.Usage) bool { return usage.Per == resreq.PerHost }) ||
		slices.ContainsFunc(f.allowances, func(a allowance) bool {
			return a.measure == ofResource && f.memoryPer == resreq.PerHost || a.measure == ofSlots && f.exclusive
		})
	if parts == nil && f.minTasks > 1 && (f.plan.Span.MaxHosts > 1 || perHost) {
		// The number of hosts is limited, by span[] or perhaps by a pool or a limit. The preferred are too small, but the roomiest may do.
		hosts = slices.Clone(hosts)
		slices.SortStableFunc(hosts, func(a, b *cluster.Host) int {
			roomA, _ := f.room(a)
			roomB, _ := f.room(b)
			return cmp.Compare(roomB, roomA)
		})
		parts = f.fill(hosts, false)
	}
	if parts == nil && f.minTasks > 1 && slices.ContainsFunc(f.allowances, allowance.countsWholes) {
		// Hosts that are in use already take least from the guarantee.
		hosts = slices.Clone(hosts)
		slices.SortStableFunc(hosts, func(a, b *cluster.Host) int { return cmp.Compare(b.UsedSlots, a.UsedSlots) })
		parts = f.fill(hosts, true)
	}
	return parts
}

// fill takes tasks from each host in turn. When the hosts are limited in number, a picky fill passes over those
// with less than an even share of what is still needed.
func (f *fitter) fill(hosts []*cluster.Host, picky bool) []part {
	span := f.plan.Span
	l := layout{fitter: f, hostsLeft: cmp.Or(span.MaxHosts, len(hosts))}
	if span.Stripe {
		l.stripe(hosts)
		return l.result()
	}
	var last part // the best host for a remainder that is less than a tile or block
	for _, host := range hosts {
		if l.tasks == f.maxTasks || l.hostsLeft == 0 {
			break
		}
		room := min(l.roomFor(host, 0), f.maxTasks-l.tasks)
		if picky && span.MaxHosts > 0 && room*l.hostsLeft < f.minTasks-l.tasks {
			continue
		}
		if tasks := f.wholeUnits(host, room, f.maxTasks-l.tasks); tasks > 0 {
			l.add(part{host: host, tasks: tasks})
		} else if last.tasks < min(room, f.maxTasks-l.tasks) {
			last = part{host: host, tasks: room}
			if room == f.maxTasks-l.tasks {
				break
			}
		}
	}
	if last.host != nil && l.hostsLeft > 0 {
		l.add(part{host: last.host, tasks: min(l.roomFor(last.host, 0), last.tasks, f.maxTasks-l.tasks)})
	}
	return l.result()
}

// wholeUnits rounds a host's room down to one tile, or to whole blocks unless it takes all the rest.
func (f *fitter) wholeUnits(host *cluster.Host, room, rest int) int {
	switch tile, block := f.tile(host), f.plan.Span.Block; {
	case tile > room:
		return 0
	case tile > 0:
		return tile
	case block > 0 && room < rest:
		return room - room%block
	}
	return room
}

// tile is the job's ptile on a host, or zero.
func (f *fitter) tile(host *cluster.Host) int {
	span := f.plan.Span
	tile := span.Tile
	if span.TileWhole && host.MaxSlots != cluster.NoSlotLimit {
		tile = host.MaxSlots
	}
	for _, resource := range f.plan.Same {
		for name, own := range span.TileBy {
			if strings.EqualFold(name, f.on(host).Value(resource).Text) {
				tile = own
			}
		}
	}
	return tile
}
