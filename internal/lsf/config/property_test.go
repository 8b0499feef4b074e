package config

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"
)

// ruled has every setting that queues and profiles share, less one that a later line would override.
var ruled = texts{
	"lsb.queues":       site["lsb.queues"] + queueText("ruled", "JOB_CONTROLS = SUSPEND[SIGTSTP] RESUME[go on]", sharedRules),
	"lsb.applications": profileText(`ENV_VARS = "A='1',B='2'"`, "TERMINATE_CONTROL = SIGKILL", sharedRules),
}

var sharedRules = strings.Replace(strings.Join(everyRule, "\n"), "\nMAX_PREEXEC_RETRY = 5", "", 1)

func TestSavedFormsGiveTheCleanResult(t *testing.T) {
	clean, _ := mustLoad(t, ruled)
	habits := []*strings.Replacer{
		strings.NewReplacer(" ", "\t"),
		strings.NewReplacer(" ", " \u00a0"),
		strings.NewReplacer("\n", "  \n\t"),
		strings.NewReplacer("\n", " # größer, 日本語, \"it's\"\n"),
		strings.NewReplacer("\n", "\n\n#\xe9\n"),
		strings.NewReplacer(" = ", "="),
		strings.NewReplacer(" = ", " = \\\n  "),
		strings.NewReplacer(`"`, "”", "'", "’"),
		strings.NewReplacer("Begin", "BEGIN", "End Queue", "end queue", "PRIORITY", "Priority", "HOSTNAME", "hostname"),
		strings.NewReplacer("Application", "application", "SUSPEND[SIGTSTP", "Suspend[sigtstp", "gb", "Gb", "LIMIT =", "limit =", "all", "ALL"),
	}
	lsftest.Check(t, func(t *rapid.T) {
		saved := texts{}
		for _, file := range site.with(ruled) {
			text := rapid.SampledFrom(habits).Draw(t, "habit").Replace(file.Text)
			text = strings.TrimSuffix(text, rapid.SampledFrom([]string{"", "\n"}).Draw(t, "dropped"))
			text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end"))
			saved[file.Name] = rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark") + text
		}
		c, report := Check(saved.with(nil), mondayNoon)
		if c == nil || len(report.Warnings) > 0 {
			t.Fatal(report.Errors, report.Warnings)
		}
		if got, want := describe(c), describe(clean); got != want {
			t.Fatalf("got %s\nwant %s", got, want)
		}
	})
}

// describe gives what a user could see of a configuration, with runs of blanks made one.
func describe(c *Config) string {
	text := fmt.Sprintln(c.Cluster, c.Params, c.Masters, c.Types, c.Models, c.Administrators.Words(), c.UnixGroups())
	for _, host := range c.Hosts {
		p := c.Profile(host, Detected{Arch: "amd64"})
		text += fmt.Sprintln(*host, p.Type, p.Model, p.Slots, p.Values, len(p.Exclusive))
	}
	for _, q := range c.Queues {
		text += fmt.Sprintln(q.Name, q.Priority, q.Description, q.Hosts, q.Users.Words(), describeRules(q.Rules))
	}
	for _, a := range c.Applications {
		text += fmt.Sprintln(a.Name, a.Variables, describeRules(a.Rules))
	}
	return strings.Join(strings.Fields(text), " ")
}

func describeRules(r Rules) string {
	hasCoreLimit := r.CoreLimit != nil
	r.Requirement, r.CoreLimit, r.RequeueCodes = nil, nil, strings.ToLower(r.RequeueCodes)
	return fmt.Sprint(r, hasCoreLimit)
}

func TestDamageIsReportedWithItsPlace(t *testing.T) {
	whole := maps.Clone(site)
	maps.Copy(whole, ruled)
	whole["lsf.cluster.lab"] += block("ResourceMap", "RESOURCENAME LOCATION", "licence (5@[node1 node2] 1@[others])")
	whole["lsf.conf"] += `LSF_LOCAL_RESOURCES="[resource ssd] [resourcemap 4*year]"`
	whole["lsb.queues"] += queueText("third", "RUNLIMIT = 5 10", "TASKLIMIT = 1 2", "MEMLIMIT = 4")
	whole["lsb.queues"] += queueText("fourth", "FAIRSHARE = USER_SHARES[[firm,2] [flat@,1] [others,1]]", "FAIRSHARE_QUEUES = long", "r1m = 1/2",
		"PREEMPTION = PREEMPTIVE[third+1] PREEMPTABLE", "SLOT_RESERVE = MAX_RESERVE_TIME[5]", "RUN_WINDOW = 1-2", "STOP_COND = ut > 1",
		"#if time(8-17 EST) || !(time(1:2:00-3:4:00))", "UJOB_LIMIT = 2", "#endif")
	whole["lsb.resources"] = limitSections + poolText("p", "package[slots=1:mem=2]", "[a, 5%]", "LOAN_POLICIES = QUEUES[all !long] RETAIN[1]")
	whole["lsb.serviceclasses"] = classText("a", "ACCESS_CONTROL = USERS[ann] FAIRSHARE_GROUPS[firm]")
	whole["lsb.users"] = sharedGroups + ruledUsers
	whole["lsb.hosts"] += partitionText("part", "gpu1")
	whole["basalt.facts"] = block("Host", "HOSTNAME NCPUS", "node[1-2] 4")
	debris := append(strings.Split(`()[]"'#\=~!@*+-,/0 `+"\n", ""), "", `" "`, "\n#if time(1-2)\n", "\n#else\n", "\n#endif\n", "\nEnd\n")
	lsftest.Check(t, func(t *rapid.T) {
		damaged := maps.Clone(whole)
		for range 4 {
			name := rapid.SampledFrom(slices.Sorted(maps.Keys(whole))).Draw(t, "file")
			text := damaged[name]
			start := rapid.IntRange(0, len(text)).Draw(t, "start")
			end := min(len(text), start+rapid.IntRange(0, 12).Draw(t, "length"))
			damaged[name] = text[:start] + rapid.SampledFrom(debris).Draw(t, "debris") + text[end:]
		}
		files := damaged.with(nil)
		Survey(files)
		c, report := Check(files, mondayNoon)
		slices.Reverse(files)
		if _, again := Check(files, mondayNoon); (c == nil) != (len(report.Errors) > 0) || !reflect.DeepEqual(report, again) {
			t.Fatal(report, again)
		}
		for _, finding := range slices.Concat(report.Errors, report.Warnings) {
			if text, found := damaged[finding.File]; !found || finding.Line < 1 || finding.Line > strings.Count(text, "\n")+1 {
				t.Fatal(finding)
			}
		}
		if c != nil {
			describe(c)
			usePolicies(c, consumer("ann", "fourth", "wheel"))
		}
	})
}

func usePolicies(c *Config, who Consumer) {
	c.CountersOf(who)
	c.PendingCountersOf(who)
	for _, tree := range c.ShareTrees {
		for _, account := range append(tree.AccountsUnder(""), tree.AccountsOf(who)...) {
			tree.AccountsUnder(account.Path)
		}
	}
	for _, class := range c.ServiceClasses {
		_ = class.Refusal(who)
	}
}

func TestRangesSpellOutEveryName(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		first, width := rapid.IntRange(0, 120).Draw(t, "first"), rapid.IntRange(1, 4).Draw(t, "width")
		last := first + rapid.IntRange(0, 30).Draw(t, "more")
		var want []string
		for _, rack := range []int{1, 3} {
			for n := first; n <= last; n++ {
				want = append(want, fmt.Sprintf("r%dn%0*d.x", rack, width, n))
			}
		}
		if got, err := expandRanges(fmt.Sprintf("r[1,3]n[%0*d-%d].x", width, first, last)); !slices.Equal(got, want) {
			t.Fatal(got, err)
		}
	})
}

func TestWildcardsAgreeWithPathMatch(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		pattern, name := rapid.StringMatching(`[ab*]{0,5}`).Draw(t, "pattern"), rapid.StringMatching(`[ab]{0,5}`).Draw(t, "name")
		if want, _ := path.Match(pattern, name); matchesWildcard(pattern, name) != want {
			t.Fatal(want)
		}
	})
}
