package history

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/acct"
)

// finishRecord is an element's line of lsb.acct, but for its index.
func finishRecord(job *api.Job, element *api.ElementRecord, userID int64) *acct.Record {
	spec := cmp.Or(job.Spec, new(api.JobSpec))
	r := &acct.Record{
		Job: lsf.JobID(job.Id), User: job.User, UserID: userID, Options: options(job, spec),
		Name: spec.Name, Command: cmp.Or(spec.Command, api.HiddenScript),
		SubmitTime: seconds(job.SubmitTime), BeginTime: seconds(spec.BeginTime), TermTime: seconds(spec.TermTime),
		Queue: job.Queue, Project: job.Project, LicenseProject: spec.LicenseProject, Application: job.Application,
		JobGroup: job.JobGroup, Description: spec.Description, Reservation: api.ReservationOf(job, element.Run),
		ServiceClass: job.ServiceClass, ShareAccount: element.Run.GetShareAccount(),
		Requirement: strings.Join(spec.Requirements, " "), Dependency: spec.Dependency,
		PreExec: spec.PreExec, PostExec: spec.PostExec, LoginShell: spec.LoginShell, MailTo: spec.MailTo,
		RequeueCodes: spec.RequeueCodes, MinTasks: int64(job.MinTasks), MaxTasks: int64(job.MaxTasks),
		RunLimitSeconds: cmp.Or(job.RunLimitSeconds, acct.Unavailable),
		EstimateSeconds: cmp.Or(job.EstimateSeconds, acct.Unavailable),
		FromHost:        job.FromHost, AskedHosts: spec.Hosts, Cwd: cmp.Or(spec.Cwd, spec.SubmitDir), SubmitDir: spec.SubmitDir,
		OutputDir: spec.OutputDir, Input: spec.Stdin, Output: spec.Stdout.GetPath(), Error: spec.Stderr.GetPath(),
		Forward: acct.Forward{Job: acct.Unavailable},
		JobFile: fmt.Sprintf("%d.%d", seconds(job.SubmitTime), job.Id),
	}
	addEnd(r, element)
	return r
}

func addEnd(r *acct.Record, element *api.ElementRecord) {
	outcome, usage := element.Outcome, cmp.Or(element.Outcome.Usage, new(api.Usage))
	r.FinishTime, r.Reason, r.Status = seconds(outcome.FinishTime), int64(outcome.Reason), acct.Exit
	if element.State == api.JobState_DONE {
		r.Status = acct.Done
	}
	r.WaitStatus = cmp.Or(int64(outcome.GetExitCode())<<8, int64(outcome.Signal))
	r.UserSeconds, r.SystemSeconds = float64(usage.CpuMillis-usage.SystemMillis)/1000, float64(usage.SystemMillis)/1000
	r.MaxMemoryKB, r.AverageMemoryKB, r.MaxSwapKB = usage.MaxMemoryBytes>>10, usage.AverageMemoryBytes>>10, usage.MaxSwapBytes>>10
	r.MaxResidentKB, r.MinorFaults, r.MajorFaults, r.BlocksIn = r.MaxMemoryKB, usage.MinorFaults, usage.MajorFaults, usage.BlocksIn
	r.BlocksOut, r.VoluntarySwitches, r.InvoluntarySwitches = usage.BlocksOut, usage.VoluntarySwitches, usage.InvoluntarySwitches
	if run := element.Run; run != nil {
		r.StartTime, r.RunSeconds, r.HostFactor = seconds(run.StartTime), element.RunSeconds(), run.CpuFactor
		r.TaskHosts, r.SlotHosts, r.EffectiveRequirement = run.TaskHosts(false), run.SlotHosts(false), run.EffectiveRequirement
	}
}

func options(job *api.Job, spec *api.JobSpec) (options acct.Options) {
	for _, option := range [...]struct {
		bit acct.Options
		set bool
	}{
		{acct.HasName, spec.Name != ""}, {acct.HasQueue, true}, {acct.HasHosts, len(spec.Hosts) > 0},
		{acct.HasInput, spec.Stdin != ""}, {acct.HasOutput, spec.Stdout != nil}, {acct.HasError, spec.Stderr != nil},
		{acct.Exclusive, spec.Exclusive}, {acct.Rerunnable, job.Rerunnable}, {acct.HasDependency, spec.Dependency != ""},
		{acct.HasRequirement, len(spec.Requirements) > 0}, {acct.HasPreExec, spec.PreExec != ""},
		{acct.HasProject, job.Project != ""}, {acct.Interactive, spec.Interaction != nil},
	} {
		if option.set {
			options |= option.bit
		}
	}
	return options
}

func seconds(millis int64) int64 { return millis / 1000 }

// userIDs remembers users' numbers, which only lsb.acct has a use for.
type userIDs map[string]int64

// find asks a program, since a static binary cannot use the name service.
func (ids *userIDs) find(user string) int64 {
	if id, known := (*ids)[user]; known {
		return id
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	text, _ := exec.CommandContext(ctx, "id", "-u", "--", user).Output()
	id, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	if err != nil {
		id = acct.Unavailable
	}
	if *ids == nil {
		*ids = userIDs{}
	}
	(*ids)[user] = id
	return id
}
