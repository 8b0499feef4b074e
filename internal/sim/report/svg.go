package report

import (
	"bufio"
	"bytes"
	"fmt"
	"html"
	"io"

	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
	"basalt/internal/sim/replay"
)

// The drawing's measures, in pixels.
const (
	pageWidth  = 900
	plotLeft   = 150
	plotWidth  = 660
	plotHeight = 130
	lineHeight = 20
	plotSteps  = 220
)

// Blue and orange are told apart with any kind of colour blindness.
const (
	blue   = "#0072b2"
	orange = "#e69f00"
)

func colourOf(configuration int) string { return [...]string{blue, orange}[configuration] }

// drawing grows downwards.
type drawing struct {
	*Report
	body bytes.Buffer
	y    float64
}

// WriteSVG draws the use of slots and the line of jobs over time, and the waits of queues and users.
func (r *Report) WriteSVG(w io.Writer) error {
	d := &drawing{Report: r}
	d.heading(fmt.Sprintf("%s: %d jobs", r.Trace.Name, r.Trace.Jobs))
	for i, c := range r.Configurations {
		d.y += lineHeight
		d.bar(plotLeft, lineHeight, colourOf(i))
		d.label(plotLeft+1.5*lineHeight, "start",
			fmt.Sprintf("%s: utilisation %.1f%%, mean wait %s, bounded slowdown %.2f", c.Name, 100*c.Utilisation, lapse(c.MeanWait), c.Slowdown))
	}
	courses, mostWaiting := r.courses(plotSteps)
	d.plot("Slots in use", courses, func(c replay.Course) []float64 { return c.Used }, 1, "100%")
	d.plot("Jobs waiting", courses, func(c replay.Course) []float64 { return c.Waiting }, mostWaiting, fmt.Sprintf("%.0f", mostWaiting))
	if r.Comparison == nil {
		d.waits("Mean wait by queue", r.Configurations[0].Queues)
		d.waits("Mean wait by user", r.Configurations[0].Users)
	} else {
		d.changes("Change in mean wait by queue", r.Comparison.Queues)
		d.changes("Change in mean wait by user", r.Comparison.Users)
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f" font-family="sans-serif" font-size="13">`+"\n"+
		`<rect width="100%%" height="100%%" fill="white"/>`+"\n%s</svg>\n", pageWidth, d.y+lineHeight, &d.body)
	return out.Flush()
}

func escaped(text string) string { return html.EscapeString(lsf.Harmless(text)) }

func (d *drawing) heading(title string) {
	d.y += 1.8 * lineHeight
	fmt.Fprintf(&d.body, `<text x="%d" y="%.1f" font-size="15" font-weight="bold">%s</text>`+"\n", plotLeft, d.y, escaped(title))
}

func (d *drawing) label(x float64, anchor, text string) {
	fmt.Fprintf(&d.body, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, d.y, anchor, escaped(text))
}

func (d *drawing) axisLabel(text string) {
	const widest = 18
	d.label(plotLeft-8, "end", string(bytes.TrimRight(layout.Column{Width: widest, Overflow: layout.CutEnd}.Append(nil, text), " ")))
}

func (d *drawing) bar(x, width float64, colour string) {
	fmt.Fprintf(&d.body, `<rect x="%.1f" y="%.1f" width="%.1f" height="14" fill="%s"/>`+"\n", x, d.y-12, width, colour)
}

func (d *drawing) plot(title string, courses []replay.Course, series func(replay.Course) []float64, top float64, topLabel string) {
	d.heading(title)
	d.y += lineHeight / 2
	fmt.Fprintf(&d.body, `<rect x="%d" y="%.1f" width="%d" height="%d" fill="none" stroke="#bbb"/>`+"\n", plotLeft, d.y, plotWidth, plotHeight)
	d.axisLabel(topLabel)
	d.y += plotHeight
	d.axisLabel("0")
	for i, course := range courses {
		fmt.Fprintf(&d.body, `<polyline fill="none" stroke="%s" stroke-width="1.5" points="`, colourOf(i))
		for step, value := range series(course) {
			fmt.Fprintf(&d.body, "%.1f,%.1f ", plotLeft+(float64(step)+0.5)*plotWidth/plotSteps, d.y-min(value/top, 1)*plotHeight)
		}
		d.body.WriteString("\"/>\n")
	}
	d.y += lineHeight
	d.label(plotLeft, "start", d.date(d.from))
	d.label(plotLeft+plotWidth, "end", d.date(d.to))
}

func (d *drawing) waits(title string, groups []replay.Measures) {
	d.heading(title)
	groups = groups[:min(len(groups), maxRows)]
	longest := replay.Seconds(1)
	for _, m := range groups {
		longest = max(longest, m.MeanWait)
	}
	for _, m := range groups {
		width := float64(m.MeanWait / longest * plotWidth)
		d.y += lineHeight
		d.axisLabel(m.Name)
		d.bar(plotLeft, width, blue)
		d.label(plotLeft+width+6, "start", lapse(m.MeanWait))
	}
}

// changes colours each bar as the configuration under which the group waits less.
func (d *drawing) changes(title string, changes []replay.Change) {
	const middle = plotLeft + plotWidth/2
	d.heading(title)
	largest := largestChange(changes)
	for _, c := range extremes(changes) {
		width := float64((c.After - c.Before) / largest * plotWidth / 2)
		d.y += lineHeight
		d.axisLabel(c.Name)
		if width < 0 {
			d.bar(middle+width, -width, colourOf(1))
			d.label(middle+6, "start", signedLapse(c.After-c.Before))
		} else {
			d.bar(middle, width, colourOf(0))
			d.label(middle-6, "end", signedLapse(c.After-c.Before))
		}
	}
}
