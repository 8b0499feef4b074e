package config

import (
	"slices"
	"strings"
	"testing"
	"time"

	"basalt/internal/lsf"
)

func loadQueue(t *testing.T, lines ...string) *Queue {
	t.Helper()
	c, _ := mustLoad(t, texts{"lsb.queues": queueText("short", lines...)})
	return c.Queues[0]
}

func TestQueueSettings(t *testing.T) {
	q := loadQueue(t, `DESCRIPTION = One\`, "# dropped \\", "  two \\#3 # comment", "NICE = -5", "RUNLIMIT = 30 2:00/Fast",
		"MEMLIMIT = 2GB", "EXCLUSIVE = CU[rack]", "RERUNNABLE = yes", "INTERACTIVE = only", "DEFAULT_HOST_SPEC = node1")
	equal(t, "description", q.Description, "One two #3")
	equal(t, "nice", q.Nice, -5)
	equal(t, "run limit", q.RunLimit, Range[lsf.RunTime]{
		lsf.RunTime{Duration: 30 * time.Minute}, lsf.RunTime{Duration: 2 * time.Hour, HostSpec: "Fast"},
	})
	equal(t, "memory limit", q.MemoryLimit, Range[lsf.Bytes]{Max: 2 * lsf.GB})
	equal(t, "switches", q.Exclusive && q.Rerunnable, true)
	equal(t, "interactivity", q.Interactivity, InteractiveOnly)
	equal(t, "host spec", q.HostSpec, "node1")
	equal(t, "closed", q.ClosedBecause, "")
}

func TestTaskLimit(t *testing.T) {
	for text, want := range map[string]TaskLimit{
		"TASKLIMIT =":                  {1, 1, 0},
		"TASKLIMIT = 8":                {1, 1, 8},
		"PROCLIMIT = 2 8":              {2, 2, 8},
		"TASKLIMIT = 2 4 8":            {2, 4, 8},
		"TASKLIMIT = 4\nPROCLIMIT = 9": {1, 1, 4},
	} {
		equal(t, text, loadQueue(t, text).Tasks, want)
	}
}

func TestWhatClosesAQueue(t *testing.T) {
	for _, line := range []string{
		"UJOB_LIMIT = 4", "RUN_WINDOW = 5:19:00-1:8:30", "HOST_PRE_EXEC = check >> log",
		"CONTAINER = docker[image(x)]", "FAIRSHARE = USER_SHARES[[ann,1]]", "RES_REQ = select[gone]", "RES_REQ = cu[type=rack]",
	} {
		name, _, _ := strings.Cut(line, " ")
		if reason := loadQueue(t, line).ClosedBecause; !strings.HasPrefix(reason, name) || !strings.Contains(reason, "lsb.queues:3") {
			t.Errorf("%s: closed because %q", line, reason)
		}
	}
	for _, line := range []string{
		"r1m = 0.7/2.0", "FAIRSHARE = USER_SHARES[[ann,2] [ default , 1]]", "BACKFILL = Y", "PREEMPTION = PREEMPTIVE",
		"RC_HOSTS = all", "UJOB_LIMIT =", "#if time(8-17)\nPRIORITY = 9\n#endif",
	} {
		equal(t, line, loadQueue(t, line).ClosedBecause, "")
	}
}

func TestWhatOtherFilesClose(t *testing.T) {
	limit := func(lines ...string) texts { return texts{"lsb.resources": block("Limit", lines...)} }
	groups := func(lines ...string) texts {
		return texts{"lsb.users": block("UserGroup", "GROUP_NAME GROUP_MEMBER", strings.Join(lines, "\n"))}
	}
	for _, test := range []struct {
		changes texts
		closed  string
	}{
		{limit("PER_USER = all", "SLOTS = 4"), "short long"},
		{limit("QUEUES = long gone", "SLOTS = 4"), "long"},
		{limit("PER_QUEUE = all ~long", "SLOTS = 4"), "short"},
		{limit("NAME = l", "USERS QUEUES SLOTS", "(ann) (short) 4"), "short"},
		{limit("USERS QUEUES SLOTS", "(ann) - 4"), "short long"},
		{limit("#if time(8-17)", "QUEUES = long", "#endif", "SLOTS = 4"), "short long"},
		{limit("#if time(8-17)", "QUEUES = long", "SLOTS = 4", "#endif"), "long"},
		{limit("USERS QUEUES SLOTS"), ""},
		{texts{"lsb.users": block("User", "USER_NAME MAX_JOBS JL/P", "eng@ 4 -")}, "short long"},
		{texts{"lsb.users": block("User", "USER_NAME MAX_JOBS", "ann -")}, ""},
		{groups("ops (!)", "eng (all ~ops)"), "short"},
		{groups("#if time(8-17)", "eng (ann)", "#else", "eng (all)", "#endif"), "short"},
		{texts{"lsb.hosts": block("HostGroup", "GROUP_NAME GROUP_MEMBER", "nodes (!)")}, ""},
		{texts{"lsb.hosts": block("HostGroup", "GROUP_NAME GROUP_MEMBER", "a (!)", "b (a)", "nodes (all ~b)")}, "short"},
		{groups("ops (!)", "eng (ops bob)"), ""},
		{texts{"lsb.queues": "#if time(8-17)\n" + queueText("long", "USERS = ann") + "#else\n" + queueText("long") + "#endif"}, "long"},
	} {
		c, report := mustLoad(t, test.changes)
		var closed []string
		for _, queue := range c.Queues {
			if queue.ClosedBecause != "" {
				closed = append(closed, queue.Name)
				equal(t, "warned", slices.ContainsFunc(report.Warnings, func(f Finding) bool {
					return strings.HasSuffix(f.Text, queue.ClosedBecause)
				}), true)
			}
		}
		if strings.Join(closed, " ") != test.closed {
			t.Errorf("%v closes %v, want %q", test.changes, closed, test.closed)
		}
	}
}

func TestElseBranchApplies(t *testing.T) {
	c, report := mustLoad(t, texts{"lsb.params": block("Parameters",
		"#if time(8-17) && !time(12-13)", "DEFAULT_QUEUE = short", "#elif time(18-19)", "DEFAULT_QUEUE = short",
		"#else # at night", "DEFAULT_QUEUE = long", "#endif", "#if you like, comment on it", "# else")})
	equal(t, "default queues", c.Params.DefaultQueues, []string{"long"})
	equal(t, "warnings", len(report.Warnings), 1)
	expectFinding(t, report.Warnings, "lsb.params:2", "#if time()")
}

func TestInclude(t *testing.T) {
	c, _ := mustLoad(t, texts{
		"lsb.queues":  "#include the limits below\n" + queueText("short", "#INCLUDE “more/limits” # shared", "NICE = 3"),
		"more/limits": "PRIORITY = 7\nUJOB_LIMIT = 2",
	})
	equal(t, "settings", [2]int{c.Queues[0].Priority, c.Queues[0].Nice}, [2]int{7, 3})
	equal(t, "closed", c.Queues[0].ClosedBecause, "UJOB_LIMIT at more/limits:2 is not supported yet")
}

func TestUsers(t *testing.T) {
	people := []Person{{Name: "ann"}, {Name: "bob"}, {Name: "cy", Groups: []string{"wheel"}}, {Name: "wheel"}}
	for _, test := range []struct{ list, included, shown string }{
		{"all", "ann bob cy wheel", ""},
		{"ops", "ann cy wheel", "ops/"},
		{"eng@", "bob cy wheel", "eng/"},
		{"eng ann", "ann bob cy wheel", "eng/ ann"},
		{"wheel/", "cy", "wheel/"},
		{"~ops all", "bob", "~ops/ all"},
		{"all ~ann, ~bob", "cy wheel", "all ~ann ~bob"},
		{"~ann", "", "~ann"},
		{"gone", "", "gone"},
	} {
		users := loadQueue(t, "USERS = "+test.list).Users
		var included []string
		for _, person := range people {
			if users.Includes(person) {
				included = append(included, person.Name)
			}
		}
		equal(t, test.list, strings.Join(included, " "), test.included)
		equal(t, test.list+" shown", strings.Join(users.Words(), " "), test.shown)
	}
	c, _ := mustLoad(t, nil)
	group, found := c.UserGroup("eng")
	equal(t, "bob in eng", found && group.Includes(people[1]), true)
}
