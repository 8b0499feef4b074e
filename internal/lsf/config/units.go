package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Topology is how the network groups hosts: compute units, each made of those of the next finer type.
type Topology struct {
	UnitTypes        []string // from the finest; a type's place here is its level
	DefaultUnitLevel int
	ComputeUnits     []*ComputeUnit // as written
	finestUnits      []*ComputeUnit // by HostIndex
}

// ComputeUnit is a row of lsb.hosts' ComputeUnit section.
type ComputeUnit struct {
	Name   string
	Index  int // in ComputeUnits
	Level  int
	Hosts  []HostIndex
	Words  []string // its members, as shown
	parent *ComputeUnit
}

// UnitOf returns the compute unit of a level that a host is in, or nil.
func (t *Topology) UnitOf(host HostIndex, level int) (unit *ComputeUnit) {
	if t.finestUnits != nil {
		unit = t.finestUnits[host]
	}
	for unit != nil && unit.Level < level {
		unit = unit.parent
	}
	return unit
}

var computeUnitColumns = scope{title: "lsb.hosts: ComputeUnit", settings: []setting{
	{names: "NAME", note: "also stands for its hosts, wherever a host group may"},
	{names: "TYPE", note: "one of COMPUTE_UNIT_TYPES"},
	{names: "MEMBER", note: "hosts and host groups for the finest type, and else earlier units of the next finer type"},
	{names: "CONDENSE", status: Unsupported, note: "hosts are always shown one by one"},
	{names: "ADMIN", status: Unsupported, note: "compute units have no administrators"},
}}

func readUnitTypes(r reading) {
	r.UnitTypes, r.DefaultUnitLevel = nil, 0
	for level, word := range words(r.value) {
		name, isDefault := strings.CutSuffix(word, "!")
		if !isName(name) || slices.Contains(r.UnitTypes, name) || isDefault && strings.Count(r.value, "!") > 1 {
			r.unreadable(r.entry, `different names, from the finest type, with "!" after the default`)
			return
		}
		if r.UnitTypes = append(r.UnitTypes, name); isDefault {
			r.DefaultUnitLevel = level
		}
	}
}

// unitLevel reports false, with a warning, for a type that is not declared.
func (l *loader) unitLevel(at place, name, consequence string) (int, bool) {
	level := slices.Index(l.UnitTypes, name)
	if level < 0 {
		l.warn(at, fmt.Sprintf("compute unit type %q is not in COMPUTE_UNIT_TYPES, so %s%s", name, consequence, hint(name, l.UnitTypes)))
	}
	return level, level >= 0
}

func (l *loader) addComputeUnit(r row) {
	name, members := r.get("NAME"), r.get("MEMBER")
	level, declared := l.unitLevel(name.place, r.get("TYPE").value, "this row is ignored")
	if !declared || !l.claimGroupName(name) {
		return
	}
	unit := &ComputeUnit{Name: name.value, Index: len(l.ComputeUnits), Level: level}
	if level == 0 {
		l.takeHosts(unit, members)
	} else {
		l.takeUnits(unit, members)
	}
	l.ComputeUnits = append(l.ComputeUnits, unit)
	l.hostGroups[unit.Name] = hostGroup{hosts: unit.Hosts, words: unit.Words}
}

func (l *loader) takeHosts(unit *ComputeUnit, members entry) {
	if l.finestUnits == nil {
		l.finestUnits = make([]*ComputeUnit, len(l.Hosts))
	}
	group := l.members(members)
	unit.Words = group.words
	for _, host := range group.hosts {
		if earlier := l.finestUnits[host]; earlier != nil {
			l.warn(members.place, fmt.Sprintf("host %s is already in compute unit %s, and stays there", l.Hosts[host].Name, earlier.Name))
		} else {
			l.finestUnits[host], unit.Hosts = unit, append(unit.Hosts, host)
		}
	}
}

func (l *loader) takeUnits(unit *ComputeUnit, members entry) {
	for _, word := range words(members.value) {
		names, err := expandRanges(word)
		if err != nil {
			l.fail(members.place, err.Error())
		}
		for _, name := range names {
			l.takeUnitsNamed(unit, name, members.place)
		}
	}
	slices.Sort(unit.Hosts)
}

func (l *loader) takeUnitsNamed(unit *ComputeUnit, pattern string, at place) {
	found := false
	for _, member := range l.ComputeUnits {
		if member.Level != unit.Level-1 || !matchesWildcard(pattern, member.Name) {
			continue
		}
		if found = true; member.parent != nil {
			l.warn(at, fmt.Sprintf("%s is already in compute unit %s, and stays there", member.Name, member.parent.Name))
			continue
		}
		member.parent, unit.Hosts, unit.Words = unit, append(unit.Hosts, member.Hosts...), append(unit.Words, member.Name+"/")
	}
	if !found {
		l.warn(at, fmt.Sprintf("MEMBER names %s, which is no earlier compute unit of type %s", pattern, l.UnitTypes[unit.Level-1]))
	}
}

// readExclusive reads Y, N or CU[type]. The last allows -x too.
func readExclusive(r reading) {
	if !strings.HasPrefix(strings.ToUpper(r.value), "CU") {
		r.queue.Exclusive = r.on()
		return
	}
	r.queue.Exclusive = true
	name, valid := "", len(r.value) == len("CU")
	if listed, err := brackets(r.value); err == nil && len(listed) == 1 {
		name, valid = listed[0].inside, len(listed[0].before) == len("CU")
	}
	if !valid {
		r.unreadable(r.entry, "Y, N or CU[type]")
		return
	}
	if len(r.UnitTypes) > 0 {
		name = cmp.Or(name, r.UnitTypes[r.DefaultUnitLevel])
	}
	level, _ := r.unitLevel(r.place, name, "EXCLUSIVE is read as Y")
	r.queue.ExclusiveUnitLevels = level + 1
}
