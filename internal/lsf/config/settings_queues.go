package config

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

var queueSettings = scope{title: "lsb.queues", thresholds: &loadThreshold, settings: slices.Concat([]setting{
	{names: "QUEUE_NAME", note: "the only setting that a queue needs"},
	{names: "DESCRIPTION", note: "shown by bqueues -l", read: func(r reading) { r.queue.Description = r.value }},
	{names: "PRIORITY", note: "larger is served first; unset, 1", read: func(r reading) { r.queue.Priority = r.count(0) }},
	{names: "NICE", note: "the nice value of its jobs",
		read: func(r reading) { r.queue.Nice = r.integer(r.entry, math.MinInt16, math.MaxInt16) }},
	{names: "HOSTS", note: "where its jobs run; unset, all", restricts: true, read: readQueueHosts},
	{names: "USERS", note: "who may submit; unset, all", restricts: true, read: readQueueUsers},
	{names: "ADMINISTRATORS", note: "who may control its jobs",
		read: func(r reading) { r.queue.Administrators = r.users(r.entry) }},
	{names: "DEFAULT_HOST_SPEC", note: "the host or model whose speed run limits refer to",
		read: func(r reading) { r.queue.HostSpec = r.hostSpec(r.value) }},
	{names: "EXCLUSIVE", note: "Y allows bsub -x; CU[type] also allows cu[excl], up to that type", restricts: true, read: readExclusive},
	{names: "RESRSV_LIMIT", note: "[resource=[minimum,]maximum]...: what a job's rusage may reserve", read: readReservationRanges},
	{names: "RERUNNABLE", note: "its jobs run again if their host fails", read: func(r reading) { r.queue.Rerunnable = r.on() }},
	{names: "INTERACTIVE", note: "NO or ONLY; unset, both kinds of job", restricts: true, read: readInteractivity},
	{names: "IGNORE_DEADLINE", note: "a job starts even if its run limit reaches past its bsub -t",
		read: func(r reading) { r.queue.IgnoreDeadline = r.on() }},
	{names: "JOB_CONTROLS", note: "SUSPEND[x] RESUME[x] TERMINATE[x], each a signal or a command", read: readJobControls},
}, queuePolicySettings, factorSettings, ruleSettings, []setting{
	{status: NotNeeded, note: "Basalt dispatches at once", names: "JOB_ACCEPT_INTERVAL NEW_JOB_SCHED_DELAY"},
	{status: Unsupported, restricts: true, note: "a limit, which closes the queue",
		names: "MAX_SLOTS_IN_POOL SLOT_SHARE HOSTLIMIT_PER_JOB"},
	{status: Unsupported, note: "a job backfills only if it will end in time", names: "INTERRUPTIBLE_BACKFILL"},
	{status: Unsupported, note: needsClusters, names: "IMPT_TASKBKLG", formerly: "IMPT_SLOTBKLG", read: readBacklog},
	{status: Unsupported, note: needsClusters, names: "SNDJOBS_TO RCVJOBS_FROM IMPT_JOBBKLG IMPT_*LIMIT MAX_RSCHED_TIME FWD_USERS"},
	{status: Unsupported, note: "has no effect", names: `CHKPNT JOB_IDLE JOB_OVERRUN JOB_UNDERRUN APS_PRIORITY QUEUE_GROUP
		SLOT_POOL USE_PRIORITY_IN_POOL ESTIMATED_RUNTIME EXTENDABLE_RUNLIMIT DISPATCH_BY_QUEUE LOAD_INDEX DEFAULT_EXTSCHED
		MANDATORY_EXTSCHED DATA_TRANSFER MAX_PROTOCOL_INSTANCES CSM_REQ`},
})}

func readQueueHosts(r reading) {
	listed := r.listHosts(r.entry)
	r.queue.Hosts, r.queue.HostWords = listed.choice, listed.words
	r.closeIfInDoubt(listed.doubt)
}

func readQueueUsers(r reading) {
	r.queue.Users = r.users(r.entry)
	r.closeIfInDoubt(r.queue.Users.doubt)
}

func (r reading) closeIfInDoubt(group string) {
	if group != "" {
		r.closeBecause(fmt.Sprintf("%s at %s depends on %s, whose members are not known", r.name, r.place, group))
	}
}

const unboundedBacklog = "infinit" //nolint:misspell // LSF's spelling

// readBacklog only checks the value, which would limit the tasks taken from other clusters.
func readBacklog(r reading) {
	if !strings.HasPrefix(strings.ToLower(r.value), unboundedBacklog) {
		r.count(0)
	}
}

func readInteractivity(r reading) {
	switch strings.ToUpper(r.value) {
	case "Y", "YES":
	case "N", "NO":
		r.queue.Interactivity = BatchOnly
	case "ONLY":
		r.queue.Interactivity = InteractiveOnly
	default:
		r.unreadable(r.entry, "YES, NO or ONLY")
	}
}
