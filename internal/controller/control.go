package controller

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

const (
	noMatchingJob   = "No matching job found"
	alreadyFinished = "Job has already finished"
	notStarted      = "Job has not started yet"
)

// Unfinished states, by whether they have processes.
var (
	waitingStates  = []api.JobState{api.JobState_PEND, api.JobState_PSUSP}
	startedStates  = []api.JobState{api.JobState_RUN, api.JobState_USUSP, api.JobState_SSUSP}
	finishedStates = []api.JobState{api.JobState_DONE, api.JobState_EXIT}
)

// control is every command that changes jobs that exist. One on all matching jobs goes in steps, a turn each, so that
// it neither holds up the cluster nor outgrows an entry.
func (c *call) control(request *api.Control) (*api.Response, error) {
	if err := checkControl(request); err != nil {
		return nil, err
	}
	done, matched := new(api.Receipt), false
	for step := uint32(0); ; {
		var receipt *api.Receipt
		if _, err := c.changeRecalling(func(t *turn, past sched.Past) (_ *api.Response, err error) {
			receipt, err = c.controlStep(t, request, binary.BigEndian.AppendUint32(c.key(), step), done, past)
			return nil, err
		}); err != nil {
			return nil, err
		}
		done, matched = receipt, matched || len(receipt.Results) > 0
		response := &api.Response{Controlled: done.Results}
		switch {
		case done.NextJob >= done.EndJob && !matched:
			return nil, lsf.Refuse(noMatchingJob)
		case done.NextJob >= done.EndJob:
			return response, nil
		case len(done.Results) > 0:
			if err := c.sendPart(response); err != nil {
				return nil, err
			}
		}
		// A step that changed nothing left no receipt, and so a retry need not find it again.
		if done.Time != 0 {
			step++
		}
	}
}

func (c *call) controlStep(t *turn, request *api.Control, key []byte, last *api.Receipt, past sched.Past) (*api.Receipt, error) {
	if earlier, repeated := t.state.Receipt(key); repeated {
		return earlier, nil
	}
	receipt, act, events := &api.Receipt{RequestKey: key}, newAction(c, t, request), len(t.events)
	f, err := c.newFilter(t.state, request.Filter, c.Caller.User)
	if err := cmp.Or(err, act.recallParents(past)); err != nil {
		return nil, err
	}
	switch {
	case len(request.Jobs) > 0:
		receipt.Results = act.onNamed()
	case request.AllMatching:
		receipt.EndJob = cmp.Or(last.EndJob, uint64(t.state.NextJobID()))
		receipt.Results, receipt.NextJob = act.onSome(f, last.NextJob, receipt.EndJob)
	default:
		receipt.Results = act.onNewest(f)
	}
	if len(t.events) > events {
		receipt.Time = int64(t.now)
		t.Record(&api.Event{Kind: &api.Event_Receipt{Receipt: receipt}})
	}
	return receipt, nil
}

// Limits on what a job is made to carry. The first is LSF's MAX_JOB_MSG_NUM.
const (
	maxPosts           = 128
	maxTextBytes       = 4094
	maxAttachmentBytes = 1 << 20
)

func checkControl(request *api.Control) error {
	switch post := request.Post; {
	case request.Action == api.Control_NO_ACTION || request.Action > api.Control_POST:
		return errNewerCommand()
	case max(len(request.Comment), len(post.GetText())) > maxTextBytes:
		return lsf.Refuse("Message is too long", fmt.Sprintf("The limit is %d bytes.", maxTextBytes))
	case len(post.GetAttachment()) > maxAttachmentBytes:
		return lsf.Refuse("Job attachment is too large", "The limit is "+lsf.Bytes(maxAttachmentBytes).String()+".")
	case request.Action == api.Control_POST && (post == nil || post.Index >= maxPosts):
		return lsf.Refuse("Bad message index", fmt.Sprintf("Indices run from 0 to %d.", maxPosts-1))
	}
	return nil
}
