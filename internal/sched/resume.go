package sched

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// resume lets the jobs of one host go on that the scheduler had suspended, and reports whether any did. It comes after
// the starts of a pass, as only jobs that could suspend them again can take their slots.
func (s *Scheduler) resume(journal Journal) bool {
	return s.resumeAmong(s.suspending, func(cluster.Element) bool { return true }, journal)
}

// reclaim comes before the starts, so that pending jobs do not keep taking what a suspended job gave up.
func (s *Scheduler) reclaim(journal Journal) bool {
	return s.resumeAmong(s.reclaiming, func(element cluster.Element) bool { return s.state.GivenUp(element, false) != nil }, journal)
}

func (s *Scheduler) resumeAmong(hosts *bitset.BitSet, chosen func(cluster.Element) bool, journal Journal) bool {
	for host, found := s.takeHost(hosts); found; host, found = s.takeHost(hosts) {
		if s.resumeOn(host, chosen, journal) {
			return true
		}
	}
	return false
}

func keepsItsSlots(element cluster.Element) bool { return !element.Yields() }

// resumeOn resumes, of the jobs suspended for the load, one with each report of it.
func (s *Scheduler) resumeOn(host *cluster.Host, chosen func(cluster.Element) bool, journal Journal) (resumed bool) {
	if host.Slots[api.JobState_SSUSP] == 0 {
		return false
	}
	suspended := slices.DeleteFunc(slices.Clone(host.Claims), func(claim cluster.Claim) bool { return claim.State != api.JobState_SSUSP })
	slices.SortFunc(suspended, func(a, b cluster.Claim) int { return importance(&a, &b) })
	for _, claim := range suspended {
		element, _ := s.state.ElementAt(claim.Job, claim.Position)
		if !chosen(element) || element.Doom != nil || isForLoad(element) && s.state.Host(host.Index).Resumed || StillSuspended(s.state, element) != nil {
			continue
		}
		moved := &api.Moved{Elements: elementOf(&claim), From: []api.JobState{api.JobState_SSUSP}, To: api.JobState_RUN}
		journal.Record(&api.Event{Kind: &api.Event_Moved{Moved: moved}})
		resumed = true
	}
	return resumed
}

func isForLoad(element cluster.Element) bool {
	cause := element.Marks.GetSuspension().GetCause()
	return cause == api.Suspension_HOST_LOAD || cause == api.Suspension_QUEUE_LOAD || cause == api.Suspension_STOP_CONDITION
}

// StillSuspended says what keeps an element in SSUSP, or is nil if it can go on.
func StillSuspended(state *cluster.State, element cluster.Element) *api.Suspension {
	why := element.Marks.GetSuspension()
	queue, _ := state.Config.Queue(element.Terms.Queue)
	if state.Windows(queue).Run.Closed && element.Run.ForcedBy == "" {
		return &api.Suspension{Cause: api.Suspension_RUN_WINDOW}
	}
	for _, share := range element.Run.Shares {
		host, found := state.HostNamed(share.Host)
		switch {
		case !found:
		case element.Yields() && !hasRoomAgain(host, share):
			return why
		case isForLoad(element) && !isCalm(state, host, element):
			return why
		}
	}
	// What bresume releases takes its turn here, as it may resume many elements that want the same licence.
	if resource := state.GivenUp(element, element.State == api.JobState_SSUSP); resource != nil {
		return &api.Suspension{Cause: api.Suspension_RESOURCE, Name: resource.Name}
	}
	return nil
}

// awaitReleased has the jobs looked at that gave up some of a pool.
func (s *Scheduler) awaitReleased(pool *config.Pool) {
	for host := range s.hostsIn(s.stopped) {
		if host.Profile.Pools[pool.Resource.ID] == pool && pool.Resource.Releases {
			s.reclaiming.Set(uint(host.Index))
		}
	}
}

func hasRoomAgain(host *cluster.Host, share *api.Share) bool {
	var own, others int
	for i := range host.Claims {
		if claim := &host.Claims[i]; claim.Share == share {
			own = claim.Slots
		} else if !claim.Yields {
			others += claim.Slots
		}
	}
	return others == 0 || own+others <= host.MaxSlots
}

// isCalm reports whether a host's load lets a job go on: by its queue's RESUME_COND, or else by loadSched.
func isCalm(state *cluster.State, host *cluster.Host, element cluster.Element) bool {
	queue, found := state.Config.Queue(element.Terms.Queue)
	load := &cluster.HostValues{State: state, Host: host, Outlook: cluster.Measured}
	switch {
	case host.Load == nil || overloaded(state, &cluster.Claim{Queue: queue}, host) != nil:
		return false
	case found && len(queue.ResumeCondition) > 0:
		return allHold(queue.ResumeCondition, load)
	}
	return load.BeyondSched(host.Profile.Thresholds) == nil && (!found || load.BeyondSched(queue.Thresholds) == nil)
}
