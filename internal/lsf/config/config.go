// Package config reads LSF's configuration files. Loading is a pure function of their text and a time, so every
// controller that replays the same files has the same Config. A Config never changes once loaded.
package config

import (
	"slices"
	"time"

	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

// Config is a cluster's configuration.
type Config struct {
	Cluster        string
	Administrators Users  // of lsf.cluster
	PrimaryAdmin   string // the first of them
	Masters        []string
	Params         Params
	Catalog        *resreq.Catalog
	Types          []string
	Models         []Model
	Hosts          []*Host // in the order of lsf.cluster; a host's Index is its place here
	Pools          []*Pool
	Queues         []*Queue // by falling priority, then as written
	Applications   []*Application
	Elims          ElimParams
	Policies
	Topology

	hostsByName  map[string]*Host // in lower case
	hostsByShort map[string]*Host // by the part before the first dot; nil if several share it
	hostSpecs    []hostSpec       // by HostIndex
	hostRules    map[ruleKey]*hostRule
	hasRules     [byDefault + 1]bool // by rank
	partitions   map[HostIndex]*ShareTree
	hostGroups   map[string]hostGroup
	hostEdits    []hostEdit
	everyHost    HostChoice
	userGroups   map[string]*Users
	unixGroups   []string
	queuesByName map[string]*Queue
	pooled       map[resreq.ID]bool
	methods      map[resreq.ID]resreq.Per
	facts        map[HostIndex]Facts
	defaultFacts Facts
	conditions   []timeCondition   // of every #if and #elif
	verdicts     []byte            // and how each fell
	limits       userIndex[*Limit] // all but those of lsb.users
	userRules    userRules

	hostGroupNames, userGroupNames []string // as written
	confEntries, paramEntries      row
}

// DefaultMailProgram is LSB_MAILPROG when it is not set.
const DefaultMailProgram = "/usr/lib/sendmail"

// Params are the cluster-wide settings of lsf.conf and lsb.params.
type Params struct {
	LimitUnit          lsf.Bytes // of a bare -M or MEMLIMIT: LSF_UNIT_FOR_LIMITS, else KB
	UnitIsSet          bool      // when it is not, bare sizes in -R are MB
	TmpFollowsUnit     bool      // LSF_ENABLE_TMP_UNIT
	HPCAllocation      bool
	DirectOutput       bool
	EnforceMemoryLimit bool
	ShortHostList      bool
	RunInTmpWithoutCwd bool // LSB_EXIT_IF_CWD_NOTEXIST=N
	DynamicHosts       bool // LSF_HOST_ADDR_RANGE is set
	WarnIfUnrunnable   bool // UNRUNNABLE_JOBS=warn
	DefaultQueues      []string
	DefaultProject     string
	DefaultHostSpec    string
	AbsoluteRunLimit   bool
	DependOnLastName   bool // JOB_DEP_LAST_SUB
	ReservePerTask     bool
	MaxArrayIndex      lsf.Index
	CleanPeriod        time.Duration
	TerminateInterval  time.Duration
	SpoolDir           string

	DefaultApplication    string
	DefaultJobGroup       string
	DefaultUserGroup      string
	DefaultCwd            string // DEFAULT_JOB_CWD
	DefaultOutputDir      string // DEFAULT_JOB_OUTDIR
	MaxUserPriority       int    // zero refuses -sp
	ModifyRunningJobs     bool   // LSB_MOD_ALL_JOBS
	UserMayResume         bool   // ENABLE_USER_RESUME
	MaxRequeues           int    // for queues and profiles that do not say; zero is no limit
	MaxPreExecTries       int    // likewise
	ExitAfterPreExecTries bool
	PreExecTimeout        time.Duration // JOB_PREPROC_TIMEOUT
	PostExecTimeout       time.Duration // JOB_POSTPROC_TIMEOUT
	MailProgram           string        // LSB_MAILPROG
	MailTo                string        // LSB_MAILTO, else !U
	MailReports           bool          // LSB_JOB_REPORT_MAIL is not N
	MailSizeLimit         lsf.Bytes
	TmpdirVariable        string        // what LSB_SET_TMPDIR asks for: TMPDIR for y
	Tmpdir                string        // LSF_TMPDIR, else /tmp
	HistoryRetention      time.Duration // HISTORY_DAYS in lsb.params
	HistorySize           lsf.Bytes     // HISTORY_SIZE
	AccountingSize        lsf.Bytes     // ACCT_ARCHIVE_SIZE
	AccountingAge         time.Duration // ACCT_ARCHIVE_AGE
	AccountingFiles       int           // MAX_ACCT_ARCHIVE_FILE
}

// Model is a row of lsf.shared's HostModel section.
type Model struct {
	Name          string
	CPUFactor     float64
	Architectures []string
}

// HostIndex is a host's place in Config.Hosts.
type HostIndex uint

// Host is a row of lsf.cluster's Host section.
type Host struct {
	Index  HostIndex
	Name   string
	Server bool
}

// Detected is what a host found out about itself. The zero value stands for a host that has not joined yet.
type Detected struct {
	Arch           string // Go's name
	CPUModel       string
	LocalResources string // its LSF_LOCAL_RESOURCES
}

// SlotLimit is MXJ: a count, or one of the constants.
type SlotLimit int

// The values of MXJ that are not counts.
const (
	SlotPerCPU     SlotLimit = -1
	UnlimitedSlots SlotLimit = -2
)

// Profile is a host as the files and its own findings together describe it.
type Profile struct {
	Type, Model string // empty if left to detection and not yet known
	CPUFactor   float64
	Slots       SlotLimit
	Values      map[resreq.ID]resreq.Value // the site's resources that it has to itself
	Pools       map[resreq.ID]*Pool        // and those that it shares
	Exclusive   []*resreq.Resource         // "!name": it takes only jobs that select these
	HostPolicy
}

// Pool is one instance of a resource that several hosts share.
type Pool struct {
	Resource *resreq.Resource
	Value    resreq.Value // not Defined if an elim reports it
	Hosts    []HostIndex
	// Reporters are the hosts again, if an elim reports it. The first that is up runs the elim.
	Reporters []HostIndex
}

// HostChoice is a queue's HOSTS or a job's -m, with groups expanded.
type HostChoice struct {
	Level []int       // by HostIndex: its preference, where more is better, or Excluded
	First []HostIndex // those marked "!", one of which must be a parallel job's first host
}

// Excluded is the level of a host that is not chosen.
const Excluded = -1

// Person is a user, with the groups that the name service lists for them.
type Person struct {
	Name   string
	Groups []string
}

// Range is a limit's default and maximum. Zero is none; with no default, a job that asks for nothing gets Max.
type Range[T any] struct{ Default, Max T }

// TaskLimit is TASKLIMIT. Min and Default are at least 1, and a Max of zero is no limit.
type TaskLimit struct{ Min, Default, Max int }

// Interactivity is a queue's INTERACTIVE.
type Interactivity uint8

// The kinds of job that a queue takes.
const (
	BatchAndInteractive Interactivity = iota
	BatchOnly
	InteractiveOnly
)

// Rules are what a queue and an application profile can both say about a job.
type Rules struct {
	RunLimit        Range[lsf.RunTime]
	MemoryLimit     Range[lsf.Bytes]
	CPULimit        Range[lsf.RunTime]
	SwapLimit       Range[lsf.Bytes]
	StackLimit      Range[lsf.Bytes]
	DataLimit       Range[lsf.Bytes]
	FileLimit       Range[lsf.Bytes]
	CoreLimit       *lsf.Bytes // nil is none, as zero is a limit
	ProcessLimit    Range[int]
	ThreadLimit     Range[int]
	Tasks           TaskLimit
	Requirement     *resreq.Requirement // nil if it has none
	RequirementText string

	PreExec, PostExec, Starter string
	Suspend, Resume, Terminate JobControl
	RequeueCodes               string // REQUEUE_EXIT_VALUES, which lsf.ParseRequeueCodes reads
	MaxRequeues                int    // zero is no limit
	MaxPreExecTries            int    // LOCAL_MAX_PREEXEC_RETRY or MAX_PREEXEC_RETRY; zero is no limit
	ExitAfterPreExecTries      bool   // LOCAL_MAX_PREEXEC_RETRY_ACTION=EXIT, where the default suspends
	WarningSignal              lsf.Signal
	WarningTime                time.Duration
	NeverPreempted             bool // for want of NO_PREEMPT_RUN_TIME and its kin

	ClosedBecause string // a restriction that Basalt cannot honour
}

// NamesPrograms reports whether the rules have a command of the site's run.
func (r *Rules) NamesPrograms() bool {
	return r.PreExec+r.PostExec+r.Starter+r.Suspend.Command+r.Resume.Command+r.Terminate.Command != ""
}

// JobControl is a signal or a shell command. The zero value is the default action.
type JobControl struct {
	Signal  lsf.Signal
	Command string
}

// Queue is a section of lsb.queues.
type Queue struct {
	Rules
	QueuePolicy
	Name           string
	Description    string
	Priority       int
	Nice           int
	Hosts          HostChoice
	HostWords      []string // as bqueues -l shows them, a group ending in "/"; empty is all
	Users          Users
	Administrators Users
	HostSpec       string // DEFAULT_HOST_SPEC
	Exclusive      bool
	Rerunnable     bool
	IgnoreDeadline bool
	Interactivity  Interactivity
	// ExclusiveUnitLevels is how many types of compute unit, from the finest, its jobs may have to themselves.
	ExclusiveUnitLevels int
	ReservationRanges   []resreq.Range // RESRSV_LIMIT
}

// Application is a section of lsb.applications. Its limits have only a Max.
type Application struct {
	Rules
	Name        string
	Description string
	Estimate    lsf.RunTime // RUNTIME
	Rerunnable  *bool       // nil leaves it to the queue
	Cwd         string      // JOB_CWD
	Variables   []string    // ENV_VARS, as NAME=value
}

// Application finds a profile.
func (c *Config) Application(name string) (*Application, bool) {
	i := slices.IndexFunc(c.Applications, func(a *Application) bool { return a.Name == name })
	if i < 0 {
		return nil, false
	}
	return c.Applications[i], true
}
