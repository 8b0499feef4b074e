package keeper

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
)

// fallbackCwd is where LSF runs a job whose working directory is missing.
const fallbackCwd = "/tmp"

var errCwdMissing = errors.New("cannot enter the working directory")

func (s *setup) findCwd() error {
	var patterned bool
	s.cwd, patterned = s.expandDirectory(cmp.Or(s.launch.Procedure.GetCwd(), s.spec().Cwd))
	err := checkEnterable(s.cwd)
	if err != nil && patterned {
		err = s.makeEnterable(s.cwd)
	}
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%w %s: %w", errCwdMissing, s.cwd, err)
	if !s.launch.Policy.GetRunInTmpWithoutCwd() {
		return err
	}
	s.cwd = fallbackCwd
	s.remarks = append(s.remarks, fmt.Sprintf("%v, so the job ran in %s", err, fallbackCwd))
	return nil
}

func (s *setup) makeEnterable(dir string) error {
	if err := s.user.makeDirectories(dir); err != nil {
		return err
	}
	return checkEnterable(dir)
}

// makeOutputDir lets the job run without the directory, as LSF does.
func (s *setup) makeOutputDir() {
	name := cmp.Or(s.launch.Procedure.GetOutputDir(), s.spec().OutputDir)
	if name == "" {
		return
	}
	dir, _ := s.expandDirectory(name)
	if err := s.makeEnterable(dir); err != nil {
		s.remarks = append(s.remarks, fmt.Sprintf("cannot use the output directory %s: %v; the working directory took its place", dir, err))
		return
	}
	s.outputDir = dir
}

// expandDirectory returns the full path for -cwd or -outdir.
func (s *setup) expandDirectory(name string) (path string, patterned bool) {
	path = name
	if strings.Contains(name, "%") {
		job := s.launch.Job
		path = strings.NewReplacer(
			"%JG", job.GetJobGroup(), "%G", job.GetUserGroup(),
			"%J", s.jobID(), "%EJ", s.jobID(),
			"%I", s.index(), "%EI", s.index(),
			"%P", job.GetProject(),
			"%U", s.user.account.Name,
			"%H", string(s.host),
		).Replace(name)
	}
	patterned = path != name
	if strings.HasPrefix(name, "%") {
		// A job group starts with a slash, and an empty pattern may uncover one.
		path = "./" + path
	}
	return filepath.Clean(resolve(cmp.Or(s.spec().SubmitDir, s.user.account.Home, "/"), s.expandHome(path))), patterned
}

// makeTmpdir never reuses a directory: one of that name may be another user's, another cluster's or an earlier run's.
func (s *setup) makeTmpdir() error {
	if s.launch.Policy.GetTmpdirVariable() == "" {
		return nil
	}
	parent, name := cmp.Or(s.launch.Policy.Tmpdir, "/tmp"), strings.ReplaceAll(s.elementName(), ".", "_")+".tmpdir"
	dir := filepath.Join(parent, name)
	err := os.Mkdir(dir, 0o700)
	if errors.Is(err, fs.ErrExist) {
		dir, err = os.MkdirTemp(parent, name+".")
	}
	if err != nil {
		return fmt.Errorf("cannot make the job's temporary directory: %w", err)
	}
	s.tmpdir = dir
	return nil
}

func (s *setup) removeTmpdir() {
	if s.tmpdir == "" {
		return
	}
	err := s.user.do(func() error {
		if os.RemoveAll(s.tmpdir) == nil {
			return nil
		}
		// Build tools leave directories that are read-only.
		_ = filepath.WalkDir(s.tmpdir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
		return os.RemoveAll(s.tmpdir)
	})
	if err != nil {
		slog.Warn("cannot remove a job's temporary directory", "error", err)
	}
}
