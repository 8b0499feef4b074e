package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"
)

func consumer(user, queue string, groups ...string) Consumer {
	return Consumer{Person: Person{user, groups}, Queue: queue, Project: "default"}
}

func showCounters(counters []Counter) string {
	var shown []string
	for _, c := range counters {
		shown = append(shown, strings.Join(strings.Fields(fmt.Sprintln(c.Name, c.User, c.Queue, c.Project, c.Application, c.LicenseProject)), ":"))
	}
	return strings.Join(shown, " ")
}

func TestQueueSlotLimits(t *testing.T) {
	c, _ := mustLoad(t, texts{"lsb.queues": queueText("long") +
		queueText("short", "QJOB_LIMIT = 9", "UJOB_LIMIT = 0", "HJOB_LIMIT = 2", "PJOB_LIMIT = 0.5")})
	var got []string
	for _, counter := range c.CountersOf(consumer("ann", "short")) {
		got = append(got, fmt.Sprintf("%d %s %q %d %g %t %t", counter.Source, counter.Place, counter.User, counter.Slots,
			counter.SlotsPerProcessor, counter.PerHost, counter.Narrow))
	}
	equal(t, "counters", got, []string{
		`1 lsb.queues:6 "" 9 0 false false`, `2 lsb.queues:7 "ann" 0 0 false true`,
		`3 lsb.queues:8 "" 2 0 true false`, `4 lsb.queues:9 "" -1 0.5 true false`,
	})
	equal(t, "another queue", c.CountersOf(consumer("ann", "long")), nil)
}

func TestSlotsOfEachUserOnAHost(t *testing.T) {
	c, _ := mustLoad(t, texts{"lsb.hosts": block("Host", "HOST_NAME MXJ JL/U", "default 8 2", "node[1-2] 8 -", "gpu1 8 1")})
	equal(t, "counters", showCounters(c.CountersOf(consumer("ann", "short"))), "JL/U:ann JL/U:ann")
	equal(t, "hosts", [][]bool{c.Limits[0].Hosts, c.Limits[1].Hosts},
		[][]bool{{true, false, false, true, false, true}, {false, false, false, false, true, false}})
	c, report := mustLoad(t, texts{"lsb.hosts": block("Host", "HOST_NAME MXJ JL/U", "default 8 -", "Fast 8 3")})
	equal(t, "hosts that are or may be Fast", c.Limits[0].Hosts, []bool{true, true, true, true, false, true})
	expectFinding(t, report.Warnings, "lsb.hosts:4", "leaves to detection")
}

var ruledUsers = site["lsb.users"] + block("UserGroup", "GROUP_NAME GROUP_MEMBER", "lab (bob cy)", "firm (lab)") +
	block("User", "USER_NAME MAX_JOBS JL/P MAX_PEND_JOBS", "default 1 - 5", "lab@ 2 - -", "cy - - -", "eng 3 - 6", "firm 4 1 -", "staff 5 - -")

func TestUserLimits(t *testing.T) {
	c, _ := mustLoad(t, texts{"lsb.users": ruledUsers})
	for want, who := range map[string]Consumer{
		"default:ann":            consumer("ann", "short"),
		"lab@:bob eng firm firm": consumer("bob", "short"),
		"firm firm":              consumer("cy", "short"),
		"default:dee eng staff":  consumer("dee", "short", "staff", "wheel"),
	} {
		equal(t, who.Name, showCounters(c.CountersOf(who)), want)
	}
	eng, _ := c.UserRule("eng")
	equal(t, "a group's source", eng.Limits[0].Source, GroupLimit)
	equal(t, "bob's own row", c.OwnRule(Person{Name: "bob"}).Name, "lab@")
}

func TestOneGroupsLimits(t *testing.T) {
	c, _ := mustLoad(t, texts{
		"lsb.users": ruledUsers, "lsb.params": block("Parameters", "ENFORCE_ONE_UG_LIMITS = Y"),
		"lsb.resources": block("Limit", "NAME USERS JOBS", "e (eng) 1", "b (bob) 1"),
	})
	for group, want := range map[string]string{"": "e b lab@:bob eng firm firm", "eng": "e b default:bob eng", "lab": "b lab@:bob firm firm"} {
		who := consumer("bob", "short")
		who.UserGroup = group
		equal(t, "-G "+group, showCounters(c.CountersOf(who)), want)
	}
}

func TestPendingLimits(t *testing.T) {
	c, _ := mustLoad(t, texts{"lsb.users": ruledUsers, "lsb.params": block("Parameters", "MAX_PEND_SLOTS = 90", "SUB_TRY_INTERVAL = 50ms")})
	var got []string
	for _, p := range c.PendingCountersOf(consumer("dee", "short", "wheel")) {
		got = append(got, fmt.Sprintf("%s:%s %d %d", p.Owner, p.User, p.Jobs, p.Slots))
	}
	equal(t, "counters", got, []string{"default:dee 5 -1", "eng: 6 -1", ": -1 90"})
	equal(t, "interval", c.SubmitRetryInterval, 50*time.Millisecond)
}

var limitSections = block("Limit", "NAME = each", "PER_USER = all ~ann", "QUEUES = short", "HOSTS = nodes", "SLOTS = 4", "MEM = 2GB",
	"RESOURCE = [licence, 3] [scratch,1.5]") +
	block("Limit", "USERS PER_QUEUE PER_HOST SLOTS_PER_PROCESSOR TMP JOBS", "(ops) (all) (all) 2 50% -", "- (all ~short) - - - 0") +
	block("Limit", "NAME = kinds", "PER_PROJECT APPS PER_LIC_PROJECT SWP", "(p q) (app) (all) 7")

func TestLimitSections(t *testing.T) {
	c, report := mustLoad(t, texts{"lsb.resources": limitSections, "lsb.applications": block("Application", "NAME = app")})
	equal(t, "warnings", report.Warnings, nil)
	for want, who := range map[string]Consumer{
		"each:bob":                      consumer("bob", "short"),
		"NONAME000:short":               consumer("ann", "short"),
		"NONAME000:long NONAME001:long": consumer("cy", "long", "wheel"),
		"each:bob kinds:p:l":            {Person: Person{Name: "bob"}, Queue: "short", Project: "p", Application: "app", LicenseProject: "l"},
		"each:cy":                       {Person: Person{Name: "cy"}, Queue: "short", Project: "p", Application: "app"},
	} {
		equal(t, fmt.Sprint(who), showCounters(c.CountersOf(who)), want)
	}
	var got []string
	for _, l := range c.Limits {
		text := fmt.Sprint(l.Place, " ", l.Hosts, l.PerHost, l.Slots, l.Jobs, l.SlotsPerProcessor)
		for _, r := range l.Resources {
			text += fmt.Sprint(" ", r.Resource.Name, r.Quota)
		}
		got = append(got, text)
	}
	equal(t, "amounts", got, []string{
		"lsb.resources:2 [false true true true false false] false 4 -1 0 mem{2048 false} licence{3 false} scratch{1.5 false}",
		"lsb.resources:12 [] true -1 -1 2 tmp{50 true}", "lsb.resources:13 [] false -1 0 0", "lsb.resources:18 [] false -1 -1 0 swp{7 false}",
	})
}

func TestAmountsPerHostWithoutPerHost(t *testing.T) {
	c, report := mustLoad(t, texts{"lsb.resources": block("Limit", "NAME = l", "SLOTS = 9", "MEM = 50%")})
	expectFinding(t, report.Warnings, "lsb.resources:2", "no PER_HOST")
	perHost, whole := c.Limits[0], c.Limits[1]
	equal(t, "limits", fmt.Sprint(perHost.PerHost, perHost.Slots, len(perHost.Resources), whole.PerHost, whole.Slots, len(whole.Resources)), "true -1 1 false 9 0")
}

func TestIndexFindsEveryLimit(t *testing.T) {
	names := []string{"ann", "bob", "cy", "wheel", "wheel/", "ops", "eng", "all", "~ann", "~ops", "~wheel"}
	lsftest.Check(t, func(t *rapid.T) {
		rows := []string{"USERS SLOTS"}
		for range 5 {
			rows = append(rows, "("+strings.Join(rapid.SliceOfN(rapid.SampledFrom(names), 1, 3).Draw(t, "users"), " ")+") 1")
		}
		c, _ := Load(site.with(texts{"lsb.resources": block("Limit", rows...)}), mondayNoon)
		who := consumer(rapid.SampledFrom(names[:4]).Draw(t, "user"), "short", rapid.SliceOfN(rapid.SampledFrom(names[:4]), 0, 2).Draw(t, "groups")...)
		var want []Counter
		for _, limit := range c.Limits {
			if limit.Users.list.Includes(who.Person) {
				want = append(want, Counter{Limit: limit})
			}
		}
		if got := c.CountersOf(who); !slices.Equal(got, want) {
			t.Fatal(showCounters(got), showCounters(want))
		}
	})
}

func TestManyNamedUsersAreNotAllTried(t *testing.T) {
	users, limits, shares := []string{"USER_NAME MAX_JOBS"}, []string{"USERS JOBS"}, ""
	for i := range 3000 {
		row := fmt.Sprintf("u%d 5", i)
		users, limits, shares = append(users, row), append(limits, row), shares+"["+row+"]"
	}
	c, _ := mustLoad(t, texts{
		"lsb.users": block("User", users...), "lsb.resources": block("Limit", limits...),
		"lsb.queues": queueText("short", "FAIRSHARE = USER_SHARES["+shares+"]"),
	})
	p := Person{Name: "u77"}
	equal(t, "tried", []int{len(c.limits.candidates(p)), len(c.userRules.listed.candidates(p)), len(c.ShareTrees[0].top.holders.candidates(p))}, []int{1, 1, 1})
}
