package jobview

import (
	"basalt/api"
	"basalt/internal/lsf"
)

// Listing prints the answer to one query.
type Listing interface {
	// Add takes the next record.
	Add(*api.JobRecord)
	// Restart says that the records start over, perhaps changed, after a broken connection.
	Restart()
	// Finish ends a complete answer.
	Finish() (Tally, error)
}

// Tally is what a listing held.
type Tally struct {
	Rows     int
	NotFound []*api.JobRef
}

// stream is a Listing that prints each row at once, and never the same job or element twice.
type stream struct {
	style   *Style
	print   func(r *row, first bool)
	printed rowSet
	tally   Tally
}

func (s *stream) Add(record *api.JobRecord) {
	if record.NotFound != nil {
		s.tally.NotFound = append(s.tally.NotFound, record.NotFound)
		return
	}
	for r := range rows(s.style, record) {
		if s.printed.add(lsf.JobID(r.job.Id), r.index) {
			s.print(r, s.tally.Rows == 0)
			s.tally.Rows++
		}
	}
}

func (s *stream) Restart() {
	s.printed.seal()
	s.tally.NotFound = nil
}

func (s *stream) Finish() (Tally, error) { return s.tally, nil }

// rowSet remembers rows. One answer never repeats a row, so the current answer's are only noted, as ranges; they are
// made searchable in the rare case that another answer follows.
type rowSet struct {
	current []span
	earlier map[block]uint64 // a bit for each index
}

type span struct {
	job lsf.JobID
	lsf.IndexRange
}

// block is 64 neighbouring indices of one job.
type block struct {
	job    lsf.JobID
	number lsf.Index
}

func locate(job lsf.JobID, index lsf.Index) (block, uint64) {
	return block{job, index / 64}, 1 << (index % 64)
}

// add reports whether the row is new.
func (s *rowSet) add(job lsf.JobID, index lsf.Index) bool {
	if at, bit := locate(job, index); s.earlier[at]&bit != 0 {
		return false
	}
	if n := len(s.current); n == 0 || !s.current[n-1].extend(job, index) {
		s.current = append(s.current, span{job, lsf.IndexRange{Start: index, End: index, Step: 1}})
	}
	return true
}

func (s *span) extend(job lsf.JobID, index lsf.Index) bool {
	if job != s.job || index <= s.End || (s.Start != s.End && index-s.End != s.Step) {
		return false
	}
	s.Step, s.End = index-s.End, index
	return true
}

// seal ends the current answer.
func (s *rowSet) seal() {
	if s.earlier == nil {
		s.earlier = map[block]uint64{}
	}
	for _, span := range s.current {
		for index := span.Start; index <= span.End; index += span.Step {
			at, bit := locate(span.job, index)
			s.earlier[at] |= bit
		}
	}
	s.current = nil
}
