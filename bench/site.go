package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	slots    = 64
	patience = 10 * time.Minute
)

// site is a directory, and the environment of the commands run in it.
type site struct {
	dir     string
	env     []string
	cleanUp []func() error
}

func newSite() (*site, error) {
	// /tmp may be in memory, where a sync costs nothing.
	dir, err := os.MkdirTemp("/var/tmp", "basalt-bench-")
	return &site{dir: dir, env: []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=" + dir, "LANG=C"}}, err
}

func (s *site) close() (err error) {
	for _, step := range slices.Backward(s.cleanUp) {
		err = errors.Join(err, step())
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}

func (s *site) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = s.dir, s.env
	return command
}

func (s *site) run(program string, args ...string) (string, error) {
	output, err := s.command(program, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, output)
	}
	return string(output), nil
}

func until(pause time.Duration, condition func() bool) error {
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(pause) {
		if time.Now().After(deadline) {
			return fmt.Errorf("still waiting after %s", patience)
		}
	}
	return nil
}
