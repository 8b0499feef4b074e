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
	l.readDefinitions(definitions{
		file: "lsb.queues", section: "Queue", key: "QUEUE_NAME", noun: "queue", settings: &queueSettings,
		add: func(name string) { l.addQueue(name) },
		find: func(name string) (target, bool) {
			if queue, found := l.Queue(name); found {
				return target{rules: &queue.Rules, queue: queue}, true
			}
			return target{}, false
		},
	})
	l.chooseDefaultQueues()
	slices.SortStableFunc(l.Queues, func(a, b *Queue) int { return cmp.Compare(b.Priority, a.Priority) })
	l.linkQueues()
}

func (l *loader) addQueue(name string) *Queue {
	queue := &Queue{
		Name:     name,
		Priority: 1,
		Hosts:    l.everyHost,
		Users:    Users{everyone: true},
		Rules:    Rules{Tasks: TaskLimit{Min: 1, Default: 1}},
	}
	queue.MaxPreemptions, queue.factors = l.MaxPreemptions, l.ShareFactors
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
	reason := notSupported(at, what)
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
