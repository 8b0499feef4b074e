package why

import (
	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// usageLimit is one of a job's own limits, beside what it used.
type usageLimit struct {
	cause
	noun, setting, option string
	asked                 bool
	unit
	limit, used float64
}

// limitReached is nil unless one of the job's own limits ended it.
func (s subject) limitReached() *account {
	l, reached := s.usageLimit()
	if !reached {
		return nil
	}
	a := because(l.cause, "It was killed at its %s limit of %s, having used %s.", l.noun, l.show(l.limit), l.show(l.used)).
		figure(l.setting, l.unit, l.limit, l.used)
	if l.asked {
		a.detail("The limit is its own %s.", l.option)
	} else {
		a.detail("It has no %s, so the limit is %s of queue %s or of its application profile.", l.option, l.setting, s.Terms.Queue)
	}
	a.remedy("Submit it with a larger %s. \"bqueues -l %s\" shows the most that the queue allows.", l.option, s.Terms.Queue)
	if l.setting == "MEMLIMIT" && s.Terms.Spec.MemoryCeiling == nil {
		a.remedy("With -Mmax SIZE it runs again by itself with more memory.")
	}
	return a
}

func (s subject) usageLimit() (_ usageLimit, reached bool) {
	if s.Run == nil {
		return usageLimit{}, false
	}
	spec, limits, usage := s.Terms.Spec, s.Terms.Limits, s.Outcome.GetUsage()
	// The remainder makes zero of a limit that bmod has since removed.
	onHost := func(t cluster.RunTime) float64 { return millis(t.After(0, s.Run.CpuFactor) % cluster.Never).Seconds() }
	switch s.Outcome.GetReason() {
	case api.TermReason_TERM_RUNLIMIT:
		return usageLimit{"run_limit", "run", "RUNLIMIT", "-W", spec.RunLimit != nil, inSeconds, onHost(cluster.RunLimit(s.Terms)), s.ran().Seconds()}, true
	case api.TermReason_TERM_CPULIMIT:
		limit := onHost(cluster.RunTime{Seconds: limits.GetCpuSeconds(), CPUFactor: limits.GetCpuFactor()})
		return usageLimit{"cpu_limit", "CPU time", "CPULIMIT", "-c", spec.CpuLimit != nil, inSeconds, limit, millis(usage.GetCpuMillis()).Seconds()}, true
	case api.TermReason_TERM_MEMLIMIT:
		return usageLimit{"memory_limit", "memory", "MEMLIMIT", "-M", spec.MemoryLimit != nil, inBytes, float64(s.Terms.MemoryLimitBytes), float64(usage.GetMaxMemoryBytes())}, true
	case api.TermReason_TERM_SWAP:
		return usageLimit{"swap_limit", "virtual memory", "SWAPLIMIT", "-v", spec.SwapLimit != nil, inBytes, float64(limits.GetSwapBytes()), float64(usage.GetMaxSwapBytes())}, true
	case api.TermReason_TERM_PROCESSLIMIT:
		return usageLimit{"process_limit", "process", "PROCESSLIMIT", "-p", spec.ProcessLimit > 0, inUnits, float64(limits.GetProcesses()), float64(usage.GetMaxProcesses())}, true
	case api.TermReason_TERM_THREADLIMIT:
		return usageLimit{"thread_limit", "thread", "THREADLIMIT", "-T", spec.ThreadLimit > 0, inUnits, float64(limits.GetThreads()), float64(usage.GetMaxThreads())}, true
	}
	return usageLimit{}, false
}

func (u unit) show(value float64) string {
	switch u {
	case inBytes:
		return lsf.Bytes(value).String()
	case inSeconds:
		return layout.Lapse(millis(int64(value * 1000)))
	}
	return number(value)
}
