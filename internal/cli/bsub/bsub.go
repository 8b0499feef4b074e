// Package bsub is the commands bsub, bmod and "basalt check", which read a job's options in the same way. bsub is
// started once for every job, so this package imports little and does nothing at start-up.
package bsub

import (
	"errors"
	"fmt"
	"io"
	"os"

	"basalt/api"
	"basalt/internal/cli/interactive"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/version"
	"basalt/internal/client"
	"basalt/internal/lsf"
	"basalt/internal/lsf/lsfconf"
	"basalt/internal/lsf/submit"
)

// failure is LSF's exit status for every refusal.
const failure = 255

// invocation is one run of any of the commands.
type invocation struct {
	stdin          *os.File
	stdout, stderr io.Writer
	// offline is "basalt check --offline", which needs no cluster and accepts options that Basalt does not honour.
	offline bool

	cluster   *client.Client
	noCluster error   // why cluster is nil
	origin    *origin // once it has been needed
	// warnings are printed last, since programs expect LSF's line first.
	warnings []string
}

func newInvocation(stdin *os.File, stdout, stderr io.Writer) *invocation {
	in := &invocation{stdin: stdin, stdout: stdout, stderr: stderr}
	in.cluster, in.noCluster = client.FromEnvironment()
	return in
}

// Main runs bsub and returns its exit status.
func Main(args []string) int { return newInvocation(os.Stdin, os.Stdout, os.Stderr).bsub(args) }

func (in *invocation) bsub(args []string) int {
	job, err := in.read(args)
	if err != nil {
		return in.refuse(err)
	}
	if in.describeSelf(job.Request, submitHelp) {
		return 0
	}
	_, dryRun := os.LookupEnv("BSUB_CHK_RESREQ")
	if job.Pack != "" {
		return in.submitPack(job.Pack, dryRun)
	}
	submission, accepted, err := in.send(job, dryRun)
	if err != nil {
		return in.refuse(err)
	}
	in.announce(job, accepted, dryRun)
	in.printErrors(in.warnings...)
	switch id := lsf.JobID(accepted.Id); {
	case dryRun:
	case job.Wait:
		return in.await(id)
	case job.Interaction != submit.Batch:
		return interactive.Run(in.cluster, id, submission.Spec, in.stderr)
	}
	return 0
}

// setting returns a parameter of lsf.conf, which the environment overrides.
func (in *invocation) setting(name string) string {
	if value := os.Getenv(name); value != "" || in.cluster == nil {
		return value
	}
	return in.cluster.Conf.Get(name)
}

func (in *invocation) enabled(name string) bool {
	on, _ := lsfconf.Switch(in.setting(name))
	return on
}

func (in *invocation) send(job *job, dryRun bool) (*api.Submission, *api.Accepted, error) {
	if in.noCluster != nil {
		return nil, nil, in.noCluster
	}
	submission, err := in.submission(job, dryRun)
	if err != nil {
		return nil, nil, err
	}
	if job.Interaction != submit.Batch {
		if err := interactive.Check(submission.Spec); err != nil {
			return nil, nil, err
		}
	}
	response, err := in.cluster.Insist(&api.Request{Verb: &api.Request_Submit{Submit: submission}})
	if err != nil {
		return nil, nil, job.locate(err)
	}
	if response.Accepted == nil {
		return nil, nil, errStrangeReply
	}
	in.warnings = append(in.warnings, response.Accepted.Warnings...)
	return submission, response.Accepted, nil
}

var errStrangeReply = errors.New("The cluster's reply is not an answer to the request")

func (in *invocation) announce(job *job, accepted *api.Accepted, dryRun bool) {
	if dryRun {
		fmt.Fprintln(in.stdout, "Resource requirement string is valid.")
		return
	}
	if _, quiet := os.LookupEnv("BSUB_QUIET"); quiet {
		return
	}
	stream, kind := in.stdout, "queue"
	if _, moved := os.LookupEnv("BSUB_STDERR"); moved {
		stream = in.stderr
	}
	if job.defaultQueues {
		kind = "default queue"
	}
	fmt.Fprintf(stream, "Job <%d> is submitted to %s <%s>.\n", accepted.Id, kind, accepted.Queue)
}

// await is -K. It returns the job's exit status.
func (in *invocation) await(id lsf.JobID) int {
	in.printErrors("<<Waiting for dispatch ...>>")
	showHost := in.enabled("LSB_SUBK_SHOW_EXEC_HOST")
	var last *api.Waited
	request := &api.Request{Verb: &api.Request_Wait{Wait: &api.Wait{Job: uint64(id)}}}
	err := in.cluster.Stream(request, func() {}, func(response *api.Response) error {
		last = response.Waited
		if host := last.GetStartedOn(); host != "" && showHost {
			in.printErrors("<<Starting on " + host + ">>")
			showHost = false
		}
		return nil
	})
	if err != nil {
		in.printRefusal(fmt.Sprintf("Job <%d>: ", id), err, "")
		return failure
	}
	in.printErrors("<<Job is finished>>")
	return int(last.GetExitStatus())
}

const notSubmitted = ". Job not submitted."

func (in *invocation) refuse(err error) int {
	in.printRefusal("", err, notSubmitted)
	in.printErrors(in.warnings...)
	return failure
}

// printRefusal puts LSF's sentence between lead and ending, and the details below it.
func (in *invocation) printRefusal(lead string, err error, ending string) {
	refusal := asRefusal(err)
	in.printErrors(lead + refusal.Message + ending)
	in.printErrors(refusal.Details...)
}

func asRefusal(err error) *lsf.Refusal {
	if refusal, ok := errors.AsType[*lsf.Refusal](err); ok {
		return refusal
	}
	return lsf.Refuse(err.Error())
}

func (in *invocation) printErrors(lines ...string) { layout.Complain(in.stderr, lines...) }

// describeSelf answers -h and -V, and reports whether there was either.
func (in *invocation) describeSelf(request *submit.Request, help func() string) bool {
	switch {
	case request.Help:
		fmt.Fprint(in.stderr, help())
	case request.Version:
		in.printErrors(version.Line())
	}
	return request.Help || request.Version
}
