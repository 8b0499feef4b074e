package controller

import (
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

// lostAndFound is the row for the jobs whose queue has been removed.
const lostAndFound = "lost_and_found"

func (c *call) listQueues(view *cluster.State, query *api.QueueQuery) (*api.Response, error) {
	var hosts config.HostChoice
	if query.Host != "" {
		var err error
		if hosts, err = view.Config.ChooseHosts([]string{query.Host}); err != nil {
			return nil, err
		}
	}
	names, lost := query.Names, lostTotals(view)
	if len(names) == 0 {
		names = queueNames(view.Config.Queues)
		if hasUnfinished(lost) && query.User == "" && query.Host == "" && !slices.Contains(names, lostAndFound) {
			names = append(names, lostAndFound)
		}
	}
	response, shares := new(api.Response), newShareReport(view)
	for _, name := range names {
		switch queue, found := view.Config.Queue(name); {
		case !found && name == lostAndFound && hasUnfinished(lost):
			response.Queues = append(response.Queues, lostRecord(lost, query.Slots))
		case !found:
			return nil, sched.NoSuchQueue(name)
		case c.mayUse(view.Config, queue, query.User) && (query.Host == "" || queue.Hosts.Meets(hosts)):
			record := queueRecord(view, queue, query.Slots)
			if query.Policies {
				record.Policy = queuePolicyRecord(view.Config, queue, shares)
			}
			response.Queues = append(response.Queues, record)
		}
	}
	return response, nil
}

func queueNames(queues []*config.Queue) []string {
	var names []string
	for _, queue := range queues {
		names = append(names, queue.Name)
	}
	return names
}

func lostTotals(view *cluster.State) (sum cluster.Totals) {
	for name, totals := range view.Accounts(cluster.ByQueue) {
		if _, found := view.Config.Queue(name); !found {
			addTotals(&sum, totals)
		}
	}
	return sum
}

func lostRecord(lost cluster.Totals, inSlots bool) *api.QueueRecord {
	return &api.QueueRecord{
		Name: lostAndFound, Description: "Jobs whose queue has been removed. bswitch moves them to another.", Priority: 1,
		Closed: new(api.Restriction), Inactive: new(api.Restriction),
		Tasks: occupancy(lost.Tasks, lost.Slots, inSlots), PendingJobs: uint64(lost.Jobs.Waiting()),
	}
}

// mayUse reports whether a queue takes the jobs of a user, or of a user group that it names.
func (c *call) mayUse(conf *config.Config, queue *config.Queue, user string) bool {
	words := queue.Users.Words()
	if _, isGroup := conf.UserGroup(user); isGroup || user == "all" {
		return len(words) == 0 || slices.Contains(words, user+"/")
	}
	return user == "" || queue.Users.Includes(config.Person{Name: user, Groups: c.Subject.GetGroups()})
}

func queueRecord(view *cluster.State, q *config.Queue, inSlots bool) *api.QueueRecord {
	totals := view.Totals(cluster.Account{Kind: cluster.ByQueue, Name: q.Name})
	windows := view.Windows(q)
	return &api.QueueRecord{
		Name: q.Name, Description: q.Description, Priority: int32(q.Priority), Nice: int32(q.Nice),
		IsDefault: slices.Contains(view.Config.Params.DefaultQueues, q.Name), ClosedBecause: q.ClosedBecause,
		Closed:   view.Restriction(api.Restriction_QUEUE_CLOSED, q.Name),
		Inactive: view.Restriction(api.Restriction_QUEUE_INACTIVE, q.Name),
		Tasks:    occupancy(totals.Tasks, totals.Slots, inSlots), PendingJobs: uint64(totals.Jobs.Waiting()),
		Users: q.Users.Words(), Hosts: q.HostWords, Administrators: q.Administrators.Words(),
		Rules: rulesRecord(&q.Rules), Exclusive: q.Exclusive, Rerunnable: q.Rerunnable,
		NoInteractive: q.Interactivity == config.BatchOnly, OnlyInteractive: q.Interactivity == config.InteractiveOnly,
		WindowClosed: windows.Dispatch.Closed || windows.Run.Closed, SlotLimits: slotLimits(q.SlotLimits),
		ReservedSlots: reservedSlots(view, func(job *api.Job) bool { return job.Queue == q.Name }),
	}
}
