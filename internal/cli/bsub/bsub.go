// Package bsub is the commands bsub and "basalt check", which read a submission in the same way. bsub is started once
// for every job, so this package imports little and does nothing at start-up.
package bsub

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"basalt/api"
	"basalt/internal/cli/version"
	"basalt/internal/client"
	"basalt/internal/lsf"
	"basalt/internal/lsf/lsfconf"
	"basalt/internal/lsf/submit"
)

// failure is LSF's exit status for every refusal.
const failure = 255

// invocation is one run of either command.
type invocation struct {
	stdin          *os.File
	stdout, stderr io.Writer
	// offline is "basalt check --offline", which needs no cluster and accepts options that Basalt does not honour.
	offline bool

	cluster   *client.Client
	noCluster error // why cluster is nil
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
	if in.describeSelf(job.Request) {
		return 0
	}
	_, dryRun := os.LookupEnv("BSUB_CHK_RESREQ")
	accepted, err := in.send(job, dryRun)
	if err != nil {
		return in.refuse(err)
	}
	if dryRun {
		fmt.Fprintln(in.stdout, "Resource requirement string is valid.")
	} else {
		in.announce(job, accepted)
	}
	in.printErrors(in.warnings...)
	if job.Wait && !dryRun {
		return in.await(lsf.JobID(accepted.Id))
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

func (in *invocation) send(job *job, dryRun bool) (*api.Accepted, error) {
	if in.noCluster != nil {
		return nil, in.noCluster
	}
	submission, err := job.submission()
	if err != nil {
		return nil, err
	}
	submission.DryRun = dryRun
	response, err := in.cluster.Call(&api.Request{Verb: &api.Request_Submit{Submit: submission}})
	if err != nil {
		return nil, job.locate(err)
	}
	if response.Accepted == nil {
		return nil, errors.New("The cluster's reply is not an answer to a submission")
	}
	in.warnings = append(in.warnings, response.Accepted.Warnings...)
	return response.Accepted, nil
}

func (in *invocation) announce(job *job, accepted *api.Accepted) {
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
		refusal := asRefusal(err)
		in.printErrors(fmt.Sprintf("Job <%d>: %s", id, refusal.Message))
		in.printErrors(refusal.Details...)
		return failure
	}
	in.printErrors("<<Job is finished>>")
	return int(last.GetExitStatus())
}

func (in *invocation) refuse(err error) int {
	refusal := asRefusal(err)
	in.printErrors(refusal.Message + ". Job not submitted.")
	in.printErrors(refusal.Details...)
	in.printErrors(in.warnings...)
	return failure
}

func asRefusal(err error) *lsf.Refusal {
	if refusal, ok := errors.AsType[*lsf.Refusal](err); ok {
		return refusal
	}
	return lsf.Refuse(err.Error())
}

func (in *invocation) printErrors(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(in.stderr, line)
	}
}

// describeSelf answers -h and -V, and reports whether there was either.
func (in *invocation) describeSelf(request *submit.Request) bool {
	switch {
	case request.Help:
		in.printUsage()
	case request.Version:
		in.printErrors(version.Line())
	}
	return request.Help || request.Version
}

func (in *invocation) printUsage() {
	in.printErrors("Usage: bsub [options] command [arguments]", "       bsub [options] script", "       bsub [options] < script", "")
	var refused []string
	for _, option := range submit.Options() {
		if option.Honoured() {
			fmt.Fprintf(in.stderr, "  %-36s %s\n", option.Usage(), option.Summary)
		} else {
			refused = append(refused, "-"+option.Name)
		}
	}
	in.printErrors("", "Not supported by this version of Basalt: "+strings.Join(refused, " "))
}
