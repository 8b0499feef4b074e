package keeper

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"basalt/api"
)

// setup is all that has to exist before a job's shell can start.
type setup struct {
	machine   *machine
	launch    *api.Launch
	host      hostName
	console   *console
	cancelled atomic.Bool

	user                             user
	jobFile, script, hostFile, input *jobFile
	cwd                              string
	// outputDir and tmpdir are empty if the job has none.
	outputDir, tmpdir string
	// login is the environment that the login shell of -L has made.
	login []string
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
		s.undo()
	}
	return err
}

func (s *setup) spec() *api.JobSpec { return cmp.Or(s.launch.Job.GetSpec(), &api.JobSpec{}) }

func (s *setup) writeJobFiles() (err error) {
	files := s.machine.files
	command, err := s.writeProgram()
	if err != nil {
		return err
	}
	if s.spec().SpooledInput {
		if s.input, err = files.acquire(s.user, ".input", s.launch.Input); err != nil {
			return err
		}
	}
	hosts := strings.Join(s.launch.Run.TaskHosts(false), "\n") + "\n"
	if s.hostFile, err = files.acquire(s.user, ".hostfile", []byte(hosts)); err != nil {
		return err
	}
	command = withStarters(command, s.launch.Procedure.GetStarters())
	s.jobFile, err = files.acquire(s.user, ".job", wrap(command, s.user.umask, s.launch.Job.GetLimits(), files.dir))
	return err
}

// writeProgram writes the script or the spooled program, if there is one, and returns the job's command line.
func (s *setup) writeProgram() (command string, err error) {
	files, spec, script := s.machine.files, s.spec(), s.launch.Script
	switch {
	case spec.Command == "":
		s.script, err = files.acquire(s.user, ".shell", script)
		return scriptCommand(script, s.script.path), err
	case spec.SpooledCommand:
		s.script, err = files.acquire(s.user, programSuffix, script)
		return spooledCommand(spec.Command, script, s.script.path), err
	default:
		return spec.Command, nil
	}
}

func (s *setup) releaseFiles() { s.machine.files.release(s.jobFile, s.script, s.hostFile, s.input) }

func (s *setup) openUserFiles() error {
	if s.user.foreign {
		if err := checkEnterable(s.machine.files.dir); err != nil {
			return fmt.Errorf("%s cannot reach the job files in %s: %w", s.user.account.Name, s.machine.files.dir, err)
		}
	}
	if err := s.findCwd(); err != nil {
		return err
	}
	s.makeOutputDir()
	if err := s.makeTmpdir(); err != nil {
		return err
	}
	if !s.hasSteps() {
		s.stdin, s.stdinErr = s.openStdin()
	}
	// A run that was given up while it hung must not go on to overwrite what a later run has written.
	if s.cancelled.Load() {
		return errKilledBeforeStart
	}
	s.output = s.planOutput()
	return s.output.open()
}

func (s *setup) openStdin() (*os.File, error) {
	path := s.spec().Stdin
	switch {
	case s.input != nil:
		path = s.input.path
	case path == "" || path == os.DevNull:
		return nil, nil
	default:
		path = resolve(s.cwd, s.expandFile(path))
	}
	file, err := openFile(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot read the job's input: %w", err)
	}
	return file, nil
}

func (s *setup) whereabouts(shell processID) *api.Whereabouts {
	return &api.Whereabouts{Home: s.user.account.Home, Cwd: s.cwd, OutputDir: s.outputDir, Pid: int32(shell)}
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

// standardStreams are a new shell's. Nil is /dev/null.
type standardStreams struct{ stdin, stdout, stderr *os.File }

func (s *setup) jobStreams() standardStreams {
	stdout, stderr := s.output.files()
	return standardStreams{s.stdin, stdout, stderr}
}

// attributes leaves the working directory to the shell: a fork suspends the keeper's thread until the exec, and
// sooner or later the whole runtime with it.
func (s *setup) attributes(environment []string, streams standardStreams) *syscall.ProcAttr {
	descriptor := func(file *os.File) uintptr { return cmp.Or(file, s.machine.null).Fd() }
	return &syscall.ProcAttr{
		Dir:   "/",
		Env:   environment,
		Files: []uintptr{descriptor(streams.stdin), descriptor(streams.stdout), descriptor(streams.stderr)},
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

// undo is for a run in which nothing will start.
func (s *setup) undo() {
	s.releaseFiles()
	s.removeTmpdir()
	_ = s.stdin.Close()
	if s.output != nil {
		s.output.abandon()
	}
}
