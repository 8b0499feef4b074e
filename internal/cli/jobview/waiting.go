package jobview

import (
	"time"

	"basalt/api"
)

// waitEnd is when the job started, or ended without starting, or else now.
func (r *row) waitEnd() time.Time {
	if run := r.element.Run; run != nil {
		return r.time(run.StartTime)
	}
	return r.end()
}

func (r *row) pendingTime() time.Duration {
	return max(r.waitEnd().Sub(r.time(r.job.SubmitTime)), 0)
}

// eligibleWait is the part of pendingTime in which the job was free to start. That is not known once a dependency
// has been met, since nothing records when it was.
func (r *row) eligibleWait() (_ time.Duration, known bool) {
	if r.job.Spec.GetDependency() != "" {
		return 0, r.element.AwaitsDependency()
	}
	millis := r.element.Marks.GetEligibleMillis()
	if r.element.State == api.JobState_PEND || r.element.Run != nil {
		millis = r.element.Marks.EligibleUntil(r.waitEnd().UnixMilli(), r.job)
	}
	return min(time.Duration(millis)*time.Millisecond, r.pendingTime()).Truncate(time.Second), true
}

func (r *row) eligibleTime() string {
	if eligible, known := r.eligibleWait(); known {
		return r.seconds(eligible, "")
	}
	return ""
}

func (r *row) ineligibleTime() string {
	if eligible, known := r.eligibleWait(); known {
		return r.seconds(r.pendingTime()-eligible, "")
	}
	return ""
}

func (r *row) eligibleTimeLeft() string {
	if eligible, known := r.eligibleWait(); known {
		return r.waitLeft(r.job.Spec.GetEligiblePendingLimitSeconds(), eligible)
	}
	return ""
}

func (r *row) pendingTimeLeft() string {
	return r.waitLeft(r.job.Spec.GetPendingLimitSeconds(), r.pendingTime())
}

// waitLeft is negative for a job that has waited for longer than the limit.
func (r *row) waitLeft(limitSeconds int64, waited time.Duration) string {
	if limitSeconds == 0 || !r.element.State.Waiting() {
		return ""
	}
	left := time.Duration(limitSeconds)*time.Second - waited
	if left <= -time.Second {
		return "-" + r.seconds(-left, "")
	}
	return r.seconds(left, "")
}
