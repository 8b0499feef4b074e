package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"basalt/internal/cli/bsub"
	"basalt/internal/cli/version"
	"basalt/internal/lsf"
)

// runVerb is "basalt VERB ARGS...".
func runVerb(args []string) int {
	if len(args) == 0 {
		args = []string{"help"}
	}
	if status, found := runLSF(args[0], args[1:]); found {
		return status
	}
	if status, found := streamVerb(args); found {
		return status
	}
	if args[0] == "check" {
		return bsub.Check(args[1:])
	}
	c := newConsole(os.Stdout, os.Stderr)
	return c.finish(c.verb(args))
}

func (c *console) verb(args []string) error {
	switch args[0] {
	case "help", "-h", "--help":
		c.overview()
	case "version", "-V", "--version":
		c.Line(version.Line())
	case "commands":
		for _, name := range LinkNames() {
			c.Line(name)
		}
	case "why":
		return c.why(args[1:])
	case "man":
		return c.man(args[1:])
	case "completion":
		return c.completion(args[1:])
	case "sandbox", "up", "env", "down", "status", "check-config", "simulate":
		return execDaemon(args)
	default:
		return lsf.Refuse(fmt.Sprintf("basalt: %q is not a command", args[0]), `"basalt help" lists them.`)
	}
	return nil
}

func (c *console) overview() {
	entry := func(name, purpose string) { c.Line(fmt.Sprintf("  %-18s %s", name, purpose)) }
	c.Line("Basalt is a batch workload manager with LSF's commands and configuration.")
	c.Section("Usage: basalt COMMAND [ARGUMENT...]")
	c.Section("Clusters:")
	entry("sandbox", "Run a shell, or a command, in a throwaway cluster")
	entry("up, env, down", "Start, use and stop a cluster that is kept in a directory")
	entry("status", "Show the daemons and their health")
	entry("check-config DIR", "Say which settings of an LSF configuration are honoured")
	entry("simulate TRACE", "Replay past jobs under a configuration, or compare two")
	c.Section("LSF's commands, which also run under their own names and explain themselves with -h:")
	for _, command := range manuals() {
		entry(command.Name, command.Purpose)
	}
	c.Section("Others:")
	entry("check", "Read bsub's arguments, submit nothing, and say whether the job can run")
	entry("why JOB", "Say why a job waits and when it should start, or what ended it")
	entry("man COMMAND", "Print a command's man page, or with --dir DIR write them all")
	entry("completion SHELL", "Print the completion script for bash or zsh")
	entry("commands", "List the names to link to this program")
	entry("version", "Show the version")
	c.Section(`To try it:  basalt sandbox -- bsub -K echo hello`)
}

// execDaemon replaces this process with the basaltd that was installed beside it. It returns only on failure.
func execDaemon(args []string) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("basalt %s: cannot find basaltd: %w", args[0], err)
	}
	daemon := filepath.Join(filepath.Dir(self), "basaltd")
	err = syscall.Exec(daemon, append([]string{"basaltd"}, args...), os.Environ())
	return lsf.Refuse(fmt.Sprintf("basalt %s: cannot run %s: %v", args[0], daemon, err),
		`basaltd has to be in the same directory as basalt. "make build" builds both.`)
}
