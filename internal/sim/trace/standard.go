package trace

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
)

// The fields of a line of the Standard Workload Format. Each is -1 if it is not known.
const (
	submitField = iota + 1
	waitField
	runField
	allocatedField
	cpuField
	_
	requestedField
	limitField
	memoryField
	_
	userField
	groupField
	_
	queueField
	standardFields = 18
)

// defaultStart stands for UnixStartTime: a Monday's midnight, in UTC.
const defaultStart = 946857600

// header is what the comments of a trace say.
type header struct {
	start             int64
	nodes, processors int
	queues            map[string]string // by number
}

func (b *builder) readStandard(text io.Reader) error {
	b.Format = Standard
	h := &header{start: defaultStart, queues: make(map[string]string)}
	lines := bufio.NewScanner(text)
	number := 1
	for ; lines.Scan(); number++ {
		var err error
		line := strings.Trim(lines.Text(), " \t\r\x1a\ufeff")
		if comment, found := strings.CutPrefix(line, ";"); found {
			err = b.readComment(h, comment)
		} else if line != "" {
			err = b.readJob(h, strings.Fields(line))
		}
		if err != nil {
			return fmt.Errorf("%s(%d): %w", b.name, number, err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s(%d): %w", b.name, number, err)
	}
	b.sizeCluster(h)
	return nil
}

func (b *builder) readComment(h *header, comment string) (err error) {
	key, rest, _ := strings.Cut(strings.TrimSpace(comment), ":")
	words := append(strings.Fields(rest), "", "")
	number := func(most int64) int64 {
		n, parseErr := strconv.ParseInt(words[0], 10, 64)
		if words[0] != "" && (parseErr != nil || n < -1 || n > most) {
			err = fmt.Errorf("%s is %.40q, not a whole number up to %d", key, words[0], most)
		}
		return max(n, 0)
	}
	switch key {
	case "UnixStartTime":
		h.start = cmp.Or(number(maxSeconds), defaultStart)
	case "MaxNodes":
		h.nodes = int(number(maxTasks))
	case "MaxProcs":
		h.processors = int(number(maxTasks))
	case "Queue":
		h.queues[words[0]] = words[1]
	case "TimeZoneString":
		if zone, unknown := time.LoadLocation(words[0]); unknown == nil {
			b.Zone = zone
		}
	}
	return err
}

func (b *builder) readJob(h *header, words []string) error {
	if len(words) != standardFields {
		return fmt.Errorf("a job has %d fields in the Standard Workload Format, and this line has %d; nor is the file an lsb.acct", standardFields, len(words))
	}
	var f [standardFields]float64
	for i, word := range words {
		var err error
		if f[i], err = strconv.ParseFloat(word, 64); err != nil || !(math.Abs(f[i]) <= 1e12) {
			return fmt.Errorf("field %d is %.40q, not a number up to 10^12", i+1, word)
		}
	}
	tasks := cmp.Or(max(f[allocatedField], 0), f[requestedField])
	switch {
	case f[submitField] > maxSeconds || f[runField] > maxSeconds || tasks > maxTasks:
		return errors.New("the job's times are beyond 250 years, or its processors above 16,777,216")
	case f[submitField] < 0:
		b.Skipped.Add("no submission time", "job "+words[0])
	case f[runField] < 0 || tasks < 1:
		b.Skipped.Add("never ran", "job "+words[0])
	default:
		return b.add(standardJob(h, &f, int(tasks)), standardRequest(h, &f, words))
	}
	return nil
}

func standardJob(h *header, f *[standardFields]float64, tasks int) Job {
	job := Job{
		Arrival: time.Unix(h.start, 0).Add(seconds(f[submitField])), Waited: Unknown,
		Ran: seconds(f[runField]), Limit: seconds(f[limitField]), Tasks: tasks, CPUs: float64(tasks),
	}
	if f[waitField] >= 0 {
		job.Waited = seconds(f[waitField])
	}
	if f[cpuField] >= 0 && f[runField] > 0 {
		job.CPUs *= min(f[cpuField]/f[runField], 1)
	}
	return job
}

func standardRequest(h *header, f *[standardFields]float64, words []string) Request {
	named := func(kind string, field int) string {
		if f[field] < 0 {
			return ""
		}
		return kind + words[field]
	}
	request := Request{
		User: cmp.Or(named("user", userField), "unknown"), UnixGroup: named("group", groupField),
		Queue: cmp.Or(h.queues[words[queueField]], named("queue", queueField)),
	}
	if f[memoryField] > 0 {
		request.Requirement = fmt.Sprintf("rusage[mem=%.0fKB/task]", f[memoryField])
	}
	return request
}

// sizeCluster deals the processors out evenly. Without a header, there are as many as the largest job had.
func (b *builder) sizeCluster(h *header) {
	processors := cmp.Or(h.processors, h.nodes)
	if processors == 0 {
		for _, job := range b.Jobs {
			processors = max(processors, job.Tasks)
		}
	}
	nodes := max(min(h.nodes, processors, MaxHosts), (processors+maxCPUs-1)/maxCPUs)
	for i := range nodes {
		b.Hosts = append(b.Hosts, Host{Name: "node" + strconv.Itoa(i+1), CPUs: (processors + nodes - 1 - i) / nodes})
	}
}
