package controller

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

const (
	// otherHostsTried is how many more hosts a job goes to after one that lacks its working directory.
	otherHostsTried = 3
	// The time between the starts of a job that keeps failing doubles from the first to the longest.
	firstRetryPause   = 250 * time.Millisecond
	longestRetryPause = time.Minute
)

func (e ending) retryTime(failures int) int64 {
	return int64(cluster.Time(e.element.Run.StartTime).Add(min(firstRetryPause<<min(failures, 16), longestRetryPause)))
}

// ending is a run's end being decided.
type ending struct {
	*turn
	*api.Ended
	job     *cluster.Job
	element cluster.Element
	host    string
}

// endRun decides what becomes of an element whose processes are gone.
func (t *turn) endRun(run *cluster.ActiveRun, report *api.RunEnded) {
	e := ending{turn: t, host: run.Host}
	e.job, _ = t.state.Job(run.Job)
	e.element, _ = t.state.ElementAt(run.Job, run.Position)
	outcome := cmp.Or(report.Outcome, new(api.Outcome))
	if e.element.State.Finished() {
		t.endPostExec(run, cmp.Or(outcome.PostExec, api.PostExec_POST_ERR))
		return
	}
	outcome.FinishTime = cmp.Or(outcome.FinishTime, int64(t.now))
	e.Ended = &api.Ended{Job: e.job.Id, Position: uint32(run.Position), State: api.JobState_EXIT, Outcome: outcome}
	outcome.Detail = cmp.Or(outcome.Detail, e.element.Doom.GetDetail())
	var grown *api.Job
	switch doom := e.element.Doom; {
	case doom.GetThen() != api.JobState_NO_STATE:
		e.State = doom.Then
	case doom != nil && report.Cause != api.RunEnded_FINISHED:
		outcome.Reason = doom.Reason
	case report.Cause == api.RunEnded_LOST && e.element.Terms.Rerunnable:
		e.State, e.Restart = e.waitingState(), true
	case report.Cause == api.RunEnded_LOST:
		outcome.Reason = api.TermReason_TERM_ZOMBIE
	case report.Cause == api.RunEnded_CWD_MISSING:
		e.afterMissingDirectory()
	case report.Cause == api.RunEnded_PRE_EXEC_FAILED:
		e.afterFailedPreExec()
	case outcome.Reason == api.TermReason_TERM_MEMLIMIT && doom == nil:
		grown = e.afterMemoryLimit()
	case outcome.ExitCode != nil && outcome.Reason == api.TermReason_TERM_UNKNOWN:
		e.afterExit(*outcome.ExitCode)
	}
	t.Record(&api.Event{Kind: &api.Event_Ended{Ended: e.Ended}})
	if grown != nil {
		e.revise(grown)
	}
}

// afterMemoryLimit returns the terms of the next run, if -Mmax allows one.
func (e ending) afterMemoryLimit() *api.Job {
	grown, err := sched.Grown(e.state, e.element.Terms)
	if err != nil {
		e.Outcome.Detail = strings.TrimPrefix(e.Outcome.Detail+"; "+err.Error(), "; ")
	} else if grown != nil {
		e.State = e.waitingState()
	}
	return grown
}

// revise gives the element new terms for its next run.
func (e ending) revise(next *api.Job) {
	next.Revision = e.job.NextRevision()
	modified := &api.Modified{
		Elements:  cluster.Of(e.job.ID(), cluster.Only(cluster.Position(e.Position))),
		Revisions: []*api.Revision{{Replaces: e.element.Terms.Revision, Job: next}},
	}
	if e.job.Array == nil {
		modified.WholeRevision = next.Revision
	}
	e.Record(&api.Event{Kind: &api.Event_Modified{Modified: modified}})
}

func (t *turn) endPostExec(run *cluster.ActiveRun, result api.PostExec) {
	if result != api.PostExec_POST_RUNNING {
		ended := &api.PostExecEnded{Job: uint64(run.Job), Position: uint32(run.Position), Result: result}
		t.Record(&api.Event{Kind: &api.Event_PostExecEnded{PostExecEnded: ended}})
	}
}

// waitingState keeps a job that somebody stopped from starting again by itself.
func (e ending) waitingState() api.JobState {
	if e.element.State == api.JobState_USUSP {
		return api.JobState_PSUSP
	}
	return api.JobState_PEND
}

func (e ending) couldRunElsewhere() bool {
	return sched.CouldRunWithout(e.state, e.job, e.element.Terms, e.host)
}

// afterMissingDirectory tries any number of hosts for an array whose directory has been found somewhere.
func (e ending) afterMissingDirectory() {
	tried := len(e.job.AvoidedHosts) >= otherHostsTried && !slices.Contains(e.job.AvoidedHosts, e.host)
	if (!tried || e.job.Counts[api.JobState_DONE] > 0) && e.couldRunElsewhere() {
		e.State, e.AvoidHost = e.waitingState(), true
	}
}

func (e ending) afterFailedPreExec() {
	r, failures := e.rulesFor(e.element.Terms), int(e.element.Marks.GetPreExecFailures())
	most := cmp.Or(r.profile.MaxPreExecTries, r.queue.MaxPreExecTries, r.params.MaxPreExecTries)
	switch {
	case most == 0 || failures+1 < most:
		e.State, e.RetryTime = e.waitingState(), e.retryTime(failures)
	case r.profile.ExitAfterPreExecTries || r.queue.ExitAfterPreExecTries || r.params.ExitAfterPreExecTries:
		e.Outcome.Reason = api.TermReason_TERM_PRE_EXEC_FAIL
	default:
		e.State, e.RetryTime = api.JobState_PSUSP, int64(e.now)
	}
}

func (e ending) afterExit(code int32) {
	r := e.rulesFor(e.element.Terms)
	codes := r.requeueCodes()
	// A kill stands even if the job ended by itself before it arrived.
	if codes == nil || codes[uint8(code)] == lsf.NoRequeue || e.element.Doom != nil {
		if code == 0 {
			e.State = api.JobState_DONE
		}
		return
	}
	requeues := int(e.element.Marks.GetAutomaticRequeues())
	e.State, e.AutomaticRequeue, e.RetryTime = e.waitingState(), true, e.retryTime(requeues)
	e.AvoidHost = codes[uint8(code)] == lsf.RequeueElsewhere && e.couldRunElsewhere()
	most := cmp.Or(r.profile.MaxRequeues, r.queue.MaxRequeues, r.params.MaxRequeues)
	if most > 0 && requeues >= most {
		e.State = api.JobState_PSUSP
	}
}
