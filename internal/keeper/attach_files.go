package keeper

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"basalt/api"
	"basalt/internal/relay"
)

// followInterval is how often bpeek -f looks at a job's files.
const followInterval = 100 * time.Millisecond

// open opens a regular file as the job's user.
func (v *visit) open(path string, flags int) (file *os.File, facts *api.FileFacts, err error) {
	owner, err := newUser(&api.Launch{Account: v.Account})
	if err != nil {
		return nil, nil, err
	}
	var mode fs.FileMode
	if flags&os.O_CREATE != 0 {
		mode = fs.FileMode(v.Attach.Mode) & fs.ModePerm
	}
	if err := owner.do(func() (err error) {
		// Opening a named pipe would otherwise wait for its other end.
		file, err = openFile(path, flags|unix.O_NONBLOCK, mode)
		return err
	}); err != nil {
		return nil, nil, err
	}
	if facts, err = relay.Describe(file); err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, facts, nil
}

func (v *visit) fetch() error {
	file, facts, err := v.open(v.Path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	departed := v.departure()
	if v.accept(facts) == nil {
		_ = v.End(v.SendFile(file, api.Piece_NO_CHANNEL))
	}
	<-departed
	return nil
}

func (v *visit) store() error {
	flags := os.O_WRONLY | os.O_CREATE
	if v.Append {
		flags |= os.O_APPEND
	}
	file, facts, err := v.open(v.Path, flags)
	if err != nil {
		return err
	}
	// The lock keeps elements that share a file apart. Not every file system has locks.
	_ = retryInterrupted(func() error { return unix.Flock(int(file.Fd()), unix.LOCK_EX) })
	_ = v.accept(facts) // reading meets the same failure
	err = v.ReceiveFile(file, v.Append)
	if _, broken := errors.AsType[relay.BrokenError](err); !broken && v.End(err) == nil {
		<-v.departure()
	}
	return nil
}

// peeked is one of a job's output files.
type peeked struct {
	channel api.Piece_Channel
	path    string
	file    *os.File
}

func (k *keeper) liveOutput(key runKey) *output {
	k.mu.Lock()
	defer k.mu.Unlock()
	if r := k.live[key]; r != nil {
		return r.peekable.Load()
	}
	return nil
}

// peekable lists a live run's files, or else the one that the leader says was kept.
func (k *keeper) peekable(key runKey, kept string) (files []*peeked, err error) {
	switch {
	case strings.HasSuffix(kept, ".err"):
		return []*peeked{{channel: api.Piece_STDERR, path: kept}}, nil
	case kept != "":
		return []*peeked{{channel: api.Piece_STDOUT, path: kept}}, nil
	}
	o := k.liveOutput(key)
	if o == nil {
		return nil, errAbsent
	}
	for i, s := range o.streams {
		if !s.discarded() {
			files = append(files, &peeked{channel: api.Piece_STDOUT + api.Piece_Channel(i), path: cmp.Or(s.spooled, s.target)})
		}
	}
	return files, nil
}

func (k *keeper) peek(v *visit, key runKey) error {
	files, err := k.peekable(key, v.Path)
	if err != nil {
		return err
	}
	for _, p := range files {
		if p.file, _, err = v.open(p.path, os.O_RDONLY); err != nil {
			return err
		}
		defer p.file.Close()
		offset := v.Attach.StdoutOffset
		if p.channel == api.Piece_STDERR {
			offset = v.Attach.StderrOffset
		}
		if _, err := p.file.Seek(offset, io.SeekStart); err != nil {
			return err
		}
	}
	departed := v.departure()
	if v.accept(nil) == nil {
		_ = v.End(v.show(files, func() bool { return v.Attach.Follow && k.liveOutput(key) != nil }, departed))
	}
	<-departed
	return nil
}

// show asks whether more may come before each pass, so that the last pass has all there is.
func (v *visit) show(files []*peeked, growing func() bool, departed <-chan struct{}) error {
	for {
		more := growing()
		for _, p := range files {
			if err := v.SendFile(p.file, p.channel); err != nil {
				return err
			}
		}
		if !more {
			return nil
		}
		select {
		case <-departed:
			return nil
		case <-time.After(followInterval):
		}
	}
}
