package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Scope is the consumers of one kind that a limit or a service class covers. The zero value covers every job.
type Scope struct {
	Words []string // as written
	Each  bool     // a PER_ form: each has a counter of its own
}

func (s Scope) key(name string) string {
	if s.Each {
		return name
	}
	return ""
}

// fewNames is how many users or projects a limit may name and still be narrow.
const fewNames = 8

// UserScope is a scope of users and groups.
type UserScope struct {
	Scope
	list *Users // nil is everyone
}

// Includes reports whether the scope covers a person.
func (s UserScope) Includes(p Person) bool { return s.list == nil || s.list.Includes(p) }

func (s UserScope) isNarrow() bool {
	if s.Each || s.list == nil {
		return s.Each
	}
	names, everyone := s.list.reach()
	return !everyone && len(names) <= fewNames
}

// NameScope is a scope of queues, projects or profiles: names, all and ~name.
type NameScope struct {
	Scope
	all   bool
	names map[string]bool // false for one that is excluded
}

func (s *NameScope) set(list []string) {
	s.Words, s.names = list, map[string]bool{}
	for _, word := range list {
		if name, excluded := strings.CutPrefix(word, "~"); excluded {
			s.names[name] = false
		} else if strings.EqualFold(name, "all") {
			s.all = true
		} else if _, listed := s.names[name]; !listed {
			s.names[name] = true
		}
	}
}

// Includes reports whether the scope covers a name. A job that has none is only in a scope that is not set.
func (s *NameScope) Includes(name string) bool {
	if included, listed := s.names[name]; listed {
		return included
	}
	return s.Words == nil || (s.all && name != "")
}

func (s *NameScope) isNarrow() bool {
	return s.Each || (s.Words != nil && !s.all && len(s.names) <= fewNames)
}

func (l *loader) nameScope(e entry) NameScope {
	var s NameScope
	s.set(l.listWords(e))
	return s
}

func (l *loader) queueScope(e entry) NameScope {
	return l.definedScope(e, "queue", func(name string) bool { return l.queuesByName[name] != nil })
}

func (l *loader) applicationScope(e entry) NameScope {
	return l.definedScope(e, "profile", func(name string) bool { _, found := l.Application(name); return found })
}

func (l *loader) definedScope(e entry, noun string, exists func(string) bool) NameScope {
	s := l.nameScope(e)
	for _, name := range slices.Sorted(maps.Keys(s.names)) {
		if !exists(name) {
			l.warn(e.place, fmt.Sprintf("%s names %s, which is not a %s", e.name, name, noun))
		}
	}
	return s
}

// hostSet reads a list of hosts into a set by HostIndex. An empty list is every host.
func (l *loader) hostSet(e entry) (set []bool, words []string) {
	if e.value == "" {
		return slices.Repeat([]bool{true}, len(l.Hosts)), nil
	}
	members := l.members(e)
	set = make([]bool, len(l.Hosts))
	for _, host := range members.hosts {
		set[host] = true
	}
	return set, members.words
}
