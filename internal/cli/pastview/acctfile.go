package pastview

import (
	"strconv"
	"strings"

	"basalt/api"
	"basalt/internal/lsf/acct"
)

// FromRecord is the row of a line of lsb.acct, as far as bacct shows it.
func FromRecord(r *acct.Record) *Row {
	spec := &api.JobSpec{
		Name: r.Name, SubmitDir: underHome(r.SubmitDir), Stdin: r.Input,
		Stdout: &api.OutputFile{Path: r.Output}, Stderr: &api.OutputFile{Path: r.Error},
		LicenseProject: r.LicenseProject, Description: r.Description, MailTo: r.MailTo, Reservation: r.Reservation,
	}
	if r.Cwd != r.SubmitDir {
		spec.Cwd = r.Cwd
	}
	if open := strings.LastIndexByte(r.Name, '['); r.Index != 0 && open >= 0 {
		spec.Name = r.Name[:open]
	}
	job := &api.Job{
		Id: uint64(r.Job), User: r.User, FromHost: r.FromHost, SubmitTime: r.SubmitTime * 1000, Spec: spec,
		Queue: r.Queue, Project: r.Project, Application: r.Application, JobGroup: r.JobGroup, ServiceClass: r.ServiceClass,
	}
	return &Row{
		JobRecord: &api.JobRecord{Job: job, Command: r.Command}, Element: ending(r), Index: r.Index, Forward: r.Forward,
		CPUSeconds: max(r.UserSeconds, 0) + max(r.SystemSeconds, 0),
	}
}

func underHome(dir string) string {
	if strings.HasPrefix(dir, "/") || strings.HasPrefix(dir, "$HOME") {
		return dir
	}
	return strings.TrimSuffix("$HOME/"+dir, "/")
}

func ending(r *acct.Record) *api.ElementRecord {
	element := &api.ElementRecord{State: api.JobState_EXIT, Outcome: &api.Outcome{
		FinishTime: r.FinishTime * 1000,
		Usage:      &api.Usage{MaxMemoryBytes: r.MaxMemoryKB << 10, MaxSwapBytes: r.MaxSwapKB << 10},
	}}
	if r.Status&acct.Done != 0 {
		element.State = api.JobState_DONE
	}
	if reason := api.TermReason(r.Reason); strings.HasPrefix(reason.String(), "TERM_") {
		element.Outcome.Reason = reason
	}
	if r.StartTime > 0 {
		element.Run = &api.Run{StartTime: r.StartTime * 1000, Shares: shares(r), EffectiveRequirement: r.EffectiveRequirement, ShareAccount: r.ShareAccount}
	}
	if r.RunSeconds != acct.Unavailable {
		element.SuspendedMillis = (element.RunSeconds() - r.RunSeconds) * 1000
	}
	return element
}

// maxShare bounds the count of "4*host", so that a damaged file cannot ask for an endless line.
const maxShare = 1 << 16

func shares(r *acct.Record) (shares []*api.Share) {
	places := map[string]*api.Share{}
	find := func(item string) (*api.Share, uint32) {
		digits, host, _ := strings.Cut(item, "*")
		count, err := strconv.ParseUint(digits, 10, 32)
		if err != nil || host == "" {
			count, host = 1, item
		}
		if places[host] == nil {
			places[host] = &api.Share{Host: host}
			shares = append(shares, places[host])
		}
		return places[host], uint32(min(count, maxShare))
	}
	for _, item := range r.TaskHosts {
		share, count := find(item)
		if share.Tasks += count; len(r.SlotHosts) == 0 {
			share.Slots += count
		}
	}
	for _, item := range r.SlotHosts {
		share, count := find(item)
		share.Slots += count
	}
	return shares
}
