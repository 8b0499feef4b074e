package cli

import (
	"time"

	"basalt/api"
	"basalt/internal/cli/option"
)

type bparams struct{ all, long bool }

func (b *bparams) syntax() *option.Syntax {
	return &option.Syntax{
		Command: "bparams",
		About:   "Shows the default queues, or all the settings of lsb.params that the cluster has loaded.",
		Options: []option.Option{
			option.Switch("a", &b.all, "Every setting, as NAME = value"),
			option.Switch("l", &b.long, "Every setting, the usual ones with their meaning"),
		},
		Refused:  "json",
		Examples: []string{"bparams -a | grep MAX_JOB_ARRAY_SIZE"},
	}
}

func (b *bparams) run(c *console, _ []string) error {
	answer, err := askAbout(api.SiteRequest_PARAMETERS)
	switch {
	case err != nil:
		return err
	case b.all:
		c.printSettings("lsb.params configuration", answer.Settings)
	case b.long:
		for _, setting := range answer.Settings {
			if meaning := parameterMeaning(setting.Name); meaning != "" {
				c.Line(meaning, ":")
			}
			c.Line("    ", setting.Name, " = ", setting.Value)
			c.Line()
		}
	default:
		c.printIfSet("Default Queues", settingValue(answer.Settings, "DEFAULT_QUEUE"))
		c.printIfSet("Default Host Specification", settingValue(answer.Settings, "DEFAULT_HOST_SPEC"))
		// Whatever the file says, nothing waits for a timer.
		c.Line("MBD_SLEEP_TIME used for calculations:  0 seconds")
		c.Line("Job Checking Interval:  0 seconds")
		c.Line("Job Accepting Interval:  0 seconds")
	}
	return nil
}

func settingValue(list []*api.SettingRecord, name string) string {
	for _, setting := range list {
		if setting.Name == name {
			return setting.Value
		}
	}
	return ""
}

// printSettings writes a heading and then nothing but settings, for programs drop one line and split the others.
func (c *console) printSettings(title string, list []*api.SettingRecord) {
	c.Line(title, " at ", time.Now().Format(time.ANSIC))
	for _, setting := range list {
		_ = c.Out.WriteByte('\t')
		c.Line(setting.Name, " = ", setting.Value)
	}
}

func parameterMeaning(name string) string {
	return map[string]string{
		"ABS_RUNLIMIT":              "Whether run limits are wall-clock time, whatever the host's speed",
		"CLEAN_PERIOD":              "Seconds for which bjobs lists a finished job",
		"DEFAULT_APPLICATION":       "The application profile of a job that names none",
		"DEFAULT_HOST_SPEC":         "The host or model whose speed time limits refer to",
		"DEFAULT_JOBGROUP":          "The job group of a job that names none",
		"DEFAULT_PROJECT":           "The project of a job that names none",
		"DEFAULT_QUEUE":             "The queues tried for a job that names none",
		"JOB_DEP_LAST_SUB":          "Whether a name in a dependency means only the newest job of that name",
		"JOB_TERMINATE_INTERVAL":    "Seconds between the signals that end a job",
		"MAX_JOB_ARRAY_SIZE":        "The largest index of a job array",
		"MAX_PEND_JOBS":             "The most jobs that may be pending",
		"MAX_PEND_SLOTS":            "The most slots that pending jobs may ask for",
		"SUB_TRY_INTERVAL":          "Seconds before bsub tries again at a limit on pending jobs",
		"CPU_TIME_FACTOR":           "The weight of an hour of CPU time in fair share",
		"RUN_TIME_FACTOR":           "The weight of an hour of run time in fair share",
		"RUN_JOB_FACTOR":            "The weight of a slot in use in fair share",
		"HIST_HOURS":                "Hours after which use counts a tenth in fair share",
		"JOB_RUNLIMIT_RATIO":        "The most that a run limit may be, as a multiple of the estimate",
		"MAX_USER_PRIORITY":         "The highest priority that bsub -sp takes",
		"RESOURCE_RESERVE_PER_TASK": "Whether rusage[] is reserved for each task",
	}[name]
}
