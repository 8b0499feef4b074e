package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

const needsClusters = "needs several clusters, and there is no MultiCluster"

// ruleSettings are those that queues and application profiles share.
var ruleSettings = append([]setting{
	{names: "RUNLIMIT", note: "[default] maximum run time", restricts: true, read: func(r reading) { r.rules.RunLimit = r.times() }},
	{names: "CPULIMIT", note: "[default] maximum CPU time", restricts: true, read: func(r reading) { r.rules.CPULimit = r.times() }},
	{names: "MEMLIMIT", note: "[default] maximum memory", restricts: true,
		read: func(r reading) { r.rules.MemoryLimit = r.sizes(r.Params.LimitUnit) }},
	{names: "SWAPLIMIT", note: "[default] maximum virtual memory", restricts: true,
		read: func(r reading) { r.rules.SwapLimit = r.sizes(r.Params.LimitUnit) }},
	{names: "STACKLIMIT", note: "[default] maximum stack of a process", restricts: true,
		read: func(r reading) { r.rules.StackLimit = r.sizes(r.Params.LimitUnit) }},
	{names: "DATALIMIT", note: "[default] maximum data segment of a process, in KB", restricts: true,
		read: func(r reading) { r.rules.DataLimit = r.sizes(lsf.KB) }},
	{names: "FILELIMIT", note: "[default] maximum size of a file, in KB", restricts: true,
		read: func(r reading) { r.rules.FileLimit = r.sizes(lsf.KB) }},
	{names: "CORELIMIT", note: "maximum size of a core file; 0 allows none", restricts: true, read: readCoreLimit},
	{names: "PROCESSLIMIT", note: "[default] maximum processes", restricts: true,
		read: func(r reading) { r.rules.ProcessLimit = r.counts() }},
	{names: "THREADLIMIT", note: "[default] maximum threads", restricts: true,
		read: func(r reading) { r.rules.ThreadLimit = r.counts() }},
	{names: "TASKLIMIT", formerly: "PROCLIMIT", note: "[minimum [default]] maximum tasks", restricts: true, read: readTaskLimit},
	{names: "RES_REQ", note: "merged with each job's -R", restricts: true, read: readRequirement},
	{names: "PRE_EXEC", note: "a command that must succeed before a job starts", restricts: true,
		read: func(r reading) { r.rules.PreExec = r.value }},
	{names: "POST_EXEC", note: "a command that runs after each job", read: func(r reading) { r.rules.PostExec = r.value }},
	{names: "JOB_STARTER", note: "a command put before the job's, or around %USRCMD", restricts: true,
		read: func(r reading) { r.rules.Starter = r.value }},
	{names: "REQUEUE_EXIT_VALUES", note: "exit codes that requeue a job, as bsub -Q", read: readRequeueCodes},
	{names: "MAX_JOB_REQUEUE", note: "how often they may do so", read: func(r reading) { r.rules.MaxRequeues = r.count(1) }},
	{names: "LOCAL_MAX_PREEXEC_RETRY", formerly: "MAX_PREEXEC_RETRY", note: "how often a failing pre-exec is tried",
		read: func(r reading) { r.rules.MaxPreExecTries = r.count(1) }},
	{names: "LOCAL_MAX_PREEXEC_RETRY_ACTION", note: "SUSPEND or EXIT the job after that",
		read: func(r reading) { r.rules.ExitAfterPreExecTries = r.exits() }},
	{names: "JOB_WARNING_ACTION", note: "the signal that warns a job of its end, as bsub -wa", read: readWarningSignal},
	{names: "JOB_ACTION_WARNING_TIME", note: "[hours:]minutes of warning, as bsub -wt", read: readWarningTime},

	{status: NotNeeded, note: "Basalt dispatches each job at once", names: "CHUNK_JOB_SIZE RELAX_JOB_DISPATCH_ORDER"},
	{status: Unsupported, restricts: true, note: "a restriction, which closes the queue or profile",
		names: "HOST_PRE_EXEC CONTAINER EXEC_DRIVER ESUB_METHOD GPU_REQ JOB_SIZE_LIST"},
	{status: Unsupported, note: "there is no resource connector", names: "RC_*"},
	{status: Unsupported, note: needsClusters, names: "REMOTE_MAX_PREEXEC_RETRY"},
	{status: Unsupported, note: "has no effect", names: `HOST_POST_EXEC SUCCESS_EXIT_VALUES MIG PLAN PEND_TIME_LIMIT
		ELIGIBLE_PEND_TIME_LIMIT USE_PAM_CREDS CPU_FREQUENCY NETWORK_REQ DOCKER_IMAGE_AFFINITY`},
}, graceSettings...)

// readRange reads "[default] maximum". As in LSF, a default above the maximum is dropped.
func readRange[T comparable](r reading, parse func(string) (T, error), exceeds func(a, b T) bool) Range[T] {
	var none T
	values := []T{none}
	for word := range strings.FieldsSeq(r.value) {
		value, err := parse(word)
		if err != nil {
			r.reject(err)
			return Range[T]{}
		}
		values = append(values, value)
	}
	if len(values) > 3 {
		r.unreadable(r.entry, "a maximum, or a default and a maximum")
	}
	limit := Range[T]{Default: values[len(values)-2], Max: values[len(values)-1]}
	if r.application != nil && limit.Default != none {
		r.warn(r.place, "a profile's "+r.name+" is one value, so the first is ignored")
		limit.Default = none
	} else if limit.Max != none && exceeds(limit.Default, limit.Max) {
		r.warn(r.place, "the default of "+r.name+" is above its maximum, and is ignored")
		limit.Default = none
	}
	return limit
}

func (r reading) times() Range[lsf.RunTime] {
	return readRange(r, r.runTime, func(a, b lsf.RunTime) bool { return a.HostSpec == b.HostSpec && a.Duration > b.Duration })
}

func (r reading) runTime(word string) (lsf.RunTime, error) {
	limit, err := lsf.ParseRunTime(word)
	limit.HostSpec = r.hostSpec(limit.HostSpec)
	return limit, err
}

func (r reading) sizes(unit lsf.Bytes) Range[lsf.Bytes] {
	return readRange(r, func(word string) (lsf.Bytes, error) {
		size, err := lsf.ParseSize(word)
		return size.AsLimit(unit), err
	}, greater)
}

func (r reading) counts() Range[int] {
	return readRange(r, func(word string) (int, error) {
		count, err := strconv.ParseUint(word, 10, 31)
		if err != nil {
			return 0, fmt.Errorf("%q is not a whole number", word)
		}
		return int(count), nil
	}, greater)
}

func greater[T cmp.Ordered](a, b T) bool { return a > b }

func readCoreLimit(r reading) {
	size, err := lsf.ParseSize(r.value)
	r.reject(err)
	r.rules.CoreLimit = new(size.AsLimit(r.Params.LimitUnit))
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
	r.rules.Tasks = TaskLimit{Min: counts[0], Default: counts[len(counts)-2], Max: counts[len(counts)-1]}
}

func readRequirement(r reading) {
	r.rules.RequirementText = r.value
	requirement, err := resreq.Parse(r.value)
	if err != nil {
		r.reject(err)
		return
	}
	if _, err := resreq.Combine(nil, requirement, r.Setting()); err != nil {
		r.closeBecause(fmt.Sprintf("RES_REQ at %s cannot be used: %s", r.place, err))
		return
	}
	r.rules.Requirement = requirement
	r.checkOwnRanges()
}

func readRequeueCodes(r reading) {
	_, err := lsf.ParseRequeueCodes(r.value)
	r.reject(err)
	r.rules.RequeueCodes = strings.Join(strings.Fields(r.value), " ")
}

// exits reads LOCAL_MAX_PREEXEC_RETRY_ACTION.
func (r reading) exits() bool {
	exits := strings.EqualFold(r.value, "EXIT")
	if !exits && !strings.EqualFold(r.value, "SUSPEND") {
		r.unreadable(r.entry, "SUSPEND or EXIT")
	}
	return exits
}

func readWarningSignal(r reading) {
	var known bool
	if r.rules.WarningSignal, known = lsf.ParseSignal(r.value); !known {
		r.unsupported("only a signal can warn a job")
		r.warn(r.place, fmt.Sprintf("%s is ignored: %q is not a signal", r.name, r.value))
	}
}

func readWarningTime(r reading) {
	notice, err := lsf.ParseRunTime(r.value)
	if r.rules.WarningTime = notice.Duration; err != nil || notice.HostSpec != "" {
		r.unreadable(r.entry, "minutes or hours:minutes")
	}
}
