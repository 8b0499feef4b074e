package api

import (
	"slices"
	"strings"
)

// EligibleUntil is how many milliseconds an element that was PEND up to a time had by then been free to start, leaving
// its dependency aside.
func (x *Marks) EligibleUntil(time int64, job *Job) int64 {
	since := max(job.SubmitTime, job.Spec.GetBeginTime(), x.GetReleasedTime(), x.GetRetryTime())
	return x.GetEligibleMillis() + max(time-since, 0)
}

// AwaitsDependency reports whether the dependency is among the elements' pending reasons.
func (x *ElementRecord) AwaitsDependency() bool {
	return slices.ContainsFunc(x.Reasons, func(reason *Reason) bool {
		return strings.Contains(strings.ToLower(reason.Text), "dependency condition")
	})
}
