package jobview

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

// table writes rows of cells.
type table struct {
	out      *bufio.Writer
	columns  []layout.Column
	headings []string
	extra    *field // of a last column
}

func (t *table) write(cells ...string) {
	line := t.out.AvailableBuffer()
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ' ')
		}
		line = t.columns[i].Append(line, cell)
	}
	_, _ = t.out.Write(append(line, '\n'))
}

// listing puts the header above the first row, so that an empty listing prints nothing.
func (t *table) listing(style *Style, writeRow func(*row)) Listing {
	return &stream{style: style, print: func(r *row, first bool) {
		if first && !style.NoHeader {
			t.write(t.headings...)
		}
		writeRow(r)
		if style.Reasons {
			r.writeReasonLines(layout.Report{Out: t.out}, false)
		}
	}}
}

// hostColumn is EXEC_HOST's place in the standard table.
const hostColumn = 5

func standardTable(out *bufio.Writer, style *Style, overflow, nameOverflow layout.Overflow) *table {
	return &table{
		out:      out,
		headings: []string{"JOBID", "USER", "STAT", "QUEUE", "FROM_HOST", "EXEC_HOST", "JOB_NAME", "SUBMIT_TIME"},
		columns: []layout.Column{
			{Width: style.IDWidth},
			{Width: 7, Overflow: overflow},
			{Width: 5},
			{Width: 10, Overflow: overflow},
			{Width: 11, Overflow: overflow},
			{Width: 11, Overflow: overflow},
			{Width: 10, Overflow: nameOverflow},
			{},
		},
	}
}

// submitColumn is SUBMIT_TIME's place, the last.
const submitColumn = 7

func (r *row) standardCells(host string) []string {
	return []string{
		r.id(), r.job.User, r.element.State.String(), r.job.Queue, r.job.FromHost, host, r.name(), r.date(r.job.SubmitTime),
	}
}

// Default is the table of plain bjobs. It cuts long values, and gives each further host a line of its own.
func Default(out *bufio.Writer, style *Style) Listing {
	return standardTable(out, style, layout.CutEnd, layout.CutStart).narrowListing(style)
}

// Extended is the Default or the Wide table with one field of -o after it.
func Extended(out *bufio.Writer, style *Style, wide bool, name string) Listing {
	t, listing := standardTable(out, style, layout.CutEnd, layout.CutStart), (*table).narrowListing
	if wide {
		t, listing = standardTable(out, style, layout.Push, layout.Push), (*table).wideListing
	}
	t.extra = &fieldTable[slices.IndexFunc(fieldTable[:], func(f field) bool { return f.name == name })]
	t.columns[submitColumn].Width = len("Jan 10 12:00")
	t.columns, t.headings = append(t.columns, layout.Column{}), append(t.headings, strings.ToUpper(name))
	return listing(t, style)
}

func (t *table) writeRow(r *row, cells []string) {
	if t.extra != nil {
		cells = append(cells, cmp.Or(t.extra.text(r), layout.Missing))
	}
	t.write(cells...)
}

func (t *table) narrowListing(style *Style) Listing {
	indent := 0
	for _, column := range t.columns[:hostColumn] {
		indent += column.Width + 1
	}
	return t.listing(style, func(r *row) {
		hosts := r.hosts()
		if len(hosts) == 0 {
			hosts = []string{""}
		}
		t.writeRow(r, r.standardCells(hosts[0]))
		for _, host := range hosts[1:] {
			line := layout.AppendBlanks(t.out.AvailableBuffer(), indent)
			_, _ = t.out.Write(append(t.columns[hostColumn].Append(line, host), '\n'))
		}
	})
}

// Wide is the table of bjobs -w. Programs split its rows on blanks, so nothing is cut and no cell is empty.
func Wide(out *bufio.Writer, style *Style) Listing {
	return standardTable(out, style, layout.Push, layout.Push).wideListing(style)
}

func (t *table) wideListing(style *Style) Listing {
	return t.listing(style, func(r *row) { t.writeRow(r, r.wideCells()) })
}

func (r *row) wideCells() []string {
	return r.standardCells(cmp.Or(strings.Join(r.hosts(), ":"), "   "+layout.Missing))
}

// WithUsage is the table of bjobs -W. Only a job's name may hold a blank, or programs could not split its rows.
func WithUsage(out *bufio.Writer, style *Style) Listing {
	t := standardTable(out, style, layout.Push, layout.Push)
	t.headings[submitColumn] += "  PROJ_NAME CPU_USED MEM SWAP PIDS START_TIME FINISH_TIME"
	return t.listing(style, func(r *row) {
		cells, usage := r.wideCells(), r.usage()
		project := cmp.Or(strings.Join(strings.Fields(r.job.Project), "_"), layout.Missing)
		memory, swap := usage.GetMemoryBytes(), usage.GetSwapBytes()
		if r.element.State.Finished() {
			memory, swap = usage.GetMaxMemoryBytes(), usage.GetMaxSwapBytes()
		}
		hundredths := usage.GetCpuMillis() / 10
		cells[submitColumn] = fmt.Sprintf("%s %-10s %03d:%02d:%02d.%02d %-6d %-6d %s%s%s",
			r.exactDate(r.job.SubmitTime)[1:], project,
			hundredths/360000, hundredths/6000%60, hundredths/100%60, hundredths%100,
			memory/int64(lsf.MB), swap/int64(lsf.MB),
			cmp.Or(strings.Join(pids(usage), ","), spacedMissing),
			r.exactDate(r.element.Run.GetStartTime()), r.exactDate(r.element.Outcome.GetFinishTime()))
		t.write(cells...)
	})
}

const spacedMissing = " " + layout.Missing + " "

// exactDate is the form for -W, with the blank that precedes it.
func (r *row) exactDate(millis int64) string {
	if millis == 0 {
		return spacedMissing
	}
	return r.time(millis).Format(" 01/02-15:04:05")
}

// Custom is the table of bjobs -o.
func Custom(out *bufio.Writer, style *Style, format Format) Listing {
	return &stream{style: style, print: func(r *row, first bool) {
		if first && !style.NoHeader {
			format.WriteHeadings(out)
		}
		format.WriteRow(out, r.value)
		if style.Reasons {
			r.writeReasonLines(layout.Report{Out: out}, false)
		}
	}}
}

// Arrays is the table of bjobs -A.
func Arrays(out *bufio.Writer, style *Style, wide bool) Listing {
	report := layout.Report{Out: out}
	specColumn := layout.Column{Width: 8, Overflow: layout.CutEnd}
	if wide {
		specColumn.Overflow = layout.Push
	}
	return &stream{style: style, print: func(r *row, first bool) {
		if first && !style.NoHeader {
			report.Line(fmt.Sprintf("%-*s", style.IDWidth, "JOBID"),
				"  ARRAY_SPEC  OWNER   NJOBS PEND DONE  RUN EXIT SSUSP USUSP PSUSP")
		}
		c := r.record.Counts
		total := c.GetPend() + c.GetDone() + c.GetRun() + c.GetExit() + c.GetSsusp() + c.GetUsusp() + c.GetPsusp()
		report.Line(fmt.Sprintf("%-*d %s %8s %7d %4d %4d %4d %4d %5d %5d %5d",
			style.IDWidth+1, r.job.Id, specColumn.Append(nil, r.arraySpec()), r.job.User,
			total, c.GetPend(), c.GetDone(), c.GetRun(), c.GetExit(), c.GetSsusp(), c.GetUsusp(), c.GetPsusp()))
	}}
}

// arraySpec is the value of -J.
func (r *row) arraySpec() string {
	spec := r.job.Spec
	text := spec.GetName() + "[" + indexList(spec.GetArray()) + "]"
	if limit := spec.GetArrayLimit(); limit > 0 {
		text += "%" + count(limit)
	}
	return text
}
