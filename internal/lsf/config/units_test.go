package config

import (
	"testing"
	"time"

	"basalt/internal/lsf/resreq"
)

func unitFiles(rows ...string) texts {
	return texts{
		"lsb.params": block("Parameters", "COMPUTE_UNIT_TYPES = shelf rack!"),
		"lsb.hosts":  site["lsb.hosts"] + block("ComputeUnit", append([]string{"NAME MEMBER TYPE"}, rows...)...),
		"lsb.queues": queueText("a", "HOSTS = r1", "EXCLUSIVE = CU[shelf]") + queueText("b", "EXCLUSIVE = CU"),
	}
}

func TestComputeUnits(t *testing.T) {
	c, report := mustLoad(t, unitFiles("s1 (nodes ~node3) shelf", "s2 (node3) shelf", "s3 (gpu1) shelf", "r1 (s[1-2]) rack"))
	equal(t, "warnings", report.Warnings, nil)
	equal(t, "rack", c.UnitOf(3, 1).Hosts, []HostIndex{1, 2, 3})
	equal(t, "shelf", c.UnitOf(3, 0).Name, "s2")
	equal(t, "outside", []*ComputeUnit{c.UnitOf(0, 0), c.UnitOf(4, 1)}, []*ComputeUnit{nil, nil})
	equal(t, "as hosts", c.Queues[0].Hosts.Level, []int{Excluded, 0, 0, 0, Excluded, Excluded})
	equal(t, "exclusive", []int{c.Queues[0].ExclusiveUnitLevels, c.Queues[1].ExclusiveUnitLevels}, []int{1, 2})
}

func TestComputeUnitsThatDoNotNest(t *testing.T) {
	_, report := mustLoad(t, unitFiles("s1 (node1) shelf", "s2 (node1) shelf", "r1 (s1 node2) rack", "r2 (s1) rack", "x (r1) row"))
	expectFinding(t, report.Warnings, "lsb.hosts:13", "already in compute unit s1")
	expectFinding(t, report.Warnings, "lsb.hosts:14", "node2, which is no earlier compute unit of type shelf")
	expectFinding(t, report.Warnings, "lsb.hosts:15", "already in compute unit r1")
	expectFinding(t, report.Warnings, "lsb.hosts:16", `"row" is not in COMPUTE_UNIT_TYPES`)
}

func TestReservationRangesAndMethods(t *testing.T) {
	c, report := mustLoad(t, texts{
		"lsb.queues":    queueText("a", "RESRSV_LIMIT = [mem=30, 1GB] [licence=4] [year=1]", "RES_REQ = rusage[mem=10]"),
		"lsb.resources": block("ReservationUsage", "RESOURCE METHOD", "licence PER_SLOT", "mem PER_JOB"),
	})
	licence, _ := c.Catalog.Lookup("licence")
	queue, _ := c.Queue("a")
	equal(t, "ranges", queue.ReservationRanges, []resreq.Range{{Resource: c.Catalog.Get(resreq.Mem), Min: 30, Max: 1024}, {Resource: licence, Max: 4}})
	equal(t, "methods", c.Setting().Methods, map[resreq.ID]resreq.Per{licence.ID: resreq.PerTask, resreq.Mem: resreq.PerJob})
	expectFinding(t, report.Warnings, "lsb.queues:3", "year is not a consumable")
	expectFinding(t, report.Warnings, "lsb.queues:4", "the RES_REQ of queue a is ignored")
	for _, line := range []string{
		"RESRSV_LIMIT = [mem=2,1]", "RESRSV_LIMIT = [mem]", "RESRSV_LIMIT = mem=1", "RESRSV_LIMIT = [licence=1G]",
		"RESRSV_LIMIT = [mem=1] [mem=2]", "EXCLUSIVE = CUBE",
	} {
		_, report := Load(site.with(texts{"lsb.queues": queueText("a", line)}), time.Time{})
		expectFinding(t, report.Errors, "lsb.queues:3", "must be")
	}
}

func TestWhoReportsADynamicResource(t *testing.T) {
	c, _ := mustLoad(t, texts{
		"lsf.conf":   "LSF_MASTER_LIST=node2\nLSF_ELIM_RESTARTS=3",
		"lsf.shared": site["lsf.shared"] + block("Resource", "RESOURCENAME TYPE INTERVAL", "a Numeric 30", "b Numeric 30", "own String 9"),
		"lsf.cluster.lab": siteHosts + block("Parameters", "ELIMARGS = -v now") +
			block("ResourceMap", "RESOURCENAME LOCATION", "a [all]", "b [node3 node1 node2]"),
	})
	equal(t, "all", c.Pools[0].Reporters, []HostIndex{2, 0, 1, 3, 4, 5})
	equal(t, "a list", c.Pools[1].Reporters, []HostIndex{3, 1, 2})
	equal(t, "unmapped", valuesOf(c, profileOf(c, "head", Detected{})), map[string]resreq.Value{"own": {}})
	equal(t, "parameters", c.Elims, ElimParams{[]string{"-v", "now"}, 97, 3, 4 * time.Second})
}
