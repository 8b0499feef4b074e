package jobview

import (
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

// The sentences that the long reports of bjobs, bhist and bacct share. None has its closing ";".

// clauses are the parts of a sentence such as "User <ann>, Queue <normal>".
type clauses []string

// add leaves out a clause that has no value.
func (c *clauses) add(label, value string) { c.addIf(value != "", label+" <"+value+">") }

func (c *clauses) addIf(wanted bool, clause string) {
	if wanted {
		*c = append(*c, clause)
	}
}

func (c clauses) String() string { return strings.Join(c, ", ") }

// Identity is "Job <1>, User <ann>, ...". With NO_STATE it leaves out the status and the queue, as bhist does.
func Identity(job *api.Job, index lsf.Index, command string, state api.JobState) string {
	r, spec := row{job: job, index: index}, job.Spec
	var c clauses
	c.add("Job", r.indexed(r.id()))
	c.addIf(spec.GetName() != "", "Job Name <"+r.indexed(spec.GetName())+">")
	c.add("User", job.User)
	c.add("Project", job.Project)
	c.add("Application", job.Application)
	c.add("User Group", job.UserGroup)
	c.add("Job Group", job.JobGroup)
	c.add("Service Class", job.ServiceClass)
	c.add("License Project", spec.GetLicenseProject())
	c.add("Mail", spec.GetMailTo())
	if state != api.JobState_NO_STATE {
		c.add("Status", state.String())
		c.add("Queue", job.Queue)
	}
	c.addIf(spec.GetInteraction() != nil, interactionMode(spec.GetInteraction()))
	c.add("Job Priority", nonZero(job.Priority))
	c.add("Command", command)
	c.add("Job Description", spec.GetDescription())
	return c.String()
}

// Charge is what follows Identity for a run that counts towards a fair share.
func Charge(run *api.Run) string {
	if run.GetShareAccount() == "" {
		return ""
	}
	return ", Share group charged <" + run.ShareAccount + ">"
}

func interactionMode(interaction *api.Interaction) string {
	switch {
	case interaction.GetShellMode():
		return "Interactive pseudo-terminal shell mode"
	case interaction.GetTerminal():
		return "Interactive pseudo-terminal mode"
	}
	return "Interactive mode"
}

// Submission is "Submitted from host <h>, ...", with %J and %I as typed. The queue is named unless it is empty. The
// owner's home, if known, is shown as $HOME.
func Submission(job *api.Job, queue, home string, style *Style) string {
	return submission(job, queue, home, style, func(path string) string { return path })
}

func submission(job *api.Job, queue, home string, style *Style, path func(string) string) string {
	spec := job.Spec
	c := clauses{"Submitted from host <" + job.FromHost + ">"}
	if spec.GetHold() {
		c[0] += " with hold"
	}
	c.add("to Queue", queue)
	if home == "" && job.User == style.User {
		home = style.Home
	}
	c.add("CWD", fromHome(spec.GetSubmitDir(), home))
	c.addFiles(spec, path)
	c.addIf(spec.GetExclusive(), "Exclusive Execution")
	c.addNotices(spec)
	c.addIf(job.Rerunnable, "Re-runnable")
	c.addIf(job.MaxTasks > 1, taskRequest(job, style))
	c.add("Requested Nodes", nonZero(spec.GetNodes()))
	c.add("Requested Resources", strings.Join(spec.GetRequirements(), " "))
	c.add("Dependency Condition", spec.GetDependency())
	c.add("Specified Hosts", strings.Join(spec.GetHosts(), ">, <"))
	c.add("Reservation", spec.GetReservation())
	c.add("Host File", spec.GetHostFile())
	c.add("Not to start before", style.fullDate(spec.GetBeginTime()))
	c.add("Terminate at", style.fullDate(spec.GetTermTime()))
	c.addExecution(spec)
	return c.String()
}

func (c *clauses) addFiles(spec *api.JobSpec, path func(string) string) {
	c.add("Specified CWD", path(spec.GetCwd()))
	c.add("Output Directory", path(spec.GetOutputDir()))
	c.add(qualified("Input File", spec.GetSpooledInput(), "Spooled"), path(spec.GetStdin()))
	c.add(qualified("Output File", spec.GetStdout().GetOverwrite(), "overwrite"), path(spec.GetStdout().GetPath()))
	c.add(qualified("Error File", spec.GetStderr().GetOverwrite(), "overwrite"), path(spec.GetStderr().GetPath()))
	for _, transfer := range spec.GetTransfers() {
		c.addIf(true, `Copy Files "`+transfer.Local+" "+transfer.Operator+" "+transfer.Remote+`"`)
	}
}

func (c *clauses) addNotices(spec *api.JobSpec) {
	var events []string
	for i, wanted := range [...]bool{spec.GetMailAtStart(), spec.GetMailAtEnd(), spec.GetMailOnExit()} {
		if wanted {
			events = append(events, [...]string{"begins", "ends", "exits"}[i])
		}
	}
	c.addIf(len(events) > 0, "Notify when job "+strings.Join(events, "/"))
}

func (c *clauses) addExecution(spec *api.JobSpec) {
	c.add("Pre-execute Command", spec.GetPreExec())
	c.add("Post-execute Command", spec.GetPostExec())
	c.add("Login Shell", spec.GetLoginShell())
	c.add("Requeue Exit Values", spec.GetRequeueCodes())
	if ceiling := spec.GetMemoryCeiling(); ceiling != nil {
		c.add("Memory Limit Ceiling", layout.LimitSize(api.ToSize(ceiling).In(0)))
	}
	c.addIf(spec.GetSpooledCommand(), "Spooled Command")
	c.addIf(spec.GetForwardX11(), "ssh X11 forwarding mode")
	c.add("Warning Action", warningAction(spec))
	c.add("Action Warning Time", minutes(spec.GetWarningSeconds()))
}

func warningAction(spec *api.JobSpec) string {
	if spec.GetWarningSignal() == 0 {
		return ""
	}
	return lsf.Signal(spec.WarningSignal).Name()
}

func qualified(label string, applies bool, note string) string {
	if applies {
		return label + " (" + note + ")"
	}
	return label
}

func fromHome(dir, home string) string {
	if rest, under := strings.CutPrefix(dir, home); under && len(home) > 1 && (rest == "" || rest[0] == '/') {
		return "$HOME" + rest
	}
	return dir
}

// fullDate is empty for a time that is not set.
func (s *Style) fullDate(millis int64) string {
	if millis == 0 {
		return ""
	}
	return time.UnixMilli(millis).In(s.Now.Location()).Format(time.ANSIC)
}

func taskRequest(job *api.Job, style *Style) string {
	tasks := count(job.MaxTasks)
	if job.MinTasks != job.MaxTasks {
		tasks = count(job.MinTasks) + "-" + tasks
	}
	if style.TaskWording {
		return tasks + " Task(s)"
	}
	return tasks + " Processors Requested"
}

// Placement says where a run is. Its verb and preposition are "Started" and "on", or "Dispatched" and "to".
func Placement(verb, preposition string, run *api.Run, style *Style) string {
	var c clauses
	hosts := strings.Join(run.TaskHosts(style.ShortHosts), "> <")
	switch tasks := run.Tasks(); {
	case style.TaskWording:
		c.add(verb+" "+count(tasks)+" Task(s) on Host(s)", hosts)
		c.add("Allocated "+count(slots(run))+" Slot(s) on Host(s)", strings.Join(run.SlotHosts(style.ShortHosts), "> <"))
	case tasks > 1:
		c.add(verb+" "+preposition+" "+count(tasks)+" Hosts/Processors", hosts)
	default:
		c.add(verb+" "+preposition, hosts)
	}
	return c.String()
}

// ReservationUse says which advance reservation a run uses, and is empty if it uses none.
func ReservationUse(job *api.Job, run *api.Run) string {
	id := run.GetReservation()
	if id == "" {
		return ""
	}
	return qualified("Reservation <"+id+"> is used", id != job.Spec.GetReservation(), "automatically")
}

func slots(run *api.Run) (slots uint32) {
	for _, share := range run.GetShares() {
		slots += share.Slots
	}
	return slots
}

// Limits is the limits that a long report lists after the submission.
func Limits(job *api.Job) layout.Limits {
	spec, limits := job.Spec, job.Limits
	list := layout.Limits{}.
		Time("RUNTIME", job.EstimateSeconds, spec.GetEstimate().GetHostSpec()).
		Time("CPULIMIT", limits.GetCpuSeconds(), spec.GetCpuLimit().GetHostSpec()).
		Time("RUNLIMIT", job.RunLimitSeconds, spec.GetRunLimit().GetHostSpec()).
		Time("PENDING TIME LIMIT", spec.GetPendingLimitSeconds(), "").
		Time("ELIGIBLE PENDING TIME LIMIT", spec.GetEligiblePendingLimitSeconds(), "")
	return list.Resources(limits, lsf.Bytes(job.MemoryLimitBytes))
}
