package keeper

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"basalt/api"
	"basalt/internal/relay"
)

const (
	// drainBytes is more than a pipe holds, and bounds what is taken from a process that has escaped from its job.
	drainBytes = 2 << 20
	// drainPatience bounds the wait for a -tty file that hangs.
	drainPatience = 30 * time.Second
)

// plumbing is the keeper's side of a job's pipes or terminal.
type plumbing struct {
	// held is all that has to be closed. The job's ends are among it, so that no read or write fails while it runs.
	held      []io.Closer
	sources   []*os.File
	pumps     sync.WaitGroup
	authority *jobFile
}

// connect makes the console the job's shell's terminal or pipes, in place of the streams that have no file.
func (c *console) connect(shell *syscall.ProcAttr) error {
	if c == nil {
		return nil
	}
	setVariable(shell, "LSB_INTERACTIVE", "Y")
	connect := c.connectPipes
	if c.spec.Interaction.Terminal {
		connect = c.connectTerminal
	}
	err := connect(shell)
	if err == nil && c.spec.ForwardX11 {
		err = c.connectDisplay(shell)
	}
	if err != nil {
		return fmt.Errorf("cannot connect the job to bsub: %w", err)
	}
	return nil
}

func setVariable(shell *syscall.ProcAttr, name, value string) {
	shell.Env = slices.DeleteFunc(slices.Clone(shell.Env), func(v string) bool { return strings.HasPrefix(v, name+"=") })
	shell.Env = append(shell.Env, name+"="+value)
}

// hasFile reports whether the user named a file for one of the job's descriptors.
func (c *console) hasFile(fd int) bool {
	stdout := c.spec.Stdout.GetPath() != ""
	return [...]bool{c.spec.Stdin != "", stdout, stdout || c.spec.Stderr.GetPath() != ""}[fd]
}

func (c *console) takes(fd int) bool {
	return !c.hasFile(fd) || fd != unix.Stdin && c.spec.CopyToTerminal
}

// own gives a pipe or a terminal to the user, whose programs may open it again as /dev/stdout or by its name.
func (c *console) own(file *os.File) error {
	if !c.user.foreign {
		return nil
	}
	return file.Chown(int(c.user.account.Uid), -1)
}

func (c *console) connectPipes(shell *syscall.ProcAttr) error {
	for fd := range unix.Stderr + 1 {
		if !c.takes(fd) {
			continue
		}
		reader, writer, err := os.Pipe()
		if err != nil {
			return err
		}
		c.held = append(c.held, reader, writer)
		if fd == unix.Stdin {
			c.feed(writer, func(bool) { _ = writer.Close() })
			shell.Files[fd] = reader.Fd()
		} else {
			err = c.collect(reader, shell, fd)
			shell.Files[fd] = writer.Fd()
		}
		if err := errors.Join(err, c.own(reader)); err != nil {
			return err
		}
	}
	return nil
}

// feed passes on bsub's input, and calls finish at its end.
func (c *console) feed(input io.Writer, finish func(midLine bool)) {
	go func() {
		c.duplex.Standard.Send(&api.Piece{Channel: api.Piece_STDIN})
		midLine := false
		for piece := range c.duplex.Standard.Received {
			if piece.End {
				finish(midLine)
			} else if _, err := input.Write(piece.Data); err != nil {
				return
			}
			midLine = !bytes.HasSuffix(piece.Data, []byte("\n"))
		}
	}()
}

// duplicate returns a file of the caller's own.
func duplicate(fd uintptr) (*os.File, error) {
	copied, err := unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("fcntl", err)
	}
	return os.NewFile(uintptr(copied), "console"), nil
}

// collect sends bsub what the job writes. With -tty it also goes to the file that the shell was to have as fd, so
// this comes before that is replaced.
func (c *console) collect(source *os.File, shell *syscall.ProcAttr, fd int) (err error) {
	var file *os.File
	if c.hasFile(fd) && c.takes(fd) {
		if file, err = duplicate(shell.Files[fd]); err != nil {
			return err
		}
	}
	channel := api.Piece_STDOUT
	if fd == unix.Stderr {
		channel = api.Piece_STDERR
	}
	c.sources = append(c.sources, source)
	c.pumps.Go(func() {
		defer file.Close()
		for _, part := range []io.Reader{source, io.LimitReader(remainder{source}, drainBytes)} {
			for data := range relay.Chunks(part) {
				_, _ = file.Write(data) // there may be none, and a full disk must not blank the screen
				c.duplex.Standard.Send(&api.Piece{Channel: channel, Data: data})
			}
		}
	})
	return nil
}

// remainder reads what is there already, whatever the file's deadline.
type remainder struct{ file *os.File }

func (r remainder) Read(buffer []byte) (n int, err error) {
	if err := withDescriptor(r.file, func(fd int) error {
		return retryInterrupted(func() error {
			n, err = unix.Read(fd, buffer)
			return err
		})
	}); err != nil || n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

// withDescriptor differs from File.Fd in leaving the file's deadlines working.
func withDescriptor(file *os.File, use func(fd int) error) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	closed := raw.Control(func(fd uintptr) { err = use(int(fd)) })
	return errors.Join(closed, err)
}

// drain takes in what the job's processes, now gone, have written. It comes before the files' delivery.
func (c *console) drain() {
	if c == nil {
		return
	}
	for _, source := range c.sources {
		_ = source.SetReadDeadline(time.Now())
	}
	c.duplex.Standard.Unbound()
	drained := make(chan struct{})
	go func() {
		c.pumps.Wait()
		close(drained)
	}()
	select {
	case <-drained:
	case <-time.After(drainPatience):
	}
}

func (c *console) release() {
	for _, held := range c.held {
		_ = held.Close()
	}
	c.files.release(c.authority)
}
