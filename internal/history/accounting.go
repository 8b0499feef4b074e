package history

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

const (
	accountingName = "lsb.acct"
	// maxLineBytes bounds what one transaction adds to lsb.acct. The rest is owed to later ones.
	maxLineBytes = 4 << 20
)

// accountingMark is the file that is being written, and how much of it is committed.
type accountingMark struct {
	inode, bytes int64
	began        cluster.Time
}

// accountant is the writer's part in lsb.acct.
type accountant struct {
	lines   []byte
	owing   bool // owed_lines has rows
	stalled bool // the file cannot be written, so every line is owed
	users   userIDs
}

// openAccounting returns lsb.acct as it was at the last commit, or nil if the lines will have to wait.
func (w *writer) openAccounting(conf *config.Config) *os.File {
	if conf == nil {
		w.stalled = true
		return nil
	}
	path := filepath.Join(w.AccountingDir(conf.Cluster), accountingName)
	file, err := w.resume(path)
	if err == nil && w.accounting.due(&conf.Params) {
		if err = errors.Join(file.Close(), archive(path, conf.Params.AccountingFiles)); err == nil {
			w.accounting = accountingMark{}
			file, err = w.resume(path)
		}
	}
	if w.stall(err) {
		return nil
	}
	return file
}

func (w *writer) stall(err error) bool {
	if err != nil && !w.stalled {
		slog.Error("lsb.acct cannot be written, and its records are kept until it can", "cause", err)
	}
	w.stalled = err != nil
	return w.stalled
}

func (m accountingMark) due(params *config.Params) bool {
	return m.bytes > 0 && (params.AccountingSize > 0 && lsf.Bytes(m.bytes) >= params.AccountingSize ||
		params.AccountingAge > 0 && m.began.Add(params.AccountingAge) <= now())
}

// resume cuts off lines that were never committed. A file that is not the one last written, because it is new or was
// there before or an administrator has replaced it, is taken as it is.
func (w *writer) resume(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil {
		switch inode := int64(info.Sys().(*syscall.Stat_t).Ino); {
		case inode != w.accounting.inode || info.Size() < w.accounting.bytes:
			err = w.transact(func() {
				w.accounting = accountingMark{inode, info.Size(), now()}
				w.fail(syncDir(filepath.Dir(path)))
			})
		case info.Size() > w.accounting.bytes:
			err = file.Truncate(w.accounting.bytes)
		}
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// archive makes the file lsb.acct.1, as in LSF, and keeps so many archives. Zero keeps all.
func archive(path string, keep int) error {
	name := func(n int) string { return fmt.Sprintf("%s.%d", path, n) }
	free := 1
	for _, err := os.Lstat(name(free)); err == nil; _, err = os.Lstat(name(free)) {
		free++
	}
	for n := free - 1; n > 0; n-- {
		var err error
		if keep > 0 && n >= keep {
			err = os.Remove(name(n))
		} else {
			err = os.Rename(name(n), name(n+1))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.Rename(path, name(1))
}

// account adds a line for each element of a transition that ended something, or owes it.
func (w *writer) account(t *cluster.Transition, change *api.Change) {
	ended := api.ElementRecord{State: change.State, Run: t.Old.Run, Outcome: change.Outcome, SuspendedMillis: change.SuspendedMillis}
	record := &api.JobRecord{Job: t.Next.Terms, Elements: elementRecords(t.Array, t.Span, &ended)}
	if !w.stalled {
		w.addLines(record)
	}
	if len(record.Elements) > 0 {
		w.execText("INSERT INTO owed_lines (record) VALUES (?)", w.encode(record))
		w.owing = true
	}
}

// addLines takes from the record as many elements as there is room for.
func (w *writer) addLines(record *api.JobRecord) {
	for ; len(record.Elements) > 0 && len(w.lines) < maxLineBytes; record.Elements = record.Elements[1:] {
		element := record.Elements[0]
		line := finishRecord(record.Job, element, w.users.find(record.Job.User))
		for indices := element.Indices; ; indices.Start += indices.Step {
			if len(w.lines) >= maxLineBytes {
				return
			}
			line.Index = lsf.Index(indices.GetStart())
			if w.lines = line.Append(w.lines); indices.GetStart() == indices.GetEnd() {
				break
			}
		}
	}
}

// payLines adds the oldest lines that are owed, as far as there is room.
func (w *writer) payLines() {
	for w.owing && w.err == nil && len(w.lines) < maxLineBytes {
		var id int64
		var data []byte
		err := w.queryRow("SELECT id, record FROM owed_lines ORDER BY id LIMIT 1").Scan(&id, &data)
		if w.owing = !errors.Is(err, sql.ErrNoRows); !w.owing {
			return
		}
		record := new(api.JobRecord)
		w.fail(errors.Join(err, record.UnmarshalVT(data)))
		if w.addLines(record); len(record.Elements) == 0 {
			w.execText("DELETE FROM owed_lines WHERE id = ?", id)
		} else {
			w.execText("UPDATE owed_lines SET record = ? WHERE id = ?", w.encode(record), id)
		}
	}
}

// appendLines makes the transaction's lines durable, before it commits their length.
func (w *writer) appendLines(file *os.File) {
	if w.payLines(); w.err != nil || len(w.lines) == 0 {
		return
	}
	_, err := file.Write(w.lines)
	if err = errors.Join(err, file.Sync()); w.stall(err) {
		w.fail(err)
	}
	w.accounting.bytes += int64(len(w.lines))
}
