package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The statuses that shells use.
const (
	statusCannotRun = 126
	statusNotFound  = 127
	statusSignalled = 128
)

// throwaway runs a command beside a cluster that ends with it, and returns the command's status.
func throwaway(w wishes, argv []string) (status int, err error) {
	signals := make(chan os.Signal, 1)
	for _, ending := range []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP} {
		// One that is ignored, as under nohup, stays so for the command too.
		if !signal.Ignored(ending) {
			signal.Notify(signals, ending)
		}
	}
	c := &cluster{manifest: manifest{Throwaway: true}}
	if c.dir, err = os.MkdirTemp("", "basalt-"); err != nil {
		return 1, err
	}
	if c.dir, err = filepath.Abs(c.dir); err != nil {
		return 1, err
	}
	var ownership *os.File
	defer func() {
		err = errors.Join(err, c.destroy())
		_ = ownership.Close()
	}()
	if err := c.claim(); err != nil {
		return 1, err
	}
	if os.Geteuid() == 0 {
		if err := os.Chmod(c.dir, 0o755); err != nil {
			return 1, err
		}
	}
	if ownership, err = c.lock(ownerLock, syscall.F_SETLK); err != nil {
		return 1, err
	}
	if err := c.up(w); err != nil {
		return 1, err
	}
	if len(argv) == 0 {
		argv = []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh")}
		if inForeground() {
			fmt.Fprintln(os.Stderr, `Basalt sandbox: try "bsub -K -o out.txt echo hello", "bjobs -a" and "bhosts". "exit" ends it.`)
		}
	}
	return c.runInside(argv, signals)
}

func (c *cluster) runInside(argv []string, signals <-chan os.Signal) (int, error) {
	for _, variable := range append(c.variables(), "PATH="+c.binDir()+":"+os.Getenv("PATH")) {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return 1, err
		}
	}
	command := exec.Command(argv[0], argv[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	// SIGKILL cannot be passed on, so the kernel does it, when the thread that started the command ends.
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := command.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return statusNotFound, err
	} else if err != nil {
		return statusCannotRun, err
	}
	go func() {
		for received := range signals {
			// What is typed at a terminal reaches the command by itself.
			if typed := received == syscall.SIGINT || received == syscall.SIGQUIT; !typed || !inForeground() {
				_ = command.Process.Signal(received)
			}
		}
	}()
	_ = command.Wait()
	if wait := command.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
		return statusSignalled + int(wait.Signal()), nil
	}
	return command.ProcessState.ExitCode(), nil
}

func inForeground() bool {
	group, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}
