package controller

import (
	"cmp"
	"fmt"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

// describe adds to a job's first record what is sent only on request.
func (l *listing) describe(record *api.JobRecord, job *cluster.Job) {
	state := l.filter.state
	if l.Script && l.call.mayControl(state, job) {
		record.Script = job.Script()
	}
	if l.Environment && l.call.mayControl(state, job) {
		record.Environment = job.Environment()
	}
	if l.Parents {
		for _, link := range sched.Links(state, job, record.Job) {
			record.Links = append(record.Links, l.withOther(link, link.Parent))
		}
	}
	if l.Children {
		record.Links = append(record.Links, l.children(job)...)
	}
}

func (l *listing) children(parent *cluster.Job) (links []*api.Link) {
	state := l.filter.state
	names := func(named *api.Parents) bool { return slices.Contains(named.Jobs, parent.Id) }
	for job := range state.Jobs() {
		// Elements that were modified apart may depend on what their array does not.
		for _, element := range state.Elements(job.ID(), job.Array.All()) {
			if slices.ContainsFunc(element.Terms.Parents, names) {
				for _, link := range sched.Links(state, job, element.Terms) {
					if link.Parent == parent.Id {
						links = append(links, l.withOther(link, link.Child))
					}
				}
				break
			}
			if job.NextRevision() == 1 {
				break
			}
		}
	}
	return links
}

// withOther fills in the name and state of the job at a link's far end.
func (l *listing) withOther(link *api.Link, id uint64) *api.Link {
	state := l.filter.state
	if other, found := state.Job(lsf.JobID(id)); found {
		if link.Name = other.Spec.Name; link.Name == "" {
			link.Name = l.call.command(state, other)
		}
		for _, element := range state.Elements(other.ID(), other.Array.All()) {
			if link.State = element.State; !element.State.Finished() {
				break
			}
		}
	}
	return link
}

// visible leaves attachments out, unless they were asked for by someone who may have them.
func (l *listing) visible(job *cluster.Job, marks *api.Marks) *api.Marks {
	attached := func(post *api.Post) bool { return post.Attachment != nil }
	if !slices.ContainsFunc(marks.GetPosts(), attached) || l.Attachments && l.call.mayControl(l.filter.state, job) {
		return marks
	}
	return marks.WithoutAttachments()
}

// addPast answers for a job that the state does not have.
func (l *listing) addPast(ref *api.JobRef) {
	var summary *api.JobRecord
	var counts cluster.Counts
	found := false
	if indices, err := api.ToIndexList(ref.Indices); l.History && err == nil {
		for record, err := range l.call.recall(lsf.JobID(ref.Id), indices) {
			if l.broken = cmp.Or(l.broken, err); l.broken != nil {
				return
			}
			found = true
			switch {
			case l.Script || l.Environment:
				l.broken = lsf.Refuse(fmt.Sprintf("Job <%d> is not found", ref.Id), "History keeps no script and no environment.")
			case l.ArraySummary:
				summary = summarise(summary, &counts, record)
			default:
				l.addRecalled(record)
			}
		}
	}
	if summary != nil {
		summary.Counts, summary.Command, summary.Elements = countsRecord(&counts), summary.Job.Spec.Name, nil
		l.part.Jobs = append(l.part.Jobs, summary)
	}
	if !found {
		l.part.Jobs = append(l.part.Jobs, &api.JobRecord{NotFound: ref})
	}
}

// summarise counts a record's elements, and returns the first record of an array.
func summarise(first *api.JobRecord, counts *cluster.Counts, record *api.JobRecord) *api.JobRecord {
	for _, element := range record.Elements {
		if element.Indices != nil {
			indices, _ := api.ToIndexList([]*api.IndexRange{element.Indices})
			counts[element.State] += indices.Len()
			first = cmp.Or(first, record)
		}
	}
	return first
}

func (l *listing) addRecalled(record *api.JobRecord) {
	job := &cluster.Job{Job: record.Job}
	if job.Spec.Command == "" && !l.call.mayControl(l.filter.state, job) {
		record.Command = api.HiddenScript
	}
	record.Elements = slices.DeleteFunc(record.Elements, func(e *api.ElementRecord) bool {
		e.Marks = l.visible(job, e.Marks)
		return !l.filter.takesElement(cluster.Element{State: e.State, Terms: record.Job, Run: e.Run})
	})
	if len(record.Elements) == 0 || !l.filter.takesJob(job) {
		return
	}
	if l.Details {
		record.CombinedRequirement = l.explainer.Requirement(record.Job)
	}
	l.sendIfFull()
	l.part.Jobs, l.bytes = append(l.part.Jobs, record), l.bytes+record.SizeVT()
}
