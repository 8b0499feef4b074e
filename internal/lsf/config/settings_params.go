package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"basalt/internal/lsf"
)

func (l *loader) loadParams() {
	var entries row
	l.readFile("lsb.params", sectionReader{"Parameters", func(s section) { entries = append(entries, l.entries(s)...) }})
	l.paramEntries = entries
	l.apply(&paramSettings, entries, target{})
}

var paramSettings = scope{title: "lsb.params", settings: slices.Concat([]setting{
	{names: "DEFAULT_QUEUE", note: "the queues tried, in order, for a job without -q",
		read:  func(r reading) { r.defaultQueues = r.entry },
		shown: func(c *Config) string { return strings.Join(c.Params.DefaultQueues, " ") }},
	{names: "DEFAULT_PROJECT", unset: "default", note: "the project of a job without -P",
		read: func(r reading) { r.Params.DefaultProject = r.value }},
	{names: "DEFAULT_HOST_SPEC", note: "the host or model whose speed run limits refer to",
		read: func(r reading) { r.Params.DefaultHostSpec = r.hostSpec(r.value) }},
	{names: "ABS_RUNLIMIT", unset: "N", note: "run limits are wall-clock time",
		read: func(r reading) { r.Params.AbsoluteRunLimit = r.on() }},
	{names: "JOB_DEP_LAST_SUB", unset: "0", note: "a name in -w means the newest such job",
		read: func(r reading) { r.Params.DependOnLastName = r.on() }},
	{names: "COMPUTE_UNIT_TYPES", note: "from the finest; the default is the one marked !, else the first", read: readUnitTypes},
	{names: "RESOURCE_RESERVE_PER_TASK", formerly: "RESOURCE_RESERVE_PER_SLOT", note: "rusage is reserved for each task",
		read: func(r reading) { r.Params.ReservePerTask = r.on() }, shown: showReservePerTask},
	{names: "MAX_JOB_ARRAY_SIZE", unset: "1000000", note: "the largest array index",
		read: func(r reading) { r.Params.MaxArrayIndex = lsf.Index(r.integer(r.entry, 1, int(lsf.MaxIndex))) }},
	{names: "CLEAN_PERIOD", unset: "3600", note: "seconds for which bjobs shows a finished job",
		read: func(r reading) { r.Params.CleanPeriod = r.duration(time.Second, 0) }},
	{names: "JOB_TERMINATE_INTERVAL", unset: "10", note: "seconds between the signals that end a job",
		read: func(r reading) { r.Params.TerminateInterval = r.duration(time.Second, 0) }},
	{names: "JOB_SPOOL_DIR", note: "where output with nowhere to go is kept; unset, ~/.lsbatch", location: true,
		read: func(r reading) { r.Params.SpoolDir = r.value }},
	{names: "UNRUNNABLE_JOBS", unset: "refuse", note: "Basalt's own: refuse or warn, for a job that no host could ever run",
		read: readUnrunnable},
	{names: "DEFAULT_APPLICATION", note: "the profile of a job without -app", read: func(r reading) { r.defaultApplication = r.entry }},
	{names: "DEFAULT_JOBGROUP", note: "the job group of a job without -g", read: readDefaultJobGroup},
	{names: "DEFAULT_USER_GROUP", note: "the user group of a job without -G", read: readDefaultUserGroup},
	{names: "DEFAULT_JOB_CWD", note: "the directory of a job without -cwd", read: func(r reading) { r.Params.DefaultCwd = r.value }},
	{names: "DEFAULT_JOB_OUTDIR", note: "the output directory of a job without -outdir",
		read: func(r reading) { r.Params.DefaultOutputDir = r.value }},
	{names: "MAX_USER_PRIORITY", note: "the largest bsub -sp; unset, -sp is refused",
		read: func(r reading) { r.Params.MaxUserPriority = r.count(0) }},
	{names: "ENABLE_USER_RESUME", unset: "N", note: "users may resume jobs that an administrator stopped",
		read: func(r reading) { r.Params.UserMayResume = r.on() }},
	{names: "MAX_JOB_REQUEUE", note: "how often exit codes may requeue a job, unless its queue or profile says",
		read: func(r reading) { r.Params.MaxRequeues = r.count(1) }},
	{names: "LOCAL_MAX_PREEXEC_RETRY", formerly: "MAX_PREEXEC_RETRY", note: "how often a failing pre-exec is tried, likewise",
		read: func(r reading) { r.Params.MaxPreExecTries = r.count(1) }},
	{names: "LOCAL_MAX_PREEXEC_RETRY_ACTION", unset: "SUSPEND", note: "SUSPEND or EXIT the job after that",
		read: func(r reading) { r.Params.ExitAfterPreExecTries = r.exits() }},
	{names: "JOB_PREPROC_TIMEOUT", note: "minutes that a pre-exec may take",
		read: func(r reading) { r.Params.PreExecTimeout = r.duration(time.Minute, 1) }},
	{names: "JOB_POSTPROC_TIMEOUT", note: "minutes that a post-exec may take",
		read: func(r reading) { r.Params.PostExecTimeout = r.duration(time.Minute, 1) }},
	{names: "HISTORY_DAYS", unset: "365", note: "Basalt's own: days for which bhist and bacct find a finished job",
		read: func(r reading) { r.Params.HistoryRetention = r.duration(day, 1) }},
	{names: "HISTORY_SIZE", unset: "10GB", note: "Basalt's own: the disk that history may take, in MB if no unit is given",
		read: func(r reading) { r.Params.HistorySize = r.size(lsf.MB) }},
	{names: "ACCT_ARCHIVE_SIZE", unset: "1048576", note: "the size, in KB, at which lsb.acct is archived",
		read: func(r reading) { r.Params.AccountingSize = r.size(lsf.KB) }},
	{names: "ACCT_ARCHIVE_AGE", note: "days after which lsb.acct is archived",
		read: func(r reading) { r.Params.AccountingAge = r.duration(day, 1) }},
	{names: "MAX_ACCT_ARCHIVE_FILE", unset: "10", note: "how many archives of lsb.acct are kept",
		read: func(r reading) { r.Params.AccountingFiles = r.count(1) }},
}, policyParams, factorSettings, graceSettings, []setting{
	{status: NotNeeded, note: "Basalt schedules on events and does not poll", names: `SBD_SLEEP_TIME
		JOB_ACCEPT_INTERVAL JOB_SCHEDULING_INTERVAL MBD_REFRESH_TIME NEWJOB_REFRESH RELAX_JOB_DISPATCH_ORDER
		MAX_SBD_FAIL PEND_REASON_UPDATE_INTERVAL PEND_REASON_MAX_JOBS CONDENSE_PENDING_REASONS EVALUATE_JOB_DEPENDENCY*
		EVALUATE_WAIT_CONDITION_TIMEOUT JOB_RUNLIMIT_RATIO_INTERVAL SCHED_PER_JOB_SORT JOB_DISTRIBUTE_ON_HOST`},
	{status: NotNeeded, note: "tunes LSF's daemons and event log", names: `MAX_CONCURRENT_QUERY MAX_CONCURRENT_JOB_QUERY
		MAX_JOB_NUM MIN_SWITCH_PERIOD JOB_ARRAY_EVENTS_COMBINE JOB_SWITCH2_EVENT MAX_INFO_DIRS MAX_SBD_CONNS
		MBD_QUERY_CPUS MBD_USE_EGO_MXJ MBD_EGO_* EVENT_UPDATE_INTERVAL LSB_SYNC_HOST_STAT_LIM ENABLE_DIAGNOSE
		DIAGNOSE_LOGDIR SCHED_METRIC_* JOB_INFO_* FAST_JOB_* SCHEDULER_THREADS`},
	{status: NotNeeded, note: "the eligible pending time is always tracked", names: "TRACK_ELIGIBLE_PENDINFO ELIGIBLE_PENDINFO_SNAPSHOT_INTERVAL"},

	{status: Unsupported, note: "tasks are always counted against slots", names: "PARALLEL_SCHED_BY_SLOT", read: alwaysOn},
	{status: Unsupported, note: "default in lsb.users limits each user, and never a group", names: "DEFAULT_LIMIT_IGNORE_USER_GROUP", read: alwaysOn},
	{status: Unsupported, note: "egroup runs at the first start and at each badmin reconfig", names: "EGROUP_UPDATE_INTERVAL"},
	{status: Unsupported, note: needsClusters, names: "REMOTE_MAX_PREEXEC_RETRY MC_*"},
	{status: Unsupported, note: needsClusters, names: "GLOBAL_FAIRSHARE_*"},
	{status: Unsupported, note: "only slots are preempted, and the choice of victims is fixed", names: "PREEMPT* MAX_JOB_PREEMPT_RESET"},
	{status: Unsupported, note: "reservations choose hosts and keep jobs out by fixed rules", names: "AR_AVAILABLE_STATUS AR_RUNLIMIT_CHECK"},
	{status: Unsupported, note: "there is no resource connector", names: "RC_*"},
	{status: Unsupported, note: "has no effect", names: `CLEAN_PERIOD_DONE MAX_JOBID
		JOB_PRIORITY_OVER_TIME JOB_CWD_TTL
		DEFAULT_SLA_VELOCITY DEFAULT_RESREQ_ORDER ENFORCE_UG_TREE
		STRICT_UG_CONTROL ORPHAN_JOB_TERM_GRACE_PERIOD GPU_REQ_MERGE ACCT_ARCHIVE_TIME JOB_INCLUDE_POSTPROC
		ALLOCATION_PLANNER ENABLE_EVENT_STREAM EVENT_STREAM_FILE MAX_EVENT_STREAM_*
		ENABLE_HOST_INTERSECTION ENABLE_DEFAULT_EGO_SLA ENABLE_EXIT_RATE_PER_SLOT EXIT_RATE_TYPE GLOBAL_EXIT_RATE
		JOB_EXIT_RATE_DURATION EADMIN_TRIGGER_DURATION SECURE_JOB_INFO_LEVEL
		SECURE_INFODIR_USER_ACCESS ENABLE_JOB_INFO_BY_ADMIN_ROLE PRIVILEGED_USER_FORCE_BKILL JOB_POSITION_CONTROL_BY_ADMIN
		JOB_GROUP_CLEAN JOB_GROUP_IDLE_TTL JOB_ATTA_DIR MAX_JOB_ATTA_SIZE MAX_JOB_MSG_NUM
		CHUNK_JOB_DURATION SYSTEM_MAPPING_ACCOUNT USE_SUSP_SLOTS PG_SUSP_IT
		SIMPLIFIED_GUARANTEE BJOBS_RES_REQ_DISPLAY
		REMOVE_HUNG_JOBS_FOR DISABLE_UACCT_MAP EXTEND_JOB_EXCEPTION_NOTIFY INCLUSIVE_RESOURCE_* POWER_*`},
})}

const (
	day  = 24 * time.Hour
	week = 7 * day
)

func showReservePerTask(c *Config) string {
	if c.Params.ReservePerTask {
		return "Y"
	}
	return "N"
}

func readDefaultJobGroup(r reading) {
	if r.Params.DefaultJobGroup = r.value; !strings.HasPrefix(r.value, "/") || len(strings.Fields(r.value)) > 1 {
		r.unreadable(r.entry, "a job group, such as /default")
	}
}

func readDefaultUserGroup(r reading) {
	if _, found := r.UserGroup(r.value); found {
		r.Params.DefaultUserGroup = r.value
	} else {
		r.warn(r.place, fmt.Sprintf("%s names %s, which is not a group of lsb.users", r.name, r.value))
	}
}

func readUnrunnable(r reading) {
	r.Params.WarnIfUnrunnable = strings.EqualFold(r.value, "warn")
	if !r.Params.WarnIfUnrunnable && !strings.EqualFold(r.value, "refuse") {
		r.unreadable(r.entry, "refuse or warn")
	}
}

// alwaysOn reads a switch that Basalt cannot turn off.
func alwaysOn(r reading) {
	if r.on() {
		r.use.Status = NotNeeded
	}
}

// hostSpec returns the name of a host or a model, or "" if there is none such.
func (r reading) hostSpec(name string) string {
	_, isHost := r.Host(name)
	if _, isModel := r.CPUFactor(name); isHost || isModel || name == "" {
		return name
	}
	r.warn(r.place, fmt.Sprintf("%s names %s, which is neither a host nor a model", r.name, name))
	return ""
}
