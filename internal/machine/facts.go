// Package machine reads what a host is and how busy it is, in LSF's terms and units.
package machine

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"basalt/api"
)

const (
	megabyte = 1 << 20

	cpuDirectory = "/sys/devices/system/cpu"
	// tmpDirectory is what LSF's tmp index measures, whatever TMPDIR says.
	tmpDirectory = "/tmp"
)

// Facts describes this machine. CPUs are cores, as in LSF, and only those that this process may run on count.
func Facts() (*api.HostFacts, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, err
	}
	memory, err := proc.Meminfo()
	if err != nil {
		return nil, fmt.Errorf("cannot read the machine's memory: %w", err)
	}
	// Reading all of /proc/cpuinfo is slow on a large machine, and only its first entry is needed.
	facts := &api.HostFacts{
		Arch:        runtime.GOARCH,
		CpuModel:    cpuModel(readHead("/proc/cpuinfo")),
		MemoryBytes: int64(orZero(memory.MemTotalBytes)),
		SwapBytes:   int64(orZero(memory.SwapTotalBytes)),
	}
	facts.TmpBytes, _ = tmpSpace()
	countCores(facts, cpuDirectory, allowedCPUs())
	return facts, nil
}

func orZero(value *uint64) uint64 {
	if value == nil {
		return 0
	}
	return *value
}

// readHead returns the start of a file, or nothing.
func readHead(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head := make([]byte, 4096)
	n, _ := file.Read(head)
	return string(head[:n])
}

func cpuModel(cpuinfo string) string {
	for line := range strings.Lines(cpuinfo) {
		label, value, _ := strings.Cut(line, ":")
		// POWER calls it "cpu".
		if label = strings.TrimSpace(label); label == "model name" || label == "cpu" {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// cpuID is the kernel's number for a hardware thread.
type cpuID int

func allowedCPUs() []cpuID {
	var cpus []cpuID
	if self, err := procfs.Self(); err == nil {
		status, _ := self.NewStatus()
		for _, cpu := range status.CpusAllowedList {
			cpus = append(cpus, cpuID(cpu))
		}
	}
	if len(cpus) == 0 {
		for cpu := range runtime.NumCPU() {
			cpus = append(cpus, cpuID(cpu))
		}
	}
	return cpus
}

// countCores fills in the topology. Where the kernel shows none, each CPU that Go can use is a core.
func countCores(facts *api.HostFacts, dir string, cpus []cpuID) {
	type (
		socketID string
		// A core is known by its list of threads, as core numbers repeat between dies.
		coreID string
	)
	sockets, cores, threads := map[socketID]bool{}, map[coreID]bool{}, 0
	for _, cpu := range cpus {
		topology := dir + "/cpu" + strconv.Itoa(int(cpu)) + "/topology/"
		// An offline CPU has no topology, though an affinity mask may still name it.
		if core := readHead(topology + "thread_siblings_list"); core != "" {
			sockets[socketID(readHead(topology+"physical_package_id"))] = true
			cores[coreID(core)] = true
			threads++
		}
	}
	facts.Cpus = uint32(cmp.Or(len(cores), runtime.NumCPU()))
	facts.Sockets = uint32(max(len(sockets), 1))
	facts.CoresPerSocket = facts.Cpus / facts.Sockets
	facts.ThreadsPerCore = max(uint32(threads)/facts.Cpus, 1)
}

func tmpSpace() (totalBytes, freeBytes int64) {
	var status unix.Statfs_t
	if unix.Statfs(tmpDirectory, &status) != nil {
		return 0, 0
	}
	return int64(status.Blocks) * status.Bsize, int64(status.Bavail) * status.Bsize
}
