package sched

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// Application is a submission, with who made it, where and when.
type Application struct {
	Spec *api.JobSpec
	User config.Person
	Host string
	Time cluster.Time
}

// Admission is an accepted submission.
type Admission struct {
	Job      *api.Job
	Warnings []string
	fitter   *fitter
}

// Admit chooses a queue for a submission and settles its limits, or refuses it with an *lsf.Refusal.
func Admit(state *cluster.State, a Application) (*Admission, error) {
	base, err := draft(state, a)
	if err != nil {
		return nil, err
	}
	names := a.Spec.Queues
	if len(names) == 0 {
		names = state.Config.Params.DefaultQueues
	}
	var refusals []queueRefusal
	var unrunnable *Admission
	for _, name := range names {
		admission, err := admitTo(state, name, *base, a.User)
		if err == nil {
			if err = admission.fitter.neverRuns(); err == nil {
				return admission, nil
			}
			if unrunnable == nil && toleratesUnrunnable(state.Config, a.Spec) {
				unrunnable, admission.Warnings = admission, asWarning(err)
			}
		}
		refusals = append(refusals, queueRefusal{name, asRefusal(err)})
	}
	if unrunnable != nil {
		return unrunnable, nil
	}
	return nil, joinRefusals(refusals)
}

func toleratesUnrunnable(c *config.Config, spec *api.JobSpec) bool {
	return spec.Hold || c.Params.DynamicHosts || c.Params.WarnIfUnrunnable
}

func asRefusal(err error) *lsf.Refusal {
	if refusal, ok := errors.AsType[*lsf.Refusal](err); ok {
		return refusal
	}
	return lsf.Refuse(err.Error())
}

func asWarning(err error) []string {
	return append([]string{"Warning: no host that the cluster has now can run this job."}, asRefusal(err).Details...)
}

type queueRefusal struct {
	queue string
	*lsf.Refusal
}

// joinRefusals leads with the queue that came nearest to taking the job, and says what each of the others had against it.
func joinRefusals(refusals []queueRefusal) error {
	if len(refusals) == 0 {
		return lsf.Refuse("No such queue", "The cluster has no default queue, so name one with -q.")
	}
	lead := refusals[max(0, slices.IndexFunc(refusals, func(r queueRefusal) bool { return r.Message == neverRunsMessage }))]
	joined := lsf.Refuse(lead.Message, lead.Details...)
	for _, r := range refusals {
		switch {
		case r.Message == lead.Message && slices.Equal(r.Details, lead.Details):
		case r.Message == neverRunsMessage:
			joined.Details = append(joined.Details, fmt.Sprintf("Nor can the hosts of queue <%s> run it.", r.queue))
		default:
			line := fmt.Sprintf("Queue <%s>: %s. %s", r.queue, r.Message, strings.Join(r.Details, " "))
			joined.Details = append(joined.Details, strings.TrimSpace(line))
		}
	}
	return joined
}

// draft settles what does not depend on the queue.
func draft(state *cluster.State, a Application) (*api.Job, error) {
	c, spec := state.Config, a.Spec
	indices, err := api.ToIndexList(spec.Array)
	if err != nil {
		return nil, err
	}
	if n := len(indices); n > 0 && indices[n-1].End > c.Params.MaxArrayIndex {
		return nil, lsf.Refuse("Job array index too large",
			fmt.Sprintf("Index %d is above %d, this cluster's MAX_JOB_ARRAY_SIZE.", indices[n-1].End, c.Params.MaxArrayIndex))
	}
	if slices.Equal(spec.Hosts, []string{"others"}) {
		return nil, lsf.Refuse("others: Bad host name, host group name or cluster name",
			`"others" is the hosts that -m does not name, so it cannot stand alone.`)
	}
	spec.Array = api.FromIndexList(indices)
	job := &api.Job{
		Id: uint64(state.NextJobID()), User: a.User.Name, UnixGroups: a.User.Groups, FromHost: a.Host,
		SubmitTime: int64(a.Time), Spec: spec, Project: cmp.Or(spec.Project, c.Params.DefaultProject),
		SizeUnitBytes: int64(c.Setting().MemoryUnit),
	}
	if host, found := state.HostNamed(a.Host); found {
		job.FromType, job.FromModel = host.Profile.Type, host.Profile.Model
	}
	if spec.Dependency != "" {
		_, job.Parents, err = resolveParents(state, job.User, spec.Dependency, cluster.NewArray(indices))
	}
	return job, err
}

// admitTo applies one queue's rules to a copy of the draft.
func admitTo(state *cluster.State, name string, job api.Job, user config.Person) (*Admission, error) {
	queue, found := state.Config.Queue(name)
	if !found {
		return nil, NoSuchQueue(name)
	}
	job.Queue, job.Rerunnable = queue.Name, queue.Rerunnable
	if job.Spec.Rerunnable != nil {
		job.Rerunnable = *job.Spec.Rerunnable
	}
	q := queueRules{state, queue, &job}
	if err := cmp.Or(q.access(user), q.tasks(), q.runLimit(), q.memoryLimit(), q.reservationCeiling()); err != nil {
		return nil, err
	}
	d, need, err := compile(state.Config, &job, nil)
	if err != nil {
		return nil, err
	}
	f := newFitter(state, d, need, cluster.Ever)
	if d.asked != nil && !d.asked.Meets(queue.Hosts) {
		return nil, lsf.Refuse("Host or host group is not used by the queue",
			fmt.Sprintf("Queue <%s> has the hosts: %s.", queue.Name, cmp.Or(strings.Join(queue.HostWords, " "), "all")))
	}
	return &Admission{Job: &job, fitter: f}, nil
}
