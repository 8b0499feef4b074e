package config

import (
	"maps"
	"slices"
)

// userIndex holds things that each apply to a list of users, and finds a person's without trying them all.
type userIndex[T any] struct {
	items   []T
	byName  map[string][]int // by user or Unix group
	general []int            // those that may apply to anyone
}

// add appends an item. Nil users are everyone.
func (x *userIndex[T]) add(item T, users *Users) {
	position := len(x.items)
	x.items = append(x.items, item)
	names, everyone := users.reach()
	if everyone {
		x.general = append(x.general, position)
		return
	}
	if x.byName == nil {
		x.byName = map[string][]int{}
	}
	for _, name := range names {
		x.byName[name] = append(x.byName[name], position)
	}
}

// candidates returns, in the order of adding, every item whose list includes a person, and perhaps some others.
func (x *userIndex[T]) candidates(p Person) []T {
	positions := slices.Concat(x.general, x.byName[p.Name])
	for _, group := range p.Groups {
		positions = append(positions, x.byName[group]...)
	}
	slices.Sort(positions)
	positions = slices.Compact(positions)
	items := make([]T, len(positions))
	for i, position := range positions {
		items[i] = x.items[position]
	}
	return items
}

// reach returns the users and Unix groups that a list could include, unless that is everyone.
func (u *Users) reach() (names []string, everyone bool) {
	visited := map[*Users]bool{}
	for rest := []*Users{u}; len(rest) > 0; rest = rest[1:] {
		list := rest[0]
		if list == nil || list.everyone {
			return nil, true
		}
		if !visited[list] {
			visited[list] = true
			names, rest = slices.AppendSeq(names, maps.Keys(list.names)), append(rest, list.groups...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), false
}
