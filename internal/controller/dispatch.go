package controller

import (
	"cmp"
	"math"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

const (
	// runLimitGrace is how long LSF lets a job outlive SIGUSR2.
	runLimitGrace = 10 * time.Minute
	// otherHostsTried is how many more hosts a job goes to after one that lacks its working directory.
	otherHostsTried = 3
)

// messageFor is what the turn will send a host. For one that is away it is dropped, and openSession makes up for it.
func (t *turn) messageFor(host string) *api.ToAgent {
	s := t.sessions[host]
	message := t.orders[s]
	if message == nil {
		message = &api.ToAgent{Term: t.term, Orders: new(api.Orders)}
	}
	if s != nil {
		if t.orders == nil {
			t.orders = make(map[*session]*api.ToAgent)
		}
		t.orders[s] = message
	}
	return message
}

func (t *turn) ordersFor(host string) *api.Orders { return t.messageFor(host).Orders }

// launch orders the start of an element that has been given a run.
func (t *turn) launch(id lsf.JobID, position cluster.Position) {
	job, _ := t.state.Job(id)
	element, _ := t.state.ElementAt(id, position)
	first := element.Run.Shares[0].Host
	launch := &api.Launch{
		Job: job.Job, Run: element.Run, Index: uint32(job.Array.Index(position)), Restarted: element.Restarted,
		Script: job.Script(), Environment: job.Environment(),
		RunLimitSeconds: job.RunLimitSeconds, Policy: executionPolicy(t.state.Config),
	}
	if host, found := t.state.HostNamed(first); found && job.RunLimitCpuFactor > 0 {
		scale := job.RunLimitCpuFactor / cmp.Or(host.Profile.CPUFactor, 1)
		launch.RunLimitSeconds = int64(math.Ceil(min(float64(job.RunLimitSeconds)*scale, lsf.MaxRunTime.Seconds())))
	}
	if queue, found := t.state.Config.Queue(job.Queue); found {
		launch.Nice = int32(queue.Nice)
	}
	for _, share := range element.Run.Shares {
		launch.ReservedMemoryBytes += int64(t.state.ReservedMemory(share))
	}
	orders := t.ordersFor(first)
	orders.Launches = append(orders.Launches, launch)
}

func executionPolicy(c *config.Config) *api.ExecutionPolicy {
	p := &c.Params
	return &api.ExecutionPolicy{
		Cluster: c.Cluster, Administrator: c.PrimaryAdmin, DirectOutput: p.DirectOutput,
		EnforceMemoryLimit: p.EnforceMemoryLimit, TerminateIntervalMillis: p.TerminateInterval.Milliseconds(),
		SpoolDir: p.SpoolDir, RunInTmpWithoutCwd: p.RunInTmpWithoutCwd, ShortHostList: p.ShortHostList,
		RunLimitGraceMillis: runLimitGrace.Milliseconds(),
	}
}

// steer orders a started element's processes into the condition that the state gives it. It is safe to repeat.
func (t *turn) steer(element cluster.Element) {
	control := &api.RunControl{Run: element.Run.Id, Reason: element.Doom.GetReason()}
	switch {
	case element.Doom.GetAtOnce():
		control.Action = api.RunControl_KILL
	case element.Doom != nil:
		control.Action = api.RunControl_TERMINATE
	case element.State == api.JobState_RUN:
		control.Action = api.RunControl_RESUME
	default:
		control.Action = api.RunControl_SUSPEND
	}
	orders := t.ordersFor(element.Run.Shares[0].Host)
	orders.Controls = append(append(orders.Controls, control), element.Signals.GetControls()...)
}

// endRun decides what becomes of an element whose processes are gone.
func (t *turn) endRun(run *cluster.ActiveRun, report *api.RunEnded) {
	job, _ := t.state.Job(run.Job)
	element, _ := t.state.ElementAt(run.Job, run.Position)
	outcome := cmp.Or(report.Outcome, new(api.Outcome))
	outcome.FinishTime = cmp.Or(outcome.FinishTime, int64(t.now))
	ended := &api.Ended{Job: job.Id, Position: uint32(run.Position), State: api.JobState_EXIT, Outcome: outcome}
	switch doom := element.Doom; {
	case doom.GetThen() != api.JobState_NO_STATE:
		ended.State = doom.Then
	case doom != nil && report.Cause != api.RunEnded_FINISHED:
		outcome.Reason = doom.Reason
	case report.Cause == api.RunEnded_LOST && job.Rerunnable:
		ended.State, ended.Restart = waitingState(element), true
	case report.Cause == api.RunEnded_LOST:
		outcome.Reason = api.TermReason_TERM_ZOMBIE
	case report.Cause == api.RunEnded_CWD_MISSING && t.worthAnotherHost(job, run.Host):
		ended.State, ended.AvoidHost = waitingState(element), true
	case outcome.ExitCode != nil && *outcome.ExitCode == 0 && outcome.Reason == api.TermReason_TERM_UNKNOWN:
		ended.State = api.JobState_DONE
	}
	t.Record(&api.Event{Kind: &api.Event_Ended{Ended: ended}})
}

// waitingState keeps a job that somebody stopped from starting again by itself.
func waitingState(element cluster.Element) api.JobState {
	if element.State == api.JobState_USUSP {
		return api.JobState_PSUSP
	}
	return api.JobState_PEND
}

// worthAnotherHost has no limit for an array whose directory has been found somewhere.
func (t *turn) worthAnotherHost(job *cluster.Job, failed string) bool {
	tried := len(job.AvoidedHosts) >= otherHostsTried && !slices.Contains(job.AvoidedHosts, failed)
	return (!tried || job.Counts[api.JobState_DONE] > 0) && sched.CouldRunWithout(t.state, job, failed)
}
