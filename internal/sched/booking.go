package sched

import (
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
)

// rights is how a job stands to the advance reservations.
type rights struct {
	named  string   // by -U, while there is one of that name
	served []string // those that it may use, the named one included
}

func rightsOf(state *cluster.State, terms *api.Job) (r rights) {
	for _, b := range state.Bookings() {
		if !b.Serves(state.Config, terms) {
			continue
		}
		if r.served = append(r.served, b.Id); b.Id == terms.Spec.Reservation {
			r.named = b.Id
		}
	}
	return r
}

func (r rights) equal(other rights) bool {
	return r.named == other.named && slices.Equal(r.served, other.served)
}

// keptOut reports whether the job must leave a reservation's slots free in one of its periods.
func (f *fitter) keptOut(b *cluster.Booking, period cluster.Period) bool {
	switch {
	case slices.Contains(f.served, b.Id):
		return false
	case period.Begin <= f.from:
		return true
	case b.Admits(f.queue.Name):
		return false
	case f.unbounded:
		return b.System && period.Begin < f.from.Add(f.values.State.Config.DrainHorizon)
	}
	return true
}

// bookedAt is how many slots reservations keep from the job at a time, beyond those that their own jobs have.
func (t *timeline) bookedAt(at cluster.Time) (slots int) {
	for i := range t.host.Bookings {
		booked := &t.host.Bookings[i]
		switch period, during := booked.PeriodAt(at); {
		case !during || !t.keptOut(booked.Booking, period):
		case booked.System:
			return t.host.MaxSlots
		default:
			slots += t.unused(booked, at)
		}
	}
	return slots
}

// unused is how many of a reservation's slots on the host its own jobs would not have at a time.
func (t *timeline) unused(booked *cluster.Booked, at cluster.Time) int {
	slots := booked.Slots
	for i := range t.claims {
		if claim := &t.claims[i]; t.lasts(claim, at) && !claim.Yields && t.bookingOf(claim, t.host, at) == booked.Booking {
			slots -= claim.Slots
		}
	}
	return max(slots, 0)
}

// bookingOf is the reservation that a run on a host counts against at a time: its own, or the first that serves it.
func (f *fitter) bookingOf(claim *cluster.Claim, host *cluster.Host, at cluster.Time) (first *cluster.Booking) {
	for _, booked := range host.Bookings {
		switch _, during := booked.PeriodAt(at); {
		case !during:
		case booked.Id == claim.Run.Reservation:
			return booked.Booking
		case first == nil && booked.Serves(f.values.State.Config, claim.Terms):
			first = booked.Booking
		}
	}
	return first
}

// usable yields the reservations on the host that the job could use now.
func (t *timeline) usable(yield func(*cluster.Booked) bool) {
	for i := range t.host.Bookings {
		booked := &t.host.Bookings[i]
		mine := booked.Id == t.named || t.named == "" && slices.Contains(t.served, booked.Id) && t.unused(booked, t.now) > 0
		if booked.Active && mine && !yield(booked) {
			return
		}
	}
}

// inOwnReservation reports whether the job has reserved slots on the host, which no plan can keep from it.
func (t *timeline) inOwnReservation() bool {
	for range t.usable {
		return true
	}
	return false
}

// namedSlots is how many slots on the host a job with -U may have. Those that its holders use without -U count only
// where other jobs would be suspended to make up for them.
func (t *timeline) namedSlots() (slots int, listed bool) {
	for i := range t.host.Bookings {
		booked := &t.host.Bookings[i]
		if booked.Id != t.named {
			continue
		}
		if slots = booked.Slots; t.evicting {
			return t.unused(booked, t.now), true
		}
		for j := range t.claims {
			if claim := &t.claims[j]; claim.Terms.Spec.Reservation == t.named {
				slots -= claim.Slots
			}
		}
		return slots, true
	}
	return 0, false
}

// bookingUsed is the reservation that a placement draws on, or "".
func (f *fitter) bookingUsed(parts []part) string {
	for _, p := range parts {
		if len(p.host.Bookings) > 0 && f.named == "" {
			t := f.timeline(p.host)
			for booked := range t.usable {
				return booked.Id
			}
		}
	}
	return f.named
}

func userBookings(state *cluster.State) (ids []string) {
	for _, b := range state.Bookings() {
		if !b.System {
			ids = append(ids, b.Id)
		}
	}
	return ids
}
