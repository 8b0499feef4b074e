package jobview

import (
	"strconv"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
)

func (r *row) pendingReasons() string {
	if !r.element.State.Waiting() {
		return ""
	}
	texts := make([]string, len(r.element.Reasons))
	for i, reason := range r.element.Reasons {
		texts[i] = reasonText(reason, false)
	}
	return strings.Join(texts, " ")
}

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
	return decimal(r.cpuTime().Seconds(), 1) + " second(s)"
}

func (r *row) idleFactor() string {
	if r.runTime() == 0 {
		return ""
	}
	return decimal(r.cpuTime().Seconds()/r.runTime().Seconds(), 2)
}

func (r *row) pendingTime() string {
	until := r.end()
	if run := r.element.Run; run != nil {
		until = r.time(run.StartTime)
	}
	return wholeSeconds(max(until.Sub(r.time(r.job.SubmitTime)), 0))
}

// allowance is how long a started job is expected to run, with LSF's mark for where that comes from: the estimate
// until the job has outrun it, then the limit.
func (r *row) allowance() (length time.Duration, mark string) {
	if !r.element.State.Started() {
		return 0, ""
	}
	estimate, limit := time.Duration(r.job.Spec.GetEstimate().GetSeconds())*time.Second, r.wallClockLimit()
	if estimate > r.runTime() && (limit == 0 || estimate < limit) {
		return estimate, " E"
	}
	return limit, " L"
}

// wallClockLimit is a started job's run limit at the speed of its first host, or zero.
func (r *row) wallClockLimit() time.Duration {
	seconds := float64(r.job.RunLimitSeconds)
	if reference := r.job.RunLimitCpuFactor; reference > 0 && seconds > 0 {
		factor := r.style.CPUFactor(r.firstHost())
		if factor == 0 {
			return 0
		}
		seconds = min(seconds*reference/factor, lsf.MaxRunTime.Seconds())
	}
	return time.Duration(seconds * float64(time.Second))
}

func (r *row) timeLeft() string {
	length, mark := r.allowance()
	if length == 0 {
		return ""
	}
	left := uint32(max(length-r.runTime(), 0) / time.Minute)
	return count(left/60) + ":" + count(left%60) + mark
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

func wholeSeconds(d time.Duration) string { return strconv.FormatInt(int64(d/time.Second), 10) }
