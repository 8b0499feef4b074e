package jobview

import (
	"fmt"
	"strconv"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
)

// exitCode is missing, not 0, for a job that succeeded.
func (r *row) exitCode() string {
	code := r.element.Outcome.GetExitCode()
	if r.element.State != api.JobState_EXIT || code == 0 {
		return ""
	}
	return strconv.Itoa(int(code))
}

func (r *row) exitReason() string {
	if r.element.State != api.JobState_EXIT {
		return ""
	}
	return r.element.Outcome.GetReason().Sentence()
}

func (r *row) firstHost() string {
	if shares := r.element.Run.GetShares(); len(shares) > 0 {
		return shares[0].Host
	}
	return ""
}

// measured is one figure of the job's memory. A job that was never sampled has none.
func (r *row) measured(figure func(*api.Usage) int64) (lsf.Bytes, bool) {
	usage := r.usage()
	return lsf.Bytes(figure(usage)), usage.GetMaxMemoryBytes() > 0 || usage.GetMemoryBytes() > 0
}

func (r *row) cpuUsed() string {
	if r.element.Run == nil {
		return ""
	}
	return r.duration(r.cpuTime(), decimal(r.cpuTime().Seconds(), 1)+" second(s)")
}

// cpuPart is the user or the system time, which are known once the job has ended.
func (r *row) cpuPart(millis func(*api.Usage) int64) string {
	usage := r.element.Outcome.GetUsage()
	if usage == nil {
		return ""
	}
	part := time.Duration(millis(usage)) * time.Millisecond
	return r.duration(part, decimal(part.Seconds(), 2))
}

// cpuEfficiency is the share of its tasks' time that the job has computed for.
func (r *row) cpuEfficiency() string {
	return percentage(r.cpuTime().Seconds(), r.runTime().Seconds()*float64(r.element.Run.Tasks()))
}

func (r *row) cpuPeak() string {
	if r.element.Run == nil {
		return ""
	}
	return decimal(r.usage().GetPeakCpus(), 2)
}

func (r *row) cpuPeakEfficiency() string {
	return percentage(r.usage().GetPeakCpus(), float64(r.element.Run.Tasks()))
}

func (r *row) timeToCPUPeak() string {
	if r.element.Run == nil {
		return ""
	}
	return r.seconds(time.Duration(r.usage().GetPeakCpusAfterMillis())*time.Millisecond, " second(s)")
}

// hostUsage has the first host alone, which is the only one where a job's processes are measured.
func (r *row) hostUsage(size func(lsf.Bytes) string) string {
	usage := r.usage()
	if usage == nil || r.element.Run == nil {
		return ""
	}
	memory, swap := usage.MemoryBytes, usage.SwapBytes
	if r.element.State.Finished() {
		memory, swap = usage.MaxMemoryBytes, usage.MaxSwapBytes
	}
	return fmt.Sprintf("HOST: %s; CPU_TIME: %s; MEM: %s; SWAP: %s",
		r.firstHost(), r.seconds(r.cpuTime(), " seconds"), size(lsf.Bytes(memory)), size(lsf.Bytes(swap)))
}

// memoryEfficiency is the job's peak as a share of what it reserved.
func (r *row) memoryEfficiency() string {
	var reserved float64
	for _, share := range r.element.Run.GetShares() {
		for _, reservation := range share.Reserved {
			if reservation.Resource == "mem" {
				reserved += reservation.Amount
			}
		}
	}
	return percentage(lsf.Bytes(r.usage().GetMaxMemoryBytes()).Megabytes(), reserved)
}

func percentage(part, whole float64) string {
	if whole == 0 {
		return ""
	}
	return decimal(100*part/whole, 2) + "%"
}

func sizeLimit(bytes int64) (lsf.Bytes, bool) { return lsf.Bytes(bytes), bytes > 0 }

// coreLimit is the one limit for which zero is not none.
func (r *row) coreLimit() (lsf.Bytes, bool) {
	limits := r.job.Limits
	return lsf.Bytes(limits.GetCoreBytes()), limits != nil && limits.CoreBytes != nil
}

func (r *row) idleFactor() string {
	if r.runTime() == 0 {
		return ""
	}
	return decimal(r.cpuTime().Seconds()/r.runTime().Seconds(), 2)
}

// allowance is how long a started job is expected to run, with LSF's mark for where that comes from: the estimate
// until the job has outrun it, then the limit.
func (r *row) allowance() (length time.Duration, mark string) {
	if !r.element.State.Started() {
		return 0, ""
	}
	estimate, limit := r.wallClockTimes()
	if estimate > r.runTime() && (limit == 0 || estimate < limit) {
		return estimate, " E"
	}
	return limit, " L"
}

// wallClockTimes is a started job's estimate and run limit at the speed of its first host. Zero is none.
func (r *row) wallClockTimes() (estimate, limit time.Duration) {
	scaled := func(seconds, reference float64) time.Duration {
		if reference > 0 && seconds > 0 {
			seconds = min(seconds*reference/r.element.Run.GetCpuFactor(), lsf.MaxRunTime.Seconds())
		}
		return time.Duration(seconds * float64(time.Second))
	}
	return scaled(float64(r.job.EstimateSeconds), r.job.EstimateCpuFactor), scaled(float64(r.job.RunLimitSeconds), r.job.RunLimitCpuFactor)
}

func (r *row) exception() string {
	if estimate, _ := r.wallClockTimes(); r.element.State.Started() && estimate > 0 && r.runTime() > estimate {
		return "overrun"
	}
	return ""
}

func (r *row) timeLeft() string {
	length, mark := r.allowance()
	if length == 0 {
		return ""
	}
	left := max(length-r.runTime(), 0).Truncate(time.Second)
	minutes := uint32(left / time.Minute)
	return r.duration(left, count(minutes/60)+":"+count(minutes%60)) + mark
}

func (r *row) percentComplete() string {
	length, mark := r.allowance()
	if length == 0 {
		return ""
	}
	return decimal(100*min(r.runTime().Seconds()/length.Seconds(), 1), 2) + "%" + mark
}

func (r *row) finishTime() string {
	if outcome := r.element.Outcome; outcome != nil {
		return r.date(outcome.FinishTime)
	}
	length, mark := r.allowance()
	if length == 0 {
		return ""
	}
	return r.date(r.element.Run.GetStartTime()+r.element.SuspendedMillis+length.Milliseconds()) + mark
}

// duration is its usual text, or with -hms, hours, minutes and seconds, rounded up.
func (r *row) duration(d time.Duration, usual string) string {
	if !r.style.HMS {
		return usual
	}
	seconds := int64((d + time.Second - 1) / time.Second)
	return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

func (r *row) seconds(d time.Duration, unit string) string {
	return r.duration(d.Truncate(time.Second), wholeSeconds(d)+unit)
}

// minutes and timeLimit show a setting in minutes and in seconds. Zero is none.
func (r *row) minutes(seconds int64) string {
	if seconds == 0 {
		return ""
	}
	return r.duration(time.Duration(seconds)*time.Second, minutes(seconds))
}

func (r *row) timeLimit(seconds int64) string {
	if seconds == 0 {
		return ""
	}
	return r.seconds(time.Duration(seconds)*time.Second, "")
}

func wholeSeconds(d time.Duration) string { return strconv.FormatInt(int64(d/time.Second), 10) }
