package config

import (
	"fmt"
	"slices"

	"basalt/internal/lsf/window"
)

// ReservationPolicy is a ResourceReservation section: who may reserve which hosts, and when.
type ReservationPolicy struct {
	Name      string
	Users     Users
	Hosts     HostChoice
	HostWords []string
	Window    window.Set
}

var reservationSettings = scope{title: "lsb.resources: ResourceReservation", settings: []setting{
	{names: "NAME", note: "the policy's name"},
	{names: "USERS", note: "who may make advance reservations, besides administrators; unset, all"},
	{names: "HOSTS", note: "the hosts that they may reserve; unset, all"},
	{names: "TIME_WINDOW", note: "the times within which a reservation must lie; unset, any"},
}}

func (l *loader) readReservationPolicy(s section) {
	keys := l.keys(&reservationSettings, s)
	name := keys.get("NAME")
	taken := slices.ContainsFunc(l.ReservationPolicies, func(p *ReservationPolicy) bool { return p.Name == name.value })
	if !l.isNew(s, name, "reservation policy", taken) {
		return
	}
	policy := &ReservationPolicy{Name: name.value, Users: Users{everyone: true}, Hosts: l.everyHost, Window: l.windows(keys.get("TIME_WINDOW"))}
	if e := keys.get("USERS"); e.value != "" {
		policy.Users = l.certainUsers(e)
	}
	if e := keys.get("HOSTS"); e.value != "" {
		listed := l.listHosts(e)
		if policy.Hosts, policy.HostWords = listed.choice, listed.words; listed.doubt != "" {
			l.warn(e.place, fmt.Sprintf("policy %s is ignored: HOSTS depends on %s, whose members are not known", policy.Name, listed.doubt))
			return
		}
	}
	l.ReservationPolicies = append(l.ReservationPolicies, policy)
	l.keepSection("ResourceReservation", policy.Name, keys)
}
