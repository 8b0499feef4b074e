// Package lsf holds LSF's vocabulary: identifiers, sizes, times and array indices. Its subpackages are LSF's
// languages. None of them does I/O, reads a clock, or does work at start-up.
package lsf

import "time"

// Version is the LSF release that Basalt stands in for.
const Version = "10.1"

// JobID names a job or a whole array.
type JobID uint64

// Refusal is a request's rejection: LSF's sentence, which programs match, and Basalt's explanation.
type Refusal struct {
	Message string   // without a full stop
	Details []string // a line each
	// RetryAfter is set if the cause will pass, and the request should be made again.
	RetryAfter time.Duration
}

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a Refusal.
func Refuse(message string, details ...string) *Refusal {
	return &Refusal{Message: message, Details: details}
}
