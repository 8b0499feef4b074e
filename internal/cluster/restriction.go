package cluster

import "basalt/api"

func restrictionKey(kind api.Restriction_Kind, name string) string { return string(rune(kind)) + name }

// Restriction returns what an administrator has imposed on a queue or a host, or nil.
func (s *State) Restriction(kind api.Restriction_Kind, name string) *api.Restriction {
	restriction, _ := s.restrictions.Get(restrictionKey(kind, name))
	return restriction
}

func (s *State) restrict(event *api.Restricted) {
	kind, name := event.Restriction.Kind, event.Restriction.Name
	if event.Lifted {
		s.restrictions.Delete(restrictionKey(kind, name))
	} else {
		s.restrictions.Set(restrictionKey(kind, name), event.Restriction)
	}
	if host, found := s.HostNamed(name); found && kind == api.Restriction_HOST_CLOSED {
		s.changeHost(host, HostFreed, func(host *Host) { host.Closure = s.Restriction(kind, name) })
	}
	if kind == api.Restriction_QUEUE_INACTIVE {
		s.changes.Eased, s.changes.QueueStopped = true, s.changes.QueueStopped || !event.Lifted
	}
}
