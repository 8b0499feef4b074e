package controller

import (
	"slices"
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
		c.signal(c.Signal)
	case api.Control_STOP:
		waiting, started := []api.JobState{api.JobState_PEND}, []api.JobState{api.JobState_RUN, api.JobState_SSUSP}
		if c.byAdministrator {
			// What the owner has stopped already becomes the administrator's to resume.
			waiting, started = waitingStates, startedStates
		}
		c.move(waiting, api.JobState_PSUSP, nil)
		c.move(started, api.JobState_USUSP, nil)
	case api.Control_RESUME:
		if !c.suspended {
			// Something other than bstop may have stopped it.
			c.signal(int32(syscall.SIGCONT))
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
	for _, span := range c.startedSpans() {
		c.turn.Record(&api.Event{Kind: &api.Event_Doomed{Doomed: &api.Doomed{Elements: span.Of(c.job), Doom: doom}}})
	}
}

func (c *jobChange) signal(number int32) {
	for _, span := range c.startedSpans() {
		signalled := &api.Signalled{Elements: span.Of(c.job), Signal: number, Reason: c.reason()}
		c.turn.Record(&api.Event{Kind: &api.Event_Signalled{Signalled: signalled}})
	}
}

// startedSpans are those of the targets that have an element with processes.
func (c *jobChange) startedSpans() []cluster.Span {
	return slices.DeleteFunc(slices.Clone(c.spans), func(span cluster.Span) bool {
		i, _ := slices.BinarySearch(c.started, span.From)
		return i == len(c.started) || c.started[i] >= span.To
	})
}
