package cli

// streamCommands reach a job's host.
var streamCommands = [...]entry{}
