package trace

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"basalt/internal/lsf/acct"
)

// slotChange is slots that a job took or, if negative, gave back.
type slotChange struct {
	time  int64
	slots int
}

func (b *builder) readAccounting(text io.Reader) error {
	b.Format, b.Zone = Accounting, time.Local
	use := make(map[string][]slotChange)
	for r, err := range acct.Read(b.name, text) {
		if err != nil {
			return err
		}
		name := fmt.Sprint("job ", r.Job)
		switch {
		case r.StartTime == 0 || len(r.TaskHosts) == 0:
			b.Skipped.Add("never ran", name)
			continue
		case r.SubmitTime <= 0 || r.StartTime < r.SubmitTime || r.FinishTime < r.StartTime || r.FinishTime > maxSeconds:
			b.Skipped.Add("times out of order", name)
			continue
		}
		tasks := 0
		for host, slots := range tasksByHost(r.TaskHosts) {
			tasks += slots
			use[host] = append(use[host], slotChange{r.StartTime, slots}, slotChange{max(r.FinishTime, r.StartTime+1), -slots})
		}
		if len(use) > MaxHosts {
			return fmt.Errorf("%s names more than %d hosts", b.name, MaxHosts)
		}
		if err := b.add(b.accountedJob(r, min(tasks, maxTasks), name), accountedRequest(r)); err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
	}
	for _, host := range slices.Sorted(maps.Keys(use)) {
		b.Hosts = append(b.Hosts, Host{host, min(peak(use[host]), maxCPUs)})
	}
	return nil
}

func tasksByHost(words []string) map[string]int {
	tasks := make(map[string]int)
	for _, word := range words {
		count, host, _ := strings.Cut(word, "*")
		if n, err := strconv.Atoi(count); err == nil && host != "" && n > 0 {
			tasks[hostName(host)] += min(n, maxTasks)
		} else {
			tasks[hostName(word)]++
		}
	}
	return tasks
}

// hostName makes a name that a configuration can have, of one such as MultiCluster's "host@cluster".
func hostName(recorded string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '-' || r == '.' {
			return r
		}
		return '_'
	}, strings.ToLower(cmp.Or(recorded, "unnamed")))
}

func (b *builder) accountedJob(r *acct.Record, tasks int, name string) Job {
	arrival := min(max(r.SubmitTime, r.BeginTime), r.StartTime)
	if r.Dependency != "" {
		b.Notes.Add("taken to arrive when they started, as they had a dependency", name)
		arrival = r.StartTime
	}
	ran := r.FinishTime - r.StartTime
	if r.RunSeconds > 0 {
		ran = min(ran, r.RunSeconds) // which leaves out suspensions
	}
	return Job{
		Arrival: time.Unix(arrival, 0), Waited: seconds(r.StartTime - arrival), Ran: seconds(ran),
		Limit: seconds(r.RunLimitSeconds), Estimate: seconds(r.EstimateSeconds),
		Tasks: tasks, CPUs: min(max(r.UserSeconds+r.SystemSeconds, 0)/float64(max(ran, 1)), maxTasks),
	}
}

// accountedRequest copies its texts, which would otherwise keep their whole line in memory.
func accountedRequest(r *acct.Record) Request {
	return Request{
		User: strings.Clone(r.User), FromHost: strings.Clone(r.FromHost), Queue: strings.Clone(r.Queue),
		Project: strings.Clone(r.Project), Application: strings.Clone(r.Application), JobGroup: strings.Clone(r.JobGroup),
		Requirement: strings.Clone(r.Requirement), Hosts: strings.Join(r.AskedHosts, " "), Exclusive: r.Options&acct.Exclusive != 0,
	}
}

// peak is the most slots that were in use at once.
func peak(changes []slotChange) (most int) {
	slices.SortFunc(changes, func(a, b slotChange) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.slots, b.slots)) })
	used := 0
	for _, change := range changes {
		used += change.slots
		most = max(most, used)
	}
	return most
}
