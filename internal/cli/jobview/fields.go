package jobview

import (
	"cmp"
	"strings"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

// field is one name of bjobs -o. A field with no way to a value is of a feature that no job can have.
type field struct {
	name    string
	aliases string // separated by blanks
	width   int    // of "name:"
	text    func(*row) string
	size    func(*row) (lsf.Bytes, bool)
	needs   Needs

	// sizes is for a text that holds several, each shown in the format's unit.
	sizes func(*row, func(lsf.Bytes) string) string
}

// Needs is what a field requires of the query, beyond the ordinary record.
type Needs struct{ Reasons, Details, Estimates bool }

// fieldTable is in the order of "all". The text of a missing value is empty.
var fieldTable = [...]field{
	{name: "jobid", aliases: "id", width: 7, text: (*row).id},
	{name: "jobindex", width: 8, text: (*row).indexText},
	{name: "stat", width: 5, text: func(r *row) string { return r.element.State.String() }},
	{name: "user", width: 7, text: func(r *row) string { return r.job.User }},
	{name: "user_group", aliases: "ugroup", width: 15, text: func(r *row) string { return r.job.UserGroup }},
	{name: "queue", width: 10, text: func(r *row) string { return r.job.Queue }},
	{name: "job_name", aliases: "name", width: 10, text: (*row).name},
	{name: "job_description", aliases: "description", width: 17,
		text: func(r *row) string { return r.job.Spec.GetDescription() }},
	{name: "proj_name", aliases: "proj project", width: 11, text: func(r *row) string { return r.job.Project }},
	{name: "application", aliases: "app", width: 13, text: func(r *row) string { return r.job.Application }},
	{name: "service_class", aliases: "sla", width: 13, text: func(r *row) string { return r.job.ServiceClass }},
	{name: "job_group", aliases: "group", width: 10, text: func(r *row) string { return r.job.JobGroup }},
	{name: "job_priority", aliases: "priority", width: 12, text: func(r *row) string { return nonZero(r.job.Priority) }},
	{name: "rsvid", width: 40, text: func(r *row) string { return api.ReservationOf(r.job, r.element.Run) }},
	{name: "esub", width: 20},
	{name: "dependency", width: 15, text: func(r *row) string { return r.job.Spec.GetDependency() }},
	{name: "pend_reason", width: 11, text: (*row).pendingReasons, needs: Needs{Reasons: true}},
	{name: "charged_saap", aliases: "saap", width: 50, text: func(r *row) string { return r.element.Run.GetShareAccount() }},
	{name: "licproject", width: 20, text: func(r *row) string { return r.job.Spec.GetLicenseProject() }},

	{name: "kill_reason", width: 50, text: func(r *row) string { return r.element.Marks.GetKilledBy().GetComment() }},
	{name: "suspend_reason", width: 50, text: func(r *row) string { return r.element.Marks.GetSuspendedBy().GetComment() }},
	{name: "resume_reason", width: 50, text: func(r *row) string { return r.element.Marks.GetResumedBy().GetComment() }},
	{name: "kill_issue_host", width: 50, text: func(r *row) string { return r.element.Marks.GetKilledBy().GetHost() }},
	{name: "suspend_issue_host", width: 50,
		text: func(r *row) string { return r.element.Marks.GetSuspendedBy().GetHost() }},
	{name: "resume_issue_host", width: 50, text: func(r *row) string { return r.element.Marks.GetResumedBy().GetHost() }},

	{name: "command", aliases: "cmd", width: 15, needs: Needs{Details: true},
		text: func(r *row) string { return r.record.Command }},
	{name: "pre_exec_command", aliases: "pre_cmd", width: 16, text: func(r *row) string { return r.job.Spec.GetPreExec() }},
	{name: "post_exec_command", aliases: "post_cmd", width: 17,
		text: func(r *row) string { return r.job.Spec.GetPostExec() }},
	{name: "resize_notification_command", aliases: "resize_cmd", width: 27},
	{name: "pids", width: 20, text: func(r *row) string { return strings.Join(pids(r.usage()), ",") }},
	{name: "exit_code", width: 10, text: (*row).exitCode},
	{name: "exit_reason", width: 50, text: (*row).exitReason},
	{name: "interactive", width: 11, text: func(r *row) string { return yesNo(r.job.Spec.GetInteraction() != nil) }},

	{name: "from_host", width: 11, text: func(r *row) string { return r.job.FromHost }},
	{name: "first_host", width: 11, text: (*row).firstHost},
	{name: "exec_host", width: 11, text: func(r *row) string { return strings.Join(r.hosts(), ":") }},
	{name: "nexec_host", width: 10, text: func(r *row) string { return nonZero(uint32(len(r.element.Run.GetShares()))) }},
	{name: "ask_hosts", width: 30, text: func(r *row) string { return strings.Join(r.job.Spec.GetHosts(), ":") }},
	{name: "alloc_slot", width: 20, text: func(r *row) string { return strings.Join(r.slotHosts(), ":") }},
	{name: "nalloc_slot", width: 10, text: func(r *row) string { return nonZero(r.slots()) }},
	{name: "host_file", width: 10, text: func(r *row) string { return r.job.Spec.GetHostFile() }},
	{name: "exclusive", width: 13, text: func(r *row) string { return yesNo(r.job.Spec.GetExclusive()) }},
	{name: "nreq_slot", width: 10, text: func(r *row) string { return count(r.job.MinTasks) }},

	{name: "submit_time", width: 15, text: func(r *row) string { return r.date(r.job.SubmitTime) }},
	{name: "start_time", width: 15, text: func(r *row) string { return r.date(r.element.Run.GetStartTime()) }},
	{name: "estimated_start_time", aliases: "estart_time", width: 20, needs: Needs{Estimates: true},
		text: func(r *row) string { return r.date(r.element.EstimatedStartTime) }},
	{name: "specified_start_time", aliases: "sstart_time", width: 20,
		text: func(r *row) string { return r.date(r.job.Spec.GetBeginTime()) }},
	{name: "specified_terminate_time", aliases: "sterminate_time", width: 24,
		text: func(r *row) string { return r.date(r.job.Spec.GetTermTime()) }},
	{name: "time_left", width: 11, text: (*row).timeLeft},
	{name: "finish_time", width: 16, text: (*row).finishTime},
	{name: "estimated_run_time", aliases: "ertime", width: 20,
		text: func(r *row) string { return r.minutes(r.job.EstimateSeconds) }},
	{name: "%complete", width: 11, text: (*row).percentComplete},
	{name: "warning_action", aliases: "warn_act", width: 15,
		text: func(r *row) string { return warningAction(r.job.Spec) }},
	{name: "action_warning_time", aliases: "warn_time", width: 19,
		text: func(r *row) string { return r.minutes(r.job.Spec.GetWarningSeconds()) }},
	{name: "estimated_sim_start_time", aliases: "esstart_time", width: 24},

	{name: "pendstate", width: 9, text: (*row).pendingState, needs: Needs{Reasons: true}},
	{name: "pend_time", width: 12, text: func(r *row) string { return r.seconds(r.pendingTime(), "") }},
	{name: "ependtime", width: 12, text: (*row).eligibleTime, needs: Needs{Reasons: true}},
	{name: "ipendtime", width: 12, text: (*row).ineligibleTime, needs: Needs{Reasons: true}},
	{name: "effective_plimit", width: 18,
		text: func(r *row) string { return r.timeLimit(r.job.Spec.GetPendingLimitSeconds()) }},
	{name: "plimit_remain", width: 15, text: (*row).pendingTimeLeft},
	{name: "effective_eplimit", width: 19,
		text: func(r *row) string { return r.timeLimit(r.job.Spec.GetEligiblePendingLimitSeconds()) }},
	{name: "eplimit_remain", width: 16, text: (*row).eligibleTimeLeft, needs: Needs{Reasons: true}},
	{name: "plimit", width: 10, text: func(r *row) string { return r.timeLimit(r.job.Spec.GetPendingLimitSeconds()) }},
	{name: "eplimit", width: 10,
		text: func(r *row) string { return r.timeLimit(r.job.Spec.GetEligiblePendingLimitSeconds()) }},

	{name: "cpu_used", width: 10, text: (*row).cpuUsed},
	{name: "run_time", width: 15, text: func(r *row) string { return r.seconds(r.runTime(), " second(s)") }},
	{name: "ru_utime", width: 12, text: func(r *row) string { return r.cpuPart((*api.Usage).GetUserMillis) }},
	{name: "ru_stime", width: 12, text: func(r *row) string { return r.cpuPart((*api.Usage).GetSystemMillis) }},
	{name: "idle_factor", width: 11, text: (*row).idleFactor},
	{name: "exception_status", aliases: "except_stat", width: 16, text: (*row).exception},
	{name: "slots", width: 5, text: func(r *row) string { return nonZero(r.slots()) }},
	{name: "nthreads", width: 10, text: func(r *row) string { return nonZero(r.usage().GetThreads()) }},
	{name: "hrusage", width: 50, sizes: (*row).hostUsage},

	{name: "mem", width: 10, size: func(r *row) (lsf.Bytes, bool) { return r.measured((*api.Usage).GetMemoryBytes) }},
	{name: "max_mem", width: 10,
		size: func(r *row) (lsf.Bytes, bool) { return r.measured((*api.Usage).GetMaxMemoryBytes) }},
	{name: "avg_mem", width: 10,
		size: func(r *row) (lsf.Bytes, bool) { return r.measured((*api.Usage).GetAverageMemoryBytes) }},
	{name: "memlimit", width: 10,
		size: func(r *row) (lsf.Bytes, bool) { return sizeLimit(r.job.MemoryLimitBytes) }},
	{name: "swap", width: 10, size: func(r *row) (lsf.Bytes, bool) { return r.measured((*api.Usage).GetSwapBytes) }},
	{name: "swaplimit", width: 10, size: func(r *row) (lsf.Bytes, bool) { return sizeLimit(r.job.Limits.GetSwapBytes()) }},

	{name: "gpu_num", aliases: "gnum", width: 10},
	{name: "gpu_mode", aliases: "gmode", width: 20},
	{name: "j_exclusive", aliases: "j_excl", width: 15},
	{name: "gpu_alloc", aliases: "galloc", width: 30},

	{name: "min_req_proc", width: 12, text: func(r *row) string { return count(r.job.MinTasks) }},
	{name: "max_req_proc", width: 12, text: func(r *row) string { return count(r.job.MaxTasks) }},
	{name: "effective_resreq", aliases: "eresreq", width: 17, needs: Needs{Details: true},
		text: func(r *row) string { return r.element.Run.GetEffectiveRequirement() }},
	{name: "combined_resreq", aliases: "cresreq", width: 20, needs: Needs{Details: true},
		text: func(r *row) string { return r.record.CombinedRequirement }},
	{name: "network_req", width: 15},

	{name: "filelimit", width: 10, size: func(r *row) (lsf.Bytes, bool) { return sizeLimit(r.job.Limits.GetFileBytes()) }},
	{name: "corelimit", width: 10, size: (*row).coreLimit},
	{name: "stacklimit", width: 10,
		size: func(r *row) (lsf.Bytes, bool) { return sizeLimit(r.job.Limits.GetStackBytes()) }},
	{name: "processlimit", width: 12, text: func(r *row) string { return nonZero(r.job.Limits.GetProcesses()) }},
	{name: "runtimelimit", width: 12, text: func(r *row) string { return r.minutes(r.job.RunLimitSeconds) }},

	{name: "input_file", width: 10, text: func(r *row) string { return r.path(r.job.Spec.GetStdin()) }},
	{name: "output_file", width: 11, text: func(r *row) string { return r.path(r.job.Spec.GetStdout().GetPath()) }},
	{name: "error_file", width: 10, text: func(r *row) string { return r.path(r.job.Spec.GetStderr().GetPath()) }},
	{name: "output_dir", width: 15,
		text: func(r *row) string { return cmp.Or(r.whereabouts().GetOutputDir(), r.path(r.job.Spec.GetOutputDir())) }},
	{name: "sub_cwd", width: 10, text: func(r *row) string { return r.job.Spec.GetSubmitDir() }},
	{name: "exec_home", width: 10, text: func(r *row) string { return r.whereabouts().GetHome() }},
	{name: "exec_cwd", width: 10, text: func(r *row) string { return r.whereabouts().GetCwd() }},

	{name: "forward_cluster", aliases: "fwd_cluster", width: 15},
	{name: "forward_time", aliases: "fwd_time", width: 15},
	{name: "srcjobid", width: 8},
	{name: "dstjobid", width: 8},
	{name: "source_cluster", aliases: "srcluster", width: 15},

	{name: "energy", width: 10},
	{name: "gpfsio", width: 10},
	{name: "cpu_peak", width: 10, text: (*row).cpuPeak},
	{name: "cpu_efficiency", width: 10, text: (*row).cpuPeakEfficiency},
	{name: "cpu_peak_efficiency", width: 10, text: (*row).cpuPeakEfficiency},
	{name: "mem_efficiency", width: 10, text: (*row).memoryEfficiency},
	{name: "average_cpu_efficiency", width: 10, text: (*row).cpuEfficiency},
	{name: "cpu_peak_reached_duration", width: 10, text: (*row).timeToCPUPeak},
}

func yesNo(yes bool) string {
	if yes {
		return "Y"
	}
	return "N"
}

func nonZero(n uint32) string {
	if n == 0 {
		return ""
	}
	return count(n)
}

func minutes(seconds int64) string {
	if seconds == 0 {
		return ""
	}
	return layout.Minutes(seconds)
}
