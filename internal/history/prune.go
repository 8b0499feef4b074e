package history

import (
	"context"
	"errors"
	"math"

	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// pruneJobs is how many jobs one transaction drops.
const pruneJobs = 500

// pruner is the writer's part in retention.
type pruner struct {
	nextPrune cluster.Time
	overfull  bool // it stopped only to let entries be written
}

// prune drops the jobs that ended first, while they are too old or history is too large. SQLite uses their pages again.
func (w *writer) prune(view *cluster.State) error {
	if !w.overfull && now() < w.nextPrune {
		return nil
	}
	w.overfull, w.nextPrune = false, now().Add(tidyEvery/2)
	before, err := w.horizon(view)
	if err != nil {
		return err
	}
	var old []lsf.JobID
	rows, err := w.conn.QueryContext(context.Background(), "SELECT id FROM jobs WHERE ended < ? ORDER BY ended", int64(before))
	if err != nil {
		return err
	}
	for len(old) < pruneJobs && err == nil && rows.Next() {
		var id lsf.JobID
		err = rows.Scan(&id)
		if _, live := view.Job(id); !live {
			old = append(old, id)
		}
	}
	if err = errors.Join(err, rows.Err(), rows.Close()); err != nil || len(old) == 0 {
		return err
	}
	err = w.transact(func() { w.drop(old) })
	w.overfull = err == nil && len(old) == pruneJobs
	return err
}

// horizon is the time before which a job must have ended to be dropped.
func (w *writer) horizon(view *cluster.State) (cluster.Time, error) {
	params := &view.Config.Params
	var used lsf.Bytes
	err := w.queryRow("SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size").Scan(&used)
	switch {
	case params.HistorySize > 0 && used > params.HistorySize:
		return now().Add(-params.CleanPeriod), err
	case params.HistoryRetention > 0:
		return now().Add(-max(params.HistoryRetention, params.CleanPeriod)), err
	}
	return math.MinInt64, err
}

func (w *writer) drop(jobs []lsf.JobID) {
	for _, query := range [...]string{
		"DELETE FROM changes WHERE job = ?", "DELETE FROM revisions WHERE job = ?", "DELETE FROM jobs WHERE id = ?",
	} {
		statement, err := w.conn.PrepareContext(context.Background(), query)
		if w.fail(err); err != nil {
			return
		}
		for _, id := range jobs {
			w.exec(statement, int64(id))
		}
		w.fail(statement.Close())
	}
}
