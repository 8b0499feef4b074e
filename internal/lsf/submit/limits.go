package submit

import (
	"errors"
	"strings"
	"time"

	"basalt/internal/lsf"
)

// Limits is the limits other than those of run time and memory. A size is nil if it was not given.
type Limits struct {
	CPULimit                                               lsf.RunTime
	ProcessLimit, ThreadLimit                              uint32
	SwapLimit, CoreLimit, StackLimit, DataLimit, FileLimit *lsf.Size
	// UserLimits is -ul.
	UserLimits bool
}

func setUserLimits(r *Request, _ string) error { r.UserLimits = true; return nil }

func setRunLimit(r *Request, text string) error { return readRunTime(&r.RunLimit, text) }
func setEstimate(r *Request, text string) error { return readRunTime(&r.Estimate, text) }
func setCPULimit(r *Request, text string) error { return readRunTime(&r.CPULimit, text) }

func readRunTime(field *lsf.RunTime, text string) (err error) {
	*field, err = lsf.ParseRunTime(strings.TrimSpace(text))
	return err
}

func setPendingLimit(r *Request, text string) error { return readDuration(&r.PendingLimit, text) }
func setEligibleLimit(r *Request, text string) error {
	return readDuration(&r.EligiblePendingLimit, text)
}
func setWarningTime(r *Request, text string) error { return readDuration(&r.WarningTime, text) }

func readDuration(field *time.Duration, text string) error {
	var parsed lsf.RunTime
	err := readRunTime(&parsed, text)
	*field = parsed.Duration
	return expect(err == nil && parsed.HostSpec == "", text, "minutes or hours:minutes")
}

func setWarningSignal(r *Request, text string) (err error) {
	r.WarningSignal, err = parseSignal(text)
	return err
}

func setProcessLimit(r *Request, text string) (err error) {
	r.ProcessLimit, err = parseCount(text)
	return err
}

func setThreadLimit(r *Request, text string) (err error) {
	r.ThreadLimit, err = parseCount(text)
	return err
}

func setMemoryLimit(r *Request, text string) (err error) {
	text, r.MemoryLimitAtOnce = strings.CutSuffix(strings.TrimSpace(text), "!")
	if r.MemoryLimit, err = lsf.ParseSize(text); err == nil && r.MemoryLimit.Value == 0 {
		return errors.New("a memory limit must be above 0")
	}
	return err
}

// clusterUnit leaves a bare number to LSF_UNIT_FOR_LIMITS.
const clusterUnit lsf.Bytes = 0

func setCoreLimit(r *Request, text string) error { return readSize(&r.CoreLimit, text, clusterUnit) }
func setMemoryCeiling(r *Request, text string) error {
	return readPositiveSize(&r.MemoryCeiling, text, clusterUnit)
}

func setSwapLimit(r *Request, text string) error {
	return readPositiveSize(&r.SwapLimit, text, clusterUnit)
}
func setStackLimit(r *Request, text string) error {
	return readPositiveSize(&r.StackLimit, text, clusterUnit)
}
func setDataLimit(r *Request, text string) error { return readPositiveSize(&r.DataLimit, text, lsf.KB) }
func setFileLimit(r *Request, text string) error { return readPositiveSize(&r.FileLimit, text, lsf.KB) }

func readSize(field **lsf.Size, text string, bareUnit lsf.Bytes) error {
	size, err := lsf.ParseSize(strings.TrimSpace(text))
	if size.Unit == 0 {
		size.Unit = bareUnit
	}
	*field = &size
	return err
}

func readPositiveSize(field **lsf.Size, text string, bareUnit lsf.Bytes) error {
	if err := readSize(field, text, bareUnit); err != nil {
		return err
	}
	return expect((*field).Value > 0, text, "above 0")
}
