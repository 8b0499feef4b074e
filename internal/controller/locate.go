package controller

import (
	"cmp"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// locate says where a run or a host is. The streams themselves go from agent to agent.
func (c *call) locate(request *api.StreamRequest) (*api.Response, error) {
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	answer := new(api.StreamAnswer)
	switch locate := request.Locate; locate.GetPurpose() {
	case api.Purpose_NO_PURPOSE:
		answer.Address = view.Address(request.AddressOf)
	case api.Purpose_CONSOLE:
		answer.Site, err = c.awaitRun(locate)
	case api.Purpose_PEEK:
		answer.Site, err = c.locateOutput(view, locate)
	default:
		answer.Site, err = c.locateTransfers(view, locate.Job)
	}
	return &api.Response{Stream: answer}, err
}

// located is one element, from the view or from history.
type located struct {
	ref     *api.JobRef
	job     *api.Job
	state   api.JobState
	run     *api.Run
	outcome *api.Outcome
}

func (l located) site() *api.RunSite {
	site := &api.RunSite{Job: l.ref, User: l.job.User, Run: l.run.GetId(), Ended: l.state.Finished()}
	if shares := l.run.GetShares(); len(shares) > 0 {
		site.Host = shares[0].Host
	}
	if site.Ended {
		site.ExitStatus, site.Detail = exitStatus(l.state, l.outcome), l.outcome.GetDetail()
		site.SpooledOutput = l.outcome.GetWhereabouts().GetSpooledOutput()
	}
	return site
}

func locatedAt(job *cluster.Job, position cluster.Position, element cluster.Element) located {
	ref := &api.JobRef{Id: uint64(job.ID())}
	if job.Array != nil {
		index := uint32(job.Array.Index(position))
		ref.Indices = []*api.IndexRange{{Start: index, End: index, Step: 1}}
	}
	return located{ref, element.Terms, element.State, element.Run, element.Outcome}
}

func oneElementOnly() error {
	return lsf.Refuse("Operation is not supported for a job array", `Name one of its elements, such as "12[3]".`)
}

func (c *call) findElement(view *cluster.State, ref *api.JobRef) (located, error) {
	job, spans, found := find(view, cmp.Or(ref, new(api.JobRef)))
	switch {
	case !found:
		return c.recallElement(ref)
	case len(spans) > 1 || spans[0].Len() > 1:
		return located{}, oneElementOnly()
	}
	element, _ := view.ElementAt(job.ID(), spans[0].From)
	return locatedAt(job, spans[0].From, element), nil
}

func (c *call) recallElement(ref *api.JobRef) (found located, _ error) {
	indices, err := api.ToIndexList(ref.GetIndices())
	if err != nil {
		return found, err
	}
	for record, err := range c.recall(lsf.JobID(ref.GetId()), indices) {
		if err != nil {
			return found, err
		}
		for _, element := range record.Elements {
			if found.job != nil {
				return found, oneElementOnly()
			}
			found = located{ref, record.Job, element.State, element.Run, element.Outcome}
		}
	}
	if found.job == nil {
		return found, lsf.Refuse(noMatchingJob)
	}
	return found, nil
}

func (c *call) findOwnElement(view *cluster.State, ref *api.JobRef) (located, error) {
	found, err := c.findElement(view, ref)
	if err == nil && found.job.User != c.Caller.User {
		err = lsf.Refuse(lsf.PermissionDenied, "The job belongs to "+found.job.User+".")
	}
	return found, err
}

// awaitRun waits until the job has ended, or has a run other than the past one.
func (c *call) awaitRun(locate *api.Locate) (site *api.RunSite, err error) {
	_, err = c.watch([]lsf.JobID{lsf.JobID(locate.Job.GetId())}, func(view *cluster.State) (*api.Waited, error) {
		found, err := c.findOwnElement(view, locate.Job)
		if err != nil || found.state.Waiting() || found.state.Started() && found.run.GetId() == locate.PastRun {
			return nil, err
		}
		site = found.site()
		return new(api.Waited), nil
	})
	return site, err
}

func (c *call) locateTransfers(view *cluster.State, ref *api.JobRef) (*api.RunSite, error) {
	found, err := c.findOwnElement(view, ref)
	if err != nil {
		return nil, err
	}
	if !found.state.Started() {
		return nil, lsf.Refuse("Job is not running", "Files are transferred only as a job starts and ends.")
	}
	site, spec := found.site(), found.job.Spec
	site.Transfers, site.SubmitDir, site.FromHost = spec.Transfers, spec.SubmitDir, found.job.FromHost
	return site, nil
}

func (c *call) locateOutput(view *cluster.State, locate *api.Locate) (site *api.RunSite, err error) {
	var found located
	if locate.Job != nil {
		found, err = c.findElement(view, locate.Job)
	} else {
		found, err = c.newestElement(view, &api.JobFilter{Name: locate.Name, Queue: locate.Queue, Host: locate.Host})
	}
	switch {
	case err != nil:
		return nil, err
	case found.job.User != c.Caller.User && !c.isAdministrator(view):
		return nil, lsf.Refuse(lsf.PermissionDenied, "Only "+found.job.User+" or an administrator of the cluster may see the job's output.")
	case found.state.Waiting():
		return nil, lsf.Refuse(notStarted)
	case found.state.Started() && found.job.Spec.Interaction != nil && found.job.Spec.Stdout == nil && found.job.Spec.Stderr == nil:
		return nil, lsf.Refuse("Job is interactive", "Its output goes to the bsub that submitted it.")
	}
	if site = found.site(); site.Ended && site.SpooledOutput == "" {
		return nil, lsf.Refuse(alreadyFinished, "None of its output was kept: there was none, or it went where the job asked.")
	}
	return site, nil
}

// newestElement is of the caller's last job that matches and has not ended or, failing that, of the last that has.
func (c *call) newestElement(view *cluster.State, given *api.JobFilter) (located, error) {
	f, err := c.newFilter(view, given, c.Caller.User)
	if err != nil {
		return located{}, err
	}
	var best located
	for job := range view.Jobs() {
		if !f.takesJob(job) {
			continue
		}
		for span, element := range f.elements(job, job.Array.Select(f.indices)) {
			if next := locatedAt(job, span.From, element); best.job == nil || next.outranks(best) {
				best = next
			}
		}
	}
	if best.job == nil {
		return best, lsf.Refuse(noMatchingJob)
	}
	return best, nil
}

// outranks compares an element with one that came before it.
func (l located) outranks(earlier located) bool {
	if l.state.Finished() != earlier.state.Finished() {
		return earlier.state.Finished()
	}
	return l.job.Id != earlier.job.Id || l.state.Started() && earlier.state.Waiting()
}
