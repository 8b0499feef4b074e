// Package option reads command lines as LSF's commands do, and writes their help. An option is either honoured or
// refused: none is ever skipped.
package option

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf"
)

// ErrHelp and ErrVersion report -h and -V, which every command takes.
var (
	ErrHelp    = errors.New("help was asked for")
	ErrVersion = errors.New("the version was asked for")
)

// Option is one option, and where its value goes.
type Option struct {
	name, placeholder, help string
	on                      *bool
	text                    *string
}

// Switch is an option without a value.
func Switch(name string, on *bool, help string) Option {
	return Option{name: name, on: on, help: help}
}

// Text is an option with a value. If it is given twice, the last counts.
func Text(name, placeholder string, text *string, help string) Option {
	return Option{name: name, placeholder: placeholder, text: text, help: help}
}

func (o Option) synopsis() string {
	return strings.TrimSpace("-" + o.name + " " + o.placeholder)
}

// Syntax is what one command takes.
type Syntax struct {
	Command  string
	Operands string // as the usage line shows them; empty if there are none
	About    string
	Options  []Option
	Examples []string
	Appendix func() (title string, words []string) // ends the help, and is worked out only when it is shown

	// What else LSF's command takes, separated by blanks.
	Refused            string // options, without their dashes
	RefusedSubcommands string
}

// Parse stores the options in args and returns the operands. Options may follow operands, share a dash ("-aJ name"),
// and have their value attached ("-uann", or "-o stat" as one argument).
func (s *Syntax) Parse(args []string) (operands []string, err error) {
	for len(args) > 0 && err == nil {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--":
			operands, args = append(operands, args...), nil
		case arg == "--help" || arg == "-help":
			err = ErrHelp
		case len(arg) > 1 && arg[0] == '-':
			args, err = s.parseGroup(arg, args)
		case len(operands) == 0 && listed(s.RefusedSubcommands, arg):
			err = s.unsupported("subcommand " + arg)
		case arg != "": // some monitors pass an empty argument
			operands = append(operands, arg)
		}
	}
	if err == nil && s.Operands == "" && len(operands) > 0 {
		err = s.Misuse(fmt.Sprintf("unexpected argument %q", operands[0]))
	}
	return operands, err
}

// parseGroup reads the options behind one dash, and returns the arguments that they leave.
func (s *Syntax) parseGroup(group string, args []string) ([]string, error) {
	for rest := group[1:]; rest != ""; {
		name := s.firstName(rest)
		rest = rest[len(name):]
		option, found := s.find(name)
		switch {
		case !found:
			return nil, s.decline(name, group)
		case option.on != nil:
			*option.on = true
		case strings.TrimSpace(rest) != "":
			*option.text = strings.TrimLeft(rest, " ")
			return args, nil
		case len(args) == 0 || args[0] == "": // an unset shell variable must not widen what bkill -J selects
			return nil, s.Misuse("option requires an argument -- " + name)
		default:
			*option.text = args[0]
			return args[1:], nil
		}
	}
	return args, nil
}

// firstName prefers a whole word to its letters, so that -app is never -a -p -p.
func (s *Syntax) firstName(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if _, found := s.find(word); found || listed(s.Refused, word) {
		return word
	}
	return text[:1]
}

func (s *Syntax) find(name string) (Option, bool) {
	for _, option := range s.Options {
		if option.name == name {
			return option, true
		}
	}
	return Option{}, false
}

func listed(names, name string) bool { return slices.Contains(strings.Fields(names), name) }

func (s *Syntax) decline(name, group string) error {
	switch {
	case name == "h":
		return ErrHelp
	case name == "V":
		return ErrVersion
	case listed(s.Refused, name):
		return s.unsupported("option -" + name)
	}
	return s.Misuse("illegal option -- " + group[1:])
}

// unsupported refuses something that LSF's command does and this one does not.
func (s *Syntax) unsupported(what string) error {
	return lsf.Refuse(fmt.Sprintf("%s: %s is not supported by Basalt", s.Command, what),
		fmt.Sprintf(`"%s -h" lists what is.`, s.Command))
}

// Misuse refuses a command line, and shows the usage.
func (s *Syntax) Misuse(problem string) error {
	return lsf.Refuse(s.Command+": "+problem, s.usage()...)
}

func (s *Syntax) usage() []string {
	words := []string{"[-h]", "[-V]"}
	for _, option := range s.Options {
		words = append(words, "["+option.synopsis()+"]")
	}
	if s.Operands != "" {
		words = append(words, s.Operands)
	}
	lead := "Usage: " + s.Command
	return fill(lead, len(lead), words)
}

// fill puts words after lead, on as many indented lines as they need.
func fill(lead string, indent int, words []string) []string {
	const width = 79
	lines := []string{lead}
	for _, word := range words {
		if len(lines[len(lines)-1])+1+len(word) > width {
			lines = append(lines, strings.Repeat(" ", indent))
		}
		lines[len(lines)-1] += " " + word
	}
	return lines
}

// Help is the text of -h.
func (s *Syntax) Help() string {
	var help strings.Builder
	fmt.Fprintf(&help, "%s\n\n%s\n\n", strings.Join(s.usage(), "\n"), s.About)
	standard := []Option{{name: "h", help: "Show this help"}, {name: "V", help: "Show the version"}}
	for _, option := range slices.Concat(s.Options, standard) {
		fmt.Fprintf(&help, "  %-15s %s\n", option.synopsis(), option.help)
	}
	if len(s.Examples) > 0 {
		fmt.Fprintf(&help, "\nExamples:\n  %s\n", strings.Join(s.Examples, "\n  "))
	}
	if s.Appendix != nil {
		title, words := s.Appendix()
		fmt.Fprintf(&help, "\n%s:\n%s\n", title, strings.Join(fill(" ", 1, words), "\n"))
	}
	return help.String()
}
