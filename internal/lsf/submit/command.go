package submit

import (
	"fmt"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/shell"
)

// maxCommand is the longest argument that Linux passes to a program, here /bin/sh.
const maxCommand = 128<<10 - 1

// JoinCommand makes the line that /bin/sh runs. With LSF's quoting, a word with blanks stays one word, while a lone
// ">" or an inner $VAR stays live. The first word may be a whole command line, and is kept as it is unless quoteFirst.
func (r *Request) JoinCommand(words []string, quoteFirst bool) (string, error) {
	quote := quoteAsLSF
	if r.ExactWords {
		quote = Quote
		// The first word of -Zs only names the file to copy, and ends at the first of these.
		if words[0] == "" || r.SpoolCommand && strings.ContainsAny(words[0], " \t\n;&|<>") {
			return "", lsf.Refuse("Bad argument for option -exact", fmt.Sprintf("%.80q cannot be the program's name.", words[0]))
		}
		quoteFirst = quoteFirst && !r.SpoolCommand
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		if i > 0 || quoteFirst {
			word = quote(word)
		}
		quoted[i] = word
	}
	command := strings.Join(quoted, " ")
	if strings.TrimSpace(command) == "" {
		return "", lsf.Refuse("No command is specified", "The command is empty.")
	}
	if len(command) > maxCommand {
		return "", lsf.Refuse("Command is too long",
			fmt.Sprintf("It has %d bytes, and the limit is %d. Put it in a script.", len(command), maxCommand))
	}
	return command, nil
}

// quoteAsLSF departs from LSF only for words that would otherwise vanish, split, or leave a quote open.
func quoteAsLSF(word string) string {
	hasBlank := word == "" || strings.ContainsAny(word, " \t\n")
	switch {
	case hasBlank && (strings.ContainsAny(word, `"$`) || strings.HasSuffix(word, `\`)), strings.HasPrefix(word, "$"):
		return shell.Quote(word)
	case hasBlank:
		return `"` + word + `"`
	}
	var escaped strings.Builder
	for i := range len(word) {
		if strings.IndexByte(`"'\()`, word[i]) >= 0 {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(word[i])
	}
	return escaped.String()
}

// Quote returns a word that the shell reads as exactly this text.
func Quote(text string) string {
	if text != "" && strings.Trim(text, letters+digits+"/._-+,:@") == "" {
		return text
	}
	return shell.Quote(text)
}
