package sched

import (
	"iter"
	"math"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/depend"
)

// dependency is a job's -w, with the verdict on each parent remembered so that a change to one costs one look.
// Whether it is met is never stored: it follows from the parents, and so an array is released in one step.
type dependency struct {
	*depend.Expression
	parents  []*api.Parents
	all      cluster.Span // of the job that depends
	tallies  []tally      // for each condition; an element-wise one makes no use of it
	verdicts []depend.Verdict
}

// tally joins the verdicts on the parents of one condition, all of which must pass.
type tally struct {
	each                     []depend.Verdict
	failing, refuted, proven int
}

func (t *tally) count(v depend.Verdict, n int) {
	switch {
	case v.Holds && v.Final:
		t.proven += n
	case !v.Holds && v.Final:
		t.failing, t.refuted = t.failing+n, t.refuted+n
	case !v.Holds:
		t.failing += n
	}
}

func (t *tally) verdict(parents int) depend.Verdict {
	return depend.Verdict{Holds: t.failing == 0, Final: t.refuted > 0 || t.proven == parents}
}

// dependencyOf returns nil for a job without one.
func dependencyOf(job *api.Job, array cluster.Array) *dependency {
	if job.Spec.Dependency == "" {
		return nil
	}
	// It was read once already, at submission.
	expression, _ := depend.Parse(job.Spec.Dependency)
	return newDependency(expression, job.Parents, array.All())
}

// newDependency has yet to judge any parent.
func newDependency(e *depend.Expression, parents []*api.Parents, all cluster.Span) *dependency {
	d := &dependency{e, parents, all, make([]tally, len(parents)), make([]depend.Verdict, len(parents))}
	for i := range parents {
		t := &d.tallies[i]
		*t, _ = settled(parents[i], 0)
		t.each, t.failing = make([]depend.Verdict, len(parents[i].Jobs)), t.failing+len(parents[i].Jobs)
		d.verdicts[i] = t.verdict(len(t.each))
	}
	return d
}

// settled starts a tally with what history said of a forgotten parent at a position, and returns how far that reaches.
func settled(parents *api.Parents, position cluster.Position) (t tally, reach cluster.Position) {
	// An odd number of bounds at or before the position puts it inside a pair.
	i, _ := slices.BinarySearch(parents.Refuted, uint32(position)+1)
	if i%2 == 1 {
		t.count(depend.Verdict{Final: true}, +1)
	}
	if i == len(parents.Refuted) {
		return t, math.MaxUint32
	}
	return t, cluster.Position(parents.Refuted[i])
}

func judgeElement(c *depend.Condition, element cluster.Element) depend.Verdict {
	var counts cluster.Counts
	counts.Add(element.State, element.Outcome.GetPostExec(), 1)
	return judge(c, &counts, func() bool { return passes(c, element) })
}

// link is one parent's place in one condition.
type link struct{ condition, parent int }

func (d *dependency) links(yield func(link, lsf.JobID) bool) {
	for condition := range d.parents {
		for i, parent := range d.parents[condition].Jobs {
			if !yield(link{condition, i}, lsf.JobID(parent)) {
				return
			}
		}
	}
}

// judged returns the dependency with every parent judged afresh. Nil stays nil.
func (d *dependency) judged(state *cluster.State) *dependency {
	if d != nil {
		for at, parent := range d.links {
			d.note(at, newProbe(state, parent, &d.Conditions[at.condition]).verdict)
		}
	}
	return d
}

// note takes the verdict on one parent, and reports whether that changed the verdict on its condition.
func (d *dependency) note(at link, verdict depend.Verdict) bool {
	t, before := &d.tallies[at.condition], d.verdicts[at.condition]
	t.count(t.each[at.parent], -1)
	t.count(verdict, +1)
	t.each[at.parent], d.verdicts[at.condition] = verdict, t.verdict(len(t.each))
	return d.verdicts[at.condition] != before
}

// over yields the verdicts on a span of elements that are alike.
func (d *dependency) over(state *cluster.State, span cluster.Span, element cluster.Element) iter.Seq2[cluster.Span, depend.Verdict] {
	return func(yield func(cluster.Span, depend.Verdict) bool) {
		if d == nil || element.HasRun {
			yield(span, depend.Verdict{Holds: true, Final: true})
			return
		}
		for span.Len() > 0 {
			part := cluster.Span{From: span.From, To: min(span.To, d.pair(state, span.From))}
			if !yield(part, d.Evaluate(d.verdicts)) {
				return
			}
			span.From = part.To
		}
	}
}

// pair judges the element-wise conditions at a position, and returns how far their verdicts reach.
func (d *dependency) pair(state *cluster.State, position cluster.Position) cluster.Position {
	reach := d.all.To
	for i := range d.Conditions {
		c := &d.Conditions[i]
		if !c.Job.ElementWise {
			continue
		}
		t, end := settled(d.parents[i], position)
		reach = min(reach, end)
		for _, parent := range d.parents[i].Jobs {
			verdict := depend.Verdict{Final: true}
			if element, end := state.ElementAt(lsf.JobID(parent), position); end > position {
				verdict, reach = judgeElement(c, element), min(reach, end)
			}
			t.count(verdict, +1)
		}
		d.verdicts[i] = t.verdict(len(d.parents[i].Jobs))
	}
	return reach
}

// passes is the part of a condition that states do not decide.
func passes(c *depend.Condition, element cluster.Element) bool {
	if c.Kind == depend.External {
		posts := element.Marks.GetPosts()
		return len(posts) > 0 && posts[0].Index == 0 && firstWord(posts[0].Text) == firstWord(c.Status)
	}
	return c.Test == nil || element.Outcome != nil && element.Outcome.ExitCode != nil && c.Test.Holds(int64(*element.Outcome.ExitCode))
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	return word
}

// judge decides a condition from its elements' states. A condition on states is one on the count being all of them.
func judge(c *depend.Condition, counts *cluster.Counts, allPass func() bool) depend.Verdict {
	n, least, most := countFor(c.Kind, counts)
	if c.Kind.Counts() && c.Test != nil {
		some, all := c.Test.Over(int64(least), int64(most))
		return depend.Verdict{Holds: c.Test.Holds(int64(n)), Final: all || !some}
	}
	total := counts.Total()
	return depend.Verdict{
		Holds: n == total && (c.Kind != depend.Exit && c.Kind != depend.External || allPass()),
		Final: least == total || most < total,
	}
}

// countFor is the number of elements that a condition looks for, and the bounds that it will stay within unless
// somebody requeues a finished job.
func countFor(kind depend.Kind, counts *cluster.Counts) (n, least, most int) {
	done, exit, unfinished := counts[api.JobState_DONE], counts[api.JobState_EXIT], counts.Total()-counts.Finished()
	switch kind {
	case depend.Done, depend.NumDone:
		return done, done, done + unfinished
	case depend.Exit, depend.NumExit:
		return exit, exit, exit + unfinished
	case depend.Ended, depend.NumEnded:
		return done + exit, done + exit, counts.Total()
	case depend.Started:
		return counts.Started() + done + exit, done + exit, counts.Total()
	case depend.PostDone:
		n = done + exit - counts.PostRunning() - counts.PostFailed()
		return n, n, counts.Total() - counts.PostFailed()
	case depend.PostErr:
		return counts.PostFailed(), counts.PostFailed(), counts.PostFailed() + counts.PostRunning() + unfinished
	case depend.External:
		return counts.Total(), 0, counts.Total()
	case depend.NumHold:
		n = counts[api.JobState_PSUSP]
	case depend.NumPend:
		n = counts[api.JobState_PEND]
	case depend.NumRun:
		n = counts[api.JobState_RUN]
	case depend.NumStart:
		n = counts.Started()
	}
	return n, 0, unfinished
}
