package controller

import (
	"fmt"
	"slices"
	"syscall"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

const (
	noMatchingJob   = "No matching job found"
	alreadyFinished = "Job has already finished"
	notStarted      = "Job has not started yet"
)

// Unfinished states, by whether they have processes.
var (
	waitingStates  = []api.JobState{api.JobState_PEND, api.JobState_PSUSP}
	startedStates  = []api.JobState{api.JobState_RUN, api.JobState_USUSP, api.JobState_SSUSP}
	finishedStates = []api.JobState{api.JobState_DONE, api.JobState_EXIT}
)

// control is every command that changes jobs that exist.
func (c *call) control(request *api.Control) (*api.Response, error) {
	if request.Action == api.Control_NO_ACTION || request.Action > api.Control_POST {
		return nil, lsf.Refuse("Request is not supported by this controller")
	}
	receipt := &api.Receipt{RequestKey: c.key()}
	if err := checkControl(request); err != nil {
		return nil, err
	}
	return c.changeRecalling(func(t *turn, past sched.Past) (*api.Response, error) {
		if earlier, repeated := t.state.Receipt(receipt.RequestKey); repeated {
			return &api.Response{Controlled: earlier.Results}, nil
		}
		act, events := newAction(c, t, request), len(t.events)
		err := act.recallParents(past)
		if err != nil {
			return nil, err
		}
		if len(request.Jobs) > 0 {
			receipt.Results = act.onNamed()
		} else if receipt.Results, err = act.onMatching(); err != nil {
			return nil, err
		}
		if len(t.events) > events {
			receipt.Time = int64(t.now)
			t.Record(&api.Event{Kind: &api.Event_Receipt{Receipt: receipt}})
		}
		return &api.Response{Controlled: receipt.Results}, nil
	})
}

// action is a Control being carried out.
type action struct {
	*api.Control
	call *call
	turn *turn
	// states are those of the elements that it acts on.
	states []api.JobState
	atOnce bool
	by     *api.Actor
	past   sched.Past
}

func newAction(c *call, t *turn, request *api.Control) *action {
	a := &action{Control: request, call: c, turn: t, by: c.actor(request.Comment), states: slices.Concat(waitingStates, startedStates)}
	if a.Action == api.Control_SIGNAL {
		switch syscall.Signal(a.Signal) {
		case syscall.SIGKILL:
			a.Action, a.atOnce = api.Control_KILL, true
		case syscall.SIGSTOP, syscall.SIGTSTP:
			a.Action = api.Control_STOP
		case syscall.SIGCONT:
			a.Action = api.Control_RESUME
		case syscall.SIGINT, syscall.SIGTERM:
			// These end a job that has no process to take them.
		default:
			a.states = startedStates
		}
	}
	switch a.Action {
	case api.Control_REQUEUE:
		if a.states = slices.DeleteFunc(slices.Clone(request.Filter.GetStates()), api.JobState.Waiting); len(a.states) == 0 {
			a.states = startedStates
		}
	case api.Control_TOP, api.Control_BOTTOM, api.Control_RUN:
		a.states = waitingStates
	case api.Control_MODIFY:
		if !mayChangeWhileRunning(request, t.state.Config.Params.ModifyRunningJobs) {
			a.states = waitingStates
		}
	case api.Control_POST:
		a.states = slices.Concat(a.states, finishedStates)
	}
	return a
}

func (a *action) onNamed() []*api.ControlResult {
	state := a.turn.state
	everything := &filter{JobFilter: &api.JobFilter{States: a.Filter.GetStates()}, state: state}
	var results []*api.ControlResult
	for _, ref := range a.Jobs {
		result := &api.ControlResult{Job: ref, Failure: noMatchingJob}
		if job, spans, found := find(state, ref); found {
			result = a.onJob(job, ref, a.targets(everything, job, spans))
		}
		results = append(results, result)
	}
	return results
}

func (a *action) onMatching() ([]*api.ControlResult, error) {
	f, err := a.call.newFilter(a.turn.state, a.Filter, a.call.Caller.User)
	if err != nil {
		return nil, err
	}
	var results []*api.ControlResult
	for _, job := range slices.Backward(slices.Collect(a.turn.state.Jobs())) {
		if !f.takesJob(job) || job.Finished() && a.Action != api.Control_REQUEUE {
			continue
		}
		found := a.targets(f, job, job.Array.Select(f.indices))
		if len(found.spans) == 0 || a.Action == api.Control_RESUME && !found.suspended {
			continue
		}
		ref := &api.JobRef{Id: job.Id, Indices: api.FromIndexList(f.indices)}
		if results = append(results, a.onJob(job, ref, found)); !a.AllMatching {
			break
		}
	}
	if len(results) == 0 {
		return nil, lsf.Refuse(noMatchingJob)
	}
	slices.Reverse(results)
	return results, nil
}

// targets is what an action finds in one job.
type targets struct {
	spans   []cluster.Span // of the elements to act on
	started []cluster.Position
	// What is true of any element, acted on or not.
	waiting, running, suspended, suspendedByAdministrator bool
}

func (a *action) targets(f *filter, job *cluster.Job, spans []cluster.Span) (found targets) {
	for span, element := range f.elements(job, spans) {
		found.waiting, found.running = found.waiting || element.State.Waiting(), found.running || element.State.Started()
		if element.State == api.JobState_PSUSP || element.State == api.JobState_USUSP {
			found.suspended = true
			found.suspendedByAdministrator = found.suspendedByAdministrator || element.ByAdministrator
		}
		if !slices.Contains(a.states, element.State) {
			continue
		}
		if element.State.Started() {
			found.started = append(found.started, span.From)
		}
		if last := len(found.spans) - 1; last >= 0 && found.spans[last].To == span.From {
			found.spans[last].To = span.To
		} else {
			found.spans = append(found.spans, span)
		}
	}
	return found
}

func (a *action) onJob(job *cluster.Job, ref *api.JobRef, found targets) *api.ControlResult {
	change := jobChange{a, job.ID(), found, job.User != a.call.Caller.User, &api.ControlResult{Job: ref}}
	err := a.refusal(job, found)
	if err == nil {
		err = change.carryOut()
	}
	if err != nil {
		refusal := api.Refused(err).Refusal
		change.result.Failure, change.result.Details = refusal.Message, refusal.Details
	}
	return change.result
}

func (a *action) refusal(job *cluster.Job, found targets) error {
	state := a.turn.state
	undoesSuspension := (a.Action == api.Control_RESUME || a.Action == api.Control_REQUEUE) && !state.Config.Params.UserMayResume
	switch {
	case !a.call.mayControl(state, job):
		return lsf.Refuse(permissionDenied)
	case undoesSuspension && found.suspendedByAdministrator && !a.call.administers(state, job):
		return lsf.Refuse(permissionDenied, "An administrator has stopped it.")
	case a.Action == api.Control_RUN && !a.call.isAdministrator(state):
		return lsf.Refuse(permissionDenied, "Only an administrator of the cluster may force a job to run.")
	case len(found.spans) > 0:
		return nil
	case len(a.Filter.GetStates()) > 0:
		return lsf.Refuse(noMatchingJob)
	case found.running && a.Action == api.Control_MODIFY:
		return cannotChangeWhileRunning()
	case found.running:
		return lsf.Refuse("Job has already started")
	case found.waiting:
		return lsf.Refuse(notStarted)
	}
	return lsf.Refuse(alreadyFinished)
}

// Limits on what a job is made to carry. The first is LSF's MAX_JOB_MSG_NUM.
const (
	maxPosts           = 128
	maxTextBytes       = 4094
	maxAttachmentBytes = 1 << 20
)

func checkControl(request *api.Control) error {
	switch post := request.Post; {
	case max(len(request.Comment), len(post.GetText())) > maxTextBytes:
		return lsf.Refuse("Message is too long", fmt.Sprintf("The limit is %d bytes.", maxTextBytes))
	case len(post.GetAttachment()) > maxAttachmentBytes:
		return lsf.Refuse("Job attachment is too large", "The limit is "+lsf.Bytes(maxAttachmentBytes).String()+".")
	case request.Action == api.Control_POST && (post == nil || post.Index >= maxPosts):
		return lsf.Refuse("Bad message index", fmt.Sprintf("Indices run from 0 to %d.", maxPosts-1))
	}
	return nil
}
