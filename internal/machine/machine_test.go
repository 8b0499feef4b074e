package machine

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"basalt/api"
)

func TestThisMachine(t *testing.T) {
	facts, err := Facts()
	if err != nil || facts.Cpus == 0 || facts.Sockets == 0 || facts.MemoryBytes == 0 {
		t.Fatalf("facts are %v: %v", facts, err)
	}
	meter := NewMeter()
	for range 2 {
		load := meter.Sample()
		if load.Mem <= 0 || load.Mem*megabyte > float64(facts.MemoryBytes) || !(load.Ut >= 0 && load.Ut <= 1) {
			t.Errorf("load is %v", load)
		}
	}
}

func writeFile(t *testing.T, path string, content []byte) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestCPUsAreCoresWithinTheAffinity(t *testing.T) {
	// Two sockets of two cores of two threads, and CPU 8 is offline.
	dir := t.TempDir()
	for cpu := range 8 {
		topology := fmt.Sprintf("%s/cpu%d/topology/", dir, cpu)
		writeFile(t, topology+"thread_siblings_list", fmt.Appendf(nil, "%d,%d\n", cpu%4, cpu%4+4))
		writeFile(t, topology+"physical_package_id", fmt.Appendf(nil, "%d\n", cpu%4/2))
	}
	for _, test := range []struct {
		allowed []cpuID
		want    *api.HostFacts
	}{
		{[]cpuID{0, 1, 2, 3, 4, 5, 6, 7, 8}, &api.HostFacts{Cpus: 4, Sockets: 2, CoresPerSocket: 2, ThreadsPerCore: 2}},
		{[]cpuID{0, 4}, &api.HostFacts{Cpus: 1, Sockets: 1, CoresPerSocket: 1, ThreadsPerCore: 2}},
		{[]cpuID{0, 1}, &api.HostFacts{Cpus: 2, Sockets: 1, CoresPerSocket: 2, ThreadsPerCore: 1}},
	} {
		got := &api.HostFacts{}
		if countCores(got, dir, test.allowed); !got.EqualVT(test.want) {
			t.Errorf("CPUs %v give %+v", test.allowed, got)
		}
	}
}

func TestCPUModel(t *testing.T) {
	for cpuinfo, want := range map[string]string{
		"cpu family\t: 6\nmodel name\t: Xeon Gold 6130\n": "Xeon Gold 6130",
		"processor\t: 0\ncpu\t\t: POWER9\n":               "POWER9",
		"processor\t: 0\nBogoMIPS\t: 50.00\n":             "",
	} {
		if got := cpuModel(cpuinfo); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAvailableMemoryOnOldKernels(t *testing.T) {
	memory := procfs.Meminfo{MemFreeBytes: new(uint64(100)), CachedBytes: new(uint64(50)), ShmemBytes: new(uint64(20))}
	if got := availableBytes(memory); got != 130 {
		t.Errorf("got %d", got)
	}
}

func TestLogins(t *testing.T) {
	records := make([]byte, 3*utmpSize())
	for _, at := range []int{0, 2 * utmpSize()} {
		binary.NativeEndian.PutUint16(records[at:], utmpUserProcess)
		copy(records[at+utmpLineStart:], "no-such-terminal")
	}
	path := filepath.Join(t.TempDir(), "utmp")
	writeFile(t, path, records)
	if count, idle := logins(path, time.Now(), time.Hour); count != 2 || idle != 60 {
		t.Errorf("%v logins, idle for %v minutes", count, idle)
	}
}

func near(got, want float64) bool { return math.Abs(got-want) < 0.01 }

func TestRatesSettle(t *testing.T) {
	meter, start := NewMeter(), time.Now()
	for seconds := 0.0; seconds < 900; seconds += 5 {
		taken := start.Add(time.Duration(seconds) * time.Second)
		meter.advance(counters{taken, seconds, 4 * seconds, 3 * seconds, 100 * seconds}, 2, 0)
	}
	if !near(meter.ut, 0.25) || !near(meter.r15s, 2) || !near(meter.pg, 3) || !near(meter.io, 100) {
		t.Errorf("the meter is %+v", meter)
	}
}

func TestAHostsLoadFollowsItsJobs(t *testing.T) {
	meter := NewJobMeter(&api.HostFacts{Cpus: 4, MemoryBytes: 1000 * megabyte})
	now, job := meter.started, &api.RunProgress{Run: 1, Runnable: 2, Usage: &api.Usage{MemoryBytes: 300 * megabyte}}
	var load *api.Load
	for range 100 {
		now = now.Add(5 * time.Second)
		job.Usage.CpuMillis += 10_000
		load = meter.sampleAt(now, []*api.RunProgress{job, {Run: 2}})
	}
	if load.Mem != 700 || !near(load.Ut, 0.5) || !near(load.R15S, 2) || load.R15M > 1 {
		t.Errorf("busy, the load is %+v", load)
	}
	if load = meter.sampleAt(now.Add(10*time.Minute), nil); load.Mem != 1000 || !near(load.Ut, 0) || !near(load.R1M, 0) {
		t.Errorf("idle, the load is %+v", load)
	}
}
