package config

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

var factorSettings = []setting{
	{names: "CPU_TIME_FACTOR", unset: "0.7", note: "the weight of an hour of CPU time in fair share", read: func(r reading) { r.shareFactors().CPUTime = r.factor() }},
	{names: "RUN_TIME_FACTOR", unset: "0.7", note: "the weight of an hour of run time", read: func(r reading) { r.shareFactors().RunTime = r.factor() }},
	{names: "RUN_JOB_FACTOR", unset: "3", note: "the weight of a slot in use", read: func(r reading) { r.shareFactors().RunJob = r.factor() }},
	{names: "COMMITTED_RUN_TIME_FACTOR", unset: "0", note: "the weight of an hour of run limit that is not used yet",
		read: func(r reading) { r.shareFactors().CommittedRunTime = r.factor() }},
	{names: "HIST_HOURS", unset: "5", note: "hours after which use counts a tenth; 0 never forgets",
		read: func(r reading) { r.shareFactors().History = r.duration(time.Hour, 0) }},
	{names: "ENABLE_HIST_RUN_TIME", unset: "N", note: "the run time of finished jobs counts, and decays",
		read: func(r reading) { r.shareFactors().KeepRunTime = r.on() }},
	{names: "RUN_TIME_DECAY", unset: "N", note: "the run time of running jobs decays", read: func(r reading) { r.shareFactors().DecayRunTime = r.on() }},
	{status: Unsupported, note: "this term of the fair-share formula is always 0", names: "GPU_RUN_TIME_FACTOR FWD_JOB_FACTOR FAIRSHARE_ADJUSTMENT_FACTOR",
		read: func(r reading) {
			if r.factor() == 0 {
				r.use.Status = NotNeeded
			}
		}},
	{status: Unsupported, note: "fair share counts slots, and no GPUs", names: "FAIRSHARE_JOB_COUNT ENABLE_GPU_HIST_RUN_TIME"},
}

// shareFactors are those of the queue being read, or else of lsb.params.
func (r reading) shareFactors() *ShareFactors {
	if r.queue != nil {
		return &r.queue.factors
	}
	return &r.ShareFactors
}

func (r reading) factor() float64 {
	factor, ok := parseNumber(r.value)
	if !ok || factor < 0 || factor > math.MaxInt32 {
		r.unreadable(r.entry, "a number, 0 or more")
	}
	return factor
}

// shareList reads [name, shares] ..., for the members of a group if one is given.
func (l *loader) shareList(e entry, group *Users) *shareList {
	const form = "[name, shares] ..."
	pairs := l.pairs(e, form)
	if e.value == "" {
		l.unreadable(e, form)
	}
	list := &shareList{text: showPairs(pairs), group: group}
	for _, p := range pairs {
		shares := l.integer(entry{e.place, "the share of " + p.name, p.amount}, 1, math.MaxInt32)
		switch together := strings.EqualFold(p.name, "others"); {
		case !together && !strings.EqualFold(p.name, "default"):
			l.addHolder(list, entry{e.place, e.name, p.name}, shares)
		case list.fallback > 0:
			l.warn(e.place, fmt.Sprintf("%s has both default and others, and the first counts", e.name))
		default:
			list.fallback, list.together = shares, together
		}
	}
	if group != nil && list.fallback > 0 && !list.together {
		// Within a group, default gives a share to each member, and a subgroup is one member.
		for _, subgroup := range group.groups {
			if !slices.ContainsFunc(list.holders.items, func(h *shareHolder) bool { return h.name == subgroup.name }) {
				l.addHolder(list, entry{e.place, e.name, subgroup.name}, list.fallback)
			}
		}
	}
	return list
}

func (l *loader) addHolder(list *shareList, e entry, shares int) {
	name, each := strings.CutSuffix(e.value, "@")
	holder := &shareHolder{name: strings.TrimSuffix(name, "/"), shares: shares, users: &Users{}, each: each}
	if holder.name == "" || strings.ContainsAny(holder.name, "/~") {
		l.unreadable(e, "a user, a group, group@, default or others")
		return
	}
	l.addUser(holder.users, e.value)
	if group := list.group; group != nil && !group.leadsTo(holder.name) && !group.Includes(Person{Name: holder.name}) && len(holder.users.groups) > 0 {
		l.warn(e.place, fmt.Sprintf("%s gives shares to %s, which is not a member of %s", e.name, holder.name, group.name))
	}
	list.holders.add(holder, holder.users)
}

func (l *loader) addShareTree(name string, shares entry, factors ShareFactors) *ShareTree {
	top := l.shareList(shares, nil)
	tree := &ShareTree{Name: name, Factors: factors, Text: top.text, top: top}
	l.ShareTrees = append(l.ShareTrees, tree)
	return tree
}

func (l *loader) readQueueShares(queue *Queue) {
	e := l.kept[queue].get("FAIRSHARE")
	if e.value == "" {
		return
	}
	list, ok := clauses(e.value)
	if !ok || len(list) != 1 || list[0].keyword != "USER_SHARES" {
		l.unreadable(e, "USER_SHARES[[name, shares] ...]")
		return
	}
	queue.Shares = l.addShareTree(queue.Name, entry{e.place, "USER_SHARES", list[0].operand}, queue.factors)
	queue.Shares.Queues = []*Queue{queue}
}

// joinShareQueues reads FAIRSHARE_QUEUES and DISPATCH_ORDER.
func (l *loader) joinShareQueues(queue *Queue) {
	others, order := l.kept[queue].get("FAIRSHARE_QUEUES"), l.kept[queue].get("DISPATCH_ORDER")
	byQueue := l.keywords(order, "QUEUE")[0]
	if others.value == "" {
		if byQueue {
			l.warn(order.place, fmt.Sprintf("DISPATCH_ORDER is ignored: queue %s has no FAIRSHARE_QUEUES", queue.Name))
		}
		return
	}
	tree := queue.Shares
	if tree == nil || tree.Name != queue.Name {
		l.warn(others.place, fmt.Sprintf("FAIRSHARE_QUEUES is ignored: queue %s has no FAIRSHARE", queue.Name))
		return
	}
	highest := queue.Priority
	for _, name := range words(others.value) {
		switch other, found := l.Queue(name); {
		case !found:
			l.warnNoQueue(others, name)
		case other.Shares == nil:
			other.Shares, tree.Queues, highest = tree, append(tree.Queues, other), max(highest, other.Priority)
		case other.Shares != tree:
			l.warn(others.place, fmt.Sprintf("FAIRSHARE_QUEUES names %s, which keeps the FAIRSHARE of queue %s", name, other.Shares.Name))
		}
	}
	if !byQueue && len(tree.Queues) > 1 {
		tree.UsersFirst = &highest
	}
}

var partitionSettings = scope{title: "lsb.hosts: HostPartition", settings: []setting{
	{names: "HPART_NAME", note: "the partition's name"},
	{names: "HOSTS", note: "its hosts; a host is in at most one"},
	{names: "USER_SHARES", note: "[name, shares] ...; a user without a share cannot use the hosts"},
}}

func (l *loader) readPartition(s section) {
	keys := l.keys(&partitionSettings, s)
	name, hosts := keys.get("HPART_NAME"), keys.get("HOSTS")
	taken := slices.ContainsFunc(l.ShareTrees, func(t *ShareTree) bool { return t.Name == name.value })
	if !l.isNew(s, name, "host partition", taken) || !l.requires(s, keys, "HOSTS", "USER_SHARES") {
		return
	}
	tree := l.addShareTree(name.value, keys.get("USER_SHARES"), l.ShareFactors)
	members := l.members(hosts)
	tree.Partition, tree.HostWords = true, members.words
	warned := map[*ShareTree]bool{}
	for _, host := range members.hosts {
		if earlier := l.partitions[host]; earlier == nil {
			l.partitions[host] = tree
		} else if !warned[earlier] {
			warned[earlier] = true
			l.warn(hosts.place, fmt.Sprintf("host %s is also in partition %s: the hosts that they have in common stay there", l.Hosts[host].Name, earlier.Name))
		}
	}
}

func (l *loader) checkSharesAvoidPartitions(queue *Queue) {
	if queue.Shares == nil || len(l.partitions) == 0 {
		return
	}
	for host, level := range queue.Hosts.Level {
		if partition := l.partitions[HostIndex(host)]; partition != nil && level != Excluded {
			l.warn(l.kept[queue.Shares.Queues[0]].get("FAIRSHARE").place, fmt.Sprintf(
				"queue %s has FAIRSHARE, and uses host %s of partition %s: the queue's shares order its jobs, not the partition's",
				queue.Name, l.Hosts[host].Name, partition.Name))
			return
		}
	}
}
