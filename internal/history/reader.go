package history

import (
	"cmp"
	"database/sql"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// Reader reads history as it was at one commit. It holds no transaction while its caller runs, so a slow command
// holds up nothing.
type Reader struct {
	statements *readStatements
	lastChange serial
}

type readStatements struct {
	db                                                  *sql.DB
	jobs, revision, changes, wideChanges, changesOfJobs *sql.Stmt
}

func prepareReads(db *sql.DB) (*readStatements, error) {
	p := preparer{prepare: db.Prepare}
	s := &readStatements{
		db:       db,
		jobs:     p.statement("SELECT terms, script FROM jobs WHERE id BETWEEN ? AND ?"),
		revision: p.statement("SELECT terms FROM revisions WHERE job = ? AND revision = ?"),
		changes: p.statement(`SELECT job, first, past, serial, change FROM changes
			WHERE job = ? AND (first, serial) > (?, ?) AND first < ? AND serial <= ? ORDER BY first, serial LIMIT ` + strconv.Itoa(pageRows)),
		changesOfJobs: p.statement(`SELECT job, first, past, serial, change FROM changes
			WHERE job BETWEEN ? AND ? AND serial <= ? ORDER BY job, first, serial LIMIT ` + strconv.Itoa(pageRows)),
		wideChanges: p.statement(`SELECT job, first, past, serial, change FROM changes INDEXED BY wide_changes
			WHERE job = ?1 AND past > first + 1 AND past > ?2 AND first < ?2 AND serial <= ?3`),
	}
	return s, p.err
}

// Search yields, in order, the IDs of the jobs that may have elements in a query's intervals. It looks only at one
// user's, unless that is empty.
func (r Reader) Search(query *api.HistoryQuery, user string) (iter.Seq[lsf.JobID], error) {
	const ofUser = " AND (?1 = '' OR user = ?1)"
	switch completed, submitted, dispatched := query.Completed, query.Submitted, query.Dispatched; {
	case completed != nil:
		return r.ids("SELECT job FROM changes INDEXED BY accounted_changes CROSS JOIN jobs ON id = job WHERE accounted BETWEEN ?2 AND ?3"+ofUser,
			user, completed.FromTime, completed.ToTime)
	case submitted != nil:
		return r.ids("SELECT id FROM jobs WHERE submitted BETWEEN ?2 AND ?3"+ofUser, user, submitted.FromTime, submitted.ToTime)
	case dispatched != nil:
		return r.ids("SELECT id FROM jobs WHERE ended >= ?2 AND +submitted <= ?3"+ofUser+
			" UNION ALL SELECT id FROM jobs WHERE ended IS NULL"+ofUser, user, dispatched.FromTime, dispatched.ToTime)
	case user != "":
		return r.ids("SELECT id FROM jobs WHERE user = ?", user)
	}
	return r.ids("SELECT id FROM jobs")
}

// ids sorts a query's result, at the cost of about a bit for each ID.
func (r Reader) ids(query string, args ...any) (iter.Seq[lsf.JobID], error) {
	blocks := map[lsf.JobID]uint64{}
	rows, err := r.statements.db.Query(query, args...)
	err = eachRow(rows, err, func(rows *sql.Rows) error {
		var id int64
		err := rows.Scan(&id)
		blocks[lsf.JobID(id/64)] |= 1 << (id % 64)
		return err
	})
	return func(yield func(lsf.JobID) bool) {
		for _, block := range slices.Sorted(maps.Keys(blocks)) {
			for set := blocks[block]; set != 0; set &= set - 1 {
				if !yield(block*64 + lsf.JobID(bits.TrailingZeros64(set))) {
					return
				}
			}
		}
	}, err
}

// Job is a job that history has.
type Job struct {
	// Job is its terms at submission.
	*api.Job
	Array cluster.Array
	// Script is api.ScriptSummary of its spooled script, which is private.
	Script string

	reader    Reader
	changes   []changeRow // all of them, if they were read with those of its neighbours
	revisions map[uint32]*api.Job
}

// Job returns nil for a job that history lacks.
func (r Reader) Job(id lsf.JobID) (*Job, error) {
	jobs, err := r.between(id, id)
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	return jobs[0], nil
}

// neighbours is how far apart the IDs of jobs that are read together may be.
const neighbours = 64

// Jobs yields those of some jobs, in ascending order, that history has. Neighbours share their queries.
func (r Reader) Jobs(ids iter.Seq[lsf.JobID]) iter.Seq2[*Job, error] {
	return func(yield func(*Job, error) bool) {
		var group []lsf.JobID
		flush := func() bool {
			jobs, err := r.withChanges(group[0], group[len(group)-1])
			if err != nil {
				yield(nil, err)
				return false
			}
			return !slices.ContainsFunc(jobs, func(job *Job) bool { return slices.Contains(group, lsf.JobID(job.Id)) && !yield(job, nil) })
		}
		for id := range ids {
			if len(group) > 0 && id >= group[0]+neighbours {
				if !flush() {
					return
				}
				group = group[:0]
			}
			group = append(group, id)
		}
		if len(group) > 0 {
			flush()
		}
	}
}

func (r Reader) between(first, last lsf.JobID) (jobs []*Job, _ error) {
	rows, err := r.statements.jobs.Query(int64(first), int64(last))
	err = eachRow(rows, err, func(rows *sql.Rows) error {
		var terms, script sql.RawBytes
		if err := rows.Scan(&terms, &script); err != nil {
			return err
		}
		job := &Job{Job: new(api.Job), Script: string(script), reader: r}
		if err := job.UnmarshalVT(terms); err != nil {
			return err
		}
		indices, err := api.ToIndexList(job.Spec.GetArray())
		job.Array, jobs = cluster.NewArray(indices), append(jobs, job)
		return err
	})
	return jobs, err
}

// withChanges is between, with the changes of as many of the jobs as one page holds whole.
func (r Reader) withChanges(first, last lsf.JobID) ([]*Job, error) {
	jobs, err := r.between(first, last)
	if err != nil {
		return nil, err
	}
	rows, err := decodeChanges(r.statements.changesOfJobs.Query(int64(first), int64(last), int64(r.lastChange)))
	complete := len(rows) < pageRows
	for _, job := range jobs {
		n := slices.IndexFunc(rows, func(row changeRow) bool { return row.job > lsf.JobID(job.Id) })
		if n < 0 && !complete {
			break
		} else if n < 0 {
			n = len(rows)
		}
		job.changes, rows = rows[:n], rows[n:]
	}
	return jobs, err
}

func (j *Job) terms(revision uint32) (*api.Job, error) {
	if revision == j.Revision {
		return j.Job, nil
	}
	if terms, known := j.revisions[revision]; known {
		return terms, nil
	}
	var data []byte
	if err := j.reader.statements.revision.QueryRow(int64(j.Id), revision).Scan(&data); err != nil {
		return nil, err
	}
	if j.revisions == nil {
		j.revisions = map[uint32]*api.Job{}
	}
	j.revisions[revision] = new(api.Job)
	return j.revisions[revision], j.revisions[revision].UnmarshalVT(data)
}

// Record describes elements that are in one condition. Its command may be the private script.
func (j *Job) Record(terms *api.Job, span cluster.Span, condition *api.ElementRecord) *api.JobRecord {
	command := cmp.Or(terms.Spec.GetCommand(), j.Script)
	return &api.JobRecord{Job: terms, Command: command, Elements: elementRecords(j.Array, span, condition)}
}

func elementRecords(array cluster.Array, span cluster.Span, like *api.ElementRecord) (records []*api.ElementRecord) {
	if array == nil {
		return []*api.ElementRecord{like}
	}
	for indices := range array.Indices(span) {
		record := *like
		record.Indices = api.FromIndexRange(indices)
		records = append(records, &record)
	}
	return records
}
