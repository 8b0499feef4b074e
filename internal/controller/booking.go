package controller

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/booking"
	"basalt/internal/cluster"
)

// booking is brsvadd, brsvmod, brsvdel and brsvs.
func (c *call) booking(request *api.BookingRequest) (*api.Response, error) {
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	switch request.Action {
	case api.BookingRequest_LIST:
		return c.listBookings(view, request)
	case api.BookingRequest_LIST_POLICIES:
		policies, err := booking.Policies(view.Config, request.Names)
		return &api.Response{Booking: &api.BookingAnswer{Policies: policies}}, err
	}
	names := c.lookUpOwners(view, request)
	return c.change(func(t *turn) (*api.Response, error) {
		if earlier, repeated := t.state.Receipt(c.key()); repeated {
			return &api.Response{Booking: earlier.Booking}, nil
		}
		decision, err := booking.Decide(t.state, booking.Request{
			BookingRequest: request, Caller: person(c.Caller), Administrator: c.isAdministrator(t.state), Time: t.now,
			IsUnixGroup: func(name string) bool { return slices.Contains(names.groups, name) },
		})
		if err != nil {
			return nil, err
		}
		answer := &api.BookingAnswer{Id: decision.Event.Booking.Id, Warnings: append(decision.Warnings, names.warnings(request)...)}
		t.Record(&api.Event{Kind: &api.Event_Booked{Booked: decision.Event}, By: c.actor("")})
		t.Record(&api.Event{Kind: &api.Event_Receipt{Receipt: &api.Receipt{RequestKey: c.key(), Time: int64(t.now), Booking: answer}}})
		return &api.Response{Booking: answer}, nil
	})
}

func (c *call) listBookings(view *cluster.State, request *api.BookingRequest) (*api.Response, error) {
	records, err := booking.Records(view, request, now())
	if err != nil {
		return nil, err
	}
	for record := range records {
		if err := c.sendPart(&api.Response{Booking: &api.BookingAnswer{Bookings: []*api.BookingRecord{record}}}); err != nil {
			return nil, err
		}
	}
	hosts, err := booking.PlannerHosts(view, request.Hosts)
	return &api.Response{Booking: &api.BookingAnswer{Hosts: hosts}}, err
}

// ownerNames are those names of a reservation that are neither users nor groups of lsb.users.
type ownerNames struct{ groups, unknown []string }

// lookUpOwners asks the name service before the turn, which must not wait for it.
func (c *call) lookUpOwners(view *cluster.State, request *api.BookingRequest) ownerNames {
	if len(request.Users) == 0 || len(request.Users) > booking.MaxUsers {
		return ownerNames{}
	}
	names := slices.Clone(request.Users)
	if old, found := view.Booking(request.Id); found {
		names = append(names, old.Users...)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, configured := view.Config.UserGroup(name)
		return configured || name == "all" || name == c.Caller.User
	})
	_, others := c.getent("passwd", names)
	groups, unknown := c.getent("group", others)
	return ownerNames{groups, unknown}
}

// getent parts names by whether a database has them. A static binary cannot reach LDAP by itself.
func (c *call) getent(database string, names []string) (found, missing []string) {
	if len(names) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(c.ctx, 5*time.Second)
	defer cancel()
	// It fails if any name is missing, and prints the others all the same.
	entries, _ := exec.CommandContext(ctx, "getent", append([]string{"--", database}, names...)...).Output()
	for entry := range strings.Lines(string(entries)) {
		name, _, _ := strings.Cut(entry, ":")
		found = append(found, name)
	}
	return found, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(found, name) })
}

// warnings are no refusals, because other hosts may know users that the controller's does not.
func (o ownerNames) warnings(request *api.BookingRequest) (lines []string) {
	for _, name := range o.unknown {
		if slices.Contains(request.Users, name) && request.Action != api.BookingRequest_REMOVE_USERS {
			lines = append(lines, fmt.Sprintf("Warning: the controller's host knows no user or group %q.", name))
		}
	}
	return lines
}

// relevantGroups are the caller's Unix groups that the configuration, a reservation or -G mentions. A job keeps no others.
func (c *call) relevantGroups(state *cluster.State, spec *api.JobSpec) []string {
	mentioned := state.Config.UnixGroups()
	return slices.DeleteFunc(slices.Clone(c.Caller.Groups), func(group string) bool {
		_, found := slices.BinarySearch(mentioned, group)
		return !found && group != spec.UserGroup &&
			!slices.ContainsFunc(state.Bookings(), func(b *cluster.Booking) bool { return slices.Contains(b.Users, group) })
	})
}
