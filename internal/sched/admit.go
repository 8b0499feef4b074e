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
	Past Past
	// ByAdministrator lifts MAX_USER_PRIORITY.
	ByAdministrator bool
}

// Admission is an accepted submission.
type Admission struct {
	Job      *api.Job
	Warnings []string
	fitter   *fitter
}

// Admit chooses a queue for a submission and settles its limits, or refuses it with an *lsf.Refusal.
func Admit(state *cluster.State, a Application) (*Admission, error) {
	job := &api.Job{
		Id: uint64(state.NextJobID()), User: a.User.Name, UnixGroups: a.User.Groups, FromHost: a.Host,
		SubmitTime: int64(a.Time), Spec: a.Spec, SizeUnitBytes: int64(state.Config.Setting().MemoryUnit),
	}
	if host, found := state.HostNamed(a.Host); found {
		job.FromType, job.FromModel = host.Profile.Type, host.Profile.Model
	}
	indices, err := arrayIndices(state.Config, a.Spec)
	if err != nil {
		return nil, err
	}
	if a.Spec.Array = api.FromIndexList(indices); a.Spec.Dependency != "" {
		if _, job.Parents, err = resolveParents(state, a.Past, job.User, a.Spec.Dependency, cluster.NewArray(indices)); err != nil {
			return nil, err
		}
	}
	return applicant{state: state, job: job, privileged: a.ByAdministrator, tolerant: a.Spec.Hold}.admit(a.Spec.Queues)
}

// Amendment is a change to the terms of some of a job's elements.
type Amendment struct {
	Array cluster.Array
	Old   *api.Job
	Spec  *api.JobSpec
	// ByAdministrator lifts the queue's USERS and MAX_USER_PRIORITY.
	ByAdministrator bool
	Started         bool
	Past            Past
}

// Amend judges new terms as Admit does. The job stays in its queue unless the spec's list has changed.
func Amend(state *cluster.State, a Amendment) (*Admission, error) {
	job, old := new(*a.Old), a.Old.Spec
	if job.Spec = a.Spec; a.Spec.Dependency == "" {
		job.Parents = nil
	} else if a.Spec.Dependency != old.Dependency {
		var err error
		if _, job.Parents, err = resolveParents(state, a.Past, job.User, a.Spec.Dependency, a.Array); err != nil {
			return nil, err
		}
	}
	if a.Array == nil && slices.ContainsFunc(job.Parents, func(parents *api.Parents) bool { return slices.Contains(parents.Jobs, job.Id) }) {
		return nil, lsf.Refuse("Dependency condition invalid or never satisfied", "A job cannot depend on itself.")
	}
	if !slices.Equal(a.Spec.Requirements, old.Requirements) {
		job.SizeUnitBytes = int64(state.Config.Setting().MemoryUnit)
	}
	queues := a.Spec.Queues
	if slices.Equal(queues, old.Queues) && (len(queues) != 1 || a.Spec.QueuesAreDefaults) {
		queues = []string{job.Queue}
	}
	return applicant{state, job, a.Old, a.ByAdministrator, a.Started || old.Hold, a.Started}.admit(queues)
}

// applicant is a job that seeks a queue.
type applicant struct {
	state      *cluster.State
	job        *api.Job
	old        *api.Job // nil at submission
	privileged bool
	// tolerant makes it a warning that no host could run the job.
	tolerant bool
	started  bool
}

func (a applicant) admit(names []string) (*Admission, error) {
	c := a.state.Config
	if err := a.settle(); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = c.Params.DefaultQueues
	}
	var refusals []queueRefusal
	var unrunnable *Admission
	for _, name := range names {
		admission, err := a.admitTo(name)
		if err == nil {
			if err = admission.fitter.neverRuns(); err == nil {
				admission.Warnings = slices.Concat(admission.fitter.memoryWarning(admission.Job), admission.fitter.limitWarning(admission.Job),
					a.maintenanceWarning(admission))
				return admission, nil
			}
			if unrunnable == nil && (a.tolerant || c.Params.DynamicHosts || c.Params.WarnIfUnrunnable) {
				unrunnable, admission.Warnings = admission, asWarning(err)
			}
		}
		refusals = append(refusals, queueRefusal{name, asRefusal(err)})
	}
	if unrunnable != nil {
		return unrunnable, nil
	}
	refusal := joinRefusals(refusals)
	if others := a.willing(names); len(others) > 0 {
		refusal.Details = append(refusal.Details, "These queues would take it: "+strings.Join(others, " ")+".")
	}
	return nil, refusal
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
func joinRefusals(refusals []queueRefusal) *lsf.Refusal {
	if len(refusals) == 0 {
		return lsf.Refuse("No such queue", "The cluster has no default queue, so name one with -q.")
	}
	lead := refusals[max(0, slices.IndexFunc(refusals, func(r queueRefusal) bool { return r.Message == neverRunsMessage }))]
	joined := lsf.Refuse(lead.Message, slices.Clone(lead.Details)...)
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

// admitTo applies one queue's rules to a copy of the job.
func (a applicant) admitTo(name string) (*Admission, error) {
	queue, found := a.state.Config.Queue(name)
	if !found {
		return nil, NoSuchQueue(name)
	}
	profile, err := ProfileOf(a.state.Config, a.job)
	if err != nil {
		return nil, err
	}
	a.job = new(*a.job)
	a.job.Queue, a.job.Rerunnable = queue.Name, *cmp.Or(a.job.Spec.Rerunnable, profile.Rerunnable, &queue.Rerunnable)
	a.job.Rerunnable = a.job.Rerunnable && a.job.Spec.Interaction == nil
	q := queueRules{a, queue, profile}
	if err := cmp.Or(q.access(), q.share(), q.serviceClass(), q.tasks(), q.limits(), q.reservationCeiling(), q.fitsBooking()); err != nil {
		return nil, err
	}
	options, err := compile(a.state, a.job, nil)
	if err != nil {
		return nil, err
	}
	if err := q.exclusiveUnits(options); err != nil {
		return nil, err
	}
	if asked := options[0].asked; asked != nil && !asked.Meets(queue.Hosts) {
		return nil, NotInQueue(queue)
	}
	return &Admission{Job: a.job, fitter: likeliest(a.state, options)}, nil
}

// NotInQueue is the refusal of hosts that a queue does not have.
func NotInQueue(queue *config.Queue) error {
	return lsf.Refuse("Host or host group is not used by the queue",
		fmt.Sprintf("Queue <%s> has the hosts: %s.", queue.Name, cmp.Or(strings.Join(queue.HostWords, " "), "all")))
}

// willing names the other queues that would take a job.
func (a applicant) willing(tried []string) []string {
	const most = 5
	var names []string
	for _, queue := range a.state.Config.Queues {
		if slices.Contains(tried, queue.Name) || len(names) == most {
			continue
		}
		if admission, err := a.admitTo(queue.Name); err == nil && admission.fitter.fitsSomewhere() {
			names = append(names, queue.Name)
		}
	}
	return names
}
