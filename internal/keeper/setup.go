package keeper

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"basalt/api"
)

// fallbackCwd is where LSF runs a job whose working directory is missing.
const fallbackCwd = "/tmp"

var errCwdMissing = errors.New("cannot enter the working directory")

// setup is all that has to exist before a job's shell can start.
type setup struct {
	machine   *machine
	launch    *api.Launch
	host      hostName
	console   *console
	cancelled atomic.Bool

	user                      user
	jobFile, script, hostFile *jobFile
	cwd                       string
	// stdin is nil for /dev/null.
	stdin *os.File
	// stdinErr keeps the shell from starting, but not the report from being written.
	stdinErr error
	output   *output
	remarks  []string
}

// prepare may hang in the user's directories. It leaves nothing behind if it fails.
func (s *setup) prepare() (err error) {
	if s.user, err = newUser(s.launch); err != nil {
		return err
	}
	if err = s.console.awaitSubmitter(s.user); err != nil {
		return err
	}
	if err = s.writeJobFiles(); err == nil {
		err = s.user.do(s.openUserFiles)
	}
	if err != nil {
		s.releaseFiles()
		s.abandon()
	}
	return err
}

func (s *setup) spec() *api.JobSpec { return cmp.Or(s.launch.Job.GetSpec(), &api.JobSpec{}) }

func (s *setup) writeJobFiles() (err error) {
	files, command := s.machine.files, s.spec().Command
	if command == "" {
		if s.script, err = files.acquire(s.user, ".shell", s.launch.Script); err != nil {
			return err
		}
		command = scriptCommand(s.launch.Script, s.script.path)
	}
	hosts := strings.Join(s.launch.Run.SlotHosts(false), "\n") + "\n"
	if s.hostFile, err = files.acquire(s.user, ".hostfile", []byte(hosts)); err != nil {
		return err
	}
	s.jobFile, err = files.acquire(s.user, ".job", wrap(command, s.user.umask, files.dir))
	return err
}

func (s *setup) releaseFiles() { s.machine.files.release(s.jobFile, s.script, s.hostFile) }

func (s *setup) openUserFiles() error {
	if s.user.foreign {
		if err := checkEnterable(s.machine.files.dir); err != nil {
			return fmt.Errorf("%s cannot reach the job files in %s: %w", s.user.account.Name, s.machine.files.dir, err)
		}
	}
	if err := s.findCwd(); err != nil {
		return err
	}
	s.stdinErr = s.openStdin()
	// A run that was given up while it hung must not go on to overwrite what a later run has written.
	if s.cancelled.Load() {
		return errKilledBeforeStart
	}
	s.output = s.planOutput()
	return s.output.open()
}

func (s *setup) findCwd() error {
	spec := s.spec()
	expanded := s.expandDirectory(spec.Cwd)
	s.cwd = filepath.Clean(resolve(cmp.Or(spec.SubmitDir, s.user.account.Home, "/"), s.expandHome(expanded)))
	err := checkEnterable(s.cwd)
	if err != nil && expanded != spec.Cwd {
		if err = s.user.makeDirectories(s.cwd); err == nil {
			err = checkEnterable(s.cwd)
		}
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

func (s *setup) openStdin() (err error) {
	name := s.spec().Stdin
	if name == "" || name == os.DevNull {
		return nil
	}
	if s.stdin, err = openFile(resolve(s.cwd, s.expandFile(name)), os.O_RDONLY, 0); err != nil {
		return fmt.Errorf("cannot read the job's input: %w", err)
	}
	return nil
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return strings.TrimSuffix(dir, "/") + "/" + path
}

func (s *setup) jobID() string { return strconv.FormatUint(s.launch.Job.GetId(), 10) }

func (s *setup) index() string { return strconv.FormatUint(uint64(s.launch.Index), 10) }

// expandHome reads the ~ that no shell has seen, as in a directive. Taken literally, it would make a directory
// that is dangerous to remove.
func (s *setup) expandHome(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return s.user.account.Home + name[1:]
	}
	return name
}

func (s *setup) expandFile(name string) string {
	if name = s.expandHome(name); !strings.Contains(name, "%") {
		return name
	}
	return strings.ReplaceAll(strings.ReplaceAll(name, "%J", s.jobID()), "%I", s.index())
}

func (s *setup) expandDirectory(name string) string {
	if !strings.Contains(name, "%") {
		return name
	}
	return strings.NewReplacer(
		"%JG", "", "%G", "",
		"%J", s.jobID(), "%EJ", s.jobID(),
		"%I", s.index(), "%EI", s.index(),
		"%P", s.launch.Job.GetProject(),
		"%U", s.user.account.Name,
		"%H", string(s.host),
	).Replace(name)
}

// attributes leaves the working directory to the shell: a fork suspends the keeper's thread until the exec, and
// sooner or later the whole runtime with it.
func (s *setup) attributes() *syscall.ProcAttr {
	descriptor := func(file *os.File) uintptr { return cmp.Or(file, s.machine.null).Fd() }
	stdout, stderr := s.output.files()
	return &syscall.ProcAttr{
		Dir:   "/",
		Env:   s.environment(),
		Files: []uintptr{descriptor(s.stdin), descriptor(stdout), descriptor(stderr)},
		Sys:   &syscall.SysProcAttr{Setsid: true, Credential: s.user.credential()},
	}
}

// closeInBackground closes the keeper's copies of the shell's files. Every later job would inherit them up to its
// exec, and closing one there waits for the file's server.
func (s *setup) closeInBackground() <-chan struct{} {
	closed := make(chan struct{})
	if s.stdin == nil && s.output.discarded() {
		close(closed)
		return closed
	}
	go func() {
		defer close(closed)
		_ = s.stdin.Close()
		s.output.closeRegularFiles()
	}()
	return closed
}

// abandon undoes openUserFiles for a shell that will not start.
func (s *setup) abandon() {
	_ = s.stdin.Close()
	if s.output != nil {
		s.output.abandon()
	}
}
