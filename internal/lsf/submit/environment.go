package submit

import (
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf"
)

// maxEnvironment bounds a job's variables, together.
const maxEnvironment = 4 * lsf.MB

// EnvironmentRules is what the -env options say. The zero value copies everything.
type EnvironmentRules struct {
	base  base
	rules []rule
	// keepsTerminal is for interactive jobs, which write to the submitter's terminal.
	keepsTerminal bool
}

// IsDefault reports whether these are the rules of a batch job without -env.
func (e *EnvironmentRules) IsDefault() bool {
	return e.base == unstated && e.rules == nil && !e.keepsTerminal
}

// base is what a job's environment starts from.
type base int

const (
	unstated base = iota
	everything
	nothing
)

type action int

const (
	copyVariable   action = iota // NAME
	dropVariable                 // ~NAME
	assignExpanded               // NAME=value
	assignLiteral                // NAME='value'
)

type rule struct {
	action      action
	name, value string
}

func (e *EnvironmentRules) add(text string) error {
	for text = trimBlanks(text); text != ""; text = trimBlanks(text) {
		next, rest, err := cutRule(text)
		switch {
		case err != nil:
			return err
		case next.action == copyVariable && strings.EqualFold(next.name, "all"):
			e.base = everything
		case next.action == copyVariable && strings.EqualFold(next.name, "none"):
			e.base = nothing
		case next.name == "" || strings.ContainsFunc(next.name, isBlank) || strings.ContainsAny(next.name, `~'"$`):
			return fmt.Errorf("%q is not a variable's name; separate items with commas, and put a value that has one in single quotes", next.name)
		default:
			e.rules = append(e.rules, next)
		}
		text = rest
	}
	return nil
}

// cutRule takes the first item and its comma.
func cutRule(text string) (rule, string, error) {
	item, rest, _ := strings.Cut(text, ",")
	name, value, assigned := strings.Cut(item, "=")
	if !assigned {
		if name, dropped := strings.CutPrefix(strings.TrimSpace(name), "~"); dropped {
			return rule{action: dropVariable, name: name}, rest, nil
		}
		return rule{action: copyVariable, name: strings.TrimSpace(name)}, rest, nil
	}
	assignment := rule{assignExpanded, strings.TrimSpace(name), strings.TrimSpace(value)}
	if !strings.HasPrefix(assignment.value, "'") && !strings.HasPrefix(assignment.value, `"`) {
		return assignment, rest, nil
	}
	quoted := strings.TrimSpace(text[len(name)+1:])
	if quoted[0] == '\'' {
		assignment.action = assignLiteral
	}
	value, rest, closed := strings.Cut(quoted[1:], quoted[:1])
	rest, separated := strings.CutPrefix(trimBlanks(rest), ",")
	if !closed || (rest != "" && !separated) {
		return rule{}, "", fmt.Errorf("the quotes must enclose the whole value of %s", assignment.name)
	}
	assignment.value = value
	return assignment, rest, nil
}

// Apply returns the job's variables, given the submitter's: NAME=value, sorted, each ending in a NUL.
func (e *EnvironmentRules) Apply(submitter []string) ([]byte, error) {
	variables := make([]string, 0, len(submitter)+len(e.rules))
	if e.copiesEverything() {
		for _, variable := range submitter {
			if name, _, valid := strings.Cut(variable, "="); valid && e.mayCopy(name) {
				variables = append(variables, variable)
			}
		}
	}
	for _, r := range e.rules {
		prefix := r.name + "="
		variables = slices.DeleteFunc(variables, func(variable string) bool { return strings.HasPrefix(variable, prefix) })
		if value, set := e.evaluate(r, submitter); set {
			variables = append(variables, prefix+value)
		}
	}
	slices.Sort(variables)
	return encode(variables)
}

func (e *EnvironmentRules) copiesEverything() bool {
	if e.base == unstated {
		return !slices.ContainsFunc(e.rules, func(r rule) bool { return r.action != dropVariable })
	}
	return e.base == everything
}

func (e *EnvironmentRules) mayCopy(name string) bool {
	if name == "TERM" || name == "TERMCAP" {
		return e.keepsTerminal
	}
	return !neverCopied(name)
}

func (e *EnvironmentRules) evaluate(r rule, submitter []string) (value string, set bool) {
	switch r.action {
	case assignLiteral:
		return r.value, true
	case assignExpanded:
		return expand(r.value, submitter), true
	case copyVariable:
		value, set = lookUp(submitter, r.name)
		return value, set && e.mayCopy(r.name)
	}
	return "", false
}

func lookUp(variables []string, name string) (string, bool) {
	for _, variable := range variables {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value, true
		}
	}
	return "", false
}

// expand replaces $NAME and ${NAME}. Any other $ stays.
func expand(text string, variables []string) string {
	pieces := strings.Split(text, "$")
	for i, piece := range pieces[1:] {
		inner, braced := strings.CutPrefix(piece, "{")
		rest := strings.TrimLeft(inner, letters+digits+"_")
		name, closed := inner[:len(inner)-len(rest)], true
		if braced {
			rest, closed = strings.CutPrefix(rest, "}")
		}
		if name == "" || !closed || strings.Contains(digits, name[:1]) {
			pieces[i+1] = "$" + piece
		} else {
			value, _ := lookUp(variables, name)
			pieces[i+1] = value + rest
		}
	}
	return strings.Join(pieces, "")
}

func encode(variables []string) ([]byte, error) {
	size := len(variables)
	for _, variable := range variables {
		size += len(variable)
	}
	if lsf.Bytes(size) > maxEnvironment {
		return nil, lsf.Refuse("Environment is too large",
			fmt.Sprintf("It has %d bytes, and the limit is %s. Leave variables out with -env.", size, maxEnvironment))
	}
	encoded := make([]byte, 0, size)
	for _, variable := range variables {
		encoded = append(append(encoded, variable...), 0)
	}
	return encoded, nil
}

// neverCopied reports whether a variable describes the submitter's session, or the job that is submitting this one.
func neverCopied(name string) bool {
	switch name {
	case "HOME", "PWD", "USER", "VIRTUAL_HOSTNAME", "LSFUSER", "LSF_VERSION", "LSF_PM_TASKID",
		"LS_JOBPID", "LS_SUBCWD", "LS_EXECCWD",
		"LSB_JOBID", "LSB_BATCH_JID", "LSB_JOBNAME", "LSB_JOBGROUP", "LSB_JOBFILENAME", "LSB_CHKFILENAME",
		"LSB_QUEUE", "LSB_PROJECT_NAME", "LSB_APPLICATION_NAME", "LSB_EXEC_CLUSTER", "LSB_EFFECTIVE_RSRCREQ",
		"LSB_HOSTS", "LSB_MCPU_HOSTS", "LSB_MAX_NUM_PROCESSORS", "LSB_AFFINITY_HOSTFILE",
		"LSB_OUTPUTFILE", "LSB_ERRORFILE", "LSB_OUTDIR", "LSB_RESTART", "LSB_TRAPSIGS", "LSB_JOB_STARTER",
		"LSB_EXIT_PRE_ABORT", "LSB_EXIT_REQUEUE", "LSB_ACCT_MAP", "LSB_EVENT_ATTRIB", "LSB_XJOB_SSH",
		"LSB_JOBPEND", "LSB_JOBPIDS", "LSB_JOBPGIDS", "LSB_SUSP_REASONS":
		return true
	}
	for _, prefix := range [...]string{"LSB_SUB_", "LSB_DJOB_", "LSB_JOBINDEX", "LSB_INTERACTIVE", "LSB_BIND_", "LSB_JOBEXIT_"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
