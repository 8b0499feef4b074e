package sched

import (
	"fmt"
	"iter"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
)

// Explainer says why jobs wait. It reads a view, so its answers hold up no turn and cannot be out of date.
type Explainer struct {
	state     *cluster.State
	now       cluster.Time
	hostNames bool
	classes   map[string]*explainedClass
	// The dependency of the terms last asked about, whose spans come one after another.
	terms      *api.Job
	dependency *dependency
}

// explainedClass is the reasons found so far for one class.
type explainedClass struct {
	// freeMemory is that of each host with room, in order.
	// Needs that fall between the same two have the same reasons.
	freeMemory []cluster.Amount
	reasons    map[memoryNeed][]*api.Reason
}

func (c *explainedClass) roundUp(amount cluster.Amount) cluster.Amount {
	if i, _ := slices.BinarySearch(c.freeMemory, amount); amount > 0 {
		return c.freeMemory[i]
	}
	return 0
}

// NewExplainer returns an Explainer that counts the hosts of each reason and, if asked, names them.
func NewExplainer(view *cluster.State, now cluster.Time, hostNames bool) *Explainer {
	return &Explainer{state: view, now: now, hostNames: hostNames, classes: make(map[string]*explainedClass)}
}

// Requirement is a job's requirement merged with its queue's, or "" if the configuration has left it meaningless.
func (e *Explainer) Requirement(terms *api.Job) string {
	d, _, err := compile(e.state, terms, nil)
	if err != nil {
		return ""
	}
	return d.plan.Text
}

func because(text string) []*api.Reason { return []*api.Reason{{Text: text}} }

// Waiting is why some elements are pending or suspended.
type Waiting struct {
	Reasons []*api.Reason
	// Eligible says that they lack only resources.
	Eligible bool
}

// Reasons yields the parts of a span of like elements, each with why it waits.
func (e *Explainer) Reasons(job *cluster.Job, span cluster.Span, element cluster.Element) iter.Seq2[cluster.Span, Waiting] {
	return func(yield func(cluster.Span, Waiting) bool) {
		if element.State != api.JobState_PEND {
			yield(span, Waiting{Reasons: suspension(element)})
			return
		}
		if e.terms != element.Terms {
			e.terms, e.dependency = element.Terms, dependencyOf(element.Terms, job.Array).judged(e.state)
		}
		for part, verdict := range e.dependency.over(e.state, span, element) {
			why := Waiting{Reasons: because("Job dependency condition not satisfied")}
			if verdict.Holds {
				why = e.pending(job, element)
			} else if verdict.Final {
				why.Reasons = because("Dependency condition invalid or never satisfied")
			}
			if !yield(part, why) {
				return
			}
		}
	}
}

func suspension(element cluster.Element) []*api.Reason {
	switch held := element.State == api.JobState_PSUSP; {
	case held && element.Marks.GetSuspendedBy() == nil && element.Marks.GetPreExecFailures() > 0:
		return because(preExecFailed + ", and the job has reached its retry limit")
	case held && element.Marks.GetSuspendedBy() == nil && element.Marks.GetAutomaticRequeues() > 0:
		return because("The job has reached its requeue limit")
	case held && element.ByAdministrator:
		return because("Job was suspended by LSF admin or root while pending")
	case held:
		return because("Job was suspended by the user while pending")
	case element.State != api.JobState_USUSP:
		return nil
	case element.ByAdministrator:
		return because("The job was suspended by LSF admin or root")
	}
	return because("The job was suspended by user")
}

func (e *Explainer) pending(job *cluster.Job, element cluster.Element) Waiting {
	var text string
	switch d, need, err := compile(e.state, element.Terms, job.AvoidedHosts); {
	case cluster.Time(element.Terms.Spec.BeginTime) > e.now:
		text = "Job has a specified start time"
	case cluster.Time(element.Marks.GetRetryTime()) > e.now && element.Marks.PreExecFailures > 0:
		text = preExecFailed
	case cluster.Time(element.Marks.GetRetryTime()) > e.now:
		text = "Requeued job is waiting for rescheduling"
	case atArrayLimit(job):
		text = "The job array has reached its job slot limit"
	case err != nil:
		text = "Job's request is not valid in the current configuration (" + err.Error() + ")"
	case d.queue.ClosedBecause != "":
		text = "The queue is inactivated by the administrator (" + d.queue.ClosedBecause + ")"
	case inactive(e.state, d.queue):
		text = "The queue is inactivated by the administrator"
	case e.state.GroupIsFull(d.group):
		text = "The specified job group has reached its job limit"
	default:
		return Waiting{e.lacking(d, need), true}
	}
	return Waiting{Reasons: because(text)}
}

// lacking says what resources a job waits for.
func (e *Explainer) lacking(d *demand, need memoryNeed) []*api.Reason {
	class := e.class(d)
	if d.memoryIsPerHost() {
		need = memoryNeed{class.roundUp(need.floor), class.roundUp(need.reserve)}
	}
	if class.reasons[need] == nil {
		class.reasons[need] = e.placement(newFitter(e.state, d, need, cluster.Now))
	}
	return class.reasons[need]
}

func (e *Explainer) class(d *demand) *explainedClass {
	key := d.classKey()
	if e.classes[key] == nil {
		f := newFitter(e.state, d, memoryNeed{}, cluster.Now)
		free := []cluster.Amount{cluster.MaxAmount}
		for host := range f.able {
			free = append(free, f.on(host).Available(f.memory().Resource))
		}
		slices.Sort(free)
		e.classes[key] = &explainedClass{free, make(map[memoryNeed][]*api.Reason)}
	}
	return e.classes[key]
}

// placement gives the reasons that concern the job as a whole, then those of each host.
func (e *Explainer) placement(f *fitter) []*api.Reason {
	var overall, byHost []*api.Reason
	var open []*cluster.Host
	var slots int
	for host := range e.state.Hosts() {
		switch room, why := f.judge(host); why.kind {
		case notAServer:
		case noObstacle:
			open, slots = append(open, host), slots+room
		case shortOfPool:
			overall, _ = withReason(overall, why.sentence())
		default:
			byHost = e.withHost(byHost, why.sentence(), host, why.kind >= unavailable || f.staticObstacle(host) == noObstacle)
		}
	}
	if f.place(open) != nil {
		return because("New job is waiting for scheduling")
	}
	for _, host := range open {
		byHost = e.withHost(byHost, f.shortfall(host, slots), host, true)
	}
	if text := f.poolShortfall(open); text != "" {
		return append(because(text), slices.DeleteFunc(byHost, isShortfall)...)
	}
	if len(overall)+len(byHost) == 0 {
		return because("The cluster has no host that runs jobs")
	}
	return append(overall, byHost...)
}

// judge puts a host's silence before its resources, which are not known until it speaks.
func (f *fitter) judge(host *cluster.Host) (int, obstacle) {
	kind := f.staticObstacle(host)
	if host.Facts == nil && f.listObstacle(host) == noObstacle {
		kind = unavailable
	}
	if kind != noObstacle {
		return 0, obstacle{kind: kind}
	}
	return f.room(host)
}

const (
	preExecFailed = "The job's pre-exec command exited with non-zero status"
	tooFewSlots   = "Not enough job slot(s)"
	tooSmall      = "Not enough processors to meet the job's spanning requirement"
	tooFewAlike   = "Not enough hosts to meet the job's spanning requirement"
)

func isShortfall(reason *api.Reason) bool {
	return reason.Text == tooFewSlots || reason.Text == tooSmall || reason.Text == tooFewAlike
}

// shortfall is what is wrong with a host that has room for some tasks, of all the room that there is.
func (f *fitter) shortfall(host *cluster.Host, allRoom int) string {
	room, _ := f.room(host)
	free, _ := f.freeSlots(host)
	for usage := range f.usages {
		limits := room < free && f.tasksWithin(f.on(host).Available(usage.Resource), usage, host) == room
		if limits && host.Profile.Pools[usage.Resource.ID] == nil {
			return obstacle{shortOfResource, usage.Resource}.sentence()
		}
	}
	switch span := f.plan.Span; {
	case room < min(max(f.tile(host), span.Block), f.minTasks) || span.MaxHosts > 0 && room*span.MaxHosts < f.minTasks:
		return tooSmall
	case allRoom < f.minTasks:
		return tooFewSlots
	}
	return tooFewAlike
}

// poolShortfall names a shared resource without which the job would fit.
func (f *fitter) poolShortfall(open []*cluster.Host) string {
	for i, usage := range f.usage {
		without := *f.demand
		without.usage = slices.Delete(slices.Clone(f.usage), i, i+1)
		pooled := slices.ContainsFunc(open, func(host *cluster.Host) bool { return host.Profile.Pools[usage.Resource.ID] != nil })
		if pooled && newFitter(f.values.State, &without, f.need, cluster.Now).place(open) != nil {
			return obstacle{shortOfPool, usage.Resource}.sentence()
		}
	}
	return ""
}

func withReason(reasons []*api.Reason, text string) ([]*api.Reason, *api.Reason) {
	if i := slices.IndexFunc(reasons, func(r *api.Reason) bool { return r.Text == text }); i >= 0 {
		return reasons, reasons[i]
	}
	reason := &api.Reason{Text: text}
	return append(reasons, reason), reason
}

func (e *Explainer) withHost(reasons []*api.Reason, text string, host *cluster.Host, candidate bool) []*api.Reason {
	reasons, reason := withReason(reasons, text)
	reason.HostCount, reason.Candidates = reason.HostCount+1, reason.Candidates || candidate
	if e.hostNames {
		reason.Hosts = append(reason.Hosts, host.Name)
	}
	return reasons
}

func (o obstacle) sentence() string {
	switch o.kind {
	case shortOfResource:
		return fmt.Sprintf("Job requirements for reserving resource (%s) not satisfied", o.resource.Name)
	case shortOfPool:
		return fmt.Sprintf("Job's requirements for reserving resource (%s) not satisfied", o.resource.Name)
	}
	return [...]string{
		notInQueue:       "Not usable to the queue",
		notRequested:     "Not specified in job submission",
		lacksDirectory:   "The job has failed on the host, or cannot enter its working directory there",
		failsJobTerm:     "Job's resource requirements not satisfied",
		failsQueueTerm:   "Queue's resource requirements not satisfied",
		notLocalType:     "Not the same type as the submission host",
		keptForResource:  "Job does not select the host's exclusive resource",
		unavailable:      "Load information unavailable",
		closed:           "Closed by LSF administrator",
		runsExclusiveJob: "Running an exclusive job",
		full:             "Job slot limit reached",
		notEmpty:         "Job's requirement for exclusive execution not satisfied",
	}[o.kind]
}
