// Package manual writes man pages and shell completion from the tables that the commands parse their arguments with.
package manual

import (
	"fmt"
	"slices"
	"strings"

	"basalt/internal/cli/option"
)

// Command is one command, as the manuals see it.
type Command struct {
	Name, Purpose string
	Syntax        *option.Syntax
}

// Man returns the command's page, in roff.
func (c Command) Man() string {
	var page strings.Builder
	fmt.Fprintf(&page, ".TH %s 1 \"\" Basalt \"Basalt commands\"\n", strings.ToUpper(c.Name))
	fmt.Fprintf(&page, ".SH NAME\n%s \\- %s\n", c.Name, roff(c.Purpose))
	fmt.Fprintf(&page, ".SH SYNOPSIS\n.B %s\n%s\n", c.Name, roff(strings.TrimSpace("[option...] "+c.Syntax.Operands)))
	page.WriteString(".SH DESCRIPTION\n")
	writeProse(&page, c.Syntax.About)
	page.WriteString(".SH OPTIONS\n")
	for _, o := range c.Syntax.Describe() {
		fmt.Fprintf(&page, ".TP\n\\fB%s\\fR", roff("-"+o.Name))
		if o.Placeholder != "" {
			fmt.Fprintf(&page, " \\fI%s\\fR", roff(o.Placeholder))
		}
		fmt.Fprintf(&page, "\n%s\n", roff(o.Help))
	}
	if len(c.Syntax.Examples) > 0 {
		fmt.Fprintf(&page, ".SH EXAMPLES\n.nf\n%s\n.fi\n", roff(strings.Join(c.Syntax.Examples, "\n")))
	}
	if c.Syntax.Appendix != nil {
		title, words := c.Syntax.Appendix()
		fmt.Fprintf(&page, ".SH %s\n%s\n", roff(strings.ToUpper(title)), roff(strings.Join(words, "\n")))
	}
	if refused := c.Refused(); refused != nil {
		fmt.Fprintf(&page, ".SH REFUSED BY NAME\n%s\n", roff(strings.Join(refused, "\n")))
	}
	return page.String()
}

// Refused lists the options, with their dashes, and the subcommands that LSF's command has and this one lacks.
func (c Command) Refused() []string {
	var refused []string
	for name := range strings.FieldsSeq(c.Syntax.Refused) {
		refused = append(refused, "-"+name)
	}
	return append(refused, strings.Fields(c.Syntax.RefusedSubcommands)...)
}

// Subcommands lists the names that start the rows of the table in the command's help, if it takes a subcommand.
func (c Command) Subcommands() []string {
	var names []string
	for line := range strings.Lines(c.Syntax.About) {
		row, indented := strings.CutPrefix(line, "  ")
		if !indented || !strings.HasPrefix(c.Syntax.Operands, "subcommand") {
			continue
		}
		for word := range strings.FieldsSeq(row) {
			name, more := strings.CutSuffix(word, ",")
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
			if !more {
				break
			}
		}
	}
	return names
}

// writeProse lets man fill the text, except for indented lines, which are tables.
func writeProse(page *strings.Builder, text string) {
	verbatim := false
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \n")
		if indented := strings.HasPrefix(line, " "); indented != verbatim {
			if verbatim = indented; verbatim {
				page.WriteString(".nf\n")
			} else {
				page.WriteString(".fi\n")
			}
		}
		if line == "" {
			page.WriteString(".PP\n")
		} else {
			page.WriteString(roff(line) + "\n")
		}
	}
	if verbatim {
		page.WriteString(".fi\n")
	}
}

// roff keeps text from being read as requests, and keeps what people copy into a shell in ASCII.
func roff(text string) string {
	escaped := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n.", "\n\\&.").Replace(text)
	if strings.HasPrefix(escaped, ".") {
		return `\&` + escaped
	}
	return escaped
}
