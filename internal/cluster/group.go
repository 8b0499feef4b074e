package cluster

import (
	"iter"
	"strings"

	"basalt/api"
)

// GroupAndAbove yields a job group's path and those of its ancestors: /a/b, /a.
func GroupAndAbove(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path != "" && yield(path) {
			path = path[:max(strings.LastIndexByte(path, '/'), 0)]
		}
	}
}

// InGroup reports whether a path is a group's or lies below it.
func InGroup(path, group string) bool {
	rest, found := strings.CutPrefix(path, group)
	return found && (rest == "" || rest[0] == '/')
}

// Group finds a job group.
func (s *State) Group(path string) (*api.JobGroup, bool) { return s.groups.Get(path) }

// Groups yields a job group and those below it, by path. The empty path is above them all.
func (s *State) Groups(path string) iter.Seq[*api.JobGroup] {
	return func(yield func(*api.JobGroup) bool) {
		s.groups.Ascend(path, func(other string, group *api.JobGroup) bool {
			return strings.HasPrefix(other, path) && (!InGroup(other, path) || yield(group))
		})
	}
}

// LimitedGroup is the nearest group at or above a path that has a limit, or "".
func (s *State) LimitedGroup(path string) string {
	for path := range GroupAndAbove(path) {
		if group, found := s.Group(path); found && group.Limit != nil {
			return path
		}
	}
	return ""
}

// GroupIsFull reports whether a group, or one above it, has as many started jobs as it may.
func (s *State) GroupIsFull(path string) bool {
	for path := range GroupAndAbove(path) {
		if group, found := s.Group(path); found && group.Limit != nil {
			if totals := s.Totals(Account{ByJobGroup, path}); totals.Jobs.Started() >= int(*group.Limit) {
				return true
			}
		}
	}
	return false
}

func (s *State) changeGroup(event *api.GroupChanged) {
	path := event.Group.Path
	old, found := s.Group(path)
	// Jobs are classed by their nearest group that has a limit, whatever the number.
	if totals := s.Totals(Account{ByJobGroup, path}); totals.Jobs.Waiting() > 0 && (found && old.Limit != nil) != (event.Group.Limit != nil) {
		s.changes.Reconfigured = true
	}
	s.changes.GroupFreed = true
	if event.Deleted {
		s.groups.Delete(path)
	} else {
		s.groups.Set(path, event.Group)
	}
}
