// Package shell keeps text from being read as anything else by /bin/sh.
package shell

import "strings"

// Quote returns one word that the shell reads as exactly this text.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
