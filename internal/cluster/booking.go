package cluster

import (
	"iter"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/window"
)

// Period is the time from Begin up to, but without, End.
type Period struct{ Begin, End Time }

// bookingHorizon is how far ahead the occurrences of a recurring reservation keep jobs out.
const bookingHorizon = 35 * 24 * time.Hour

// Booking is an advance reservation as of the State's time.
type Booking struct {
	*api.Booking
	// Periods are its present and coming occurrences: the first, and those within bookingHorizon. Without any it has expired.
	Periods []Period
	Active  bool
}

// Booked is a reservation's part of one host.
type Booked struct {
	*Booking
	Slots int
}

// Periods yields the occurrences of a reservation that end after a time. A recurring one has no last.
func Periods(b *api.Booking, after Time, zone *time.Location) iter.Seq[Period] {
	return func(yield func(Period) bool) {
		w, err := window.Parse(b.Window)
		if err != nil {
			if once := (Period{Time(b.Once.GetBeginTime()), Time(b.Once.GetEndTime())}); once.End > after {
				yield(once)
			}
			return
		}
		for next := range w.Periods(after.In(zone)) {
			period := Period{TimeOf(next.Begin), TimeOf(next.End)}
			if !b.Skips(int64(period.Begin)) && !yield(period) {
				return
			}
		}
	}
}

// PeriodAt returns the occurrence that includes a time, if there is one.
func (b *Booking) PeriodAt(t Time) (Period, bool) {
	for _, period := range b.Periods {
		if t < period.End {
			return period, period.Begin <= t
		}
	}
	return Period{}, false
}

// SlotsOn is the reservation's part of one of its hosts. A whole host has all the slots, however many those become.
func (b *Booking) SlotsOn(host *Host, booked *api.BookedHost) int {
	if b.WholeHosts {
		return host.MaxSlots
	}
	return int(booked.Slots)
}

// IsFor reports whether a reservation is a person's to use.
func IsFor(c *config.Config, b *api.Booking, person config.Person) bool {
	return slices.ContainsFunc(b.Users, func(name string) bool {
		if group, found := c.UserGroup(name); found {
			return group.Includes(person)
		}
		return name == person.Name || name == "all" || slices.Contains(person.Groups, name)
	})
}

// Serves reports whether a job uses the reservation where it can: because it names it, or by its owner's right.
func (b *Booking) Serves(c *config.Config, terms *api.Job) bool {
	if terms.Spec.Reservation == b.Id {
		return true
	}
	return !b.OnlyByName && IsFor(c, b.Booking, config.Person{Name: terms.User, Groups: terms.UnixGroups})
}

// Admits reports whether a queue's jobs may start although they would run into the reservation.
func (b *Booking) Admits(queue string) bool {
	return slices.Contains(b.Queues, queue) || slices.Contains(b.Queues, "all")
}

// Booking finds an advance reservation.
func (s *State) Booking(id string) (*Booking, bool) {
	i := slices.IndexFunc(s.bookings, func(b *Booking) bool { return b.Id == id })
	if i < 0 {
		return nil, false
	}
	return s.bookings[i], true
}

// Bookings returns the advance reservations, the oldest first.
func (s *State) Bookings() []*Booking { return s.bookings }

// NextBookingSerial is the serial number that the next reservation takes.
func (s *State) NextBookingSerial() uint64 { return s.lastBooking + 1 }

func (s *State) book(event *api.Booked) {
	s.lastBooking = max(s.lastBooking, event.Booking.Serial)
	s.bookings = slices.Clone(s.bookings)
	switch i := slices.IndexFunc(s.bookings, func(b *Booking) bool { return b.Id == event.Booking.Id }); {
	case i >= 0 && event.Removed:
		s.bookings = slices.Delete(s.bookings, i, i+1)
	case i >= 0:
		s.bookings[i] = &Booking{Booking: event.Booking}
	case !event.Removed:
		s.bookings = append(s.bookings, &Booking{Booking: event.Booking})
	}
	s.changes.Booked = true
	s.readCalendar()
}

// scheduleBookings works out the reservations' occurrences and files them by host.
func (s *State) scheduleBookings() (byHost map[config.HostIndex][]Booked) {
	s.bookings, byHost = slices.Clone(s.bookings), make(map[config.HostIndex][]Booked)
	for i, old := range s.bookings {
		b := &Booking{Booking: old.Booking}
		for period := range Periods(b.Booking, s.now, s.Zone) {
			if len(b.Periods) > 0 && period.Begin > s.now.Add(bookingHorizon) {
				break
			}
			b.Periods = append(b.Periods, period)
		}
		if s.bookings[i] = b; len(b.Periods) > 0 {
			b.Active = b.Periods[0].Begin <= s.now
			s.calendar.changesAt(b.Periods[0].Begin, s.now)
			s.calendar.changesAt(b.Periods[0].End, s.now)
		}
		for _, booked := range b.Hosts {
			if host, found := s.HostNamed(booked.Host); found {
				byHost[host.Index] = append(byHost[host.Index], Booked{b, b.SlotsOn(host, booked)})
			}
		}
	}
	return byHost
}

func (s *State) attach(event *api.Attached) error {
	return s.changeEach(event.Elements, 0, func(element Element) Element {
		if element.State.Started() {
			element.Run = new(*element.Run)
			element.Run.Reservation = event.Reservation
		}
		return element
	})
}
