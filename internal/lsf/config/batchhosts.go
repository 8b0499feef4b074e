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

// hostRule is what a row of lsb.hosts says of its hosts.
type hostRule struct {
	place
	slots     SlotLimit
	userSlots int // JL/U, or NoLimit
	HostPolicy
}

var (
	batchHostColumns = scope{title: "lsb.hosts: Host", thresholds: &loadThreshold, settings: []setting{
		{names: "HOST_NAME", note: "a host, range, wildcard, group, model, type or default"},
		{names: "MXJ", note: "slots: a count, ! for one a CPU, or () for no limit"},
		{names: "JL/U", note: "the slots that each user may hold on the host"},
		{names: "DISPATCH_WINDOW", note: "when jobs may start on the host"},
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
		l.eachRow("HostGroup", &hostGroupColumns, l.addHostGroup),
		l.eachRow("ComputeUnit", &computeUnitColumns, l.addComputeUnit),
		l.eachRow("Host", &batchHostColumns, func(r row) {
			listsHosts = true
			l.addHostRow(r)
		}),
		sectionReader{"HostPartition", l.readPartition})
	if !listsHosts {
		l.addRule(ruleKey{rank: byDefault}, &hostRule{slots: UnlimitedSlots, userSlots: NoLimit})
	}
	l.addHostUserLimits()
}

func (l *loader) addHostGroup(r row) {
	if name := r.get("GROUP_NAME"); l.claimGroupName(name) {
		members, lacking := l.groupMembers(Egroup{"-m", name.value}, r.get("GROUP_MEMBER"))
		group := l.members(members)
		group.add(certainty{lacking: lacking}, false)
		l.hostGroupNames, l.hostGroups[name.value] = append(l.hostGroupNames, name.value), l.edited(name.value, group)
	}
}

// claimGroupName reports whether a host group or a compute unit may have a name.
func (l *loader) claimGroupName(name entry) bool {
	_, defined := l.hostGroups[name.value]
	_, isHost := l.Host(name.value)
	_, isKeyword := findName([]string{"all", "others", "none", "default"}, name.value)
	if isHost || isKeyword || defined {
		l.warn(name.place, fmt.Sprintf("the name %s is taken, and this group is ignored", name.value))
		return false
	}
	return l.checkName(name, "group")
}

func (l *loader) addHostRow(r row) {
	name := r.get("HOST_NAME")
	rule := &hostRule{place: name.place, slots: l.slotLimit(r.get("MXJ")), userSlots: l.limitCount(r.get("JL/U"))}
	rule.DispatchWindow = l.windows(r.get("DISPATCH_WINDOW"))
	for _, e := range r {
		if _, isIndex := l.loadIndex(e.name); isIndex && e.value != "" {
			rule.Thresholds = l.addThreshold(rule.Thresholds, e)
		}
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

// addRule keeps the first rule given under a key.
func (l *loader) addRule(key ruleKey, rule *hostRule) {
	l.hostRules[key], l.hasRules[key.rank] = cmp.Or(l.hostRules[key], rule), true
}

// batchRule finds a host's row of lsb.hosts, which is nil if none covers it. It is not certain while a row for a
// model or a type may yet turn out to be the host's own.
func (c *Config) batchRule(h *Host, model, hostType string) (rule *hostRule, certain bool) {
	host := c.hostSpecs[h.Index].key
	certain = true
	for _, key := range [...]ruleKey{
		{byName, host}, {byGroup, host}, {byModel, strings.ToLower(model)}, {byType, strings.ToLower(hostType)}, {rank: byDefault},
	} {
		if rule = c.hostRules[key]; rule != nil {
			break
		}
		certain = certain && (key.name != "" || !c.hasRules[key.rank])
	}
	return rule, certain
}

// addHostUserLimits makes one limit of each value of JL/U.
func (l *loader) addHostUserLimits() {
	limits, warned := map[int]*Limit{}, false
	detectable := l.strictestDetectableRule()
	for _, host := range l.Hosts {
		rule, certain := l.batchRule(host, l.hostSpecs[host.Index].model, l.hostSpecs[host.Index].hostType)
		if !certain && detectable != nil && detectable.isStricterThan(rule) {
			if rule = detectable; !warned {
				l.warn(rule.place, fmt.Sprintf("this JL/U also binds hosts such as %s, whose model or type lsf.cluster leaves to detection", host.Name))
			}
			warned = true
		}
		if rule == nil || rule.userSlots == NoLimit {
			continue
		}
		if limits[rule.userSlots] == nil {
			limit := newLimit("JL/U", HostUserLimit, rule.place)
			limit.Hosts, limit.PerHost, limit.Users.Each, limit.Slots = make([]bool, len(l.Hosts)), true, true, rule.userSlots
			limits[rule.userSlots] = limit
			l.addLimit(limit)
		}
		limits[rule.userSlots].Hosts[host.Index] = true
	}
}

// strictestDetectableRule is the row for a model or a type that has the lowest JL/U, if any has one.
func (l *loader) strictestDetectableRule() (strictest *hostRule) {
	consider := func(rank ruleRank, name string) {
		if rule := l.hostRules[ruleKey{rank, strings.ToLower(name)}]; rule != nil && rule.isStricterThan(strictest) {
			strictest = rule
		}
	}
	for _, model := range l.Models {
		consider(byModel, model.Name)
	}
	for _, name := range l.Types {
		consider(byType, name)
	}
	return strictest
}

func (r *hostRule) isStricterThan(other *hostRule) bool {
	return r.userSlots != NoLimit && (other == nil || other.userSlots == NoLimit || r.userSlots < other.userSlots)
}
