package bsub

import (
	"os"
	"syscall"

	"basalt/api"
	"basalt/internal/lsf"
)

// origin is what every job inherits from this process. It is worked out once, as a pack has many jobs.
type origin struct {
	dir   string
	umask uint32
	// environment is that of a batch job without -env, once there has been one.
	environment []byte
}

func newOrigin() (*origin, error) {
	dir, err := submissionDirectory()
	if err != nil {
		return nil, err
	}
	mask := syscall.Umask(0)
	syscall.Umask(mask)
	return &origin{dir: dir, umask: uint32(mask)}, nil
}

// submissionDirectory prefers $PWD, as an automounted path means the same on other hosts and its target may not.
func submissionDirectory() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", lsf.Refuse("Cannot get the current working directory", err.Error())
	}
	return dir, nil
}

func (o *origin) environmentOf(j *job) (environment []byte, err error) {
	if !j.Environment.IsDefault() {
		return j.Environment.Apply(os.Environ())
	}
	if o.environment == nil {
		o.environment, err = j.Environment.Apply(os.Environ())
	}
	return o.environment, err
}

// submission returns the job's wire form, with what it inherits from this process and the files that go with it.
func (in *invocation) submission(j *job, dryRun bool) (_ *api.Submission, err error) {
	if in.origin == nil {
		if in.origin, err = newOrigin(); err != nil {
			return nil, err
		}
	}
	spec, err := completeSpec(j.Request)
	if err != nil {
		return nil, err
	}
	spec.Command, spec.QueuesAreDefaults = j.command, j.defaultQueues && len(j.Queues) > 0
	spec.SubmitDir, spec.Umask = in.origin.dir, in.origin.umask
	submission := &api.Submission{Spec: spec, Script: []byte(j.script), DryRun: dryRun}
	if submission.Environment, err = in.origin.environmentOf(j); err != nil {
		return nil, err
	}
	return submission, spoolFiles(submission)
}
