package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/jsontext"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

func whyUsage() []string {
	return []string{
		`Usage: basalt why [--json] jobId | "jobId[index_list]"`,
		"",
		"For a job that waits: its place in line, what blocks it, what would let it start, and when it should.",
		"For one that has started: how it stands, or who suspended it and what resumes it.",
		"For one that has ended, however long ago: what ended it, the limit and what it used, or who killed it.",
		"The elements of an array are grouped by how they fare.",
	}
}

// why is "basalt why".
func (c *console) why(args []string) error {
	if slices.Contains(args, "-h") || slices.Contains(args, "--help") {
		c.complain(whyUsage()...)
		return nil
	}
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--json" || arg == "-json" })
	if i := slices.IndexFunc(operands, func(arg string) bool { return strings.HasPrefix(arg, "-") }); i >= 0 {
		return lsf.Refuse("basalt why: there is no option "+operands[i], whyUsage()[0])
	} else if len(operands) != 1 {
		return lsf.Refuse("basalt why: name one job", whyUsage()[0])
	}
	job, answer, err := askWhy(operands[0])
	if err != nil {
		return err
	}
	if len(operands) < len(args) {
		_, err = c.Out.WriteString(whyJSON(job.Id, answer) + "\n")
		return err
	}
	for i, e := range answer.Explanations {
		if i > 0 {
			c.Line()
		}
		c.explain(job.Id, e, time.Now())
	}
	if answer.Omitted > 0 {
		c.Section(fmt.Sprintf("%d more elements fare in other ways. Name them by their indices.", answer.Omitted))
	}
	return nil
}

func askWhy(operand string) (*api.JobRef, *api.WhyAnswer, error) {
	job, err := api.ParseJobRef(operand)
	if err != nil {
		return nil, nil, err
	}
	response, err := call(&api.Request{Verb: &api.Request_Why{Why: job}})
	if err == nil && len(response.Why.GetExplanations()) == 0 {
		err = unknownJob(job)
	}
	return job, response.GetWhy(), err
}

func (c *console) explain(id uint64, e *api.Explanation, now time.Time) {
	subject := "Job <" + jobview.RefText(&api.JobRef{Id: id, Indices: e.Indices}) + ">"
	if e.Count == 1 {
		c.Line(fmt.Sprintf("%s is %s in queue <%s>.", subject, e.State, e.Queue))
	} else {
		listed, _ := api.ToIndexList(e.Indices)
		if more := int(e.Count) - listed.Len(); more > 0 {
			subject += fmt.Sprintf(" and %d more", more)
		}
		c.Line(fmt.Sprintf("%s: %d elements are %s in queue <%s>. Of the first:", subject, e.Count, e.State, e.Queue))
	}
	if e.Place > 0 {
		c.paragraphs("Place:", fmt.Sprintf("%d of %d in the queue's line.", e.Place, e.LineLength))
	}
	c.paragraphs("Why:", slices.Concat([]string{e.Summary}, e.Details)...)
	c.paragraphs("Next:", e.Remedies...)
	if e.Start != nil {
		c.paragraphs("Start:", startWords(e.Start, now)...)
	}
}

// paragraphs are not wrapped, so that a command can be copied from them, and a phrase searched for.
func (c *console) paragraphs(label string, texts ...string) {
	for _, text := range texts {
		c.Line(fmt.Sprintf("  %-6s %s", label, text))
		label = ""
	}
}

func startWords(start *api.StartEstimate, now time.Time) []string {
	if start.ExpectedTime == 0 {
		return []string{"unknown, because " + start.Unknown + "."}
	}
	moment := func(millis int64) string {
		if t := time.UnixMilli(millis); t.Sub(now) >= time.Second {
			return layout.Moment(t, now)
		}
		return "now"
	}
	expected, basis := moment(start.ExpectedTime), "estimated"
	if start.Planned {
		basis = "planned"
	}
	if expected == "now" {
		expected = "at any moment."
	} else {
		expected = fmt.Sprintf("%s for %s, in %s.", basis, expected, layout.Lapse(time.UnixMilli(start.ExpectedTime).Sub(now)))
	}
	if start.LatestTime == 0 {
		return []string{expected, "From " + moment(start.EarliestTime) + " on. It could be much later if jobs overrun their estimates."}
	}
	if start.LatestTime == start.EarliestTime {
		return []string{expected}
	}
	return []string{expected, fmt.Sprintf("Between %s and %s, unless later jobs are put before it.", moment(start.EarliestTime), moment(start.LatestTime))}
}

func whyJSON(id uint64, answer *api.WhyAnswer) string {
	var o jsontext.Object
	o.Number("job", int64(id))
	var explanations []jsontext.Object
	for _, e := range answer.Explanations {
		explanations = append(explanations, explanationJSON(e))
	}
	o.Objects("explanations", explanations)
	o.Number("omitted", int64(answer.Omitted))
	return o.String()
}

// explanationJSON leaves out what does not apply.
func explanationJSON(e *api.Explanation) (o jsontext.Object) {
	text := func(key, value string) {
		if value != "" {
			o.Text(key, value)
		}
	}
	number := func(key string, n uint64) {
		if n != 0 {
			o.Number(key, int64(n))
		}
	}
	indices, _ := api.ToIndexList(e.Indices)
	text("indices", indices.String())
	number("count", e.Count)
	text("state", e.State.String())
	text("queue", e.Queue)
	text("cause", e.Cause)
	text("summary", e.Summary)
	o.List("details", e.Details)
	o.List("remedies", e.Remedies)
	if f := e.Figure; f != nil {
		o.Text("limit_name", f.Name)
		o.Text("unit", f.Unit)
		o.Decimal("limit", f.Limit)
		o.Decimal("used", f.Used)
	}
	text("by", e.By.GetUser())
	number("other_job", e.OtherJob)
	text("reservation", e.Reservation)
	if e.ExitCode != nil {
		o.Number("exit_code", int64(*e.ExitCode))
	}
	if e.Reason != api.TermReason_TERM_UNKNOWN {
		o.Text("term_reason", e.Reason.String())
	}
	number("place", e.Place)
	number("line_length", e.LineLength)
	if e.Start != nil {
		o.Object("start", startJSON(e.Start))
	}
	return o
}

func startJSON(start *api.StartEstimate) (o jsontext.Object) {
	if start.ExpectedTime == 0 {
		o.Text("unknown", start.Unknown)
		return o
	}
	for i, millis := range [...]int64{start.EarliestTime, start.ExpectedTime, start.LatestTime} {
		if millis != 0 {
			o.Text([...]string{"earliest", "expected", "latest"}[i], time.UnixMilli(millis).Format(time.RFC3339))
		}
	}
	o.Flag("planned", start.Planned)
	return o
}
