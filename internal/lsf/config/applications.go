package config

import (
	"fmt"
	"slices"
	"strings"
)

var applicationSettings = scope{title: "lsb.applications", settings: slices.Concat([]setting{
	{names: "NAME", note: "the only setting that a profile needs"},
	{names: "DESCRIPTION", note: "shown by bapp -l", read: func(r reading) { r.application.Description = r.value }},
	{names: "ESTIMATED_RUNTIME", formerly: "RUNTIME", note: "how long its jobs are expected to run, as bsub -We", read: readEstimate},
	{names: "RERUNNABLE", note: "its jobs run again if their host fails; unset, the queue decides",
		read: func(r reading) { r.application.Rerunnable = new(r.on()) }},
	{names: "JOB_CWD", note: "the directory of a job without -cwd", read: func(r reading) { r.application.Cwd = r.value }},
	{names: "ENV_VARS", note: `variables for its jobs: "A='1',B='2'"`, read: readVariables},
	{names: "SUSPEND_CONTROL", note: "the signal or command that suspends a job", read: func(r reading) { r.rules.Suspend = r.control(r.value) }},
	{names: "RESUME_CONTROL", note: "the one that resumes it", read: func(r reading) { r.rules.Resume = r.control(r.value) }},
	{names: "TERMINATE_CONTROL", note: "the one that ends it", read: func(r reading) { r.rules.Terminate = r.control(r.value) }},
}, ruleSettings, []setting{
	{status: Unsupported, note: "only the value in lsb.params counts", names: "ABS_RUNLIMIT JOB_PREPROC_TIMEOUT JOB_POSTPROC_TIMEOUT"},
	{status: Unsupported, note: "only the values in lsb.queues and lsb.params count", names: "MAX_JOB_PREEMPT"},
	{status: Unsupported, note: "has no effect", names: `BIND_JOB CHKPNT_* DJOB_* JOB_CWD_TTL JOB_INCLUDE_POSTPROC MEMLIMIT_TYPE
		NICE PERSISTENT_HOST_ORDER PRIORITY RESIZABLE_JOBS RESIZE_NOTIFY_CMD RTASK_GONE_ACTION WATCHDOG`},
})}

func (l *loader) loadApplications() {
	l.readDefinitions(definitions{
		file: "lsb.applications", section: "Application", key: "NAME", noun: "profile", settings: &applicationSettings,
		add: func(name string) { l.Applications = append(l.Applications, &Application{Name: name}) },
		find: func(name string) (target, bool) {
			if application, found := l.Application(name); found {
				return target{rules: &application.Rules, application: application}, true
			}
			return target{}, false
		},
	})
	chosen := l.defaultApplication
	if _, found := l.Application(chosen.value); found {
		l.Params.DefaultApplication = chosen.value
	} else if chosen.value != "" {
		l.warn(chosen.place, fmt.Sprintf("%s names %s, which is not a profile", chosen.name, chosen.value))
	}
}

func readEstimate(r reading) {
	estimate, err := r.runTime(r.value)
	r.reject(err)
	r.application.Estimate = estimate
}

// readVariables reads NAME='value' pairs, parted by commas. A value with no comma needs no quotes.
func readVariables(r reading) {
	for rest := r.value; rest != ""; {
		name, after, assigns := strings.Cut(rest, "=")
		value, after, closed := cutValue(strings.TrimSpace(after))
		if name = strings.TrimSpace(name); !assigns || !closed || !isVariableName(name) {
			r.unreadable(r.entry, `"NAME='value',NAME='value'..."`)
			return
		}
		r.application.Variables, rest = append(r.application.Variables, name+"="+value), strings.TrimSpace(after)
	}
}

// cutValue takes a value and the comma after it from the start of a list.
func cutValue(list string) (value, rest string, closed bool) {
	if list == "" || (list[0] != '\'' && list[0] != '"') {
		value, rest, _ = strings.Cut(list, ",")
		return strings.TrimSpace(value), rest, true
	}
	value, rest, closed = strings.Cut(list[1:], list[:1])
	stray, rest, _ := strings.Cut(rest, ",")
	return value, rest, closed && strings.TrimSpace(stray) == ""
}

func isVariableName(text string) bool {
	return isName(text) && !strings.ContainsAny(text, ".-") && (text[0] < '0' || text[0] > '9')
}
