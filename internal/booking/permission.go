package booking

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/window"
)

const onlyAdministrators = "Only root and LSF administrator can create advance reservations"

// policies are the ResourceReservation sections that name the caller.
func (d *desk) policies() []*config.ReservationPolicy {
	return slices.DeleteFunc(slices.Clone(d.state.Config.ReservationPolicies), func(policy *config.ReservationPolicy) bool {
		return !policy.Users.Includes(d.Caller)
	})
}

func (d *desk) mayReserve() error {
	switch {
	case d.Administrator:
		return nil
	case d.next.System:
		return lsf.Refuse(onlyAdministrators, "No policy extends to system reservations, which end other users' jobs.")
	case len(d.state.Config.ReservationPolicies) == 0:
		return lsf.Refuse(onlyAdministrators, "A ResourceReservation section in lsb.resources lets others do so.")
	case len(d.policies()) == 0:
		return lsf.Refuse("You do not have permission to create reservations", `"brsvs -c all" shows who has.`)
	}
	return nil
}

// checkPermission asks no more of a change that only gives something up.
func (d *desk) checkPermission() error {
	switch d.Action {
	case api.BookingRequest_REMOVE_HOSTS, api.BookingRequest_REMOVE_USERS, api.BookingRequest_DISABLE:
		return nil
	}
	if err := d.mayReserve(); err != nil || d.Administrator {
		return err
	}
	var hosts []*cluster.Host
	for _, booked := range d.next.Hosts {
		if host, found := d.state.HostNamed(booked.Host); found {
			hosts = append(hosts, host)
		}
	}
	_, refusal := d.sift(hosts)
	return refusal
}

// permitted leaves out the hosts that the caller may not reserve at the reservation's times, unless none is left.
func (d *desk) permitted(hosts []*cluster.Host) ([]*cluster.Host, error) {
	if d.Administrator {
		return hosts, nil
	}
	allowed, refusal := d.sift(hosts)
	if len(allowed) == 0 || len(d.Hosts) > 0 && d.Requirement == "" {
		return allowed, refusal
	}
	return allowed, nil
}

// sift returns the hosts that some policy allows, and the refusal of the others if there are any.
func (d *desk) sift(hosts []*cluster.Host) (allowed []*cluster.Host, refusal error) {
	policies := d.policies()
	timely := slices.DeleteFunc(slices.Clone(policies), func(policy *config.ReservationPolicy) bool { return !d.liesWithin(policy.Window) })
	for _, host := range hosts {
		has := func(policy *config.ReservationPolicy) bool { return policy.Hosts.Level[host.Index] != config.Excluded }
		switch {
		case slices.ContainsFunc(timely, has):
			allowed = append(allowed, host)
		case refusal != nil:
		case slices.ContainsFunc(policies, has):
			refusal = lsf.Refuse("You do not have permission to create advance reservations for the time window you specified", rights(policies)...)
		default:
			refusal = lsf.Refuse("You do not have permission to create reservations on the hosts you specified", rights(policies)...)
		}
	}
	return allowed, refusal
}

func (d *desk) liesWithin(set window.Set) bool {
	// The days that are disabled make no difference, since a later change of window would keep them.
	times := &api.Booking{Once: d.next.Once, Window: d.next.Window}
	for _, period := range d.clock().occurrences(times, max(d.Time.Add(3*week), lastException(times))) {
		if open, closes := set.At(period.Begin.In(d.state.Zone)); !open || !closes.IsZero() && cluster.TimeOf(closes) < period.End {
			return false
		}
	}
	return true
}

func rights(policies []*config.ReservationPolicy) (lines []string) {
	for _, policy := range policies {
		lines = append(lines, fmt.Sprintf("Policy %s gives you the hosts: %s, at the times: %s.",
			policy.Name, cmp.Or(strings.Join(policy.HostWords, " "), "all"), cmp.Or(policy.Window.String(), "any")))
	}
	return someLines(lines)
}
