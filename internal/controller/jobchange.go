package controller

import (
	"syscall"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// jobChange turns an action on one job into events and orders.
type jobChange struct {
	*action
	job lsf.JobID
	targets
	byAdministrator bool
}

func (c *jobChange) carryOut() {
	switch c.Action {
	case api.Control_KILL:
		c.kill()
	case api.Control_SIGNAL:
		c.endWaiting()
		for element := range c.startedElements {
			c.turn.signal(element, c.Signal, c.reason())
		}
		return
	case api.Control_STOP:
		c.move([]api.JobState{api.JobState_PEND}, api.JobState_PSUSP, nil)
		c.move([]api.JobState{api.JobState_RUN, api.JobState_SSUSP}, api.JobState_USUSP, nil)
	case api.Control_RESUME:
		for element := range c.startedElements {
			if element.State == api.JobState_RUN {
				// Something other than bstop may have stopped it.
				c.turn.signal(element, int32(syscall.SIGCONT), c.reason())
			}
		}
		c.move([]api.JobState{api.JobState_PSUSP}, api.JobState_PEND, nil)
		c.move([]api.JobState{api.JobState_USUSP}, api.JobState_RUN, nil)
	case api.Control_REQUEUE:
		then := api.JobState_PEND
		if c.Hold {
			then = api.JobState_PSUSP
		}
		c.move(finishedStates, then, nil)
		c.doom(&api.Doom{Reason: c.reason(), Then: then})
	}
	for element := range c.startedElements {
		c.turn.steer(element)
	}
}

func (c *jobChange) kill() {
	c.endWaiting()
	doom := &api.Doom{Reason: c.reason(), AtOnce: c.atOnce || c.Force}
	if c.MarkDone {
		doom.Then = api.JobState_DONE
	}
	c.doom(doom)
	if !c.Force {
		return
	}
	// The slots are free at once, whatever the host says and whenever it says it.
	for element := range c.startedElements {
		c.turn.steer(element)
		run, _ := c.turn.state.Run(element.Run.Shares[0].Host, cluster.RunID(element.Run.Id))
		c.turn.endRun(run, &api.RunEnded{Outcome: &api.Outcome{
			Reason: doom.Reason, Usage: run.Progress.GetUsage(), Whereabouts: run.Progress.GetWhereabouts(),
		}})
	}
}

func (c *jobChange) endWaiting() {
	reason := c.reason()
	if c.Bulk {
		reason = api.TermReason_TERM_BUCKET_KILL
	}
	c.move(waitingStates, api.JobState_EXIT, &api.Outcome{FinishTime: int64(c.turn.now), Reason: reason})
}

func (c *jobChange) reason() api.TermReason {
	owner, administrator := api.TermReason_TERM_OWNER, api.TermReason_TERM_ADMIN
	if c.Action == api.Control_REQUEUE {
		owner, administrator = api.TermReason_TERM_REQUEUE_OWNER, api.TermReason_TERM_REQUEUE_ADMIN
	} else if c.Force {
		owner, administrator = api.TermReason_TERM_FORCE_OWNER, api.TermReason_TERM_FORCE_ADMIN
	}
	if c.byAdministrator {
		return administrator
	}
	return owner
}

// startedElements yields those of the targets that still have processes, as they are now.
func (c *jobChange) startedElements(yield func(cluster.Element) bool) {
	for _, position := range c.started {
		if element, _ := c.turn.state.ElementAt(c.job, position); element.State.Started() && !yield(element) {
			return
		}
	}
}

// move records nothing if the job has no element in any of the states.
func (c *jobChange) move(from []api.JobState, to api.JobState, outcome *api.Outcome) {
	job, _ := c.turn.state.Job(c.job)
	if !job.Counts.Any(from) {
		return
	}
	suspends := to == api.JobState_PSUSP || to == api.JobState_USUSP
	for _, span := range c.spans {
		c.turn.Record(&api.Event{Kind: &api.Event_Moved{Moved: &api.Moved{
			Elements: span.Of(c.job), From: from, To: to, ByAdministrator: suspends && c.byAdministrator, Outcome: outcome,
		}}})
	}
}

func (c *jobChange) doom(doom *api.Doom) {
	if len(c.started) == 0 {
		return
	}
	for _, span := range c.spans {
		c.turn.Record(&api.Event{Kind: &api.Event_Doomed{Doomed: &api.Doomed{Elements: span.Of(c.job), Doom: doom}}})
	}
}
