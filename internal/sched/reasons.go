package sched

import (
	"cmp"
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
	shapes    map[string]*explainedShape
	// The dependency of the terms last asked about, whose spans come one after another.
	terms      *api.Job
	dependency *dependency
}

// NewExplainer returns an Explainer that counts the hosts of each reason and, if asked, names them.
func NewExplainer(view *cluster.State, now cluster.Time, hostNames bool) *Explainer {
	return &Explainer{state: view, now: now, hostNames: hostNames, shapes: make(map[string]*explainedShape)}
}

// Requirement is a job's requirement merged with its queue's, or "" if the configuration has left it meaningless.
func (e *Explainer) Requirement(terms *api.Job) string {
	options, err := compile(e.state, terms, nil)
	if err != nil {
		return ""
	}
	return options[0].plan.Text
}

func because(text string) []*api.Reason { return []*api.Reason{{Text: text}} }

// Waiting is why some elements are pending or suspended.
type Waiting struct {
	Reasons []*api.Reason
	// Eligible says that they lack only resources.
	Eligible bool
	// Cause is what keeps pending elements out of the line. It is InLine if nothing does, and Blockers then says more.
	Cause Cause
}

// Reasons yields the parts of a span of like elements, each with why it waits.
func (e *Explainer) Reasons(job *cluster.Job, span cluster.Span, element cluster.Element) iter.Seq2[cluster.Span, Waiting] {
	return func(yield func(cluster.Span, Waiting) bool) {
		if element.State != api.JobState_PEND {
			yield(span, Waiting{Reasons: e.suspension(element)})
			return
		}
		if e.terms != element.Terms {
			e.terms, e.dependency = element.Terms, dependencyOf(element.Terms, job.Array).judged(e.state)
		}
		for part, verdict := range e.dependency.over(e.state, span, element) {
			why := Waiting{Reasons: because("Job dependency condition not satisfied"), Cause: Dependency}
			if verdict.Holds {
				why = e.pending(job, element)
			} else if verdict.Final {
				why.Reasons, why.Cause = because("Dependency condition invalid or never satisfied"), DeadDependency
			}
			if !yield(part, why) {
				return
			}
		}
	}
}

func (e *Explainer) suspension(element cluster.Element) []*api.Reason {
	switch held := element.State == api.JobState_PSUSP; {
	case held && element.Marks.GetSuspendedBy() == nil && element.Marks.GetPreExecFailures() > 0:
		return because(preExecFailed + ", and the job has reached its retry limit")
	case held && element.Marks.GetSuspendedBy() == nil && element.Marks.GetAutomaticRequeues() > 0:
		return because("The job has reached its requeue limit")
	case held && element.ByAdministrator:
		return because("Job was suspended by LSF admin or root while pending")
	case held:
		return because("Job was suspended by the user while pending")
	case element.State == api.JobState_SSUSP:
		return because(cmp.Or(StillSuspended(e.state, element), element.Marks.GetSuspension()).Sentence())
	case element.State != api.JobState_USUSP:
		return nil
	case element.ByAdministrator:
		return because("The job was suspended by LSF admin or root")
	}
	return because("The job was suspended by user")
}

func (e *Explainer) pending(job *cluster.Job, element cluster.Element) Waiting {
	var cause Cause
	var text string
	switch options, err := compile(e.state, element.Terms, job.AvoidedHosts); {
	case cluster.Time(element.Terms.Spec.BeginTime) > e.now:
		cause, text = BeginTime, "Job has a specified start time"
	case cluster.Time(element.Marks.GetRetryTime()) > e.now && element.Marks.PreExecFailures > 0:
		cause, text = RetryPause, preExecFailed
	case cluster.Time(element.Marks.GetRetryTime()) > e.now:
		cause, text = RetryPause, "Requeued job is waiting for rescheduling"
	case atArrayLimit(job):
		cause, text = ArrayLimit, "The job array has reached its job slot limit"
	case err != nil:
		cause, text = Invalid, "Job's request is not valid in the current configuration ("+err.Error()+")"
	case e.state.GroupIsFull(element.Terms.JobGroup):
		cause, text = GroupLimit, "The specified job group has reached its job limit"
	default:
		f := likeliest(e.state, slices.DeleteFunc(options, func(o option) bool { return o.due(element.Terms) > e.now }))
		return e.blocked(e.fitter(element.Terms, option{f.demand, f.need}))
	}
	return Waiting{Reasons: because(text), Cause: cause}
}

// fitter judges as the scheduler does in the end, when it has come to loans.
func (e *Explainer) fitter(terms *api.Job, o option) *fitter {
	f, consumer := newFitter(e.state, o.demand, o.need, cluster.Now), e.state.Consumer(terms)
	f.setClock(max(f.now, e.now))
	f.own, f.borrowing, f.evicting = e.state.PlanOf(terms), true, f.mayEvict()
	for i := range consumer.Counters {
		f.counters = append(f.counters, &consumer.Counters[i])
	}
	return f
}

func (e *Explainer) blocked(f *fitter) Waiting {
	if why := f.queueObstacle(); f.queue.ClosedBecause != "" {
		return Waiting{Reasons: because(why.sentence() + " (" + f.queue.ClosedBecause + ")")}
	} else if why.kind != noObstacle {
		return Waiting{Reasons: because(why.sentence())}
	}
	if limit, exceeded := f.exceeded(); exceeded {
		return Waiting{Reasons: because(limit.why.sentence())}
	}
	return Waiting{Reasons: e.lacking(f), Eligible: true}
}
