package keeper

import (
	"errors"
	"os"
	"runtime"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"basalt/api"
)

func (c *console) connectTerminal(shell *syscall.ProcAttr) error {
	master, terminal, err := c.openTerminal()
	if err == nil {
		err = c.collect(master, shell, unix.Stdout)
	}
	if err != nil {
		return err
	}
	for fd := range unix.Stderr + 1 {
		// The terminal's output cannot be sorted into two files.
		if c.takes(fd) && (fd != unix.Stderr || c.spec.Stderr.GetPath() == "") {
			shell.Files[fd], shell.Sys.Setctty, shell.Sys.Ctty = terminal.Fd(), true, fd
		}
	}
	c.feed(master, func(midLine bool) { typeEndOfFile(master, midLine) })
	go func() {
		for piece := range c.duplex.Window.Received {
			_ = resize(master, piece.Window)
		}
	}()
	go func() {
		// A shell ignores the polite signals, but not the loss of its terminal.
		<-c.abandoned
		_ = master.Close()
	}()
	return nil
}

// openTerminal returns a terminal like the submitter's.
func (c *console) openTerminal() (master, terminal *os.File, err error) {
	blocking, terminal, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	c.held = append(c.held, terminal)
	// Only a file that is made from a non-blocking descriptor has deadlines.
	fd := blocking.Fd()
	if err := unix.SetNonblock(int(fd), true); err != nil {
		return nil, nil, err
	}
	if master, err = duplicate(fd); err != nil {
		return nil, nil, err
	}
	c.held = append(c.held, master)
	like := c.first.Terminal
	return master, terminal, errors.Join(c.own(terminal), setModes(int(terminal.Fd()), like), resize(master, like.GetWindow()))
}

func setModes(fd int, like *api.Terminal) error {
	modes, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil || like.GetArchitecture() != runtime.GOARCH {
		return err
	}
	modes.Iflag, modes.Oflag, modes.Lflag = like.InputModes, like.OutputModes, like.LocalModes
	copy(modes.Cc[:], like.ControlCharacters)
	return unix.IoctlSetTermios(fd, unix.TCSETS, modes)
}

func resize(master *os.File, window *api.Window) error {
	size := &unix.Winsize{Row: uint16(window.GetRows()), Col: uint16(window.GetColumns())}
	return withDescriptor(master, func(fd int) error { return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, size) })
}

// typeEndOfFile types it twice in the middle of a line, where the first only sends what has been typed.
func typeEndOfFile(master *os.File, midLine bool) {
	var keys []byte
	_ = withDescriptor(master, func(fd int) error {
		modes, err := unix.IoctlGetTermios(fd, unix.TCGETS)
		keys = append(keys, modes.Cc[unix.VEOF])
		return err
	})
	if midLine {
		keys = append(keys, keys...)
	}
	_, _ = master.Write(keys)
}

// started is called once the job's shell runs. The signals that are typed at a terminal go to the job's programs too,
// so it is for those to decide what comes of them.
func (c *console) started(r *run) {
	if c != nil && c.spec.Interaction.Terminal {
		r.setNote(unix.SIGINT, true)
		r.setNote(unix.SIGQUIT, true)
	}
}
