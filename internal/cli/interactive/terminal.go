package interactive

import (
	"os"
	"os/signal"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"basalt/api"
	"basalt/internal/relay"
)

// terminal is the one on standard input. Its methods do nothing if there is none, and it is nil.
type terminal struct {
	mu sync.Mutex
	// saved is set while the terminal is raw.
	saved  *term.State
	closed bool
}

func findTerminal() *terminal {
	if !term.IsTerminal(unix.Stdin) {
		return nil
	}
	return new(terminal)
}

func inBackground() bool {
	group, err := unix.IoctlGetUint32(unix.Stdin, unix.TIOCGPGRP)
	return err == nil && group != 0 && int(group) != unix.Getpgrp()
}

func (t *terminal) describe() *api.Terminal {
	modes, err := unix.IoctlGetTermios(unix.Stdin, unix.TCGETS)
	if t == nil || err != nil {
		return nil
	}
	return &api.Terminal{
		Architecture: runtime.GOARCH, InputModes: modes.Iflag, OutputModes: modes.Oflag, LocalModes: modes.Lflag,
		ControlCharacters: modes.Cc[:], Window: window(),
	}
}

func window() *api.Window {
	columns, rows, _ := term.GetSize(unix.Stdin)
	return &api.Window{Rows: uint32(rows), Columns: uint32(columns)}
}

// surrender leaves every key to the job's terminal, and keeps that the same size until the run is over.
func (t *terminal) surrender(sizes *relay.Lane, over <-chan struct{}) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed && t.saved == nil && !inBackground() {
		t.saved, _ = term.MakeRaw(unix.Stdin)
	}
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, unix.SIGWINCH)
	go func() {
		defer signal.Stop(resized)
		for {
			sizes.Send(&api.Piece{Window: window()})
			select {
			case <-resized:
			case <-over:
				return
			}
		}
	}()
}

func (t *terminal) restore() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.saved != nil {
		_ = term.Restore(unix.Stdin, t.saved)
		t.saved = nil
	}
}

// close restores the terminal for good.
func (t *terminal) close() {
	if t != nil {
		t.mu.Lock()
		t.closed = true
		t.mu.Unlock()
	}
	t.restore()
}
