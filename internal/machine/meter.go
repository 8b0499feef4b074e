package machine

import (
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"basalt/api"
)

// The periods over which LSF averages.
const (
	shortQueuePeriod = 15 * time.Second
	longQueuePeriod  = 15 * time.Minute
	ratePeriod       = time.Minute
)

// decay moves an exponential average towards the value that has held for elapsed.
func decay(average, value float64, elapsed, period time.Duration) float64 {
	return value + (average-value)*math.Exp(-elapsed.Seconds()/period.Seconds())
}

// counters are the kernel's totals since boot.
type counters struct {
	taken                   time.Time
	busySeconds, allSeconds float64
	swappedPages            float64
	diskKilobytes           float64
}

// Meter measures the whole machine. It is for one goroutine.
type Meter struct {
	last             counters
	r15s, ut, pg, io float64
}

// NewMeter returns a Meter that has taken no sample.
func NewMeter() *Meter { return &Meter{} }

// Sample returns the load now. An index that cannot be read is zero.
func (m *Meter) Sample() *api.Load {
	load := &api.Load{}
	_, free := tmpSpace()
	load.Tmp = float64(free) / megabyte
	load.Ls, load.It = logins(utmpPath, time.Now(), uptime())

	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return load
	}
	if memory, err := proc.Meminfo(); err == nil {
		load.Mem = float64(availableBytes(memory)) / megabyte
		load.Swp = float64(orZero(memory.SwapFreeBytes)) / megabyte
	}
	if averages, err := proc.LoadAvg(); err == nil {
		load.R1M, load.R15M = averages.Load1, averages.Load15
	}
	if stat, err := proc.Stat(); err == nil {
		// The sampling thread is one of those that run.
		queue := float64(max(stat.ProcessesRunning, 1) - 1 + stat.ProcessesBlocked)
		m.advance(readCounters(stat.CPUTotal), queue, load.R1M)
	}
	load.R15S, load.Ut, load.Pg, load.Io = m.r15s, m.ut, m.pg, m.io
	return load
}

func (m *Meter) advance(now counters, queue, minuteQueue float64) {
	last := m.last
	m.last = now
	if last.taken.IsZero() {
		// Totals since boot say little about now, so the averages start from the kernel's own.
		m.r15s, m.ut = minuteQueue, min(1, minuteQueue/float64(len(allowedCPUs())))
		return
	}
	elapsed := now.taken.Sub(last.taken)
	if elapsed <= 0 {
		return
	}
	m.r15s = decay(m.r15s, queue, elapsed, shortQueuePeriod)
	if all := now.allSeconds - last.allSeconds; all > 0 {
		m.ut = decay(m.ut, min(1, max(0, now.busySeconds-last.busySeconds)/all), elapsed, ratePeriod)
	}
	m.pg = decay(m.pg, max(0, now.swappedPages-last.swappedPages)/elapsed.Seconds(), elapsed, ratePeriod)
	m.io = decay(m.io, max(0, now.diskKilobytes-last.diskKilobytes)/elapsed.Seconds(), elapsed, ratePeriod)
}

func readCounters(cpu procfs.CPUStat) counters {
	busy := cpu.User + cpu.Nice + cpu.System + cpu.IRQ + cpu.SoftIRQ + cpu.Steal
	now := counters{taken: time.Now(), busySeconds: busy, allSeconds: busy + cpu.Idle + cpu.Iowait}
	vmstat, _ := os.ReadFile("/proc/vmstat")
	for line := range strings.Lines(string(vmstat)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		count, _ := strconv.ParseFloat(value, 64)
		switch name {
		case "pswpin", "pswpout":
			now.swappedPages += count
		case "pgpgin", "pgpgout":
			now.diskKilobytes += count
		}
	}
	return now
}

// availableBytes estimates MemAvailable for kernels before 3.14. Shared memory counts as cache but cannot be dropped.
func availableBytes(memory procfs.Meminfo) uint64 {
	if memory.MemAvailableBytes != nil {
		return *memory.MemAvailableBytes
	}
	cache := orZero(memory.BuffersBytes) + orZero(memory.CachedBytes) + orZero(memory.SReclaimableBytes)
	return orZero(memory.MemFreeBytes) + cache - min(cache, orZero(memory.ShmemBytes))
}

func uptime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now)
	return time.Duration(now.Nano())
}
