package bsub

import (
	"strings"
	"time"

	"basalt/internal/cli/jsontext"
	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
)

func (f *findings) json(warnings []string) string {
	var o jsontext.Object
	o.Flag("ok", true)
	o.Text("name", f.Name)
	o.Text("command", f.command)
	o.Number("script_bytes", int64(len(f.script)))
	o.Text("queue", f.queue)
	o.Text("project", f.project)
	o.Number("min_tasks", int64(f.minTasks))
	o.Number("max_tasks", int64(f.maxTasks))
	o.Number("run_limit_seconds", int64(f.runLimit/time.Second))
	o.Number("estimate_seconds", int64(f.Estimate.Duration/time.Second))
	if !f.memoryUnitUnknown() {
		o.Number("memory_limit_bytes", int64(f.memoryLimit))
	}
	o.Text("requirement", f.requirement)
	o.Text("hosts", strings.Join(f.Hosts, " "))
	o.Flag("exclusive", f.Exclusive)
	o.Number("array_size", int64(f.Array.Len()))
	o.Number("array_limit", int64(f.ArrayLimit))
	o.Text("dependency", f.Dependency)
	o.Flag("hold", f.Hold)
	o.Flag("rerunnable", f.rerunnable)
	o.Text("cwd", f.Cwd)
	o.Text("stdin", f.Stdin)
	o.Text("stdout", f.Stdout.Path)
	o.Text("stderr", f.Stderr.Path)
	o.Flag("interactive", f.Interaction != submit.Batch)
	o.Number("nodes", int64(f.Nodes))
	o.Number("priority", int64(f.Priority))
	o.Number("cpu_limit_seconds", int64(f.CPULimit.Duration/time.Second))
	o.Text("reservation", f.Reservation)
	o.Text("application", f.Application)
	o.Text("job_group", f.JobGroup)
	o.Text("user_group", f.UserGroup)
	if f.online {
		o.Number("able_hosts", int64(f.ableHosts))
		o.Number("total_hosts", int64(f.totalHosts))
	}
	o.List("unsupported", f.unsupported)
	o.List("warnings", warnings)
	return o.String()
}

func refusalJSON(refusal *lsf.Refusal, warnings []string) string {
	var o jsontext.Object
	o.Flag("ok", false)
	o.Text("error", refusal.Message)
	o.List("details", refusal.Details)
	o.List("warnings", warnings)
	return o.String()
}
