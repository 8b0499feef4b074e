package config

import (
	"slices"
	"strings"
)

// loadPolicies reads the files of which nothing is honoured, to report them and to close what they restrict.
func (l *loader) loadPolicies() {
	l.readFile("lsb.resources",
		sectionReader{"Limit", l.readLimit},
		l.skipped("ReservationUsage", "RESOURCE_RESERVE_PER_TASK applies to every resource"),
		l.skipped("ResourceReservation", "there are no advance reservations"),
		l.skipped("GuaranteedResourcePool", "there are no guarantees"),
		l.skipped("HostExport", "there is no MultiCluster"),
		l.skipped("SharedResourceExport", "there is no MultiCluster"),
		l.skipped("PowerPolicy", "there is no power management"))
	for _, file := range []struct {
		name   string
		status Status
		note   string
	}{
		{"lsb.serviceclasses", Unsupported, "there are no service classes"},
		{"lsb.globalpolicies", Unsupported, "there is no MultiCluster"},
		{"lsb.reasons", Unsupported, "pending reasons keep their own wording"},
		{"lsb.modules", NotNeeded, "the scheduler has no plug-ins"},
		{"lsf.task", NotNeeded, "task lists serve lsrun and lstcsh"},
	} {
		for _, s := range l.sections(file.name) {
			l.list(s.place, "Begin "+s.name, file.status, file.note)
		}
	}
}

func (l *loader) readLimit(s section) {
	_, rows := l.table(s)
	if len(rows) == 0 {
		l.list(s.place, "Begin Limit", NotNeeded, "it is empty")
		return
	}
	l.list(s.place, "Begin Limit", Unsupported, "closes the queues that it covers")
	for _, limit := range rows {
		l.closeQueues(limit[len(limit)-1].place, "Limit", l.limitedQueues(limit))
	}
}

// limitedQueues returns the queues that a limit names, in any branch, or else all of them.
func (l *loader) limitedQueues(limit row) []*Queue {
	covered, named := map[*Queue]bool{}, false
	for _, e := range limit {
		if (e.name == "QUEUES" || e.name == "PER_QUEUE") && e.value != "" {
			// A list that holds only at times leaves the limit on every queue at the others.
			named = named || !e.dormant || !slices.ContainsFunc(limit, func(e entry) bool { return !e.dormant })
			for _, queue := range l.listedQueues(e) {
				covered[queue] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(l.Queues), func(q *Queue) bool { return named && !covered[q] })
}

func (l *loader) listedQueues(e entry) []*Queue {
	var queues []*Queue
	names := words(e.value)
	for _, name := range names {
		queue, found := l.Queue(name)
		switch {
		case found:
			queues = append(queues, queue)
		case strings.EqualFold(name, "all") || strings.HasPrefix(name, "~"):
			return slices.DeleteFunc(slices.Clone(l.Queues), func(q *Queue) bool { return slices.Contains(names, "~"+q.Name) })
		default:
			l.warnNoQueue(e, name)
		}
	}
	return queues
}
