package keeper

import (
	"time"

	"golang.org/x/sys/unix"

	"basalt/api"
)

const (
	// A run is sampled often while it is young, since that is when programs allocate.
	youth            = time.Second
	youthInterval    = 100 * time.Millisecond
	sampleInterval   = time.Second
	progressInterval = 3 * time.Second
	maxReportedPIDs  = 1024
	megabyte         = 1 << 20
)

// sampleEpoch aligns the samples of all runs, so that one census serves them all.
var sampleEpoch = time.Now()

// meter adds up what a run's processes use.
type meter struct {
	timer                           *time.Timer
	started, due, sampled, reported time.Time

	cpu                              time.Duration
	memory, maxMemory, swap, maxSwap int64
	threads, maxThreads              uint32
	processes, maxProcesses          uint32
	virtual                          int64
	// byteSeconds is memory use integrated from started to sampled.
	byteSeconds float64
	peak        cpuPeak
}

// cpuPeak finds a run's busiest sampleInterval. A shorter window would show the coarseness of the kernel's ticks.
type cpuPeak struct {
	cpus  float64
	after time.Duration
	// The run's age and CPU time when the present window began.
	windowAge, windowCPU time.Duration
}

func (p *cpuPeak) add(age, cpu time.Duration) {
	// Samples come a little early or late.
	window := age - p.windowAge
	if window < sampleInterval-youthInterval {
		return
	}
	if cpus := (cpu - p.windowCPU).Seconds() / window.Seconds(); cpus > p.cpus {
		p.cpus, p.after = cpus, age
	}
	p.windowAge, p.windowCPU = age, cpu
}

func (m *meter) start() {
	m.started = time.Now()
	m.sampled = m.started
	// Half an interval's delay leaves the shortest jobs alone.
	m.due = nextMultiple(m.started.Add(youthInterval/2), youthInterval)
	m.timer = time.NewTimer(time.Until(m.due))
}

// ticks never yields before the start.
func (m *meter) ticks() <-chan time.Time {
	if m.timer == nil {
		return nil
	}
	return m.timer.C
}

func nextMultiple(after time.Time, interval time.Duration) time.Time {
	return sampleEpoch.Add(after.Sub(sampleEpoch).Truncate(interval) + interval)
}

func (m *meter) schedule(now time.Time) {
	interval := sampleInterval
	if now.Sub(m.started) < youth {
		interval = youthInterval
	}
	m.due = nextMultiple(now, interval)
	m.timer.Reset(time.Until(m.due))
}

func (m *meter) add(members []process, now time.Time) {
	var cpu ticks
	m.memory, m.virtual, m.threads, m.processes = 0, 0, 0, uint32(len(members))
	for _, p := range members {
		cpu += p.cpu
		m.memory += p.residentBytes
		m.virtual += p.virtualBytes
		m.threads += p.threads
	}
	m.cpu = max(m.cpu, time.Duration(cpu)*tick)
	m.peak.add(now.Sub(m.started), m.cpu)
	m.maxMemory = max(m.maxMemory, m.memory)
	m.maxThreads = max(m.maxThreads, m.threads)
	m.maxProcesses = max(m.maxProcesses, m.processes)
	m.byteSeconds += float64(m.memory) * now.Sub(m.sampled).Seconds()
	m.sampled = now
}

func (m *meter) usage() *api.Usage {
	usage := &api.Usage{
		CpuMillis:      m.cpu.Milliseconds(),
		MaxMemoryBytes: m.maxMemory,
		MaxSwapBytes:   m.maxSwap,
		MaxThreads:     m.maxThreads,
		MaxProcesses:   m.maxProcesses,

		PeakCpus:            m.peak.cpus,
		PeakCpusAfterMillis: m.peak.after.Milliseconds(),
	}
	if elapsed := m.sampled.Sub(m.started); elapsed > 0 {
		usage.AverageMemoryBytes = min(m.maxMemory, int64(m.byteSeconds/elapsed.Seconds()))
	}
	return usage
}

// progress adds the figures that cost more to read, and so are not part of every sample.
func (m *meter) progress(members []process) *api.RunProgress {
	progress := &api.RunProgress{}
	var pids []int32
	m.swap = 0
	for _, p := range members {
		m.swap += p.swapBytes()
		progress.Runnable += p.runnableThreads()
		if len(pids) < maxReportedPIDs {
			pids = append(pids, int32(p.id))
		}
	}
	m.maxSwap, m.reported = max(m.maxSwap, m.swap), m.due
	usage := m.usage()
	usage.MemoryBytes, usage.SwapBytes, usage.Threads, usage.Pids = m.memory, m.swap, m.threads, pids
	progress.Usage = usage
	return progress
}

// total joins the samples with the kernel's account of the shell and of all that it waited for.
func (m *meter) total(shell *unix.Rusage) *api.Usage {
	m.cpu = max(m.cpu, time.Duration(shell.Utime.Nano()+shell.Stime.Nano()))
	// A child starts with its parent's peak, so only a clearly higher one is the job's own.
	var own unix.Rusage
	if unix.Getrusage(unix.RUSAGE_SELF, &own) == nil && shell.Maxrss > own.Maxrss+own.Maxrss/4 {
		m.maxMemory = max(m.maxMemory, shell.Maxrss<<10)
	}
	usage := m.usage()
	// What only the samples saw counts as user time, so that the parts add up.
	usage.SystemMillis = time.Duration(shell.Stime.Nano()).Milliseconds()
	usage.UserMillis = usage.CpuMillis - usage.SystemMillis
	usage.MinorFaults, usage.MajorFaults, usage.BlocksIn, usage.BlocksOut = shell.Minflt, shell.Majflt, shell.Inblock, shell.Oublock
	usage.VoluntarySwitches, usage.InvoluntarySwitches = shell.Nvcsw, shell.Nivcsw
	return usage
}

func (r *run) sample() {
	members, now := r.session.processes(r.meter.due), time.Now()
	defer r.meter.schedule(now)
	if len(members) == 0 {
		return
	}
	r.meter.add(members, now)
	r.warnAhead()
	r.enforceLimits()
	if r.meter.due.Sub(r.meter.reported) >= progressInterval {
		progress := r.meter.progress(members)
		progress.Run, progress.Whereabouts = uint64(r.key.id), r.whereabouts
		r.keeper.progressed(r.key, progress)
		r.setup.output.keepFresh(now)
	}
}
