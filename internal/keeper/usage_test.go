package keeper

import (
	"testing"
	"time"
)

func TestTheCPUPeakIsTheBusiestWholeWindow(t *testing.T) {
	var peak cpuPeak
	for _, sample := range []struct{ age, cpu time.Duration }{{100, 400}, {1000, 500}, {2000, 2500}, {3000, 3500}} {
		peak.add(sample.age*time.Millisecond, sample.cpu*time.Millisecond)
	}
	if peak.cpus != 2 || peak.after != 2*time.Second {
		t.Errorf("the peak is %v CPUs after %v", peak.cpus, peak.after)
	}
}
