package controller

import (
	"iter"
	"path/filepath"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/history"
	"basalt/internal/lsf"
)

// accountingDir is LSF's place for lsb.acct for the first member, since the others may see the same directory.
func (c *Controller) accountingDir(clusterName string) string {
	if c.Name != c.Members[0] || c.ShareDir == "" {
		return c.Dir
	}
	return filepath.Join(c.ShareDir, clusterName, "logdir")
}

// recorded is a time before which everything that happened is safely in history.
func (c *Controller) recorded() cluster.Time { return c.archive.Recorded() }

// recall yields a forgotten job's records from history, or nothing if history lacks it.
func (c *Controller) recall(id lsf.JobID, indices lsf.IndexList) iter.Seq2[*api.JobRecord, error] {
	return func(yield func(*api.JobRecord, error) bool) {
		var job *history.Job
		reader, err := c.archive.Reader()
		if err == nil {
			job, err = reader.Job(id)
		}
		if err != nil {
			yield(nil, err)
		}
		if job == nil || err != nil {
			return
		}
		for life, err := range job.Lives(indices) {
			if err != nil {
				yield(nil, err)
				return
			}
			if end := life.Condition(); end.State.Finished() && !yield(job.Record(life.Terms(), life.Span, end), nil) {
				return
			}
		}
	}
}

// retrospect streams the answer to a HistoryQuery.
type retrospect struct {
	*api.HistoryQuery
	*pastFilter
	reader history.Reader
	part   *api.Response
	bytes  int
}

func (c *call) history(query *api.HistoryQuery) (*api.Response, error) {
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	r := &retrospect{HistoryQuery: query, part: &api.Response{History: new(api.HistoryAnswer)}}
	if r.pastFilter, err = c.newPastFilter(view, query); err != nil {
		return nil, err
	}
	if r.reader, err = c.archive.Reader(); err != nil {
		return nil, err
	}
	if len(query.Jobs) > 0 {
		err = r.addNamed()
	} else {
		err = r.addMatching()
	}
	return r.part, err
}

func (r *retrospect) addNamed() error {
	for _, ref := range r.Jobs {
		indices, err := api.ToIndexList(ref.Indices)
		if err != nil {
			return err
		}
		job, err := r.reader.Job(lsf.JobID(ref.Id))
		if job != nil {
			err = r.addJob(job, indices)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *retrospect) addMatching() (err error) {
	candidates := r.unfinishedJobs
	if len(r.States) == 0 || slices.ContainsFunc(r.States, api.JobState.Finished) {
		if candidates, err = r.reader.Search(r.HistoryQuery, r.user); err != nil {
			return err
		}
	}
	for job, err := range r.reader.Jobs(candidates) {
		if err == nil {
			err = r.addJob(job, r.indices)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *retrospect) unfinishedJobs(yield func(lsf.JobID) bool) {
	for job := range r.state.Jobs() {
		if job.Counts.Any(r.States) && r.takesOwner(job.Job) && !yield(job.ID()) {
			return
		}
	}
}

func (r *retrospect) addJob(job *history.Job, indices lsf.IndexList) error {
	if !r.takesOwner(job.Job) {
		return nil
	}
	for life, err := range job.Lives(indices) {
		if err != nil {
			return err
		}
		if r.Accounting {
			for end := range life.Ends() {
				r.addLife(job, end)
			}
		} else {
			r.addLife(job, life)
		}
		if err := r.sendIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (r *retrospect) addLife(job *history.Job, life history.Life) {
	terms, element := life.Terms(), life.Condition()
	switch {
	case r.Accounting && !element.State.Finished():
		element.State = api.JobState_EXIT // a run after which the job was requeued
	case element.State.Waiting():
		element.Run, element.Outcome = nil, nil
	case element.State.Started():
		if run, found := r.state.Run(element.Run.Shares[0].Host, cluster.RunID(element.Run.Id)); found {
			element.Whereabouts = run.Progress.GetWhereabouts()
		}
	}
	record := job.Record(terms, life.Span, element)
	if terms.Spec.GetCommand() == "" && !r.call.mayControl(r.state, &cluster.Job{Job: terms}) {
		record.Command = api.HiddenScript
	}
	if !r.TakesTimes(terms, element) || !r.takes(record, element) {
		return
	}
	r.part.Jobs, r.bytes = append(r.part.Jobs, record), r.bytes+record.SizeVT()
	if !r.Accounting {
		story := &api.Life{Changes: life.Changes}
		r.part.History.Lives, r.bytes = append(r.part.History.Lives, story), r.bytes+story.SizeVT()
	}
}

func (r *retrospect) sendIfFull() error {
	if r.bytes < listingPartBytes {
		return nil
	}
	part := r.part
	r.part, r.bytes = &api.Response{History: new(api.HistoryAnswer)}, 0
	return r.call.sendPart(part)
}
