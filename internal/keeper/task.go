package keeper

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"basalt/api"
	"basalt/internal/shell"
)

const (
	// siteHookDir and siteHookPath are LSF's.
	siteHookDir  = "/tmp"
	siteHookPath = "/bin:/usr/bin:/sbin:/usr/sbin"

	taskScript = `umask %03o
export LS_JOBPID=${LS_JOBPID:-$$}
cd %s || exit
unset OLDPWD
eval %s
`
	maxComplaintBytes = 1000
)

var (
	errTimedOut = errors.New("it ran out of time")
	errStopped  = errors.New("it was killed")
)

// task is a shell command other than the job's own. It runs as the job's user, in a session of its own.
type task struct {
	command string
	// arguments reach the command as "$@", which the shell never reads as code.
	arguments   []string
	dir         string
	environment []string
	standardStreams
}

// jobTask runs where the job does, and with its variables.
func (s *setup) jobTask(command string, variables ...string) task {
	return task{command: command, dir: s.cwd, environment: withVariables(s.environment(), variables...)}
}

func (s *setup) hookTask(hook *api.Hook, variables ...string) task {
	t := s.jobTask(hook.Command, variables...)
	if hook.OfSite {
		t.dir, t.environment = siteHookDir, withVariables(t.environment, "PATH="+siteHookPath)
	}
	return t
}

// transferTask copies the files of -f, "before" or "after" the job.
func (s *setup) transferTask(when string) task {
	return s.jobTask(`exec "$LSF_BINDIR/basalt" transfer ` + when)
}

func (s *setup) startTask(t task) (processID, <-chan exit, error) {
	script := fmt.Sprintf(taskScript, uint32(s.user.umask), shell.Quote(t.dir), shell.Quote(" "+t.command))
	arguments := append([]string{shellPath, "-c", script, shellPath}, t.arguments...)
	return s.machine.reaper.start(arguments, s.attributes(t.environment, t.standardStreams), int(s.launch.Nice))
}

// runTask waits for a task that the job's controls do not reach. It kills the task at the timeout, when stop is closed,
// and at the keeper's shutdown.
func (s *setup) runTask(t task, timeout <-chan time.Time, stop <-chan struct{}) error {
	select {
	case <-s.machine.shutdown:
		return errStopped
	default:
	}
	leader, exited, err := s.startTask(t)
	if err != nil {
		return err
	}
	err = errStopped
	select {
	case ended := <-exited:
		return ended.failure()
	case <-timeout:
		err = errTimedOut
	case <-stop:
	case <-s.machine.shutdown:
	}
	session{leader: leader, census: &s.machine.census}.kill()
	return err
}

// after never yields if there is no limit.
func after(limitMillis int64) <-chan time.Time {
	if limitMillis <= 0 {
		return nil
	}
	return time.After(time.Duration(limitMillis) * time.Millisecond)
}

// withComplaint has run run a task, and adds to a failure what the task wrote on its standard error.
func (s *setup) withComplaint(t task, run func(task) error) (err error) {
	if t.stderr, err = s.machine.files.scratch(); err != nil {
		return err
	}
	defer t.stderr.Close()
	if err = run(t); err == nil {
		return nil
	}
	if complaint := strings.TrimSpace(string(readStart(t.stderr, maxComplaintBytes))); complaint != "" {
		return fmt.Errorf("%w: %s", err, oneLine(complaint))
	}
	return err
}

// readStart returns at most limit bytes.
func readStart(file *os.File, limit int64) []byte {
	text, _ := io.ReadAll(io.NewSectionReader(file, 0, limit))
	return text
}

// oneLine returns valid UTF-8 without control characters.
func oneLine(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
}
