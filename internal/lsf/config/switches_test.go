package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"

	_ "time/tzdata"
)

func newYork(t *testing.T) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// priorityBy is a queue whose priority is 9 while a condition holds, and otherwise 1.
func priorityBy(condition string) []File {
	return site.with(texts{"lsb.queues": queueText("short", "#if "+condition, "PRIORITY = 9", "#endif") + queueText("long", "PRIORITY = 0")})
}

func TestConditions(t *testing.T) {
	for condition, want := range map[string]bool{
		"time(12-13)": true, "time(11-12)": false, "time (18:30-12:01) # night": true, "time(1-2 11-13)": true,
		"time(5:18:30-1:8:30)": false, "time(1:8:30-5:18:30)": true,
		"!time(12-13)": false, "time(8-17) && !time(12-13)": false, "time(1-2)||TIME(12-13)": true,
		"time(12-13) || time(1-2) && time(3-4)": true, "(time(12-13) || time(1-2)) && time(3-4)": false, "!(!time(12-13))": true,
		"time(8-9 EDT)": true, "time(8-9 EST)": false, "time(17:30-17:31 ist)": true, "time(2:1:00-2:2:00 UTC+13)": true, "time(8:30-9 UTC-3:30)": true,
	} {
		c, report := Load(priorityBy(condition), mondayNoon)
		if c == nil || (c.Queues[0].Priority == 9) != want {
			t.Errorf("%s: want %t; errors %v", condition, want, report.Errors)
		}
	}
}

func TestBranches(t *testing.T) {
	files := site.with(texts{"lsb.params": block("Parameters",
		"#if time(8-17)", "#if time(12-13)", "DEFAULT_PROJECT = lunch", "#else", `#INCLUDE "work"`, "#endif",
		"#elif time(16-19)", "DEFAULT_PROJECT = evening", "#else # at night", "DEFAULT_PROJECT = night", "#endif",
		"#if you like, comment on it", "# else", "DEFAULT_QUEUE = short"), "work": "DEFAULT_PROJECT = work"})
	for hours, want := range map[time.Duration]string{0: "lunch", 4: "work", 5: "evening", 7: "night"} {
		c, report := Check(files, mondayNoon.Add(hours*time.Hour))
		equal(t, "warnings", report.Warnings, nil)
		equal(t, "project", c.Params.DefaultProject, want)
		listed := slices.DeleteFunc(report.Settings, func(use SettingUse) bool { return use.Name != "DEFAULT_PROJECT" || use.Status != Honoured })
		equal(t, "listed", len(listed), 4)
	}
}

func TestFaultsOfOtherTimesAreFoundNow(t *testing.T) {
	for _, test := range []policyFault{
		{"lsb.queues:4", queueText("a", "#if time(3:2:00-3:2:01)", "PRIORITY = high", "#endif"), "as on Wednesday at 02:00"},
		{"lsb.queues:1", "Begin Queue\n#if time(8-17)\nQUEUE_NAME = a\n#endif\nEnd Queue", "no QUEUE_NAME"},
		{"lsb.queues:1", "#if time(8-25)\n#endif", "not a time window"},
		{"lsb.queues:1", "#if time(8-9 MARS)\n#endif", "not a time zone"},
		{"lsb.queues:1", "#if time(8-9) & time(1-2)\n#endif", "expected && or ||"},
		{"lsb.queues:1", "#if (time(8-9)\n#endif", `expected ")"`},
		{"lsb.queues:1", "#if time(8-9) ||\n#endif", "expected time(WINDOW)"},
		{"lsb.queues:1", "#if time()\n#endif", "expected a time window"},
		{"lsb.queues:1", "#if " + strings.Repeat("!", 5000) + "time(1-2)\n#endif", "at most 4096"},
		{"lsb.queues:3", "#if time(8-9)\n#else\n#elif time(1-2)\n#endif", "follows the #else"},
	} {
		_, report := test.load()
		expectFinding(t, report.Errors, test.place, test.want)
	}
	_, report := policyFault{place: "lsb.queues:2", text: "#if time(8-17)\n#elif time(9-10)\n#endif"}.load()
	expectFinding(t, report.Warnings, "lsb.queues:2", "no time at which")
}

func TestAFaultThatOnlySummerBrings(t *testing.T) {
	files := site.with(texts{"lsb.queues": queueText("short", "#if time(8-9) && time(12-13 UTC)", "PRIORITY = high", "#endif")})
	_, report := Check(files, mondayNoon.In(newYork(t)))
	expectFinding(t, report.Errors, "lsb.queues:4", "whole number")
	_, report = Check(files, mondayNoon)
	equal(t, "errors in UTC", report.Errors, nil)
}

func TestCombinationsAreBounded(t *testing.T) {
	var text strings.Builder
	for minute := range maxCombinations {
		fmt.Fprintf(&text, "#if time(0-%d:%d)\n#endif\n", 1+minute/60, minute%60)
	}
	_, report := policyFault{place: "lsb.queues:1", text: text.String()}.load()
	expectFinding(t, report.Errors, "lsb.queues:1", "more than 256 ways")
}

func TestSwitchesFollowTheWallClock(t *testing.T) {
	const layout = "2006-01-02 15:04 MST"
	for _, test := range []struct{ condition, from, want string }{
		{"time(8-17)", "2027-03-13 12:00 EST", "17:00 EST, 08:00 EDT, 17:00 EDT"},
		{"time(2:30-4)", "2027-03-14 00:00 EST", "03:00 EDT, 04:00 EDT, 02:30 EDT"},
		{"time(1:15-1:45)", "2027-11-07 00:00 EDT", "01:15 EDT, 01:45 EDT, 01:15 EST"},
		{"time(8-17 EST)", "2027-03-13 12:00 EST", "17:00 EST, 09:00 EDT, 18:00 EDT"},
		{"time(8-17)", "2040-12-30 12:00 EST", "17:00 EST, 08:00 EST, 17:00 EST"},
	} {
		now, _ := time.ParseInLocation(layout, test.from, newYork(t))
		c, _ := Load(priorityBy(test.condition), now)
		var switches []string
		for len(switches) < 3 {
			_, next := c.HoldsAt(now)
			now = next.In(now.Location())
			if holds, _ := c.HoldsAt(now); !holds {
				c, _ = Load(priorityBy(test.condition), now)
				switches = append(switches, now.Format("15:04 MST"))
			}
		}
		equal(t, test.condition+" from "+test.from, strings.Join(switches, ", "), test.want)
	}
}

func TestGroupsOfOtherTimesAreKnown(t *testing.T) {
	changes := texts{"lsb.users": block("UserGroup", "GROUP_NAME GROUP_MEMBER", "#if time(1-2)", "eng (owls)", "ops (!)", "#endif")}
	c, _ := mustLoad(t, changes)
	equal(t, "Unix group", slices.Contains(c.UnixGroups(), "owls"), true)
	equal(t, "egroups", Egroups(site.with(changes)), []Egroup{{"-u", "ops"}})
}

// drawCondition returns a condition in whole hours, and what it means.
func drawCondition(t *rapid.T, depth int) (string, func(hour int) bool) {
	kind := rapid.IntRange(0, min(3, 3*depth)).Draw(t, "kind")
	if kind == 0 {
		from, length := rapid.IntRange(0, 23).Draw(t, "from"), rapid.IntRange(1, 23).Draw(t, "length")
		return fmt.Sprintf("time(%d-%d)", from, (from+length)%24), func(hour int) bool { return (hour+24-from)%24 < length }
	}
	left, a := drawCondition(t, depth-1)
	right, b := drawCondition(t, depth-1)
	switch kind {
	case 1:
		return "!" + left, func(hour int) bool { return !a(hour) }
	case 2:
		return "(" + left + " && " + right + ")", func(hour int) bool { return a(hour) && b(hour) }
	}
	return "(" + left + "||" + right + ")", func(hour int) bool { return a(hour) || b(hour) }
}

func TestConditionsHoldUntilTheirNextEdge(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		text, means := drawCondition(t, 3)
		condition, err := parseTimeCondition(text)
		now := mondayNoon.Add(time.Duration(rapid.IntRange(0, 1440).Draw(t, "minutes")) * time.Minute)
		holds, edge := condition.at(now)
		if err != nil || !edge.After(now) {
			t.Fatal(text, err, edge)
		}
		for ; now.Before(edge); now = now.Add(20 * time.Minute) {
			if means(now.Hour()) != holds {
				t.Fatal(text, now)
			}
		}
	})
}
