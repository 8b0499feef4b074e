package cluster

import (
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// BeyondSched returns an index by which the host is too busy to take a job, or nil.
func (v *HostValues) BeyondSched(thresholds []config.Threshold) *resreq.Resource {
	for _, threshold := range thresholds {
		if v.beyond(threshold.Resource, threshold.Sched) {
			return threshold.Resource
		}
	}
	return nil
}

// BeyondStop returns an index by which the host is too busy to keep its jobs running, or nil.
func (v *HostValues) BeyondStop(thresholds []config.Threshold) *resreq.Resource {
	for _, threshold := range thresholds {
		if v.beyond(threshold.Resource, threshold.Stop) {
			return threshold.Resource
		}
	}
	return nil
}

func (v *HostValues) beyond(resource *resreq.Resource, bound *float64) bool {
	if bound == nil {
		return false
	}
	value := v.Value(resource)
	return value.Defined && (resource.Increasing && value.Max > *bound || !resource.Increasing && value.Max < *bound)
}
