package keeper

import (
	"bytes"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"basalt/api"
	"basalt/internal/shell"
)

// The wrapper is the script that a job's shell runs. The command runs in that same shell, so that it can wait for
// the command's background children.
//
// The wrapper traps the signals that programs handle, and a shell puts off a trap until its foreground program ends.
// The trap then looks for a note, which the keeper leaves when it has sent that signal to the job's programs too.
// With a note, the program's status decides whether the command line goes on. Without one, the signal was for the
// shell alone or came from elsewhere, and the shell dies of it as if it had no trap.
//
// In basalt_caught, $1 is the program's status, $2 the signal, and $3 the status of a death by it. basalt_status is
// set once only background children are left. The command may have turned on -e and -u.
const (
	wrapperFunction = `basalt_caught() {
	if [ ! -e %s/$$.$2 ]; then trap - $2; kill -s $2 $$; exit $3; fi
	case ${basalt_status:+waiting}:$2:$1 in
	waiting:INT:* | waiting:TERM:* | waiting:USR2:* | waiting:XCPU:*) exit $3 ;;
	waiting:* | *:0) ;;
	*:$3 | :INT:* | :TERM:*) exit $1 ;;
	esac
}
`
	wrapperBody = `basalt_status=
umask %03o
%sexport LS_JOBPID=$$
cd "$LS_EXECCWD" || exit
unset OLDPWD
# LSBATCH: User input
eval %s
basalt_status=$?
until wait; do :; done
exit $basalt_status
`
)

var trappedSignals = []unix.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGTERM, unix.SIGXCPU,
}

var wrapperTraps = sync.OnceValue(func() string {
	var traps strings.Builder
	for _, signal := range trappedSignals {
		fmt.Fprintf(&traps, "trap 'basalt_caught $? %[1]s %[2]d' %[1]s\n", shortName(signal), signalExitBase+int(signal))
	}
	return traps.String()
})

func shortName(signal unix.Signal) string { return strings.TrimPrefix(unix.SignalName(signal), "SIG") }

func wrap(command string, umask fs.FileMode, limits *api.Limits, notesDir string) []byte {
	script := fmt.Appendf(make([]byte, 0, 1024+len(command)), wrapperFunction, shell.Quote(notesDir))
	script = append(script, wrapperTraps()...)
	// The blank keeps bash from taking a leading dash for an option of eval.
	return fmt.Appendf(script, wrapperBody, uint32(umask), ulimitCommands(limits), shell.Quote(" "+command))
}

// scriptCommand runs a script as the kernel would, but also from a file system that is mounted noexec.
func scriptCommand(script []byte, path string) string {
	firstLine, _, _ := bytes.Cut(script, []byte("\n"))
	return shell.Interpreter(string(firstLine), shell.Quote) + " " + shell.Quote(path)
}

// spooledCommand puts the copy of a program in the place of the command's first word.
func spooledCommand(command string, program []byte, path string) string {
	var arguments string
	command = strings.TrimLeft(command, " \t\n")
	if end := strings.IndexAny(command, " \t\n;&|<>"); end >= 0 {
		arguments = command[end:]
	}
	if bytes.HasPrefix(program, []byte("\x7fELF")) {
		return shell.Quote(path) + arguments
	}
	return scriptCommand(program, path) + arguments
}

// withStarters takes the starters outermost first.
func withStarters(command string, starters []string) string {
	const placeholder = "%USRCMD"
	for _, starter := range slices.Backward(starters) {
		if strings.Contains(starter, placeholder) {
			command = strings.ReplaceAll(starter, placeholder, command)
		} else {
			command = starter + " " + command
		}
	}
	return command
}

func (r *run) notePath(signal unix.Signal) string {
	return filepath.Join(r.keeper.files.dir, r.session.leader.String()+"."+shortName(signal))
}

// setNote tells the wrapper whether the signal that follows also goes to programs that it started.
func (r *run) setNote(signal unix.Signal, hasPrograms bool) {
	at := slices.Index(r.noted, signal)
	switch {
	case hasPrograms && at < 0 && slices.Contains(trappedSignals, signal):
		r.noted = append(r.noted, signal)
		if err := os.WriteFile(r.notePath(signal), nil, 0o600); err != nil {
			slog.Warn("cannot leave a note for a job's shell", "run", r.key.id, "error", err)
		}
	case !hasPrograms && at >= 0:
		r.noted = slices.Delete(r.noted, at, at+1)
		_ = os.Remove(r.notePath(signal))
	}
}

func (r *run) removeNotes() {
	for _, signal := range r.noted {
		_ = os.Remove(r.notePath(signal))
	}
	r.noted = nil
}
