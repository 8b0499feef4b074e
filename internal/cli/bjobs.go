package cli

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"time"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/option"
	"basalt/internal/client"
)

// The bounds of LSB_JOBID_DISP_LENGTH.
const minIDWidth, maxIDWidth = 7, 10

type bjobs struct {
	filter                                     api.JobFilter
	all, pending, running, finished, suspended bool
	wide, long, arrays, json, noHeader         bool
	format                                     string
}

func (b *bjobs) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bjobs",
		Operands: `[jobId | "jobId[index_list]"]...`,
		About:    "Lists your unfinished jobs, or the jobs named.",
		Options: slices.Concat([]option.Option{
			option.Switch("a", &b.all, "Jobs in every state, recently finished ones too"),
			option.Switch("p", &b.pending, "Pending jobs, and why they wait"),
			option.Switch("p0", &b.pending, "The same as -p"),
			option.Switch("r", &b.running, "Running jobs"),
			option.Switch("s", &b.suspended, "Suspended jobs, and why"),
			option.Switch("d", &b.finished, "Recently finished jobs"),
		}, filterOptions(&b.filter), []option.Option{
			option.Text("P", "project", &b.filter.Project, "Jobs of this project"),
			option.Switch("w", &b.wide, "Cut nothing short"),
			option.Switch("l", &b.long, "A long report on each job"),
			option.Switch("A", &b.arrays, "One row for each array, with its elements counted by state"),
			option.Text("o", "format", &b.format, `Columns: "field[:[-][width]][:unit] ... [delimiter='c']"`),
			option.Switch("json", &b.json, "The fields of -o as JSON"),
			option.Switch("noheader", &b.noHeader, "Leave out the headings"),
		}),
		Refused: "p1 p2 p3 pe pei pi psum plan prio x X N G g Jd Lp U UF W WF WL WP aff app aps cname data env fwd gpu " +
			"hms hostfile pac rusage script sla ss sum",
		Examples: []string{"bjobs -u all -p", `bjobs -l "12[3]"`, `bjobs -a -noheader -o "jobid stat exit_code"`},
		Appendix: func() (string, []string) { return "Fields of -o", jobview.FieldNames() },
	}
}

func (b *bjobs) run(c *console, operands []string) error {
	jobs, _, err := parseJobs(operands)
	if err != nil {
		return err
	}
	cluster, err := client.FromEnvironment()
	if err != nil {
		return err
	}
	site := settings{cluster.Conf}
	query, listing, err := b.plan(c, site, jobs, time.Now())
	if err != nil {
		return err
	}
	err = cluster.Stream(&api.Request{Verb: &api.Request_Jobs{Jobs: query}}, listing.Restart, func(part *api.Response) error {
		for _, record := range part.Jobs {
			listing.Add(record)
		}
		return c.Out.Flush() // so that a notice of an outage never lands inside a row
	})
	if err != nil {
		return err
	}
	return b.conclude(c, site, len(jobs), listing.Finish())
}

// plan chooses the question, and the form of the answer.
func (b *bjobs) plan(c *console, site settings, jobs []*api.JobRef, now time.Time) (*api.JobQuery, jobview.Listing, error) {
	// As in LSF, -w, -l and -A set any format aside.
	formatText := cmp.Or(b.format, site.get("LSB_BJOBS_FORMAT"))
	if b.wide || b.long || b.arrays {
		formatText = ""
	}
	if problem := b.conflict(formatText); problem != "" {
		return nil, nil, b.syntax().Misuse(problem)
	}
	style := b.style(site, now)
	b.filter.States = b.states(len(jobs) > 0)
	query := &api.JobQuery{Jobs: jobs, Filter: &b.filter, ArraySummary: b.arrays, Details: b.long}
	if formatText == "" {
		query.Reasons = !b.arrays && (b.long || style.Reasons)
		return query, b.standardListing(c, style), nil
	}
	format, err := jobview.ParseFormat(formatText)
	if err != nil {
		return nil, nil, err
	}
	// Programs that choose their own columns expect one line a job, and have pend_reason.
	style.Reasons = style.Reasons && b.format == "" && !b.json
	query.Reasons, query.Details = style.Reasons || format.Needs().Reasons, format.Needs().Details
	if b.json {
		return query, jobview.JSON(c.Out, style, format), nil
	}
	return query, jobview.Custom(c.Out, style, format), nil
}

func (b *bjobs) conflict(formatText string) string {
	switch {
	case b.json && formatText == "":
		return "-json needs -o, and cannot be used with -w, -l or -A"
	case b.json && b.noHeader:
		return "-json cannot be used with -noheader"
	case b.arrays && b.long:
		return "-A cannot be used with -l"
	}
	return ""
}

func (b *bjobs) standardListing(c *console, style *jobview.Style) jobview.Listing {
	switch {
	case b.arrays:
		return jobview.Arrays(c.Out, style, b.wide)
	case b.long:
		return jobview.Long(c.Out, style)
	case b.wide:
		return jobview.Wide(c.Out, style)
	}
	return jobview.Default(c.Out, style)
}

func (b *bjobs) style(site settings, now time.Time) *jobview.Style {
	idWidth, _ := strconv.Atoi(site.get("LSB_JOBID_DISP_LENGTH"))
	return &jobview.Style{
		Now:         now,
		IDWidth:     min(max(idWidth, minIDWidth), maxIDWidth),
		ShortHosts:  site.enabled("LSB_SHORT_HOSTLIST"),
		TaskWording: site.enabled("LSB_ENABLE_HPC_ALLOCATION"),
		NoHeader:    b.noHeader,
		Reasons:     b.pending || b.suspended,
		User:        os.Getenv("USER"),
		Home:        os.Getenv("HOME"),
		CPUFactor:   cpuFactors(),
	}
}

// states is empty for all of them.
func (b *bjobs) states(jobsNamed bool) []api.JobState {
	var states []api.JobState
	add := func(wanted bool, more ...api.JobState) {
		if wanted && !b.all {
			states = append(states, more...)
		}
	}
	add(b.pending, api.JobState_PEND)
	add(b.pending || b.suspended, api.JobState_PSUSP)
	add(b.running, api.JobState_RUN)
	add(b.suspended, api.JobState_USUSP, api.JobState_SSUSP)
	add(b.finished, api.JobState_DONE, api.JobState_EXIT)
	add(len(states) == 0 && !jobsNamed, append(startedStates(), api.JobState_PEND, api.JobState_PSUSP)...)
	return states
}

// conclude reports what was not found. LSF's exit status for that is irregular, and programs depend on it: an empty
// list or a single unknown job is a success, and so is any JSON document.
func (b *bjobs) conclude(c *console, site settings, named int, tally jobview.Tally) error {
	if tally.Rows > 0 && len(tally.NotFound) == 0 {
		return nil
	}
	if !b.json {
		for _, job := range tally.NotFound {
			c.complain(jobview.NotFound(jobview.RefText(job)))
		}
		if len(tally.NotFound) == 0 {
			c.complain(b.nothingFound(named > 0))
		}
	}
	if site.enabled("LSB_BJOBS_CONSISTENT_EXIT_CODE") || (!b.json && named > 1 && len(tally.NotFound) > 0) {
		return failed
	}
	return nil
}

func (b *bjobs) nothingFound(jobsNamed bool) string {
	if b.filter.Name != "" {
		return jobview.NotFound(b.filter.Name)
	}
	message := "No " + b.sought(jobsNamed) + " found"
	if b.filter.Queue != "" {
		message += " in queue <" + b.filter.Queue + ">"
	}
	if b.filter.Host != "" {
		message += " on host/group <" + b.filter.Host + ">"
	}
	return message
}

func (b *bjobs) sought(jobsNamed bool) string {
	switch {
	case b.arrays:
		return "job array"
	case b.all:
		return "job"
	case b.pending:
		return "pending job"
	case b.running:
		return "running job"
	case b.suspended:
		return "suspended job"
	case b.finished:
		return "recently finished job"
	case jobsNamed:
		return "matching job"
	}
	return "unfinished job"
}
