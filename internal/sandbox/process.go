package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A process holds a record lock on its file for as long as it lives. The kernel names the holder, so unlike a
// recorded process ID it can never be stale.

const (
	pollInterval = 2 * time.Millisecond
	// stopPatience is how long a process may take to stop by itself.
	stopPatience = 10 * time.Second
)

var errLocked = errors.New("already running")

// lock takes a process's lock, which lasts until the file is closed. The command is F_SETLK, or F_SETLKW to wait.
func (c *cluster) lock(p process, command int) (*os.File, error) {
	file, err := os.OpenFile(c.lockPath(p), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.FcntlFlock(file.Fd(), command, &syscall.Flock_t{Type: syscall.F_WRLCK})
	}
	if errors.Is(err, syscall.EAGAIN) {
		err = errLocked
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// pid is zero if the process is not running. A process must not ask about itself, as closing the file would drop its lock.
func (c *cluster) pid(p process) int {
	file, err := os.Open(c.lockPath(p))
	if err != nil {
		return 0
	}
	defer file.Close()
	holder := syscall.Flock_t{Type: syscall.F_WRLCK}
	if syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &holder) != nil || holder.Type == syscall.F_UNLCK {
		return 0
	}
	return int(holder.Pid)
}

// spawn starts a process in a session of its own. The channel delivers the result of its end.
func (c *cluster) spawn(p process) (<-chan error, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(c.logPath(p), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command := exec.Command(self, "daemon", c.dir, string(p))
	command.Dir, command.Stdout, command.Stderr = "/", log, log
	command.Env = append(os.Environ(), "PATH="+os.Getenv("PATH")+":/usr/bin:/bin")
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	return ended, nil
}

// stop signals the processes and waits for them to end.
func (c *cluster) stop(signal syscall.Signal, processes ...process) error {
	for _, signal := range []syscall.Signal{signal, syscall.SIGKILL} {
		for _, p := range processes {
			if pid := c.pid(p); pid > 0 {
				_ = syscall.Kill(pid, signal)
			}
		}
		if c.awaitEnd(processes) {
			return nil
		}
	}
	return fmt.Errorf("the daemons in %s do not stop", c.dir)
}

func (c *cluster) awaitEnd(processes []process) bool {
	deadline := time.Now().Add(stopPatience)
	for _, p := range processes {
		for c.pid(p) != 0 {
			if time.Now().After(deadline) {
				return false
			}
			time.Sleep(pollInterval)
		}
	}
	return true
}

// destroy ends every daemon and job, and removes the directory.
func (c *cluster) destroy() error {
	// The daemons go first, or they would start another keeper. One that they have just started finds no cluster.
	err := errors.Join(c.stop(syscall.SIGKILL, c.daemons()...), os.RemoveAll(c.manifestPath()))
	return errors.Join(err, c.stop(syscall.SIGTERM, keeperProcess), os.RemoveAll(c.dir))
}
