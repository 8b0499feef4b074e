package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// screen is a terminal that a test types at.
type screen struct {
	t      *testing.T
	master *os.File
	shown  string
}

// expect types the keys, and reads until the text has appeared.
func (s *screen) expect(keys, text string) {
	s.t.Helper()
	_, err := s.master.WriteString(keys)
	for buffer := make([]byte, 4096); err == nil; {
		if _, rest, found := strings.Cut(s.shown, text); found {
			s.shown = rest
			return
		}
		var n int
		n, err = s.master.Read(buffer)
		s.shown += string(buffer[:n])
	}
	s.t.Fatalf("no %q in %q: %v", text, s.shown, err)
}

func TestInteractiveShellHasATerminal(t *testing.T) {
	t.Parallel()
	const script = `stty erase ^B; before=$(stty -g); bsub -Is sh -i; echo "status $?"; [ "$before" = "$(stty -g)" ] && echo restored`
	dir := t.TempDir()
	command := exec.Command(filepath.Join(binDir, "basalt"), "sandbox", "--", "sh", "-c", script)
	command.Dir, command.Env = dir, append(os.Environ(), "HOME="+dir, "ENV=")
	master, err := pty.StartWithSize(command, &pty.Winsize{Rows: 31, Cols: 97})
	must(t, err)
	defer master.Close()
	defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()
	s := &screen{t: t, master: master}
	const prompt = "ready> "

	s.expect("", "<<Starting on ")
	s.expect(`PS1=rea'dy> '`+"\n", prompt)
	s.expect("stty size\n", "31 97")
	s.expect("stty -a\n", "erase = ^B")
	must(t, pty.Setsize(master, &pty.Winsize{Rows: 40, Cols: 120}))
	s.expect(`until [ "$(stty size)" != "31 97" ]; do :; done; stty size`+"\n", "40 120")
	for _, key := range []struct{ typed, status string }{{"\x03", "130"}, {"\x1a", "148"}} {
		s.expect(`sh -c 'echo wai""ting; exec sleep 600'`+"\n", "waiting")
		s.expect(key.typed, prompt)
		s.expect("echo status $?\n", fmt.Sprint("status ", key.status))
	}
	s.expect("kill -9 %1; fg; exit 7\n", "status 7")
	s.expect("", "restored")
	must(t, command.Wait())
}
