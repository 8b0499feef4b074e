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
	ceiling := settleLimit(l, "MEMLIMIT, for -Mmax", l.bytes(spec.MemoryCeiling), l.profile.MemoryLimit, l.queue.MemoryLimit, lsf.Bytes.String)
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
// reservation to match. It is nil if there is no next try, with a refusal if the queue or the hosts are the cause.
func Grown(state *cluster.State, old *api.Job) (*api.Job, error) {
	ceiling := old.Spec.MemoryCeiling
	if ceiling == nil {
		return nil, nil
	}
	limit := min(2*old.MemoryLimitBytes, int64(api.ToSize(ceiling).AsLimit(lsf.MB)))
	if limit <= old.MemoryLimitBytes {
		return nil, nil
	}
	terms, spec := new(*old), new(*old.Spec)
	terms.MemoryGrowth = max(old.MemoryGrowth, 1) * float64(limit) / float64(old.MemoryLimitBytes)
	spec.MemoryLimit = &api.Size{Value: lsf.Bytes(limit).Megabytes(), UnitBytes: int64(lsf.MB)}
	job, _ := state.Job(lsf.JobID(old.Id))
	admission, err := Amend(state, Amendment{Array: job.Array, Old: terms, Spec: spec})
	if err == nil {
		err = admission.fitter.neverRuns()
	}
	if err != nil {
		return nil, fmt.Errorf("it cannot run again with %s: %w", lsf.Bytes(limit), err)
	}
	return admission.Job, nil
}
