package cli

import (
	"strconv"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

// parseJobs reads operands such as 12 and "12[1-5:2]". ID 0 is no job: it stands for all that the filter matches.
func parseJobs(operands []string) (jobs []*api.JobRef, all bool, err error) {
	for _, operand := range operands {
		digits, indices, listErr := lsf.CutIndexList(operand)
		id, idErr := strconv.ParseUint(digits, 10, 64)
		switch {
		case listErr != nil || idErr != nil || (id == 0 && len(indices) > 0):
			return nil, false, lsf.Refuse(operand+": Illegal job ID",
				`A job is a number, or elements of an array such as "12[3]" or "12[1-9:2,20]". Indices start at 1.`)
		case id == 0:
			all = true
		default:
			jobs = append(jobs, &api.JobRef{Id: id, Indices: api.FromIndexList(indices)})
		}
	}
	if all && len(jobs) > 0 {
		return nil, false, lsf.Refuse("0: Illegal job ID", "0 stands for every matching job, so it goes without other IDs.")
	}
	return jobs, all, nil
}

func userOption(filter *api.JobFilter) option.Option {
	return option.Text("u", "user", &filter.User, `Jobs of this user or user group, or of "all", instead of your own`)
}

func nameOption(filter *api.JobFilter) option.Option {
	return option.Text("J", "name", &filter.Name, "Jobs of this name, which may hold * and end in an index list")
}

func filterOptions(filter *api.JobFilter) []option.Option {
	return []option.Option{
		userOption(filter),
		nameOption(filter),
		option.Text("q", "queue", &filter.Queue, "Jobs in this queue"),
		option.Text("m", "host", &filter.Host, "Jobs on this host or host group"),
	}
}

func startedStates() []api.JobState {
	return []api.JobState{api.JobState_RUN, api.JobState_USUSP, api.JobState_SSUSP}
}

// The help that bkill, bstop, bresume and brequeue share.
const (
	controlOperands = `[0 | jobId | "jobId[index_list]"]...`
	controlAbout    = "\nWithout an ID, only the newest job that the options match is taken; ID 0 takes them all."
	// controlRefused is LSF's other ways to choose jobs, and its comment.
	controlRefused = "app g sla C stat"
)

// selectJobs completes a control with the jobs that the command line chose.
func selectJobs(syntax *option.Syntax, control *api.Control, operands []string) (err error) {
	filter := control.Filter
	if len(operands) == 0 && filter.User+filter.Name+filter.Queue+filter.Host == "" {
		return syntax.Misuse("a job ID, or an option that selects jobs, must be specified")
	}
	control.Jobs, control.AllMatching, err = parseJobs(operands)
	if len(control.Jobs) > 0 {
		control.Filter = &api.JobFilter{States: filter.States} // an ID overrides the other options
	}
	return err
}

// controlJobs carries out a control on the jobs that the command line chose.
func (c *console) controlJobs(syntax *option.Syntax, control *api.Control, operands []string) error {
	if err := selectJobs(syntax, control, operands); err != nil {
		return err
	}
	answer, err := ask(&api.Request{Verb: &api.Request_Control{Control: control}})
	if err != nil {
		return err
	}
	return c.reportControl(control.Action, answer.Controlled)
}

// reportControl fails if any job did, whatever became of the others.
func (c *console) reportControl(action api.Control_Action, results []*api.ControlResult) (err error) {
	participle := [...]string{
		api.Control_KILL: "terminated", api.Control_SIGNAL: "signaled", api.Control_STOP: "stopped",
		api.Control_RESUME: "resumed", api.Control_REQUEUE: "requeued",
	}[action]
	for _, result := range results {
		if job := "Job <" + jobview.RefText(result.Job) + ">"; result.Failure == "" {
			c.Line(job, " is being ", participle)
		} else {
			c.complain(job + ": " + result.Failure)
			err = failed
		}
	}
	return err
}
