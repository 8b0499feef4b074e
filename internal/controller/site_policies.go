package controller

import (
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

func ifLimited[N uint32 | uint64 | float64](limit int) *N {
	if limit == config.NoLimit {
		return nil
	}
	return new(N(limit))
}

// slotLimits takes the limits of one queue, or of one row of lsb.users.
func slotLimits(limits []*config.Limit) *api.SlotLimits {
	record := new(api.SlotLimits)
	for _, limit := range limits {
		switch slots := ifLimited[uint32](limit.Slots); limit.Source {
		case config.QueueUserLimit:
			record.PerUser = slots
		case config.QueueHostLimit:
			record.PerHost = slots
		case config.QueueProcessorLimit, config.UserProcessorLimit:
			record.PerProcessor = &limit.SlotsPerProcessor
		default:
			record.Total = slots
		}
	}
	return record
}

// keptIdle is the part of a plan's slots that are idle now.
func keptIdle(view *cluster.State, plan *cluster.Plan) (shares []*api.Share) {
	for _, share := range plan.Shares {
		if host, found := view.HostNamed(share.Host); found {
			if slots := host.ReservedSlots(plan); slots > 0 {
				shares = append(shares, &api.Share{Host: share.Host, Slots: uint32(slots)})
			}
		}
	}
	return shares
}

// reservedSlots is the column RSV for some jobs.
func reservedSlots(view *cluster.State, counts func(*api.Job) bool) (slots uint64) {
	for _, plan := range view.Plans() {
		if counts(plan.Terms) {
			for _, share := range keptIdle(view, plan) {
				slots += uint64(share.Slots)
			}
		}
	}
	return slots
}

// thresholdRecords has, of two levels for one index, the stricter.
func thresholdRecords(thresholds []config.Threshold) (records []*api.ThresholdRecord) {
	for _, t := range thresholds {
		stricter := func(old, next *float64) *float64 {
			if old == nil || next != nil && *next < *old == t.Resource.Increasing {
				return next
			}
			return old
		}
		i := slices.IndexFunc(records, func(r *api.ThresholdRecord) bool { return r.Name == t.Resource.Name })
		if i < 0 {
			i, records = len(records), append(records, &api.ThresholdRecord{Name: t.Resource.Name})
		}
		records[i].Sched, records[i].Stop = stricter(records[i].Sched, t.Sched), stricter(records[i].Stop, t.Stop)
	}
	return records
}

// describePolicies adds an element's thresholds and the slots that it keeps.
func describePolicies(view *cluster.State, element cluster.Element, record *api.ElementRecord) {
	var thresholds []config.Threshold
	if queue, found := view.Config.Queue(element.Terms.Queue); found {
		thresholds = queue.Thresholds
	}
	if element.State.Started() {
		if host, found := view.HostNamed(element.Run.Shares[0].Host); found {
			thresholds = slices.Concat(thresholds, host.Profile.Thresholds)
		}
	}
	record.Thresholds = thresholdRecords(thresholds)
	if plan := view.PlanOf(element.Terms); plan != nil && element.State == api.JobState_PEND {
		record.Reserved, record.ReservedTime = keptIdle(view, plan), int64(plan.Since)
	}
}

func describeHostPolicies(view *cluster.State, host *cluster.Host, record *api.HostRecord) {
	record.DispatchWindow, record.Thresholds = host.Profile.DispatchWindow.String(), thresholdRecords(host.Profile.Thresholds)
	for _, limit := range view.Config.Limits {
		if limit.Source == config.HostUserLimit && limit.Hosts[host.Index] {
			record.UserSlots = ifLimited[uint32](limit.Slots)
		}
	}
	values := cluster.HostValues{State: view, Host: host}
	for threshold := range slices.Chunk(host.Profile.Thresholds, 1) {
		if index := values.BeyondSched(threshold); index != nil {
			record.Busy = append(record.Busy, index.Name)
		}
	}
	for i := range host.Holds {
		record.ReservedSlots += uint64(host.ReservedSlots(host.Holds[i].Plan))
	}
	if record.Status == api.HostRecord_ok && host.UsedSlots+int(record.ReservedSlots) >= host.MaxSlots {
		record.Status = api.HostRecord_closed_Full
	}
}

func queuePolicyRecord(conf *config.Config, q *config.Queue, shares *shareReport) *api.QueuePolicyRecord {
	record := &api.QueuePolicyRecord{
		Thresholds: thresholdRecords(q.Thresholds), DispatchWindow: q.DispatchWindow.String(), RunWindow: q.RunWindow.String(),
		StopCondition: q.StopText, ResumeCondition: q.ResumeText, Backfill: q.Backfill,
		ReservesSlots: q.Reserves == config.ReservesSlots, ReservesResources: q.Reserves == config.ReservesResources,
		MaxReserveSeconds: int64(q.MaxReserveTime.Seconds()), MaxPreemptions: uint32(q.MaxPreemptions),
		Victims: queueNames(q.Victims), IgnoresGuarantees: q.IgnoresGuarantees,
	}
	if q.Shares != nil {
		record.Shares = shares.of(q.Shares)
	}
	for _, other := range conf.Queues {
		if slices.Contains(other.Victims, q) {
			record.Preemptors = append(record.Preemptors, other.Name)
		}
	}
	for i, ends := range [...]bool{q.TerminateWhen.Load, q.TerminateWhen.Preempt, q.TerminateWhen.Window} {
		if ends {
			record.TerminateWhen = append(record.TerminateWhen, [...]string{"LOAD", "PREEMPT", "WINDOW"}[i])
		}
	}
	return record
}
