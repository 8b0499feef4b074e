// Package shell keeps text from being read as anything else by /bin/sh.
package shell

import "strings"

// Quote returns one word that the shell reads as exactly this text.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Interpreter is the start of a command that runs a script as the kernel would if it were executable.
func Interpreter(script string, quote func(string) string) string {
	first, _, _ := strings.Cut(script, "\n")
	line, named := strings.CutPrefix(first, "#!")
	if line = strings.Trim(line, " \t\r"); !named || line == "" {
		return quote("/bin/sh")
	}
	// The kernel passes all that follows the program as one argument.
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		return quote(line[:end]) + " " + quote(strings.TrimLeft(line[end:], " \t"))
	}
	return quote(line)
}
