package keeper

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
)

var errPostExecLost = errors.New("the process that watches this host's jobs died")

func postExecRuns(ended *api.RunEnded) bool {
	return ended.GetOutcome().GetPostExec() == api.PostExec_POST_RUNNING
}

// windUp reports the run, and then does what the job's slots are not held for.
func (r *run) windUp(ended *api.RunEnded) {
	defer r.keeper.holdOpen()()
	preExecFailed := ended.Cause == api.RunEnded_PRE_EXEC_FAILED || ended.Outcome.Reason == api.TermReason_TERM_PRE_EXEC_FAIL
	if len(r.terms.Procedure.GetPostExec()) > 0 && !preExecFailed {
		ended.Outcome.PostExec = api.PostExec_POST_RUNNING
	}
	cleanUp := sync.OnceValue(func() error {
		defer r.awaitTmpdirRemoval()
		return r.postExec(ended)
	})
	// The next run must not start while this one's files are still being removed.
	if r.pendsAgain(ended) {
		cleaned := make(chan struct{})
		go func() {
			defer close(cleaned)
			_ = cleanUp()
		}()
		r.awaitUnlessKilled(cleaned)
	}
	r.keeper.finish(r, ended)
	if err := cleanUp(); postExecRuns(ended) {
		r.keeper.finishPostExec(r, afterPostExec(ended, err))
	}
}

// postExec runs every command, whatever became of the one before, and returns the first failure.
func (r *run) postExec(ended *api.RunEnded) (failure error) {
	variables := r.describeEnd(ended)
	for _, hook := range r.terms.Procedure.GetPostExec() {
		err := r.setup.runTask(r.setup.hookTask(hook, variables...), after(r.launch.Policy.GetPostExecTimeoutMillis()), nil)
		failure = cmp.Or(failure, err)
	}
	return failure
}

func (r *run) describeEnd(ended *api.RunEnded) []string {
	outcome := ended.Outcome
	// LSF gives the status as wait(2) does, and zero for a job that never ran.
	var status int32
	var variables []string
	if r.commandStarted {
		status = cmp.Or(outcome.Signal, outcome.GetExitCode()<<8)
		variables = append(variables, "LS_JOBPID="+r.session.leader.String())
	}
	variables = append(variables, fmt.Sprint("LSB_JOBEXIT_STAT=", status))
	if outcome.Reason != api.TermReason_TERM_UNKNOWN {
		variables = append(variables, "LSB_JOBEXIT_INFO="+exitInfo(outcome))
	}
	if r.pendsAgain(ended) {
		variables = append(variables, "LSB_JOBPEND=1")
	}
	return variables
}

func (r *run) pendsAgain(ended *api.RunEnded) bool {
	reason := ended.Outcome.Reason
	return r.willRunAgain(ended) || reason == api.TermReason_TERM_REQUEUE_OWNER || reason == api.TermReason_TERM_REQUEUE_ADMIN ||
		reason == api.TermReason_TERM_MEMLIMIT && r.terms.Procedure.GetGrows()
}

func exitInfo(outcome *api.Outcome) string {
	signal := outcome.GetExitCode() - signalExitBase
	if signal <= 0 || signal > int32(maxSignal) {
		return outcome.Reason.String()
	}
	return fmt.Sprintf("SIGNAL %d %s %s", signal, lsf.Signal(signal).Name(), outcome.Reason)
}

// awaitTmpdirRemoval does not let a hung directory hold up the keeper's shutdown.
func (r *run) awaitTmpdirRemoval() {
	removed := make(chan struct{})
	go func() {
		defer close(removed)
		r.setup.removeTmpdir()
	}()
	select {
	case <-removed:
	case <-r.keeper.shutdown:
		select {
		case <-removed:
		case <-time.After(deliveryPatience):
		}
	}
}

// afterPostExec returns a copy, as the first report may still be on its way.
func afterPostExec(first *api.RunEnded, failure error) *api.RunEnded {
	outcome := *first.Outcome
	outcome.PostExec = api.PostExec_POST_DONE
	if failure != nil {
		outcome.PostExec = api.PostExec_POST_ERR
		outcome.Detail = strings.TrimPrefix(outcome.Detail+"; a post-exec command failed: "+failure.Error(), "; ")
	}
	return &api.RunEnded{Run: first.Run, Cause: first.Cause, Outcome: &outcome}
}
