package layout

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
)

const (
	lineWidth = 79
	// Indent is as wide as the date that starts an event.
	Indent = "                     "
)

// Report writes the long form of a job, queue or host. Write errors stay in the bufio.Writer until it is flushed.
type Report struct {
	Out *bufio.Writer
	// Unwrapped is -UF: a line is as long as its text.
	Unwrapped bool
}

// Line writes its parts as one line.
func (r Report) Line(parts ...string) {
	for _, part := range parts {
		_, _ = r.Out.WriteString(lsf.Harmless(part))
	}
	_ = r.Out.WriteByte('\n')
}

// Section writes an empty line and a heading.
func (r Report) Section(heading string) {
	r.Line()
	r.Line(heading)
}

// Rule separates one record from the next.
func (r Report) Rule() { r.Line(strings.Repeat("-", lineWidth-1)) }

// Wrapped cuts a line hard, even inside a word. Programs undo that by deleting each newline and Indent.
func (r Report) Wrapped(text string) {
	if r.Unwrapped {
		r.Line(text)
		return
	}
	line, rest := splitAt(lsf.Harmless(text), lineWidth)
	r.Line(line)
	for rest != "" {
		line, rest = splitAt(rest, lineWidth-len(Indent))
		r.Line(Indent, line)
	}
}

// Event writes something that happened, behind its date.
func (r Report) Event(when time.Time, text string) {
	r.Wrapped(when.Format("Mon Jan _2 15:04:05") + ": " + text)
}

// Limit is a heading with its value on the next line.
type Limit struct{ heading, value string }

// Limits is the limits of a job or queue that are set.
type Limits []Limit

// Time adds a run time, with the host or model whose speed it refers to, if there is one.
func (l Limits) Time(name string, seconds int64, hostSpec string) Limits {
	if seconds == 0 {
		return l
	}
	value := " " + Minutes(seconds) + " min"
	if hostSpec != "" {
		value += " of " + hostSpec
	}
	return append(l, Limit{fmt.Sprintf(" %-24s", name), value})
}

// Resources adds the limits on memory and on processes, which LSF puts side by side.
func (l Limits) Resources(limits *api.Limits, memory lsf.Bytes) Limits {
	var all Limit
	add := func(set bool, name, value string) {
		if set {
			all.heading += " " + name
			all.value += fmt.Sprintf("%*s", len(name)+1, value)
		}
	}
	size := func(name string, bytes int64) { add(bytes > 0, name, limitText(bytes)) }
	size("FILELIMIT", limits.GetFileBytes())
	size("DATALIMIT", limits.GetDataBytes())
	size("STACKLIMIT", limits.GetStackBytes())
	add(limits != nil && limits.CoreBytes != nil, "CORELIMIT", limitText(limits.GetCoreBytes()))
	size("MEMLIMIT", int64(memory))
	size("SWAPLIMIT", limits.GetSwapBytes())
	add(limits.GetProcesses() > 0, "PROCESSLIMIT", fmt.Sprint(limits.GetProcesses()))
	add(limits.GetThreads() > 0, "THREADLIMIT", fmt.Sprint(limits.GetThreads()))
	if all.heading == "" {
		return l
	}
	return append(l, Limit{all.heading, all.value + " "})
}

// limitText keeps a small limit from being shown as none.
func limitText(bytes int64) string {
	if bytes > 0 && bytes < int64(lsf.MB) {
		return strconv.FormatInt(max(bytes>>10, 1), 10) + " K"
	}
	return LimitSize(lsf.Bytes(bytes))
}

// Tasks adds a queue's TASKLIMIT, in the shortest form that lsb.queues has for it.
func (l Limits) Tasks(least, usual, most uint32) Limits {
	if most == 0 {
		return l
	}
	value := fmt.Sprintf(" %d", most)
	if least = max(least, 1); least > 1 || usual > 1 {
		value = fmt.Sprintf(" %d %d %d", least, max(usual, least), most)
	}
	return append(l, Limit{" TASKLIMIT", value})
}

// Limits writes each limit after an empty line. The title, if there is one, goes above the first.
func (r Report) Limits(title string, limits Limits) {
	for i, limit := range limits {
		r.Line()
		if i == 0 && title != "" {
			r.Line(title)
		}
		r.Line(limit.heading)
		r.Line(limit.value)
	}
}

// Minutes is a run time as LSF shows it: "90.0".
func Minutes(seconds int64) string { return strconv.FormatFloat(float64(seconds)/60, 'f', 1, 64) }
