package sched

import (
	"cmp"
	"fmt"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// checkMemoryCeiling refuses a -Mmax that could never take effect.
func (l *limiter) checkMemoryCeiling() {
	spec := l.job.Spec
	if spec.MemoryCeiling == nil {
		return
	}
	limit := lsf.Bytes(l.job.MemoryLimitBytes)
	ceiling := settleLimit(l, "MEMLIMIT", l.bytes(spec.MemoryCeiling), l.profile.MemoryLimit, l.queue.MemoryLimit, lsf.Bytes.String)
	var fault string
	switch {
	case !l.state.Config.Params.EnforceMemoryLimit:
		fault = "This cluster kills no job for its memory, since LSB_JOB_MEMLIMIT is not set."
	case spec.Interaction != nil:
		fault = "An interactive job cannot run again."
	case limit == 0:
		fault = "The job needs a memory limit to start from: give -M."
	case ceiling < limit:
		fault = fmt.Sprintf("%s is below the job's memory limit of %s.", ceiling, limit)
	default:
		return
	}
	l.err = cmp.Or[error](l.err, lsf.Refuse("Bad argument for option -Mmax", fault))
}

// Grown is the terms of a job's next try after it was killed for its memory: twice the limit, or else -Mmax, and a
// reservation to match. It is nil if there is no next try, as when the queue or the hosts do not allow so much.
func Grown(state *cluster.State, array cluster.Array, old *api.Job) *api.Job {
	ceiling := old.Spec.MemoryCeiling
	limit := min(2*old.MemoryLimitBytes, int64(lsf.Size{Value: ceiling.GetValue(), Unit: lsf.Bytes(ceiling.GetUnitBytes())}.AsLimit(lsf.MB)))
	if ceiling == nil || limit <= old.MemoryLimitBytes {
		return nil
	}
	terms, spec := new(*old), new(*old.Spec)
	terms.MemoryGrowth = max(old.MemoryGrowth, 1) * float64(limit) / float64(old.MemoryLimitBytes)
	spec.MemoryLimit = &api.Size{Value: lsf.Bytes(limit).Megabytes(), UnitBytes: int64(lsf.MB)}
	admission, err := Amend(state, Amendment{Array: array, Old: terms, Spec: spec})
	if err != nil || admission.fitter.neverRuns() != nil {
		return nil
	}
	return admission.Job
}
