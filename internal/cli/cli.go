// Package cli is the commands, one to a file. It is started for every submission, so it and its imports do no work
// before main, and leave anything heavy to basaltd.
package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"basalt/api"
	"basalt/internal/cli/bsub"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
	"basalt/internal/cli/version"
	"basalt/internal/client"
	"basalt/internal/lsf"
	"basalt/internal/lsf/lsfconf"
)

// command is one of LSF's commands, after its arguments have been read.
type command interface {
	// syntax points the command's options at its fields.
	syntax() *option.Syntax
	run(c *console, operands []string) error
}

// entry is one command in the list of them.
type entry struct {
	name, purpose string
	create        func() command
}

// commands is every LSF command but bsub and bmod, which have a package of their own.
func commands() []entry {
	return slices.Concat(jobCommands[:], streamCommands[:], historyCommands[:], siteCommands[:], bookingCommands[:])
}

// LinkNames lists the names that the program answers to as a link.
func LinkNames() []string {
	names := []string{"bsub", "bmod"}
	for _, entry := range commands() {
		names = append(names, entry.name)
	}
	return names
}

// Main runs the command that argv[0] names, or else the one that argv[1] does, and returns its exit status.
func Main(argv []string) int {
	if len(argv) == 0 {
		argv = []string{"basalt"}
	}
	if status, found := runLSF(filepath.Base(argv[0]), argv[1:]); found {
		return status
	}
	return runVerb(argv[1:])
}

func runLSF(name string, args []string) (status int, found bool) {
	switch name {
	case "bsub":
		return bsub.Main(args), true
	case "bmod":
		return bsub.Modify(args), true
	}
	for _, entry := range commands() {
		if entry.name == name {
			return newConsole(os.Stdout, os.Stderr).execute(entry.create(), args), true
		}
	}
	return 0, false
}

// exitStatus is an error that has been reported already.
type exitStatus int

// failed is LSF's status for nearly every error.
const failed exitStatus = 255

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// console is a command's output streams.
type console struct {
	layout.Report
	stderr io.Writer
}

func newConsole(stdout, stderr io.Writer) *console {
	return &console{layout.Report{Out: bufio.NewWriterSize(stdout, 64<<10)}, stderr}
}

func (c *console) execute(cmd command, args []string) int {
	syntax := cmd.syntax()
	operands, err := syntax.Parse(args)
	switch {
	case errors.Is(err, option.ErrHelp):
		_, err = io.WriteString(c.stderr, syntax.Help())
	case errors.Is(err, option.ErrVersion):
		_, err = fmt.Fprintln(c.stderr, version.Line())
	case err == nil:
		err = cmd.run(c, operands)
	}
	return c.finish(err)
}

// finish reports err, and turns it into an exit status.
func (c *console) finish(err error) int {
	if unwritten := c.Out.Flush(); unwritten != nil {
		err = unwritten
	}
	if err == nil {
		return 0
	}
	if status, reported := errors.AsType[exitStatus](err); reported {
		return int(status)
	}
	c.complain(err.Error())
	if refusal, explained := errors.AsType[*lsf.Refusal](err); explained {
		c.complain(refusal.Details...)
	}
	return int(failed)
}

// complain writes lines to standard error, after whatever has gone to standard output.
func (c *console) complain(lines ...string) {
	_ = c.Out.Flush() // finish meets the same error
	layout.Complain(c.stderr, lines...)
}

// ask returns the cluster's answer, with the lists of all its responses joined.
func ask(request *api.Request) (*api.Response, error) {
	cluster, err := client.FromEnvironment()
	if err != nil {
		return nil, err
	}
	var whole api.Response
	err = cluster.Stream(request, whole.Reset, func(part *api.Response) error {
		whole.Controlled = append(whole.Controlled, part.Controlled...)
		whole.Queues = append(whole.Queues, part.Queues...)
		whole.Hosts = append(whole.Hosts, part.Hosts...)
		whole.Cluster, whole.Reconfigured, whole.Waited = part.Cluster, part.Reconfigured, part.Waited
		return nil
	})
	return &whole, err
}

// settings is lsf.conf, overridden by the environment.
type settings struct{ conf lsfconf.File }

func (s settings) get(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return s.conf.Get(name)
}

func (s settings) enabled(name string) bool {
	on, _ := lsfconf.Switch(s.get(name))
	return on
}

// call makes a request whose answer has one part.
func call(request *api.Request) (*api.Response, error) {
	cluster, err := client.FromEnvironment()
	if err != nil {
		return nil, err
	}
	return cluster.Call(request)
}
