package machine

import (
	"time"

	"basalt/api"
)

type runID uint64

// JobMeter works out the load of a host that shares its machine with others, as if only its own jobs ran there.
// It is for one goroutine.
type JobMeter struct {
	facts               *api.HostFacts
	started, sampled    time.Time
	cpuMillis           map[runID]int64
	r15s, r1m, r15m, ut float64
}

// NewJobMeter returns the meter of an idle host.
func NewJobMeter(facts *api.HostFacts) *JobMeter {
	now := time.Now()
	return &JobMeter{facts: facts, started: now, sampled: now}
}

// Sample returns the load, given the latest progress of each of the host's running jobs.
func (m *JobMeter) Sample(running []*api.RunProgress) *api.Load {
	return m.sampleAt(time.Now(), running)
}

func (m *JobMeter) sampleAt(now time.Time, running []*api.RunProgress) *api.Load {
	var queue float64
	var memory, swap, busyMillis int64
	cpuMillis := make(map[runID]int64, len(running))
	for _, progress := range running {
		id, usage := runID(progress.GetRun()), progress.GetUsage()
		queue += float64(progress.GetRunnable())
		memory += usage.GetMemoryBytes()
		swap += usage.GetSwapBytes()
		cpuMillis[id] = usage.GetCpuMillis()
		busyMillis += max(0, cpuMillis[id]-m.cpuMillis[id])
	}
	if elapsed := now.Sub(m.sampled); elapsed > 0 {
		// Progress comes at its own pace, so one sample may hold more CPU time than fits. Only the average is capped.
		busy := float64(busyMillis) / 1000 / elapsed.Seconds() / float64(max(m.facts.GetCpus(), 1))
		m.ut = min(1, decay(m.ut, busy, elapsed, ratePeriod))
		m.r15s = decay(m.r15s, queue, elapsed, shortQueuePeriod)
		m.r1m = decay(m.r1m, queue, elapsed, time.Minute)
		m.r15m = decay(m.r15m, queue, elapsed, longQueuePeriod)
		m.sampled, m.cpuMillis = now, cpuMillis
	}
	return &api.Load{
		R15S: m.r15s,
		R1M:  m.r1m,
		R15M: m.r15m,
		Ut:   m.ut,
		It:   now.Sub(m.started).Truncate(time.Minute).Minutes(),
		Tmp:  float64(m.facts.GetTmpBytes()) / megabyte,
		Swp:  float64(max(0, m.facts.GetSwapBytes()-swap)) / megabyte,
		Mem:  float64(max(0, m.facts.GetMemoryBytes()-memory)) / megabyte,
	}
}
