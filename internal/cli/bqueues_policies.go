package cli

import (
	"strings"

	"basalt/api"
)

func printQueuePolicies(c *console, queue *api.QueueRecord, recursive bool) {
	policy, names := queue.Policy, ""
	for _, p := range [...]struct {
		name string
		on   bool
	}{
		{"FAIRSHARE", policy.GetShares() != nil}, {"BACKFILL", policy.GetBackfill()}, {"EXCLUSIVE", queue.Exclusive},
		{"NO_INTERACTIVE", queue.NoInteractive}, {"ONLY_INTERACTIVE", queue.OnlyInteractive},
	} {
		if p.on {
			names += "  " + p.name
		}
	}
	if names != "" {
		c.Section("SCHEDULING POLICIES:" + names)
	}
	if shares := policy.GetShares(); shares != nil {
		printShareSettings(c, shares)
		c.printAccounts(queue.Name+"/", shares.Accounts, recursive)
	}
	if policy.GetRunWindow()+policy.GetDispatchWindow() != "" {
		c.Line()
		c.printIfSet("RUN_WINDOW", policy.RunWindow)
		c.printIfSet("DISPATCH_WINDOW", policy.DispatchWindow)
	}
}

func printShareSettings(c *console, shares *api.SharesRecord) {
	if len(shares.Queues) > 1 {
		c.printIfSet("FAIRSHARE_QUEUES", strings.Join(shares.Queues, " "))
	}
	if shares.QueuesFirst {
		c.printIfSet("DISPATCH_ORDER", "QUEUE")
	}
	c.printIfSet("USER_SHARES", shares.UserShares+" ")
	for _, factor := range shares.Factors {
		c.printIfSet(factor.Name, factor.Value)
	}
}

// printYielding writes when a queue's jobs keep slots from others, and when they give them up.
func printYielding(c *console, policy *api.QueuePolicyRecord) {
	if seconds := tally(uint64(policy.MaxReserveSeconds)); policy.ReservesSlots {
		c.Line("Maximum slot reservation time: ", seconds, " seconds")
	} else if policy.ReservesResources {
		c.Line("Maximum resource reservation time: ", seconds, " seconds")
	}
	c.printIfSet("STOP_COND", policy.StopCondition)
	c.printIfSet("RESUME_COND", policy.ResumeCondition)
	var preemption []string
	if len(policy.Victims) > 0 {
		preemption = append(preemption, "PREEMPTIVE["+strings.Join(policy.Victims, " ")+"]")
	}
	if len(policy.Preemptors) > 0 {
		preemption = append(preemption, "PREEMPTABLE["+strings.Join(policy.Preemptors, " ")+"]")
	}
	c.printIfSet("PREEMPTION", strings.Join(preemption, " "))
	c.printIfSet("MAX_JOB_PREEMPT", tallyOrNone(policy.MaxPreemptions))
	c.printIfSet("TERMINATE_WHEN", strings.Join(policy.TerminateWhen, " "))
	if policy.IgnoresGuarantees {
		c.printIfSet("SLA_GUARANTEES_IGNORE", "Y")
	}
}
