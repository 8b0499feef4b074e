package elim

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// termPatience is how long a program has between SIGTERM and SIGKILL.
	termPatience = 2 * time.Second
	// complaintGap keeps a program that is always wrong from filling the log.
	complaintGap = time.Minute
)

// program is an elim or an eslim.
type program struct {
	path                   string
	arguments, environment []string
	blockTime              time.Duration
	log                    *slog.Logger

	mu         sync.Mutex
	complained map[string]time.Time // by subject
}

// find lists the executable files named kind or kind.NAME.
func (s Site) find(kind string, variables ...string) (found []*program) {
	environment := slices.Concat(os.Environ(), s.Environment, variables, []string{"BASALT_HOST=" + s.Host})
	taken := map[string]bool{}
	for _, dir := range s.Dirs() {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name, path := entry.Name(), filepath.Join(dir, entry.Name())
			if name != kind && !strings.HasPrefix(name, kind+".") || taken[name] {
				continue
			}
			log := slog.With("host", s.Host, "program", path)
			switch info, err := os.Stat(path); {
			case err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0:
				log.Warn("not run: it is not an executable file")
			case info.Mode()&0o002 != 0:
				log.Warn("not run: every user may write to it")
			default:
				taken[name] = true
				found = append(found, &program{path: path, environment: environment, log: log, complained: map[string]time.Time{}})
			}
		}
	}
	return found
}

// run gives each line's pairs to accept until the program ends, or is ended. It returns the exit status, or -1, and
// why it ended.
func (p *program) run(ctx context.Context, accept func([]pair) error) (status int, cause error) {
	// The kernel sends Pdeathsig when the thread that started the program ends, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	output, childEnd, err := os.Pipe()
	if err != nil {
		return -1, err
	}
	defer output.Close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	command, err := p.start(ctx, childEnd, p.path)
	if errors.Is(err, syscall.ENOEXEC) {
		command, err = p.start(ctx, childEnd, "/bin/sh", p.path) // a script with no #! line
	}
	if childEnd.Close(); err != nil {
		return -1, err
	}
	read := make(chan struct{})
	go func() {
		defer close(read)
		if err := p.read(output, accept); err != nil {
			stop(err)
		}
	}()
	err = command.Wait()
	_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
	// A child that has left the process group may hold the pipe for ever.
	defer time.AfterFunc(termPatience, func() { output.Close() }).Stop()
	<-read
	if ctx.Err() != nil && !command.ProcessState.Exited() {
		err = context.Cause(ctx)
	} else if err == nil {
		err = errors.New("exit status 0")
	}
	return command.ProcessState.ExitCode(), err
}

func (p *program) start(ctx context.Context, output *os.File, words ...string) (*exec.Cmd, error) {
	command := exec.CommandContext(ctx, words[0], slices.Concat(words[1:], p.arguments)...)
	command.Env, command.Stdout, command.Stderr = p.environment, output, errorOutput{p}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	command.WaitDelay = termPatience
	return command, command.Start()
}

// read returns nil at the end of the output, or else why the program cannot go on.
func (p *program) read(output *os.File, accept func([]pair) error) error {
	lines := bufio.NewReaderSize(output, maxLineBytes)
	for {
		_ = output.SetReadDeadline(time.Time{})
		if _, err := lines.Peek(1); err != nil {
			return nil
		}
		_ = output.SetReadDeadline(time.Now().Add(p.blockTime))
		line, err := lines.ReadSlice('\n')
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return fmt.Errorf("it left the line %.80q unfinished for %v", line, p.blockTime)
		case errors.Is(err, bufio.ErrBufferFull):
			return fmt.Errorf("it wrote a line of more than %d bytes", maxLineBytes)
		case err != nil && !errors.Is(err, io.EOF):
			return nil
		}
		pairs, err := parseLine(string(line))
		if err == nil {
			err = accept(pairs)
		}
		if err != nil {
			p.complain("a line is ignored: "+err.Error(), line)
		}
	}
}

func (p *program) complain(subject string, text []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.complained[subject]) >= complaintGap {
		p.complained[subject] = time.Now()
		p.log.Warn(subject, "text", fmt.Sprintf("%.200s", text))
	}
}

// errorOutput logs a program's standard error.
type errorOutput struct{ *program }

func (e errorOutput) Write(text []byte) (int, error) {
	e.complain("it wrote to standard error", text)
	return len(text), nil
}
