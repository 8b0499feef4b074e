package sched

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// maxTasks bounds -n, well above the largest machine.
const maxTasks = 1 << 24

// queueRules checks a job against a queue, and fills in the queue's defaults.
type queueRules struct {
	state *cluster.State
	queue *config.Queue
	job   *api.Job
}

func (q queueRules) access(user config.Person) error {
	switch queue := q.queue; {
	case queue.ClosedBecause != "":
		return lsf.Refuse("Queue has been closed", fmt.Sprintf("Queue <%s> is closed: %s", queue.Name, queue.ClosedBecause))
	case !queue.Users.Includes(user):
		return lsf.Refuse("User cannot use the queue", fmt.Sprintf(
			"Queue <%s> is for: %s. \"bqueues -u %s\" lists yours.", queue.Name, strings.Join(queue.Users.Words(), " "), user.Name))
	case queue.Interactivity == config.InteractiveOnly:
		return lsf.Refuse("Queue only accepts interactive jobs")
	case q.job.Spec.Exclusive && !queue.Exclusive:
		return lsf.Refuse("Queue does not accept EXCLUSIVE jobs", fmt.Sprintf("Queue <%s> does not set EXCLUSIVE=Y.", queue.Name))
	}
	return nil
}

func (q queueRules) tasks() error {
	limit, spec := q.queue.Tasks, q.job.Spec
	least := cmp.Or(int(spec.MinTasks), limit.Default)
	most, ceiling := max(int(spec.MaxTasks), least), cmp.Or(limit.Max, maxTasks)
	what := "processors"
	if q.state.Config.Params.HPCAllocation {
		what = "tasks"
	}
	switch {
	case least > ceiling:
		return lsf.Refuse("Too many "+what+" requested",
			fmt.Sprintf("The job asks for %d tasks, and queue <%s> allows %d at most.", least, q.queue.Name, ceiling))
	case most < limit.Min:
		return lsf.Refuse("Too few "+what+" requested",
			fmt.Sprintf("The job asks for %d, and queue <%s> takes %d tasks at least.", most, q.queue.Name, limit.Min))
	}
	q.job.MinTasks, q.job.MaxTasks = uint32(max(least, limit.Min)), uint32(min(most, ceiling))
	return nil
}

func overLimit(limit, queue, asked, allowed string) error {
	return lsf.Refuse(limit+": Cannot exceed queue's hard limit(s)",
		fmt.Sprintf("The job asks for %s, and queue <%s> allows %s at most.", asked, queue, allowed))
}

func (q queueRules) runLimit() error {
	limits, spec := q.queue.RunLimit, q.job.Spec
	limit := cmp.Or(limits.Default, limits.Max)
	if seconds := spec.RunLimit.GetSeconds(); seconds > 0 {
		limit = lsf.RunTime{
			Duration: time.Duration(min(seconds, int64(lsf.MaxRunTime.Seconds()))) * time.Second,
			HostSpec: spec.RunLimit.HostSpec,
		}
	}
	for _, asked := range [...]string{spec.RunLimit.GetHostSpec(), spec.Estimate.GetHostSpec()} {
		if _, known := q.speedOf(asked); asked != "" && !known {
			return lsf.Refuse(asked+": Bad host specification", "After the / of a run time comes a host or a host model.")
		}
	}
	factor, maxFactor := q.cpuFactor(limit.HostSpec), q.cpuFactor(limits.Max.HostSpec)
	allowed := time.Duration(float64(limits.Max.Duration) * cmp.Or(maxFactor, 1) / cmp.Or(factor, 1)).Round(time.Second)
	if allowed > 0 && limit.Duration > allowed {
		return overLimit("RUNLIMIT", q.queue.Name, minutes(limit.Duration), minutes(allowed))
	}
	q.job.RunLimitSeconds, q.job.RunLimitCpuFactor = int64(limit.Duration.Seconds()), factor
	return nil
}

func minutes(d time.Duration) string {
	return fmt.Sprintf("%.10g minutes", math.Round(d.Minutes()*100)/100)
}

// cpuFactor is the speed of the host that a run time refers to, or zero for wall-clock time.
func (q queueRules) cpuFactor(hostSpec string) float64 {
	params := &q.state.Config.Params
	if params.AbsoluteRunLimit {
		return 0
	}
	factor, _ := q.speedOf(cmp.Or(hostSpec, q.queue.HostSpec, params.DefaultHostSpec, q.job.FromHost))
	return cmp.Or(factor, 1)
}

func (q queueRules) speedOf(hostOrModel string) (factor float64, known bool) {
	if host, found := q.state.HostNamed(hostOrModel); found {
		return host.Profile.CPUFactor, true
	}
	return q.state.Config.CPUFactor(hostOrModel)
}

func (q queueRules) memoryLimit() error {
	limits := q.queue.MemoryLimit
	limit := cmp.Or(limits.Default, limits.Max)
	if asked := q.job.Spec.MemoryLimit; asked.GetValue() > 0 {
		limit = lsf.Size{Value: asked.Value, Unit: lsf.Bytes(max(asked.UnitBytes, 0))}.AsLimit(q.state.Config.Params.LimitUnit)
	}
	if limits.Max > 0 && limit > limits.Max {
		return overLimit("MEMLIMIT", q.queue.Name, limit.String(), limits.Max.String())
	}
	q.job.MemoryLimitBytes = int64(limit)
	return nil
}

func (q queueRules) reservationCeiling() error {
	if q.queue.Requirement == nil {
		return nil
	}
	requirement, err := resreq.Parse(q.job.Spec.Requirements...)
	if err != nil {
		return err
	}
	return resreq.CheckCeiling(requirement, q.queue.Requirement, settingFor(q.state.Config, q.job))
}
