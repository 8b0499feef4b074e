package bsub

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
)

// stdinName stands for a spooled script's name in messages.
const stdinName = "standard input"

// job is a submission as read from the arguments, the script and the environment.
type job struct {
	*submit.Request
	// It has a command or a script.
	command, script string
	directives      submit.Uses
	// defaultQueues is true when there was no -q.
	defaultQueues bool
}

func (in *invocation) read(args []string) (*job, error) {
	uses, operands, err := submit.ParseArguments(args)
	if err != nil {
		return nil, err
	}
	return in.readJob(uses, operands)
}

func (in *invocation) readJob(uses submit.Uses, operands []string) (*job, error) {
	// The command line is judged first, so that nobody types a script only to hear of a bad option.
	request, err := submit.NewRequest(uses, nil)
	if err != nil {
		return nil, err
	}
	j := &job{Request: request}
	switch {
	case request.Help || request.Version:
		return j, nil
	case request.Pack != "" && (len(uses) > 1 || len(operands) > 0):
		err = lsf.Refuse("Option -pack cannot be used with other options or a command", "Put them on the file's lines.")
	case len(operands) > 0:
		err = in.readOperands(j, uses, operands)
	case uses.NeedCommand():
		err = in.readStdin(j, uses)
	}
	if err = cmp.Or(err, in.refuseUnsupported(j)); err != nil {
		return nil, err
	}
	j.fillDefaults()
	if j.UserLimits {
		takeUserLimits(j.Request)
	}
	return j, nil
}

func (in *invocation) refuseUnsupported(j *job) error {
	if in.offline {
		return nil
	}
	return j.RefuseUnsupported()
}

func (in *invocation) readOperands(j *job, uses submit.Uses, operands []string) (err error) {
	scope, mayBeScript := in.scriptScope(operands)
	if file := findScript(operands[0], j.workingDirectory(), mayBeScript); file != nil {
		if mayBeScript {
			return in.readScriptFile(j, uses, file, scope, operands[1:])
		}
		// Some interpreters put up with such a file, so it is not refused.
		if clean, err := submit.CleanScript(file.name, file.text); err == nil && clean != file.text {
			in.warnings = append(in.warnings, "Warning: "+file.name+savedOnWindows)
		}
	}
	j.command, err = j.JoinCommand(operands, j.ExactWords || in.enabled("LSB_API_QUOTE_CMD"))
	return err
}

func (in *invocation) readStdin(j *job, uses submit.Uses) error {
	var source io.Reader = in.stdin
	if term.IsTerminal(int(in.stdin.Fd())) {
		if err := in.refuseUnsupported(j); err != nil {
			return err
		}
		source = strings.NewReader(in.prompt())
	}
	text, err := readBounded(source)
	if err != nil {
		return lsf.Refuse("Cannot read the script", err.Error())
	}
	if err := checkScriptSize(stdinName, text); err != nil {
		return err
	}
	if j.script, err = submit.CleanScript(stdinName, text); err != nil {
		return err
	}
	hasCommand, err := in.applyDirectives(j, uses, stdinName, j.script, submit.WholeScript)
	switch {
	case err == nil && j.SpoolCommand:
		return lsf.Refuse("Option -Zs needs a command", "A script on standard input is copied at submission without it.")
	case err == nil && j.ExactWords:
		return lsf.Refuse("Option -exact needs a command", "A script on standard input is read by its shell.")
	case err != nil || hasCommand:
		return err
	case strings.TrimSpace(j.script) == "":
		return cmp.Or(in.refuseUnsupported(j),
			error(lsf.Refuse("No command is specified", "Give a command after the options, or a script on standard input.")))
	}
	return lsf.Refuse("No command is specified in the script file", "The script has only comments and blank lines.")
}

func (in *invocation) applyDirectives(j *job, uses submit.Uses, name, script string, scope submit.Scope) (hasCommand bool, err error) {
	directives, err := submit.ParseDirectives(name, script, scope)
	in.warnings = append(in.warnings, directives.Warnings...)
	if err != nil {
		return false, err
	}
	request, err := submit.NewRequest(uses, directives.Uses)
	if err != nil {
		return false, err
	}
	j.Request, j.directives = request, directives.Uses
	return directives.HasCommand, nil
}

// readBounded stops one byte past the limit on scripts, which is enough to tell that it was passed.
func readBounded(source io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(source, int64(submit.MaxScript)+1))
	return string(text), err
}

func checkScriptSize(name, text string) error {
	if lsf.Bytes(len(text)) > submit.MaxScript {
		return lsf.Refuse("Script is too large", fmt.Sprintf("%s is over the limit of %s.", name, submit.MaxScript))
	}
	return nil
}

// prompt reads lines from the terminal until Ctrl-D.
func (in *invocation) prompt() string {
	var script strings.Builder
	terminal := bufio.NewReader(in.stdin)
	for {
		fmt.Fprint(in.stderr, "bsub> ")
		line, err := terminal.ReadString('\n')
		script.WriteString(line)
		if err != nil {
			fmt.Fprintln(in.stderr)
			return script.String()
		}
	}
}

func (j *job) workingDirectory() string { return cmp.Or(j.Cwd, os.Getenv("LSB_JOB_CWD")) }

func (j *job) fillDefaults() {
	if j.defaultQueues = j.Queues == nil; j.defaultQueues {
		j.Queues = strings.Fields(os.Getenv("LSB_DEFAULTQUEUE"))
	}
	if text := strings.TrimSpace(os.Getenv("LSB_DEFAULT_RESREQ")); j.Requirements == nil && j.HostFile == "" && text != "" {
		j.Requirements = []string{text}
	}
	j.Project = cmp.Or(j.Project, os.Getenv("LSB_DEFAULTPROJECT"))
	j.JobGroup = cmp.Or(j.JobGroup, os.Getenv("LSB_DEFAULT_JOBGROUP"))
	j.UserGroup = cmp.Or(j.UserGroup, os.Getenv("LSB_DEFAULT_USERGROUP"))
	j.Cwd = j.workingDirectory()
}
