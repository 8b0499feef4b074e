package config

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// ruleRank is how a row of lsb.hosts names a host. The lowest rank that matches decides.
type ruleRank uint8

const (
	byName ruleRank = iota
	byGroup
	byModel
	byType
	byDefault
)

// ruleKey is a rank with a host, model or type in lower case.
type ruleKey struct {
	rank ruleRank
	name string
}

// hostRule is what lsb.hosts says of a host. One without slots only closes it.
type hostRule struct {
	slots         SlotLimit
	hasSlots      bool
	closedBecause string
}

var (
	batchHostColumns = scope{title: "lsb.hosts: Host", thresholds: true, settings: []setting{
		{names: "HOST_NAME", note: "a host, range, wildcard, group, model, type or default"},
		{names: "MXJ", restricts: true, note: "slots: a count, ! for one a CPU, or () for no limit"},
		{names: "JL/U DISPATCH_WINDOW", status: Unsupported, restricts: true, note: "a value closes the host"},
		{names: "AFFINITY CHKPNT MIG EXIT_RATE", status: Unsupported, note: "has no effect"},
	}}
	hostGroupColumns = scope{title: "lsb.hosts: HostGroup", settings: []setting{
		{names: "GROUP_NAME", note: "the group's name"},
		{names: "GROUP_MEMBER", note: "hosts, ranges, wildcards, earlier groups, all and ~name; or ! to ask egroup"},
		{names: "CONDENSE", status: Unsupported, note: "hosts are always shown one by one"},
		{names: "GROUP_ADMIN", status: Unsupported, note: "groups have no administrators"},
	}}
)

func (l *loader) loadBatchHosts() {
	listsHosts := false
	l.readFile("lsb.hosts",
		sectionReader{"HostGroup", func(s section) {
			for _, r := range l.rows(&hostGroupColumns, s) {
				l.addHostGroup(r.get("GROUP_NAME"), r.get("GROUP_MEMBER"))
			}
		}},
		sectionReader{"Host", func(s section) {
			for _, r := range l.rows(&batchHostColumns, s) {
				listsHosts = listsHosts || !r.dormant()
				l.addHostRow(r)
			}
		}},
		sectionReader{"HostPartition", l.readPartition},
		l.skipped("ComputeUnit", "there are no compute units"))
	if !listsHosts {
		l.addRule(ruleKey{rank: byDefault}, hostRule{slots: UnlimitedSlots, hasSlots: true})
	}
}

func (l *loader) addHostGroup(name, members entry) {
	earlier, defined := l.hostGroups[name.value]
	_, isHost := l.Host(name.value)
	_, isKeyword := findName([]string{"all", "others", "none", "default"}, name.value)
	doubt := groupDoubt(name, members)
	switch {
	case !l.checkName(name, "group"):
	case isHost, isKeyword, defined && earlier.doubt == "" && doubt == "":
		l.warn(name.place, fmt.Sprintf("the name %s is taken, and this group is ignored", name.value))
	case doubt != "":
		l.warn(name.place, notSupported(name.place, doubt))
		earlier.doubt = doubt
		l.setHostGroup(name.value, earlier)
	default:
		members, lacking := l.groupMembers(Egroup{"-m", name.value}, members)
		group := l.members(members)
		group.add(certainty{earlier.doubt, lacking}, false)
		l.setHostGroup(name.value, l.edited(name.value, group))
	}
}

func (l *loader) setHostGroup(name string, group hostGroup) {
	if _, defined := l.hostGroups[name]; !defined {
		l.hostGroupNames = append(l.hostGroupNames, name)
	}
	l.hostGroups[name] = group
}

func (l *loader) addHostRow(r row) {
	name := r.get("HOST_NAME")
	rule := hostRule{slots: l.slotLimit(r.get("MXJ")), hasSlots: !r.dormant()}
	for _, e := range batchHostColumns.restrictions(r) {
		reason := notSupported(e.place, e.subject())
		rule.closedBecause = cmp.Or(rule.closedBecause, reason)
		l.warn(e.place, fmt.Sprintf("the hosts of row %s are closed: %s", name.value, reason))
	}
	for _, key := range l.ruleKeys(name) {
		l.addRule(key, rule)
	}
}

func (l *loader) slotLimit(e entry) SlotLimit {
	switch e.value {
	case "":
		return UnlimitedSlots
	case "!":
		return SlotPerCPU
	}
	return SlotLimit(l.integer(e, 0, math.MaxInt32))
}

func (l *loader) ruleKeys(name entry) []ruleKey {
	lower := strings.ToLower(name.value)
	if lower == "default" {
		return []ruleKey{{rank: byDefault}}
	}
	if host, found := l.Host(lower); found {
		return l.hostKeys(byName, []HostIndex{host.Index})
	}
	if _, isGroup := l.hostGroups[name.value]; !isGroup {
		if _, found := l.model(lower); found {
			return []ruleKey{{byModel, lower}}
		}
		if _, found := findName(l.Types, lower); found {
			return []ruleKey{{byType, lower}}
		}
	}
	return l.hostKeys(byGroup, l.members(name).hosts)
}

func (l *loader) hostKeys(rank ruleRank, hosts []HostIndex) []ruleKey {
	keys := make([]ruleKey, len(hosts))
	for i, host := range hosts {
		keys[i] = ruleKey{rank, l.hostSpecs[host].key}
	}
	return keys
}

// addRule keeps the first slots given under a key, and the first reason to close.
func (l *loader) addRule(key ruleKey, rule hostRule) {
	earlier := l.hostRules[key]
	if earlier.hasSlots {
		rule.slots, rule.hasSlots = earlier.slots, true
	}
	rule.closedBecause = cmp.Or(earlier.closedBecause, rule.closedBecause)
	l.hostRules[key], l.hasRules[key.rank] = rule, true
}

// readPartition closes a partition's hosts if it leaves some users without a share of them.
func (l *loader) readPartition(s section) {
	l.list(s.place, "Begin HostPartition", Unsupported, "there is no fairshare")
	entries := l.entries(s)
	for _, shares := range entries {
		if shares.name != "USER_SHARES" || sharesWithEveryone(shares.value) {
			continue
		}
		reason := notSupported(shares.place, "USER_SHARES with no share for default or others")
		l.warn(shares.place, "the hosts of this partition are closed: "+reason)
		for _, key := range l.hostKeys(byName, l.members(entries.get("HOSTS")).hosts) {
			l.addRule(key, hostRule{closedBecause: reason})
		}
	}
}
