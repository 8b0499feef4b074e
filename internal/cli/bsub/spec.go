package bsub

import (
	"fmt"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
)

// completeSpec is specOf with the files and the checks that have to wait until all the options are known.
func completeSpec(r *submit.Request) (spec *api.JobSpec, err error) {
	spec = specOf(r)
	if r.HostFile != "" {
		if spec.HostFile, spec.HostTasks, err = readHostFile(r.HostFile); err != nil {
			return nil, err
		}
	}
	switch {
	case r.CopyToTerminal && r.Interaction == submit.Batch:
		return nil, lsf.Refuse("Option -tty needs an interactive job", "Add -I, -Ip or -Is.")
	case r.Deadline == nil:
	case spec.TermTime <= time.Now().UnixMilli():
		return nil, lsf.Refuse("Bad time specification", fmt.Sprintf("-t: %s has passed.", dateWords(r.Deadline)))
	case spec.BeginTime >= spec.TermTime:
		return nil, lsf.Refuse("Start time is later than termination time",
			fmt.Sprintf("-b is %s, and -t is %s.", dateWords(r.Begin), dateWords(r.Deadline)))
	}
	return spec, nil
}

func specOf(r *submit.Request) *api.JobSpec {
	spec := &api.JobSpec{
		Name: r.Name, Array: api.FromIndexList(r.Array), ArrayLimit: r.ArrayLimit, Description: r.Description,
		Project: r.Project, LicenseProject: r.LicenseProject, JobGroup: r.JobGroup, UserGroup: r.UserGroup,
		ServiceClass: r.ServiceClass,

		Queues: r.Queues, Application: r.Application, MinTasks: r.MinTasks, MaxTasks: r.MaxTasks, Nodes: r.Nodes,
		Requirements: r.Requirements, Hosts: r.Hosts, HostFile: r.HostFile, Exclusive: r.Exclusive, Reservation: r.Reservation,

		Dependency: r.Dependency, KillIfOrphaned: r.KillIfOrphaned, Hold: r.Hold, Priority: r.Priority,
		BeginTime: fromDate(r.Begin), TermTime: fromDate(r.Deadline),
		PendingLimitSeconds: seconds(r.PendingLimit), EligiblePendingLimitSeconds: seconds(r.EligiblePendingLimit),

		Stdout: fromOutputFile(r.Stdout), Stderr: fromOutputFile(r.Stderr), Stdin: r.Stdin, SpooledInput: r.SpoolStdin,
		Cwd: r.Cwd, OutputDir: r.OutputDir, SpooledCommand: r.SpoolCommand, LoginShell: r.LoginShell,

		PreExec: r.PreExec, PostExec: r.PostExec, RequeueCodes: r.RequeueCodes, Rerunnable: r.Rerunnable,
		MailAtStart: r.MailAtStart, MailAtEnd: r.MailAtEnd, MailOnExit: r.MailOnExit, MailTo: r.MailTo,

		Interaction: fromInteraction(r.Interaction), CopyToTerminal: r.CopyToTerminal, ForwardX11: r.ForwardX11,
	}
	for _, transfer := range r.Transfers {
		spec.Transfers = append(spec.Transfers, &api.Transfer{Local: transfer.Local, Operator: transfer.Operator, Remote: transfer.Remote})
	}
	addLimits(spec, r)
	return spec
}

func addLimits(spec *api.JobSpec, r *submit.Request) {
	spec.RunLimit, spec.Estimate, spec.CpuLimit = fromRunTime(r.RunLimit), fromRunTime(r.Estimate), fromRunTime(r.CPULimit)
	if r.MemoryLimit.Value > 0 {
		spec.MemoryLimit, spec.MemoryLimitAtOnce = fromSize(&r.MemoryLimit), r.MemoryLimitAtOnce
	}
	spec.MemoryCeiling = fromSize(r.MemoryCeiling)
	spec.SwapLimit, spec.CoreLimit, spec.StackLimit = fromSize(r.SwapLimit), fromSize(r.CoreLimit), fromSize(r.StackLimit)
	spec.DataLimit, spec.FileLimit = fromSize(r.DataLimit), fromSize(r.FileLimit)
	spec.ProcessLimit, spec.ThreadLimit = r.ProcessLimit, r.ThreadLimit
	spec.WarningSignal, spec.WarningSeconds = int32(r.WarningSignal), seconds(r.WarningTime)
}

func seconds(d time.Duration) int64 { return int64(d / time.Second) }

// fromRunTime takes zero for "not given", as clients that round down to minutes send it.
func fromRunTime(t lsf.RunTime) *api.RunTime {
	if t.Duration == 0 {
		return nil
	}
	return &api.RunTime{Seconds: seconds(t.Duration), HostSpec: t.HostSpec}
}

func fromSize(size *lsf.Size) *api.Size {
	if size == nil {
		return nil
	}
	return &api.Size{Value: size.Value, UnitBytes: int64(size.Unit)}
}

func fromDate(date *submit.Date) int64 {
	if date == nil {
		return 0
	}
	return date.Next(time.Now()).UnixMilli()
}

func fromOutputFile(file submit.OutputFile) *api.OutputFile {
	if file.Path == "" {
		return nil
	}
	return &api.OutputFile{Path: file.Path, Overwrite: file.Overwrite}
}

func fromInteraction(mode submit.Interaction) *api.Interaction {
	if mode == submit.Batch {
		return nil
	}
	return &api.Interaction{Terminal: mode != submit.Pipes, ShellMode: mode == submit.ShellTerminal}
}
