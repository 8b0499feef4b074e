package cluster

import (
	"cmp"
	"slices"

	"basalt/api"
)

func (s *State) modify(event *api.Modified) error {
	job, err := s.editJob(event.Elements.Job)
	if err != nil {
		return err
	}
	successors := make(map[uint32]*api.Job, len(event.Revisions))
	for _, revision := range event.Revisions {
		successors[revision.Replaces], job.lastRevision = revision.Job, max(job.lastRevision, revision.Job.Revision)
		if revision.Job.Revision == event.WholeRevision {
			s.names.Delete(namedJob{job.User, job.Spec.Name, job.ID()})
			job.Job = revision.Job
			s.fileByName(job)
			s.changes.add(job.ID(), job.Array.All())
		}
	}
	return s.changeEach(event.Elements, 0, func(element Element) Element {
		if next := successors[element.Terms.Revision]; next != nil && !element.State.Finished() {
			// Having run once met only the old dependency.
			element.HasRun = element.HasRun && next.Spec.Dependency == element.Terms.Spec.Dependency
			element.Terms = next
		}
		return element
	})
}

func (s *State) fileByName(job *Job) {
	if job.Spec.Name != "" {
		s.names.Set(namedJob{job.User, job.Spec.Name, job.ID()})
	}
}

func (s *State) mark(elements *api.Elements, edit func(*api.Marks)) error {
	remark := remarking(edit)
	return s.changeEach(elements, 0, func(element Element) Element {
		element.Marks = remark(element.Marks)
		return element
	})
}

func (s *State) reorder(event *api.Reordered) error {
	for _, placed := range event.Placed {
		if err := s.mark(placed.Elements, func(marks *api.Marks) { marks.Place = placed.Place }); err != nil {
			return err
		}
	}
	return nil
}

func (s *State) post(event *api.Posted) error {
	return s.mark(event.Elements, func(marks *api.Marks) {
		i, found := slices.BinarySearchFunc(marks.Posts, event.Post, func(a, b *api.Post) int { return cmp.Compare(a.Index, b.Index) })
		if marks.Posts = slices.Clone(marks.Posts); found {
			marks.Posts[i] = event.Post
		} else {
			marks.Posts = slices.Insert(marks.Posts, i, event.Post)
		}
	})
}
