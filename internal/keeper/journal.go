package keeper

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"basalt/api"
	"basalt/internal/wire"
)

const (
	journalVersion = 1
	// A frame is a length, a message, and a checksum of both.
	lengthSize, checksumSize = 4, 4
	// journalSlack is how far the file may outgrow twice its useful content.
	journalSlack = 4 << 20
)

// journal is an append-only file: a header, then records.
type journal struct {
	path   string
	header *api.JournalHeader
	file   *os.File
	size   int64
	// compactSize is the size after the last rewrite.
	compactSize int64
	unwritten   []byte
}

func appendFrame(buffer []byte, message wire.Message) []byte {
	start := len(buffer)
	buffer, err := wire.Append(buffer, message)
	if err != nil {
		slog.Error("cannot encode a journal record", "error", err)
		return buffer[:start]
	}
	return binary.BigEndian.AppendUint32(buffer, crc32.ChecksumIEEE(buffer[start:]))
}

// cutFrame decodes the first frame of data, if it is whole.
func cutFrame(data []byte, message wire.Message) (rest []byte, ok bool) {
	if len(data) < lengthSize {
		return data, false
	}
	end := lengthSize + int(binary.BigEndian.Uint32(data))
	if len(data) < end+checksumSize || binary.BigEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) ||
		message.UnmarshalVT(data[lengthSize:end]) != nil {
		return data, false
	}
	return data[end+checksumSize:], true
}

// readJournal returns the header, and the records up to the first damaged one. After damage the header has no incarnation.
func readJournal(path string) (header *api.JournalHeader, records []*api.JournalRecord, err error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	header = new(api.JournalHeader)
	data, ok := cutFrame(data, header)
	if ok && header.Version != journalVersion {
		return nil, nil, fmt.Errorf("%s has version %d, and this keeper reads version %d", path, header.Version, journalVersion)
	}
	for ok {
		record := &api.JournalRecord{}
		if data, ok = cutFrame(data, record); ok {
			records = append(records, record)
		}
	}
	if len(data) > 0 {
		slog.Warn("dropped the journal's damaged tail", "path", path, "bytes", len(data))
		header.Incarnation = ""
	}
	return header, records, nil
}

func (j *journal) add(record *api.JournalRecord) { j.unwritten = appendFrame(j.unwritten, record) }

// flush writes what was added. After a failure the next flush tries again at the same offset, which leaves no hole.
func (j *journal) flush() error {
	if _, err := j.file.WriteAt(j.unwritten, j.size); err != nil {
		return err
	}
	j.size += int64(len(j.unwritten))
	j.unwritten = j.unwritten[:0]
	return nil
}

func (j *journal) bloated() bool { return j.size > 2*j.compactSize+journalSlack }

// rewrite atomically replaces the file with one that holds just these records.
func (j *journal) rewrite(records []*api.JournalRecord) error {
	data := appendFrame(nil, j.header)
	for _, record := range records {
		data = appendFrame(data, record)
	}
	file, err := os.OpenFile(j.path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	if err == nil {
		err = os.Rename(file.Name(), j.path)
	}
	if err != nil {
		return errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	_ = j.close()
	j.file, j.size, j.compactSize, j.unwritten = file, int64(len(data)), int64(len(data)), nil
	return syncDirectory(filepath.Dir(j.path))
}

func (j *journal) close() error { return j.file.Close() }

func syncDirectory(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
