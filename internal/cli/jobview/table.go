package jobview

import (
	"bufio"
	"fmt"
	"strings"

	"basalt/internal/cli/layout"
)

// table writes rows of cells.
type table struct {
	out       *bufio.Writer
	columns   []layout.Column
	headings  []string
	delimiter string
}

func (t *table) write(cells ...string) {
	line := t.out.AvailableBuffer()
	for i, cell := range cells {
		if i > 0 {
			line = append(line, t.delimiter...)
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
			for _, reason := range r.element.GetReasons() {
				layout.Report{Out: t.out}.Line(" ", reasonText(reason, false))
			}
		}
	}}
}

// hostColumn is EXEC_HOST's place in the standard table.
const hostColumn = 5

func standardTable(out *bufio.Writer, style *Style, overflow, nameOverflow layout.Overflow) *table {
	return &table{
		out:       out,
		delimiter: " ",
		headings:  []string{"JOBID", "USER", "STAT", "QUEUE", "FROM_HOST", "EXEC_HOST", "JOB_NAME", "SUBMIT_TIME"},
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

func (t *table) writeStandard(r *row, host string) {
	t.write(r.id(), r.job.User, r.element.State.String(), r.job.Queue, r.job.FromHost, host, r.name(),
		r.date(r.job.SubmitTime))
}

// Default is the table of plain bjobs. It cuts long values, and gives each further host a line of its own.
func Default(out *bufio.Writer, style *Style) Listing {
	t := standardTable(out, style, layout.CutEnd, layout.CutStart)
	indent := 0
	for _, column := range t.columns[:hostColumn] {
		indent += column.Width + len(t.delimiter)
	}
	return t.listing(style, func(r *row) {
		hosts := r.hosts()
		if len(hosts) == 0 {
			t.writeStandard(r, "")
			return
		}
		t.writeStandard(r, hosts[0])
		for _, host := range hosts[1:] {
			line := layout.AppendBlanks(out.AvailableBuffer(), indent)
			_, _ = out.Write(append(t.columns[hostColumn].Append(line, host), '\n'))
		}
	})
}

// Wide is the table of bjobs -w. Programs split its rows on blanks, so nothing is cut and no cell is empty.
func Wide(out *bufio.Writer, style *Style) Listing {
	t := standardTable(out, style, layout.Push, layout.Push)
	return t.listing(style, func(r *row) {
		if hosts := r.hosts(); len(hosts) > 0 {
			t.writeStandard(r, strings.Join(hosts, ":"))
		} else {
			t.writeStandard(r, "   "+layout.Missing)
		}
	})
}

// Custom is the table of bjobs -o.
func Custom(out *bufio.Writer, style *Style, format Format) Listing {
	t := &table{out: out, delimiter: format.delimiter}
	for _, item := range format.items {
		column := item.column
		t.columns = append(t.columns, column)
		heading := item.field.heading()
		if column.Width > 0 {
			heading = heading[:min(len(heading), column.Width)] // from the end, even where values lose their start
		}
		t.headings = append(t.headings, heading)
	}
	cells := make([]string, len(format.items))
	return t.listing(style, func(r *row) {
		for i, item := range format.items {
			if cells[i] = item.value(r); cells[i] == "" {
				cells[i] = layout.Missing
			}
		}
		t.write(cells...)
	})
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
