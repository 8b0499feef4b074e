package jobview

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"basalt/api"
	"basalt/internal/wire"
)

// spoolMemory is how many bytes of records a spool keeps before it moves them to its file.
const spoolMemory = 1 << 20

// spool holds any number of records in bounded memory.
type spool struct {
	count  int
	file   *os.File // the older records; it has no name, so nothing is left behind
	recent []byte
	err    error
}

func (s *spool) add(record *api.JobRecord) {
	if s.err != nil {
		return
	}
	s.count++
	if s.recent, s.err = wire.Append(s.recent, record); s.err == nil && len(s.recent) > spoolMemory {
		if err := s.spill(); err != nil {
			s.err = fmt.Errorf("a listing this long needs room in $TMPDIR: %w", err)
		}
	}
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "bjobs"); err != nil {
			return err
		}
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	_, err = s.file.Write(s.recent)
	s.recent = s.recent[:0]
	return err
}

func (s *spool) each(visit func(*api.JobRecord)) error {
	var all io.Reader = bytes.NewReader(s.recent)
	if s.file != nil {
		if _, err := s.file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		all = io.MultiReader(s.file, all)
	}
	frames := wire.NewReader(all)
	for range s.count {
		record := new(api.JobRecord)
		if err := frames.Read(record); err != nil {
			return err
		}
		visit(record)
	}
	return nil
}

func (s *spool) discard() {
	if s.file != nil {
		_ = s.file.Close()
	}
	*s = spool{}
}
