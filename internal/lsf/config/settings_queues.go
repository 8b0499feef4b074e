package config

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

var queueSettings = scope{title: "lsb.queues", thresholds: true, settings: []setting{
	{names: "QUEUE_NAME", note: "the only setting that a queue needs"},
	{names: "DESCRIPTION", note: "shown by bqueues -l", read: func(r reading) { r.queue.Description = r.value }},
	{names: "PRIORITY", note: "larger is served first; unset, 1",
		read: func(r reading) { r.queue.Priority = r.integer(r.entry, 0, math.MaxInt32) }},
	{names: "NICE", note: "the nice value of its jobs",
		read: func(r reading) { r.queue.Nice = r.integer(r.entry, math.MinInt16, math.MaxInt16) }},
	{names: "HOSTS", note: "where its jobs run; unset, all", restricts: true, read: readQueueHosts},
	{names: "USERS", note: "who may submit; unset, all", restricts: true, read: readQueueUsers},
	{names: "ADMINISTRATORS", note: "who may control its jobs",
		read: func(r reading) { r.queue.Administrators = r.users(r.entry) }},
	{names: "RUNLIMIT", note: "[default] maximum run time", restricts: true, read: readRunLimit},
	{names: "MEMLIMIT", note: "[default] maximum memory", restricts: true, read: readMemoryLimit},
	{names: "TASKLIMIT", formerly: "PROCLIMIT", note: "[minimum [default]] maximum tasks", restricts: true, read: readTaskLimit},
	{names: "DEFAULT_HOST_SPEC", note: "the host or model whose speed run limits refer to",
		read: func(r reading) { r.queue.HostSpec = r.hostSpec(r.value) }},
	{names: "RES_REQ", note: "merged with each job's -R", restricts: true, read: readRequirement},
	{names: "EXCLUSIVE", note: "allows bsub -x", restricts: true, read: readExclusive},
	{names: "RERUNNABLE", note: "its jobs run again if their host fails", read: func(r reading) { r.queue.Rerunnable = r.on() }},
	{names: "INTERACTIVE", note: "NO or ONLY; unset, both kinds of job", restricts: true, read: readInteractivity},

	{status: NotNeeded, note: "Basalt dispatches at once",
		names: "JOB_ACCEPT_INTERVAL NEW_JOB_SCHED_DELAY CHUNK_JOB_SIZE RELAX_JOB_DISPATCH_ORDER"},

	{status: Unsupported, restricts: true, note: "slot limits close the queue",
		names: "QJOB_LIMIT UJOB_LIMIT HJOB_LIMIT PJOB_LIMIT MAX_SLOTS_IN_POOL SLOT_SHARE HOSTLIMIT_PER_JOB JOB_SIZE_LIST"},
	{status: Unsupported, restricts: true, note: "usage limits close the queue",
		names: "CPULIMIT DATALIMIT FILELIMIT STACKLIMIT CORELIMIT SWAPLIMIT PROCESSLIMIT THREADLIMIT RESRSV_LIMIT"},
	{status: Unsupported, restricts: true, note: "time windows close the queue", names: "DISPATCH_WINDOW RUN_WINDOW"},
	{status: Unsupported, restricts: true, note: "a program or container around each job closes the queue",
		names: "PRE_EXEC HOST_PRE_EXEC JOB_STARTER CONTAINER EXEC_DRIVER ESUB_METHOD"},
	{status: Unsupported, restricts: true, note: "a default GPU request closes the queue", names: "GPU_REQ"},
	{status: Unsupported, restricts: true, names: "FAIRSHARE", read: readFairshare,
		note: "jobs start in order of arrival; with no share for default or others, it closes the queue"},
	{status: Unsupported, note: "there is no fairshare", names: fairshareFactors + " FAIRSHARE_QUEUES DISPATCH_ORDER DISPATCH_BY_QUEUE"},
	{status: Unsupported, note: loadThreshold.note, names: "STOP_COND RESUME_COND LOAD_INDEX"},
	{status: Unsupported, note: "there is no preemption",
		names: "PREEMPTION PREEMPT_DELAY NO_PREEMPT_* MAX_JOB_PREEMPT MAX_TOTAL_TIME_PREEMPT TERMINATE_WHEN"},
	{status: Unsupported, note: "there is no reservation or backfill",
		names: "BACKFILL INTERRUPTIBLE_BACKFILL SLOT_RESERVE RESOURCE_RESERVE PLAN"},
	{status: Unsupported, note: "there is no resource connector", names: "RC_*"},
	{status: Unsupported, note: "there is no MultiCluster", names: "SNDJOBS_TO RCVJOBS_FROM IMPT_* MAX_RSCHED_TIME FWD_USERS"},
	{status: Unsupported, note: "has no effect", names: `POST_EXEC HOST_POST_EXEC JOB_CONTROLS REQUEUE_EXIT_VALUES
		SUCCESS_EXIT_VALUES MAX_JOB_REQUEUE *MAX_PREEXEC_RETRY* CHKPNT MIG JOB_IDLE JOB_OVERRUN JOB_UNDERRUN
		JOB_WARNING_ACTION JOB_ACTION_WARNING_TIME APS_PRIORITY QUEUE_GROUP SLOT_POOL USE_PRIORITY_IN_POOL
		IGNORE_DEADLINE PEND_TIME_LIMIT ELIGIBLE_PEND_TIME_LIMIT ESTIMATED_RUNTIME EXTENDABLE_RUNLIMIT
		SLA_GUARANTEES_IGNORE DEFAULT_EXTSCHED MANDATORY_EXTSCHED USE_PAM_CREDS DATA_TRANSFER CPU_FREQUENCY
		NETWORK_REQ MAX_PROTOCOL_INSTANCES DOCKER_IMAGE_AFFINITY CSM_REQ`},
}}

func readQueueHosts(r reading) {
	listed := r.listHosts(r.entry)
	r.queue.Hosts, r.queue.HostWords = listed.choice, listed.words
	if listed.doubt != "" {
		r.close("HOSTS with " + listed.doubt)
	}
}

func readQueueUsers(r reading) {
	if r.queue.Users = r.users(r.entry); r.queue.Users.doubt != "" {
		r.close("USERS with " + r.queue.Users.doubt)
	}
}

// readRange reads "[default] maximum". As in LSF, a default above the maximum is dropped.
func readRange[T comparable](r reading, parse func(string) (T, error), exceeds func(a, b T) bool) Range[T] {
	var none T
	values := []T{none}
	for word := range strings.FieldsSeq(r.value) {
		value, err := parse(word)
		if err != nil {
			r.fail(r.place, r.name+": "+err.Error())
			return Range[T]{}
		}
		values = append(values, value)
	}
	if len(values) > 3 {
		r.unreadable(r.entry, "a maximum, or a default and a maximum")
	}
	limit := Range[T]{Default: values[len(values)-2], Max: values[len(values)-1]}
	if limit.Max != none && exceeds(limit.Default, limit.Max) {
		r.warn(r.place, "the default of "+r.name+" is above its maximum, and is ignored")
		limit.Default = none
	}
	return limit
}

func readRunLimit(r reading) {
	r.queue.RunLimit = readRange(r, func(word string) (lsf.RunTime, error) {
		limit, err := lsf.ParseRunTime(word)
		limit.HostSpec = r.hostSpec(limit.HostSpec)
		return limit, err
	}, func(a, b lsf.RunTime) bool { return a.HostSpec == b.HostSpec && a.Duration > b.Duration })
}

func readMemoryLimit(r reading) {
	r.queue.MemoryLimit = readRange(r, func(word string) (lsf.Bytes, error) {
		size, err := lsf.ParseSize(word)
		return size.AsLimit(r.Params.LimitUnit), err
	}, func(a, b lsf.Bytes) bool { return a > b })
}

func readTaskLimit(r reading) {
	var counts []int
	for word := range strings.FieldsSeq(r.value) {
		count, err := strconv.ParseInt(word, 10, 32)
		if err != nil {
			count = 0
		}
		counts = append(counts, int(count))
	}
	if len(counts) == 1 {
		counts = []int{1, counts[0]}
	}
	if len(counts) > 3 || counts[0] < 1 || !slices.IsSorted(counts) {
		r.unreadable(r.entry, "[minimum [default]] maximum, with 1 <= minimum <= default <= maximum")
		return
	}
	r.queue.Tasks = TaskLimit{Min: counts[0], Default: counts[len(counts)-2], Max: counts[len(counts)-1]}
}

func readRequirement(r reading) {
	r.queue.RequirementText = r.value
	requirement, err := resreq.Parse(r.value)
	if err != nil {
		r.fail(r.place, "RES_REQ: "+explain(err))
		return
	}
	if _, err := resreq.Combine(nil, requirement, r.Setting()); err != nil {
		r.unsupported("closes queue " + r.queue.Name)
		r.closeFor(r.place, fmt.Sprintf("RES_REQ at %s cannot be used: %s", r.place, err), []*Queue{r.queue})
		return
	}
	r.queue.Requirement = requirement
}

func readExclusive(r reading) {
	if strings.HasPrefix(strings.ToUpper(r.value), "CU") {
		r.queue.Exclusive = true
		r.unsupported("read as Y: there are no compute units")
		return
	}
	r.queue.Exclusive = r.on()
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

func readFairshare(r reading) {
	r.use.Note = "jobs start in order of arrival"
	if !sharesWithEveryone(r.value) {
		r.close("FAIRSHARE with no share for default or others")
	}
}

// sharesWithEveryone reports whether a USER_SHARES list leaves no user without a share, and so without access.
func sharesWithEveryone(shares string) bool {
	squeezed := strings.ToLower(strings.Join(strings.Fields(shares), ""))
	return strings.Contains(squeezed, "[default,") || strings.Contains(squeezed, "[others,")
}
