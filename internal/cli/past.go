package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/option"
	"basalt/internal/cli/pastview"
	"basalt/internal/client"
	"basalt/internal/lsf"
	"basalt/internal/lsf/interval"
)

const pastOperands = `[jobId | "jobId[index_list]"]...`

// past is what bhist and bacct share.
type past struct {
	filter                           api.JobFilter
	query                            api.HistoryQuery
	long, unwrapped, brief, wide     bool
	completed, dispatched, submitted string
}

func (p *past) options() []option.Option {
	return []option.Option{
		option.Switch("l", &p.long, "A long report on each job"),
		option.Switch("UF", &p.unwrapped, "The same, with no line wrapped"),
		option.Switch("b", &p.brief, "A brief report on each job"),
		option.Switch("w", &p.wide, "Cut nothing short"),
		option.Text("C", "start,end", &p.completed, "Jobs that ended in this interval"),
		option.Text("D", "start,end", &p.dispatched, "Jobs that were dispatched in this interval"),
		option.Text("S", "start,end", &p.submitted, "Jobs that were submitted in this interval"),
	}
}

func intervalHelp() (string, []string) { return "An interval is", strings.Fields(interval.Syntax) }

// prepare completes the query, and returns a printer for its answer.
func (p *past) prepare(c *console, operands []string) (printer pastview.Printer, err error) {
	now := time.Now()
	if p.query.Jobs, _, err = parseJobs(operands); err != nil {
		return printer, err
	}
	slices.SortStableFunc(p.query.Jobs, func(a, b *api.JobRef) int { return cmp.Compare(a.Id, b.Id) })
	p.query.Jobs = slices.CompactFunc(p.query.Jobs, (*api.JobRef).EqualVT)
	read := func(text string) *api.Interval {
		if text == "" || err != nil {
			return nil
		}
		var given interval.Interval
		given, err = interval.Parse(text, now)
		return &api.Interval{FromTime: given.From.UnixMilli(), ToTime: given.To.UnixMilli()}
	}
	p.query.Completed, p.query.Dispatched, p.query.Submitted = read(p.completed), read(p.dispatched), read(p.submitted)
	c.Unwrapped = p.unwrapped
	return pastview.Printer{Report: c.Report, Form: p.form(), Style: &jobview.Style{Now: now, User: os.Getenv("USER"), Home: os.Getenv("HOME")}}, err
}

func (p *past) form() pastview.Form {
	switch {
	case p.long || p.unwrapped:
		return pastview.Long
	case p.wide:
		return pastview.Wide
	case p.brief:
		return pastview.Brief
	}
	return pastview.Default
}

// adopt takes the site's wording, or the controller's where lsf.conf is silent.
func adopt(style *jobview.Style, site settings, response *api.Response) {
	style.TaskWording, style.ShortHosts = site.speaksOfTasks(response), site.enabled("LSB_SHORT_HOSTLIST")
}

// stream hands over each row of the cluster's answer once, even if the answer starts over.
func (p *past) stream(c *console, style *jobview.Style, take func(*pastview.Row)) error {
	cluster, err := client.FromEnvironment()
	if err != nil {
		return err
	}
	p.query.Filter = &p.filter
	var place bookmark
	return cluster.Stream(&api.Request{Verb: &api.Request_History{History: &p.query}}, place.restart, func(part *api.Response) error {
		adopt(style, settings{cluster.Conf}, part)
		for i, record := range part.Jobs {
			row := pastview.Row{JobRecord: record}
			if lives := part.History.GetLives(); i < len(lives) {
				row.Changes = lives[i].Changes
			}
			for _, row.Element = range record.Elements {
				row.CPUSeconds = float64(row.Element.Outcome.GetUsage().GetCpuMillis()) / 1000
				indices := row.Element.Indices
				for index := indices.GetStart(); index <= indices.GetEnd(); index += max(indices.GetStep(), 1) {
					if row.Index = lsf.Index(index); place.advance(record.Job.Id) {
						take(&row)
					}
				}
			}
		}
		return c.Out.Flush() // so that a notice of an outage never lands inside a row
	})
}

// bookmark is a place in an answer that is in the order of job IDs: a job, and so many of its rows.
type bookmark struct{ reached, current rowPlace }

type rowPlace struct{ job, rows uint64 }

func (b *bookmark) restart() { b.current = rowPlace{} }

// advance reports whether the next row is new.
func (b *bookmark) advance(job uint64) bool {
	if job != b.current.job {
		b.current = rowPlace{job: job}
	}
	b.current.rows++
	if cmp.Or(cmp.Compare(job, b.reached.job), cmp.Compare(b.current.rows, b.reached.rows)) <= 0 {
		return false
	}
	b.reached = b.current
	return true
}
