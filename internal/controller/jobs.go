package controller

import (
	"fmt"
	"slices"
	"sync"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
	"basalt/internal/sim"
)

// listingPartBytes is about how much of a listing is held before it is sent.
const listingPartBytes = 32 << 10

// listing streams the answer to a JobQuery.
type listing struct {
	*api.JobQuery
	call      *call
	filter    *filter
	now       cluster.Time
	explainer *sched.Explainer
	forecast  func() *sim.Forecast

	part      *api.Response
	bytes     int
	described *cluster.Job // the last job to have had a record
	broken    error
}

func (c *call) listJobs(view *cluster.State, query *api.JobQuery) (*api.Response, error) {
	defaultUser := c.Caller.User
	if len(query.Jobs) > 0 {
		defaultUser = ""
	}
	f, err := c.newFilter(view, query.Filter, defaultUser)
	if err != nil {
		return nil, err
	}
	l := &listing{JobQuery: query, call: c, filter: f, now: now(), part: new(api.Response)}
	l.explainer = sched.NewExplainer(view, l.now, query.Details)
	l.forecast = sync.OnceValue(func() *sim.Forecast { return c.forecast(view, query.Estimates) })
	if len(query.Jobs) > 0 {
		l.addNamed(view)
	} else {
		l.addMatching(view)
	}
	return l.part, l.broken
}

// listingOrder is LSF's: what runs, what waits, what has ended.
func listingOrder() [3][]api.JobState {
	return [...][]api.JobState{startedStates, waitingStates, finishedStates}
}

func (l *listing) addNamed(view *cluster.State) {
	for _, ref := range l.Jobs {
		switch job, spans, found := find(view, ref); {
		case !found:
			l.addPast(ref)
		case (l.Script || l.Environment || l.Attachments) && !l.call.mayControl(view, job):
			l.broken = lsf.Refuse(fmt.Sprintf("Job <%d>: %s", job.Id, lsf.PermissionDenied))
		case !l.filter.takesJob(job):
		case l.ArraySummary:
			l.addSummary(job)
		default:
			for _, states := range listingOrder() {
				l.addElements(job, spans, states)
			}
		}
	}
}

func (l *listing) addMatching(view *cluster.State) {
	if l.ArraySummary {
		for job := range view.Jobs() {
			if l.filter.takesJob(job) {
				l.addSummary(job)
			}
		}
		return
	}
	for _, states := range listingOrder() {
		if !slices.ContainsFunc(states, l.filter.takesState) {
			continue
		}
		jobs := l.filter.jobs(states)
		if states[0].Waiting() {
			jobs = sched.InDispatchOrder(view, jobs)
		}
		for job := range jobs {
			if l.addElements(job, job.Array.Select(l.filter.indices), states); l.broken != nil {
				return
			}
		}
	}
}

func (l *listing) addSummary(job *cluster.Job) {
	if job.Array != nil && l.filter.takesTerms(job.Job) && (len(l.filter.States) == 0 || job.Counts.Any(l.filter.States)) {
		l.record(job, job.Job).Counts = countsRecord(&job.Counts)
	}
}

func (l *listing) addElements(job *cluster.Job, spans []cluster.Span, states []api.JobState) {
	if !job.Counts.Any(states) {
		return
	}
	for span, element := range l.filter.elements(job, spans) {
		switch {
		case l.broken != nil:
			return
		case !slices.Contains(states, element.State):
		case l.Reasons:
			for part, why := range l.explainer.Reasons(job, span, element) {
				l.addSpan(job, part, element, why)
			}
		default:
			l.addSpan(job, span, element, sched.Waiting{})
		}
	}
}

func (l *listing) addSpan(job *cluster.Job, span cluster.Span, element cluster.Element, why sched.Waiting) {
	like := api.ElementRecord{
		State: element.State, Run: element.Run, Outcome: element.Outcome, Reasons: why.Reasons, Eligible: why.Eligible, Marks: l.visible(job, element.Marks),
		SuspendedMillis: element.Suspended(l.now).Milliseconds(),
	}
	if element.State.Started() {
		run, _ := l.filter.state.Run(element.Run.Shares[0].Host, cluster.RunID(element.Run.Id))
		like.Usage, like.Whereabouts = run.Progress.GetUsage(), run.Progress.GetWhereabouts()
	}
	if l.Details {
		describePolicies(l.filter.state, element, &like)
	}
	for part, start := range l.starts(job, span, element) {
		like.EstimatedStartTime = int64(start)
		l.addLike(job, part, element.Terms, like)
	}
}

func (l *listing) addLike(job *cluster.Job, span cluster.Span, terms *api.Job, like api.ElementRecord) {
	if job.Array == nil {
		l.add(job, terms, &like)
	}
	for indices := range job.Array.Indices(span) {
		record := like
		record.Indices = api.FromIndexRange(indices)
		l.add(job, terms, &record)
	}
}

func (l *listing) add(job *cluster.Job, terms *api.Job, element *api.ElementRecord) {
	record := l.record(job, terms)
	record.Elements = append(record.Elements, element)
	l.bytes += element.SizeVT()
}

// sendIfFull starts a new part if need be.
func (l *listing) sendIfFull() {
	if l.bytes >= listingPartBytes && l.broken == nil {
		l.broken = l.call.sendPart(l.part)
		l.part, l.bytes = new(api.Response), 0
	}
}

// record returns the record of one of a job's revisions in the current part.
func (l *listing) record(job *cluster.Job, terms *api.Job) *api.JobRecord {
	l.sendIfFull()
	if n := len(l.part.Jobs); n > 0 && l.part.Jobs[n-1].Job == terms {
		return l.part.Jobs[n-1]
	}
	state := l.filter.state
	record := &api.JobRecord{Job: terms, Command: terms.Spec.Command}
	if record.Command == "" {
		record.Command = l.call.command(state, job)
	}
	if l.Details {
		record.CombinedRequirement = l.explainer.Requirement(terms)
	}
	if l.described != job {
		l.described = job
		l.describe(record, job)
	}
	// One large job's description does not fill a part, or it would be sent again for each element.
	l.part.Jobs, l.bytes = append(l.part.Jobs, record), l.bytes+min(record.SizeVT(), listingPartBytes/16)+len(record.Script)
	return record
}

func countsRecord(c *cluster.Counts) *api.Counts {
	n := func(state api.JobState) uint64 { return uint64(c[state]) }
	return &api.Counts{
		Pend: n(api.JobState_PEND), Psusp: n(api.JobState_PSUSP), Run: n(api.JobState_RUN),
		Ususp: n(api.JobState_USUSP), Ssusp: n(api.JobState_SSUSP), Done: n(api.JobState_DONE), Exit: n(api.JobState_EXIT),
	}
}
