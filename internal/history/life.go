package history

import (
	"cmp"
	"database/sql"
	"iter"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// pageRows is how many of a job's changes are read at a time.
const pageRows = 512

// Life is all that has happened to some elements that were always treated alike.
type Life struct {
	Span cluster.Span
	// Changes is never empty. Other lives share its items.
	Changes []*api.Change
}

func (l Life) last() *api.Change { return l.Changes[len(l.Changes)-1] }

// Terms is the elements' terms in the end.
func (l Life) Terms() (terms *api.Job) {
	for _, change := range l.Changes {
		terms = cmp.Or(change.Terms, terms)
	}
	return terms
}

// Condition is how the last change left the elements, with the run that it ended if it ended one.
func (l Life) Condition() *api.ElementRecord {
	last := l.last()
	record := &api.ElementRecord{State: last.State, Outcome: last.Outcome, SuspendedMillis: last.SuspendedMillis, Marks: last.Marks}
	for _, change := range l.Changes {
		if change.Run != nil || change.State.Waiting() && change != last {
			record.Run = change.Run
		}
	}
	return record
}

// Ends yields the life as it stood at each of its records in lsb.acct.
func (l Life) Ends() iter.Seq[Life] {
	return func(yield func(Life) bool) {
		for i, change := range l.Changes {
			if change.Accounted() && !yield(Life{l.Span, l.Changes[:i+1]}) {
				return
			}
		}
	}
}

// Lives yields, in order, the lives of the wanted elements. Wanting none selects all.
func (j *Job) Lives(wanted lsf.IndexList) iter.Seq2[Life, error] {
	return func(yield func(Life, error) bool) {
		for _, span := range j.Array.Select(wanted) {
			s := sweep{job: j, rest: span, after: changeRow{Span: span}}
			if j.changes != nil && len(wanted) == 0 {
				s.ahead, s.exhausted = j.changes, true
			}
			for s.rest.Len() > 0 {
				life, err := s.next()
				// A job that is being dropped, or is newer than the reader, has no submission.
				if err == nil && (len(life.Changes) == 0 || life.Changes[0].Kind != api.Change_SUBMITTED) {
					return
				}
				if !yield(life, err) || err != nil {
					return
				}
			}
		}
	}
}

type changeRow struct {
	job lsf.JobID
	cluster.Span
	serial serial
	change *api.Change
}

// sweep goes through a span of positions, holding only the changes that cover the one it is at and a page of later ones.
type sweep struct {
	job              *Job
	rest             cluster.Span
	covering, ahead  []changeRow
	after            changeRow // the last that was read
	begun, exhausted bool
}

func (s *sweep) next() (life Life, err error) {
	r, at := s.job.reader, s.rest.From
	if !s.begun && at > 0 {
		if s.covering, err = decodeChanges(r.statements.wideChanges.Query(int64(s.job.Id), int64(at), int64(r.lastChange))); err != nil {
			return life, err
		}
	}
	s.begun = true
	s.covering = slices.DeleteFunc(s.covering, func(row changeRow) bool { return row.To <= at })
	for err = s.readAhead(); err == nil && len(s.ahead) > 0 && s.ahead[0].From == at; err = s.readAhead() {
		s.covering, s.ahead = append(s.covering, s.ahead[0]), s.ahead[1:]
	}
	slices.SortFunc(s.covering, func(a, b changeRow) int { return cmp.Compare(a.serial, b.serial) })
	life.Span = s.rest
	if len(s.ahead) > 0 {
		life.Span.To = s.ahead[0].From
	}
	for _, row := range s.covering {
		life.Span.To, life.Changes = min(life.Span.To, row.To), append(life.Changes, row.change)
		if kind := row.change.Kind; err == nil && (kind == api.Change_SUBMITTED || kind == api.Change_MODIFIED) {
			row.change.Terms, err = s.job.terms(row.change.Revision)
		}
	}
	s.rest.From = life.Span.To
	return life, err
}

func (s *sweep) readAhead() (err error) {
	if len(s.ahead) > 0 || s.exhausted {
		return nil
	}
	r := s.job.reader
	s.ahead, err = decodeChanges(r.statements.changes.Query(
		int64(s.job.Id), int64(s.after.From), int64(s.after.serial), int64(s.rest.To), int64(r.lastChange)))
	if s.exhausted = len(s.ahead) < pageRows; !s.exhausted {
		s.after = s.ahead[pageRows-1]
	}
	return err
}

func decodeChanges(result *sql.Rows, err error) (rows []changeRow, _ error) {
	var job, first, past, number int64
	var data sql.RawBytes
	err = eachRow(result, err, func(result *sql.Rows) error {
		if err := result.Scan(&job, &first, &past, &number, &data); err != nil {
			return err
		}
		span, change := cluster.Span{From: cluster.Position(first), To: cluster.Position(past)}, new(api.Change)
		rows = append(rows, changeRow{lsf.JobID(job), span, serial(number), change})
		return change.UnmarshalVT(data)
	})
	return rows, err
}
