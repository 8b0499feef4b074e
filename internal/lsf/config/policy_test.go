package config

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestPolicyParams(t *testing.T) {
	c, _ := mustLoad(t, nil)
	unlimited := PendingLimit{Jobs: NoLimit, Slots: NoLimit}
	factors := ShareFactors{CPUTime: 0.7, RunTime: 0.7, RunJob: 3, History: 5 * time.Hour}
	equal(t, "defaults", c.Policies, Policies{
		ShareFactors: factors, DrainHorizon: day, ReservationsPerOwner: 100, Pending: unlimited, SubmitRetryInterval: time.Minute,
	})
	c, _ = mustLoad(t, texts{"lsf.conf": "LSB_TIME_RESERVE_NUMJOBS=7", "lsb.params": block("Parameters", "JOB_RUNLIMIT_RATIO = 3",
		"MAX_JOB_PREEMPT = 2", "PREEMPT_JOBTYPE = backfill", "SYSTEM_AR_ACTION = drain", "AR_DRAIN_HORIZON = 5s", "ADVRSV_USER_LIMIT = 4")})
	equal(t, "set", c.Policies, Policies{
		TimedPlans: 7, RunLimitRatio: 3, MaxPreemptions: 2, PreemptBackfill: true, DrainForSystem: true, DrainHorizon: 5 * time.Second,
		ShareFactors: factors, ReservationsPerOwner: 4, Pending: unlimited, SubmitRetryInterval: time.Minute,
	})
	equal(t, "a queue's preemptions", c.Queues[0].MaxPreemptions, 2)
}

func showThresholds(thresholds []Threshold) string {
	show := func(level *float64) string {
		if level == nil {
			return ""
		}
		return fmt.Sprint(*level)
	}
	var shown []string
	for _, t := range thresholds {
		shown = append(shown, t.Resource.Name+"="+show(t.Sched)+"/"+show(t.Stop))
	}
	return strings.Join(shown, " ")
}

func TestQueuePolicy(t *testing.T) {
	q := loadQueue(t, "r1m = 0.7/2", "SWAP = 1GB/10", "ut = 80%/90", "it = /1", "scratch = 5", "pg = 9/3", "STOP_COND = select[mem < 10 && ssd] order[ut]",
		"RESUME_COND = it > 5", "SLOT_RESERVE = MAX_RESERVE_TIME[5]", "BACKFILL = Y", "TERMINATE_WHEN = WINDOW load",
		"RUN_WINDOW = 5:19:00-1:8:30 20-8", "DISPATCH_WINDOW = 21-22", "SLA_GUARANTEES_IGNORE = Y")
	equal(t, "thresholds", showThresholds(q.Thresholds), "r1m=0.7/2 swp=1024/10 ut=0.8/0.9 it=/1 scratch=5/ pg=3/3")
	equal(t, "terms", []int{len(q.StopCondition), len(q.ResumeCondition)}, []int{2, 1})
	equal(t, "the rest", fmt.Sprint(q.Reserves, q.MaxReserveTime, q.Backfill, q.TerminateWhen, q.RunWindow, q.DispatchWindow, q.IgnoresGuarantees),
		"1 5m0s true {false true true} 5:19:00-1:8:30 20:00-8:00 21:00-22:00 true")
	equal(t, "a time with a unit", loadQueue(t, "RESOURCE_RESERVE = MAX_RESERVE_TIME[2s]").MaxReserveTime, 2*time.Second)
}

func TestHostPolicy(t *testing.T) {
	c, _ := mustLoad(t, texts{"lsb.hosts": block("Host", "HOST_NAME MXJ r1m mem DISPATCH_WINDOW", "default ! () - ()", "Fast 4 3.5/4.5 (100/) (19-8 12-13)")})
	for host, want := range map[string]string{"node1": "r1m=3.5/4.5 mem=100/ 19:00-8:00 12:00-13:00", "gpu1": " "} {
		p := profileOf(c, host, Detected{})
		equal(t, host, showThresholds(p.Thresholds)+" "+p.DispatchWindow.String(), want)
	}
}

func TestVictims(t *testing.T) {
	for settings, want := range map[[4]string]string{
		{"PREEMPTIVE", "", "", ""}:                    "a:d,c,b",
		{"PREEMPTIVE[c b+1]", "", "", ""}:             "a:b,c",
		{"PREEMPTIVE[d others+2]", "", "", ""}:        "a:c,b,d",
		{"", "PREEMPTIVE PREEMPTABLE", "", ""}:        "a:b b:d",
		{"", "", "", "PREEMPTABLE"}:                   "a:d b:d c:d",
		{"PREEMPTIVE[b]", "", "", "PREEMPTABLE[a c]"}: "a:d,b c:d",
		{"PREEMPTABLE[b]", "PREEMPTIVE[a c]", "", ""}: "",
	} {
		text := ""
		for i, priority := range []int{50, 30, 30, 10} {
			text += queueText("abcd"[i:i+1], fmt.Sprint("PRIORITY = ", priority), "PREEMPTION = "+settings[i])
		}
		c, _ := mustLoad(t, texts{"lsb.queues": text, "lsb.params": block("Parameters", "DEFAULT_QUEUE = a")})
		var got []string
		for _, queue := range c.Queues {
			var names []string
			for _, victim := range queue.Victims {
				names = append(names, victim.Name)
			}
			if names != nil {
				got = append(got, queue.Name+":"+strings.Join(names, ","))
			}
		}
		equal(t, fmt.Sprint(settings), strings.Join(got, " "), want)
	}
}

type policyFault struct{ place, text, want string }

func (f policyFault) load() (*Config, *Report) {
	file, _, _ := strings.Cut(f.place, ":")
	changes := texts{"lsb.serviceclasses": classText("a") + classText("b"), "lsb.hosts": strings.Replace(site["lsb.hosts"], "default !", "default 4", 1)}
	changes[file] = f.text
	return Check(site.with(changes), mondayNoon)
}

func TestUnreadablePolicies(t *testing.T) {
	inQueue := func(line, want string) policyFault { return policyFault{"lsb.queues:3", queueText("a", line), want} }
	inLimit := func(line, want string) policyFault { return policyFault{"lsb.resources:2", block("Limit", line), want} }
	inLoans := func(text, want string) policyFault {
		return policyFault{"lsb.resources:5", poolText("p", "slots", "[a,1]", "LOAN_POLICIES = "+text), want}
	}
	for _, test := range []policyFault{
		inQueue("QJOB_LIMIT = -1", "whole number"),
		inQueue("PJOB_LIMIT = few", "a number of slots"),
		inQueue("FAIRSHARE = [default,1]", "USER_SHARES[["),
		inQueue("FAIRSHARE = USER_SHARES[]", "[name, shares]"),
		inQueue("FAIRSHARE = USER_SHARES[[ann]]", "[name, shares]"),
		inQueue("FAIRSHARE = USER_SHARES[[ann,0]]", "the share of ann"),
		inQueue("FAIRSHARE = USER_SHARES[[~ann,1]]", "group@"),
		inQueue("DISPATCH_ORDER = USER", "QUEUE"),
		inQueue("RUN_JOB_FACTOR = -1", "0 or more"),
		inQueue("RUN_WINDOW = 8-25", "not a time window"),
		inQueue("SLOT_RESERVE = 5", "MAX_RESERVE_TIME[n]"),
		inQueue("SLOT_RESERVE = MAX_RESERVE_TIME[long]", "such as 90s"),
		inQueue("PREEMPTION = ALWAYS", "PREEMPTIVE["),
		inQueue("PREEMPTION = PREEMPTIVE[a", "PREEMPTIVE["),
		inQueue("PREEMPTION = PREEMPTIVE[a+x]", "the level of a"),
		inQueue("TERMINATE_WHEN = LATE", "PREEMPT, LOAD, WINDOW"),
		inQueue("mem = 1/2/3", "loadSched"),
		inQueue("STOP_COND = select[mem <", "STOP_COND"),
		inQueue("STOP_COND = {ut > 1} || {pg > 1}", "one selection"),
		inLimit("SLOTS = 1.5", "whole number"),
		inLimit("MEM = lots", "a size"),
		inLimit("RESOURCE = licence 4", "[resource, amount]"),
		inLimit("RESOURCE = [licence,-4]", "0 or more"),
		inLoans("ALWAYS", "CLOSE_ON_DEMAND"),
		inLoans("QUEUES[]", "CLOSE_ON_DEMAND"),
		inLoans("DURATION[0]", "DURATION"),
		inLoans("RETAIN[half]", "percentage"),
		{"lsb.resources:3", poolText("p", "cores", "[a,1]"), "package[slots=N"},
		{"lsb.resources:3", poolText("p", "package[slots=0]", "[a,1]"), "package[slots=N"},
		{"lsb.resources:4", poolText("p", "slots", "[a,-1]"), "the guarantee of a"},
		{"lsb.resources:1", poolText("p", "slots", ""), "no DISTRIBUTION"},
		{"lsb.resources:3", block("ResourceReservation", "NAME = r", "TIME_WINDOW = days"), "not a time window"},
		{"lsb.serviceclasses:1", block("ServiceClass", "NAME = a"), "no GOALS"},
		{"lsb.serviceclasses:2", block("ServiceClass", "GOALS = GUARANTEE"), "[GUARANTEE]"},
		{"lsb.serviceclasses:4", classText("a", "ACCESS_CONTROL = HOSTS[a]"), "QUEUES[...]"},
		{"lsb.hosts:1", block("HostPartition", "HPART_NAME = p", "HOSTS = all"), "no USER_SHARES"},
		{"lsb.hosts:3", block("Host", "HOST_NAME JL/U", "default !"), "whole number"},
		{"lsb.users:3", block("User", "USER_NAME MAX_JOBS", "(ann bob) 1"), "one user"},
		{"lsb.params:2", block("Parameters", "SYSTEM_AR_ACTION = wait"), "kill or drain"},
		{"lsb.params:2", block("Parameters", "AR_DRAIN_HORIZON = -5m"), "such as 90s"},
	} {
		_, report := test.load()
		expectFinding(t, report.Errors, test.place, test.want)
	}
}

func TestContradictoryPolicies(t *testing.T) {
	const shares = "FAIRSHARE = USER_SHARES[[default,1]]"
	for _, test := range []policyFault{
		{"lsb.queues:3", queueText("a", "r1m = 2/1"), "start jobs at a load that suspends them"},
		{"lsb.queues:3", queueText("a", "mem = 10/100"), "start jobs at a load that suspends them"},
		{"lsb.hosts:3", block("Host", "HOST_NAME ut", "default 0.9/0.5"), "start jobs at a load that suspends them"},
		{"lsb.queues:3", queueText("a", "SLOT_RESERVE = MAX_RESERVE_TIME[1]", "RESOURCE_RESERVE = MAX_RESERVE_TIME[1]"), "also has RESOURCE_RESERVE"},
		{"lsb.queues:3", queueText("a", "DISPATCH_WINDOW = 8-17", "RUN_WINDOW = 17-8 6:20:00-0:7:00"), "never open together"},
		{"lsb.queues:3", queueText("a", "PREEMPTION = PREEMPTIVE[b]") + queueText("b", "PRIORITY = 2"), "a has 1 and b has 2"},
		{"lsb.queues:3", queueText("a", "PREEMPTION = PREEMPTABLE[b]") + queueText("b"), "a has 1 and b has 1"},
		{"lsb.queues:3", queueText("a", "PREEMPTION = PREEMPTIVE[gone]"), "not a queue"},
		{"lsb.queues:3", queueText("a", "FAIRSHARE_QUEUES = b") + queueText("b"), "has no FAIRSHARE"},
		{"lsb.queues:4", queueText("a", shares, "FAIRSHARE_QUEUES = b") + queueText("b", shares), "keeps the FAIRSHARE of queue b"},
		{"lsb.queues:3", queueText("a", "DISPATCH_ORDER = QUEUE"), "has no FAIRSHARE_QUEUES"},
		{"lsb.queues:3", queueText("a", "FAIRSHARE = USER_SHARES[[default,1] [others,1]]"), "both default and others"},
		{"lsb.queues:3", queueText("a", "FAIRSHARE = USER_SHARES[[ann,1] [ann,2]]"), "ann twice"},
		{"lsb.users:4", block("UserGroup", "GROUP_NAME GROUP_MEMBER USER_SHARES", "a (x) ()", "b (y) ([a,1])"), "not a member of b"},
		{"lsb.users:4", block("User", "USER_NAME MAX_JOBS", "ann 1", "ann 2"), "already has a row"},
		{"lsb.resources:2", block("Limit", "USERS = ann", "PER_USER = all", "SLOTS = 1"), "also has PER_USER"},
		{"lsb.resources:3", block("Limit", "HOSTS PER_HOST SLOTS", "all all 1"), "also has PER_HOST"},
		{"lsb.resources:2", block("Limit", "PER_USER = all"), "none of SLOTS"},
		{"lsb.resources:2", block("Limit", "SLOTS_PER_PROCESSOR = 1"), "no PER_HOST"},
		{"lsb.resources:2", block("Limit", "MEM = 150%", "PER_HOST = all"), "more than the whole"},
		{"lsb.resources:2", block("Limit", "QUEUES = gone", "SLOTS = 1"), "not a queue"},
		{"lsb.resources:2", block("Limit", "RESOURCE = [year,1]"), "not a resource that jobs can reserve"},
		{"lsb.resources:6", strings.Repeat(block("Limit", "NAME = l", "SLOTS = 1"), 2), "is also the name"},
		{"lsb.resources:4", poolText("p", "slots", "[a,60%] [b,50%]"), "add up to 110%"},
		{"lsb.resources:4", poolText("p", "slots", "[a,50%] [b,7]", "HOSTS = nodes"), "add up to 13, and it has at most 12"},
		{"lsb.resources:4", poolText("p", "hosts", "[a,4]", "HOSTS = nodes"), "at most 3"},
		{"lsb.resources:9", poolText("p", "slots", "[a,1]") + poolText("q", "hosts", "[b,1]"), "earlier pools have all"},
		{"lsb.resources:4", poolText("p", "slots", "[gone,1]"), "not a service class"},
		{"lsb.resources:3", poolText("p", "resource[gone]", "[a,1]"), "pool p is ignored"},
		{"lsb.resources:5", poolText("p", "slots", "[a,1]", "RES_SELECT = mem > 5"), "changes with load"},
		{"lsb.resources:5", poolText("p", "slots", "[a,1]", "LOAN_POLICIES = RETAIN[101%]"), "more than the whole"},
		{"lsb.resources:5", poolText("p", "slots", "[a,1]", "LOAN_POLICIES = QUEUES[!long ~long]"), "both !long and ~long"},
		{"lsb.serviceclasses:2", classText("a"), "guaranteed nothing"},
		{"lsb.serviceclasses:4", classText("a", "PRIORITY = 5"), "cannot go with"},
		{"lsb.serviceclasses:3", block("ServiceClass", "NAME = v", "GOALS = [VELOCITY 5 timeWindow (9-17)]"), "takes no jobs"},
	} {
		c, report := test.load()
		equal(t, test.text+" loads", c != nil, true)
		expectFinding(t, report.Warnings, test.place, test.want)
	}
}
