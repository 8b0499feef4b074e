package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"basalt/internal/lsf"
)

// texts is a configuration, by file name.
type texts map[string]string

func block(name string, lines ...string) string {
	return fmt.Sprintf("Begin %s\n%s\nEnd %[1]s\n", name, strings.Join(lines, "\n"))
}

func queueText(name string, lines ...string) string {
	return block("Queue", append([]string{"QUEUE_NAME = " + name}, lines...)...)
}

var siteHosts = block("Host",
	"HOSTNAME model type server RESOURCES",
	"head.example.org ! ! 1 ()",
	"node[1-3] Fast LINUX 1 (ssd rack=r1)",
	"gpu1 Slow ! 1 (!gpu scratch=40)",
	"desk ! ! 0 ()")

var site = texts{
	"lsf.conf": "LSF_UNIT_FOR_LIMITS=MB\nLSF_MASTER_LIST=\"HEAD node1\"\n",
	"lsf.shared": block("Cluster", "ClusterName", "lab") +
		block("HostType", "TYPENAME", "LINUX", "LINUX_ARM64") +
		block("HostModel", "MODELNAME CPUFACTOR ARCHITECTURE",
			"Fast 2.5 (x6_4200_AcmeRChip9000210GHz)", "Slow 0.5 ()", "Arm 3 (aarch64)") +
		block("Resource", "RESOURCENAME TYPE INTERVAL INCREASING CONSUMABLE DESCRIPTION",
			"ssd Boolean () () () (Local disk (fast))", "gpu Boolean () () () (GPU)", "rack String () () () (Rack)",
			"scratch Numeric () N () (Scratch)", "licence Numeric () N Y (Licences)", "year Numeric () N N (Bought)"),
	"lsf.cluster.lab": block("ClusterAdmins", "Administrators = boss ops") + siteHosts,
	"lsb.params":      block("Parameters", "DEFAULT_QUEUE = short long"),
	"lsb.hosts": block("Host", "HOST_NAME MXJ", "default !") +
		block("HostGroup", "GROUP_NAME GROUP_MEMBER", "nodes (node*)", "most (nodes gpu1 ~node2)"),
	"lsb.users": block("UserGroup", "GROUP_NAME GROUP_MEMBER", "ops (ann wheel)", "eng (ops bob ~ann)"),
	"lsb.queues": queueText("long", "PRIORITY = 10", `RES_REQ = "select[rack=='r1']"`) +
		queueText("short", "PRIORITY = 40", "HOSTS = nodes+1 others", "USERS = eng", "DESCRIPTION = Ann's own"),
}

var mondayNoon = time.Date(2027, time.January, 4, 12, 0, 0, 0, time.UTC)

// with returns the site's files, some of them replaced.
func (base texts) with(changes texts) []File {
	merged := maps.Clone(base)
	maps.Copy(merged, changes)
	var files []File
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		files = append(files, File{name, merged[name]})
	}
	return files
}

func mustLoad(t *testing.T, changes texts) (*Config, *Report) {
	t.Helper()
	c, report := Check(site.with(changes), mondayNoon)
	if c == nil {
		t.Fatal(report.Errors)
	}
	return c, report
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func expectFinding(t *testing.T, findings []Finding, place, text string) {
	t.Helper()
	if !slices.ContainsFunc(findings, func(f Finding) bool {
		return strings.HasPrefix(f.String(), place+": ") && strings.Contains(f.Text, text)
	}) {
		t.Errorf("want %q at %s, got %v", text, place, findings)
	}
}

func TestSite(t *testing.T) {
	c, report := mustLoad(t, nil)
	equal(t, "warnings", report.Warnings, nil)
	equal(t, "cluster", c.Cluster, "lab")
	equal(t, "primary administrator", c.PrimaryAdmin, "boss")
	equal(t, "ann administers", c.Administrators.Includes(Person{Name: "ann"}), true)
	equal(t, "masters", c.Masters, []string{"head.example.org", "node1"})
	equal(t, "default queues", c.Params.DefaultQueues, []string{"short", "long"})
	equal(t, "first queue", c.Queues[0].Name, "short")
	equal(t, "host words", c.Queues[0].HostWords, []string{"nodes/+1", "others"})
	equal(t, "requirement", c.Queues[1].RequirementText, "select[rack=='r1']")
	equal(t, "Unix groups", c.UnixGroups(), []string{"ann", "bob", "boss", "wheel"})
}

func TestNoFiles(t *testing.T) {
	c, _ := Check(nil, mondayNoon)
	equal(t, "parameters", c.Params, Params{
		LimitUnit: lsf.KB, DefaultQueues: []string{"default"}, DefaultProject: "default",
		MaxArrayIndex: 1_000_000, CleanPeriod: time.Hour, TerminateInterval: 10 * time.Second,
		MailProgram: "/usr/lib/sendmail", MailTo: "!U", MailReports: true, Tmpdir: "/tmp",
		HistoryRetention: 365 * day, HistorySize: 10 * lsf.GB, AccountingSize: lsf.GB, AccountingFiles: 10,
	})
	equal(t, "unit of -R", c.Setting().MemoryUnit, lsf.MB)
	queue, _ := c.Queue("default")
	equal(t, "anyone submits", queue.Users.Includes(Person{Name: "x"}), true)
	equal(t, "anyone administers", queue.Administrators.Includes(Person{Name: "x"}), false)
}

func TestParams(t *testing.T) {
	c, report := mustLoad(t, texts{
		"lsf.conf": `LSF_UNIT_FOR_LIMITS=KB
			LSF_UNIT_FOR_LIMITS=g
			LSF_ENABLE_TMP_UNIT=y
			LSB_ENABLE_HPC_ALLOCATION=Y
			LSB_STDOUT_DIRECT=Y
			LSB_MEMLIMIT_ENFORCE=y
			LSB_JOB_MEMLIMIT=N
			LSB_SHORT_HOSTLIST=1
			LSB_EXIT_IF_CWD_NOTEXIST=N
			LSB_MOD_ALL_JOBS=y
			LSB_MAILPROG=/bin/post
			LSB_MAILTO=!U@lab
			LSB_JOB_REPORT_MAIL=N
			LSB_MAILSIZE_LIMIT=8
			LSB_SET_TMPDIR=y
			LSF_TMPDIR=/scratch`,
		"lsf.cluster.lab": siteHosts + block("Parameters", "LSF_HOST_ADDR_RANGE=10.*.*.*"),
		"lsb.params": block("Parameters", "DEFAULT_QUEUE = gone long", "DEFAULT_PROJECT = p", "DEFAULT_HOST_SPEC = Fast",
			"ABS_RUNLIMIT = Y", "JOB_DEP_LAST_SUB = 1", "RESOURCE_RESERVE_PER_TASK = Y", "RESOURCE_RESERVE_PER_SLOT = N",
			"MAX_JOB_ARRAY_SIZE = 50", "CLEAN_PERIOD = 60", "JOB_TERMINATE_INTERVAL = 2", "JOB_SPOOL_DIR = /spool",
			"UNRUNNABLE_JOBS = warn", "DEFAULT_APPLICATION = app", "DEFAULT_JOBGROUP = /all", "DEFAULT_USER_GROUP = eng",
			"DEFAULT_JOB_CWD = /w/%J", "DEFAULT_JOB_OUTDIR = /o/%U", "MAX_USER_PRIORITY = 9", "ENABLE_USER_RESUME = Y",
			"MAX_JOB_REQUEUE = 3", "MAX_PREEXEC_RETRY = 4", "LOCAL_MAX_PREEXEC_RETRY_ACTION = exit", "JOB_PREPROC_TIMEOUT = 5",
			"JOB_POSTPROC_TIMEOUT = 2147483647", "HISTORY_DAYS = 7", "HISTORY_SIZE = 2g", "ACCT_ARCHIVE_SIZE = 64",
			"ACCT_ARCHIVE_AGE = 30", "MAX_ACCT_ARCHIVE_FILE = 2"),
		"lsb.applications": block("Application", "NAME = app"),
	})
	equal(t, "parameters", c.Params, Params{
		LimitUnit: lsf.GB, UnitIsSet: true, TmpFollowsUnit: true, HPCAllocation: true, DirectOutput: true,
		EnforceMemoryLimit: true, ShortHostList: true, RunInTmpWithoutCwd: true, DynamicHosts: true, WarnIfUnrunnable: true,
		DefaultQueues: []string{"long"}, DefaultProject: "p", DefaultHostSpec: "Fast", AbsoluteRunLimit: true,
		DependOnLastName: true, ReservePerTask: true, MaxArrayIndex: 50, CleanPeriod: time.Minute,
		TerminateInterval: 2 * time.Second, SpoolDir: "/spool", ModifyRunningJobs: true, MailProgram: "/bin/post",
		MailTo: "!U@lab", MailSizeLimit: 8 * lsf.KB, TmpdirVariable: "TMPDIR", Tmpdir: "/scratch", DefaultApplication: "app",
		DefaultJobGroup: "/all", DefaultUserGroup: "eng", DefaultCwd: "/w/%J", DefaultOutputDir: "/o/%U", MaxUserPriority: 9,
		UserMayResume: true, MaxRequeues: 3, MaxPreExecTries: 4, ExitAfterPreExecTries: true, PreExecTimeout: 5 * time.Minute,
		PostExecTimeout: lsf.MaxRunTime, HistoryRetention: 7 * day, HistorySize: 2 * lsf.GB, AccountingSize: 64 * lsf.KB,
		AccountingAge: 30 * day, AccountingFiles: 2,
	})
	equal(t, "unit of tmp", c.Setting().TmpUnit, lsf.GB)
	equal(t, "masters", c.Masters, []string{"head.example.org"})
	expectFinding(t, report.Warnings, "lsb.params:2", "gone, which is not a queue")
	expectFinding(t, report.Warnings, "lsf.conf:1", "lsf.conf:2 overrides it")
}

func TestErrors(t *testing.T) {
	for _, test := range []struct{ place, text, want string }{
		{"lsf.conf:2", "# note\nLSF_TOP", "expected NAME=value"},
		{"lsf.conf:1", "LSF_UNIT_FOR_LIMITS=megs", "must be KB"},
		{"lsf.conf:1", "LSB_BSUB_PARSE_SCRIPT=maybe", "must be Y or N"},
		{"lsf.conf:1", `LSF_LOCAL_RESOURCES="[resourcemap many*scratch]"`, "must be a number"},
		{"lsf.conf:1", `LSF_LOCAL_RESOURCES="resource ssd"`, "brackets"},
		{"lsf.conf:1", "L\x00S\x00F\x00", "UTF-8"},
		{"lsb.queues:1", "Begin Queue\nQUEUE_NAME = a\n" + queueText("b"), `has no "End Queue"`},
		{"lsb.queues:2", "QUEUE_NAME = a\nEnd Queue", "has no Begin"},
		{"lsb.queues:3", "Begin Queue\nQUEUE_NAME = a\nEnd Host", `expected "End Queue"`},
		{"lsb.queues:1", block("Queue", "PRIORITY = 1"), "no QUEUE_NAME"},
		{"lsb.queues:2", queueText("a b"), "not a queue name"},
		{"lsb.queues:3", queueText("a", "lightly loaded"), "expected NAME = value"},
		{"lsb.queues:3", queueText("a", "PRIORITY = high"), "whole number"},
		{"lsb.queues:3", queueText("a", "RUNLIMIT = 1:00:00"), "not a run time"},
		{"lsb.queues:3", queueText("a", "MEMLIMIT = 1 2 3"), "a default and a maximum"},
		{"lsb.queues:3", queueText("a", "TASKLIMIT = 8 2"), "minimum <= default"},
		{"lsb.queues:3", queueText("a", "INTERACTIVE = often"), "ONLY"},
		{"lsb.queues:3", queueText("a", "RES_REQ = select[ssd"), "RES_REQ"},
		{"lsb.queues:3", queueText("a", "USERS = all ~ ann"), "must be joined"},
		{"lsb.queues:3", queueText("a", "PROCESSLIMIT = -1"), "not a whole number"},
		{"lsb.queues:3", queueText("a", "CORELIMIT = big"), "not a size"},
		{"lsb.queues:3", queueText("a", "REQUEUE_EXIT_VALUES = 256"), "not an exit code"},
		{"lsb.queues:3", queueText("a", "JOB_CONTROLS = SUSPEND[stop"), "SUSPEND[action]"},
		{"lsb.queues:3", queueText("a", "JOB_CONTROLS = PAUSE[stop]"), "SUSPEND[action]"},
		{"lsb.queues:3", queueText("a", "JOB_CONTROLS = SUSPEND[SIGSTPO]"), "not a signal"},
		{"lsb.queues:3", queueText("a", "JOB_ACTION_WARNING_TIME = 5/node1"), "hours:minutes"},
		{"lsb.queues:3", queueText("a", "IMPT_SLOTBKLG = many"), "whole number"},
		{"lsb.applications:1", block("Application", "MEMLIMIT = 5"), "no NAME"},
		{"lsb.applications:3", profileText("ENV_VARS = A='1"), "NAME='value'"},
		{"lsb.applications:3", profileText("ENV_VARS = A;rm='1'"), "NAME='value'"},
		{"lsb.params:2", block("Parameters", "HISTORY_SIZE = 0"), "above 0"},
		{"lsb.params:2", block("Parameters", "DEFAULT_JOBGROUP = all"), "a job group"},
		{"lsf.conf:1", "LSB_SET_TMPDIR=$HOME", "name of a variable"},
		{"lsb.queues:1", "#if time(8-17)\n", "no #endif"},
		{"lsb.queues:1", `#INCLUDE "more"`, "is missing"},
		{"lsb.queues:1", `#INCLUDE "lsb.queues"`, "includes itself"},
		{"lsb.hosts:3", block("Host", "HOST_NAME MXJ r1m", "default !"), "has 2 entries"},
		{"lsb.hosts:3", block("Host", "HOST_NAME MXJ", "default lots"), "whole number"},
		{"lsb.hosts:2", block("Host", "default !"), "HOST_NAME must be one"},
		{"lsb.hosts:3", block("HostGroup", "GROUP_NAME GROUP_MEMBER", "g (a b"), `")" is missing`},
		{"lsb.hosts:3", block("HostGroup", "GROUP_NAME GROUP_MEMBER", "g a b"), "has 3 entries"},
		{"lsf.shared:3", block("Cluster", "ClusterName", "../up"), "not a cluster name"},
		{"lsf.shared:3", block("HostModel", "MODELNAME CPUFACTOR", "m NaN"), "above 0"},
		{"lsf.shared:3", block("Resource", "RESOURCENAME TYPE", "r Integer"), "Boolean, Numeric or String"},
		{"lsf.cluster.lab:3", block("Host", "HOSTNAME", "n[9-1]"), "not a range"},
		{"lsf.cluster.lab:3", block("Host", "HOSTNAME", "n[1-999]x[1-999]"), "not a range"},
		{"lsf.cluster.lab:3", block("Host", "HOSTNAME", "a/b"), "not a host name"},
		{"lsf.cluster.lab:3", block("ResourceMap", "RESOURCENAME LOCATION", "licence (5[all])"), "value@[hosts]"},
		{"basalt.facts:3", block("Host", "HOSTNAME MAXMEM", "default big"), "not a size"},
	} {
		file, _, _ := strings.Cut(test.place, ":")
		c, report := Check(site.with(texts{file: test.text}), mondayNoon)
		equal(t, test.text+" loads", c != nil, false)
		expectFinding(t, report.Errors, test.place, test.want)
	}
}

func TestWarnings(t *testing.T) {
	for _, test := range []struct{ place, text, want string }{
		{"lsf.conf:1", "LSF_UNIT_FOR_LIMIT=MB", "did you mean LSF_UNIT_FOR_LIMITS?"},
		{"lsf.conf:1", "LSF_MASTER_LIST=gone", "not a host"},
		{"lsf.conf:1", `LSF_LOCAL_RESOURCES="[resource gone]"`, "not declared"},
		{"lsb.queues:3", queueText("a", "RUNLIMT = 5"), "did you mean RUNLIMIT?"},
		{"lsb.queues:3", queueText("a", "RUNLIMIT = 9 5"), "above its maximum"},
		{"lsb.queues:3", queueText("a", "RUNLIMIT = 5/gone"), "neither a host nor a model"},
		{"lsb.queues:3", queueText("a", "HOSTS = gone"), "matches no host"},
		{"lsb.queues:3", queueText("a", "USERS = ~ann"), "only excludes"},
		{"lsb.queues:5", queueText("a") + queueText("a"), "already defined"},
		{"lsb.queues:1", block("Queues"), "did you mean Queue?"},
		{"lsb.queues:1", "USERS = ann", "outside any"},
		{"lsb.queues:3", queueText("a", "JOB_CONTROLS = TERMINATE[CHKPNT]"), "the default action applies"},
		{"lsb.queues:3", queueText("a", "JOB_WARNING_ACTION = CHKPNT"), "not a signal"},
		{"lsb.applications:3", profileText("RUNLIMIT = 5 9"), "is one value"},
		{"lsb.applications:5", profileText() + profileText(), "already defined"},
		{"lsb.params:2", block("Parameters", "DEFAULT_APPLICATION = gone"), "not a profile"},
		{"lsb.params:2", block("Parameters", "DEFAULT_USER_GROUP = gone"), "not a group"},
		{"lsb.queues:1", "#endif", "no #if"},
		{"lsb.hosts:3", block("Host", "HOST_NAME MXJ", "default ! ()"), "has 3 entries"},
		{"lsb.hosts:3", block("HostGroup", "GROUP_NAME GROUP_MEMBER", "node1 (gpu1)"), "is taken"},
		{"lsb.users:4", block("UserGroup", "GROUP_NAME GROUP_MEMBER", "a (b)", "b (c)"), "used before"},
		{"lsf.shared:3", block("Cluster", "ClusterName", "other"), "this cluster is lab"},
		{"lsf.shared:3", block("Resource", "RESOURCENAME", "mem"), "built in"},
		{"lsf.cluster.lab:3", block("Host", "HOSTNAME model", "a Gone"), "not in lsf.shared"},
		{"lsf.cluster.lab:4", block("Host", "HOSTNAME", "a", "A"), "already listed"},
	} {
		file, _, _ := strings.Cut(test.place, ":")
		_, report := mustLoad(t, texts{file: test.text})
		expectFinding(t, report.Warnings, test.place, test.want)
	}
}

func TestEverySettingIsListed(t *testing.T) {
	_, report := mustLoad(t, texts{
		"lsb.modules": block("PluginModule", "SCH_PLUGIN", "schmod_default"),
		"lsb.queues":  queueText("a", "CHUNK_JOB_SIZE = 4", "scratch = 5/1", "RC_HOSTS = all", "COLOUR = red"),
	})
	var got []string
	for _, use := range report.Settings {
		if use.File == "lsb.modules" || use.File == "lsb.queues" {
			got = append(got, fmt.Sprint(use.Line, " ", use.Name, " ", use.Status))
		}
	}
	equal(t, "settings", got, []string{
		"1 Begin PluginModule not needed", "2 QUEUE_NAME honoured", "3 CHUNK_JOB_SIZE not needed",
		"4 SCRATCH honoured", "5 RC_HOSTS unsupported", "6 COLOUR unsupported",
	})
}

func largeSite() []File {
	var hosts, groups, queues []string
	for i := range 12_000 {
		hosts = append(hosts, fmt.Sprintf("n%05d Fast LINUX 1 (ssd rack=r%d)", i, i/12))
	}
	for i := range 1_000 {
		groups = append(groups, fmt.Sprintf("g%d (n[%05d-%05d])", i, i*12, i*12+11))
		queues = append(queues, queueText(fmt.Sprint("q", i), fmt.Sprintf("HOSTS = g%d+1 others", i%50), "RES_REQ = ssd"))
	}
	return site.with(texts{
		"lsf.cluster.lab": block("Host", "HOSTNAME model type server RESOURCES", strings.Join(hosts, "\n")),
		"lsb.hosts":       block("HostGroup", "GROUP_NAME GROUP_MEMBER", strings.Join(groups, "\n")),
		"lsb.queues":      strings.Join(queues, ""),
	})
}

func TestQueuesShareEqualHosts(t *testing.T) {
	c, _ := Check(largeSite(), mondayNoon)
	equal(t, "hosts", len(c.Hosts), 12_000)
	equal(t, "shared", &c.Queues[0].Hosts.Level[0] == &c.Queues[50].Hosts.Level[0], true)
}

func BenchmarkLoadLargeSite(b *testing.B) {
	files := largeSite()
	for b.Loop() {
		Check(files, mondayNoon)
	}
}
