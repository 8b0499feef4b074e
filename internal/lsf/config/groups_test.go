package config

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"
)

func TestGroupListings(t *testing.T) {
	c, _ := mustLoad(t, texts{"lsb.users": site["lsb.users"] +
		block("UserGroup", "GROUP_NAME GROUP_MEMBER", "rest (all ~eng)", "both (ops eng staff/)")})
	f := strings.Fields
	equal(t, "hosts", c.HostGroups(), []Group{
		{"nodes", f("node*"), f("node1 node2 node3"), ""}, {"most", f("nodes/ gpu1 ~node2"), f("node1 node3 gpu1"), ""},
	})
	equal(t, "users", c.UserGroups(), []Group{
		{"ops", f("ann wheel"), f("ann wheel"), ""}, {"eng", f("ops/ bob ~ann"), f("wheel bob"), ""},
		{"rest", f("all ~eng/"), f("all ~wheel ~bob"), ""}, {"both", f("ops/ eng/ staff/"), f("ann wheel bob staff/"), ""},
	})
}

func TestEgroup(t *testing.T) {
	external := texts{
		"lsb.users": block("UserGroup", "GROUP_NAME GROUP_MEMBER", "ops (!)", "eng (all ~ops)"),
		"lsb.hosts": block("HostGroup", "GROUP_NAME GROUP_MEMBER", "nodes ( ! )"),
	}
	equal(t, "groups", Egroups(site.with(external)), []Egroup{{"-u", "ops"}, {"-m", "nodes"}})
	c, report := mustLoad(t, external)
	equal(t, "members without an answer", c.HostGroups()[0].Members, nil)
	expectFinding(t, report.Warnings, "lsb.hosts:3", "is empty until")

	external["egroup -u ops"], external["egroup -m nodes"] = "\ufeffann\r\nbob ~ \x1b[2J\x00\n", "node1\tgpu1 gone"
	c, report = mustLoad(t, external)
	equal(t, "users", c.UserGroups()[0].Members, []string{"ann", "bob"})
	equal(t, "hosts", c.HostGroups()[0].Members, []string{"node1", "gpu1"})
	equal(t, "closed", c.Queues[0].ClosedBecause, "")
	expectFinding(t, report.Warnings, "lsb.hosts:3", "egroup -m nodes names gone")
	expectFinding(t, report.Warnings, "lsb.users:3", "not a name")
}

func TestHostEditsAreChecked(t *testing.T) {
	c, _ := mustLoad(t, nil)
	_, err := c.EditHostGroup(nil, "gone", []string{"gpu1"}, true)
	lsftest.WantRefusal(t, "group", err, "gone: Bad host group name")
	_, err = c.EditHostGroup(nil, "nodes", []string{"gpu1", "a\nnodes +b"}, true)
	lsftest.WantRefusal(t, "host", err, "Bad host name")
}

func TestHostEditsActLikeASet(t *testing.T) {
	clean, _ := mustLoad(t, nil)
	hosts := []string{"node1", "node2", "node3", "gpu1"}
	lsftest.Check(t, func(t *rapid.T) {
		c, in := clean, map[string]bool{"node1": true, "node2": true, "node3": true}
		for range rapid.IntRange(1, 5).Draw(t, "edits") {
			named, add := rapid.SliceOfN(rapid.SampledFrom(hosts), 1, 3).Draw(t, "hosts"), rapid.Bool().Draw(t, "add")
			files, err := c.EditHostGroup(site.with(nil), "nodes", named, add)
			if err != nil {
				t.Fatal(err)
			}
			for _, host := range named {
				in[host] = add
			}
			c, _ = Check(files, mondayNoon)
		}
		c, _ = Load(c.KeepHostEdits(site.with(nil)), mondayNoon)
		want := slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return !in[host] })
		nodes, most := c.HostGroups()[0].Members, c.HostGroups()[1].Members
		if !slices.Equal(nodes, want) || slices.Contains(most, "node1") != in["node1"] {
			t.Fatal(nodes, most, want)
		}
		if slices.Equal(nodes, clean.HostGroups()[0].Members) && len(c.hostEdits) > 0 {
			t.Fatal("edits that cancel out left", c.hostEdits)
		}
	})
}
