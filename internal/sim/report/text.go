package report

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
	"basalt/internal/sim/replay"
	"basalt/internal/sim/trace"
)

// The sizes of the charts, in characters.
const (
	chartWidth  = 72
	chartHeight = 4
	barWidth    = 12
)

type text struct {
	*Report
	out *bufio.Writer
}

// WriteText is the form for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	t := text{r, bufio.NewWriter(w)}
	t.line("%s: %d jobs in %s", r.Trace.Name, r.Trace.Jobs, r.Trace.Format)
	t.tallies("skipped: ", r.Trace.Skipped)
	t.tallies("", r.Trace.Notes)
	var overall []replay.Measures
	for _, c := range r.Configurations {
		t.introduce(c)
		overall = append(overall, c.Measures)
	}
	t.measures("CONFIGURATION", append(overall, r.Baselines...))
	if only := r.Configurations[0]; r.Comparison == nil {
		t.measures("QUEUE", only.Queues)
		t.measures("USER", only.Users)
	} else {
		t.line("")
		t.line("Mean waits, from %s to %s. The greatest gain comes first.", only.Name, r.Configurations[1].Name)
		t.changes("QUEUE", r.Comparison.Queues)
		t.changes("USER", r.Comparison.Users)
	}
	courses, mostWaiting := r.courses(chartWidth)
	for i, c := range r.Configurations {
		t.accuracy(c)
		t.chart(c.Name+": slots in use", courses[i].Used, 1, "100%")
		t.chart(c.Name+": jobs waiting", courses[i].Waiting, mostWaiting, fmt.Sprintf("%.0f", mostWaiting))
	}
	return t.out.Flush()
}

func (t text) line(format string, values ...any) {
	fmt.Fprintln(t.out, strings.TrimRight(lsf.Harmless(fmt.Sprintf(format, values...)), " "))
}

func (t text) introduce(c configuration) {
	t.line("%s: %d hosts, %d slots", c.Name, c.Hosts, c.Slots)
	for _, warning := range c.Warnings {
		t.line("  warning: %s", warning)
	}
	t.tallies("refused: ", c.Refused)
	t.tallies("never finished: ", c.Stranded)
	t.tallies("", c.Notes)
}

func (t text) tallies(kind string, tallies trace.Tallies) {
	for _, tally := range tallies {
		if tally.Example != "" {
			tally.What += " (first: " + tally.Example + ")"
		}
		t.line("%8d %s%s", tally.Jobs, kind, tally.What)
	}
}

// table sets the first column to the left, and the rest to the right.
func (t text) table(rows [][]string, omitted int) {
	columns := make([]layout.Column, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			columns[i] = layout.Column{Width: max(columns[i].Width, utf8.RuneCountInString(lsf.Harmless(cell))), Right: i > 0}
		}
	}
	t.line("")
	for _, row := range rows {
		var line []byte
		for i, cell := range row {
			line = append(columns[i].Append(line, cell), "  "...)
		}
		t.line("%s", line)
	}
	if omitted > 0 {
		t.line("--json has the other %d.", omitted)
	}
}

func (t text) measures(heading string, all []replay.Measures) {
	rows := [][]string{{heading, "JOBS", "UTILISATION", "MEAN_WAIT", "MEDIAN", "95TH", "MAX", "SLOWDOWN"}}
	for _, m := range all[:min(len(all), maxRows)] {
		rows = append(rows, []string{
			m.Name, strconv.Itoa(m.Jobs), fmt.Sprintf("%.1f%%", 100*m.Utilisation),
			lapse(m.MeanWait), lapse(m.MedianWait), lapse(m.Wait95), lapse(m.LongestWait), fmt.Sprintf("%.2f", m.Slowdown),
		})
	}
	t.table(rows, len(all)-maxRows)
}

func (t text) changes(heading string, all []replay.Change) {
	rows := [][]string{{heading, "JOBS", "SOONER", "LATER", "BEFORE", "AFTER", "CHANGE", fmt.Sprintf("%*s|%-*s", barWidth, "GAINS ", barWidth, " LOSES")}}
	largest := largestChange(all)
	for _, c := range extremes(all) {
		length := int(math.Round(float64((c.After - c.Before) / largest * barWidth)))
		bar := fmt.Sprintf("%*s|%-*s", barWidth, strings.Repeat("█", max(-length, 0)), barWidth, strings.Repeat("█", max(length, 0)))
		rows = append(rows, []string{
			c.Name, strconv.Itoa(c.Jobs), strconv.Itoa(c.Sooner), strconv.Itoa(c.Later),
			lapse(c.Before), lapse(c.After), signedLapse(c.After - c.Before), bar,
		})
	}
	t.table(rows, len(all)-maxRows)
}

// largestChange is at least a second, so that it can scale a chart.
func largestChange(changes []replay.Change) replay.Seconds {
	largest := replay.Seconds(1)
	for _, c := range changes {
		largest = max(largest, c.After-c.Before, c.Before-c.After)
	}
	return largest
}

func (t text) accuracy(c configuration) {
	a := c.Estimates
	if a == nil {
		return
	}
	t.line("")
	t.line("%s: %d jobs had to wait, and %d of them were given an estimated start", c.Name, a.Waited, a.Estimated)
	if a.Estimated == 0 {
		return
	}
	percent := func(n int) float64 { return 100 * float64(n) / float64(a.Estimated) }
	t.line("  %.1f%% started within their range; the rest a median of %s after it", percent(a.InRange), lapse(a.MedianOvershoot))
	t.line("  %.1f%% started within an hour of the estimate; its median error is %s, and its mean %s",
		percent(a.OnTime), lapse(a.MedianError), lapse(a.MeanError))
}

// chart draws a series in eighths of a line.
func (t text) chart(title string, series []float64, top float64, topLabel string) {
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	t.line("")
	t.line("%s", title)
	for row, label := chartHeight-1, topLabel; row >= 0; row, label = row-1, "" {
		cells := make([]rune, len(series))
		for i, value := range series {
			cells[i] = blocks[min(max(int(math.Round(value/top*chartHeight*8))-row*8, 0), 8)]
		}
		t.line("%6s │%s", label, string(cells))
	}
	t.line("%8s%-*s%*s", "", chartWidth/2, t.date(t.from), chartWidth/2, t.date(t.to))
}
