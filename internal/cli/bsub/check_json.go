package bsub

import (
	"strconv"
	"strings"
	"time"

	"basalt/internal/cli/jsontext"
	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
)

func (f *findings) json(warnings []string) string {
	var o jsonObject
	o.flag("ok", true)
	o.text("name", f.Name)
	o.text("command", f.command)
	o.number("script_bytes", int64(len(f.script)))
	o.text("queue", f.queue)
	o.text("project", f.project)
	o.number("min_tasks", int64(f.minTasks))
	o.number("max_tasks", int64(f.maxTasks))
	o.number("run_limit_seconds", int64(f.runLimit/time.Second))
	o.number("estimate_seconds", int64(f.Estimate.Duration/time.Second))
	if !f.memoryUnitUnknown() {
		o.number("memory_limit_bytes", int64(f.memoryLimit))
	}
	o.text("requirement", f.requirement)
	o.text("hosts", strings.Join(f.Hosts, " "))
	o.flag("exclusive", f.Exclusive)
	o.number("array_size", int64(f.Array.Len()))
	o.number("array_limit", int64(f.ArrayLimit))
	o.text("dependency", f.Dependency)
	o.flag("hold", f.Hold)
	o.flag("rerunnable", f.rerunnable)
	o.text("cwd", f.Cwd)
	o.text("stdin", f.Stdin)
	o.text("stdout", f.Stdout.Path)
	o.text("stderr", f.Stderr.Path)
	o.flag("interactive", f.Interaction != submit.Batch)
	o.number("nodes", int64(f.Nodes))
	o.number("priority", int64(f.Priority))
	o.number("cpu_limit_seconds", int64(f.CPULimit.Duration/time.Second))
	o.text("application", f.Application)
	o.text("job_group", f.JobGroup)
	o.text("user_group", f.UserGroup)
	if f.online {
		o.number("able_hosts", int64(f.ableHosts))
		o.number("total_hosts", int64(f.totalHosts))
	}
	o.list("unsupported", f.unsupported)
	o.list("warnings", warnings)
	return o.String()
}

func refusalJSON(refusal *lsf.Refusal, warnings []string) string {
	var o jsonObject
	o.flag("ok", false)
	o.text("error", refusal.Message)
	o.list("details", refusal.Details)
	o.list("warnings", warnings)
	return o.String()
}

// jsonObject is an object's members, in the order added.
type jsonObject []string

func (o *jsonObject) add(key, value string)       { *o = append(*o, jsonString(key)+":"+value) }
func (o *jsonObject) text(key, value string)      { o.add(key, jsonString(value)) }
func (o *jsonObject) number(key string, n int64)  { o.add(key, strconv.FormatInt(n, 10)) }
func (o *jsonObject) flag(key string, value bool) { o.add(key, strconv.FormatBool(value)) }

func (o *jsonObject) list(key string, values []string) {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = jsonString(value)
	}
	o.add(key, "["+strings.Join(items, ",")+"]")
}

func (o *jsonObject) String() string { return "{" + strings.Join(*o, ",") + "}" }

func jsonString(text string) string { return string(jsontext.AppendString(nil, text)) }
