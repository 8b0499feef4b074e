package controller

import (
	"slices"
	"syscall"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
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

// control is bkill, bstop, bresume and brequeue.
func (c *call) control(request *api.Control) (*api.Response, error) {
	if request.Action == api.Control_NO_ACTION || request.Action > api.Control_REQUEUE {
		return nil, lsf.Refuse("Request is not supported by this controller")
	}
	receipt := &api.Receipt{RequestKey: c.key()}
	return c.change(func(t *turn) (*api.Response, error) {
		if earlier, repeated := t.state.Receipt(receipt.RequestKey); repeated {
			return &api.Response{Controlled: earlier.Results}, nil
		}
		act, events := newAction(c, t, request), len(t.events)
		var err error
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
}

func newAction(c *call, t *turn, request *api.Control) *action {
	a := &action{Control: request, call: c, turn: t, states: slices.Concat(waitingStates, startedStates)}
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
	if wanted := request.Filter.GetStates(); len(wanted) > 0 && a.Action == api.Control_REQUEUE {
		a.states = slices.DeleteFunc(slices.Clone(wanted), api.JobState.Waiting)
	} else if a.Action == api.Control_REQUEUE {
		a.states = startedStates
	}
	return a
}

func (a *action) onNamed() []*api.ControlResult {
	state := a.turn.state
	everything := &filter{JobFilter: new(api.JobFilter), state: state}
	var results []*api.ControlResult
	for _, ref := range a.Jobs {
		result := &api.ControlResult{Job: ref, Failure: noMatchingJob}
		if job, spans, found := find(state, ref); found {
			result.Failure = a.onJob(job, a.targets(everything, job, spans))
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
		if results = append(results, &api.ControlResult{Job: ref, Failure: a.onJob(job, found)}); !a.AllMatching {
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
	waiting, suspended, suspendedByAdministrator bool
}

func (a *action) targets(f *filter, job *cluster.Job, spans []cluster.Span) (found targets) {
	for span, element := range f.elements(job, spans) {
		found.waiting = found.waiting || element.State.Waiting()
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

// onJob returns LSF's sentence if the action fails.
func (a *action) onJob(job *cluster.Job, found targets) (failure string) {
	state := a.turn.state
	undoesSuspension := a.Action == api.Control_RESUME || a.Action == api.Control_REQUEUE
	switch {
	case !a.call.mayControl(state, job),
		undoesSuspension && found.suspendedByAdministrator && !a.call.administers(state, job):
		return permissionDenied
	case len(found.spans) > 0:
		change := jobChange{a, job.ID(), found, job.User != a.call.Caller.User}
		change.carryOut()
		return ""
	case a.Action == api.Control_REQUEUE && len(a.Filter.GetStates()) > 0:
		return noMatchingJob
	case found.waiting:
		return notStarted
	}
	return alreadyFinished
}
