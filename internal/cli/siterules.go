package cli

import (
	"cmp"
	"strings"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

func defaultLimits(rules *api.RulesRecord) layout.Limits {
	limits := rules.GetDefaults()
	return timeLimits(limits).Resources(limits.GetProcess(), lsf.Bytes(limits.GetMemoryBytes()))
}

func maximumLimits(rules *api.RulesRecord) layout.Limits {
	limits := rules.GetMaxima()
	return timeLimits(limits).
		Tasks(rules.GetMinTasks(), rules.GetDefaultTasks(), rules.GetMaxTasks()).
		Resources(limits.GetProcess(), lsf.Bytes(limits.GetMemoryBytes()))
}

func timeLimits(limits *api.LimitsRecord) layout.Limits {
	return layout.Limits{}.Time("CPULIMIT", limits.GetProcess().GetCpuSeconds(), "").Time("RUNLIMIT", limits.GetRunSeconds(), "")
}

// printDescription is the line under the name of a queue or profile.
func (c *console) printDescription(indent, description string, isDefault bool, kind string) {
	description = cmp.Or(strings.ReplaceAll(description, "\n", " "), "No description provided.")
	if isDefault {
		description += "  This is the default " + kind + "."
	}
	c.Line(indent, "-- ", description)
}

// printIfSet writes a parameter of a queue or profile, if it has a value.
func (c *console) printIfSet(name, value string) {
	if value != "" {
		c.Line(name, ":  ", value)
	}
}

// printRules writes the rules other than limits.
func (c *console) printRules(rules *api.RulesRecord) {
	c.printIfSet("PRE_EXEC", rules.GetPreExec())
	c.printIfSet("POST_EXEC", rules.GetPostExec())
	c.printIfSet("REQUEUE_EXIT_VALUES", rules.GetRequeueCodes())
	c.printIfSet("MAX_JOB_REQUEUE", tallyOrNone(rules.GetMaxRequeues()))
	c.printIfSet("LOCAL_MAX_PREEXEC_RETRY", tallyOrNone(rules.GetMaxPreExecTries()))
	if rules.GetExitAfterPreExecTries() {
		c.printIfSet("LOCAL_MAX_PREEXEC_RETRY_ACTION", "EXIT")
	}
	c.printIfSet("RES_REQ", rules.GetRequirement())
	c.printIfSet("JOB_STARTER", rules.GetStarter())
	c.printIfSet("JOB_WARNING_ACTION", rules.GetWarningSignal())
	c.printIfSet("JOB_ACTION_WARNING_TIME", minutesOrNone(rules.GetWarningSeconds()))
	c.printIfSet("SUSPEND_CONTROL", rules.GetSuspend())
	c.printIfSet("RESUME_CONTROL", rules.GetResume())
	c.printIfSet("TERMINATE_CONTROL", rules.GetTerminate())
}

func minutesOrNone(seconds int64) string {
	if seconds == 0 {
		return ""
	}
	return layout.Minutes(seconds)
}

// adminComment is the line that shows what an administrator said with -C, or is empty.
func adminComment(restriction *api.Restriction) string {
	if comment := restriction.GetBy().GetComment(); comment != "" {
		return `ADMIN ACTION COMMENT: "` + comment + `"`
	}
	return ""
}
