package manual

import (
	"fmt"
	"slices"
	"strings"

	"basalt/internal/cli/option"
	"basalt/internal/shell"
)

// valueKind is what can be offered for an option's value or an operand. The scripts use these words.
type valueKind string

const (
	anyText     valueKind = "text"
	files       valueKind = "file"
	directories valueKind = "directory"
	queues      valueKind = "queue"
	hosts       valueKind = "host"
	users       valueKind = "user"
	jobs        valueKind = "job"
	programs    valueKind = "command"
)

// kindOf goes by the first word of a placeholder that names a kind.
func kindOf(placeholder string) valueKind {
	isSeparator := func(r rune) bool { return r < 'a' || r > 'z' }
	for word := range strings.FieldsFuncSeq(placeholder, isSeparator) {
		if kind := valueKind(word); slices.Contains([]valueKind{files, directories, queues, hosts, users, jobs, programs}, kind) {
			return kind
		}
		if word == "hour" { // "[hour:]minute[/host]" is a time
			break
		}
	}
	return anyText
}

// listNames is a function for both shells. A cluster that is down must not hang the prompt.
const listNames = `_basalt_names() {
	case $1 in
	queue) timeout 2 bqueues -w ;;
	host) timeout 2 bhosts -w ;;
	job) timeout 2 bjobs -w ;;
	esac 2>/dev/null </dev/null | awk 'NR > 1 && /^[^ ]/ && !seen[$1]++ { print $1; if (++n == 1000) exit }'
}
`

const bashEngine = `
# Arguments: the options, those with values as -name=kind, the kind of the operands, and any subcommands.
_basalt_complete() {
	local word=${COMP_WORDS[COMP_CWORD]} kind=$3 i pair
	for ((i = 1; i < COMP_CWORD; i++)); do
		for pair in $2; do
			if [[ ${pair%=*} == "${COMP_WORDS[i]}" ]]; then
				((++i == COMP_CWORD)) && kind=${pair#*=}
				continue 2
			fi
		done
		[[ -n $4 && ${COMP_WORDS[i]} != -* ]] && set -- "$1" "$2" "$3"
		# The rest is the job's own command line.
		[[ $3 == command && ${COMP_WORDS[i]} != -* ]] && kind=file && break
	done
	[[ $i == "$COMP_CWORD" && $word == -* ]] && kind=option
	COMPREPLY=()
	case $kind in
	option) mapfile -t COMPREPLY < <(compgen -W "$1" -- "$word") ;;
	file | directory | command)
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -A "$kind" -- "$word"; [[ $kind == command ]] && compgen -A file -- "$word")
		;;
	text) ((i == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -W "$4" -- "$word") ;;
	user) mapfile -t COMPREPLY < <(compgen -A user -- "$word") ;;
	queue | host | job) mapfile -t COMPREPLY < <(_basalt_names "$kind" | word=$word awk 'index($0, ENVIRON["word"]) == 1 || ENVIRON["word"] == ""') ;;
	esac
}
`

// Bash returns a script that makes bash complete the commands.
func Bash(commands []Command) string {
	var script strings.Builder
	script.WriteString("# Completion of Basalt's commands. To use it: source <(basalt completion bash)\n" + listNames + bashEngine)
	for _, c := range commands {
		var names, valued []string
		for _, o := range c.Syntax.Describe() {
			if names = append(names, "-"+o.Name); o.Placeholder != "" {
				valued = append(valued, fmt.Sprintf("-%s=%s", o.Name, kindOf(o.Placeholder)))
			}
		}
		fmt.Fprintf(&script, "\n_basalt_%s() { _basalt_complete %s %s %s %s; }\ncomplete -F _basalt_%[1]s %[1]s\n",
			c.Name, shell.Quote(strings.Join(names, " ")), shell.Quote(strings.Join(valued, " ")), kindOf(c.Syntax.Operands),
			shell.Quote(strings.Join(c.Subcommands(), " ")))
	}
	return script.String()
}

const zshEngine = `
_basalt_offer() { compadd "${@[1,-2]}" -- ${(f)"$(_basalt_names ${@[-1]})"} }
`

// Zsh returns a script that makes zsh complete the commands.
func Zsh(commands []Command) string {
	var script strings.Builder
	script.WriteString("# Completion of Basalt's commands. To use it, after compinit: source <(basalt completion zsh)\n" + listNames + zshEngine)
	for _, c := range commands {
		fmt.Fprintf(&script, "\n_basalt_%s() {\n\t_arguments -S :", c.Name)
		for _, o := range c.Syntax.Describe() {
			script.WriteString(" \\\n\t\t" + shell.Quote(zshOption(o)))
		}
		fmt.Fprintf(&script, " \\\n\t\t%s", zshOperands(c))
		fmt.Fprintf(&script, "\n}\ncompdef _basalt_%s %[1]s\n", c.Name)
	}
	return script.String()
}

func zshOperands(c Command) string {
	kind := kindOf(c.Syntax.Operands)
	switch subcommands := c.Subcommands(); {
	case subcommands != nil:
		return shell.Quote("1:subcommand:("+strings.Join(subcommands, " ")+")") + " '*:argument: '"
	case kind == programs:
		return "'(-)1:command:{_command_names -e; _files}' '(-)*:argument:_files'"
	}
	return shell.Quote("*" + zshValue(kind))
}

func zshOption(o option.Description) string {
	spec := fmt.Sprintf("*-%s[%s]", o.Name, strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, ":", `\:`, "\n", " ").Replace(o.Help))
	if o.Placeholder == "" {
		return spec
	}
	return spec + zshValue(kindOf(o.Placeholder))
}

func zshValue(kind valueKind) string {
	action := " "
	switch kind {
	case files:
		action = "_files"
	case directories:
		action = "_files -/"
	case users:
		action = "_users"
	case programs:
		action = "_command_names -e"
	case queues, hosts, jobs:
		action = "_basalt_offer " + string(kind)
	}
	return fmt.Sprintf(":%s:%s", kind, action)
}
