package jobview

import (
	"bufio"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

// Long is the report of bjobs -l.
func Long(out *bufio.Writer, style *Style) Listing {
	return &stream{style: style, print: func(r *row, first bool) {
		report := longReport{layout.Report{Out: out}, r}
		if !first {
			report.Rule()
		}
		report.write()
	}}
}

type longReport struct {
	layout.Report
	*row
}

func (l longReport) write() {
	l.Line()
	l.Wrapped(l.identity())
	l.Event(l.time(l.job.SubmitTime), l.submission())
	spec := l.job.Spec
	l.Limits("", layout.Limits{}.
		Time("RUNTIME", spec.GetEstimate().GetSeconds(), spec.GetEstimate().GetHostSpec()).
		Time("RUNLIMIT", l.job.RunLimitSeconds, spec.GetRunLimit().GetHostSpec()).
		Memory(lsf.Bytes(l.job.MemoryLimitBytes)))
	if run := l.element.Run; run != nil {
		l.Event(l.time(run.StartTime), l.start())
	}
	if l.element.State.Finished() {
		l.writeEnd()
	} else {
		l.writeUsage()
		l.writeReasons()
	}
	l.writeMemory()
	l.writeNote(" HOW IT ENDED:", l.element.Outcome.GetDetail())
	l.writeNote(" SPOOLED OUTPUT:", l.whereabouts().GetSpooledOutput())
	l.Thresholds(" SCHEDULING PARAMETERS:")
	l.writeRequirements()
}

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

func (r *row) identity() string {
	var c clauses
	c.add("Job", r.indexed(r.id()))
	c.addIf(r.job.Spec.GetName() != "", "Job Name <"+r.name()+">")
	c.add("User", r.job.User)
	c.add("Project", r.job.Project)
	c.add("Status", r.element.State.String())
	c.add("Queue", r.job.Queue)
	c.add("Command", r.record.Command)
	return c.String()
}

func (r *row) submission() string {
	spec := r.job.Spec
	c := clauses{"Submitted from host <" + r.job.FromHost + ">"}
	if spec.GetHold() {
		c[0] += " with hold"
	}
	c.add("CWD", r.submitDir())
	c.add("Specified CWD", r.path(spec.GetCwd()))
	c.add("Input File", r.path(spec.GetStdin()))
	c.add(fileLabel("Output File", spec.GetStdout()), r.path(spec.GetStdout().GetPath()))
	c.add(fileLabel("Error File", spec.GetStderr()), r.path(spec.GetStderr().GetPath()))
	c.addIf(spec.GetExclusive(), "Exclusive Execution")
	c.addIf(r.job.Rerunnable, "Re-runnable")
	c.addIf(r.job.MaxTasks > 1, r.taskRequest())
	c.add("Requested Resources", r.requirement())
	c.add("Dependency Condition", spec.GetDependency())
	c.add("Specified Hosts", strings.Join(spec.GetHosts(), ">, <"))
	c.addIf(spec.GetBeginTime() != 0, "Not to start before <"+r.time(spec.GetBeginTime()).Format(time.ANSIC)+">")
	return c.String() + ";"
}

func fileLabel(label string, file *api.OutputFile) string {
	if file.GetOverwrite() {
		return label + " (overwrite)"
	}
	return label
}

// submitDir writes the owner's home as $HOME. Until the job starts, only the caller's own home is known.
func (r *row) submitDir() string {
	dir, home := r.job.Spec.GetSubmitDir(), r.whereabouts().GetHome()
	if home == "" && r.job.User == r.style.User {
		home = r.style.Home
	}
	if rest, under := strings.CutPrefix(dir, home); under && len(home) > 1 && (rest == "" || rest[0] == '/') {
		return "$HOME" + rest
	}
	return dir
}

func (r *row) taskRequest() string {
	tasks := count(r.job.MaxTasks)
	if r.job.MinTasks != r.job.MaxTasks {
		tasks = count(r.job.MinTasks) + "-" + tasks
	}
	if r.style.TaskWording {
		return tasks + " Task(s)"
	}
	return tasks + " Processors Requested"
}

func (r *row) start() string {
	var c clauses
	hosts := strings.Join(r.hosts(), "> <")
	switch tasks := r.element.Run.Tasks(); {
	case r.style.TaskWording:
		c.add("Started "+count(tasks)+" Task(s) on Host(s)", hosts)
		c.add("Allocated "+count(r.slots())+" Slot(s) on Host(s)", strings.Join(r.slotHosts(), "> <"))
	case tasks > 1:
		c.add("Started on "+count(tasks)+" Hosts/Processors", hosts)
	default:
		c.add("Started on", hosts)
	}
	c.add("Execution Home", r.whereabouts().GetHome())
	c.add("Execution CWD", r.whereabouts().GetCwd())
	return c.String() + ";"
}

func (l longReport) writeEnd() {
	cpu := ""
	if l.element.Run != nil {
		cpu = " The CPU time used is " + decimal(l.cpuTime().Seconds(), 1) + " seconds."
	}
	if l.element.State == api.JobState_DONE {
		l.Event(l.end(), "Done successfully."+cpu)
		return
	}
	exited, completed := "Exited", "Completed <exit>"
	if code := l.exitCode(); code != "" {
		exited += " with exit code " + code
	}
	if reason := l.exitReason(); reason != "" {
		completed += "; " + reason
	}
	l.Event(l.end(), exited+"."+cpu)
	l.Event(l.end(), completed+".")
}

func (l longReport) writeUsage() {
	usage := l.element.Usage
	processes := pids(usage)
	if len(processes) == 0 {
		return
	}
	l.Event(l.style.Now, "Resource usage collected.")
	if cpu := l.cpuTime(); cpu >= time.Second {
		l.Line(layout.Indent, "The CPU time used is ", wholeSeconds(cpu), " seconds.")
	}
	l.Line(layout.Indent, "MEM: ", usedSize(usage.MemoryBytes), ";  SWAP: ", usedSize(usage.SwapBytes),
		";  NTHREAD: ", count(usage.Threads))
	l.Line(layout.Indent, "PGID: ", processes[0], ";  PIDs: ", strings.Join(processes, " "), " ")
	l.Line()
}

func (l longReport) writeReasons() {
	if len(l.element.Reasons) == 0 {
		return
	}
	if l.element.State.Waiting() {
		l.Line(" PENDING REASONS:")
	} else {
		l.Line(" SUSPENDING REASONS:")
	}
	for _, reason := range l.element.Reasons {
		l.Line(" ", reasonText(reason, l.style.Reasons))
	}
}

func (l longReport) writeMemory() {
	if usage := l.usage(); usage.GetMaxMemoryBytes() > 0 {
		l.Section(" MEMORY USAGE:")
		l.Line(" MAX MEM: ", usedSize(usage.MaxMemoryBytes), ";  AVG MEM: ", usedSize(usage.AverageMemoryBytes))
	}
}

// writeNote adds a section that LSF does not have. It is not wrapped, so that a path can be copied from it.
func (l longReport) writeNote(heading, text string) {
	if text != "" {
		l.Section(heading)
		l.Line(" ", text)
	}
}

func (l longReport) writeRequirements() {
	combined, effective := layout.Missing, layout.Missing
	if text := l.record.CombinedRequirement; text != "" {
		combined = text
	}
	if text := l.element.Run.GetEffectiveRequirement(); text != "" {
		effective = strings.TrimRight(text, " ") + " "
	}
	l.Section(" RESOURCE REQUIREMENT DETAILS:")
	l.Wrapped(" Combined: " + combined)
	l.Wrapped(" Effective: " + effective)
}

func usedSize(bytes int64) string { return layout.UsedSize(lsf.Bytes(bytes)) }
