package sched

import (
	"fmt"
	"sort"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/depend"
)

// probe is one question about one parent. However many jobs ask it, a change to the parent costs one look at the
// elements that changed, and the jobs hear of it only if the answer does.
type probe struct {
	parent    lsf.JobID
	condition *depend.Condition
	spans     []cluster.Span
	verdict   depend.Verdict
	askers    map[asker]struct{}

	// For a question about some of the elements, their states as last counted.
	counted cluster.SpanMap[phase]
	counts  cluster.Counts
}

type phase struct {
	state api.JobState
	post  api.PostExec
}

type asker struct {
	job *lane
	link
}

// question is equal for conditions that always have the same verdict on a parent.
func question(c *depend.Condition) string {
	return fmt.Sprint(c.Kind, c.Test, c.Job.ElementWise, c.Job.Indices, c.Status)
}

// newProbe judges the parent as it is now. One that has been forgotten can meet no condition.
func newProbe(state *cluster.State, parent lsf.JobID, c *depend.Condition) *probe {
	p := &probe{parent: parent, condition: c, verdict: depend.Verdict{Final: true}}
	if job, found := state.Job(parent); found && !c.Job.ElementWise {
		if p.spans = job.Array.Select(c.Job.Indices); len(c.Job.Indices) > 0 {
			p.counted = cluster.NewSpanMap[phase]()
		}
		p.update(state, job, job.Array.All())
	}
	return p
}

// update follows a change to the parent, and reports whether the verdict has changed.
func (p *probe) update(state *cluster.State, job *cluster.Job, changed cluster.Span) bool {
	if len(p.condition.Job.Indices) > 0 {
		p.recount(state, changed)
	} else {
		p.counts = job.Counts
	}
	before := p.verdict
	p.verdict = judge(p.condition, &p.counts, func() bool { return p.allPass(state) })
	return p.verdict != before
}

func (p *probe) recount(state *cluster.State, changed cluster.Span) {
	first := sort.Search(len(p.spans), func(i int) bool { return p.spans[i].To > changed.From })
	for _, span := range p.spans[first:] {
		if span.From >= changed.To {
			return
		}
		span = cluster.Span{From: max(span.From, changed.From), To: min(span.To, changed.To)}
		for part, was := range p.counted.Within(p.parent, span) {
			p.counts.Add(was.state, was.post, -part.Len())
		}
		for part, element := range state.Elements(p.parent, span) {
			is := phase{element.State, element.Outcome.GetPostExec()}
			p.counts.Add(is.state, is.post, part.Len())
			p.counted.Set(p.parent, part, is)
		}
	}
}

func (p *probe) allPass(state *cluster.State) bool {
	for _, span := range p.spans {
		for _, element := range state.Elements(p.parent, span) {
			if !passes(p.condition, element) {
				return false
			}
		}
	}
	return true
}

// watchParents gives a waiting job the present verdicts, and signs it up for later ones.
func (s *Scheduler) watchParents(w *lane) {
	for at, parent := range w.dependency.links {
		c := &w.dependency.Conditions[at.condition]
		if s.probes[parent] == nil {
			s.probes[parent] = make(map[string]*probe)
		}
		p := s.probes[parent][question(c)]
		if p == nil {
			p = newProbe(s.state, parent, c)
			p.askers, s.probes[parent][question(c)] = make(map[asker]struct{}), p
		}
		p.askers[asker{w, at}] = struct{}{}
		w.dependency.note(at, p.verdict)
	}
}

func (s *Scheduler) leaveParents(w *lane) {
	for at, parent := range w.dependency.links {
		key, probes := question(&w.dependency.Conditions[at.condition]), s.probes[parent]
		if delete(probes[key].askers, asker{w, at}); len(probes[key].askers) == 0 {
			delete(probes, key)
		}
		if len(probes) == 0 {
			delete(s.probes, parent)
		}
	}
}

// appendDependants adds the elements whose dependency a change to a parent may have decided.
func (s *Scheduler) appendDependants(stale []cluster.ElementChange, change cluster.ElementChange) []cluster.ElementChange {
	job, found := s.state.Job(change.Job)
	for _, p := range s.probes[change.Job] {
		paired := p.condition.Job.ElementWise
		if !found || !paired && !p.update(s.state, job, change.Span) {
			continue
		}
		for a := range p.askers {
			if paired {
				stale = append(stale, cluster.ElementChange{Job: lsf.JobID(a.job.terms.Id), Span: change.Span})
			} else if a.job.dependency.note(a.link, p.verdict) {
				stale = append(stale, cluster.ElementChange{Job: lsf.JobID(a.job.terms.Id), Span: a.job.dependency.all})
			}
		}
	}
	return stale
}
