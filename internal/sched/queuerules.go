package sched

import (
	"cmp"
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// maxTasks bounds -n, well above the largest machine.
const maxTasks = 1 << 24

// queueRules checks a job against a queue and its application profile, and fills in their defaults.
type queueRules struct {
	applicant
	queue   *config.Queue
	profile *config.Application
}

func (q queueRules) access() error {
	queue, spec := q.queue, q.job.Spec
	entering := queue.Name != q.old.GetQueue()
	switch closure := q.state.Restriction(api.Restriction_QUEUE_CLOSED, queue.Name); {
	case entering && queue.ClosedBecause != "":
		return lsf.Refuse("Queue has been closed", fmt.Sprintf("Queue <%s> is closed: %s", queue.Name, queue.ClosedBecause))
	case entering && closure != nil:
		return lsf.Refuse("Queue has been closed",
			strings.TrimSpace(fmt.Sprintf("%s has closed queue <%s>. %s", closure.By.GetUser(), queue.Name, closure.By.GetComment())))
	case entering && (!q.privileged || q.old == nil) && !queue.Users.Includes(q.owner()):
		return lsf.Refuse("User cannot use the queue", fmt.Sprintf(
			"Queue <%s> is for: %s. \"bqueues -u %s\" lists yours.", queue.Name, strings.Join(queue.Users.Words(), " "), q.job.User))
	case queue.Interactivity == config.InteractiveOnly && spec.Interaction == nil:
		return lsf.Refuse("Queue only accepts interactive jobs")
	case queue.Interactivity == config.BatchOnly && spec.Interaction != nil:
		return lsf.Refuse("Queue does not accept interactive jobs")
	case (spec.Exclusive || spec.Nodes > 0) && !queue.Exclusive:
		return lsf.Refuse("Queue does not accept EXCLUSIVE jobs",
			fmt.Sprintf("-x and -nnodes take whole hosts, and queue <%s> does not set EXCLUSIVE=Y.", queue.Name))
	}
	return nil
}

// askedTasks is the range of -n, -hostfile or -nnodes, or else the default.
func (q queueRules) askedTasks() (least, most int) {
	spec := q.job.Spec
	if q.started {
		return int(q.old.MinTasks), int(q.old.MaxTasks)
	}
	if least, most, counted := q.countedTasks(); counted {
		return least, most
	}
	for _, listed := range spec.HostTasks {
		least += int(listed.Tasks)
	}
	if spec.Nodes > 0 && spec.MinTasks == 0 {
		return int(spec.Nodes), maxTasks
	}
	least = max(cmp.Or(least, int(spec.MinTasks), q.profile.Tasks.Default, q.queue.Tasks.Default), int(spec.Nodes))
	return least, max(int(spec.MaxTasks), least)
}

func (q queueRules) taskWord() string {
	if q.state.Config.Params.HPCAllocation {
		return "tasks"
	}
	return "processors"
}

func (q queueRules) tasks() error {
	least, most := q.askedTasks()
	what := q.taskWord()
	for _, level := range [...]struct {
		config.TaskLimit
		kind, name string
	}{{q.profile.Tasks, "application profile", q.profile.Name}, {q.queue.Tasks, "queue", q.queue.Name}} {
		switch ceiling := cmp.Or(level.Max, maxTasks); {
		case least > ceiling:
			return lsf.Refuse("Too many "+what+" requested",
				fmt.Sprintf("The job asks for %d tasks, and %s <%s> allows %d at most.", least, level.kind, level.name, ceiling))
		case most < level.Min:
			return lsf.Refuse("Too few "+what+" requested",
				fmt.Sprintf("The job asks for %d, and %s <%s> takes %d tasks at least.", most, level.kind, level.name, level.Min))
		default:
			least, most = max(least, level.Min), min(most, ceiling)
		}
	}
	q.job.MinTasks, q.job.MaxTasks = uint32(least), uint32(most)
	return nil
}

func (q queueRules) reservationCeiling() error {
	if q.queue.Requirement == nil && q.queue.ReservationRanges == nil {
		return nil
	}
	requirement, err := requirementOf(q.state.Config, q.job)
	if err != nil {
		return err
	}
	return resreq.CheckCeiling(requirement, q.queue.Requirement, settingFor(q.state.Config, q.job), q.queue.ReservationRanges)
}
