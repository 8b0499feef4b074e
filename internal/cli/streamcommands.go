package cli

// streamCommands reach a job's host.
var streamCommands = [...]entry{}

// streamVerb runs those verbs of "basalt" that reach another host.
func streamVerb(args []string) (status int, found bool) { return 0, false }
