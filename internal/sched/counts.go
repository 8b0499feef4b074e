package sched

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// combined is a job's requirement merged with its profile's and a queue's.
func combined(c *config.Config, job *api.Job, queue *config.Queue) (*resreq.Plan, error) {
	requirement, err := requirementOf(c, job)
	if err != nil {
		return nil, err
	}
	return resreq.Combine(requirement, queue.Requirement, settingFor(c, job))
}

func countsTasks(first *resreq.Plan) bool {
	for plan := range first.Chain() {
		if plan.Tasks > 0 {
			return true
		}
	}
	return false
}

// impliedTasks is how many tasks an alternative has without -n.
func impliedTasks(plan *resreq.Plan, profile *config.Application, queue *config.Queue) int {
	if plan.Tasks > 0 && !plan.Open {
		return plan.Tasks
	}
	return max(plan.Tasks+1, cmp.Or(profile.Tasks.Default, queue.Tasks.Default))
}

func hasBraces(text string) bool { return strings.Contains(text, "{") }

// countedTasks is the range of tasks of a job without -n whose requirement counts them. A fault is left for compile.
func (q queueRules) countedTasks() (least, most int, counted bool) {
	spec := q.job.Spec
	// Nearly every job is spared a second reading of its strings.
	if spec.MinTasks > 0 || !slices.ContainsFunc(spec.Requirements, hasBraces) && !hasBraces(q.profile.RequirementText) && !hasBraces(q.queue.RequirementText) {
		return 0, 0, false
	}
	first, err := combined(q.state.Config, q.job, q.queue)
	if err != nil || !countsTasks(first) {
		return 0, 0, false
	}
	least = impliedTasks(first, q.profile, q.queue)
	for plan := range first.Chain() {
		tasks := impliedTasks(plan, q.profile, q.queue)
		least, most = min(least, tasks), max(most, tasks)
	}
	return least, most, true
}

// count narrows a demand's tasks to those of its alternative, for a job of which some alternative counts them.
func (d *demand) count(c *config.Config, job *api.Job) (err error) {
	if d.nodes > 0 || len(d.hostTasks) > 0 {
		return lsf.Refuse("A compound resource requirement cannot be used with -nnodes or -hostfile", "Each says how many tasks go where.")
	}
	d.minTasks, d.maxTasks, err = d.plan.TaskRange(d.minTasks, d.maxTasks)
	if profile, _ := ProfileOf(c, job); err == nil && job.Spec.MinTasks == 0 {
		d.minTasks = min(max(impliedTasks(d.plan, profile, d.queue), d.minTasks), d.maxTasks)
		d.maxTasks = d.minTasks
	}
	return err
}

// exclusiveUnits refuses a cu[excl] that the queue does not allow.
func (q queueRules) exclusiveUnits(options []option) error {
	for _, o := range options {
		if unitType := o.exclusiveUnitType(q.state.Config); unitType != "" && o.plan.Units.Level >= q.queue.ExclusiveUnitLevels {
			return lsf.Refuse("Queue does not accept EXCLUSIVE jobs",
				fmt.Sprintf("cu[excl] takes whole compute units, and queue <%s> does not set EXCLUSIVE=CU[%s].", q.queue.Name, unitType))
		}
	}
	return nil
}
