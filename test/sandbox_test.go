package test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	// patience is how long a condition may take to come true. It only ends a test that has failed.
	patience = 60 * time.Second
	poll     = 10 * time.Millisecond
)

// sandbox is a cluster that lasts until it is closed, or until the test's process dies.
type sandbox struct {
	dir     string
	env     []string // of a command inside it
	process *exec.Cmd
	hold    io.Closer
}

func startSandbox(dir string, env, options []string) (*sandbox, error) {
	args := slices.Concat([]string{"sandbox"}, options, []string{"--", "sh", "-c", `env -0; printf '\0'; exec cat`})
	s := &sandbox{dir: dir, process: exec.Command(filepath.Join(binDir, "basalt"), args...)}
	var complaints strings.Builder
	s.process.Dir, s.process.Env, s.process.Stderr = dir, env, &complaints
	var inErr error
	s.hold, inErr = s.process.StdinPipe()
	output, outErr := s.process.StdoutPipe()
	if err := errors.Join(inErr, outErr, s.process.Start()); err != nil {
		return nil, err
	}
	for variables := bufio.NewReader(output); ; {
		variable, err := variables.ReadString(0)
		if err != nil {
			return nil, fmt.Errorf("the sandbox did not start: %w\n%s", s.close(), &complaints)
		}
		if variable == "\x00" {
			return s, nil
		}
		s.env = append(s.env, strings.TrimSuffix(variable, "\x00"))
	}
}

func (s *sandbox) close() error { return errors.Join(s.hold.Close(), s.process.Wait()) }

func (s *sandbox) variable(name string) string {
	for _, variable := range s.env {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// run returns the standard output of one of Basalt's commands.
func (s *sandbox) run(args ...string) (string, error) {
	command := exec.Command(filepath.Join(binDir, "basalt"), args...)
	var complaints strings.Builder
	command.Dir, command.Env, command.Stderr = s.dir, s.env, &complaints
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%q: %w: %s", args, err, &complaints)
	}
	return string(output), err
}

type daemon struct {
	Role   string
	PID    int
	Leader bool
}

func (s *sandbox) crash(which string) error {
	pid, err := s.find(which)
	if err != nil {
		return err
	}
	return syscall.Kill(pid, syscall.SIGKILL)
}

// find returns the process ID of the sandbox's "leader", of a "follower" or of an "agent".
func (s *sandbox) find(which string) (pid int, err error) {
	err = eventually(func() error {
		output, err := s.run("status", "--json")
		var status struct{ Daemons []daemon }
		if err := errors.Join(err, json.Unmarshal([]byte(output), &status)); err != nil {
			return err
		}
		for _, d := range status.Daemons {
			if d.Role == which || d.Role == "controller" && which != "agent" && d.Leader == (which == "leader") {
				pid = d.PID
				return nil
			}
		}
		return fmt.Errorf("no %s in %s", which, output)
	})
	return pid, err
}

// eventually returns the last error if the attempt never succeeds.
func eventually(attempt func() error) error {
	deadline := time.Now().Add(patience)
	for {
		err := attempt()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(poll)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
