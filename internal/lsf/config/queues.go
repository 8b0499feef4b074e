package config

import (
	"cmp"
	"fmt"
	"slices"
)

// fallbackQueue is the queue that LSF makes when DEFAULT_QUEUE names none that exists.
const fallbackQueue = "default"

// Queue returns the queue of that name.
func (c *Config) Queue(name string) (*Queue, bool) {
	queue, found := c.queuesByName[name]
	return queue, found
}

func (l *loader) loadQueues() {
	var dormant []section
	l.readFile("lsb.queues", sectionReader{"Queue", func(s section) {
		if s.dormant {
			dormant = append(dormant, s)
		} else {
			l.readQueue(s)
		}
	}})
	for _, s := range dormant {
		l.readDormantQueue(s)
	}
	l.chooseDefaultQueues()
	slices.SortStableFunc(l.Queues, func(a, b *Queue) int { return cmp.Compare(b.Priority, a.Priority) })
}

func (l *loader) readQueue(s section) {
	entries := l.entries(s)
	name := queueName(entries)
	if name.value == "" {
		l.fail(s.place, "this queue has no QUEUE_NAME")
		return
	}
	if _, taken := l.Queue(name.value); taken {
		l.list(s.place, "Begin Queue", NotNeeded, "a second definition of queue "+name.value)
		l.warn(name.place, fmt.Sprintf("queue %s is already defined, and this definition is ignored", name.value))
	} else if l.checkName(name, "queue") {
		l.apply(&queueSettings, entries, l.addQueue(name.value))
	}
}

// readDormantQueue reads a whole section in a branch that is not taken, for what it would restrict.
func (l *loader) readDormantQueue(s section) {
	entries := l.entries(s)
	if queue, found := l.Queue(queueName(entries).value); found {
		l.apply(&queueSettings, entries, queue)
	} else {
		l.list(s.place, "Begin Queue", Unsupported, "in a branch of #if time() that is not taken")
	}
}

func queueName(entries row) entry {
	if len(entries) == 0 {
		return entry{}
	}
	return entries.get("QUEUE_NAME")
}

func (l *loader) addQueue(name string) *Queue {
	queue := &Queue{
		Name:     name,
		Priority: 1,
		Hosts:    l.everyHost,
		Users:    Users{everyone: true},
		Rules:    Rules{Tasks: TaskLimit{Min: 1, Default: 1}},
	}
	l.Queues = append(l.Queues, queue)
	l.queuesByName[name] = queue
	return queue
}

func (l *loader) chooseDefaultQueues() {
	for _, name := range words(l.defaultQueues.value) {
		if _, found := l.Queue(name); found {
			l.Params.DefaultQueues = append(l.Params.DefaultQueues, name)
		} else {
			l.warnNoQueue(l.defaultQueues, name)
		}
	}
	if len(l.Params.DefaultQueues) > 0 {
		return
	}
	l.Params.DefaultQueues = []string{fallbackQueue}
	if _, found := l.Queue(fallbackQueue); !found {
		l.addQueue(fallbackQueue).Description = "Made because DEFAULT_QUEUE names no queue."
	}
}

func (l *loader) warnNoQueue(e entry, name string) {
	l.warn(e.place, fmt.Sprintf("%s names %s, which is not a queue", e.name, name))
}

// notSupported is the reason for closing something.
func notSupported(at place, what string) string {
	return fmt.Sprintf("%s at %s is not supported yet", what, at)
}

func (l *loader) closeQueues(at place, what string, queues []*Queue) {
	l.closeFor(at, notSupported(at, what), queues)
}

func (l *loader) closeFor(at place, reason string, queues []*Queue) {
	for _, queue := range queues {
		queue.ClosedBecause = cmp.Or(queue.ClosedBecause, reason)
	}
	if len(queues) > 1 && len(queues) == len(l.Queues) {
		l.warn(at, "every queue is closed: "+reason)
		return
	}
	for _, queue := range queues {
		l.warn(at, fmt.Sprintf("queue %s is closed: %s", queue.Name, reason))
	}
}
