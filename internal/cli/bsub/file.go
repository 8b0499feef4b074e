package bsub

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"basalt/internal/lsf"
	"basalt/internal/lsf/lsfconf"
	"basalt/internal/lsf/submit"
)

const savedOnWindows = " has a byte-order mark or CRLF line endings; save it without them, as dos2unix does."

// scriptFile is the FILE of "bsub FILE".
type scriptFile struct {
	name string // as typed
	path string // where it was found
	text string
}

// scriptScope says whether the first operand may be a script, and which of its directives would apply.
func (in *invocation) scriptScope(operands []string) (scope submit.Scope, mayBeScript bool) {
	if on, stated := lsfconf.Switch(in.setting("LSB_BSUB_PARSE_SCRIPT")); stated {
		return submit.WholeScript, on
	}
	return submit.LeadingComments, len(operands) == 1
}

// findScript returns the text file that an operand names, or nil if the operand is a command for the shell to find.
// A relative name means first what it does in LSF, a file in the job's working directory.
// Unless the whole is wanted, its text is only the head.
func findScript(name, cwd string, whole bool) *scriptFile {
	path := name
	if cwd != "" && !filepath.IsAbs(name) {
		if _, err := os.Stat(cwd + "/" + name); err == nil {
			path = cwd + "/" + name
		}
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || shadowedOnPath(name, info) {
		return nil
	}
	text, isText := readText(path, whole)
	if !isText {
		return nil
	}
	return &scriptFile{name: name, path: path, text: text}
}

// shadowedOnPath reports whether the shell would run some other file for this name.
func shadowedOnPath(name string, file os.FileInfo) bool {
	_, program := findOnPath(name)
	return program != nil && !os.SameFile(file, program)
}

// findOnPath returns the program that the shell would find for a name without a slash, or nothing.
func findOnPath(name string) (string, os.FileInfo) {
	if strings.Contains(name, "/") {
		return "", nil
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && isExecutable(path) {
			return path, info
		}
	}
	return "", nil
}

func isExecutable(path string) bool {
	const execute = 1 // X_OK
	return syscall.Access(path, execute) == nil
}

// readText reads no more than the head of a binary. A file that cannot be read here may yet run on another host.
func readText(path string, whole bool) (text string, isText bool) {
	// Without O_NONBLOCK, the open would hang if a FIFO had just taken the file's place.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", false
	}
	defer file.Close()
	var head [256]byte
	size, err := file.ReadAt(head[:], 0)
	if (err != nil && !errors.Is(err, io.EOF)) || submit.IsBinary(string(head[:size])) {
		return "", false
	}
	if !whole {
		return string(head[:size]), true
	}
	text, err = readBounded(file)
	return text, err == nil
}

func (in *invocation) readScriptFile(j *job, uses submit.Uses, file *scriptFile, scope submit.Scope, args []string) error {
	clean, err := submit.CleanScript(file.name, file.text)
	if err != nil {
		return err
	}
	if _, err := in.applyDirectives(j, uses, file.name, clean, scope); err != nil {
		return err
	}
	if j.SpoolCommand { // the file is copied with the job's other files
		j.command, err = j.JoinCommand(append([]string{file.name}, args...), false)
		return err
	}
	if clean == file.text {
		j.command, err = file.command(j, args)
		return err
	}
	// The file would fail in place, so its cleaned text is spooled.
	if len(args) > 0 {
		return lsf.Refuse("Bad script file", file.name+savedOnWindows)
	}
	j.script = clean
	return checkScriptSize(file.name, file.text)
}

// command returns the line that runs the file in place.
func (f *scriptFile) command(j *job, args []string) (string, error) {
	path, cwd := f.name, j.workingDirectory()
	switch {
	case filepath.IsAbs(path):
	case cwd != "" && f.path != cwd+"/"+f.name: // the job runs somewhere other than where the file was found
		dir, err := submissionDirectory()
		if err != nil {
			return "", err
		}
		if path = f.path; !filepath.IsAbs(path) {
			// filepath.Join would resolve ".." without regard to symbolic links.
			path = strings.TrimSuffix(dir, "/") + "/" + strings.TrimPrefix(path, "./")
		}
	case !strings.Contains(path, "/") || path[0] == '-':
		path = "./" + path
	}
	start := submit.Quote(path)
	if !isExecutable(f.path) {
		start = submit.Interpreter(f.text) + " " + start
	}
	return j.JoinCommand(append([]string{start}, args...), false)
}
