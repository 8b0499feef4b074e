package keeper

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"basalt/api"
)

// usageReasons are those of the limits that are enforced by sampling.
var usageReasons = []api.TermReason{
	api.TermReason_TERM_MEMLIMIT, api.TermReason_TERM_SWAP, api.TermReason_TERM_CPULIMIT,
	api.TermReason_TERM_PROCESSLIMIT, api.TermReason_TERM_THREADLIMIT,
}

// usageLimit is a figure from the last sample, beside its limit, which is zero if there is none.
type usageLimit struct {
	used, allowed float64
	// format takes the two.
	format string
	next   stage
	reason api.TermReason
}

func (r *run) enforceLimits() {
	for _, limit := range r.usageLimits() {
		if limit.allowed <= 0 || limit.used <= limit.allowed {
			continue
		}
		if r.stage == running {
			r.remark(fmt.Sprintf(limit.format, limit.used, limit.allowed))
		}
		r.end(limit.next, limit.reason)
	}
}

func (r *run) usageLimits() []usageLimit {
	job, m := r.terms.Job, &r.meter
	limits := job.GetLimits()
	memory := usageLimit{
		used:   megabytes(m.memory),
		format: "the job used %.1f MB of memory, and its limit is %.1f MB", next: interrupted, reason: api.TermReason_TERM_MEMLIMIT,
	}
	if r.launch.Policy.GetEnforceMemoryLimit() {
		memory.allowed = megabytes(job.GetMemoryLimitBytes())
	}
	if job.GetSpec().GetMemoryLimitAtOnce() {
		memory.next = killed
	}
	return []usageLimit{memory, {
		megabytes(m.virtual), megabytes(limits.GetSwapBytes()),
		"the job used %.1f MB of virtual memory, and its limit is %.1f MB", interrupted, api.TermReason_TERM_SWAP,
	}, {
		m.cpu.Seconds(), float64(r.terms.CpuLimitSeconds),
		"the job used %.2f seconds of CPU time, and its limit is %.0f", warned, api.TermReason_TERM_CPULIMIT,
	}, {
		float64(m.processes), float64(limits.GetProcesses()),
		"the job had %.0f processes, and its limit is %.0f", interrupted, api.TermReason_TERM_PROCESSLIMIT,
	}, {
		float64(m.threads), float64(limits.GetThreads()),
		"the job had %.0f threads, and its limit is %.0f", interrupted, api.TermReason_TERM_THREADLIMIT,
	}}
}

func megabytes(size int64) float64 { return float64(size) / megabyte }

// ulimitCommands has the job's shell set its soft limits, as nothing of the keeper's runs between fork and exec.
func ulimitCommands(limits *api.Limits) string {
	if limits == nil {
		return ""
	}
	const block, kilobyte = 512, 1024
	var commands strings.Builder
	set := func(option string, resource int, size int64, unit uint64) {
		// The shell would refuse a limit above the hard one.
		inherited := unix.Rlimit{Max: unix.RLIM_INFINITY}
		_ = unix.Getrlimit(resource, &inherited)
		fmt.Fprintf(&commands, "ulimit -S %s %d\n", option, min(uint64(size), inherited.Max)/unit)
	}
	if limits.CoreBytes != nil {
		set("-c", unix.RLIMIT_CORE, *limits.CoreBytes, block)
	}
	if limits.StackBytes > 0 {
		set("-s", unix.RLIMIT_STACK, limits.StackBytes, kilobyte)
	}
	if limits.DataBytes > 0 {
		set("-d", unix.RLIMIT_DATA, limits.DataBytes, kilobyte)
	}
	if limits.FileBytes > 0 {
		set("-f", unix.RLIMIT_FSIZE, limits.FileBytes, block)
	}
	return commands.String()
}

func (r *run) explainFileLimit(shell exit) {
	if limit := r.launch.Job.GetLimits().GetFileBytes(); limit > 0 && shell.code() == signalExitBase+int32(unix.SIGXFSZ) {
		r.remark(fmt.Sprintf("the job tried to make a file larger than its limit of %d KB", limit>>10))
	}
}
