package submit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"basalt/internal/lsf"
)

// Request is what the honoured options ask for. A zero field was not given.
type Request struct {
	Queues             []string
	MinTasks, MaxTasks uint32
	Requirements       []string
	Hosts              []string
	Exclusive          bool
	RunLimit, Estimate lsf.RunTime
	MemoryLimit        lsf.Size
	MemoryLimitAtOnce  bool
	MemoryCeiling      *lsf.Size
	Name               string
	Array              lsf.IndexList
	ArrayLimit         uint32
	Dependency         string
	KillIfOrphaned     bool
	Hold               bool
	Begin              *Date
	Stdout, Stderr     OutputFile
	Stdin, Cwd         string
	Environment        EnvironmentRules
	Project            string
	Wait               bool
	Rerunnable         *bool
	Help, Version      bool

	Nodes, Priority                    uint32
	HostFile, Pack                     string
	Deadline                           *Date
	PendingLimit, EligiblePendingLimit time.Duration
	Limits
	WarningSignal                      lsf.Signal
	WarningTime                        time.Duration
	SpoolStdin, SpoolCommand           bool
	ExactWords                         bool
	OutputDir, LoginShell              string
	Transfers                          []Transfer
	Reservation                        string
	Application, JobGroup, UserGroup   string
	ServiceClass                       string
	Description, LicenseProject        string
	PreExec, PostExec, RequeueCodes    string
	MailAtStart, MailAtEnd, MailOnExit bool
	MailTo                             string
	Interaction                        Interaction
	CopyToTerminal, ForwardX11         bool

	// Unsupported holds the options that are well formed and that Basalt does not honour.
	Unsupported Uses
}

// Interaction is how a job is connected to the bsub that submitted it.
type Interaction uint8

// The modes of a batch job, -I, -Ip and -Is.
const (
	Batch Interaction = iota
	Pipes
	Terminal
	ShellTerminal
)

// Transfer is the value of -f.
type Transfer struct{ Local, Operator, Remote string }

// OutputFile is the value of -o, -oo, -e or -eo.
type OutputFile struct {
	Path      string
	Overwrite bool
}

// Use is one appearance of an option.
type Use struct {
	*Option
	Argument string
	Place    Place
	// reset is bmod's suffix "n".
	reset bool
}

// Uses is options in the order written.
type Uses []Use

// Place is where an option was written.
type Place struct {
	Script string // empty for the command line
	Number int    // of the script's line or of the argument, from 1
}

func (p Place) String() string {
	if p.Script == "" {
		return fmt.Sprintf("argument %d", p.Number)
	}
	return fmt.Sprintf("%s, line %d", p.Script, p.Number)
}

// explain returns a line of detail about this place.
func (p Place) explain(cause string) string {
	return p.String() + ": " + strings.TrimSuffix(cause, ".") + "."
}

// NewRequest judges the options and combines them. One on the command line masks its like among the directives.
// Otherwise the last wins, except that a directive's array is not displaced by a plain name: ipyparallel writes both.
func NewRequest(commandLine, directives Uses) (*Request, error) {
	r := new(Request)
	for _, use := range directives {
		if commandLine.find(use.family()) != nil {
			continue
		}
		name, array, limit := r.Name, r.Array, r.ArrayLimit
		if err := use.apply(r); err != nil {
			return nil, err
		}
		if r.Array == nil && array != nil {
			r.Name, r.Array, r.ArrayLimit = name, array, limit
		}
	}
	for _, use := range commandLine {
		if err := use.apply(r); err != nil {
			return nil, err
		}
	}
	if err := r.conflict(slices.Concat(commandLine, directives)); err != nil {
		return nil, err
	}
	r.Environment.keepsTerminal = r.Interaction != Batch
	return r, nil
}

func (u Use) apply(r *Request) error {
	err := u.read(r)
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*lsf.Refusal](err); ok {
		return lsf.Refuse(refusal.Message, u.Place.explain("-"+u.Name+": "+strings.Join(refusal.Details, " ")))
	}
	return lsf.Refuse("Bad argument for option -"+u.Name, u.Place.explain(err.Error()))
}

func (u Use) read(r *Request) error {
	if limit := cmp.Or(u.maxLength, maxText); len(u.Argument) > limit {
		return fmt.Errorf("the value has %d bytes, and the limit is %d", len(u.Argument), limit)
	}
	// Wrappers pass an empty -R for "no requirement". Any other empty value is likely an unset shell variable.
	if u.Value != "" && u.Name != "R" && strings.TrimSpace(u.Argument) == "" {
		return errors.New("the value is empty")
	}
	if u.Honoured() {
		return u.set(r, u.Argument)
	}
	r.Unsupported = append(r.Unsupported, u)
	if u.check == nil {
		return nil
	}
	return u.check(u.Argument)
}

func (uses Uses) find(family string) *Use {
	for i := range uses {
		if uses[i].family() == family {
			return &uses[i]
		}
	}
	return nil
}

// NeedCommand reports whether these options leave the job's command still to be given.
func (uses Uses) NeedCommand() bool {
	return !slices.ContainsFunc(uses, func(use Use) bool { return use.standsAlone })
}

// Names lists the options, each once and with its dash.
func (uses Uses) Names() []string {
	var names []string
	for _, use := range uses {
		if name := "-" + use.Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// RefuseUnsupported names every option that Basalt does not honour. It returns nil if there is none.
func (r *Request) RefuseUnsupported() error {
	if len(r.Unsupported) == 0 {
		return nil
	}
	refusal := lsf.Refuse(strings.Join(r.Unsupported.Names(), ", ") + ": Option is not supported by this version of Basalt")
	for _, use := range r.Unsupported {
		if use.Place.Script != "" {
			refusal.Details = append(refusal.Details, use.Place.explain("-"+use.Name+" is not supported"))
		}
	}
	return refusal
}
