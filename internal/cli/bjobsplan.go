package cli

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"time"

	"basalt/api"
	"basalt/internal/cli/jobview"
)

// The bounds of LSB_JOBID_DISP_LENGTH.
const minIDWidth, maxIDWidth = 7, 10

// plan chooses the question, and the form of the answer.
func (b *bjobs) plan(c *console, site settings, jobs []*api.JobRef, now time.Time) (*api.JobQuery, jobview.Listing, error) {
	// As in LSF, every other form sets a format aside.
	formatText := cmp.Or(b.format, site.get("LSB_BJOBS_FORMAT"))
	if b.wide || len(b.forms()) > 0 {
		formatText = ""
	}
	if problem := b.conflict(formatText); problem != "" {
		return nil, nil, b.syntax().Misuse(problem)
	}
	b.long = b.long || b.unformatted
	b.pending = b.pending || b.eligible || b.ineligible || b.reasonSum || slices.Contains(b.levels[:], true)
	b.setStyle(site, now)
	b.filter.States = b.states(len(jobs) > 0)
	query := &api.JobQuery{
		Jobs: jobs, Filter: &b.filter, ArraySummary: b.arrays, Details: b.long,
		Reasons: !b.arrays && (b.long || b.style.Reasons),
		// Plain "bjobs ID" must lose sight of an old job, because that is how some programs learn that it has ended.
		History: len(jobs) > 0 && (b.all || b.long || b.usage || b.json || b.format != ""),
	}
	if formatText == "" {
		listing, err := b.standardListing(c)
		return query, listing, err
	}
	format, err := jobview.ParseFormat(formatText)
	if err != nil {
		return nil, nil, err
	}
	// Programs that choose their own columns expect one line a job, and have pend_reason.
	b.style.Reasons = b.style.Reasons && b.format == "" && !b.json
	query.Reasons = b.style.Reasons || format.Needs().Reasons || b.eligible != b.ineligible
	query.Details, query.Estimates = format.Needs().Details, format.Needs().Estimates
	if b.json {
		return query, jobview.JSON(c.Out, &b.style, format), nil
	}
	return query, jobview.Custom(c.Out, &b.style, format), nil
}

// forms are the options given that each choose a form of their own.
func (b *bjobs) forms() (given []string) {
	for _, form := range []struct {
		name  string
		given bool
	}{
		{"-A", b.arrays}, {"-l", b.long && !b.unformatted}, {"-UF", b.unformatted}, {"-W", b.usage}, {"-WL", b.timeLeft},
		{"-WF", b.finishTime}, {"-WP", b.complete}, {"-sum", b.sum}, {"-psum", b.reasonSum},
		{"-env", b.environment}, {"-script", b.script},
	} {
		if form.given {
			given = append(given, form.name)
		}
	}
	return given
}

func (b *bjobs) conflict(formatText string) string {
	switch forms := b.forms(); {
	case b.json && formatText == "":
		return "-json needs -o, and cannot be used with -w, -l or -A"
	case b.json && b.noHeader:
		return "-json cannot be used with -noheader"
	case len(forms) > 1:
		return forms[0] + " cannot be used with " + forms[1]
	case b.arrays && (b.eligible || b.ineligible):
		return "-A cannot be used with -pe or -pi"
	}
	return ""
}

func (b *bjobs) standardListing(c *console) (jobview.Listing, error) {
	switch style := &b.style; {
	case b.reasonSum:
		cluster, err := askCluster()
		return jobview.ReasonSummary(c.Out, style, cluster.GetName()), err
	case b.sum:
		return jobview.SlotSummary(c.Out, style), nil
	case b.arrays:
		return jobview.Arrays(c.Out, style, b.wide), nil
	case b.long:
		return jobview.Long(c.Out, style, b.unformatted), nil
	case b.usage:
		return jobview.WithUsage(c.Out, style), nil
	case b.timeLeft:
		return jobview.Extended(c.Out, style, b.wide, "time_left"), nil
	case b.finishTime:
		return jobview.Extended(c.Out, style, b.wide, "finish_time"), nil
	case b.complete:
		return jobview.Extended(c.Out, style, b.wide, "%complete"), nil
	case b.wide:
		return jobview.Wide(c.Out, style), nil
	default:
		return jobview.Default(c.Out, style), nil
	}
}

func (b *bjobs) setStyle(site settings, now time.Time) {
	idWidth, _ := strconv.Atoi(site.get("LSB_JOBID_DISP_LENGTH"))
	b.style = jobview.Style{
		Now:        now,
		IDWidth:    min(max(idWidth, minIDWidth), maxIDWidth),
		ShortHosts: site.enabled("LSB_SHORT_HOSTLIST"),
		NoHeader:   b.noHeader,
		Reasons:    b.pending || b.suspended,
		Level:      b.reasonLevel(site),
		HMS:        b.hms || site.enabled("LSB_HMS_TIME_FORMAT"),
		User:       os.Getenv("USER"),
		Home:       os.Getenv("HOME"),
	}
}

func (b *bjobs) reasonLevel(site settings) jobview.ReasonLevel {
	level := slices.Index(b.levels[:], true)
	if level < 0 {
		level, _ = strconv.Atoi(site.get("LSB_BJOBS_PENDREASON_LEVEL"))
	}
	return jobview.ReasonLevel(min(max(level, 0), len(b.levels)-1))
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
