package history

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver
)

const (
	// DatabaseName is the file in Options.Dir.
	DatabaseName = "history.db"
	format       = 1
	connections  = 8
)

// A row of changes is about the positions from first up to, but without, past. Blobs are the schema's messages.
const schema = `
CREATE TABLE progress (applied, last_change, acct_inode, acct_bytes, acct_began);
INSERT INTO progress VALUES (0, 0, 0, 0, 0);

CREATE TABLE jobs (id INTEGER PRIMARY KEY, user TEXT, submitted INTEGER, ended INTEGER, terms BLOB, script BLOB);
CREATE INDEX jobs_by_user ON jobs (user);
CREATE INDEX jobs_by_submission ON jobs (submitted);
CREATE INDEX jobs_by_end ON jobs (ended);

CREATE TABLE revisions (job INTEGER, revision INTEGER, terms BLOB, PRIMARY KEY (job, revision)) WITHOUT ROWID;

CREATE TABLE changes (job INTEGER, first INTEGER, serial INTEGER, past INTEGER, accounted INTEGER, change BLOB,
	PRIMARY KEY (job, first, serial)) WITHOUT ROWID;
CREATE INDEX wide_changes ON changes (job, past) WHERE past > first + 1;
CREATE INDEX accounted_changes ON changes (accounted) WHERE accounted IS NOT NULL;

CREATE TABLE owed_lines (id INTEGER PRIMARY KEY, record BLOB);
`

func openDatabase(dir string) (*sql.DB, error) {
	path, err := filepath.Abs(filepath.Join(dir, DatabaseName))
	if err != nil {
		return nil, err
	}
	// It holds users' scripts. SQLite gives its other files the mode of this one.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(5000)&_pragma=journal_mode(wal)" +
		"&_pragma=synchronous(full)&_pragma=journal_size_limit(16777216)&_pragma=cache_size(-8192)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	if err := checkFormat(db); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

// checkFormat creates the tables of a new database.
func checkFormat(db *sql.DB) error {
	var stored int
	if err := db.QueryRow("PRAGMA user_version").Scan(&stored); err != nil || stored == format {
		return err
	}
	if stored != 0 {
		return fmt.Errorf("it has format %d, and this version of Basalt reads %d", stored, format)
	}
	_, err := db.Exec(fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT", schema, format))
	return err
}

// preparer prepares statements until one fails.
type preparer struct {
	prepare func(string) (*sql.Stmt, error)
	err     error
}

func (p *preparer) statement(query string) (statement *sql.Stmt) {
	if p.err == nil {
		statement, p.err = p.prepare(query)
	}
	return statement
}

// eachRow calls scan for each row of a query's result.
func eachRow(rows *sql.Rows, err error, scan func(*sql.Rows) error) error {
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
