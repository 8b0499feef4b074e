package controller

import (
	"cmp"
	"math"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// runLimitGrace is how long LSF lets a job outlive SIGUSR2.
const runLimitGrace = 10 * time.Minute

// ownPostExecTimeout bounds -Ep where the site sets no timeout, since it holds no slot and is under no other limit.
const ownPostExecTimeout = time.Hour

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

// dispatcher is the scheduler's journal. It orders the hosts to carry out what the scheduler does to started jobs.
type dispatcher struct{ *turn }

func (d dispatcher) Record(event *api.Event) {
	d.turn.Record(event)
	elements := cmp.Or(event.GetMoved().GetElements(), event.GetDoomed().GetElements())
	if elements == nil {
		return
	}
	if element, _ := d.state.ElementAt(lsf.JobID(elements.Job), cluster.Position(elements.Bounds[0])); element.State.Started() {
		d.steer(element)
	}
}

// launch orders the start of an element that has been given a run.
func (t *turn) launch(id lsf.JobID, position cluster.Position) {
	job, _ := t.state.Job(id)
	element, _ := t.state.ElementAt(id, position)
	launch := t.terms(element)
	launch.Run, launch.Index, launch.Restarted = element.Run, uint32(job.Array.Index(position)), element.Restarted
	launch.Script, launch.Environment, launch.Input = job.Script(), job.Environment(), job.Input()
	if launch.Policy = t.executionPolicy(); element.Terms.Spec.PostExec != "" {
		launch.Policy.PostExecTimeoutMillis = cmp.Or(launch.Policy.PostExecTimeoutMillis, ownPostExecTimeout.Milliseconds())
	}
	if queue, found := t.state.Config.Queue(element.Terms.Queue); found {
		launch.Nice = int32(queue.Nice)
	}
	for _, share := range element.Run.Shares {
		launch.ReservedMemoryBytes += int64(t.state.ReservedMemory(share))
	}
	orders := t.ordersFor(element.Run.Shares[0].Host)
	orders.Launches = append(orders.Launches, launch)
}

// terms is the part of a launch that bmod can change.
func (t *turn) terms(element cluster.Element) *api.Launch {
	speed := element.Run.CpuFactor
	onHost := func(seconds int64, factor float64) int64 {
		return int64(math.Ceil(min(float64(seconds)*cmp.Or(factor, speed)/speed, lsf.MaxRunTime.Seconds())))
	}
	job := element.Terms
	return &api.Launch{
		Job: job, Procedure: t.procedureOf(job),
		RunLimitSeconds: onHost(job.RunLimitSeconds, job.RunLimitCpuFactor),
		CpuLimitSeconds: onHost(job.Limits.GetCpuSeconds(), job.Limits.GetCpuFactor()),
	}
}

func (t *turn) executionPolicy() *api.ExecutionPolicy {
	c := t.state.Config
	p := &c.Params
	policy := &api.ExecutionPolicy{
		Cluster: c.Cluster, Administrator: c.PrimaryAdmin, DirectOutput: p.DirectOutput,
		EnforceMemoryLimit: p.EnforceMemoryLimit, TerminateIntervalMillis: p.TerminateInterval.Milliseconds(),
		SpoolDir: p.SpoolDir, RunInTmpWithoutCwd: p.RunInTmpWithoutCwd, ShortHostList: p.ShortHostList,
		RunLimitGraceMillis: runLimitGrace.Milliseconds(),
		MailTo:              p.MailTo, MailReports: p.MailReports, MailSizeBytes: int64(p.MailSizeLimit),
		TmpdirVariable: p.TmpdirVariable, Tmpdir: p.Tmpdir,
		PreExecTimeoutMillis: p.PreExecTimeout.Milliseconds(), PostExecTimeoutMillis: p.PostExecTimeout.Milliseconds(),
	}
	if t.RunHooks {
		policy.MailProgram = p.MailProgram
	}
	if t.Throwaway && p.MailProgram == config.DefaultMailProgram {
		policy.MailReports = false
	}
	return policy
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
	if element.Terms.Revision > 0 {
		orders.Controls = append(orders.Controls, &api.RunControl{Run: element.Run.Id, Action: api.RunControl_AMEND, Amendment: t.terms(element)})
	}
	orders.Controls = append(append(orders.Controls, control), element.Signals.GetControls()...)
}
