package booking

import (
	"cmp"
	"fmt"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// maxVictimLines bounds an answer that is also kept in the log.
const maxVictimLines = 1000

// victim is a run that is not expected to have ended when a system reservation opens.
type victim struct {
	cluster.Claim
	host string
}

// checkVictims lets a system reservation kill running jobs only with -f, and lists them either way.
func (d *desk) checkVictims() error {
	coming, found := d.clock().coming(d.next)
	if !d.next.System || d.state.Config.DrainForSystem || !found {
		return nil
	}
	opens := max(coming.Begin, d.Time)
	victims := d.victims(opens)
	if len(victims) == 0 {
		return nil
	}
	var lines []string
	for _, v := range victims[:min(len(victims), maxVictimLines)] {
		lines = append(lines, d.describeVictim(v))
	}
	if more := len(victims) - maxVictimLines; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	fate := "opens on " + d.clock().words(opens) + ", and then kills these jobs unless they have ended:"
	if !d.Force {
		return lsf.Refuse("The system reservation would kill running jobs",
			slices.Concat([]string{"It " + fate}, lines, []string{"Choose a later time, or add -f to go ahead."})...)
	}
	d.warn("the reservation %s", fate)
	d.warnings = append(d.warnings, lines...)
	return nil
}

// victims leaves out the runs that the reservation, as it was, would have killed as soon.
func (d *desk) victims(opens cluster.Time) (victims []victim) {
	var before *holding
	opened := cluster.Never
	if d.old != nil {
		before = holdingOf(d.old)
		if coming, found := d.clock().coming(d.old); found {
			opened = coming.Begin
		}
	}
	seen := make(map[*api.Run]bool)
	for _, booked := range d.next.Hosts {
		host, found := d.state.HostNamed(booked.Host)
		if !found || opened <= opens && before.slots[booked.Host] > 0 {
			continue
		}
		for _, claim := range host.ClaimsAsOf(d.Time) {
			if element, _ := d.state.ElementAt(claim.Job, claim.Position); claim.End > opens && element.Doom == nil && !seen[claim.Run] {
				victims, seen[claim.Run] = append(victims, victim{claim, host.Name}), true
			}
		}
	}
	slices.SortFunc(victims, func(a, b victim) int { return cmp.Or(cmp.Compare(a.Job, b.Job), cmp.Compare(a.Position, b.Position)) })
	return victims
}

func (d *desk) describeVictim(v victim) string {
	name, end := fmt.Sprint(v.Job), "has no expected end"
	if job, _ := d.state.Job(v.Job); job.Array != nil {
		name += fmt.Sprintf("[%d]", job.Array.Index(v.Position))
	}
	if v.End < cluster.Never {
		end = "is expected to end on " + d.clock().words(v.End)
	}
	if v.Terms.Rerunnable {
		end += ", and would be requeued"
	}
	return fmt.Sprintf("  Job <%s> of %s on %s %s.", name, v.Terms.User, v.host, end)
}
