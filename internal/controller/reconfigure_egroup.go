package controller

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"basalt/internal/lsf/config"
)

const (
	egroupTimeout   = 10 * time.Second
	maxEgroupOutput = 4 << 20
)

var (
	errEgroupSlow    = fmt.Errorf("it did not finish in %v", egroupTimeout)
	errEgroupVerbose = fmt.Errorf("it printed more than %d MB", maxEgroupOutput>>20)
)

// egroupFailure is a group whose members egroup did not give.
type egroupFailure struct {
	group config.Egroup
	cause error
}

func (f egroupFailure) String() string { return f.group.FileName() + " failed: " + f.cause.Error() }

// askEgroup returns a pseudo file for each group whose members the site's program gives.
func (c *Controller) askEgroup(groups []config.Egroup) (answers []config.File, failures []egroupFailure) {
	for _, group := range groups {
		members, err := c.runEgroup(group, egroupTimeout)
		if err == nil {
			answers = append(answers, config.File{Name: group.FileName(), Text: members})
			continue
		}
		failures = append(failures, egroupFailure{group, err})
		if errors.Is(err, errEgroupSlow) {
			break // its directory service is down, and every other group would wait as long
		}
	}
	return answers, failures
}

func (c *Controller) runEgroup(group config.Egroup, timeout time.Duration) (string, error) {
	program, err := filepath.Abs(filepath.Join(c.ServerDir, "egroup"))
	if err != nil {
		return "", err
	}
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	defer time.AfterFunc(timeout, func() { stop(errEgroupSlow) }).Stop()
	output := &boundedOutput{overflow: func() { stop(errEgroupVerbose) }}
	complaint := &boundedOutput{overflow: output.overflow}
	command := exec.CommandContext(ctx, program, group.Option, group.Name)
	command.Env = append(os.Environ(), "LSF_ENVDIR="+c.ConfDir, "LSF_SERVERDIR="+c.ServerDir)
	command.Stdout, command.Stderr = output, complaint
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = time.Second // for a child that it left holding the pipes
	switch err := command.Run(); {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return string(output.text), nil
	case len(complaint.text) > 0:
		return "", fmt.Errorf("%w, saying %.200q", err, bytes.TrimSpace(complaint.text))
	default:
		return "", err
	}
}

// boundedOutput collects at most maxEgroupOutput bytes.
type boundedOutput struct {
	text     []byte
	overflow func()
}

func (b *boundedOutput) Write(data []byte) (int, error) {
	if len(b.text)+len(data) > maxEgroupOutput {
		b.overflow()
	} else {
		b.text = append(b.text, data...)
	}
	return len(data), nil
}
