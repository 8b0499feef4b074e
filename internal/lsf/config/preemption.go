package config

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// graceSettings protect jobs from preemption for a time. Basalt keeps no such times, so it protects them always.
var graceSettings = []setting{
	{status: Unsupported, note: "the jobs that it covers are never preempted", names: "NO_PREEMPT_* MAX_TOTAL_TIME_PREEMPT", read: readGrace},
	{status: Unsupported, note: "the jobs that it covers never preempt, and a profile is closed", names: "PREEMPT_DELAY", read: readGrace},
}

func readGrace(r reading) {
	delay := r.name == "PREEMPT_DELAY"
	switch {
	case r.value == "0" && (delay || r.name == "NO_PREEMPT_INTERVAL"):
		r.use.Status, r.use.Note = NotNeeded, "0 protects no job"
	case r.rules == nil:
		r.preemptionOff = true
		r.warn(r.place, r.name+" is not supported, so no queue preempts another")
	case !delay:
		r.rules.NeverPreempted = true
		r.warn(r.place, fmt.Sprintf("%s is not supported, so the jobs of %s are never preempted", r.name, r.title))
	case r.queue != nil:
		r.queue.neverPreempts = true
		r.warn(r.place, fmt.Sprintf("%s is not supported, so %s never preempts", r.name, r.title))
	default:
		r.close(r.name)
	}
}

// preemptionList is the operand of PREEMPTIVE or PREEMPTABLE. The zero value covers no queue.
type preemptionList struct {
	levels map[*Queue]int
	all    bool
	others int // the level of those that are not named
}

func (p preemptionList) level(queue *Queue) (level int, covered bool) {
	if level, named := p.levels[queue]; named {
		return level, true
	}
	return p.others, p.all
}

// linkPreemption finds each queue's victims: the queues of lower priority that it may take from or that yield to it.
func (l *loader) linkPreemption() {
	takes, yields := map[*Queue]preemptionList{}, map[*Queue]preemptionList{}
	for _, queue := range l.Queues {
		takes[queue], yields[queue] = l.readPreemption(queue)
	}
	for _, queue := range l.Queues {
		levels := map[*Queue]int{}
		for _, other := range slices.Backward(l.Queues) {
			if l.preemptionOff || queue.neverPreempts || other.NeverPreempted {
				continue
			}
			level, taken := takes[queue].level(other)
			if _, yielded := yields[other].level(queue); other.Priority < queue.Priority && (taken || yielded) {
				queue.Victims, levels[other] = append(queue.Victims, other), level
			}
		}
		slices.SortStableFunc(queue.Victims, func(a, b *Queue) int { return cmp.Compare(levels[b], levels[a]) })
	}
}

func (l *loader) readPreemption(queue *Queue) (takes, yields preemptionList) {
	e := l.kept[queue].get("PREEMPTION")
	queue.PreemptionText = e.value
	list, ok := clauses(e.value)
	for _, c := range list {
		operand := entry{e.place, c.keyword, c.operand}
		switch c.keyword {
		case "PREEMPTIVE":
			takes = l.preemptionList(operand, queue, func(other *Queue) bool { return other.Priority < queue.Priority })
		case "PREEMPTABLE":
			yields = l.preemptionList(operand, queue, func(other *Queue) bool { return other.Priority > queue.Priority })
		default:
			ok = false
		}
	}
	if !ok {
		l.unreadable(e, "PREEMPTIVE[queue+level ...], PREEMPTABLE[queue ...] or both")
	}
	return takes, yields
}

func (l *loader) preemptionList(e entry, queue *Queue, possible func(other *Queue) bool) preemptionList {
	list := preemptionList{levels: map[*Queue]int{}, all: e.value == ""}
	for _, word := range words(e.value) {
		name, levelText, preferred := strings.Cut(word, "+")
		level := 0
		if preferred {
			level = l.integer(entry{e.place, "the level of " + name, cmp.Or(levelText, "1")}, 0, math.MaxInt32)
		}
		switch other, found := l.Queue(name); {
		case !found && (name == "others" || name == "all"):
			list.all, list.others = true, level
		case !found:
			l.warnNoQueue(e, name)
		case possible(other):
			list.levels[other] = level
		default:
			l.warn(e.place, fmt.Sprintf("%s names %s, which is ignored: only a higher priority preempts a lower, and %s has %d and %[2]s has %[5]d",
				e.name, name, queue.Name, queue.Priority, other.Priority))
		}
	}
	return list
}
