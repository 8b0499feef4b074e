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
		"SLOT_SHARE = 4", "STOP_COND = gone > 1", "HOST_PRE_EXEC = check >> log",
		"CONTAINER = docker[image(x)]", "RES_REQ = select[gone]", "RES_REQ = cu[type=rack]",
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
		{limit("PER_USER = all", "SLOTS = 4"), ""},
		{limit("PER_USER = all", "LICENSE = [a,4]"), "short long"},
		{limit("QUEUES = long gone", "FWD_SLOTS = 4"), "long"},
		{limit("PER_QUEUE FWD_SLOTS", "(all ~long) 4"), "short"},
		{limit("QUEUES SLOTS FWD_SLOTS", "(long) 4 -"), ""},
		{groups("ops (!)", "eng (all ~ops)"), "short"},
		{texts{"lsb.hosts": block("HostGroup", "GROUP_NAME GROUP_MEMBER", "nodes (!)")}, ""},
		{texts{"lsb.hosts": block("HostGroup", "GROUP_NAME GROUP_MEMBER", "a (!)", "b (a)", "nodes (all ~b)")}, "short"},
		{groups("ops (!)", "eng (ops bob)"), ""},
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

func TestInclude(t *testing.T) {
	c, _ := mustLoad(t, texts{
		"lsb.queues":  "#include the limits below\n" + queueText("short", "#INCLUDE “more/limits” # shared", "NICE = 3"),
		"more/limits": "PRIORITY = 7\nSLOT_SHARE = 2",
	})
	equal(t, "settings", [2]int{c.Queues[0].Priority, c.Queues[0].Nice}, [2]int{7, 3})
	equal(t, "closed", c.Queues[0].ClosedBecause, "SLOT_SHARE at more/limits:2 is not supported yet")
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
