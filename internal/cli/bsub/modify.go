package bsub

import (
	"fmt"
	"os"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
)

const notModified = ". Job not modified."

// Modify runs bmod and returns its exit status.
func Modify(args []string) int { return newInvocation(os.Stdin, os.Stdout, os.Stderr).bmod(args) }

func (in *invocation) bmod(args []string) int {
	change, operands, err := submit.ParseChange(args)
	if err == nil && in.describeSelf(change.Set, modifyHelp) {
		return 0
	}
	var results []*api.ControlResult
	if err == nil {
		results, err = in.modify(change, operands)
	}
	if err != nil {
		in.printRefusal("", err, notModified)
		return failure
	}
	return in.reportChanges(results)
}

func (in *invocation) modify(change *submit.Change, operands []string) ([]*api.ControlResult, error) {
	control, err := controlOf(change, operands)
	if err != nil {
		return nil, err
	}
	if in.noCluster != nil {
		return nil, in.noCluster
	}
	var results []*api.ControlResult
	request := &api.Request{Verb: &api.Request_Control{Control: control}}
	err = in.cluster.Stream(request, func() { results = nil }, func(response *api.Response) error {
		results = append(results, response.Controlled...)
		return nil
	})
	return results, err
}

func controlOf(change *submit.Change, operands []string) (*api.Control, error) {
	target, err := parseTarget(operands)
	if err != nil {
		return nil, err
	}
	if change.Empty {
		return nil, lsf.Refuse("No option is specified", `Say what to change, as in "bmod -W 2:00 12". "bmod -h" lists the options.`)
	}
	set, err := completeSpec(change.Set)
	if err != nil {
		return nil, err
	}
	set.Command = change.Command
	unset := specOf(change.Unset)
	unset.SpooledCommand = set.Command != ""
	if unset.HostFile != "" {
		unset.HostTasks = []*api.HostTasks{{Tasks: 1}}
	}
	return &api.Control{Action: api.Control_MODIFY, Jobs: []*api.JobRef{target}, Set: set, Unset: unset}, nil
}

func parseTarget(operands []string) (*api.JobRef, error) {
	const advice = `The last argument is one job, such as 12, or elements of an array, such as "12[3]" or "12[1-9:2]".`
	if len(operands) == 0 {
		return nil, lsf.Refuse("Job ID must be specified", advice)
	}
	if len(operands) > 1 {
		return nil, lsf.Refuse(operands[1]+": Unexpected argument", advice)
	}
	job, err := api.ParseJobRef(operands[0])
	if err == nil && job.Id == 0 {
		return nil, lsf.Refuse("0: Illegal job ID", advice)
	}
	return job, err
}

func (in *invocation) reportChanges(results []*api.ControlResult) (status int) {
	for _, result := range results {
		if job := jobview.RefText(result.Job); result.Failure == "" {
			fmt.Fprintf(in.stdout, "Parameters of job <%s> are being changed\n", job)
		} else {
			in.printErrors("Job <" + job + ">: " + result.Failure + notModified)
			status = failure
		}
		in.printErrors(result.Details...)
	}
	return status
}
