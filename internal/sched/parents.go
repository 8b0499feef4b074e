package sched

import (
	"fmt"
	"slices"
	"strconv"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/depend"
)

// resolveParents reads a user's dependency and finds the jobs that it names. The array is that of the job that
// depends.
func resolveParents(state *cluster.State, user, text string, array cluster.Array) (*depend.Expression, []*api.Parents, error) {
	expression, err := depend.Parse(text)
	if err != nil {
		return nil, nil, err
	}
	if err := expression.Unsupported(); err != nil {
		return nil, nil, err
	}
	parents := make([]*api.Parents, len(expression.Conditions))
	for i := range expression.Conditions {
		c := &expression.Conditions[i]
		parents[i] = new(api.Parents)
		for _, id := range candidates(state, user, c.Job) {
			job, found := state.Job(id)
			if !found || len(job.Array.Select(c.Job.Indices)) == 0 {
				continue
			}
			if err := checkPairing(c, job, array); err != nil {
				return nil, nil, err
			}
			parents[i].Jobs = append(parents[i].Jobs, job.Id)
		}
		if len(parents[i].Jobs) == 0 {
			return nil, nil, noParent(state, c)
		}
	}
	return expression, parents, nil
}

func candidates(state *cluster.State, user string, target depend.Target) []lsf.JobID {
	switch {
	case target.ID != 0:
		return []lsf.JobID{target.ID}
	case target.Prefix || !state.Config.Params.DependOnLastName:
		return slices.Collect(state.JobsNamed(user, target.Name, target.Prefix))
	}
	if id, found := state.LastJobNamed(user, target.Name); found {
		return []lsf.JobID{id}
	}
	return nil
}

func checkPairing(c *depend.Condition, parent *cluster.Job, array cluster.Array) error {
	if !c.Job.ElementWise || parent.Array.All() == array.All() {
		return nil
	}
	return lsf.Refuse("Dependent job arrays must be the same size", fmt.Sprintf(
		"%s pairs elements one to one, but job <%d> has %d and this has %d. Without [*] it waits for them all.",
		c.Text, parent.Id, parent.Array.All().Len(), array.All().Len()))
}

func noParent(state *cluster.State, c *depend.Condition) error {
	name, rule := c.Job.Name, "A name covers only your own jobs, and"
	if c.Job.Prefix {
		name += "*"
	}
	if c.Job.ID != 0 {
		name, rule = strconv.FormatUint(uint64(c.Job.ID), 10), "Note that"
	}
	if len(c.Job.Indices) > 0 {
		name += "[" + c.Job.Indices.String() + "]"
	}
	return lsf.Refuse(name+": No matching job found", fmt.Sprintf(
		"%s names no job. %s a job is forgotten %d seconds after it ends (CLEAN_PERIOD).",
		c.Text, rule, int(state.Config.Params.CleanPeriod.Seconds())))
}

// Awaiting is a dependency expression that a command waits for.
type Awaiting struct {
	expression *depend.Expression
	// Parents are the jobs that each condition names.
	Parents []*api.Parents
}

// Await reads the expression, and finds the jobs that it names now unless an earlier attempt has.
func Await(state *cluster.State, user, text string, known []*api.Parents) (*Awaiting, error) {
	if expression, err := depend.Parse(text); err == nil && len(known) == len(expression.Conditions) {
		return &Awaiting{expression, known}, expression.Unsupported()
	}
	expression, parents, err := resolveParents(state, user, text, nil)
	return &Awaiting{expression, parents}, err
}

// Jobs lists those whose changes can change the verdict.
func (a *Awaiting) Jobs() []lsf.JobID {
	var jobs []lsf.JobID
	for _, parents := range a.Parents {
		for _, id := range parents.Jobs {
			jobs = append(jobs, lsf.JobID(id))
		}
	}
	return jobs
}

// Verdict judges the expression in a state.
func (a *Awaiting) Verdict(state *cluster.State) depend.Verdict {
	d := newDependency(a.expression, a.Parents, cluster.Only(0)).judged(state)
	d.pair(state, 0)
	return d.Evaluate(d.verdicts)
}
