package bsub

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
)

// words is the findings for a person: a line for each thing that the job has, then the verdict.
func (f *findings) words() string {
	rows := [...]struct{ label, text string }{
		{"Command", f.command},
		{"Script", when(f.script != "", lsf.Counted(strings.Count(strings.TrimSuffix(f.script, "\n"), "\n")+1, "line")+", copied at submission")},
		{"Name", f.Name},
		{"Array", f.arrayWords()},
		{"Queue", f.queue + when(f.queue != "" && f.defaultQueues, " (by default)")},
		{"Project", f.project},
		{"Tasks", fmt.Sprint(f.minTasks) + when(f.maxTasks > f.minTasks, fmt.Sprintf(" to %d", f.maxTasks))},
		{"Nodes", when(f.Nodes > 0, lsf.Counted(int(f.Nodes), "host"))},
		{"Host file", f.HostFile},
		{"Application", f.Application},
		{"Job group", f.JobGroup},
		{"User group", f.UserGroup},
		{"Priority", when(f.Priority > 0, fmt.Sprint(f.Priority))},
		{"Interactive", [...]string{submit.Pipes: "through pipes", submit.Terminal: "with a terminal", submit.ShellTerminal: "with a shell's terminal"}[f.Interaction]},
		{"Requirement", f.requirement},
		{"Hosts", strings.Join(f.Hosts, " ")},
		{"Reservation", f.Reservation},
		{"Exclusive", when(f.Exclusive, "no other job shares its hosts")},
		{"Run limit", durationWords(f.runLimit, f.RunLimit.HostSpec)},
		{"Estimate", durationWords(f.Estimate.Duration, f.Estimate.HostSpec)},
		{"CPU limit", durationWords(f.CPULimit.Duration, f.CPULimit.HostSpec)},
		{"Memory limit", f.memoryWords()},
		{"Grows to", f.ceilingWords()},
		{"Waits for", f.Dependency + when(f.Dependency != "" && f.KillIfOrphaned, " (and ends if that can never hold)")},
		{"Starts after", dateWords(f.Begin)},
		{"Ends by", dateWords(f.Deadline)},
		{"Held", when(f.Hold, "until bresume")},
		{"Rerunnable", when(f.rerunnable, "runs again if its host fails")},
		{"Requeued on", f.RequeueCodes},
		{"Before it", f.PreExec},
		{"After it", f.PostExec},
		{"Directory", f.Cwd},
		{"Input", f.Stdin},
		{"Output", outputWords(f.Stdout)},
		{"Errors", outputWords(f.Stderr)},
		{"Unsupported", strings.Join(f.unsupported, ", ")},
	}
	var text strings.Builder
	for _, row := range rows {
		if row.text != "" {
			fmt.Fprintf(&text, "%-14s%s\n", row.label+":", lsf.Harmless(row.text))
		}
	}
	return text.String() + "\n" + f.verdict() + " Nothing was submitted.\n"
}

func (f *findings) verdict() string {
	switch {
	case f.online && f.ableHosts == 0:
		return "The job would be accepted, but no host now known could ever run it."
	case f.online:
		return fmt.Sprintf("The job would be accepted. It could run on %d of %s.", f.ableHosts, lsf.Counted(int(f.totalHosts), "host"))
	case f.unsupported != nil:
		return "The syntax is valid, but this version of Basalt would refuse what is listed as unsupported."
	}
	return "The syntax is valid. Queues, hosts and resources were not checked."
}

func (f *findings) arrayWords() string {
	if f.Array == nil {
		return ""
	}
	return fmt.Sprintf("%s [%s]", lsf.Counted(f.Array.Len(), "element"), f.Array) +
		when(f.ArrayLimit > 0, fmt.Sprintf(", at most %d at a time", f.ArrayLimit))
}

func (f *findings) memoryUnitUnknown() bool { return f.memoryLimit == 0 && f.MemoryLimit.Value > 0 }

func (f *findings) memoryWords() string {
	if f.memoryUnitUnknown() {
		return bareSizeWords(f.MemoryLimit)
	}
	return when(f.memoryLimit > 0, f.memoryLimit.String())
}

func (f *findings) ceilingWords() string {
	switch ceiling := f.MemoryCeiling; {
	case ceiling == nil:
		return ""
	case ceiling.Unit == 0:
		return bareSizeWords(*ceiling)
	default:
		return ceiling.In(0).String()
	}
}

func bareSizeWords(size lsf.Size) string {
	return strconv.FormatFloat(size.Value, 'f', -1, 64) + ", in the cluster's LSF_UNIT_FOR_LIMITS"
}

func dateWords(date *submit.Date) string {
	if date == nil {
		return ""
	}
	return date.Next(time.Now()).Format("Mon Jan 2 15:04 2006 MST")
}

func durationWords(d time.Duration, hostSpec string) string {
	var parts []string
	for _, unit := range [...]struct {
		length time.Duration
		name   string
	}{{time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}} {
		if d >= unit.length {
			parts = append(parts, lsf.Counted(int(d/unit.length), unit.name))
			d %= unit.length
		}
	}
	return strings.Join(parts, " ") + when(parts != nil && hostSpec != "", " at the speed of "+hostSpec)
}

func outputWords(file submit.OutputFile) string {
	if file.Overwrite {
		return file.Path + " (overwritten)"
	}
	return when(file.Path != "", file.Path+" (appended to)")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
