// Package trace reads the record of a cluster's past jobs: LSF's lsb.acct, or the Standard Workload Format.
package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"time"
)

// What a trace may hold.
const (
	MaxJobs  = 10_000_000
	MaxHosts = 100_000
	// maxCPUs bounds a host's, and maxTasks a job's.
	maxCPUs  = 1<<16 - 1
	maxTasks = 1 << 24
	// maxSeconds bounds a time or a duration, at about 250 years.
	maxSeconds = 8e9
)

// Format is a kind of trace.
type Format string

// The formats.
const (
	Accounting Format = "lsb.acct"
	Standard   Format = "Standard Workload Format"
)

// Trace is the jobs that can be replayed, in order of arrival.
type Trace struct {
	Format Format
	Jobs   []Job
	// Hosts are what the trace tells of its cluster.
	Hosts []Host
	Zone  *time.Location
	// Skipped is the records that are not among the jobs, and Notes what was changed in those that are.
	Skipped, Notes Tallies
}

// Job is one job, or one element of an array.
type Job struct {
	Arrival time.Time
	// Waited is how long it waited in fact, or Unknown.
	Waited, Ran     time.Duration
	Limit, Estimate time.Duration // zero is none
	Tasks           int
	CPUs            float64 // that it kept busy
	*Request
}

// Unknown is a duration that the trace does not have.
const Unknown time.Duration = -1

// Request is the rest of a submission. Jobs that are alike share one.
type Request struct {
	User, UnixGroup, FromHost             string
	Queue, Project, Application, JobGroup string
	Requirement                           string
	Hosts                                 string // -m
	Exclusive                             bool
}

// Host is a host of the traced cluster.
type Host struct {
	Name string
	CPUs int
}

// Tally counts the jobs to which something applies.
type Tally struct {
	What string `json:"what"`
	Jobs int    `json:"jobs"`
	// Example says more about the first of them.
	Example string `json:"example,omitempty"`
}

// Tallies are in order of first appearance.
type Tallies []Tally

// maxTallies bounds the kinds that are told apart.
const maxTallies = 20

// Add counts a job.
func (t *Tallies) Add(what, example string) {
	find := func() int { return slices.IndexFunc(*t, func(tally Tally) bool { return tally.What == what }) }
	if len(*t) >= maxTallies && find() < 0 {
		what, example = "other causes", what
	}
	if i := find(); i >= 0 {
		(*t)[i].Jobs++
	} else {
		*t = append(*t, Tally{what, 1, example})
	}
}

// Jobs is their sum.
func (t Tallies) Jobs() (sum int) {
	for _, tally := range t {
		sum += tally.Jobs
	}
	return sum
}

// Read tells the format by the content, which may be gzipped. An error has the name and the line.
func Read(name string, file io.Reader) (*Trace, error) {
	const window = 64 << 10
	text := bufio.NewReaderSize(file, window)
	if magic, _ := text.Peek(2); string(magic) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		text = bufio.NewReaderSize(unpacked, window)
	}
	b := &builder{Trace: Trace{Zone: time.UTC}, name: name, requests: make(map[Request]*Request)}
	read := b.readStandard
	if start, _ := text.Peek(window); isAccounting(start) {
		read = b.readAccounting
	}
	if err := read(text); err != nil {
		return nil, err
	}
	if len(b.Jobs) == 0 {
		return nil, fmt.Errorf("%s has no job that ran, in %d records of %s", name, b.Skipped.Jobs(), b.Format)
	}
	slices.SortStableFunc(b.Jobs, func(a, b Job) int { return a.Arrival.Compare(b.Arrival) })
	return &b.Trace, nil
}

// isAccounting goes by the first record, which in lsb.acct starts with its type in quotes.
func isAccounting(start []byte) bool {
	for line := range bytes.Lines(start) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return line[0] == '"'
		}
	}
	return false
}

type builder struct {
	Trace
	name     string
	requests map[Request]*Request
}

func (b *builder) add(job Job, request Request) error {
	if len(b.Jobs) == MaxJobs {
		return fmt.Errorf("there are more than %d jobs: replay a part of them", MaxJobs)
	}
	job.Request = cmp.Or(b.requests[request], &request)
	b.requests[request] = job.Request
	b.Jobs = append(b.Jobs, job)
	return nil
}

// seconds takes what is negative for none.
func seconds[N int64 | float64](n N) time.Duration {
	return time.Duration(min(max(float64(n), 0), maxSeconds)*1000) * time.Millisecond
}
