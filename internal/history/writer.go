package history

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/store"
)

// serial numbers the changes in the order in which they happened.
type serial int64

// progress is how far history has got.
type progress struct {
	applied    store.Index
	lastChange serial
	accounting accountingMark
}

// writer is the one connection that changes the database. After an error in a transaction it does nothing more.
type writer struct {
	Options
	db    *sql.DB
	conn  *sql.Conn
	reads *readStatements

	insertJob, endJob, insertRevision, insertChange, saveProgress *sql.Stmt

	progress
	err error
	accountant
	pruner
}

func (w *writer) open() (err error) {
	if w.db, err = openDatabase(w.Dir); err != nil {
		return err
	}
	if w.conn, err = w.db.Conn(context.Background()); err != nil {
		return err
	}
	p := preparer{prepare: func(query string) (*sql.Stmt, error) { return w.conn.PrepareContext(context.Background(), query) }}
	w.insertJob = p.statement("INSERT INTO jobs VALUES (?, ?, ?, NULL, ?, ?)")
	w.endJob = p.statement("UPDATE jobs SET ended = nullif(?, 0) WHERE id = ?")
	w.insertRevision = p.statement("INSERT OR IGNORE INTO revisions VALUES (?, ?, ?)")
	w.insertChange = p.statement("INSERT INTO changes VALUES (?, ?, ?, ?, nullif(?, 0), ?)")
	w.saveProgress = p.statement("UPDATE progress SET applied = ?, last_change = ?, acct_inode = ?, acct_bytes = ?, acct_began = ?")
	w.reads, err = prepareReads(w.db)
	mark := &w.accounting
	return errors.Join(p.err, err, w.queryRow("SELECT *, EXISTS (SELECT 1 FROM owed_lines) FROM progress").
		Scan(&w.applied, &w.lastChange, &mark.inode, &mark.bytes, &mark.began, &w.owing))
}

func (w *writer) close() {
	if w.conn != nil {
		_ = w.conn.Close()
	}
	if w.db != nil {
		_ = w.db.Close() // what matters is committed
	}
	w.db, w.conn = nil, nil
}

func (w *writer) reader() Reader { return Reader{w.reads, w.lastChange} }

// busy reports whether a batch would have work without any entries.
func (w *writer) busy() bool { return w.owing && !w.stalled || w.overfull }

func (w *writer) write(b batch) error {
	if w.db == nil {
		if err := w.open(); err != nil {
			w.close()
			return err
		}
	}
	if b.view == nil {
		return nil
	}
	if len(b.entries) > 0 || w.owing {
		if err := w.writeEntries(b); err != nil {
			return err
		}
	}
	// While the log is being replayed, the view lacks jobs that the state has.
	if b.viewIndex >= w.applied && b.view.Config != nil {
		if err := w.prune(b.view); err != nil {
			slog.Warn("old history cannot be dropped", "cause", err)
		}
	}
	return nil
}

func (w *writer) writeEntries(b batch) error {
	file := w.openAccounting(b.view.Config)
	work := func() {
		w.lines = w.lines[:0]
		for _, e := range b.entries {
			if e.index > w.applied {
				w.addEntry(e)
			}
		}
		if !w.stalled {
			w.appendLines(file)
		}
	}
	if file != nil {
		defer file.Close()
		if err := w.transact(work); !w.stalled {
			return err
		}
	}
	return w.transact(work) // which owes every line
}

// transact commits the work and the progress, or leaves both as they were.
func (w *writer) transact(work func()) error {
	before, owed := w.progress, w.owing
	w.err = nil
	w.execText("BEGIN IMMEDIATE")
	work()
	mark := w.accounting
	w.exec(w.saveProgress, w.applied, w.lastChange, mark.inode, mark.bytes, mark.began)
	if w.execText("COMMIT"); w.err != nil {
		_, _ = w.conn.ExecContext(context.Background(), "ROLLBACK") // fails if SQLite has done so itself
		w.progress, w.owing = before, owed
	}
	return w.err
}

func (w *writer) exec(statement *sql.Stmt, args ...any) {
	if w.err == nil {
		_, w.err = statement.Exec(args...)
	}
}

func (w *writer) execText(query string, args ...any) {
	if w.err == nil {
		_, w.err = w.conn.ExecContext(context.Background(), query, args...)
	}
}

func (w *writer) queryRow(query string) *sql.Row {
	return w.conn.QueryRowContext(context.Background(), query)
}

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *writer) encode(message interface{ MarshalVT() ([]byte, error) }) []byte {
	data, err := message.MarshalVT()
	w.fail(err)
	return data
}

func (w *writer) addEntry(e *entry) {
	if e.snapshot != nil {
		w.fill(e)
	}
	for _, news := range e.jobs {
		w.addNews(news, e.time)
	}
	for i := range e.transitions {
		t := &e.transitions[i]
		if change := describe(t, e.time); change != nil {
			w.addChange(t, change)
		}
	}
	w.applied = e.index
}

func (w *writer) addNews(news jobNews, at cluster.Time) {
	if job := news.submitted; job != nil {
		var script []byte
		if job.Spec.GetCommand() == "" {
			script = []byte(api.ScriptSummary(news.script))
		}
		w.exec(w.insertJob, int64(job.Id), job.User, job.SubmitTime, w.encode(job), script)
	}
	if news.finished {
		w.exec(w.endJob, int64(at), int64(news.id))
	} else if news.submitted == nil {
		w.exec(w.endJob, 0, int64(news.id))
	}
}

func (w *writer) addChange(t *cluster.Transition, change *api.Change) {
	if change.Kind == api.Change_MODIFIED {
		w.exec(w.insertRevision, int64(t.Job), change.Revision, w.encode(t.Next.Terms))
	}
	var accounted int64
	if change.Accounted() {
		accounted = change.Time
		w.account(t, change)
	}
	w.lastChange++
	w.exec(w.insertChange, int64(t.Job), int64(t.Span.From), int64(w.lastChange), int64(t.Span.To), accounted, w.encode(change))
}
