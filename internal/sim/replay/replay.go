// Package replay submits a trace's jobs to a simulated cluster, and measures how they fare.
package replay

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
	"basalt/internal/sim"
	"basalt/internal/sim/trace"
)

// Schedule is what became of a trace's jobs under one policy.
type Schedule struct {
	Name         string
	Hosts, Slots int
	// Fates are in the order of the trace.
	Fates []Fate
	// Refused and Stranded count the jobs that did not run to an end. Notes are about those that did.
	Refused, Stranded, Notes trace.Tallies
	Warnings                 []string
}

// Fate is what became of one job. Its End is zero unless it ran to one.
type Fate struct {
	*trace.Job
	Queue      string // that took it
	Start, End cluster.Time
	// Served is how long its last run ran.
	Served time.Duration
	// Expected and Latest are what it was told at its arrival, if it had to wait. Zero is unknown.
	Expected, Latest cluster.Time
}

func between(from, to cluster.Time) time.Duration { return time.Duration(to-from) * time.Millisecond }

// Wait is the time from its arrival to its end that it did not spend on its last run.
func (f *Fate) Wait() time.Duration { return between(cluster.TimeOf(f.Arrival), f.End) - f.Served }

// replayer is one replay in progress.
type replayer struct {
	*Schedule
	cluster    *sim.Cluster
	unfinished map[lsf.JobID]*Fate
	lastChange cluster.Time
}

// Run replays a trace under a configuration, whose missing files are generated. With estimates, it makes a forecast
// for each job that has to wait.
func Run(name string, files []config.File, t *trace.Trace, estimates bool) (*Schedule, error) {
	r := &replayer{Schedule: &Schedule{Name: name, Fates: make([]Fate, len(t.Jobs))}, unfinished: make(map[lsf.JobID]*Fate)}
	if err := r.build(files, t); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	c := r.cluster
	for next := 0; next < len(t.Jobs); {
		arrival, first := t.Jobs[next].Arrival, c.State.NextJobID()
		c.AdvanceTo(cluster.TimeOf(arrival))
		for ; next < len(t.Jobs) && t.Jobs[next].Arrival.Equal(arrival); next++ {
			r.Fates[next].Job = &t.Jobs[next]
			r.submit(&r.Fates[next])
		}
		c.Turn()
		c.ForgetFinished()
		if estimates {
			r.estimate(first)
		}
	}
	for len(r.unfinished) > 0 && c.Step(c.Patience(r.lastChange)) {
		c.ForgetFinished()
	}
	r.countStranded()
	return r.Schedule, c.Err()
}

func (r *replayer) build(given []config.File, t *trace.Trace) error {
	start := t.Jobs[0].Arrival.In(t.Zone)
	files, err := r.complete(given, t.Hosts, start)
	if err != nil {
		return err
	}
	hosts := newHardware(t.Hosts)
	r.cluster, err = sim.New(files, hosts.describe, start, func(element cluster.Element) sim.Effort {
		job := r.unfinished[lsf.JobID(element.Terms.Id)]
		return sim.Effort{Wall: job.Ran, CPUs: job.CPUs}
	})
	if err != nil {
		return err
	}
	r.cluster.Observe = r.observe
	for host := range r.cluster.State.Hosts() {
		if host.MaxSlots > 0 {
			r.Hosts, r.Slots = r.Hosts+1, r.Slots+host.FiniteSlots()
		}
	}
	if n := len(hosts.guessed); n > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("neither MXJ nor basalt.facts sizes %d of the hosts, such as %s, so each has %d CPUs like the trace's",
			n, hosts.guessed[0], hosts.usual))
	}
	return nil
}

func (r *replayer) submit(fate *Fate) {
	state := r.cluster.State
	id := state.NextJobID()
	r.unfinished[id] = fate
	application := sched.Application{Spec: r.spec(fate.Job), User: config.Person{Name: fate.User}, Host: fate.FromHost}
	if fate.UnixGroup != "" {
		application.User.Groups = []string{fate.UnixGroup}
	}
	job, err := r.cluster.Submit(application)
	if err == nil {
		fate.Queue = job.Queue
		return
	}
	delete(r.unfinished, id)
	if refusal, explained := errors.AsType[*lsf.Refusal](err); explained {
		r.Refused.Add(refusal.Message, strings.Join(strings.Fields(strings.Join(refusal.Details, " ")), " "))
	} else {
		r.Refused.Add(err.Error(), "")
	}
}

func (r *replayer) spec(job *trace.Job) *api.JobSpec {
	runTime := func(d time.Duration) *api.RunTime {
		if d == 0 {
			return nil
		}
		return &api.RunTime{Seconds: int64(math.Ceil(d.Seconds()))}
	}
	spec := &api.JobSpec{
		MinTasks: uint32(job.Tasks), MaxTasks: uint32(job.Tasks), RunLimit: runTime(job.Limit), Estimate: runTime(job.Estimate),
		Project: job.Project, JobGroup: job.JobGroup, Hosts: strings.Fields(job.Hosts), Exclusive: job.Exclusive,
	}
	if job.Requirement != "" {
		spec.Requirements = []string{job.Requirement}
	}
	c := r.cluster.State.Config
	if _, found := c.Queue(job.Queue); found {
		spec.Queues = []string{job.Queue}
	} else if job.Queue != "" {
		r.Notes.Add("sent to the default queue, as the configuration lacks theirs", job.Queue)
	}
	if _, found := c.Application(job.Application); found {
		spec.Application = job.Application
	} else if job.Application != "" {
		r.Notes.Add("run without their application profile, as the configuration lacks it", job.Application)
	}
	return spec
}

func (r *replayer) observe(t cluster.Transition) {
	fate, now := r.unfinished[t.Job], r.cluster.Now
	r.lastChange = now
	switch {
	case t.Next.State.Started() && fate.Start == 0:
		fate.Start = now
	case t.Next.State.Finished() && !t.Old.State.Started():
		r.Stranded.Add("ended while waiting", t.Next.Outcome.GetReason().String())
		delete(r.unfinished, t.Job)
	case t.Next.State.Finished():
		if fate.End, fate.Served = now, sim.Progress(t.Old, now); t.Next.State == api.JobState_EXIT {
			r.Notes.Add("cut short by "+t.Next.Outcome.Reason.String(), "")
		}
		delete(r.unfinished, t.Job)
	}
}

// estimate notes what "basalt why" would tell those of the newest jobs that wait.
func (r *replayer) estimate(first lsf.JobID) {
	var forecast *sim.Forecast
	for id := first; id < r.cluster.State.NextJobID(); id++ {
		if fate, found := r.unfinished[id]; found && fate.Start == 0 {
			if forecast == nil {
				forecast = sim.Foresee(r.cluster.State, r.cluster.Now)
			}
			job, _ := r.cluster.State.Job(id)
			start := forecast.Start(r.cluster.State, job, 0, r.cluster.Now)
			fate.Expected, fate.Latest = cluster.Time(start.ExpectedTime), cluster.Time(start.LatestTime)
		}
	}
}

// countStranded says why the jobs that are left would wait for ever.
func (r *replayer) countStranded() {
	state := r.cluster.State
	explainer := sched.NewExplainer(state, r.cluster.Now, false)
	for job := range state.Jobs() {
		element, _ := state.ElementAt(job.ID(), 0)
		if element.State.Finished() {
			continue
		}
		cause := element.State.String()
		for _, why := range explainer.Reasons(job, cluster.Only(0), element) {
			if len(why.Reasons) > 0 {
				cause = why.Reasons[0].Text
			}
		}
		r.Stranded.Add(cause, fmt.Sprintf("a job of %s in queue %s", job.User, job.Queue))
	}
}
