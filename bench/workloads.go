package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/procfs"
)

const (
	arraySize   = 2000
	hugeSize    = 1_000_000
	submissions = 301
)

// manager is a running cluster of either kind.
type manager interface {
	// submit submits /bin/true, as an array if size is not zero.
	submit(size int, hold bool) error
	// drain returns when no job is left, with an error unless that many have succeeded.
	drain(jobs int) error
	controllerPID() (int, error)
}

type workload struct {
	figure       string
	moreIsBetter bool
	basaltOnly   bool // Slurm is not set up for arrays of this size
	measure      func(manager) (float64, error)
}

func workloads() []workload {
	return []workload{
		{figure: "Array of 2,000 /bin/true, jobs/s", moreIsBetter: true, measure: arrayRate},
		{figure: "One submission, ms", measure: func(m manager) (float64, error) {
			return median(submissions, func() (float64, error) { return submissionTime(m, 0) })
		}},
		{figure: "Array of 1,000,000 accepted, ms", basaltOnly: true, measure: func(m manager) (float64, error) {
			return submissionTime(m, hugeSize)
		}},
		{figure: "Array of 1,000,000, controller growth, MB", basaltOnly: true, measure: hugeArrayGrowth},
	}
}

func submissionTime(m manager, size int) (milliseconds float64, err error) {
	start := time.Now()
	err = m.submit(size, true)
	return time.Since(start).Seconds() * 1000, err
}

func arrayRate(m manager) (float64, error) {
	start := time.Now()
	if err := m.submit(arraySize, false); err != nil {
		return 0, err
	}
	err := m.drain(arraySize)
	return arraySize / time.Since(start).Seconds(), err
}

func hugeArrayGrowth(m manager) (megabytes float64, err error) {
	pid, err := m.controllerPID()
	if err != nil {
		return 0, err
	}
	controller, err := procfs.NewProc(pid)
	if err != nil {
		return 0, fmt.Errorf("the controller: %w", err)
	}
	before, beforeErr := controller.NewStatus()
	submitErr := m.submit(hugeSize, true)
	after, afterErr := controller.NewStatus()
	return (float64(after.VmRSS) - float64(before.VmRSS)) / (1 << 20), errors.Join(beforeErr, submitErr, afterErr)
}
