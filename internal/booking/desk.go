// Package booking judges what brsvadd, brsvmod and brsvdel ask for, and describes advance reservations for brsvs. Like
// the scheduler it has no clock or I/O. At no instant do the reservations that it accepts exceed a host's slots.
package booking

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

const (
	maxBookings    = 10_000
	maxName        = 39
	maxDescription = 511
	badArgument    = "Bad argument"
	systemOwner    = "system"
)

// Request is a command's request, with who made it and when.
type Request struct {
	*api.BookingRequest
	Caller        config.Person
	Administrator bool
	Time          cluster.Time
	// IsUnixGroup tells groups from users, which only changes how a reservation is listed.
	IsUnixGroup func(name string) bool
}

// Decision is an accepted request.
type Decision struct {
	Event    *api.Booked
	Warnings []string
}

// desk is one request on its way to a decision.
type desk struct {
	Request
	state    *cluster.State
	old      *api.Booking // nil for a new one
	next     *api.Booking // shares its lists with old, so they are replaced and never changed
	warnings []string
}

// Decide returns the event that carries a request out, or an *lsf.Refusal.
func Decide(state *cluster.State, request Request) (*Decision, error) {
	d := &desk{Request: request, state: state}
	steps := []func() error{d.find, d.edit, d.checkPermission, d.checkVictims}
	switch request.Action {
	case api.BookingRequest_ADD:
		steps = []func() error{d.create, d.setOptions, d.name, d.setTimes, d.addHosts, d.checkPermission, d.checkVictims}
	case api.BookingRequest_DELETE:
		steps = []func() error{d.find}
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &Decision{&api.Booked{Booking: d.next, Removed: request.Action == api.BookingRequest_DELETE}, d.warnings}, nil
}

func (d *desk) warn(format string, values ...any) {
	d.warnings = append(d.warnings, "Warning: "+fmt.Sprintf(format, values...))
}

func (d *desk) create() error {
	d.next = &api.Booking{
		Serial: d.state.NextBookingSerial(), Creator: d.Caller.Name, System: d.System, WholeHosts: d.WholeHosts || d.System,
	}
	switch {
	case len(d.state.Bookings()) >= maxBookings:
		return lsf.Refuse("Too many reservations", fmt.Sprintf("A cluster holds up to %d.", maxBookings))
	case !d.System && len(d.Users) == 0:
		return lsf.Refuse(badArgument, "Say whom the reservation is for with -u, or make it a system reservation with -s.")
	case !d.System && d.Count == 0:
		return lsf.Refuse(badArgument, "Say how many slots or hosts to reserve with -n.")
	}
	return d.mayReserve()
}

func (d *desk) find() error {
	found, exists := d.state.Booking(d.Id)
	switch {
	case !exists:
		return sched.NoSuchBooking(d.Id)
	case !d.Administrator && found.Creator != d.Caller.Name:
		return lsf.Refuse(lsf.PermissionDenied,
			fmt.Sprintf("Only its creator, %s, or an administrator may change reservation %s.", found.Creator, d.Id))
	}
	d.old, d.next = found.Booking, new(*found.Booking)
	return nil
}

func (d *desk) edit() error {
	switch d.Action {
	case api.BookingRequest_MODIFY:
		return cmp.Or(d.setOptions(), d.changeTimes())
	case api.BookingRequest_ADD_HOSTS:
		return d.addHosts()
	case api.BookingRequest_REMOVE_HOSTS:
		return d.removeHosts()
	case api.BookingRequest_ADD_USERS:
		return d.setUsers(slices.Concat(d.old.Users, d.Users))
	case api.BookingRequest_REMOVE_USERS:
		return d.removeUsers()
	case api.BookingRequest_DISABLE:
		return d.disable()
	}
	return lsf.Refuse("Request is not supported by this controller")
}

func (d *desk) setOptions() error {
	b := d.next
	switch changesRules := d.NeverSuspends != nil || len(d.Queues) > 0 || d.NoQueues; {
	case b.System && d.NeverSuspends != nil:
		return lsf.Refuse("The -nosusp and -nosuspn options are not supported for system advance reservations")
	case b.System && (d.Open != nil || d.OnlyByName != nil):
		return lsf.Refuse(badArgument, "No job uses a system reservation, so -o and -noauto do not apply to it.")
	case changesRules && d.wasActive():
		return lsf.Refuse("Advance reservation options (-E, -Et, -Ep, -Ept, -nosusp, and -q) cannot be modified " +
			"when the reservation is active or in pre-AR Time")
	case len(d.Description) > maxDescription:
		return lsf.Refuse("The description is too long", fmt.Sprintf("It has %d bytes, and the limit is %d.", len(d.Description), maxDescription))
	}
	b.Description, b.Open = cmp.Or(d.Description, b.Description), *cmp.Or(d.Open, &b.Open)
	b.NeverSuspends, b.OnlyByName = *cmp.Or(d.NeverSuspends, &b.NeverSuspends), *cmp.Or(d.OnlyByName, &b.OnlyByName)
	if len(d.Users) > 0 {
		if err := d.setUsers(d.Users); err != nil {
			return err
		}
	}
	return d.setQueues()
}

func (d *desk) setQueues() error {
	for _, name := range d.Queues {
		if _, found := d.state.Config.Queue(name); !found && name != "all" {
			return sched.NoSuchQueue(name)
		}
	}
	if len(d.Queues) > 0 || d.NoQueues {
		d.next.Queues = distinct(d.Queues)
	}
	return nil
}

// name numbers reservations across the cluster, so that a generated ID never comes to mean another.
func (d *desk) name() error {
	if d.Id == "" {
		d.next.Id = owners(d.next)[0] + "#" + strconv.FormatUint(d.next.Serial-1, 10)
		return nil
	}
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	jobs := d.state.Totals(cluster.Account{Kind: cluster.ByReservation, Name: d.Id}).Jobs
	switch _, taken := d.state.Booking(d.Id); {
	case len(d.Id) > maxName || strings.Trim(d.Id, letters+"0123456789_-") != "" || !strings.Contains(letters, d.Id[:1]):
		return lsf.Refuse("The specified reservation name is not valid",
			fmt.Sprintf("A name starts with a letter, and has up to %d letters, digits, _ and -.", maxName))
	case taken:
		return lsf.Refuse("The specified reservation name exists in the system")
	case jobs.Waiting()+jobs.Started() > 0:
		return lsf.Refuse("The specified reservation name is referenced by a job",
			fmt.Sprintf(`"bjobs -u all -U %s" lists the jobs that named an earlier reservation so.`, d.Id))
	}
	d.next.Id = d.Id
	return nil
}

// distinct keeps the first of each name.
func distinct(names []string) []string {
	seen := make(map[string]bool)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// some joins the first few items of a list that may be long.
func some(items []string, separator string) string {
	const most = 10
	if len(items) > most {
		return strings.Join(items[:most], separator) + fmt.Sprintf("%sand %d more", separator, len(items)-most)
	}
	return strings.Join(items, separator)
}

// someLines is some for an explanation that has a line for each item.
func someLines(lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return strings.Split(some(lines, "\n"), "\n")
}
