package cli

import (
	"os"

	"basalt/internal/cli/transfer"
)

// streamCommands reach a job's host.
var streamCommands = [...]entry{
	{"bpeek", "Show a job's output so far", func() command { return new(bpeek) }},
}

// streamVerb runs those verbs of "basalt" that reach another host.
func streamVerb(args []string) (status int, found bool) {
	if args[0] != "transfer" {
		return 0, false
	}
	return newConsole(os.Stdout, os.Stderr).finish(transfer.Run(args[1:])), true
}
