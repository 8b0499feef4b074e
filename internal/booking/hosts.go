package booking

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

const noSystemCount = "Cannot specify -n for a system advance reservation"

// holding is a reservation's slots by host, in its order, while they are edited.
type holding struct {
	order []string
	slots map[string]int
}

func holdingOf(b *api.Booking) *holding {
	h := &holding{slots: make(map[string]int)}
	for _, booked := range b.Hosts {
		h.add(booked.Host, int(booked.Slots))
	}
	return h
}

func (h *holding) add(host string, slots int) {
	if _, listed := h.slots[host]; !listed {
		h.order = append(h.order, host)
	}
	h.slots[host] += slots
}

func (h *holding) hosts() (hosts []*api.BookedHost) {
	for _, name := range h.order {
		if slots := h.slots[name]; slots > 0 {
			hosts = append(hosts, &api.BookedHost{Host: name, Slots: uint32(slots)})
		}
	}
	return hosts
}

// listed returns the hosts of -m in the order given, or all without it.
func (d *desk) listed() ([]*cluster.Host, error) {
	c := d.state.Config
	choice, err := c.ChooseHosts(d.Hosts)
	if err != nil {
		return nil, err
	}
	place := make([]int, len(c.Hosts))
	for i, word := range slices.Backward(d.Hosts) {
		if host, found := c.Host(word); found {
			place[host.Index] = i
		} else if group, err := c.ChooseHosts([]string{word}); err == nil {
			for index, level := range group.Level {
				if level != config.Excluded {
					place[index] = i
				}
			}
		}
	}
	hosts := slices.DeleteFunc(slices.Collect(d.state.Hosts()), func(host *cluster.Host) bool {
		return choice.Level[host.Index] == config.Excluded || host.MaxSlots == 0
	})
	slices.SortStableFunc(hosts, func(a, b *cluster.Host) int { return cmp.Compare(place[a.Index], place[b.Index]) })
	return hosts, nil
}

// candidates are the hosts of -m and -R that the caller may reserve, the best first.
func (d *desk) candidates() ([]*cluster.Host, error) {
	if len(d.Hosts) == 0 && d.Requirement == "" {
		return nil, lsf.Refuse(badArgument, "Say which hosts to reserve with -m or -R.")
	}
	hosts, err := d.listed()
	if err == nil && d.Requirement != "" {
		hosts, err = d.selected(hosts)
	}
	if err != nil {
		return nil, err
	}
	if hosts, err = d.permitted(hosts); err != nil {
		return nil, err
	}
	// -f adds the hosts that take no jobs at present, after all the others.
	out := slices.DeleteFunc(slices.Clone(hosts), func(host *cluster.Host) bool { return !isOut(host) })
	return append(slices.DeleteFunc(hosts, isOut), out...), nil
}

func isOut(host *cluster.Host) bool { return host.Load == nil || host.Closed() }

func (d *desk) selected(hosts []*cluster.Host) ([]*cluster.Host, error) {
	selected, err := sched.SelectHosts(d.state, slices.Clone(hosts), d.Requirement)
	switch {
	case err != nil:
		return nil, err
	case len(selected) == 0 && len(d.Hosts) > 0:
		return nil, lsf.Refuse("The hosts specified by -m do not meet the requested resource requirement of -R.")
	case len(selected) == 0:
		return nil, lsf.Refuse("No host meets the requested resource requirements")
	}
	for _, section := range [...]string{"rusage[", "span[", "same[", "cu["} {
		if strings.Contains(d.Requirement, section) {
			d.warn("%s] has no effect on a reservation; only select[] and order[] do.", section)
		}
	}
	if len(d.Hosts) == 0 {
		return selected, nil
	}
	meets := make([]bool, len(d.state.Config.Hosts))
	for _, host := range selected {
		meets[host.Index] = true
	}
	return slices.DeleteFunc(hosts, func(host *cluster.Host) bool { return !meets[host.Index] }), nil
}

// addHosts takes all that each candidate can give, until it has the count.
func (d *desk) addHosts() error {
	if d.next.System && d.Count > 0 {
		return lsf.Refuse(noSystemCount)
	}
	hosts, err := d.candidates()
	if err != nil {
		return err
	}
	l, held, wanted, got := d.newLedger(), holdingOf(d.next), cmp.Or(int(d.Count), math.MaxInt), 0
	var obstacles, unlimited []string
	for _, host := range hosts {
		if got == wanted {
			break
		}
		slots, obstacle := d.offer(l, host, held.slots[host.Name])
		if obstacle != "" {
			obstacles = append(obstacles, obstacle)
		}
		if slots == 0 {
			continue
		}
		if !d.next.WholeHosts {
			if slots = min(slots, wanted-got); host.MaxSlots == cluster.NoSlotLimit {
				unlimited = append(unlimited, host.Name)
			}
		}
		got += d.units(slots)
		held.add(host.Name, slots)
	}
	if got < max(int(d.Count), 1) || d.next.System && len(obstacles) > 0 {
		return d.shortage(got, obstacles)
	}
	if len(unlimited) > 0 {
		d.warn("reserved slots keep no job off a host that has no slot limit: %s. Use -unit host, or set MXJ in lsb.hosts.", some(unlimited, " "))
	}
	d.next.Hosts = held.hosts()
	return nil
}

// offer is how many more slots the reservation can have of a host, and why not all, if there is more to say.
func (d *desk) offer(l *ledger, host *cluster.Host, held int) (slots int, obstacle string) {
	if isOut(host) && !d.Force && !d.next.System {
		return 0, fmt.Sprintf("%s is %s, and only -f reserves such a host.", host.Name, host.Status())
	}
	size, taken := host.FiniteSlots(), l.peakOn(host).slots
	if taken > 0 {
		obstacle = l.rivals(host)
	}
	switch {
	case d.next.WholeHosts && (taken > 0 || held > 0):
		return 0, obstacle
	case d.next.WholeHosts:
		return host.MaxSlots, ""
	case size == 0:
		return 0, host.Name + " has never joined, so its slots are not known. -unit host reserves it."
	}
	return max(size-taken-held, 0), obstacle
}

func (d *desk) shortage(got int, obstacles []string) error {
	sentence, unit := "Host slots are not available", "slots"
	if d.next.WholeHosts {
		sentence, unit = "Host(s) cannot be reserved in the specified time window", "whole hosts"
	}
	var details []string
	if d.Count > 0 {
		details = append(details, fmt.Sprintf("Of the %s asked for, %d, the hosts have %d free for all of that time.", unit, d.Count, got))
	} else if len(obstacles) == 0 {
		details = append(details, "The hosts have no slots beyond those that the reservation has.")
	}
	return lsf.Refuse(sentence, append(details, someLines(obstacles)...)...)
}

// checkRoom refuses times at which the reservation's hosts are taken.
func (d *desk) checkRoom() error {
	var obstacles []string
	l := d.newLedger()
	for _, booked := range d.next.Hosts {
		if host, found := d.state.HostNamed(booked.Host); found {
			if taken := l.peakOn(host).slots; taken > 0 && (d.next.WholeHosts || taken+int(booked.Slots) > host.FiniteSlots()) {
				obstacles = append(obstacles, l.rivals(host))
			}
		}
	}
	if len(obstacles) > 0 {
		return lsf.Refuse("Not enough resources are available to modify the time window", someLines(obstacles)...)
	}
	return nil
}
