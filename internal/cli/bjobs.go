package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/option"
	"basalt/internal/client"
)

type bjobs struct {
	filter                                     api.JobFilter
	all, pending, running, finished, suspended bool
	levels                                     [jobview.EveryHost + 1]bool
	eligible, ineligible                       bool

	wide, long, unformatted, usage, arrays, sum, reasonSum bool
	timeLeft, finishTime, complete                         bool
	environment, script                                    bool

	format                           string
	json, hms, noHeader, uncondensed bool

	style jobview.Style
}

func (b *bjobs) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bjobs",
		Operands: `[jobId | "jobId[index_list]"]...`,
		About:    "Lists your unfinished jobs, or the jobs named.",
		Options: slices.Concat(b.stateOptions(), filterOptions(&b.filter), []option.Option{
			option.Text("P", "project", &b.filter.Project, "Jobs of this project"),
			option.Text("G", "user_group", &b.filter.UserGroup, "Jobs that were submitted with this -G"),
			option.Text("U", "reservation", &b.filter.Reservation, "Jobs that name or use this advance reservation"),
			option.Text("Jd", "text", &b.filter.Description, "Jobs with this description, which may hold *"),
			option.Text("Lp", "project", &b.filter.LicenseProject, "Jobs of this license project"),
		}, b.formOptions()),
		Refused:  "pei plan prio N aff aps bucket cname data fwd gpu hostfile pac rusage ss",
		Examples: []string{"bjobs -u all -p", `bjobs -l "12[3]"`, `bjobs -a -noheader -o "jobid stat exit_code"`},
		Appendix: func() (string, []string) { return "Fields of -o", jobview.FieldNames() },
	}
}

func (b *bjobs) stateOptions() []option.Option {
	return []option.Option{
		option.Switch("a", &b.all, "Jobs in every state, recently finished ones too"),
		option.Switch("p", &b.pending, "Pending jobs, and why they wait"),
		option.Switch("p0", &b.levels[jobview.EveryReason], "-p, with every reason"),
		option.Switch("p1", &b.levels[jobview.KeyReason], "-p, with the one reason that matters most"),
		option.Switch("p2", &b.levels[jobview.CandidateHosts], "-p, with the reasons of hosts that the job could use later"),
		option.Switch("p3", &b.levels[jobview.EveryHost], "-p2, and then the reasons of the other hosts"),
		option.Switch("pe", &b.eligible, "Pending jobs that lack nothing but resources"),
		option.Switch("pi", &b.ineligible, "The other pending jobs"),
		option.Switch("r", &b.running, "Running jobs"),
		option.Switch("s", &b.suspended, "Suspended jobs, and why"),
		option.Switch("x", &b.filter.Overrun, "Jobs that are running past their estimate"),
		option.Switch("d", &b.finished, "Recently finished jobs"),
	}
}

func (b *bjobs) formOptions() []option.Option {
	return []option.Option{
		option.Switch("w", &b.wide, "Cut nothing short"),
		option.Switch("W", &b.usage, "-w, with each job's project, use of resources, start and end"),
		option.Switch("WL", &b.timeLeft, "Add the time left"),
		option.Switch("WF", &b.finishTime, "Add the time of finishing"),
		option.Switch("WP", &b.complete, "Add how much of its time the job has used"),
		option.Switch("l", &b.long, "A long report on each job"),
		option.Switch("UF", &b.unformatted, "-l, without wrapping lines"),
		option.Switch("A", &b.arrays, "One row for each array, with its elements counted by state"),
		option.Switch("sum", &b.sum, "Only the number of slots in each state"),
		option.Switch("psum", &b.reasonSum, "Only the number of jobs that wait for each reason"),
		option.Switch("env", &b.environment, "The environment that one job was submitted with"),
		option.Switch("script", &b.script, "The script or command of one job"),
		option.Text("o", "format", &b.format, `Columns: "field[:[-][width]][:unit] ... [delimiter='c']"`),
		option.Switch("json", &b.json, "The fields of -o as JSON"),
		option.Switch("hms", &b.hms, "The durations of -o as hh:mm:ss"),
		option.Switch("noheader", &b.noHeader, "Leave out the headings"),
		option.Switch("X", &b.uncondensed, "Name hosts and not their groups, as is always done"),
	}
}

func (b *bjobs) run(c *console, operands []string) error {
	jobs, _, err := parseJobs(operands)
	if err != nil {
		return err
	}
	if b.environment || b.script {
		return b.showSubmission(c, operands)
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
		b.add(listing, site, part)
		return c.Out.Flush() // so that a notice of an outage never lands inside a row
	})
	if err != nil {
		return err
	}
	tally, err := listing.Finish()
	if err != nil {
		return err
	}
	return b.conclude(c, site, len(jobs), tally)
}

func (b *bjobs) add(listing jobview.Listing, site settings, part *api.Response) {
	b.style.TaskWording = site.speaksOfTasks(part)
	for _, record := range part.Jobs {
		if b.eligible != b.ineligible {
			record.Elements = slices.DeleteFunc(record.Elements, func(element *api.ElementRecord) bool {
				return element.State.Waiting() && element.Eligible != b.eligible
			})
		}
		listing.Add(record)
	}
}

// speaksOfTasks is LSB_ENABLE_HPC_ALLOCATION: the command's own setting, or else the controller's.
func (s settings) speaksOfTasks(response *api.Response) bool {
	const name = "LSB_ENABLE_HPC_ALLOCATION"
	return s.enabled(name) || (s.get(name) == "" && response.HpcAllocation)
}

// showSubmission is -env and -script.
func (b *bjobs) showSubmission(c *console, operands []string) error {
	jobs, err := parseOneJob(b.syntax(), operands)
	if problem := b.conflict(""); err == nil && problem != "" {
		err = b.syntax().Misuse(problem)
	}
	if err != nil {
		return err
	}
	var first *api.JobRecord
	query := &api.JobQuery{Jobs: jobs, Environment: b.environment, Script: b.script, Details: true, History: true}
	err = streamJobs(query, func() { first = nil }, func(record *api.JobRecord) { first = cmp.Or(first, record) })
	switch {
	case err != nil:
		return err
	case first.GetJob() == nil:
		return unknownJob(jobs[0])
	case b.environment:
		for variable := range strings.FieldsFuncSeq(string(first.Environment), func(r rune) bool { return r == 0 }) {
			c.Line(variable)
		}
	case first.Job.Spec.GetCommand() != "":
		_, _ = c.Out.WriteString(first.Job.Spec.Command + "\n")
	default:
		_, _ = c.Out.Write(first.Script) // as it is, so that it can be submitted again
	}
	return nil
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
	if b.filter.JobGroup != "" {
		message += " in job group " + b.filter.JobGroup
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
