package test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare output with")

// TestScripts runs each file of scripts/. Beside testscript's own commands they have:
//
//	sandbox [OPTION...]        start a cluster for the rest of the script, and put its commands on PATH
//	until PATTERN COMMAND...   run COMMAND until its standard output matches
//	status N COMMAND...        run COMMAND, which must exit with N
//	crash leader|follower|agent   kill that daemon with SIGKILL; "exec basalt up" starts it again
//	use DIR                    use the cluster that "basalt up" made in DIR, and kill it when the script ends
//	vacant DIR                 wait until DIR is empty, and no process has it as its TMPDIR
//	clock HH:MM:SS             set TZ to a zone where it is that time now, for "exec basalt up" and commands
//	users NAME...              skip the script unless it can act as these users; "exec as-user NAME COMMAND..." does
//
// $EXAMPLES is the examples directory, and the condition [root] holds for the superuser.
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "scripts", RequireExplicitExec: true, UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", binDir+":"+env.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("EXAMPLES", examples)
			env.Values[scriptKey{}] = &script{t: env.T(), initialEnv: env.Vars}
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "root" {
				return false, fmt.Errorf("no condition %q", name)
			}
			return os.Geteuid() == 0, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"sandbox": command(0, sandboxCommand),
			"until":   command(2, untilCommand),
			"status":  command(2, statusCommand),
			"crash":   command(1, crashCommand),
			"use":     command(1, useCommand),
			"vacant":  command(1, vacantCommand),
			"clock":   command(1, clockCommand),
			"users":   command(1, usersCommand),
		},
	})
}

type scriptKey struct{}

type script struct {
	t          testscript.T
	initialEnv []string
	sandbox    *sandbox
}

func command(leastArgs int, run func(*testscript.TestScript, *script, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < leastArgs {
			ts.Fatalf("the command takes %d or more arguments, and no !", leastArgs)
		}
		run(ts, ts.Value(scriptKey{}).(*script), args)
	}
}

func sandboxCommand(ts *testscript.TestScript, s *script, options []string) {
	started, err := startSandbox(ts.Getenv("WORK"), s.initialEnv, options)
	ts.Check(err)
	ts.Defer(func() { _ = started.close() })
	s.enter(ts, started)
}

func (s *script) enter(ts *testscript.TestScript, cluster *sandbox) {
	s.sandbox = cluster
	for _, variable := range cluster.env {
		if name, value, _ := strings.Cut(variable, "="); name == "PATH" || strings.HasPrefix(name, "LSF_") {
			ts.Setenv(name, value)
		}
	}
}

func untilCommand(ts *testscript.TestScript, _ *script, args []string) {
	pattern, err := regexp.Compile("(?m)" + args[0])
	ts.Check(err)
	ts.Check(eventually(func() error {
		if _ = ts.Exec(args[1], args[2:]...); !pattern.MatchString(ts.ReadFile("stdout")) {
			return fmt.Errorf("no match for %#q", args[0])
		}
		return nil
	}))
}

func statusCommand(ts *testscript.TestScript, _ *script, args []string) {
	if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func crashCommand(ts *testscript.TestScript, s *script, args []string) {
	ts.Check(s.sandbox.crash(args[0]))
}

func useCommand(ts *testscript.TestScript, s *script, args []string) {
	work := ts.Getenv("WORK")
	ts.Defer(func() { killAllWith("WORK=" + work) })
	ts.Check(ts.Exec("sh", "-c", `exports=$(basalt env --dir "$0") && eval "$exports" && env -0 > .env`, args[0]))
	s.enter(ts, &sandbox{dir: work, env: strings.FieldsFunc(ts.ReadFile(".env"), func(r rune) bool { return r == 0 })})
}

func vacantCommand(ts *testscript.TestScript, _ *script, args []string) {
	dir := ts.MkAbs(args[0])
	ts.Check(eventually(func() error {
		entries, err := os.ReadDir(dir)
		if pids := processesWith("TMPDIR=" + dir); len(entries) > 0 || len(pids) > 0 {
			return fmt.Errorf("left behind: files %v, processes %v", entries, pids)
		}
		return err
	}))
}

// clockCommand writes a zone file, since no other form of TZ lets Go's local time be off by seconds.
func clockCommand(ts *testscript.TestScript, _ *script, args []string) {
	reading, err := time.Parse(time.TimeOnly, args[0])
	ts.Check(err)
	offset := math.Remainder(float64(reading.Unix()-time.Now().Unix()), 24*60*60)
	zone := append([]byte("TZif"), make([]byte, 32)...)  // version 1, with no transitions
	for _, field := range []int64{1, 4, int64(offset)} { // one rule, the length of its name, and its offset
		zone = binary.BigEndian.AppendUint32(zone, uint32(field))
	}
	path := ts.MkAbs(".zone")
	ts.Check(os.WriteFile(path, append(zone, "\x00\x00TST\x00"...), 0o644))
	ts.Setenv("TZ", path)
}
