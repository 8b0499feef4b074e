package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
	"basalt/internal/sim"
)

// The large site on which the scheduler is timed alone.
const (
	largeHosts, hostSlots, hostMemory = 5000, 32, 256 * lsf.GB
	userGroups, usersInGroup          = 20, 50
	warmUpStarts, timedStarts         = 100_000, 30_000
)

func sections(name string, bodies ...string) (text string) {
	for _, body := range bodies {
		text += "Begin " + name + "\n" + strings.ReplaceAll(body, "; ", "\n") + "\nEnd " + name + "\n"
	}
	return text
}

// largeSite has every policy on.
func largeSite() []config.File {
	hosts, groups, shares, limits := "HOSTNAME", "GROUP_NAME GROUP_MEMBER USER_SHARES", "", ""
	for i := range largeHosts {
		hosts += fmt.Sprint("; h", i)
	}
	for g := range userGroups {
		var members []string
		for u := range usersInGroup {
			members = append(members, fmt.Sprint("u", g*usersInGroup+u))
		}
		groups += fmt.Sprintf("; g%d (%s) ([default,1])", g, strings.Join(members, " "))
		shares += fmt.Sprintf("[g%d,%d] ", g, 1+g%4)
		limits += sections("Limit", fmt.Sprintf("NAME = g%d; USERS = g%d; SLOTS = 12000", g, g))
	}
	const backfills = "; RESOURCE_RESERVE = MAX_RESERVE_TIME[1440]; BACKFILL = Y"
	return []config.File{
		{Name: "lsf.conf", Text: "LSF_UNIT_FOR_LIMITS=MB\nLSB_TIME_RESERVE_NUMJOBS=100\n"},
		{Name: "lsf.shared", Text: sections("Resource", "RESOURCENAME TYPE INTERVAL INCREASING DESCRIPTION; lic Numeric () N (licences)")},
		{Name: "lsf.cluster.large", Text: sections("Host", hosts) + sections("ResourceMap", "RESOURCENAME LOCATION; lic (500@[all])")},
		{Name: "lsb.hosts", Text: sections("Host", "HOST_NAME MXJ; default !")},
		{Name: "lsb.params", Text: sections("Parameters", "DEFAULT_QUEUE = normal; ABS_RUNLIMIT = Y; PREEMPT_JOBTYPE = BACKFILL")},
		{Name: "lsb.users", Text: sections("UserGroup", groups) + sections("User", "USER_NAME MAX_JOBS; default 400")},
		{Name: "lsb.queues", Text: sections("Queue",
			"QUEUE_NAME = urgent; PRIORITY = 50; QJOB_LIMIT = 4000; PREEMPTION = PREEMPTIVE[short]",
			"QUEUE_NAME = normal; PRIORITY = 30; FAIRSHARE = USER_SHARES["+shares+"]; FAIRSHARE_QUEUES = short"+backfills,
			"QUEUE_NAME = short; PRIORITY = 30; HJOB_LIMIT = 24; DISPATCH_WINDOW = 1:00-23:00; ut = 0.95/0.99"+backfills)},
		{Name: "lsb.serviceclasses", Text: sections("ServiceClass", "NAME = gold; GOALS = [GUARANTEE]; ACCESS_CONTROL = USERS[g0]; AUTO_ATTACH = Y")},
		{Name: "lsb.resources", Text: limits + sections("Limit", "NAME = memory; PER_USER = all; MEM = 2500000") + sections("GuaranteedResourcePool",
			"NAME = all; TYPE = slots; DISTRIBUTION = [gold, 10%]; LOAN_POLICIES = QUEUES[short] DURATION[120] RETAIN[1%]")},
	}
}

// load is the large site in virtual time.
type load struct {
	*sim.Cluster
	random          *rand.Rand
	pending, starts int
}

func newLoad() (*load, error) {
	l := &load{random: rand.New(rand.NewPCG(1, 1))}
	hardware := func(*config.Config, *config.Host) *api.HostFacts {
		return &api.HostFacts{Cpus: hostSlots, MemoryBytes: int64(hostMemory)}
	}
	// Jobs take from a tenth of what they said to a little more than that.
	effort := func(e cluster.Element) sim.Effort {
		return sim.Effort{Wall: time.Duration(float64(cluster.Expected(e.Terms).Seconds) * (0.1 + 0.95*l.random.Float64()) * float64(time.Second)), CPUs: float64(e.Terms.MinTasks)}
	}
	var err error
	if l.Cluster, err = sim.New(largeSite(), hardware, time.Date(2027, time.January, 4, 1, 0, 0, 0, time.UTC), effort); err != nil {
		return nil, err
	}
	l.Observe = func(t cluster.Transition) {
		if t.Old.State.Waiting() && t.Next.State.Started() {
			l.pending, l.starts = l.pending-1, l.starts+1
		}
	}
	for i, window := range []string{"3:00-5:00", "9:00-12:00", "1:14:00-1:18:00"} {
		booking := &api.Booking{Id: fmt.Sprint("r", i), Serial: uint64(i + 1), Window: window, Users: []string{fmt.Sprint("g", i+1)}}
		for h := range 50 {
			booking.Hosts = append(booking.Hosts, &api.BookedHost{Host: fmt.Sprint("h", 50*i+h), Slots: hostSlots})
		}
		l.Record(&api.Event{Kind: &api.Event_Booked{Booked: &api.Booked{Booking: booking}}})
	}
	return l, l.Err()
}

// job has its own memory and run time. A tenth are on several hosts.
func (l *load) job() *api.JobSpec {
	r := l.random
	seconds := int64(300 * math.Pow(144, r.Float64()))
	spec := &api.JobSpec{Command: "work", Queues: []string{"normal"}, RunLimit: &api.RunTime{Seconds: seconds}}
	usage := fmt.Sprintf("mem=%d/task", 500+r.IntN(12_000))
	switch percent := r.IntN(100); {
	case percent < 1:
		spec.Queues[0] = "urgent"
	case percent < 3:
		usage += ":lic=1"
	case percent < 30 && seconds <= 2*3600:
		spec.Queues[0] = "short"
	}
	if r.IntN(5) == 0 {
		spec.Estimate, spec.RunLimit = spec.RunLimit, &api.RunTime{Seconds: 2 * seconds}
	}
	spec.Requirements = []string{"rusage[" + usage + "]"}
	if r.IntN(10) == 0 {
		spec.MinTasks = 4 << r.IntN(4)
		spec.MaxTasks, spec.Requirements = spec.MinTasks, append(spec.Requirements, fmt.Sprintf("span[ptile=%d]", spec.MinTasks/4))
	}
	return spec
}

func (l *load) topUp(pending int) error {
	for ; l.pending < pending; l.pending++ {
		user := config.Person{Name: fmt.Sprint("u", l.random.IntN(userGroups*usersInGroup))}
		if _, err := l.Submit(sched.Application{Spec: l.job(), User: user, Host: "h0"}); err != nil {
			return err
		}
	}
	l.ForgetFinished()
	l.Turn()
	return l.Err()
}

func (l *load) fullness() float64 {
	used := 0
	for host := range l.State.Hosts() {
		used += min(host.UsedSlots, hostSlots)
	}
	return float64(used) / (largeHosts * hostSlots)
}

// turns takes them an interval apart, or at each end of a job, until there have been some starts. It returns how long
// each took.
func (l *load) turns(interval time.Duration, starts int) (times []time.Duration) {
	for goal := l.starts + starts; l.starts < goal && l.Err() == nil; {
		next, _ := l.Next()
		l.Now = max(next, l.Now.Add(interval))
		began := time.Now()
		l.Turn()
		times = append(times, time.Since(began))
	}
	return times
}

func timeScheduler(backlogs ...int) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "Pending\tStarts a turn\tFull\tStarts a second\tMedian turn, ms\t99th percentile")
	for _, backlog := range backlogs {
		l, err := newLoad()
		if err != nil {
			return err
		}
		if err := l.topUp(backlog + warmUpStarts); err != nil {
			return err
		}
		l.turns(5*time.Minute, warmUpStarts/2)
		for _, interval := range []time.Duration{3 * time.Minute, 10 * time.Second, 0} {
			if err := l.topUp(backlog + timedStarts); err != nil {
				return err
			}
			runtime.GC()
			before := l.starts
			times := l.turns(interval, timedStarts)
			var total time.Duration
			for _, t := range times {
				total += t
			}
			slices.Sort(times)
			starts := float64(l.starts - before)
			fmt.Fprintf(table, "%d\t%.1f\t%.1f%%\t%.0f\t%.3f\t%.3f\n", backlog, starts/float64(len(times)), 100*l.fullness(), starts/total.Seconds(),
				1000*times[len(times)/2].Seconds(), 1000*times[len(times)*99/100].Seconds())
		}
	}
	return nil
}
