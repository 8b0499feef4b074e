package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"basalt/internal/cli/layout"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

func (b blocked) limit() *account {
	counter, what := b.Counter, "slots"
	if b.CountsJobs {
		what = "jobs"
	} else if b.Resource != nil {
		what = b.Resource.Name
	}
	use := " In use: " + b.amount(b.Used) + "."
	if b.Never {
		use = ""
	}
	a := because("limit", "%s (%s) limits %s to %s%s.%s The job needs %s.",
		limitTitle(counter.Limit), counter.Place, what, b.amount(b.Limit), b.scope(), use, b.amount(b.Needed))
	if b.measured(a, cmp.Or(settingOf(counter.Source), counter.Name)); b.Never {
		return a.remedy("It can never start under this limit. Ask for less with bmod, or have an administrator raise it.")
	}
	return a.remedy("It starts when jobs under the limit end, or an administrator raises it.")
}

// settingOf is empty for a Limit section.
func settingOf(source config.LimitSource) string {
	return [...]string{
		config.QueueLimit: "QJOB_LIMIT", config.QueueUserLimit: "UJOB_LIMIT", config.QueueHostLimit: "HJOB_LIMIT", config.QueueProcessorLimit: "PJOB_LIMIT",
		config.HostUserLimit: "JL/U", config.UserLimit: "MAX_JOBS", config.UserProcessorLimit: "JL/P", config.GroupLimit: "MAX_JOBS",
	}[source]
}

func limitTitle(limit *config.Limit) string {
	switch limit.Source {
	case config.LimitSection:
		return "Limit " + limit.Name
	case config.HostUserLimit:
		return limit.Name
	}
	return settingOf(limit.Source) + " of " + limit.Name
}

// scope names whom a limit counts apart.
func (b blocked) scope() string {
	var words strings.Builder
	add := func(kind, name string) {
		if name != "" {
			fmt.Fprint(&words, " ", kind, " ", name)
		}
	}
	add("for user", b.Counter.User)
	add("in queue", b.Counter.Queue)
	add("in project", b.Counter.Project)
	add("in application profile", b.Counter.Application)
	add("in license project", b.Counter.LicenseProject)
	if b.Counter.PerHost && b.Host != nil {
		add("on host", b.Host.Name)
	}
	return words.String()
}

func (b blocked) planned() *account {
	plan, what := b.Plan, "idle slots are"
	if b.Resource != nil {
		what = "free " + b.Resource.Name + " is"
	}
	a := because("planned", "The %s kept for %s, which is before it and needs %s.", what, b.jobWords(cluster.JobOf(plan.Terms)), lsf.Counted(plan.Terms.MinTasks, "slot"))
	switch a.OtherJob = plan.Terms.Id; {
	case plan.Start == cluster.Never:
		return a.detail("That job waits for others that have no expected end, so nothing can be fitted in before it.")
	case !b.queue().Backfill:
		return a.detail("That job is planned for %s, and queue %s has no BACKFILL.", b.date(plan.Start), b.Terms.Queue)
	}
	return b.shorter(a.detail("That job is planned for %s, and this one would delay it.", b.date(plan.Start)), plan.Start)
}

func (b blocked) booking() *account {
	booking, period := b.Booking, cluster.Period{}
	if len(booking.Periods) > 0 {
		period = booking.Periods[0]
	}
	when := fmt.Sprintf("from %s to %s", b.date(period.Begin), b.date(period.End))
	var a *account
	switch {
	case b.Cause == sched.BookingInactive:
		a = because("reservation", "It names advance reservation %s with -U, which is %s.", booking.Id, when).
			remedy("To let it start outside the reservation: bmod -Un %d", b.job.Id)
	case b.Cause == sched.BookingFull:
		a = b.bookingFull()
	case booking.System:
		a = because("reservation", "The idle slots are kept for system reservation %s, which %s made, %s.", booking.Id, booking.Creator, when)
	default:
		a = because("reservation", "The idle slots are kept for advance reservation %s, which is for %s, %s.", booking.Id, strings.Join(booking.Users, " "), when)
	}
	if a.Reservation = booking.Id; b.Cause == sched.Booked && !booking.Active {
		b.shorter(a, period.Begin)
	}
	return a
}

// addBookings names a reservation that bears on a job which is blocked by something else at present.
func (w waiter) addBookings(a *account) {
	start := cluster.Time(a.Start.ExpectedTime)
	for _, booking := range w.view.Bookings() {
		switch {
		case a.Reservation != "":
		case booking.Id == w.Terms.Spec.Reservation && booking.NeverSuspends:
			a.Reservation = booking.Id
			a.detail("Its reservation, %s, has -nosusp, so it waits for other users' jobs to end.", booking.Id)
		case !booking.Serves(w.view.Config, w.Terms) && slices.ContainsFunc(booking.Periods, func(p cluster.Period) bool { return p.End == start }):
			a.Reservation = booking.Id
			a.detail("It then has to wait for reservation %s to end.", booking.Id)
		}
	}
}

func (b blocked) bookingFull() *account {
	var slots, used int
	for _, booked := range b.Booking.Hosts {
		slots += int(booked.Slots)
		if host, found := b.view.HostNamed(booked.Host); found {
			for i := range host.Claims {
				if claim := &host.Claims[i]; claim.Run.Reservation == b.Booking.Id {
					used += claim.Slots
				}
			}
		}
	}
	return because("reservation", "Advance reservation %s has %s, with %d in use. The job needs %d.", b.Booking.Id, lsf.Counted(slots, "slot"), used, b.Terms.MinTasks).
		figure(b.Booking.Id, inSlots, float64(slots), float64(used)).remedy("To let it start outside the reservation: bmod -Un %d", b.job.Id)
}

func (b blocked) guarantee() *account {
	pool, use := b.Pool, b.view.PoolUse(b.Pool)
	units := [...]string{config.SlotPool: "slots", config.HostPool: "hosts", config.PackagePool: "packages", config.ResourcePool: "units"}[pool.Kind]
	a := because("guarantee", "Pool %s has %s of its %s %s free, and keeps them for service classes that they are guaranteed to.", pool.Name, number(use.Free), number(use.Total), units)
	if b.Limit > 0 {
		a = because("guarantee", "Pool %s has %s of its %s %s free, and keeps %s idle for its guarantees.", pool.Name, number(use.Free), number(use.Total), units, number(b.Limit))
	}
	for i, guarantee := range pool.Guarantees {
		if guarantee.Class.Name != b.Terms.ServiceClass && len(a.Details) < maxNamed {
			a.detail("Service class %s is guaranteed %s, and uses %s.", guarantee.Class.Name, number(use.Guaranteed(pool, i)), number(use.Used[i]))
		}
	}
	switch a.figure(pool.Name, inUnits, use.Total-b.Limit, use.Total-use.Free); b.Loan {
	case sched.QueueMayNotBorrow:
		a.detail("Queue %s may not borrow from the pool.", b.Terms.Queue)
	case sched.TooLongForLoan:
		a.detail("The pool lends only to jobs that are expected to end within %s.", layout.Lapse(pool.Loans.Duration)).
			remedy("If it needs no more, it may borrow: bmod -We %d %d", asMinutes(pool.Loans.Duration), b.job.Id)
	case sched.ClosedOnDemand:
		a.detail("The pool lends nothing while its owners have jobs pending (CLOSE_ON_DEMAND).")
	case sched.LoanGranted:
		a.detail("It may borrow, but not what RETAIN keeps idle.")
	}
	return a.remedy("It starts when other jobs in the pool end. \"bresources -g -l %s\" shows the pool.", pool.Name)
}
