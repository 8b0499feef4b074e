// Package acct writes and reads the JOB_FINISH records of lsb.acct. One list of the fields serves both directions.
package acct

import (
	"cmp"

	"basalt/internal/lsf"
)

// Status is how a job ended.
type Status int64

// The values are LSF's.
const (
	Exit Status = 32
	Done Status = 64
)

// Options says which options of bsub a job had.
type Options int64

// The bits are LSF's.
const (
	HasName        Options = 0x1
	HasQueue       Options = 0x2
	HasHosts       Options = 0x4
	HasInput       Options = 0x8
	HasOutput      Options = 0x10
	HasError       Options = 0x20
	Exclusive      Options = 0x40
	Rerunnable     Options = 0x4000
	HasDependency  Options = 0x20000
	HasRequirement Options = 0x40000
	HasPreExec     Options = 0x100000
	HasProject     Options = 0x2000000
	Interactive    Options = 0x4000000
)

// Unavailable stands for a figure that was not measured, or a limit that was not set.
const Unavailable = -1

// Record is the end of one job or element. Times are seconds since the epoch, and zero is none.
type Record struct {
	Job     lsf.JobID
	Index   lsf.Index
	User    string
	UserID  int64
	Options Options
	Name    string
	Command string

	SubmitTime, BeginTime, TermTime, StartTime, FinishTime int64

	Queue, Project, LicenseProject, Application, JobGroup, Description string
	ServiceClass, ShareAccount                                         string
	Requirement, EffectiveRequirement, Dependency                      string
	PreExec, PostExec, LoginShell, MailTo, RequeueCodes                string
	Reservation                                                        string
	MinTasks, MaxTasks                                                 int64
	RunLimitSeconds, EstimateSeconds                                   int64

	FromHost string
	// AskedHosts is -m. The others have a host for each task or slot, or "4*host".
	AskedHosts, TaskHosts, SlotHosts []string
	HostFactor                       float64
	// Cwd is -cwd or else SubmitDir. Either may be relative to the user's home.
	Cwd, SubmitDir, OutputDir, Input, Output, Error, JobFile string

	Forward Forward
	// The counts of getrusage(2) that Linux keeps.
	MaxResidentKB, MinorFaults, MajorFaults, BlocksIn, BlocksOut, VoluntarySwitches, InvoluntarySwitches int64

	Status Status
	// WaitStatus is what wait(2) gave: the exit code times 256, or a signal.
	WaitStatus int64
	// Reason is a TERM_ number.
	Reason                                  int64
	RunSeconds                              int64
	UserSeconds, SystemSeconds              float64
	MaxMemoryKB, AverageMemoryKB, MaxSwapKB int64
}

// Forward is where LSF's MultiCluster sent a job, if it has a cluster.
type Forward struct {
	Cluster   string
	Job, Time int64
}

const recordType = "JOB_FINISH"

// codec writes or reads one field after another.
type codec interface {
	text(*string)
	integer(*int64)
	float(*float64)
	// list is a count and that many strings.
	list(*[]string)
	// fixed stands for fields that a Record lacks, as they are written.
	fixed(fields string)
	// groups stands for a count, written as 0, of groups of so many fields.
	groups(fields int)
}

func number[N ~int64 | ~uint64 | ~uint32](c codec, n *N) {
	wide := int64(*n)
	c.integer(&wide)
	*n = N(wide)
}

func texts(c codec, fields ...*string) {
	for _, field := range fields {
		c.text(field)
	}
}

func integers(c codec, fields ...*int64) {
	for _, field := range fields {
		c.integer(field)
	}
}

// essentials are the fields that every release has.
func (r *Record) essentials(c codec) {
	c.fixed(`"` + lsf.Version + `"`)
	c.integer(&r.FinishTime)
	number(c, &r.Job)
	c.integer(&r.UserID)
	number(c, &r.Options)
	integers(c, &r.MinTasks, &r.SubmitTime, &r.BeginTime, &r.TermTime, &r.StartTime)
	texts(c, &r.User, &r.Queue, &r.Requirement, &r.Dependency, &r.PreExec, &r.FromHost)
	texts(c, &r.Cwd, &r.Input, &r.Output, &r.Error, &r.JobFile)
	c.list(&r.AskedHosts)
	c.list(&r.TaskHosts)
	number(c, &r.Status)
	c.float(&r.HostFactor)
	texts(c, &r.Name, &r.Command)
	c.float(&r.UserSeconds)
	c.float(&r.SystemSeconds)
	integers(c, &r.MaxResidentKB)
	c.fixed("0 -1 0 0") // integral sizes
	integers(c, &r.MinorFaults, &r.MajorFaults)
	c.fixed("0") // swaps
	integers(c, &r.BlocksIn, &r.BlocksOut)
	c.fixed("-1 0 0 0") // characters, messages and signals
	integers(c, &r.VoluntarySwitches, &r.InvoluntarySwitches)
	c.fixed("-1") // exact user time
	texts(c, &r.MailTo, &r.Project)
	integers(c, &r.WaitStatus, &r.MaxTasks)
	c.text(&r.LoginShell)
	c.fixed(`""`) // time event
	number(c, &r.Index)
	integers(c, &r.MaxMemoryKB, &r.MaxSwapKB)
}

// additions are the fields of later releases and fix packs.
func (r *Record) additions(c codec) {
	c.fixed(`"" ""`) // spooled files
	texts(c, &r.Reservation, &r.ServiceClass)
	c.fixed(`0 ""`) // exceptions, additional information
	c.integer(&r.Reason)
	c.fixed(`"" -1`) // warning action and period
	texts(c, &r.ShareAccount, &r.LicenseProject, &r.Application, &r.PostExec)
	c.integer(&r.EstimateSeconds)
	texts(c, &r.JobGroup, &r.RequeueCodes)
	c.fixed(`0 "" 0`) // more options, resizing
	// The reservation again, in the field that LSF does not cut short.
	whole := r.Reservation
	c.text(&whole)
	r.Reservation = cmp.Or(whole, r.Reservation)
	c.text(&r.Description)
	c.groups(2) // extensions of the submission
	c.groups(5) // usage by host
	c.integer(&r.RunLimitSeconds)
	c.fixed("0") // more options
	c.integer(&r.AverageMemoryKB)
	c.text(&r.EffectiveRequirement)
	c.fixed(`"" -1`) // the cluster that it came from
	c.text(&r.Forward.Cluster)
	integers(c, &r.Forward.Job, &r.Forward.Time)
	c.fixed(`"" 0 0`) // flow, provisioning
	c.text(&r.OutputDir)
	c.integer(&r.RunSeconds)
	c.text(&r.SubmitDir)
	c.groups(2)                                // networks
	c.fixed(`"" 0.000000 0.00 0.00 0.00 0.00`) // affinity, energy
	c.list(&r.SlotHosts)
	c.fixed("-1 0 0 0 0 0") // ineligible time, index ranges, requeue time, GPUs, storage, more pairs
}
