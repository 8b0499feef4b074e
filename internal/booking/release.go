package booking

import (
	"cmp"
	"fmt"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

const cannotRemove = " Cannot remove requested slots."

// usedOn is how many of a host's slots the runs that use a reservation have.
func usedOn(state *cluster.State, name, id string) (slots int) {
	if host, found := state.HostNamed(name); found {
		for _, claim := range host.Claims {
			if claim.Run.GetReservation() == id {
				slots += int(claim.Share.Slots)
			}
		}
	}
	return slots
}

// removeHosts gives up what no job uses, from the last host back.
func (d *desk) removeHosts() error {
	switch {
	case d.old.System && d.Count > 0:
		return lsf.Refuse(noSystemCount)
	case d.Count == 0 && len(d.Hosts) == 0:
		return lsf.Refuse(badArgument, "Say what to remove with -n or -m.")
	}
	held := holdingOf(d.old)
	names, err := d.heldAndListed(held)
	if err != nil {
		return err
	}
	has := 0
	for _, name := range names {
		has += d.units(held.slots[name])
	}
	wanted := cmp.Or(int(d.Count), has)
	left := wanted
	for _, name := range slices.Backward(names) {
		idle := held.slots[name] - usedOn(d.state, name, d.Id)
		if !d.old.WholeHosts {
			idle = min(idle, left)
		}
		if left > 0 && idle > 0 && (!d.old.WholeHosts || idle == held.slots[name]) {
			held.add(name, -idle)
			left -= d.units(idle)
		}
	}
	switch d.next.Hosts = held.hosts(); {
	case wanted > has || len(d.next.Hosts) == 0:
		return lsf.Refuse("An advance reservation must have at least one slot."+cannotRemove,
			fmt.Sprintf("That would remove %d, and it has %d there. brsvdel removes a whole reservation.", wanted, has))
	case left > 0:
		return lsf.Refuse("Jobs are occupying slots of the advance reservation."+cannotRemove,
			fmt.Sprintf("That would remove %d, and it has %d idle there.", wanted, wanted-left))
	}
	return nil
}

// units is what some slots of one host count for in -n.
func (d *desk) units(slots int) int {
	if d.next.WholeHosts {
		return 1
	}
	return slots
}

// heldAndListed are the reservation's hosts that -m names, even if the configuration has dropped them.
func (d *desk) heldAndListed(held *holding) ([]string, error) {
	if len(d.Hosts) == 0 {
		return held.order, nil
	}
	c := d.state.Config
	others := slices.DeleteFunc(slices.Clone(d.Hosts), func(word string) bool { return held.slots[word] > 0 })
	choice, err := c.ChooseHosts(append(others, "none"))
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Clone(held.order), func(name string) bool {
		host, found := c.Host(name)
		return !slices.Contains(d.Hosts, name) && (!found || choice.Level[host.Index] == config.Excluded)
	})
	if len(names) == 0 {
		return nil, lsf.Refuse("Specified hosts or host groups do not belong to the advance reservation",
			fmt.Sprintf("Reservation %s has: %s.", d.Id, some(held.order, " ")))
	}
	return names, nil
}
