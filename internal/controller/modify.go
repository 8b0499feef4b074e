package controller

import (
	"cmp"
	"errors"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

// fieldsOf yields the number and the encoding of each field that a spec has. Working on the encoding spares bmod a
// second list of every option.
func fieldsOf(spec *api.JobSpec) func(yield func(protowire.Number, []byte) bool) {
	return func(yield func(protowire.Number, []byte) bool) {
		for encoded, _ := spec.MarshalVT(); len(encoded) > 0; {
			number, _, length := protowire.ConsumeField(encoded)
			if length < 0 || !yield(number, encoded[:length]) {
				return
			}
			encoded = encoded[length:]
		}
	}
}

func numbersOf(specs ...*api.JobSpec) (numbers []protowire.Number) {
	for _, spec := range specs {
		for number := range fieldsOf(spec) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// patched is a spec without the fields that the request sets or unsets, and then with those that it sets.
func patched(old *api.JobSpec, request *api.Control) (*api.JobSpec, error) {
	replaced := numbersOf(request.Set, request.Unset)
	encoded, err := request.Set.MarshalVT()
	for number, field := range fieldsOf(old) {
		if !slices.Contains(replaced, number) {
			encoded = append(encoded, field...)
		}
	}
	spec := new(api.JobSpec)
	if err := errors.Join(err, spec.UnmarshalVT(encoded)); err != nil {
		return nil, err
	}
	spec.QueuesAreDefaults = spec.QueuesAreDefaults && len(request.Set.GetQueues()) == 0
	return spec, nil
}

// mayChangeWhileRunning allows what labels a job at any time, and its limits only with LSB_MOD_ALL_JOBS.
func mayChangeWhileRunning(request *api.Control, limitsToo bool) bool {
	allowed := []*api.JobSpec{{
		Name: "x", ArrayLimit: 1, Description: "x", Project: "x", JobGroup: "x", UserGroup: "x", LicenseProject: "x", Priority: 1,
		Estimate: new(api.RunTime), TermTime: 1, RequeueCodes: "x", PostExec: "x",
	}}
	if limitsToo {
		allowed = append(allowed, &api.JobSpec{
			RunLimit: new(api.RunTime), CpuLimit: new(api.RunTime), MemoryLimit: new(api.Size), MemoryLimitAtOnce: true,
			SwapLimit: new(api.Size), ProcessLimit: 1, ThreadLimit: 1, Rerunnable: new(bool), WarningSignal: 1, WarningSeconds: 1,
		})
	}
	return len(numbersOf(append(allowed, request.Set, request.Unset)...)) == len(numbersOf(allowed...))
}

func cannotChangeWhileRunning() error {
	return lsf.Refuse("Only the following parameters can be used to modify a running job: -J -Jd -P -g -G -Lp -sp -We -t -Q -Ep",
		"With LSB_MOD_ALL_JOBS=Y in lsf.conf, also -W -c -M -v -p -T -r -wa -wt. bswitch changes its queue.")
}

// recallParents asks for the forgotten jobs that a new dependency names, before anything has been changed.
func (a *action) recallParents(past sched.Past) error {
	if a.past = past; a.Set.GetDependency() == "" {
		return nil
	}
	if _, err := sched.Await(a.turn.state, past, "", a.Set.Dependency, nil); errors.As(err, new(*sched.ForgottenError)) {
		return err
	}
	return nil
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
	c.record(&api.Event{Kind: &api.Event_Modified{Modified: modified}})
	return nil
}

// checkShape refuses changes to what makes a job the job it is.
func (c *jobChange) checkShape(job *cluster.Job, whole bool) error {
	fixed := numbersOf(&api.JobSpec{
		Array: []*api.IndexRange{{}}, Hold: true, Interaction: new(api.Interaction), ForwardX11: true,
		SpooledInput: true, SpooledCommand: true, SubmitDir: "x",
	})
	set, unset := cmp.Or(c.Set, new(api.JobSpec)), cmp.Or(c.Unset, new(api.JobSpec))
	switch {
	case job.Array != nil && set.Name+unset.Name != "" && set.Name != job.Spec.Name:
		return lsf.Refuse("Change job name is not allowed for job array")
	case set.ArrayLimit+unset.ArrayLimit > 0 && (job.Array == nil || !whole):
		return lsf.Refuse("Job array does not exist", "%limit belongs to a whole array.")
	case unset.Command != "" && set.Command == "",
		slices.ContainsFunc(numbersOf(set), func(n protowire.Number) bool { return slices.Contains(fixed, n) }):
		return lsf.Refuse("Bad argument", "That part of a job cannot be modified.")
	}
	return nil
}

func (c *jobChange) revision(job *cluster.Job, old *api.Job) (*api.Job, error) {
	spec, err := patched(old.Spec, c.Control)
	if err != nil {
		return nil, err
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
