package confdir

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"basalt/internal/lsf/config"
	"basalt/internal/lsf/lsfconf"
)

// tree is the text of files, by path.
type tree map[string]string

func (files tree) write(t *testing.T) string {
	t.Helper()
	dir, system := t.TempDir(), fstest.MapFS{}
	for path, text := range files {
		system[path] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, system); err != nil {
		t.Fatal(err)
	}
	return dir
}

func mustRead(t *testing.T, dir string) []config.File {
	t.Helper()
	files, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func newSite(t *testing.T) Site {
	return Site{Dir: filepath.Join(t.TempDir(), "my conf"), Socket: "/run/b.sock", Hosts: []string{"here"}, Admin: "ann"}
}

// install copies a directory to the site, and loads the copy, which must have no faults.
func install(t *testing.T, from string, site Site) (*config.Config, []config.File) {
	t.Helper()
	if err := Install(mustRead(t, from), site); err != nil {
		t.Fatal(err)
	}
	files := mustRead(t, site.Dir)
	c, report := config.Check(files, time.Now())
	if c == nil || len(report.Warnings) > 0 {
		t.Fatal(report.Errors, report.Warnings)
	}
	return c, files
}

func queue(name string) string { return "Begin Queue\nQUEUE_NAME = " + name + "\nEnd Queue\n" }

func TestLayouts(t *testing.T) {
	const shared = "Begin Cluster\nClusterName\nb\nEnd Cluster\n"
	for want, files := range map[string]tree{
		"lsb.queues lsf.cluster.a":            {"lsf.cluster.a": "", "lsf.cluster.a~": "", "lsf.cluster.a.2019": "", "lsf.cluster.z.bak": "", "lsb.queues": ""},
		"lsb.hosts lsf.conf":                  {"conf/lsf.conf": "", "conf/lsbatch/a/configdir/lsb.hosts": ""},
		"lsb.users lsf.cluster.b lsf.shared":  {"lsf.shared": shared, "lsf.cluster.a": "", "lsf.cluster.b": "", "lsbatch/a/configdir/lsb.hosts": "", "lsbatch/b/configdir/lsb.users": ""},
		"../lsb.queues deep lsb.queues sub/a": {"lsb.queues": "#INCLUDE sub/a", "sub/a": "#INCLUDE deep", "sub/deep": "#INCLUDE ../lsb.queues"},
		"/gone/common lsb.users":              {"lsb.users": `#INCLUDE "/gone/common"`, "common": ""},
		"lsf.conf":                            {"lsf.conf": "LSB_CONFDIR=other", "other/lsb.queues": ""},
	} {
		var names []string
		for _, file := range mustRead(t, files.write(t)) {
			names = append(names, file.Name)
		}
		if slices.Sort(names); strings.Join(names, " ") != want {
			t.Errorf("got %v, want %s", names, want)
		}
	}
}

func TestUnreadableDirectories(t *testing.T) {
	dir := tree{"file": "", "two/lsf.cluster.a": "", "two/lsf.cluster.b": "", "odd/lsb.queues/x": ""}.write(t)
	for _, name := range []string{"gone", "file", "two", "odd"} {
		if _, err := Read(filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestGeneratedConfiguration(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	site := newSite(t)
	c, files := install(t, t.TempDir(), site)
	p := c.Params
	if c.Cluster != "basalt" || c.PrimaryAdmin != "ann" || !slices.Equal(c.Masters, []string{"here"}) ||
		!slices.Equal(p.DefaultQueues, []string{"normal"}) || !c.Queues[0].Exclusive ||
		!p.EnforceMemoryLimit || !p.DirectOutput || !p.HPCAllocation || !p.AbsoluteRunLimit || !p.DependOnLastName {
		t.Errorf("got %+v", c)
	}
	if profile := c.Profile(c.Hosts[0], config.Detected{Arch: "amd64"}); profile.Slots != config.SlotPerCPU || profile.Type != "X86_64" {
		t.Errorf("got %+v", profile)
	}
	conf := files[indexOf(files, "lsf.conf")].Text
	if !strings.Contains(conf, "\nLSF_UNIT_FOR_LIMITS=MB\n") || lsfconf.Parse(conf).Get("LSF_ENVDIR") != site.Dir {
		t.Errorf("lsf.conf is\n%s", conf)
	}
	for path, want := range map[string]fs.FileMode{".": 0o755, "lsbatch": 0o755, "lsbatch/basalt/configdir/lsb.params": 0o644} {
		if info, err := os.Stat(filepath.Join(site.Dir, path)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: got %v, %v", path, info, err)
		}
	}
}

func TestGeneratedPolicies(t *testing.T) {
	for name, given := range map[string]tree{
		"no files":       {},
		"a shorter unit": {"lsb.params": "Begin Parameters\nMBD_SLEEP_TIME = 10\nDEFAULT_QUEUE = normal\nEnd Parameters"},
		"a partition":    {"lsb.hosts": "Begin HostPartition\nHPART_NAME = p\nHOSTS = all\nUSER_SHARES = [default,2]\nEnd HostPartition"},
	} {
		c, _ := install(t, given.write(t), newSite(t))
		if q := c.Queues[0]; len(c.ShareTrees) != 1 || q.Reserves != config.ReservesResources || q.MaxReserveTime != time.Hour ||
			!q.Backfill || c.TimedPlans != 100 {
			t.Errorf("%s: got %+v and %+v", name, q.QueuePolicy, c.Policies)
		}
	}
}

func TestGeneratedExamplesLoad(t *testing.T) {
	uncommented := func(text string) string {
		return regexp.MustCompile(`(?m)^# (Begin |End |\w+ += )`).ReplaceAllString(text, "$1")
	}
	c, _ := install(t, tree{"lsb.resources": uncommented(resourcesText), "lsb.serviceclasses": uncommented(classesText)}.write(t), newSite(t))
	if len(c.Limits) != 1 || len(c.GuaranteePools) != 1 || len(c.ServiceClasses) != 1 || len(c.ReservationPolicies) != 1 {
		t.Errorf("got %+v", c.Policies)
	}
}

func TestStandInsFit(t *testing.T) {
	c, _ := install(t, tree{
		"lsf.cluster.lab": "Begin Host\nHOSTNAME model type RESOURCES\nn1 Gold x86_64 (!ssd rack=r1)\nEnd Host\n" +
			"Begin ResourceMap\nRESOURCENAME LOCATION\nlicence 5@[all]\nEnd ResourceMap",
		"lsb.params": "Begin Parameters\nDEFAULT_QUEUE = verif\nEnd Parameters",
	}.write(t), newSite(t))
	if p := c.Profile(c.Hosts[0], config.Detected{}); c.Cluster != "lab" || c.Queues[0].Name != "verif" || len(c.Hosts) != 1 || len(p.Values)+len(p.Pools) != 3 {
		t.Errorf("got %+v and %+v", c, p)
	}
	c, _ = install(t, tree{
		"lsf.cluster.lab": "Begin Host\nHOSTNAME\nEnd Host",
		"lsb.hosts":       "Begin Host\nHOST_NAME MXJ\nLINUX_ARM64 4\nEnd Host",
		"lsb.queues":      queue("first") + queue("second"),
	}.write(t), newSite(t))
	if p := c.Profile(c.Hosts[0], config.Detected{Arch: "amd64"}); c.Params.DefaultQueues[0] != "first" || p.Slots != config.SlotPerCPU {
		t.Errorf("got %+v and %+v", c, p)
	}
}

func TestInstallMakesACopyOfItsOwn(t *testing.T) {
	elsewhere := tree{"more": queue("far")}.write(t)
	from := tree{
		"conf/lsf.conf":        "LSF_LIM_PORT=7869\r\nLSF_SERVER_HOSTS=\"a \\\r\nb\"\r\nLSF_LOGDIR=/old\r\nLSB_SHORT_HOSTLIST=1",
		"conf/lsf.cluster.lab": "",
		"conf/lsb.params":      "Begin Parameters\nJOB_SPOOL_DIR = \\\n /old\nEnd Parameters",
		"conf/lsb.queues":      "#INCLUDE \"../more\"\n#INCLUDE \"" + elsewhere + "/more\"",
		"conf/basalt.facts":    "Begin Host\nHOSTNAME NCPUS\ndefault 7\nEnd Host",
		"more":                 queue("near"),
	}.write(t)
	site := newSite(t)
	install(t, from, site)
	if err := os.RemoveAll(elsewhere); err != nil {
		t.Fatal(err)
	}
	c, files := install(t, site.Dir, site)
	if len(c.Queues) != 3 || c.Params.SpoolDir != "" || c.Facts(c.Hosts[0]).CPUs != 7 {
		t.Errorf("got %+v", c)
	}
	conf := lsfconf.Parse(files[indexOf(files, "lsf.conf")].Text)
	if len(conf) != 5 || conf[0].Name != "LSB_SHORT_HOSTLIST" || conf[0].Line != 5 || conf.Get(lsfconf.Socket) != site.Socket {
		t.Errorf("lsf.conf is %+v", conf)
	}
	if c, _ = install(t, t.TempDir(), site); c.Cluster != "basalt" || len(c.Queues) != 1 || c.Facts(c.Hosts[0]).CPUs != 0 {
		t.Errorf("the earlier copy shows in %+v", c)
	}
}

func TestCheckConfig(t *testing.T) {
	var out strings.Builder
	ok := CheckConfig(&out, tree{"lsb.queues": "Begin Queue\nQUEUE_NAME = a\nSLOT_SHARE = 2\nEnd Queue\n"}.write(t))
	const want = `lsb.queues
     2  QUEUE_NAME  honoured     the only setting that a queue needs
     3  SLOT_SHARE  unsupported  closes queue a

note: generated files stand in for lsf.conf, lsf.shared, lsf.cluster.basalt, lsb.params, lsb.hosts, lsb.users, lsb.resources, lsb.serviceclasses
warning: lsb.queues:3: queue a is closed: SLOT_SHARE at lsb.queues:3 is not supported yet
Cluster basalt can start with 1 host and 1 queue (1 closed): 1 honoured, 0 not needed, 1 unsupported; 1 warning, 0 errors.
`
	if !ok || out.String() != want {
		t.Errorf("got %v and\n%s", ok, &out)
	}
	out.Reset()
	if CheckConfig(&out, tree{"lsb.queues": "Begin Queue"}.write(t)) || !strings.Contains(out.String(), "error: lsb.queues:1: ") {
		t.Errorf("got\n%s", &out)
	}
}
