package controller

import (
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

func (c *call) listQueues(view *cluster.State, query *api.QueueQuery) (*api.Response, error) {
	queues := view.Config.Queues
	if len(query.Names) > 0 {
		queues = nil
	}
	for _, name := range query.Names {
		queue, found := view.Config.Queue(name)
		if !found {
			return nil, sched.NoSuchQueue(name)
		}
		queues = append(queues, queue)
	}
	var hosts config.HostChoice
	if query.Host != "" {
		var err error
		if hosts, err = view.Config.ChooseHosts([]string{query.Host}); err != nil {
			return nil, err
		}
	}
	response := new(api.Response)
	for _, queue := range queues {
		if c.mayUse(view.Config, queue, query.User) && (query.Host == "" || queue.Hosts.Meets(hosts)) {
			response.Queues = append(response.Queues, queueRecord(view, queue))
		}
	}
	return response, nil
}

// mayUse reports whether a queue takes the jobs of a user, or of a user group that it names.
func (c *call) mayUse(conf *config.Config, queue *config.Queue, user string) bool {
	words := queue.Users.Words()
	if _, isGroup := conf.UserGroup(user); isGroup || user == "all" {
		return len(words) == 0 || slices.Contains(words, user+"/")
	}
	return user == "" || queue.Users.Includes(config.Person{Name: user, Groups: c.Subject.GetGroups()})
}

func queueRecord(view *cluster.State, q *config.Queue) *api.QueueRecord {
	counts := view.Totals(cluster.Account{Kind: cluster.ByQueue, Name: q.Name})
	return &api.QueueRecord{
		Name: q.Name, Description: q.Description, Priority: int32(q.Priority), Nice: int32(q.Nice),
		IsDefault: slices.Contains(view.Config.Params.DefaultQueues, q.Name), ClosedBecause: q.ClosedBecause,
		Tasks: countsRecord(&counts.Tasks), PendingJobs: uint64(counts.Jobs.Waiting()),
		Users: q.Users.Words(), Hosts: q.HostWords, Administrators: q.Administrators.Words(),
		Requirement:             q.RequirementText,
		DefaultRunLimitSeconds:  int64(q.RunLimit.Default.Duration.Seconds()),
		MaxRunLimitSeconds:      int64(q.RunLimit.Max.Duration.Seconds()),
		DefaultMemoryLimitBytes: int64(q.MemoryLimit.Default), MaxMemoryLimitBytes: int64(q.MemoryLimit.Max),
		MinTasks: uint32(q.Tasks.Min), DefaultTasks: uint32(q.Tasks.Default), MaxTasks: uint32(q.Tasks.Max),
		Exclusive: q.Exclusive, Rerunnable: q.Rerunnable,
		NoInteractive: q.Interactivity == config.BatchOnly, OnlyInteractive: q.Interactivity == config.InteractiveOnly,
	}
}
