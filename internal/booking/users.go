package booking

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"basalt/api"
	"basalt/internal/lsf"
)

// MaxUsers bounds a reservation's list of users and groups.
const MaxUsers = 1000

// owners are those whom a reservation is listed under.
func owners(b *api.Booking) []string {
	if b.System {
		return []string{systemOwner}
	}
	return b.Users
}

func (d *desk) setUsers(names []string) error {
	switch names = distinct(names); {
	case d.next.System:
		return lsf.Refuse(badArgument, "A system reservation is for nobody, so it takes no -u.")
	case len(names) == 0:
		return lsf.Refuse("An advance reservation must have at least one user or group")
	case len(names) > MaxUsers:
		return lsf.Refuse("Too many users", fmt.Sprintf("A reservation lists up to %d. A group of lsb.users can hold more.", MaxUsers))
	}
	for _, name := range names {
		if !slices.Contains(d.old.GetUsers(), name) {
			if err := d.checkOwner(name); err != nil {
				return err
			}
		}
	}
	_, configured := d.state.Config.UserGroup(names[0])
	d.next.Users, d.next.ForGroup = names, configured || d.IsUnixGroup(names[0])
	return nil
}

func (d *desk) checkOwner(name string) error {
	const longest = 255
	odd := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune("~#/,:", r)
	}
	if name == "" || len(name) > longest || strings.ContainsFunc(name, odd) {
		return lsf.Refuse(fmt.Sprintf("%.80s: Bad user name", name),
			"-u takes names of users and groups, with blanks between them. To leave somebody out, define a group in lsb.users.")
	}
	held, limit := 0, d.state.Config.ReservationsPerOwner
	for _, b := range d.state.Bookings() {
		if slices.Contains(b.Users, name) {
			held++
		}
	}
	if limit > 0 && held >= limit {
		return lsf.Refuse("Too many reservations", fmt.Sprintf("%s has %d, and ADVRSV_USER_LIMIT in lsb.params allows %d.", name, held, limit))
	}
	return nil
}

func (d *desk) removeUsers() error {
	for _, name := range d.Users {
		if !slices.Contains(d.old.Users, name) {
			return lsf.Refuse(name+": Bad user name", fmt.Sprintf("Reservation %s is for: %s.", d.Id, some(owners(d.old), " ")))
		}
	}
	return d.setUsers(slices.DeleteFunc(slices.Clone(d.old.Users), func(name string) bool { return slices.Contains(d.Users, name) }))
}
