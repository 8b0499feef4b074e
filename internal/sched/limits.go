package sched

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// limiter settles a job's limits one by one, and keeps the first refusal.
type limiter struct {
	queueRules
	err error
}

// limits gives the job each limit that it asks for, else its profile's, else its queue's default, else the queue's maximum.
// A job that stays in its queue and profile keeps the limits that it has not asked to change.
func (q queueRules) limits() error {
	l, job, spec, profile, queue := &limiter{queueRules: q}, q.job, q.job.Spec, q.profile, q.queue
	old, stays := q.old.GetSpec(), q.old.GetQueue() == queue.Name && q.old.Application == job.Application
	limits := new(*cmp.Or(job.Limits, new(api.Limits)))
	if !stays || !old.RunLimit.EqualVT(spec.RunLimit) || !old.Estimate.EqualVT(spec.Estimate) {
		l.runTimes()
	}
	if !stays || !old.CpuLimit.EqualVT(spec.CpuLimit) {
		limits.CpuSeconds, limits.CpuFactor = l.time("CPULIMIT", spec.CpuLimit, profile.CPULimit, queue.CPULimit, false)
	}
	if !stays || !old.CoreLimit.EqualVT(spec.CoreLimit) {
		limits.CoreBytes = l.core()
	}
	size := func(limit *int64, name string, before, asked *api.Size, profile, queue config.Range[lsf.Bytes]) {
		if !stays || !before.EqualVT(asked) {
			*limit = int64(settleLimit(l, name, l.bytes(asked), profile, queue, lsf.Bytes.String))
		}
	}
	size(&job.MemoryLimitBytes, "MEMLIMIT", old.GetMemoryLimit(), spec.MemoryLimit, profile.MemoryLimit, queue.MemoryLimit)
	if !stays || !old.MemoryCeiling.EqualVT(spec.MemoryCeiling) || !old.MemoryLimit.EqualVT(spec.MemoryLimit) {
		l.checkMemoryCeiling()
	}
	size(&limits.SwapBytes, "SWAPLIMIT", old.GetSwapLimit(), spec.SwapLimit, profile.SwapLimit, queue.SwapLimit)
	size(&limits.StackBytes, "STACKLIMIT", old.GetStackLimit(), spec.StackLimit, profile.StackLimit, queue.StackLimit)
	size(&limits.DataBytes, "DATALIMIT", old.GetDataLimit(), spec.DataLimit, profile.DataLimit, queue.DataLimit)
	size(&limits.FileBytes, "FILELIMIT", old.GetFileLimit(), spec.FileLimit, profile.FileLimit, queue.FileLimit)
	count := func(limit *uint32, name string, before, asked uint32, profile, queue config.Range[int]) {
		if !stays || before != asked {
			*limit = uint32(settleLimit(l, name, int(asked), profile, queue, strconv.Itoa))
		}
	}
	count(&limits.Processes, "PROCESSLIMIT", old.GetProcessLimit(), spec.ProcessLimit, profile.ProcessLimit, queue.ProcessLimit)
	count(&limits.Threads, "THREADLIMIT", old.GetThreadLimit(), spec.ThreadLimit, profile.ThreadLimit, queue.ThreadLimit)
	if job.Limits = limits; limits.SizeVT() == 0 {
		job.Limits = nil
	}
	return l.err
}

// runTimes settles the estimate and the run limit, which JOB_RUNLIMIT_RATIO ties to it.
func (l *limiter) runTimes() {
	job, spec, c := l.job, l.job.Spec, l.state.Config
	wallClock, limit := c.Params.AbsoluteRunLimit, spec.RunLimit
	var none config.Range[lsf.RunTime]
	job.EstimateSeconds, job.EstimateCpuFactor = l.time("RUNTIME", spec.Estimate, none, config.Range[lsf.RunTime]{Default: l.profile.Estimate}, wallClock)
	most := int64(c.RunLimitRatio) * min(spec.Estimate.GetSeconds(), int64(lsf.MaxRunTime.Seconds()))
	if most > 0 && limit.GetSeconds() == 0 {
		limit = &api.RunTime{Seconds: most, HostSpec: spec.Estimate.HostSpec}
	} else if most > 0 && limit.Seconds > most {
		l.err = cmp.Or[error](l.err, lsf.Refuse("Run limit exceeds the allowed ratio to the runtime estimate", fmt.Sprintf(
			"The job asks for %s, and with its estimate JOB_RUNLIMIT_RATIO=%d allows %s at most.",
			minutes(time.Duration(limit.Seconds)*time.Second), c.RunLimitRatio, minutes(time.Duration(most)*time.Second))))
	}
	job.RunLimitSeconds, job.RunLimitCpuFactor = l.time("RUNLIMIT", limit, l.profile.RunLimit, l.queue.RunLimit, wallClock)
}

func settleLimit[T ~int | ~int64](l *limiter, name string, asked T, profile, queue config.Range[T], show func(T) string) T {
	limit := cmp.Or(max(asked, 0), profile.Max, queue.Default, queue.Max)
	if profile.Max > 0 && limit > profile.Max {
		l.refuse(name, "application profile", l.profile.Name, show(limit), show(profile.Max))
	}
	if queue.Max > 0 && limit > queue.Max {
		l.refuse(name, "queue", l.queue.Name, show(limit), show(queue.Max))
	}
	return limit
}

func (l *limiter) refuse(limit, kind, name, asked, allowed string) {
	l.err = cmp.Or[error](l.err, lsf.Refuse(limit+": Cannot exceed "+kind+"'s hard limit(s)",
		fmt.Sprintf("The job asks for %s, and %s <%s> allows %s at most.", asked, kind, name, allowed)))
}

func (l *limiter) bytes(asked *api.Size) lsf.Bytes {
	size := api.ToSize(asked)
	if asked == l.job.Spec.DataLimit || asked == l.job.Spec.FileLimit {
		return size.AsLimit(lsf.KB)
	}
	return size.AsLimit(l.state.Config.Params.LimitUnit)
}

// core differs in that zero is a limit.
func (l *limiter) core() *int64 {
	limit := cmp.Or(l.profile.CoreLimit, l.queue.CoreLimit)
	if asked := l.job.Spec.CoreLimit; asked != nil {
		if limit != nil && l.bytes(asked) > *limit {
			l.refuse("CORELIMIT", "queue", l.queue.Name, l.bytes(asked).String(), limit.String())
		}
		limit = new(l.bytes(asked))
	}
	if limit == nil {
		return nil
	}
	return new(int64(*limit))
}

// time returns a limit in seconds of the CPU factor returned, which is zero for wall-clock time.
func (l *limiter) time(name string, asked *api.RunTime, profile, queue config.Range[lsf.RunTime], wallClock bool) (seconds int64, factor float64) {
	l.checkHostSpec(asked)
	own := lsf.RunTime{Duration: time.Duration(min(asked.GetSeconds(), int64(lsf.MaxRunTime.Seconds()))) * time.Second}
	if own.Duration > 0 {
		own.HostSpec = asked.HostSpec
	}
	chosen := cmp.Or(own, profile.Max, queue.Default, queue.Max)
	if chosen.Duration <= 0 {
		return 0, 0
	}
	if !wallClock {
		factor = l.cpuFactor(chosen.HostSpec)
	}
	alike := func(t lsf.RunTime) config.Range[time.Duration] {
		if factor > 0 {
			t.Duration = time.Duration(float64(t.Duration) * l.cpuFactor(t.HostSpec) / factor).Round(time.Second)
		}
		return config.Range[time.Duration]{Max: t.Duration}
	}
	return int64(settleLimit(l, name, chosen.Duration, alike(profile.Max), alike(queue.Max), minutes).Seconds()), factor
}

func minutes(d time.Duration) string {
	return fmt.Sprintf("%.10g minutes", math.Round(d.Minutes()*100)/100)
}

func (l *limiter) checkHostSpec(asked *api.RunTime) {
	if name := asked.GetHostSpec(); name != "" {
		if _, known := l.speedOf(name); !known {
			l.err = cmp.Or[error](l.err, lsf.Refuse(name+": Bad host specification", "After the / of a time comes a host or a host model."))
		}
	}
}

// cpuFactor is the speed of the host that a time refers to.
func (l *limiter) cpuFactor(hostSpec string) float64 {
	factor, _ := l.speedOf(cmp.Or(hostSpec, l.queue.HostSpec, l.state.Config.Params.DefaultHostSpec, l.job.FromHost))
	return cmp.Or(factor, 1)
}

func (l *limiter) speedOf(hostOrModel string) (factor float64, known bool) {
	if host, found := l.state.HostNamed(hostOrModel); found {
		return host.Profile.CPUFactor, true
	}
	return l.state.Config.CPUFactor(hostOrModel)
}

// memoryWarning tells of a job that would be killed long before it had used what it reserves.
func (f *fitter) memoryWarning(job *api.Job) []string {
	reserved, rule := lsf.Bytes(f.need.reserve), "rusage[mem]"
	if f.memoryPer == resreq.PerTask {
		reserved, rule = reserved*lsf.Bytes(f.minTasks), "rusage[mem] for each task"
	}
	// Tools round the two differently.
	if limit := lsf.Bytes(job.MemoryLimitBytes); !f.values.State.Config.Params.EnforceMemoryLimit || limit == 0 || reserved < 2*limit {
		return nil
	}
	return []string{fmt.Sprintf("Warning: the job reserves %s (%s), but its memory limit kills it at %s in all.",
		reserved, rule, lsf.Bytes(job.MemoryLimitBytes))}
}
