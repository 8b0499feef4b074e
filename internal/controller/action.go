package controller

import (
	"slices"
	"syscall"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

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

// jobsPerStep is how many jobs one turn looks at for a command on all that match.
const jobsPerStep = 2000

// onSome acts on the matching jobs among the next few IDs, and returns the ID to go on from.
func (a *action) onSome(f *filter, from, end uint64) (results []*api.ControlResult, next uint64) {
	var jobs []*cluster.Job
	next = end
	for job := range a.turn.state.JobsFrom(lsf.JobID(from)) {
		if job.Id >= end || len(jobs) == jobsPerStep {
			next = job.Id
			break
		}
		jobs = append(jobs, job)
	}
	for _, job := range jobs {
		if found, matches := a.match(f, job); matches {
			results = append(results, a.onJob(job, f.ref(job), found))
		}
	}
	return results, next
}

func (a *action) onNewest(f *filter) []*api.ControlResult {
	for job := range a.turn.state.JobsBackward() {
		if found, matches := a.match(f, job); matches {
			return []*api.ControlResult{a.onJob(job, f.ref(job), found)}
		}
	}
	return nil
}

func (a *action) match(f *filter, job *cluster.Job) (found targets, matches bool) {
	if !job.Counts.Any(a.states) || !f.takesJob(job) {
		return found, false
	}
	found = a.targets(f, job, job.Array.Select(f.indices))
	return found, len(found.spans) > 0 && (a.Action != api.Control_RESUME || found.suspended)
}

// targets is what an action finds in one job.
type targets struct {
	spans   []cluster.Span // of the elements to act on
	started []cluster.Position
	// What is true of any element, acted on or not.
	switchedApart                                         bool // it is in another queue than its job
	waiting, running, suspended, suspendedByAdministrator bool
}

func (a *action) targets(f *filter, job *cluster.Job, spans []cluster.Span) (found targets) {
	for span, element := range f.elements(job, spans) {
		found.switchedApart = found.switchedApart || element.Terms.Queue != job.Queue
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
	case !a.call.mayControl(state, job), found.switchedApart && job.User != a.by.User && !a.call.isAdministrator(state):
		return lsf.Refuse(lsf.PermissionDenied)
	case undoesSuspension && found.suspendedByAdministrator && !a.call.administers(state, job):
		return lsf.Refuse(lsf.PermissionDenied, "An administrator has stopped it.")
	case a.Action == api.Control_RUN && !a.call.isAdministrator(state):
		return lsf.Refuse(lsf.PermissionDenied, "Only an administrator of the cluster may force a job to run.")
	case len(found.spans) > 0:
		return nil
	case len(a.Filter.GetStates()) > 0:
		return lsf.Refuse(noMatchingJob)
	case found.running && a.Action == api.Control_MODIFY:
		return changeableWhileRunning(state.Config.Params.ModifyRunningJobs)
	case found.running:
		return lsf.Refuse("Job has already started")
	case found.waiting:
		return lsf.Refuse(notStarted)
	}
	return lsf.Refuse(alreadyFinished)
}
