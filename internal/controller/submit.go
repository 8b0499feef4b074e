package controller

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

const (
	// maxSubmissionBytes is above the largest script, input and environment that bsub sends, and far enough below a
	// frame's limit that a launch always fits in one.
	maxSubmissionBytes = 40 << 20
	maxPack            = 1000
)

// offer is a submission made ready for a turn.
type offer struct {
	spec    *api.JobSpec
	event   *api.Submitted
	refusal error
	// answer is kept, as a pack is gone through again after a look in history.
	answer *api.Response
}

func newOffer(submission *api.Submission, key []byte, environment *api.Blob) *offer {
	o := &offer{spec: submission.Spec, event: &api.Submitted{
		RequestKey: key, Script: cluster.Digest(submission.Script), Input: cluster.Digest(submission.Input), Environment: environment,
	}}
	if o.spec == nil || o.spec.Command == "" && len(submission.Script) == 0 {
		o.refusal = lsf.Refuse("No command is specified")
	} else if size := submission.SizeVT() + environment.SizeVT(); size > maxSubmissionBytes {
		o.refusal = lsf.Refuse("Job is too large", fmt.Sprintf(
			"Its script, options and environment take %s, and the limit is %s.", lsf.Bytes(size), lsf.Bytes(maxSubmissionBytes)))
	}
	return o
}

func (c *call) submit(submission *api.Submission) (*api.Response, error) {
	o := newOffer(submission, c.key(), cluster.Digest(submission.Environment))
	switch {
	case o.refusal != nil:
		return nil, o.refusal
	case submission.DryRun:
		return c.recalling(func(past sched.Past) (*api.Response, error) { return c.check(o.spec, past) })
	}
	return c.changeRecalling(func(t *turn, past sched.Past) (*api.Response, error) { return c.accept(t, o, past) })
}

// pack is bsub -pack.
func (c *call) pack(pack *api.Pack) (*api.Response, error) {
	var environments []*api.Blob
	for _, environment := range pack.Environments {
		environments = append(environments, cluster.Digest(environment))
	}
	if n := len(pack.Submissions); n > maxPack || len(pack.EnvironmentOf) != n ||
		slices.ContainsFunc(pack.EnvironmentOf, func(i uint32) bool { return int(i) >= len(environments) }) {
		return nil, fmt.Errorf("a pack holds up to %d submissions, each with one of its environments", maxPack)
	}
	var offers []*offer
	for i, submission := range pack.Submissions {
		offers = append(offers, newOffer(submission, binary.BigEndian.AppendUint16(c.key(), uint16(i)), environments[pack.EnvironmentOf[i]]))
	}
	return c.changeRecalling(func(t *turn, past sched.Past) (*api.Response, error) {
		response := new(api.Response)
		for _, o := range offers {
			if o.answer == nil {
				var err error
				if o.answer, err = c.accept(t, o, past); errors.As(err, new(*sched.ForgottenError)) {
					return nil, err
				} else if err != nil {
					o.answer = api.Refused(err)
				}
			}
			if response.Packed = append(response.Packed, o.answer); o.answer.Refusal != nil && !pack.SkipErrors {
				break
			}
		}
		return response, nil
	})
}

func (c *call) accept(t *turn, o *offer, past sched.Past) (*api.Response, error) {
	if o.refusal != nil {
		return nil, o.refusal
	}
	event := o.event
	if job, repeated := t.state.Submission(event.RequestKey); repeated {
		return &api.Response{Accepted: &api.Accepted{Id: job.Id, Queue: job.Queue}}, nil
	}
	admission, err := c.admit(t.state, o.spec, t.now, past)
	if err != nil {
		return nil, err
	}
	job := admission.Job
	if refusal := sched.PendingRefusal(t.state, job); refusal != nil {
		return nil, refusal
	}
	t.makeGroups(job.JobGroup, job.User)
	event.Job, event.Script = job, t.state.Abridge(event.Script)
	event.Environment, event.Input = t.state.Abridge(event.Environment), t.state.Abridge(event.Input)
	t.Record(&api.Event{Kind: &api.Event_Submitted{Submitted: event}})
	return &api.Response{Accepted: &api.Accepted{Id: job.Id, Queue: job.Queue, Warnings: admission.Warnings}}, nil
}

func (c *call) admit(state *cluster.State, spec *api.JobSpec, now cluster.Time, past sched.Past) (*sched.Admission, error) {
	user := person(c.Caller)
	user.Groups = c.relevantGroups(state, spec)
	return sched.Admit(state, sched.Application{
		Spec: spec, User: user, Host: c.host, Time: now, Past: past, ByAdministrator: spec.Priority > 0 && c.isAdministrator(state),
	})
}

func (c *call) check(spec *api.JobSpec, past sched.Past) (*api.Response, error) {
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	admission, err := c.admit(view, spec, now(), past)
	if err != nil {
		return nil, err
	}
	if refusal := sched.PendingRefusal(view, admission.Job); refusal != nil && refusal.RetryAfter == 0 {
		return nil, refusal
	}
	admission.Job.Id = 0
	return &api.Response{Accepted: &api.Accepted{
		Queue: admission.Job.Queue, Warnings: admission.Warnings, Job: admission.Job,
		CombinedRequirement: admission.Requirement(),
		AbleHosts:           uint32(admission.AbleHosts()), TotalHosts: uint32(len(view.Config.Hosts)),
	}}, nil
}
