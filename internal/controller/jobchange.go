package controller

import (
	"syscall"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

// jobChange turns an action on one job into events and orders.
type jobChange struct {
	*action
	job lsf.JobID
	targets
	byAdministrator bool
	result          *api.ControlResult
}

func (c *jobChange) record(event *api.Event) {
	event.By = c.by
	c.turn.Record(event)
}

func (c *jobChange) elements() *api.Elements { return cluster.Of(c.job, c.spans...) }

func (c *jobChange) carryOut() error {
	switch c.Action {
	case api.Control_TOP, api.Control_BOTTOM:
		c.reorder()
	case api.Control_RUN:
		return c.force()
	case api.Control_POST:
		return c.post()
	case api.Control_MODIFY, api.Control_SWITCH:
		if err := c.modify(); err != nil {
			return err
		}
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
		c.resume()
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
	return nil
}

// resume leaves to the scheduler the elements that a policy keeps suspended too.
func (c *jobChange) resume() {
	stopped := []api.JobState{api.JobState_USUSP}
	for _, position := range c.started {
		element, _ := c.turn.state.ElementAt(c.job, position)
		if element.State == api.JobState_USUSP && sched.StillSuspended(c.turn.state, element) != nil {
			moved := &api.Moved{Elements: cluster.Of(c.job, cluster.Only(position)), From: stopped, To: api.JobState_SSUSP}
			c.record(&api.Event{Kind: &api.Event_Moved{Moved: moved}})
		}
	}
	c.move(stopped, api.JobState_RUN, nil)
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
	c.record(&api.Event{Kind: &api.Event_Moved{Moved: &api.Moved{
		Elements: c.elements(), From: from, To: to, ByAdministrator: suspends && c.byAdministrator, Outcome: outcome,
	}}})
}

func (c *jobChange) doom(doom *api.Doom) {
	if len(c.started) > 0 {
		c.record(&api.Event{Kind: &api.Event_Doomed{Doomed: &api.Doomed{Elements: c.elements(), Doom: doom}}})
	}
}

func (c *jobChange) signal(number int32) {
	if len(c.started) > 0 {
		c.record(&api.Event{Kind: &api.Event_Signalled{Signalled: &api.Signalled{Elements: c.elements(), Signal: number, Reason: c.reason()}}})
	}
}

// maxJobAttachmentBytes keeps each of a job's records within a frame.
const maxJobAttachmentBytes = 8 * maxAttachmentBytes

func (c *jobChange) post() error {
	post := &api.Post{Index: c.Post.Index, Text: c.Post.Text, Attachment: c.Post.Attachment, Time: int64(c.turn.now), User: c.by.User}
	if total := len(post.Attachment); total > 0 {
		if !c.single() {
			return lsf.Refuse("Job attachment is too large", "A file can be attached to one element at a time.")
		}
		job, _ := c.turn.state.Job(c.job)
		for span, element := range c.turn.state.Elements(c.job, job.Array.All()) {
			for _, earlier := range element.Marks.GetPosts() {
				if span != c.spans[0] || earlier.Index != post.Index {
					total += len(earlier.Attachment)
				}
			}
		}
		if total > maxJobAttachmentBytes {
			return lsf.Refuse("Job attachment is too large", "A job's attachments may total "+lsf.Bytes(maxJobAttachmentBytes).String()+".")
		}
	}
	c.record(&api.Event{Kind: &api.Event_Posted{Posted: &api.Posted{Elements: c.elements(), Post: post}}})
	return nil
}

func (c *jobChange) single() bool { return len(c.spans) == 1 && c.spans[0].Len() == 1 }
