package sched

import (
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
)

// meddle does what bstop, bresume, bkill, brequeue, bswitch and badmin do, by preference to a job that has a plan.
func (s *site) meddle() {
	t, jobs := s.t, slices.Collect(s.state.Jobs())
	if len(jobs) == 0 {
		return
	}
	job := pick(t, jobs...)
	if plans := s.state.Plans(); len(plans) > 0 && pick(t, true, false) {
		job = s.job(cluster.JobOf(pick(t, plans...).Terms))
	}
	verb := pick(t, "bstop", "bresume", "bresume", "bkill", "brequeue", "bswitch", "qinact", "qact")
	t.Log(verb, job.Id)
	switch all := job.Array.All(); verb {
	case "bstop":
		s.move(job.ID(), all, api.JobState_PEND, api.JobState_PSUSP)
		s.move(job.ID(), all, api.JobState_RUN, api.JobState_USUSP)
	case "bresume":
		for _, job := range jobs {
			s.move(job.ID(), job.Array.All(), api.JobState_PSUSP, api.JobState_PEND)
			s.move(job.ID(), job.Array.All(), api.JobState_USUSP, api.JobState_SSUSP)
		}
	case "bkill":
		s.move(job.ID(), all, api.JobState_PEND, api.JobState_EXIT)
	case "brequeue":
		if runs := s.runs(); len(runs) > 0 {
			run := pick(t, runs...)
			s.end(run.Job, run.Position, api.JobState_PEND, 1)
		}
	case "bswitch":
		if job.Counts.Started() == 0 {
			s.amend(t, job)
		}
	default:
		restriction := &api.Restriction{Kind: api.Restriction_QUEUE_INACTIVE, Name: "normal"}
		s.Record(&api.Event{Kind: &api.Event_Restricted{Restricted: &api.Restricted{Restriction: restriction, Lifted: verb == "qact"}}})
	}
}
