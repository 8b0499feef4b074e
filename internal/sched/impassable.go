package sched

import (
	"fmt"

	"basalt/api"
	"basalt/internal/cluster"
)

// impassable finds a limit that would keep the job from starting if nothing else counted against it. The fitter has the
// outlook Ever, and fits somewhere.
func (f *fitter) impassable(terms *api.Job) (why obstacle, host *cluster.Host, found bool) {
	for _, counter := range f.values.State.Consumer(terms).Counters {
		alone := *f
		if counter.Key = unusedCounter; counter.PerHost {
			alone.counters = []*cluster.Counter{&counter}
		} else {
			alone.allowances = appendLimits(nil, &counter, cluster.LimitUse{}, nil)
		}
		if alone.fitsSomewhere() {
			continue
		}
		for host := range f.able {
			if _, why := alone.allowed(host, f.minTasks); why.kind == overLimit {
				return why, host, true
			}
		}
	}
	return obstacle{}, nil, false
}

// unusedCounter is a key under which nothing is held.
const unusedCounter cluster.CounterKey = 0

// limitWarning is no refusal, since limits change with the configuration and the time of day.
func (f *fitter) limitWarning(job *api.Job) []string {
	if f.minTasks == 1 && !f.exclusive && f.need.reserve == 0 && len(f.usage) == 0 {
		return nil
	}
	why, _, found := f.impassable(job)
	if !found {
		return nil
	}
	return []string{fmt.Sprintf("Warning: the job can never start under the limit of %s at %s. \"basalt why\" says more.",
		Quantity(why.resource, why.limit), why.counter.Place)}
}
