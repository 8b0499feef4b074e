package controller

import (
	"fmt"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

// maxSubmissionBytes is above the largest script and environment that bsub sends, and far enough below a frame's
// limit that a launch always fits in one.
const maxSubmissionBytes = 24 << 20

func (c *call) submit(submission *api.Submission) (*api.Response, error) {
	if submission.Spec.GetCommand() == "" && len(submission.Script) == 0 || submission.Spec == nil {
		return nil, lsf.Refuse("No command is specified")
	}
	if size := submission.SizeVT(); size > maxSubmissionBytes {
		return nil, lsf.Refuse("Job is too large", fmt.Sprintf(
			"Its script, options and environment take %s, and the limit is %s.", lsf.Bytes(size), lsf.Bytes(maxSubmissionBytes)))
	}
	if submission.DryRun {
		return c.check(submission.Spec)
	}
	event := &api.Submitted{
		RequestKey: c.key(), Script: cluster.Digest(submission.Script), Environment: cluster.Digest(submission.Environment),
	}
	return c.change(func(t *turn) (*api.Response, error) {
		if job, repeated := t.state.Submission(event.RequestKey); repeated {
			return &api.Response{Accepted: &api.Accepted{Id: job.Id, Queue: job.Queue}}, nil
		}
		admission, err := c.admit(t.state, submission.Spec, t.now)
		if err != nil {
			return nil, err
		}
		job := admission.Job
		event.Job, event.Script, event.Environment = job, t.state.Abridge(event.Script), t.state.Abridge(event.Environment)
		t.Record(&api.Event{Kind: &api.Event_Submitted{Submitted: event}})
		return &api.Response{Accepted: &api.Accepted{Id: job.Id, Queue: job.Queue, Warnings: admission.Warnings}}, nil
	})
}

func (c *call) admit(state *cluster.State, spec *api.JobSpec, now cluster.Time) (*sched.Admission, error) {
	user, mentioned := person(c.Caller), state.Config.UnixGroups()
	user.Groups = slices.DeleteFunc(slices.Clone(user.Groups), func(group string) bool {
		_, found := slices.BinarySearch(mentioned, group)
		return !found
	})
	return sched.Admit(state, sched.Application{Spec: spec, User: user, Host: c.host, Time: now})
}

func (c *call) check(spec *api.JobSpec) (*api.Response, error) {
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	admission, err := c.admit(view, spec, now())
	if err != nil {
		return nil, err
	}
	admission.Job.Id = 0
	return &api.Response{Accepted: &api.Accepted{
		Queue: admission.Job.Queue, Warnings: admission.Warnings, Job: admission.Job,
		CombinedRequirement: admission.Requirement(),
		AbleHosts:           uint32(admission.AbleHosts()), TotalHosts: uint32(len(view.Config.Hosts)),
	}}, nil
}
