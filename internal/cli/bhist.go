package cli

import (
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type bhist struct {
	past
	all, finished, exited, pending, running, suspended bool
	files                                              string
}

func (b *bhist) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bhist",
		Operands: pastOperands,
		About:    "Shows what has happened to your unfinished jobs, or to the jobs named, however long ago they ended.",
		Options: slices.Concat([]option.Option{
			option.Switch("a", &b.all, "Jobs in every state"),
			option.Switch("d", &b.finished, "Finished jobs"),
			option.Switch("e", &b.exited, "Jobs that failed or were killed"),
			option.Switch("p", &b.pending, "Pending jobs"),
			option.Switch("r", &b.running, "Running jobs"),
			option.Switch("s", &b.suspended, "Suspended jobs"),
		}, b.options(), []option.Option{
			userOption(&b.filter),
			nameOption(&b.filter),
			option.Text("Jd", "description", &b.filter.Description, "Jobs of this description, which may hold *"),
			option.Text("q", "queue", &b.filter.Queue, "Jobs in this queue"),
			option.Text("m", "host", &b.filter.Host, "Jobs that ran on this host or host group"),
			option.Text("P", "project", &b.filter.Project, "Jobs of this project"),
			option.Text("g", "job_group", &b.filter.JobGroup, "Jobs in this job group"),
			option.Text("G", "user_group", &b.filter.UserGroup, "Jobs submitted with this -G"),
			option.Text("app", "profile", &b.filter.Application, "Jobs of this application profile"),
			option.Text("Lp", "project", &b.filter.LicenseProject, "Jobs of this license project"),
			classOption(&b.filter),
			option.Text("n", "files", &b.files, "How many event files LSF would search. All history is always searched"),
		}),
		Refused:  "t T f N aff cname data env gpu hostfile script",
		Examples: []string{"bhist -l 12", `bhist "12[1-5]"`, "bhist -e -C .-7, -u all -w"},
		Appendix: intervalHelp,
	}
}

func (b *bhist) run(c *console, operands []string) error {
	if strings.Trim(b.files, "0123456789,") != "" {
		return b.syntax().Misuse("-n takes a number of files")
	}
	b.wide = b.wide && !b.brief // the brief report cuts nothing
	printer, err := b.prepare(c, operands)
	if err != nil {
		return err
	}
	b.filter.States = b.states()
	if err := b.stream(c, printer.Style, printer.History); err != nil || printer.Rows > 0 {
		return err
	}
	return lsf.Refuse("No matching job found")
}

// states is empty for all of them.
func (b *bhist) states() (states []api.JobState) {
	for state, wanted := range [...]bool{
		api.JobState_PEND: b.pending, api.JobState_PSUSP: b.pending || b.suspended, api.JobState_RUN: b.running,
		api.JobState_USUSP: b.suspended, api.JobState_SSUSP: b.suspended,
		api.JobState_DONE: b.finished, api.JobState_EXIT: b.finished || b.exited,
	} {
		if wanted && !b.all {
			states = append(states, api.JobState(state))
		}
	}
	if len(states) == 0 && !b.all && len(b.query.Jobs) == 0 && b.completed+b.dispatched+b.submitted == "" {
		return append(startedStates(), api.JobState_PEND, api.JobState_PSUSP)
	}
	return states
}
