package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type bqueues struct {
	columnChoice
	query                 api.QueueQuery
	wide, long, recursive bool
}

func (b *bqueues) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bqueues",
		Operands: "[queue]...",
		About:    "Lists queues, highest priority first, with the tasks that they hold.",
		Options: append([]option.Option{
			option.Switch("w", &b.wide, "Add reserved slots and the number of pending jobs"),
			option.Switch("l", &b.long, "A long report on each queue: its limits, policies, users and hosts"),
			option.Switch("r", &b.recursive, "-l, with the fair shares inside each user group"),
			option.Text("u", "user", &b.query.User, "Queues that this user or user group may use"),
			option.Text("m", "host", &b.query.Host, "Queues that use this host or host group"),
			allocOption(&b.query.Slots),
		}, b.columnOptions()...),
		Examples: []string{`bqueues -o "queue_name status pend max_runlimit"`},
		Appendix: fieldsAppendix(queueFields),
	}
}

func (b *bqueues) run(c *console, names []string) error {
	b.long = b.long || b.recursive
	if err := b.chooseColumns(b, "LSB_BQUEUES_FORMAT", b.wide || b.long, queueFields().Parse); err != nil {
		return err
	}
	b.query.Names, b.query.Policies = names, b.long
	answer, err := ask(&api.Request{Verb: &api.Request_Queues{Queues: &b.query}})
	if err != nil {
		return err
	}
	return b.print(c, answer.Queues)
}

func (b *bqueues) print(c *console, queues []*api.QueueRecord) error {
	if len(queues) == 0 {
		return lsf.Refuse("No matching queue found")
	}
	if printColumns(c, &b.columnChoice, queueFields(), queues) {
		return nil
	}
	if !b.long {
		b.printTable(c, queues)
		return nil
	}
	for i, queue := range queues {
		if i > 0 {
			c.Rule()
		}
		printQueue(c, queue, b.recursive)
	}
	return nil
}

func (b *bqueues) printTable(c *console, queues []*api.QueueRecord) {
	header := "QUEUE_NAME      PRIO STATUS          MAX JL/U JL/P JL/H NJOBS  PEND   RUN  SUSP "
	if b.wide {
		header += " RSV PJOBS "
	}
	if !b.noHeader {
		c.Line(header)
	}
	for _, queue := range queues {
		row := fmt.Sprintf("%-15s %3d  %s %5d", queue.Name, queue.Priority, queueStatistics(queue, queueStatus(queue)), suspendedTasks(queue.Tasks))
		if b.wide {
			row += queueBacklog(queue)
		}
		c.Line(row)
	}
}

// queueStatistics is the columns from STATUS to RUN.
func queueStatistics(queue *api.QueueRecord, status string) string {
	limits := slotLimitsOf(queue.SlotLimits)
	return fmt.Sprintf("%-14s %4s %4s %4s %4s %5d %5d %5d", status,
		orMissing(limits.total), orMissing(limits.perUser), orMissing(limits.perProcessor), orMissing(limits.perHost),
		unfinishedTasks(queue.Tasks), waitingTasks(queue.Tasks), queue.Tasks.GetRun())
}

func queueStatus(queue *api.QueueRecord) string {
	admission, activity := "Open", "Active"
	if queue.ClosedBecause != "" || queue.Closed != nil {
		admission = "Closed"
	}
	if queue.Inactive != nil || queue.WindowClosed {
		activity = "Inact"
	}
	return admission + ":" + activity
}

// longQueueStatus also says why a queue is inactive.
func longQueueStatus(queue *api.QueueRecord) string {
	switch {
	case queue.Inactive != nil:
		return queueStatus(queue) + "_Adm"
	case queue.WindowClosed:
		return queueStatus(queue) + "_Win"
	}
	return queueStatus(queue)
}

// queueBacklog is the columns RSV and PJOBS.
func queueBacklog(queue *api.QueueRecord) string {
	return fmt.Sprintf(" %4d %5d", queue.ReservedSlots, queue.PendingJobs)
}

func printQueue(c *console, queue *api.QueueRecord, recursive bool) {
	c.Section("QUEUE: " + queue.Name)
	c.printDescription("  ", queue.Description, queue.IsDefault, "queue")
	c.Section("PARAMETERS/STATISTICS")
	c.Line("PRIO NICE STATUS          MAX JL/U JL/P JL/H NJOBS  PEND   RUN SSUSP USUSP  RSV PJOBS ")
	c.Line(fmt.Sprintf("%3d %4d  %s %5d %5d", queue.Priority, queue.Nice, queueStatistics(queue, longQueueStatus(queue)),
		queue.Tasks.GetSsusp(), queue.Tasks.GetUsusp()), queueBacklog(queue))
	c.Line("Interval for a host to accept two jobs is 0 seconds")
	c.Limits("DEFAULT LIMITS:", defaultLimits(queue.Rules))
	c.Limits("MAXIMUM LIMITS:", maximumLimits(queue.Rules))
	c.Thresholds("SCHEDULING PARAMETERS", queue.Policy.GetThresholds())
	printQueuePolicies(c, queue, recursive)
	printQueueAccess(c, queue)
}

func printQueueAccess(c *console, queue *api.QueueRecord) {
	c.Section("USERS: " + cmp.Or(strings.Join(queue.Users, " "), "all ") + " ")
	c.Line("HOSTS:  ", cmp.Or(strings.Join(queue.Hosts, " "), "all"), " ")
	if len(queue.Administrators) > 0 {
		c.Line("ADMINISTRATORS:  ", strings.Join(queue.Administrators, " "), " ")
	}
	c.printRules(queue.Rules)
	printYielding(c, cmp.Or(queue.Policy, new(api.QueuePolicyRecord)))
	if queue.Rerunnable {
		c.Line("RERUNNABLE :  yes")
	}
	c.printIfSet("CLOSED BECAUSE", queue.ClosedBecause)
	for _, comment := range slices.Compact([]string{adminComment(queue.Closed), adminComment(queue.Inactive)}) {
		if comment != "" {
			c.Section(comment)
		}
	}
}
