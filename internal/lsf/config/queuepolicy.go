package config

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"basalt/internal/lsf/resreq"
	"basalt/internal/lsf/window"
)

// QueuePolicy is how one queue's jobs are scheduled.
type QueuePolicy struct {
	Shares         *ShareTree // its own FAIRSHARE, or that of the queue whose FAIRSHARE_QUEUES names it
	DispatchWindow window.Set
	RunWindow      window.Set
	Thresholds     []Threshold
	// StopCondition and ResumeCondition are the terms of STOP_COND and RESUME_COND, all of which must hold.
	StopCondition, ResumeCondition []resreq.Term
	Reserves                       Reserving
	MaxReserveTime                 time.Duration
	Backfill                       bool
	Victims                        []*Queue // those that it may preempt, the first choice first
	MaxPreemptions                 int      // of each of its jobs; zero is no limit
	TerminateWhen                  struct{ Preempt, Load, Window bool }
	IgnoresGuarantees              bool // SLA_GUARANTEES_IGNORE

	// SlotLimits are its QJOB_LIMIT, UJOB_LIMIT, HJOB_LIMIT and PJOB_LIMIT, which are also among Policies.Limits.
	SlotLimits []*Limit
	// PreemptionText, StopText and ResumeText are PREEMPTION, STOP_COND and RESUME_COND as written.
	PreemptionText, StopText, ResumeText string

	factors       ShareFactors
	neverPreempts bool
}

// Reserving is what a queue's blocked jobs may hold.
type Reserving uint8

// SLOT_RESERVE serves parallel jobs, and RESOURCE_RESERVE all.
const (
	ReservesNothing Reserving = iota
	ReservesSlots
	ReservesResources
)

var queuePolicySettings = []setting{
	{names: "QJOB_LIMIT", note: "the slots that its jobs may hold", read: queueLimit(QueueLimit)},
	{names: "UJOB_LIMIT", note: "the slots that each user's jobs may hold in it", read: queueLimit(QueueUserLimit)},
	{names: "HJOB_LIMIT", note: "the slots that its jobs may hold on each host", read: queueLimit(QueueHostLimit)},
	{names: "PJOB_LIMIT", note: "the slots that its jobs may hold for each processor of a host", read: queueLimit(QueueProcessorLimit)},
	{names: "FAIRSHARE", note: "USER_SHARES[[name, shares] ...]; a user without a share cannot submit", read: keep},
	{names: "FAIRSHARE_QUEUES", note: "other queues that share its accounts", read: keep},
	{names: "DISPATCH_ORDER", note: "QUEUE serves the FAIRSHARE_QUEUES by priority; unset, users' priorities come first", read: keep},
	{names: "DISPATCH_WINDOW", note: "when its jobs may start", read: func(r reading) { r.queue.DispatchWindow = r.windows(r.entry); keep(r) }},
	{names: "RUN_WINDOW", note: "when its jobs may run", read: func(r reading) { r.queue.RunWindow = r.windows(r.entry) }},
	{names: "STOP_COND", note: "a selection that suspends its jobs on a host that meets it",
		read: func(r reading) { r.queue.StopCondition, r.queue.StopText = r.condition(), r.value }},
	{names: "RESUME_COND", note: "a selection that resumes jobs suspended for load; unset, the scheduling thresholds",
		read: func(r reading) { r.queue.ResumeCondition, r.queue.ResumeText = r.condition(), r.value }},
	{names: "SLOT_RESERVE", note: "MAX_RESERVE_TIME[n]: a blocked parallel job holds slots for n times MBD_SLEEP_TIME", read: keep},
	{names: "RESOURCE_RESERVE", note: "MAX_RESERVE_TIME[n]: any blocked job holds slots and memory, for n times MBD_SLEEP_TIME", read: keep},
	{names: "BACKFILL", note: "its jobs may use what others hold, if they will end in time", read: func(r reading) { r.queue.Backfill = r.on() }},
	{names: "PREEMPTION", note: "PREEMPTIVE[queue+level ...] PREEMPTABLE[queue ...]; each list is optional", read: keep},
	{names: "MAX_JOB_PREEMPT", note: "how often each of its jobs may be preempted", read: func(r reading) { r.queue.MaxPreemptions = r.count(1) }},
	{names: "TERMINATE_WHEN", note: "PREEMPT, LOAD and WINDOW end a job that they would suspend", read: func(r reading) {
		chosen, when := r.keywords(r.entry, "PREEMPT", "LOAD", "WINDOW"), &r.queue.TerminateWhen
		when.Preempt, when.Load, when.Window = chosen[0], chosen[1], chosen[2]
	}},
	{names: "SLA_GUARANTEES_IGNORE", note: "its jobs may use guaranteed resources", read: func(r reading) { r.queue.IgnoresGuarantees = r.on() }},
}

// keep puts off a setting whose meaning depends on others.
func keep(r reading) { r.kept[r.queue] = append(r.kept[r.queue], r.entry) }

// linkQueues reads the settings that were kept, now that the queues are known and in order.
func (l *loader) linkQueues() {
	for _, queue := range l.Queues {
		l.readReserving(queue)
		l.readQueueShares(queue)
		l.checkWindowsMeet(queue)
		l.checkSmallestJobFits(queue)
	}
	for _, queue := range l.Queues {
		l.joinShareQueues(queue)
	}
	for _, queue := range l.Queues {
		l.checkSharesAvoidPartitions(queue)
	}
	l.linkPreemption()
}

func queueLimit(source LimitSource) func(reading) {
	return func(r reading) {
		limit := newLimit(r.queue.Name, source, r.place)
		limit.Queues.set([]string{r.queue.Name})
		limit.Users.Each, limit.PerHost = source == QueueUserLimit, source == QueueHostLimit
		if source == QueueProcessorLimit {
			r.limitPerProcessor(limit, r.entry)
		} else {
			limit.Slots = r.count(0)
		}
		r.queue.SlotLimits = append(r.queue.SlotLimits, limit)
		r.addLimit(limit)
		keep(r)
	}
}

func (l *loader) readReserving(queue *Queue) {
	slots, resources := l.kept[queue].get("SLOT_RESERVE"), l.kept[queue].get("RESOURCE_RESERVE")
	if slots.value != "" {
		queue.Reserves, queue.MaxReserveTime = ReservesSlots, l.reserveTime(slots)
	}
	if resources.value != "" {
		queue.Reserves, queue.MaxReserveTime = ReservesResources, l.reserveTime(resources)
	}
	if slots.value != "" && resources.value != "" {
		l.warn(slots.place, fmt.Sprintf("SLOT_RESERVE is ignored: the queue also has RESOURCE_RESERVE, at %s", resources.place))
	}
	if queue.MaxReserveTime == 0 {
		queue.Reserves = ReservesNothing
	}
}

func (l *loader) reserveTime(e entry) time.Duration {
	list, ok := clauses(e.value)
	if !ok || len(list) != 1 || list[0].keyword != "MAX_RESERVE_TIME" {
		l.unreadable(e, "MAX_RESERVE_TIME[n]")
		return 0
	}
	return l.span(entry{e.place, "MAX_RESERVE_TIME", list[0].operand}, l.reserveUnit, 0)
}

func (l *loader) windows(e entry) window.Set {
	set, err := window.ParseSet(unwrap(e.value))
	if err != nil {
		l.fail(e.place, e.name+": "+err.Error())
	}
	return set
}

// checkWindowsMeet reports a queue whose jobs could never start. If two sets are ever open together, they are so
// when one of their windows begins.
func (l *loader) checkWindowsMeet(queue *Queue) {
	if len(queue.DispatchWindow) == 0 || len(queue.RunWindow) == 0 {
		return
	}
	start := time.Unix(0, 0).UTC()
	for _, w := range slices.Concat(queue.DispatchWindow, queue.RunWindow) {
		for period := range w.Periods(start) {
			dispatches, _ := queue.DispatchWindow.At(period.Begin)
			if runs, _ := queue.RunWindow.At(period.Begin); dispatches && runs {
				return
			}
			if period.Begin.After(start.Add(week)) {
				break
			}
		}
	}
	l.warn(l.kept[queue].get("DISPATCH_WINDOW").place, fmt.Sprintf("no job of queue %s can start: DISPATCH_WINDOW and RUN_WINDOW are never open together", queue.Name))
}

func (l *loader) checkSmallestJobFits(queue *Queue) {
	for _, name := range []string{"QJOB_LIMIT", "UJOB_LIMIT"} {
		e := l.kept[queue].get(name)
		if slots, _ := strconv.Atoi(e.value); slots > 0 && slots < queue.Tasks.Min {
			l.warn(e.place, fmt.Sprintf("no job of queue %s can start: %s is %d, and TASKLIMIT asks for %d or more", queue.Name, name, slots, queue.Tasks.Min))
		}
	}
}
