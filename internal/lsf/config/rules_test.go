package config

import (
	"slices"
	"strings"
	"testing"
	"time"

	"basalt/internal/lsf"
)

func profileText(lines ...string) string {
	return block("Application", append([]string{"NAME = app"}, lines...)...)
}

func loadProfile(t *testing.T, lines ...string) *Application {
	t.Helper()
	c, _ := mustLoad(t, texts{"lsb.applications": profileText(lines...)})
	return c.Applications[0]
}

var everyRule = []string{
	"RUNLIMIT = 10", "CPULIMIT = 1:00/Fast", "MEMLIMIT = 1gb", "SWAPLIMIT = 2", "STACKLIMIT = 3", "DATALIMIT = 4",
	"FILELIMIT = 5m", "CORELIMIT = 0", "PROCESSLIMIT = 6", "THREADLIMIT = 7", "PROCLIMIT = 2 8", "PRE_EXEC = check >> log",
	`POST_EXEC = tidy | grep -v "a # b"`, "JOB_STARTER = wrap %USRCMD", "REQUEUE_EXIT_VALUES = all ~1", "MAX_JOB_REQUEUE = 9",
	"LOCAL_MAX_PREEXEC_RETRY = 2", "MAX_PREEXEC_RETRY = 5", "LOCAL_MAX_PREEXEC_RETRY_ACTION = Exit",
	"JOB_WARNING_ACTION = urg", "JOB_ACTION_WARNING_TIME = 2",
}

func TestQueuesAndProfilesShareRules(t *testing.T) {
	want := Rules{
		RunLimit:    Range[lsf.RunTime]{Max: lsf.RunTime{Duration: 10 * time.Minute}},
		CPULimit:    Range[lsf.RunTime]{Max: lsf.RunTime{Duration: time.Hour, HostSpec: "Fast"}},
		MemoryLimit: Range[lsf.Bytes]{Max: lsf.GB}, SwapLimit: Range[lsf.Bytes]{Max: 2 * lsf.MB},
		StackLimit: Range[lsf.Bytes]{Max: 3 * lsf.MB}, DataLimit: Range[lsf.Bytes]{Max: 4 * lsf.KB},
		FileLimit: Range[lsf.Bytes]{Max: 5 * lsf.MB}, CoreLimit: new(lsf.Bytes),
		ProcessLimit: Range[int]{Max: 6}, ThreadLimit: Range[int]{Max: 7}, Tasks: TaskLimit{2, 2, 8},
		PreExec: "check >> log", PostExec: `tidy | grep -v "a # b"`, Starter: "wrap %USRCMD",
		RequeueCodes: "all ~1", MaxRequeues: 9, MaxPreExecTries: 2, ExitAfterPreExecTries: true,
		WarningSignal: 23, WarningTime: 2 * time.Minute,
	}
	equal(t, "queue", loadQueue(t, everyRule...).Rules, want)
	equal(t, "profile", loadProfile(t, everyRule...).Rules, want)
	equal(t, "empty profile", loadProfile(t).Rules, Rules{})
	equal(t, "queue's default", loadQueue(t, "PROCESSLIMIT = 2 4").ProcessLimit, Range[int]{2, 4})
	equal(t, "profile's default", loadProfile(t, "PROCESSLIMIT = 2 4").ProcessLimit, Range[int]{Max: 4})
}

func TestJobControls(t *testing.T) {
	const command = `[ -f x ] && echo "]" ']' \]`
	want := []JobControl{{Signal: 20}, {Command: command}, {Signal: 9}}
	q := loadQueue(t, "JOB_CONTROLS = terminate [ 9 ] SUSPEND[SIGTSTP]RESUME["+command+"]")
	equal(t, "queue", []JobControl{q.Suspend, q.Resume, q.Terminate}, want)
	p := loadProfile(t, "SUSPEND_CONTROL = tstp", "RESUME_CONTROL = "+command, "TERMINATE_CONTROL = SIGKILL")
	equal(t, "profile", []JobControl{p.Suspend, p.Resume, p.Terminate}, want)
}

func TestProfile(t *testing.T) {
	p := loadProfile(t, "DESCRIPTION = Größe", "RUNTIME = 5", "RERUNNABLE = n", "JOB_CWD = /w/%J",
		`ENV_VARS = "A='1,2', B = two ,C='',D='x=$y'"`)
	equal(t, "profile", p, &Application{
		Name: "app", Description: "Größe", Estimate: lsf.RunTime{Duration: 5 * time.Minute}, Rerunnable: new(false),
		Cwd: "/w/%J", Variables: []string{"A=1,2", "B=two", "C=", "D=x=$y"},
	})
}

func TestARestrictionClosesOnlyItsProfile(t *testing.T) {
	c, report := mustLoad(t, texts{"lsb.applications": profileText("CONTAINER = docker[image(x)]")})
	equal(t, "profile", c.Applications[0].ClosedBecause, "CONTAINER at lsb.applications:3 is not supported yet")
	equal(t, "queue", c.Queues[0].ClosedBecause, "")
	expectFinding(t, report.Warnings, "lsb.applications:3", "profile app is closed")
}

func TestBacklogsNeedSeveralClusters(t *testing.T) {
	for _, line := range []string{"IMPT_TASKBKLG = 100", "IMPT_SLOTBKLG = " + unboundedBacklog} {
		c, report := mustLoad(t, texts{"lsb.queues": queueText("short", line)})
		equal(t, line+" closes", c.Queues[0].ClosedBecause, "")
		equal(t, line, slices.ContainsFunc(report.Settings, func(use SettingUse) bool {
			return strings.HasPrefix(line, use.Name) && use.Status == Unsupported && strings.Contains(use.Note, "several clusters")
		}), true)
	}
}

func TestSettingsListValuesInEffect(t *testing.T) {
	c, _ := mustLoad(t, texts{
		"lsf.conf": "lsf_unit_for_limits=g\nSITE_OWN=1\nLSB_MAILTO=a\nLSB_MAILTO=b",
		"lsb.params": block("Parameters", "RESOURCE_RESERVE_PER_SLOT = yes", "MAX_PREEXEC_RETRY = 4", "DEFAULT_QUEUE = gone long",
			"CLEAN_PERIOD =", "#if time(1-2)", "HISTORY_DAYS = 1", "#endif"),
	})
	for file, wanted := range map[string][]Pair{
		"lsf.conf": {{"LSF_UNIT_FOR_LIMITS", "GB"}, {"SITE_OWN", "1"}, {"LSB_MAILTO", "b"}, {"LSB_MOD_ALL_JOBS", "N"}},
		"lsb.params": {
			{"RESOURCE_RESERVE_PER_TASK", "Y"}, {"LOCAL_MAX_PREEXEC_RETRY", "4"}, {"DEFAULT_QUEUE", "long"},
			{"CLEAN_PERIOD", "3600"}, {"HISTORY_DAYS", "365"}, {"MAX_JOB_ARRAY_SIZE", "1000000"},
		},
	} {
		pairs := c.Settings(file)
		equal(t, "sorted", slices.IsSortedFunc(pairs, func(a, b Pair) int { return strings.Compare(a.Name, b.Name) }), true)
		for _, pair := range wanted {
			equal(t, pair.Name, slices.Contains(pairs, pair), true)
		}
	}
}
