package keeper

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
)

// searchableByAll lets a job's user reach a file whose name it knows.
const searchableByAll = 0o711

// programSuffix marks the job files that are executable.
const programSuffix = ".program"

// jobFile is a file that the keeper writes for a job to read.
type jobFile struct {
	path    string
	write   sync.Once
	err     error
	readers int
}

type jobFileKey struct {
	uid     uint32
	suffix  string
	content [sha256.Size]byte
}

// fileStore holds one copy of each content for each user, so that most elements of an array write nothing.
type fileStore struct {
	dir     string
	mu      sync.Mutex
	files   map[jobFileKey]*jobFile
	written int
}

// openFileStore discards the last keeper's files, as its jobs are over.
func openFileStore(keeperDir string) (*fileStore, error) {
	dir := filepath.Join(keeperDir, "jobs")
	err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
	if err == nil && keeperIdentity.uid == 0 {
		err = errors.Join(letAllSearch(keeperDir), letAllSearch(dir))
	}
	return &fileStore{dir: dir, files: map[jobFileKey]*jobFile{}}, err
}

func letAllSearch(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	return os.Chmod(dir, info.Mode()|searchableByAll)
}

// acquire returns a file with this content that only its owner can read. Release it even after an error.
func (s *fileStore) acquire(owner user, suffix string, content []byte) (*jobFile, error) {
	key := jobFileKey{owner.account.Uid, suffix, sha256.Sum256(content)}
	s.mu.Lock()
	file := s.files[key]
	if file == nil {
		s.written++
		file = &jobFile{path: filepath.Join(s.dir, strconv.Itoa(s.written)+suffix)}
		s.files[key] = file
	}
	file.readers++
	s.mu.Unlock()

	file.write.Do(func() {
		if err := writeOwned(file.path, content, owner); err != nil {
			file.err = fmt.Errorf("cannot write the job's files: %w", err)
		}
	})
	return file, file.err
}

func writeOwned(path string, content []byte, owner user) error {
	mode := os.FileMode(0o400)
	if filepath.Ext(path) == programSuffix {
		mode = 0o500
		// A file cannot be executed while a child that is between fork and exec has it open for writing.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	file, err := openFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil && owner.foreign {
		err = file.Chown(int(owner.account.Uid), int(owner.account.Gid))
	}
	return errors.Join(err, file.Close())
}

// scratch returns a file without a name, for what a task reads or writes. Unlike a pipe, it never holds anyone up.
func (s *fileStore) scratch() (*os.File, error) {
	file, err := os.CreateTemp(s.dir, "scratch")
	if err == nil {
		_ = os.Remove(file.Name())
	}
	return file, err
}

// release skips nil files.
func (s *fileStore) release(files ...*jobFile) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, file := range files {
		if file != nil {
			file.readers--
		}
	}
}

// removeUnused is apart from release so that a file survives the gap between one element and the next.
func (s *fileStore) removeUnused() {
	var unused []string
	s.mu.Lock()
	for key, file := range s.files {
		if file.readers == 0 {
			delete(s.files, key)
			unused = append(unused, file.path)
		}
	}
	s.mu.Unlock()
	for _, path := range unused {
		_ = os.Remove(path)
	}
}

func (s *fileStore) close() error { return os.RemoveAll(s.dir) }
