package history

import (
	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// jobNews is what only the state can say about a job that an entry submitted, ended or revived.
type jobNews struct {
	id        lsf.JobID
	submitted *api.Job // nil for an older job
	script    []byte
	finished  bool
}

func newsOfJobs(state *cluster.State, transitions []cluster.Transition) (news []jobNews) {
	for i := range transitions {
		t := &transitions[i]
		submitted := t.Old.State == api.JobState_NO_STATE
		if n := len(news); !submitted && (t.Old.State.Finished() == t.Next.State.Finished() || n > 0 && news[n-1].id == t.Job) {
			continue
		}
		job, found := state.Job(t.Job)
		item := jobNews{id: t.Job, finished: !found || job.Finished()}
		if submitted && found {
			item.submitted, item.script = t.Next.Terms, job.Script()
		}
		if submitted || item.finished || t.Old.State.Finished() {
			news = append(news, item)
		}
	}
	return news
}

// describe returns nil for a transition that is only a side effect of another's.
func describe(t *cluster.Transition, at cluster.Time) *api.Change {
	change := condition(t.Next, at)
	change.By = t.Event.GetBy()
	switch event := t.Event.GetKind().(type) {
	case *api.Event_Submitted:
		change.Kind = api.Change_SUBMITTED
	case *api.Event_Started:
		change.Kind, change.Run, change.Time = api.Change_DISPATCHED, t.Next.Run, t.Next.Run.StartTime
	case *api.Event_Attached:
		change.Kind, change.Run = api.Change_ATTACHED, t.Next.Run
	case *api.Event_Moved:
		change.Kind = moveKind(t.Old.State, t.Next.State)
		change.Suspension = event.Moved.Suspension
	case *api.Event_Doomed:
		change.Kind, change.Reason = api.Change_DOOMED, event.Doomed.Doom.GetReason()
		change.Suspension = event.Doomed.Suspension
	case *api.Event_Signalled:
		change.Kind, change.Signal = api.Change_SIGNALLED, event.Signalled.Signal
	case *api.Event_Ended:
		change.Kind, change.Outcome = endKind(event.Ended), event.Ended.Outcome
		change.SuspendedMillis = t.Old.Suspended(at).Milliseconds()
	case *api.Event_Modified:
		change.Kind = api.Change_MODIFIED
	case *api.Event_Reordered:
		change.Kind, change.Position = reorderKind(event.Reordered, t), event.Reordered.Position
	case *api.Event_Posted:
		change.Kind, change.Post = api.Change_POSTED, event.Posted.Post.WithoutAttachment()
	case *api.Event_PostExecEnded:
		change.Kind = api.Change_POST_EXEC_ENDED
	}
	if change.Kind == api.Change_NO_KIND {
		return nil
	}
	if finish := change.Outcome.GetFinishTime(); finish != 0 && !t.Old.State.Finished() {
		change.Time = finish // which is earlier if the controller was away
	}
	return change
}

// condition is the part of a change that says how it left an element.
func condition(element cluster.Element, at cluster.Time) *api.Change {
	change := &api.Change{Time: int64(at), State: element.State, Revision: element.Terms.GetRevision()}
	if element.State.Finished() {
		change.Outcome, change.SuspendedMillis = element.Outcome, element.Suspended(at).Milliseconds()
		change.Marks = element.Marks.WithoutAttachments()
	}
	return change
}

func moveKind(from, to api.JobState) api.Change_Kind {
	switch {
	case from == to:
		return api.Change_NO_KIND
	case to.Finished():
		return api.Change_ENDED
	case to.Waiting() && !from.Waiting():
		return api.Change_REQUEUED
	case to == api.JobState_PEND || to == api.JobState_RUN:
		return api.Change_RESUMED
	}
	return api.Change_SUSPENDED
}

func endKind(event *api.Ended) api.Change_Kind {
	switch {
	case event.State.Finished():
		return api.Change_ENDED
	case event.Restart:
		return api.Change_HOST_FAILED
	case event.AutomaticRequeue:
	case event.RetryTime != 0:
		return api.Change_PRE_EXEC_FAILED
	case event.AvoidHost:
		return api.Change_CWD_MISSING
	}
	return api.Change_REQUEUED
}

// reorderKind leaves out the elements that only made room.
func reorderKind(event *api.Reordered, t *cluster.Transition) api.Change_Kind {
	named := event.Placed[0].Elements
	for i := 0; named.Job == uint64(t.Job) && i+1 < len(named.Bounds); i += 2 {
		if from := uint32(t.Span.From); from < named.Bounds[i] || from >= named.Bounds[i+1] {
			continue
		}
		if event.FromTop {
			return api.Change_MOVED_FROM_TOP
		}
		return api.Change_MOVED_FROM_BOTTOM
	}
	return api.Change_NO_KIND
}
