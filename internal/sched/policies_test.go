package sched

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/lsftest"
)

// TestAllPoliciesTogether mixes every policy with jobs that end early, overrun, or have no limit. Each start is checked
// against the rules and against the order of a slow job-by-job scheduler, and after each turn that scheduler must find
// nothing to start.
func TestAllPoliciesTogether(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		s := newSite(t, false)
		s.run(60)
		s.checkRecovery()
	})
}

// TestBackfillDelaysNoPlan has jobs keep to their durations, in queues of one priority.
func TestBackfillDelaysNoPlan(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) { newSite(t, true).run(60) })
}

// site is a world with policies, and the auditor of its scheduler.
type site struct {
	*world
	t *rapid.T
	// calm leaves out all that may delay a plan.
	calm       bool
	pool       string // its TYPE
	guaranteed int
	lasts      map[lsf.JobID]time.Duration
	plans      []*cluster.Plan
	steps      int // of this turn
	promised   map[lsf.JobID]cluster.Time
}

var users = []string{"ann", "bob", "cy", "dee"}

const (
	userSlots, queueSlots, queueHostSlots = 7, 9, 3
	groupMemory, userHostJobs             = 9000, 2
	loanMinutes, retained                 = 20, 1
	maxSteps                              = 20_000
)

func section(name string, bodies ...string) (text string) {
	for _, body := range bodies {
		text += "Begin " + name + "\n" + strings.ReplaceAll(body, "; ", "\n") + "\nEnd " + name + "\n"
	}
	return text
}

func (s *site) files(partitioned bool) []config.File {
	shares, partition := "FAIRSHARE = USER_SHARES[[eng,2] [default,1]]", ""
	if partitioned {
		shares, partition = "", section("HostPartition", "HPART_NAME = big; HOSTS = c4 d8; USER_SHARES = [eng,2] [cy,1]")
	}
	const reserves = "; EXCLUSIVE = CU; RESOURCE_RESERVE = MAX_RESERVE_TIME[100000]; "
	queues := []string{
		"QUEUE_NAME = normal; PRIORITY = 20" + reserves + "BACKFILL = Y; " + shares,
		fmt.Sprintf("QUEUE_NAME = short; PRIORITY = 20%sBACKFILL = Y; QJOB_LIMIT = %d; HJOB_LIMIT = %d", reserves, queueSlots, queueHostSlots),
		"QUEUE_NAME = high; PRIORITY = 30" + reserves + "PREEMPTION = PREEMPTIVE[low normal]",
		"QUEUE_NAME = low; PRIORITY = 10; EXCLUSIVE = Y; SLOT_RESERVE = MAX_RESERVE_TIME[20]; RUN_WINDOW = 0:00-1:30 2:00-23:00; ut = 0.5/0.9",
	}
	if s.calm {
		queues[2], queues[3] = "QUEUE_NAME = high; PRIORITY = 20"+reserves, "QUEUE_NAME = low; PRIORITY = 20; EXCLUSIVE = Y"
	}
	resources := section("Limit",
		fmt.Sprint("NAME = memory; USERS = eng; MEM = ", groupMemory), fmt.Sprint("NAME = jobs; PER_USER = cy dee; PER_HOST = all; JOBS = ", userHostJobs))
	if s.pool != "" {
		resources += section("GuaranteedResourcePool", fmt.Sprintf(
			"NAME = pool; TYPE = %s; DISTRIBUTION = [gold, %d]; LOAN_POLICIES = QUEUES[normal !short] DURATION[%d] RETAIN[%d] CLOSE_ON_DEMAND",
			s.pool, s.guaranteed, loanMinutes, retained))
	}
	return append(testFiles(0)[:3],
		config.File{Name: "lsb.hosts", Text: section("Host", "HOST_NAME MXJ; default !") + partition + computeUnits},
		config.File{Name: "lsb.params", Text: section("Parameters", "DEFAULT_QUEUE = normal; ABS_RUNLIMIT = Y; PREEMPT_JOBTYPE = BACKFILL; COMPUTE_UNIT_TYPES = shelf")},
		config.File{Name: "lsb.queues", Text: section("Queue", queues...)},
		config.File{Name: "lsb.users", Text: section("UserGroup", "GROUP_NAME GROUP_MEMBER USER_SHARES; eng (ann bob) ([ann,2] [bob,1])") +
			section("User", fmt.Sprint("USER_NAME MAX_JOBS; default ", userSlots))},
		config.File{Name: "lsb.serviceclasses", Text: section("ServiceClass", "NAME = gold; GOALS = [GUARANTEE]")},
		config.File{Name: "lsb.resources", Text: resources})
}

func newSite(t *rapid.T, calm bool) *site {
	s := &site{t: t, calm: calm, lasts: make(map[lsf.JobID]time.Duration), promised: make(map[lsf.JobID]cluster.Time)}
	if s.pool = pick(t, "slots", "slots", "", "hosts", "package[slots=2:mem=2000]", "resource[lic]"); calm {
		s.pool = ""
	}
	if s.guaranteed = 1; s.pool == "slots" {
		s.guaranteed = 5
	}
	partitioned := pick(t, false, false, true)
	t.Logf("pool %q, partitioned %t", s.pool, partitioned)
	s.world = newWorldOf(t, s.files(partitioned), hostSlots, time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC))
	return s
}

func (s *site) run(steps int) {
	for range steps {
		s.happen()
		for s.turn(); s.endDoomed(); s.turn() {
		}
	}
}

func (s *site) turn() {
	s.scheduler.sharesDue, s.steps = 0, 0
	s.scheduler.Run(s, s.now)
	s.checkUse()
	s.checkUnits()
	s.checkCalendar()
	s.checkPlans()
	for _, p := range s.pending() {
		if s.couldStart(p, true) {
			s.t.Fatalf("job %d could have started", p.Terms.Id)
		}
	}
	s.checkReasons()
	s.checkBlockers()
}

// Changes is asked for before each step.
func (s *site) Changes() cluster.Changes {
	if s.steps++; s.steps > maxSteps {
		s.t.Fatalf("the turn does not end")
	}
	s.plans = s.state.Plans()
	return s.world.Changes()
}

// Record audits each start.
func (s *site) Record(event *api.Event) {
	started := event.GetStarted()
	if started == nil {
		s.t.Log(s.now.In(time.UTC).Format(time.TimeOnly), s.tell(event))
		s.world.Record(event)
		return
	}
	element, _ := s.state.ElementAt(lsf.JobID(started.Job), cluster.Position(started.Position))
	s.t.Logf("%s: job %d starts on %v", s.now.In(time.UTC).Format(time.TimeOnly), started.Job, started.Run.TaskHosts(true))
	s.checkOrder(element, started.Run)
	before := s.poolUse()
	s.world.Record(event)
	element, _ = s.state.ElementAt(lsf.JobID(started.Job), cluster.Position(started.Position))
	s.checkGuarantee(element, before)
	s.checkBookings(element)
	delete(s.promised, lsf.JobID(started.Job))
}

func (s *site) happen() {
	t := s.t
	switch kind := rapid.IntRange(0, 28).Draw(t, "input"); {
	case kind < 14:
		s.submitSome()
	case kind < 20 || s.calm:
		s.pass(pick[time.Duration](t, 1, 5, 5, 20) * time.Minute)
	case kind < 22:
		s.book()
	case kind == 22:
		host := pick(t, hostSlots...)
		s.state.ReportLoad(host.name, pick(t, nil, &api.Load{Mem: float64(1000 * host.slots), Ut: pick(t, 0, 0, 0.95)}))
	case kind == 23 && len(s.state.Bookings()) > 0:
		s.Record(&api.Event{Kind: &api.Event_Booked{Booked: &api.Booked{Booking: s.state.Bookings()[0].Booking, Removed: true}}})
	case kind == 23:
		s.restart()
	case kind > 24:
		s.meddle()
	default:
		s.configure(s.state.ConfigFiles())
	}
}

func (s *site) submitSome() {
	t, memory := s.t, 500*rapid.IntRange(1, 8).Draw(s.t, "memory")
	spec := pick(t, &api.JobSpec{}, &api.JobSpec{}, arrayOf(3, ""))
	spec.MinTasks = pick[uint32](t, 1, 1, 2, 3, 4, 6)
	spec.MaxTasks = spec.MinTasks + pick[uint32](t, 0, 0, 0, 2)
	spec.Queues, spec.Hosts = []string{pick(t, "normal", "normal", "short", "low", "high")}, pick(t, nil, nil, nil, []string{"b4", "d8"})
	spec.Requirements = []string{
		pick(t, "", "", "span[hosts=1]", "span[ptile=2]", "same[model]"),
		pick(t, "", "rusage[lic=1]", fmt.Sprintf("rusage[mem=%d]", memory), fmt.Sprintf("rusage[mem=%d/task]", memory/2)),
	}
	if rapid.IntRange(0, 3).Draw(t, "complex") == 3 {
		drawComplexRequirement(t, spec)
	}
	spec.Exclusive = rapid.IntRange(0, 14).Draw(t, "exclusive") == 14
	if s.pool != "" {
		spec.ServiceClass = pick(t, "", "", "gold")
	}
	user, expected := pick(t, users...), pick[time.Duration](t, 5, 10, 20, 45, 90)*time.Minute
	if bookings := s.state.Bookings(); len(bookings) > 0 && !bookings[0].System && rapid.Bool().Draw(t, "named") {
		user, spec.Reservation, spec.Hosts = bookings[0].Users[0], bookings[0].Id, nil
	}
	lasts := expected / pick[time.Duration](t, 1, 1, 3)
	switch runTime := (&api.RunTime{Seconds: int64(expected.Seconds())}); pick(t, "limit", "limit", "estimate", "overrun", "neither") {
	case "limit":
		spec.RunLimit = runTime
	case "estimate":
		spec.Estimate, spec.RunLimit = runTime, &api.RunTime{Seconds: 3 * runTime.Seconds}
	case "overrun":
		if spec.Estimate = runTime; !s.calm {
			lasts = 2 * expected
		}
	}
	if job, err := s.trySubmitAs(user, spec); err == nil {
		s.lasts[job.ID()] = lasts
		t.Logf("job %d of %s: %s -n %d,%d -m %v -R %v -x %t -U %q -sla %q, %d s expected, %d elements", job.Id, user, job.Queue, job.MinTasks, job.MaxTasks,
			spec.Hosts, spec.Requirements, spec.Exclusive, spec.Reservation, spec.ServiceClass, cluster.Expected(job.Job).Seconds, job.Counts.Total())
	}
}

// book keeps reservations apart by giving each a host of its own.
func (s *site) book() {
	t, host := s.t, pick(s.t, hostSlots...)
	if known, _ := s.state.HostNamed(host.name); len(known.Bookings) > 0 {
		return
	}
	serial, begin := s.state.NextBookingSerial(), s.now.Add(pick[time.Duration](t, 0, 4, 15, 40)*time.Minute)
	b := &api.Booking{
		Id: fmt.Sprint("r", serial), Serial: serial, System: pick(t, false, false, true), Queues: pick(t, nil, nil, []string{"short"}),
		Hosts: []*api.BookedHost{{Host: host.name, Slots: uint32(host.slots)}},
		Once:  &api.Period{BeginTime: int64(begin), EndTime: int64(begin.Add(30 * time.Minute))},
	}
	if !b.System {
		b.Users, b.Hosts[0].Slots = []string{pick(t, users...)}, uint32(host.slots/pick(t, 1, 2))
		b.Open, b.NeverSuspends, b.OnlyByName = rapid.Bool().Draw(t, "open"), pick(t, false, false, true), pick(t, false, false, true)
	}
	if pick(t, false, false, true) {
		b.Once, b.Window = nil, "1:00-1:45"
	}
	t.Logf("%s books %d on %s for %v from %s %q: open %t, nosusp %t, by name %t, -q %v", b.Id, b.Hosts[0].Slots, host.name, b.Users,
		begin.In(time.UTC).Format(time.TimeOnly), b.Window, b.Open, b.NeverSuspends, b.OnlyByName, b.Queues)
	s.Record(booked(b))
}

// pass takes a turn at each end of a job and each alarm.
func (s *site) pass(d time.Duration) {
	for until := s.now.Add(d); s.now < until; {
		next, ends := until, make(map[*cluster.ActiveRun]cluster.Time)
		if alarm := s.scheduler.NextAlarm(); alarm != 0 {
			next = min(next, alarm)
		}
		for _, run := range s.runs() {
			ends[run] = s.finish(run, s.lasts[run.Job])
			next = min(next, ends[run])
		}
		if next <= s.now {
			s.t.Fatalf("an alarm is overdue")
		}
		s.now = next
		for _, run := range s.runs() {
			if ends[run] <= s.now {
				s.t.Logf("%s: job %d ends", s.now.In(time.UTC).Format(time.TimeOnly), run.Job)
				s.end(run.Job, run.Position, api.JobState_DONE, 0)
			}
		}
		for s.turn(); s.endDoomed(); s.turn() {
		}
	}
}

// pending has the first waiting element of each job.
func (s *site) pending() []pending {
	return slices.CompactFunc(s.pendingInOrder(), func(a, b pending) bool { return a.Terms == b.Terms })
}
