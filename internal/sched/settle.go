package sched

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// maxGroupPath is LSF's limit.
const maxGroupPath = 512

func arrayIndices(c *config.Config, spec *api.JobSpec) (lsf.IndexList, error) {
	indices, err := api.ToIndexList(spec.Array)
	if n := len(indices); n > 0 && indices[n-1].End > c.Params.MaxArrayIndex {
		return nil, lsf.Refuse("Job array index too large",
			fmt.Sprintf("Index %d is above %d, this cluster's MAX_JOB_ARRAY_SIZE.", indices[n-1].End, c.Params.MaxArrayIndex))
	}
	return indices, err
}

func (a applicant) owner() config.Person {
	return config.Person{Name: a.job.User, Groups: a.job.UnixGroups}
}

// settle checks and fills in what does not depend on the queue.
func (a applicant) settle() (err error) {
	job, spec, params := a.job, a.job.Spec, &a.state.Config.Params
	// A default applies when the option is left out or reset, and not again at each bmod.
	choose := func(value *string, before, asked, fallback string) {
		if a.old == nil || before != asked {
			*value = cmp.Or(asked, fallback)
		}
	}
	old := a.old.GetSpec()
	choose(&job.Project, old.GetProject(), spec.Project, params.DefaultProject)
	choose(&job.Application, old.GetApplication(), spec.Application, params.DefaultApplication)
	choose(&job.JobGroup, old.GetJobGroup(), spec.JobGroup, params.DefaultJobGroup)
	if job.JobGroup, err = GroupPath(job.JobGroup); err != nil {
		return err
	}
	// A bare number keeps its meaning if LSF_UNIT_FOR_LIMITS changes.
	for _, size := range [...]*api.Size{spec.MemoryLimit, spec.MemoryCeiling, spec.SwapLimit, spec.CoreLimit, spec.StackLimit} {
		if size != nil && size.UnitBytes == 0 {
			size.UnitBytes = int64(params.LimitUnit)
		}
	}
	if _, err := lsf.ParseRequeueCodes(spec.RequeueCodes); err != nil {
		return lsf.Refuse("Bad argument for option -Q", err.Error())
	}
	switch {
	case slices.Equal(spec.Hosts, []string{"others"}):
		return lsf.Refuse("others"+config.BadHostName,
			`"others" is the hosts that -m does not name, so it cannot stand alone.`)
	case spec.RequeueCodes != "" && spec.Interaction != nil:
		return lsf.Refuse("Interactive job cannot be rerunnable", "-Q would run it again.")
	case spec.TermTime != 0 && spec.BeginTime > spec.TermTime:
		return lsf.Refuse("Start time is later than termination time")
	}
	for _, listed := range spec.HostTasks {
		if _, found := a.state.Config.Host(listed.Host); !found || listed.Tasks == 0 {
			return lsf.Refuse(listed.Host+config.BadHostName,
				"A host file lists hosts of the cluster, each with one task or more.")
		}
	}
	return cmp.Or(a.priority(), a.userGroup(), a.entitlement())
}

// GroupPath checks a job group's name, and drops a slash at its end. The root is "".
func GroupPath(text string) (string, error) {
	path := strings.TrimSuffix(text, "/")
	odd := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '*' }
	if path != "" && (path[0] != '/' || len(path) > maxGroupPath || strings.Contains(path+"/", "//") || strings.ContainsFunc(path, odd)) {
		return "", lsf.Refuse("Bad job group name",
			fmt.Sprintf("%.80q is not a path such as /a/b, of up to %d bytes and without blanks or *.", text, maxGroupPath))
	}
	return path, nil
}

func (a applicant) priority() error {
	asked, most := a.job.Spec.Priority, uint32(a.state.Config.Params.MaxUserPriority)
	switch {
	case asked == a.old.GetSpec().GetPriority():
	case asked > 0 && most == 0:
		return lsf.Refuse("Job priority control undefined", "-sp needs MAX_USER_PRIORITY in lsb.params.")
	case asked > most && !a.privileged:
		return lsf.Refuse("Bad user priority", fmt.Sprintf("The job asks for %d, and MAX_USER_PRIORITY allows 1 to %d.", asked, most))
	}
	a.job.Priority = cmp.Or(asked, most/2)
	return nil
}

func (a applicant) userGroup() error {
	asked := a.job.Spec.UserGroup
	name := cmp.Or(asked, a.state.Config.Params.DefaultUserGroup)
	switch group, found := a.state.Config.UserGroup(name); {
	case found && group.Includes(a.owner()) || asked != "" && slices.Contains(a.job.UnixGroups, asked):
		a.job.UserGroup = name
	case asked == "":
		a.job.UserGroup = ""
	case found:
		return lsf.Refuse("User not in the specified user group", fmt.Sprintf("Group %s has: %s.", name, strings.Join(group.Words(), " ")))
	default:
		return lsf.Refuse(name+": Bad user group name", `It is neither in lsb.users, which "bugroup" lists, nor a Unix group of yours.`)
	}
	return nil
}
