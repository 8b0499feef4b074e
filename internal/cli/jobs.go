package cli

import (
	"fmt"
	"math"
	"strconv"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/option"
	"basalt/internal/client"
	"basalt/internal/lsf"
)

// parseJobs reads operands such as 12 and "12[1-5:2]". ID 0 is no job: it stands for all that the filter matches.
func parseJobs(operands []string) (jobs []*api.JobRef, all bool, err error) {
	for _, operand := range operands {
		switch job, err := api.ParseJobRef(operand); {
		case err != nil:
			return nil, false, err
		case job.Id == 0:
			all = true
		default:
			jobs = append(jobs, job)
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
		option.Text("m", "host", &filter.Host, "Jobs on this host or host group, or in this cluster"),
		option.Text("g", "job_group", &filter.JobGroup, `Jobs in this job group and, unless it ends in "/", below it`),
		option.Text("app", "profile", &filter.Application, "Jobs of this application profile"),
		classOption(filter),
	}
}

func classOption(filter *api.JobFilter) option.Option {
	return option.Text("sla", "class", &filter.ServiceClass, "Jobs of this service class")
}

func startedStates() []api.JobState {
	return []api.JobState{api.JobState_RUN, api.JobState_USUSP, api.JobState_SSUSP}
}

// parseOneJob reads the operand of a command that takes one job, or some elements of one array.
func parseOneJob(syntax *option.Syntax, operands []string) ([]*api.JobRef, error) {
	jobs, _, err := parseJobs(operands)
	if err == nil && len(jobs) != 1 {
		err = syntax.Misuse("exactly one job ID must be specified")
	}
	return jobs, err
}

// parseBounded reads a whole number. What names it in the refusal.
func parseBounded(text, what string, least uint32) (uint32, error) {
	const most = math.MaxInt32
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil || uint32(n) < least || uint32(n) > most {
		return 0, lsf.Refuse(text+": Illegal "+what, fmt.Sprintf("It is a whole number from %d to %d.", least, most))
	}
	return uint32(n), nil
}

// streamJobs hands over each record as it arrives. After restarted is called, the records start over.
func streamJobs(query *api.JobQuery, restarted func(), receive func(*api.JobRecord)) error {
	cluster, err := client.FromEnvironment()
	if err != nil {
		return err
	}
	return cluster.Stream(&api.Request{Verb: &api.Request_Jobs{Jobs: query}}, restarted, func(part *api.Response) error {
		for _, record := range part.Jobs {
			receive(record)
		}
		return nil
	})
}

// unknownJob is the refusal for a job that was asked about and does not exist.
func unknownJob(job *api.JobRef) error { return lsf.Refuse(jobview.NotFound(jobview.RefText(job))) }
