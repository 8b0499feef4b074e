package bsub

import (
	"cmp"
	"math"
	"time"

	"golang.org/x/sys/unix"

	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
)

// takeUserLimits is -ul: this process's soft limits stand in for those that no option gave.
func takeUserLimits(r *submit.Request) {
	r.SwapLimit = cmp.Or(r.SwapLimit, softSize(unix.RLIMIT_AS))
	r.CoreLimit = cmp.Or(r.CoreLimit, softSize(unix.RLIMIT_CORE))
	r.StackLimit = cmp.Or(r.StackLimit, softSize(unix.RLIMIT_STACK))
	r.DataLimit = cmp.Or(r.DataLimit, softSize(unix.RLIMIT_DATA))
	r.FileLimit = cmp.Or(r.FileLimit, softSize(unix.RLIMIT_FSIZE))
	if memory := softSize(unix.RLIMIT_RSS); memory != nil {
		r.MemoryLimit = cmp.Or(r.MemoryLimit, *memory)
	}
	if processes, limited := softLimit(unix.RLIMIT_NPROC); limited {
		r.ProcessLimit = cmp.Or(r.ProcessLimit, uint32(min(processes, math.MaxInt32)))
	}
	if cpu, limited := softLimit(unix.RLIMIT_CPU); limited && cpu <= uint64(seconds(lsf.MaxRunTime)) {
		r.CPULimit = cmp.Or(r.CPULimit, lsf.RunTime{Duration: time.Duration(cpu) * time.Second})
	}
}

func softLimit(resource int) (value uint64, limited bool) {
	var limit unix.Rlimit
	err := unix.Getrlimit(resource, &limit)
	return limit.Cur, err == nil && limit.Cur != unix.RLIM_INFINITY
}

// softSize returns nil for a resource that is unlimited.
func softSize(resource int) *lsf.Size {
	bytes, limited := softLimit(resource)
	if !limited {
		return nil
	}
	return &lsf.Size{Value: float64(bytes) / float64(lsf.KB), Unit: lsf.KB}
}
