package history

import (
	"log/slog"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// fill brings history up to a snapshot that is ahead of it. The snapshot has each job's present condition, but not the
// way there, nor the jobs that were forgotten meanwhile.
func (w *writer) fill(e *entry) {
	slog.Warn("history has a gap, which is filled in from a snapshot as far as that goes", "after", w.applied, "to", e.index)
	reader := w.reader()
	unfinished, err := reader.ids("SELECT id FROM jobs WHERE ended IS NULL")
	w.fail(err)
	var lost []lsf.JobID
	for id := range unfinished {
		if _, live := e.snapshot.Job(id); !live {
			lost = append(lost, id)
		}
	}
	w.drop(lost)
	for job := range e.snapshot.Jobs() {
		w.fillJob(reader, e, job)
	}
}

func (w *writer) fillJob(reader Reader, e *entry, job *cluster.Job) {
	known, err := reader.Job(job.ID())
	if w.fail(err); w.err != nil {
		return
	}
	news := jobNews{id: job.ID(), finished: job.Finished()}
	if known == nil {
		news.submitted, news.script = job.Job, job.Script()
	}
	w.addNews(news, e.time)
	if known == nil {
		submitted := &api.Change{Kind: api.Change_SUBMITTED, Time: job.SubmitTime, State: api.JobState_PEND, Revision: job.Revision}
		w.addChange(&cluster.Transition{Job: job.ID(), Span: job.Array.All()}, submitted)
		w.fillLife(e, job, Life{Span: job.Array.All(), Changes: []*api.Change{submitted}})
		return
	}
	for life, err := range known.Lives(nil) {
		if w.fail(err); err == nil {
			w.fillLife(e, job, life)
		}
	}
}

// fillLife adds the changes that lead from what history knows of some elements to what the snapshot has.
func (w *writer) fillLife(e *entry, job *cluster.Job, life Life) {
	known := life.Condition()
	for span, element := range e.snapshot.Elements(job.ID(), life.Span) {
		t := &cluster.Transition{Job: job.ID(), Array: job.Array, Span: span, Old: cluster.Element{Run: element.Run}, Next: element}
		state, revision := known.State, element.Terms.Revision
		if revision != life.last().Revision {
			w.addChange(t, &api.Change{Kind: api.Change_MODIFIED, Time: life.last().Time, State: state, Revision: revision})
		}
		if run := element.Run; run != nil && run.Id != known.Run.GetId() {
			state = api.JobState_RUN
			w.addChange(t, &api.Change{Kind: api.Change_DISPATCHED, Time: run.StartTime, State: state, Revision: revision, Run: run})
		} else if run != nil && run.Reservation != known.Run.Reservation {
			w.addChange(t, &api.Change{Kind: api.Change_ATTACHED, Time: life.last().Time, State: state, Revision: revision, Run: run})
		}
		change := condition(element, e.time)
		if change.Outcome != nil {
			change.Time = change.Outcome.FinishTime
		}
		if change.Kind = moveKind(state, element.State); change.Kind != api.Change_NO_KIND {
			w.addChange(t, change)
		}
	}
}
