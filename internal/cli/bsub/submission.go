package bsub

import (
	"os"
	"syscall"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
)

// submission returns the job's wire form, with what it inherits from this process.
func (j *job) submission() (*api.Submission, error) {
	environment, err := j.Environment.Apply(os.Environ())
	if err != nil {
		return nil, err
	}
	spec := j.spec()
	if spec.SubmitDir, err = submissionDirectory(); err != nil {
		return nil, err
	}
	mask := syscall.Umask(0)
	syscall.Umask(mask)
	spec.Umask = uint32(mask)
	return &api.Submission{Spec: spec, Script: []byte(j.script), Environment: environment}, nil
}

// submissionDirectory prefers $PWD, as an automounted path means the same on other hosts and its target may not.
func submissionDirectory() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", lsf.Refuse("Cannot get the current working directory", err.Error())
	}
	return dir, nil
}

func (j *job) spec() *api.JobSpec {
	spec := &api.JobSpec{
		Command:           j.command,
		Name:              j.Name,
		Array:             api.FromIndexList(j.Array),
		ArrayLimit:        j.ArrayLimit,
		Queues:            j.Queues,
		QueuesAreDefaults: j.defaultQueues && len(j.Queues) > 0,
		MinTasks:          j.MinTasks,
		MaxTasks:          j.MaxTasks,
		Requirements:      j.Requirements,
		Hosts:             j.Hosts,
		Exclusive:         j.Exclusive,
		RunLimit:          fromRunTime(j.RunLimit),
		Estimate:          fromRunTime(j.Estimate),
		MemoryLimitAtOnce: j.MemoryLimitAtOnce,
		Dependency:        j.Dependency,
		KillIfOrphaned:    j.KillIfOrphaned,
		Hold:              j.Hold,
		Stdout:            fromOutputFile(j.Stdout),
		Stderr:            fromOutputFile(j.Stderr),
		Stdin:             j.Stdin,
		Cwd:               j.Cwd,
		Project:           j.Project,
		Rerunnable:        j.Rerunnable,
	}
	if limit := j.MemoryLimit; limit.Value > 0 {
		spec.MemoryLimit = &api.Size{Value: limit.Value, UnitBytes: int64(limit.Unit)}
	}
	if j.Begin != nil {
		spec.BeginTime = j.Begin.Next(time.Now()).UnixMilli()
	}
	return spec
}

// fromRunTime takes zero for "not given", as clients that round down to minutes send it.
func fromRunTime(t lsf.RunTime) *api.RunTime {
	if t.Duration == 0 {
		return nil
	}
	return &api.RunTime{Seconds: int64(t.Duration / time.Second), HostSpec: t.HostSpec}
}

func fromOutputFile(file submit.OutputFile) *api.OutputFile {
	if file.Path == "" {
		return nil
	}
	return &api.OutputFile{Path: file.Path, Overwrite: file.Overwrite}
}
