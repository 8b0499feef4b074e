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

// Past is the elements of forgotten jobs, as history has them. A job that history lacks has none.
type Past map[lsf.JobID][]*api.ElementRecord

// ForgottenError asks for the same again, with these jobs added to the Past.
type ForgottenError struct{ Jobs []lsf.JobID }

func (*ForgottenError) Error() string { return "the dependency names jobs that only history can have" }

// resolveParents reads a user's dependency and finds the jobs that it names. The array is that of the job that
// depends.
func resolveParents(state *cluster.State, past Past, user, text string, array cluster.Array) (*depend.Expression, []*api.Parents, error) {
	expression, err := depend.Parse(text)
	if err != nil {
		return nil, nil, err
	}
	if err := Unrecalled(state, past, expression); err != nil {
		return nil, nil, err
	}
	parents := make([]*api.Parents, len(expression.Conditions))
	for i := range expression.Conditions {
		if c := &expression.Conditions[i]; isForgotten(state, c.Job.ID) {
			parents[i], err = pastParent(c, past[c.Job.ID], array)
		} else {
			parents[i], err = presentParents(state, user, c, array)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return expression, parents, nil
}

func isForgotten(state *cluster.State, id lsf.JobID) bool {
	_, known := state.Job(id)
	return !known && id != 0 && id < state.NextJobID()
}

// Unrecalled returns a *ForgottenError if an expression names forgotten jobs that have yet to be looked for.
func Unrecalled(state *cluster.State, past Past, expression *depend.Expression) error {
	var jobs []lsf.JobID
	for _, c := range expression.Conditions {
		if _, recalled := past[c.Job.ID]; !recalled && isForgotten(state, c.Job.ID) {
			jobs = append(jobs, c.Job.ID)
		}
	}
	if jobs == nil {
		return nil
	}
	return &ForgottenError{jobs}
}

func presentParents(state *cluster.State, user string, c *depend.Condition, array cluster.Array) (*api.Parents, error) {
	parents := new(api.Parents)
	for _, id := range candidates(state, user, c.Job) {
		job, found := state.Job(id)
		if !found || len(job.Array.Select(c.Job.Indices)) == 0 {
			continue
		}
		if err := checkPairing(c, job.ID(), job.Array.All().Len(), array); err != nil {
			return nil, err
		}
		parents.Jobs = append(parents.Jobs, job.Id)
	}
	if len(parents.Jobs) == 0 {
		return nil, noParent(c)
	}
	return parents, nil
}

// pastParent judges a forgotten job, whose elements come in order, once and for all.
func pastParent(c *depend.Condition, elements []*api.ElementRecord, child cluster.Array) (*api.Parents, error) {
	var all cluster.Counts
	parents, allPass := new(api.Parents), true
	for _, record := range elements {
		var array cluster.Array
		if record.Indices != nil {
			indices, _ := api.ToIndexList([]*api.IndexRange{record.Indices})
			array = cluster.NewArray(indices)
		}
		element := cluster.Element{State: record.State, Outcome: record.Outcome, Marks: record.Marks}
		for _, span := range array.Select(c.Job.Indices) {
			if c.Job.ElementWise && !judgeElement(c, element).Holds {
				parents.Refuted = append(parents.Refuted, uint32(all.Total()), uint32(all.Total()+span.Len()))
			}
			all.Add(record.State, record.Outcome.GetPostExec(), span.Len())
			allPass = allPass && passes(c, element)
		}
	}
	if all.Total() == 0 {
		return nil, noParent(c)
	}
	if !c.Job.ElementWise && !judge(c, &all, func() bool { return allPass }).Holds {
		parents.Refuted = []uint32{0, uint32(child.All().To)}
	}
	return parents, checkPairing(c, c.Job.ID, all.Total(), child)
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

func checkPairing(c *depend.Condition, parent lsf.JobID, size int, array cluster.Array) error {
	if !c.Job.ElementWise || size == array.All().Len() {
		return nil
	}
	return lsf.Refuse("Dependent job arrays must be the same size", fmt.Sprintf(
		"%s pairs elements one to one, but job <%d> has %d and this has %d. Without [*] it waits for them all.",
		c.Text, parent, size, array.All().Len()))
}

func noParent(c *depend.Condition) error {
	name, rule := c.Job.Name, "A name covers only your own jobs, until CLEAN_PERIOD after they end."
	if c.Job.Prefix {
		name += "*"
	}
	if c.Job.ID != 0 {
		name, rule = strconv.FormatUint(uint64(c.Job.ID), 10), "It was never submitted, or history has dropped it."
	}
	if len(c.Job.Indices) > 0 {
		name += "[" + c.Job.Indices.String() + "]"
	}
	return lsf.Refuse(name+": No matching job found", c.Text+" names no job. "+rule)
}

// Awaiting is a dependency expression that a command waits for.
type Awaiting struct {
	expression *depend.Expression
	// Parents are the jobs that each condition names.
	Parents []*api.Parents
}

// Await reads the expression, and finds the jobs that it names now unless an earlier attempt has.
func Await(state *cluster.State, past Past, user, text string, known []*api.Parents) (*Awaiting, error) {
	if expression, err := depend.Parse(text); err == nil && len(known) == len(expression.Conditions) {
		return &Awaiting{expression, known}, nil
	}
	expression, parents, err := resolveParents(state, past, user, text, nil)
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

// Links lists a job's dependence on each of its parents that is still known.
func Links(state *cluster.State, job *cluster.Job, terms *api.Job) []*api.Link {
	d := dependencyOf(terms, job.Array)
	if d == nil {
		return nil
	}
	var links []*api.Link
	for at, parent := range d.links {
		whole := d.Conditions[at.condition]
		whole.Job.ElementWise = false
		links = append(links, &api.Link{
			Child: job.Id, Parent: uint64(parent), Condition: whole.Text, Holds: newProbe(state, parent, &whole).verdict.Holds,
		})
	}
	return links
}
