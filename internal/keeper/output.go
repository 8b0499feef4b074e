package keeper

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"basalt/api"
)

// stream is a job's standard output or error.
type stream struct {
	// suffix ends the names that the keeper makes up for it.
	suffix string
	// name is what the user typed, expanded, and target is its full path. Both are empty if no file was named.
	name, target string
	overwrite    bool
	// spooled is the file that the job writes, if that is not the target.
	spooled string
	// refusal is why a target that the job should have written directly could not be opened.
	refusal error
	// file is nil for /dev/null. Once the shell has started, it is open only if it is a pipe or a device.
	file *os.File
}

func (s *stream) discarded() bool { return s.target == os.DevNull }

// output is where a job's streams go. Its methods may hang in the user's directories.
type output struct {
	user user
	// roots are the directories below which any depth is made.
	roots []string
	spool spool
	// direct means that the job writes its targets itself.
	direct bool
	// streams is stdout, then stderr if that goes elsewhere.
	streams   []*stream
	refreshed time.Time
}

// planOutput runs as the user.
func (s *setup) planOutput() *output {
	spec := s.spec()
	o := &output{
		user:      s.user,
		roots:     []string{s.cwd, cmp.Or(s.outputDir, s.cwd)},
		spool:     s.spool(),
		direct:    s.launch.Policy.GetDirectOutput() || asksForDirectOutput(s.launch.Environment),
		streams:   []*stream{s.planStream(spec.Stdout, ".out")},
		refreshed: time.Now(),
	}
	if path := spec.Stderr.GetPath(); path == "" || path == "/dev/stdout" {
		return o
	}
	stdout, stderr := o.streams[0], s.planStream(spec.Stderr, ".err")
	if stdout.target != "" && sameTarget(stdout.target, stderr.target) {
		stdout.overwrite = stdout.overwrite || stderr.overwrite
	} else {
		o.streams = append(o.streams, stderr)
	}
	return o
}

func asksForDirectOutput(environment []byte) bool {
	for variable := range bytes.SplitSeq(environment, []byte{0}) {
		if value, ok := bytes.CutPrefix(variable, []byte("LSB_STDOUT_DIRECT=")); ok {
			return bytes.EqualFold(value, []byte("Y"))
		}
	}
	return false
}

func (s *setup) planStream(file *api.OutputFile, suffix string) *stream {
	name := s.outputName(file)
	if name == "" && s.console != nil {
		// The console takes it, so there is no file to make or deliver.
		name = os.DevNull
	}
	if name == "" {
		return &stream{suffix: suffix}
	}
	if name != os.DevNull && (strings.HasSuffix(name, "/") || checkEnterable(resolve(s.cwd, name)) == nil) {
		name = resolve(name, s.elementName()+suffix)
	}
	return &stream{suffix: suffix, name: name, target: resolve(s.cwd, name), overwrite: file.GetOverwrite()}
}

// outputName is what the user typed, expanded, and in the output directory if there is one.
func (s *setup) outputName(file *api.OutputFile) string {
	name := s.expandFile(file.GetPath())
	if name == "" || s.outputDir == "" {
		return name
	}
	return resolve(s.outputDir, name)
}

// elementName is "ID" or "ID.INDEX".
func (s *setup) elementName() string {
	if s.launch.Index == 0 {
		return s.jobID()
	}
	return s.jobID() + "." + s.index()
}

func sameTarget(a, b string) bool {
	if filepath.Clean(a) == filepath.Clean(b) {
		return true
	}
	return sameFile(a, b) || filepath.Base(a) == filepath.Base(b) && sameFile(parentOf(a), parentOf(b))
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// open runs as the user. Each stream tries the target and the spool, in the order that the policy gives.
func (o *output) open() error {
	for _, s := range o.streams {
		if err := o.openStream(s); err != nil {
			return fmt.Errorf("the job's output has nowhere to go: %w", err)
		}
	}
	return nil
}

func (o *output) openStream(s *stream) error {
	if s.discarded() {
		return nil
	}
	if s.target != "" && o.direct {
		if s.file, s.refusal = o.openTarget(s, s.overwrite); s.refusal == nil {
			return nil
		}
	}
	var err error
	if s.file, err = o.spool.create(s.suffix); err == nil {
		s.spooled = s.file.Name()
		if s.target != "" && !o.direct && checkEnterable(parentOf(s.target)) != nil {
			// The job may count on the directory. Delivery tries again, and reports a failure.
			_ = o.makeParent(s.target)
		}
		return nil
	}
	if s.target != "" && !o.direct {
		if s.file, s.refusal = o.openTarget(s, s.overwrite); s.refusal == nil {
			return nil
		}
	}
	if s.refusal != nil {
		return fmt.Errorf("%w; %w", s.refusal, err)
	}
	return err
}

func (o *output) openTarget(s *stream, truncate bool) (*os.File, error) {
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if truncate {
		flags |= os.O_TRUNC
	}
	open := func() (*os.File, error) { return openFile(s.target, flags, o.user.creationMode(s.target, 0o666)) }
	file, err := open()
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := o.makeParent(s.target); err != nil {
		return nil, err
	}
	return open()
}

// makeParent makes any depth below the working and output directories. Elsewhere several missing levels are more
// likely a typing mistake or a missing mount.
func (o *output) makeParent(target string) error {
	for _, root := range o.roots {
		if strings.HasPrefix(filepath.Clean(target), resolve(root, "")) {
			return o.user.makeDirectories(parentOf(target))
		}
	}
	return o.user.makeDirectory(parentOf(target))
}

func (o *output) stdout() *stream { return o.streams[0] }

// stderr is stdout if they share a file.
func (o *output) stderr() *stream { return o.streams[len(o.streams)-1] }

func (o *output) files() (stdout, stderr *os.File) { return o.stdout().file, o.stderr().file }

func (o *output) discarded() bool { return o.stdout().discarded() && o.stderr().discarded() }

func (o *output) spooledPath() string { return cmp.Or(o.stdout().spooled, o.stderr().spooled) }

// closeRegularFiles keeps a pipe open, whose reader would otherwise leave before the report.
func (o *output) closeRegularFiles() {
	for _, s := range o.streams {
		if info, err := s.file.Stat(); err == nil && info.Mode().IsRegular() {
			_ = s.file.Close()
			s.file = nil
		}
	}
}

func (o *output) abandon() {
	_ = o.user.do(func() error {
		for _, s := range o.streams {
			_ = s.file.Close()
			if s.spooled != "" {
				_ = os.Remove(s.spooled)
			}
		}
		return nil
	})
}
