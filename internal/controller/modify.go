package controller

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/depend"
	"basalt/internal/sched"
)

// recallParents asks for the forgotten jobs that a new dependency names, before anything has been changed.
func (a *action) recallParents(past sched.Past) error {
	if a.past = past; a.Set.GetDependency() == "" {
		return nil
	}
	expression, err := depend.Parse(a.Set.Dependency)
	if err != nil {
		// Each job gets this refusal in its turn.
		return nil
	}
	return sched.Unrecalled(a.turn.state, past, expression)
}

// modify is bmod and bswitch. It revises each of the terms that the targets have, and changes all or nothing.
func (c *jobChange) modify() error {
	state := c.turn.state
	job, _ := state.Job(c.job)
	whole := len(c.result.Job.Indices) == 0
	if err := c.checkShape(job, whole); err != nil {
		return err
	}
	modified := &api.Modified{Elements: c.elements()}
	revised := make(map[*api.Job]*api.Job)
	revise := func(old *api.Job) (err error) {
		if revised[old] != nil {
			return nil
		}
		if revised[old], err = c.revision(job, old); err == nil {
			revised[old].Revision = job.NextRevision() + uint32(len(modified.Revisions))
			modified.Revisions = append(modified.Revisions, &api.Revision{Replaces: old.Revision, Job: revised[old]})
		}
		return err
	}
	for _, span := range c.spans {
		for _, element := range state.Elements(c.job, span) {
			if err := revise(element.Terms); err != nil {
				return err
			}
			if err := checkHosts(state.Config, element, revised[element.Terms]); err != nil {
				return err
			}
		}
	}
	if whole {
		if err := revise(job.Job); err != nil {
			return err
		}
		modified.WholeRevision = revised[job.Job].Revision
	}
	for _, revision := range modified.Revisions {
		c.turn.makeGroups(revision.Job.JobGroup, job.User)
	}
	if c.running && len(c.started) == 0 {
		c.result.Details = append(c.result.Details, "Warning: the elements that have started stay as they are. "+
			changeableWhileRunning(state.Config.Params.ModifyRunningJobs).Error()+".")
	}
	c.record(&api.Event{Kind: &api.Event_Modified{Modified: modified}})
	return nil
}

// checkShape refuses changes to what makes a job the job it is.
func (c *jobChange) checkShape(job *cluster.Job, whole bool) error {
	fixed := numbersOf(&api.JobSpec{
		Array: []*api.IndexRange{{}}, Hold: true, Interaction: new(api.Interaction), ForwardX11: true,
		SubmitDir: "x",
	})
	set, unset := cmp.Or(c.Set, new(api.JobSpec)), cmp.Or(c.Unset, new(api.JobSpec))
	switch caller := c.call.Caller.User; {
	case caller != job.User && caller != "root" && !touchesOnly(c.Control, scheduling()...):
		return lsf.Refuse(lsf.PermissionDenied, "Only a job's owner may change its commands, files or mail.")
	case job.Array != nil && set.Name+unset.Name != "" && set.Name != job.Spec.Name:
		return lsf.Refuse("Change job name is not allowed for job array")
	case set.ArrayLimit+unset.ArrayLimit > 0 && (job.Array == nil || !whole):
		return lsf.Refuse("Job array does not exist", "%limit belongs to a whole array.")
	case unset.Command != "" && set.Command == "", set.SpooledInput, set.SpooledCommand,
		c.Action == api.Control_SWITCH && !touchesOnly(c.Control, &api.JobSpec{Queues: []string{""}}),
		slices.ContainsFunc(numbersOf(set, unset), func(n protowire.Number) bool { return slices.Contains(fixed, n) }):
		return lsf.Refuse("Bad argument", "That part of a job cannot be modified.")
	}
	return nil
}

func (c *jobChange) revision(job *cluster.Job, old *api.Job) (*api.Job, error) {
	spec, err := patched(old.Spec, c.Control)
	if err != nil {
		return nil, err
	}
	// New memory figures mean what they say, whatever -Mmax had made of the old ones.
	if len(c.Set.GetRequirements()) > 0 || c.Set.GetMemoryLimit() != nil {
		old = new(*old)
		old.MemoryGrowth = 0
	}
	// The reservation may be for a Unix group that nothing mentioned when the job was submitted.
	if c.Set.GetReservation() != "" && c.call.Caller.User == job.User {
		old = new(*old)
		old.UnixGroups = c.call.relevantGroups(c.turn.state, spec)
	}
	admission, err := sched.Amend(c.turn.state, sched.Amendment{
		Array: job.Array, Old: old, Spec: spec, Past: c.past,
		ByAdministrator: c.call.isAdministrator(c.turn.state), Started: len(c.started) > 0,
	})
	if err != nil {
		return nil, err
	}
	c.result.Details = admission.Warnings
	return admission.Job, nil
}

// checkHosts refuses to switch a running job to a queue that lacks its hosts.
func checkHosts(c *config.Config, element cluster.Element, next *api.Job) error {
	queue, _ := c.Queue(next.Queue)
	for _, share := range element.Run.GetShares() {
		if host, found := c.Host(share.Host); found && next.Queue != element.Terms.Queue && queue.Hosts.Level[host.Index] == config.Excluded {
			return sched.NotInQueue(queue)
		}
	}
	return nil
}
