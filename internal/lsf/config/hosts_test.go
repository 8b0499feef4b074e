package config

import (
	"fmt"
	"strings"
	"testing"

	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

func profileOf(c *Config, name string, d Detected) Profile {
	host, _ := c.Host(name)
	return c.Profile(host, d)
}

func valuesOf(c *Config, p Profile) map[string]resreq.Value {
	values := map[string]resreq.Value{}
	for id, value := range p.Values {
		values[c.Catalog.Get(id).Name] = value
	}
	return values
}

func TestHostNames(t *testing.T) {
	c, _ := mustLoad(t, texts{"lsf.cluster.lab": block("Host", "HOSTNAME", "a.x", "a.y", "B.x", "c")})
	for name, want := range map[string]string{"A.X": "a.x", "a": "", "b": "B.x", "b.y": "", "c.z": "c", "": ""} {
		got := ""
		if host, found := c.Host(name); found {
			got = host.Name
		}
		equal(t, name, got, want)
	}
}

func TestChooseHosts(t *testing.T) {
	c, _ := mustLoad(t, nil)
	// The hosts are head, node1 to node3, gpu1 and desk.
	for list, want := range map[string]string{
		"":                       "{[0 0 0 0 0 0] []}",
		"lab":                    "{[0 0 0 0 0 0] []}",
		"none":                   "{[-1 -1 -1 -1 -1 -1] []}",
		"HEAD+2 gpu1+":           "{[2 -1 -1 -1 1 -1] []}",
		"others+1 most":          "{[1 0 1 0 0 1] []}",
		"~nodes all":             "{[0 -1 -1 -1 0 0] []}",
		"node[1,3-9] *pu*":       "{[-1 0 -1 0 0 -1] []}",
		"nodes! ~node2 node3+4!": "{[-1 0 -1 4 -1 -1] [1 3]}",
	} {
		choice, err := c.ChooseHosts(strings.Fields(list))
		equal(t, list, fmt.Sprint(choice, err), want+" <nil>")
	}
	for list, name := range map[string]string{
		"node1 gone+2": "gone", "all ~gone": "gone", "~node1": "~node1", "node[7-9]": "node[7-9]", "node[1": "node[1", "node1+x": "node1+x",
	} {
		_, err := c.ChooseHosts(strings.Fields(list))
		equal(t, list, fmt.Sprint(err), name+": Bad host name, host group name or cluster name")
	}
}

func TestDanglingHostsAddNothing(t *testing.T) {
	for _, list := range []string{"gone", "gone*", "~node1"} {
		equal(t, list, loadQueue(t, "HOSTS = "+list).Hosts.Level, []int{-1, -1, -1, -1, -1, -1})
	}
}

func TestDetection(t *testing.T) {
	c, _ := mustLoad(t, nil)
	for _, test := range []struct {
		host     string
		detected Detected
		want     string
	}{
		{"head", Detected{}, "  1"},
		{"head", Detected{Arch: "amd64", CPUModel: "Acme(R) Chip 9000 @ 2.10GHz"}, "LINUX Fast 2.5"},
		{"head", Detected{Arch: "amd64", CPUModel: "Other"}, "LINUX DEFAULT 1"},
		{"head", Detected{Arch: "arm64"}, "LINUX_ARM64 Arm 3"},
		{"head", Detected{Arch: "arm64", LocalResources: "[type linux] [model slow]"}, "LINUX Slow 0.5"},
		{"node1", Detected{Arch: "arm64", LocalResources: "[model Slow]"}, "LINUX Fast 2.5"},
	} {
		p := profileOf(c, test.host, test.detected)
		equal(t, fmt.Sprint(test.detected), fmt.Sprintf("%s %s %g", p.Type, p.Model, p.CPUFactor), test.want)
	}
}

func TestSlots(t *testing.T) {
	rows := func(lines ...string) string {
		return block("Host", "HOST_NAME MXJ JL/U", strings.Join(lines, "\n")) + block("HostGroup", "GROUP_NAME GROUP_MEMBER", "g (node[2-3])")
	}
	for text, want := range map[string]string{
		rows("default 1 -", "LINUX 2 -", "Fast 3 -", "g 4 -", "node3 5 -"): "2 3 4 5 2 0",
		rows("node* ! -", "gpu1 () -"):                                     "0 -1 -1 -1 -2 0",
		rows():                                                             "-2 -2 -2 -2 -2 0",
		rows("default 8 2", "g 4 -"):                                       "8 8 4 4 8 0",
		rows("#if time(8-17)", "g 1 -", "#endif", "default 8 -"):           "8 8 1 1 8 0",
	} {
		c, _ := mustLoad(t, texts{"lsb.hosts": text})
		var got []string
		for _, host := range c.Hosts {
			p := c.Profile(host, Detected{Arch: "amd64"})
			got = append(got, fmt.Sprint(p.Slots))
		}
		equal(t, text, strings.Join(got, " "), want)
	}
	c, _ := mustLoad(t, texts{"lsb.hosts": rows("default 0 -", "Fast 3 -")})
	equal(t, "slots before joining", profileOf(c, "head", Detected{}).Slots, SlotPerCPU)
}

func TestResources(t *testing.T) {
	c, report := mustLoad(t, texts{
		"lsf.shared": site["lsf.shared"] + block("Resource", "RESOURCENAME TYPE INTERVAL", "heat Numeric 30"),
		"lsf.cluster.lab": siteHosts + block("ResourceMap", "RESOURCENAME LOCATION",
			"licence (2@[others] 5@[node[1-2]] 1@[gpu1])", "scratch 10@[default]", "heat [default]"),
	})
	local := Detected{LocalResources: "[resourcemap 1*year] [resourcemap 2*year] [resourcemap r9*rack] [resourcemap 9*licence] [resource gone]"}
	node, gpu := profileOf(c, "node1", local), profileOf(c, "gpu1", Detected{})
	equal(t, "node1", valuesOf(c, node), map[string]resreq.Value{
		"ssd": resreq.Number(1), "rack": resreq.Text("r1"), "scratch": resreq.Number(10), "year": resreq.Number(2), "heat": {},
	})
	equal(t, "gpu1", valuesOf(c, gpu), map[string]resreq.Value{
		"gpu": resreq.Number(1), "scratch": resreq.Number(40), "licence": resreq.Number(1), "heat": {},
	})
	equal(t, "exclusive", gpu.Exclusive[0].Name, "gpu")
	licence, _ := c.Catalog.Lookup("licence")
	equal(t, "pools", c.Pools, []*Pool{{licence, resreq.Number(5), []HostIndex{1, 2}, nil}, {licence, resreq.Number(2), []HostIndex{0, 3, 5}, nil}})
	equal(t, "node1's pool", node.Pools[licence.ID] == c.Pools[0], true)
	for name, want := range map[string][2]bool{"licence": {true, true}, "scratch": {true, false}, "heat": {true, false}, "year": {}, "ssd": {}} {
		resource, _ := c.Catalog.Lookup(name)
		equal(t, name+" dynamic, pooled", [2]bool{resource.Dynamic, c.Setting().Pooled(resource)}, want)
	}
	equal(t, "warnings", len(report.Warnings), 0)
}

func TestFacts(t *testing.T) {
	c, _ := mustLoad(t, texts{
		"lsf.conf": `LSF_LOCAL_RESOURCES="[resource ssd]"`,
		"basalt.facts": block("Host", "HOSTNAME NCPUS MAXMEM MAXTMP LOCAL_RESOURCES",
			`node[1-2] 32 64GB - "[resource gpu] [type LINUX]"`, "default 4 512 1T ()", "node2 8 - - ([resource gpu])"),
	})
	equal(t, "head", c.Facts(c.Hosts[0]), Facts{4, 512 * lsf.MB, 0, lsf.TB, "[resource ssd]"})
	equal(t, "node1", c.Facts(c.Hosts[1]), Facts{32, 64 * lsf.GB, 0, lsf.TB, "[resource gpu] [type LINUX]"})
	equal(t, "node2", c.Facts(c.Hosts[2]), Facts{8, 64 * lsf.GB, 0, lsf.TB, "[resource gpu]"})
}
