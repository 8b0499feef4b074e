package api

import (
	"slices"
	"strings"
)

// HiddenScript stands for a spooled script where others than its owner could read it.
const HiddenScript = "<script>"

// Holds reports whether a time is in the interval. No interval holds every time, even one that is not set.
func (x *Interval) Holds(time int64) bool {
	return x == nil || time != 0 && x.FromTime <= time && time <= x.ToTime
}

// Accounted reports whether the change is one that lsb.acct has a record of: the end of the job, or of a run that
// had got as far as its command.
func (x *Change) Accounted() bool {
	switch x.Kind {
	case Change_ENDED, Change_REQUEUED, Change_HOST_FAILED:
		return x.Outcome != nil
	}
	return false
}

// TakesTimes reports whether an element's submission, last start and end are in the query's intervals.
func (x *HistoryQuery) TakesTimes(job *Job, element *ElementRecord) bool {
	return x.Submitted.Holds(job.SubmitTime) && x.Dispatched.Holds(element.Run.GetStartTime()) &&
		x.Completed.Holds(element.Outcome.GetFinishTime())
}

// RunSeconds is how long an element that has ended ran without being suspended, between the whole seconds that
// reports show.
func (x *ElementRecord) RunSeconds() int64 {
	if x.Run == nil {
		return 0
	}
	return max(x.Outcome.GetFinishTime()/1000-x.Run.StartTime/1000-x.SuspendedMillis/1000, 0)
}

// Listed reports whether a name is a list of history's filters, or one of its words. An empty list has every name.
func Listed(list, name string) bool {
	return list == "" || list == name || slices.Contains(strings.Fields(list), name)
}

// OnAny reports whether the run has a host that is listed, which with an empty list even no run has.
func (x *Run) OnAny(hosts string) bool {
	return hosts == "" || slices.ContainsFunc(x.GetShares(), func(share *Share) bool { return Listed(hosts, share.Host) })
}

// WithoutAttachment is a copy of the post that has only its text.
func (x *Post) WithoutAttachment() *Post {
	return &Post{Index: x.Index, Time: x.Time, User: x.User, Text: x.Text}
}

// WithoutAttachments is a copy of the marks whose posts have only their texts, or the marks themselves if they have no post.
func (x *Marks) WithoutAttachments() *Marks {
	if len(x.GetPosts()) == 0 {
		return x
	}
	light := new(*x)
	light.Posts = make([]*Post, len(x.Posts))
	for i, post := range x.Posts {
		light.Posts[i] = post.WithoutAttachment()
	}
	return light
}
