package jobview

import (
	"bufio"
	"fmt"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

// Long is the report of bjobs -l, or if it is unwrapped, of -UF.
func Long(out *bufio.Writer, style *Style, unwrapped bool) Listing {
	return &stream{style: style, print: func(r *row, first bool) {
		report := longReport{layout.Report{Out: out, Unwrapped: unwrapped}, r}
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
	l.Wrapped(Identity(l.job, l.index, l.record.Command, l.element.State) + Charge(l.element.Run))
	l.Event(l.time(l.job.SubmitTime), submission(l.job, "", l.whereabouts().GetHome(), l.style, l.path)+";")
	l.Limits("", Limits(l.job))
	if run := l.element.Run; run != nil {
		if run.ForcedBy != "" {
			l.Event(l.time(run.StartTime), "Forced to run by user or administrator <"+run.ForcedBy+">;")
		}
		l.Event(l.time(run.StartTime), l.start())
	}
	l.writeReserved()
	if l.element.State.Finished() {
		l.writeEnd()
		l.writePostExec()
	} else {
		l.writeUsage()
		l.writeReasons()
	}
	l.writeNote(" ESTIMATED START TIME:", l.style.fullDate(l.element.EstimatedStartTime))
	if exception := l.exception(); exception != "" {
		l.Section(" EXCEPTION STATUS:  " + exception)
	}
	l.writeMemory()
	l.writeNote(" ADVANCE RESERVATION:", ReservationUse(l.job, l.element.Run))
	l.writeNote(" HOW IT ENDED:", l.element.Outcome.GetDetail())
	l.writeNote(" SPOOLED OUTPUT:", l.whereabouts().GetSpooledOutput())
	l.writeComments()
	l.Thresholds(" SCHEDULING PARAMETERS:", l.element.Thresholds)
	l.writePosts()
	l.writeRequirements()
}

func (r *row) start() string {
	c := clauses{Placement("Started", "on", r.element.Run, r.style)}
	c.add("Execution Home", r.whereabouts().GetHome())
	c.add("Execution CWD", r.whereabouts().GetCwd())
	return c.String() + ";"
}

// writeReserved shows the idle slots that a waiting job keeps. Of an array, only the next element does.
func (l longReport) writeReserved() {
	if uint32(l.index) != l.element.Indices.GetStart() {
		return
	}
	held := &api.Run{Shares: l.element.Reserved}
	hosts := strings.Join(held.SlotHosts(true), "> <")
	if n := slots(held); n == 1 {
		l.Event(l.time(l.element.ReservedTime), "Reserved <1> job slot on host <"+hosts+">;")
	} else if n > 1 {
		l.Event(l.time(l.element.ReservedTime), "Reserved <"+count(n)+"> job slots on host(s) <"+hosts+">;")
	}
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

// writePostExec dates the result at the job's end, since the time that the commands took is not kept.
func (l longReport) writePostExec() {
	switch l.element.Outcome.GetPostExec() {
	case api.PostExec_POST_DONE:
		l.Event(l.end(), "Post job process done successfully;")
	case api.PostExec_POST_ERR:
		l.Event(l.end(), "Post job process failed;")
	case api.PostExec_POST_RUNNING:
		l.Event(l.end(), "Post job process is running;")
	case api.PostExec_NO_POST_EXEC:
	}
}

func (l longReport) writeUsage() {
	usage := l.element.Usage
	processes := pids(usage)
	if len(processes) == 0 {
		return
	}
	lines := []string{"Resource usage collected."}
	if cpu := l.cpuTime(); cpu >= time.Second {
		lines = append(lines, "The CPU time used is "+wholeSeconds(cpu)+" seconds.")
	}
	memory := []string{
		"MEM: " + usedSize(usage.MemoryBytes), "SWAP: " + usedSize(usage.SwapBytes), "NTHREAD: " + count(usage.Threads),
	}
	group := []string{"PGID: " + processes[0], "PIDs: " + strings.Join(processes, " ")}
	if l.Unwrapped {
		l.Event(l.style.Now, strings.Join(lines, " ")+" "+strings.Join(append(memory, group...), "; ")+";")
	} else {
		l.Event(l.style.Now, lines[0])
		for _, line := range append(lines[1:], strings.Join(memory, ";  "), strings.Join(group, ";  ")+" ") {
			l.Line(layout.Indent, line)
		}
	}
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
	l.writeReasonLines(l.Report, l.style.Reasons)
}

// writeComments shows what was given with -C.
func (l longReport) writeComments() {
	marks := l.element.Marks
	l.writeNote(" KILL REASON:", marks.GetKilledBy().GetComment())
	l.writeNote(" SUSPEND REASON:", marks.GetSuspendedBy().GetComment())
	l.writeNote(" RESUME REASON:", marks.GetResumedBy().GetComment())
}

func (l longReport) writePosts() {
	for i, post := range l.element.Marks.GetPosts() {
		if i == 0 {
			l.Section(" EXTERNAL MESSAGES:")
			l.Line(" MSG_ID FROM       POST_TIME      MESSAGE")
		}
		l.Line(fmt.Sprintf(" %-6d %s", post.Index, l.postText(post)))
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
