package cli

import (
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

// The help that the commands which control jobs share.
const (
	oneJobOperand   = `jobId | "jobId[index_list]"`
	controlOperands = "[0 | " + oneJobOperand + "]..."
	controlAbout    = "\nWithout an ID, only the newest job that the options match is taken; ID 0 takes them all."
)

// jobChoice is the options that bkill, bstop and bresume share.
type jobChoice struct {
	filter        api.JobFilter
	stat, comment string
}

func (j *jobChoice) options() []option.Option {
	return append(filterOptions(&j.filter),
		option.Text("stat", "state", &j.stat, "Every matching job that is in this state: run, pend or susp"),
		option.Text("C", "reason", &j.comment, "Say why. bjobs -l and bhist -l show it"))
}

// complete puts the options into a control.
func (j *jobChoice) complete(control *api.Control) error {
	control.Filter, control.Comment, control.AllMatching = &j.filter, j.comment, j.stat != ""
	switch strings.ToLower(j.stat) {
	case "":
	case "run":
		j.filter.States = []api.JobState{api.JobState_RUN}
	case "pend":
		j.filter.States = []api.JobState{api.JobState_PEND, api.JobState_PSUSP}
	case "susp":
		j.filter.States = []api.JobState{api.JobState_SSUSP, api.JobState_USUSP}
	default:
		return lsf.Refuse(j.stat+": Bad argument for option -stat", "It is run, pend or susp.")
	}
	return nil
}

func (j *jobChoice) carryOut(c *console, syntax *option.Syntax, control *api.Control, operands []string) error {
	if err := j.complete(control); err != nil {
		return err
	}
	return c.controlJobs(syntax, control, operands)
}

// selectJobs completes a control with the jobs that the command line chose.
func selectJobs(syntax *option.Syntax, control *api.Control, operands []string) error {
	filter := control.Filter
	filtered := filter.User+filter.Name+filter.Queue+filter.Host+filter.JobGroup+filter.Application+filter.ServiceClass != ""
	if len(operands) == 0 && !filtered && !control.AllMatching {
		return syntax.Misuse("a job ID, or an option that selects jobs, must be specified")
	}
	jobs, all, err := parseJobs(operands)
	control.Jobs, control.AllMatching = jobs, len(jobs) == 0 && (all || control.AllMatching)
	if len(jobs) > 0 {
		control.Filter = new(api.JobFilter) // an ID overrides the other options
		if control.Action == api.Control_REQUEUE {
			control.Filter.States = filter.States
		}
	}
	return err
}

// controlJobs carries out a control on the jobs that the command line chose.
func (c *console) controlJobs(syntax *option.Syntax, control *api.Control, operands []string) error {
	if err := selectJobs(syntax, control, operands); err != nil {
		return err
	}
	return c.sendControl(control)
}

// controlOneJob carries out a control on the job, or the elements of one array, that the operands name.
func (c *console) controlOneJob(syntax *option.Syntax, control *api.Control, operands []string) (err error) {
	if control.Jobs, err = parseOneJob(syntax, operands); err != nil {
		return err
	}
	return c.sendControl(control)
}

func (c *console) sendControl(control *api.Control) error {
	answer, err := ask(&api.Request{Verb: &api.Request_Control{Control: control}})
	if err != nil {
		return err
	}
	return c.reportControl(control, answer.Controlled)
}

// reportControl fails if any job did, whatever became of the others.
func (c *console) reportControl(control *api.Control, results []*api.ControlResult) (err error) {
	for _, result := range results {
		job := "Job <" + jobview.RefText(result.Job) + ">"
		if result.Failure != "" {
			c.complain(job + ": " + result.Failure)
			err = failed
		} else if control.Action != api.Control_POST {
			c.Line(job, " ", controlSuccess(control, result))
		}
		if len(result.Details) > 0 {
			c.complain(result.Details...)
		}
	}
	return err
}

func controlSuccess(control *api.Control, result *api.ControlResult) string {
	switch control.Action {
	case api.Control_SWITCH:
		return "is switched to queue <" + control.Set.Queues[0] + ">"
	case api.Control_TOP, api.Control_BOTTOM:
		return fmt.Sprintf("has been moved to position %d from %s.", result.Position, strings.ToLower(control.Action.String()))
	default:
		return "is being " + [...]string{
			api.Control_KILL: "terminated", api.Control_SIGNAL: "signaled", api.Control_STOP: "stopped",
			api.Control_RESUME: "resumed", api.Control_REQUEUE: "requeued", api.Control_RUN: "forced to run.",
		}[control.Action]
	}
}
