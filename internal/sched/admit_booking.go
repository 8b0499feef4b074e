package sched

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// NoSuchBooking is the refusal of a reservation's ID.
func NoSuchBooking(id string) error {
	return lsf.Refuse("Reservation ID is not valid", fmt.Sprintf(`There is no reservation %.80q. "brsvs -w" lists them.`, id))
}

// entitlement checks a new -U. A job keeps the one that it has, whatever becomes of the reservation.
func (a applicant) entitlement() error {
	id := a.job.Spec.Reservation
	if id == a.old.GetSpec().GetReservation() || id == "" {
		return nil
	}
	switch b, found := a.state.Booking(id); {
	case !found || len(b.Periods) == 0:
		return NoSuchBooking(id)
	case b.System:
		return lsf.Refuse(lsf.PermissionDenied, fmt.Sprintf("%s is a system reservation, which no job uses.", id))
	case !cluster.IsFor(a.state.Config, b.Booking, a.owner()):
		return lsf.Refuse(lsf.PermissionDenied, fmt.Sprintf("Reservation %s is for: %s.", id, strings.Join(b.Users, " ")))
	}
	return nil
}

// bookedHosts yields those of a reservation's hosts that the configuration has, with its slots there.
func (a applicant) bookedHosts(b *cluster.Booking) iter.Seq2[*cluster.Host, int] {
	return func(yield func(*cluster.Host, int) bool) {
		for _, booked := range b.Hosts {
			if host, found := a.state.HostNamed(booked.Host); found && !yield(host, b.SlotsOn(host, booked)) {
				return
			}
		}
	}
}

// fitsBooking refuses a job that its reservation could never hold in a queue.
func (q queueRules) fitsBooking() error {
	b, found := q.state.Booking(q.job.Spec.Reservation)
	if !found || q.started {
		return nil
	}
	asked, err := q.state.Config.ChooseHosts(q.job.Spec.Hosts)
	if err != nil {
		return err
	}
	var names []string
	listed, usable := 0, 0
	for host, slots := range q.bookedHosts(b) {
		if names = append(names, host.Name); asked.Level[host.Index] == config.Excluded {
			continue
		}
		if listed++; q.queue.Hosts.Level[host.Index] != config.Excluded {
			usable += slots
		}
	}
	has := fmt.Sprintf("Reservation %s has the hosts: %.400s.", b.Id, strings.Join(names, " "))
	switch {
	case listed == 0 || q.namesHostOutside(names):
		return lsf.Refuse("Specified hosts or host groups do not belong to the advance reservation", has)
	case usable == 0:
		return lsf.Refuse("The resource reservation specifies hosts that are not accessible from this queue", has)
	case usable < int(q.job.MinTasks):
		return lsf.Refuse("Too many "+q.taskWord()+" requested", fmt.Sprintf(
			"The job asks for %d tasks, and reservation %s has %s that it could use.", q.job.MinTasks, b.Id, lsf.Counted(usable, "slot")))
	}
	return nil
}

// namesHostOutside passes over host groups, of which any part may be reserved.
func (q queueRules) namesHostOutside(reserved []string) bool {
	outside := func(word string) bool {
		host, found := q.state.Config.Host(word)
		return found && !slices.Contains(reserved, host.Name)
	}
	return slices.ContainsFunc(q.job.Spec.Hosts, outside) ||
		slices.ContainsFunc(q.job.Spec.HostTasks, func(listed *api.HostTasks) bool { return outside(listed.Host) })
}

// maintenanceWarning is for a job without an end, if a system reservation is too far off to keep it waiting.
func (a applicant) maintenanceWarning(admission *Admission) []string {
	c, job, named := a.state.Config, admission.Job, admission.fitter.booking
	if cluster.Expected(job).Seconds > 0 || c.DrainForSystem || a.started || named != nil && !named.Open {
		return nil
	}
	first, opens := (*cluster.Booking)(nil), cluster.Never
	horizon := max(a.state.Now(), cluster.Time(job.SubmitTime)).Add(c.DrainHorizon)
	for _, b := range a.state.Bookings() {
		i := slices.IndexFunc(b.Periods, func(p cluster.Period) bool {
			return p.Begin > horizon || b.Admits(job.Queue) && p.Begin > a.state.Now()
		})
		if b.System && i >= 0 && b.Periods[i].Begin < opens && a.mayRunIn(b, admission.fitter) {
			first, opens = b, b.Periods[i].Begin
		}
	}
	if first == nil {
		return nil
	}
	return []string{fmt.Sprintf("Warning: system reservation %s kills this job if it still runs on one of its hosts on %s. "+
		"With -W or -We it starts only where it can end in time.", first.Id, opens.In(a.state.Zone).Format(time.ANSIC))}
}

func (a applicant) mayRunIn(b *cluster.Booking, f *fitter) bool {
	for host := range a.bookedHosts(b) {
		if f.staticObstacle(host) == noObstacle && f.slotsEver(host) > 0 {
			return true
		}
	}
	return false
}

// slotsEver is the most that the job could have of a host, which with -U is what its reservation has.
func (f *fitter) slotsEver(host *cluster.Host) int {
	if f.booking == nil {
		return host.MaxSlots
	}
	i := slices.IndexFunc(host.Bookings, func(booked cluster.Booked) bool { return booked.Id == f.named })
	if i < 0 || f.exclusive && host.Bookings[i].Slots < host.MaxSlots {
		return 0
	}
	return min(host.Bookings[i].Slots, host.MaxSlots)
}
