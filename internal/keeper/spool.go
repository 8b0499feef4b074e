package keeper

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"time"
)

const (
	day       = 24 * time.Hour
	spoolDays = 7
)

// spooledName matches the names that spool.create makes, and none of LSF's.
var spooledName = regexp.MustCompile(`^\d+(\.\d+)?\.basalt-[0-9a-f]{16}\.(out|err)$`)

// spool makes the files that hold a run's output when its target does not.
type spool struct {
	user    user
	sweeper *sweeper
	// dirs are tried in order.
	dirs    []string
	element string
}

func (s *setup) spool() spool {
	var dirs []string
	if dir := s.launch.Policy.GetSpoolDir(); dir != "" {
		dirs = append(dirs, dir)
	}
	if home := s.user.account.Home; home != "" {
		dirs = append(dirs, filepath.Join(home, ".lsbatch"))
	}
	return spool{user: s.user, sweeper: &s.machine.sweeper, dirs: dirs, element: s.elementName()}
}

// create runs as the user. The random part keeps apart clusters that share a home directory, and a job's reruns.
func (s spool) create(suffix string) (file *os.File, err error) {
	var random [8]byte
	_, _ = rand.Read(random[:])
	name := fmt.Sprintf("%s.basalt-%x%s", s.element, random, suffix)
	err = errors.New("the user has no home directory")
	for _, dir := range s.dirs {
		if file, err = createPrivate(dir, name); err == nil {
			s.sweeper.visit(s.user, dir)
			return file, nil
		}
	}
	return nil, fmt.Errorf("cannot use the spool: %w", err)
}

func createPrivate(dir, name string) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL | os.O_APPEND
	file, err := openFile(filepath.Join(dir, name), flags, 0o600)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return openFile(filepath.Join(dir, name), flags, 0o600)
}

// touch restarts a spooled file's time.
func touch(path string) error {
	now := time.Now()
	return os.Chtimes(path, now, now)
}

func keepUnlessEmpty(path string) (kept bool) {
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		_ = os.Remove(path)
		return false
	}
	return touch(path) == nil
}

// keepFresh saves the files of a job that runs quietly for days from being swept, by this host or another.
func (o *output) keepFresh(now time.Time) {
	if o.spooledPath() == "" || now.Sub(o.refreshed) < day {
		return
	}
	o.refreshed = now
	go o.user.do(func() error { //nolint:errcheck // there are six more days to try
		for _, s := range o.streams {
			if s.spooled != "" {
				_ = touch(s.spooled)
			}
		}
		return nil
	})
}

type sweptSpool struct {
	uid uint32
	dir string
}

// sweeper removes old output from each spool that is in use, once a day.
type sweeper struct {
	mu    sync.Mutex
	swept map[sweptSpool]time.Time
}

func (s *sweeper) visit(owner user, dir string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := sweptSpool{owner.account.Uid, dir}
	if time.Since(s.swept[key]) < day {
		return
	}
	if s.swept == nil {
		s.swept = map[sweptSpool]time.Time{}
	}
	s.swept[key] = time.Now()
	go owner.do(func() error { return sweep(key) }) //nolint:errcheck // a spool that cannot be listed is left alone
}

func sweep(spool sweptSpool) error {
	entries, err := os.ReadDir(spool.dir)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !spooledName.MatchString(entry.Name()) {
			continue
		}
		info, err := entry.Info()
		if err == nil && info.Sys().(*syscall.Stat_t).Uid == spool.uid && time.Since(info.ModTime()) > spoolDays*day {
			_ = os.Remove(filepath.Join(spool.dir, entry.Name()))
		}
	}
	return err
}
