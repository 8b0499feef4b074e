package booking

import (
	"fmt"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/window"
)

const (
	startIsFixed = "Cannot change the start time of an active reservation"
	maxDisabled  = 1000
	week         = 7 * day
)

func (d *desk) clock() clock { return clock{d.Time, d.state.Zone} }

// coming is a reservation's present occurrence, or else its next.
func (c clock) coming(b *api.Booking) (cluster.Period, bool) {
	for period := range cluster.Periods(b, c.now, c.zone) {
		return period, true
	}
	return cluster.Period{}, false
}

func (d *desk) wasActive() bool {
	if d.old == nil {
		return false
	}
	period, found := d.clock().coming(d.old)
	return found && period.Begin <= d.Time
}

func (d *desk) setTimes() error {
	switch {
	case d.Window != "" && d.Begin+d.End == "":
		return d.setWindow()
	case d.Window != "" || d.Begin == "" || d.End == "":
		return lsf.Refuse(badTime, "Give both -b and -e, or else -t alone for a reservation that recurs.")
	}
	begin, err := d.beginning(d.Time)
	if err != nil {
		return err
	}
	end, err := d.clock().moment(d.End, begin, begin)
	if err != nil {
		return err
	}
	return d.setOnce(begin, end)
}

func (d *desk) changeTimes() (err error) {
	switch once := d.old.Once; {
	case d.Window+d.Begin+d.End == "":
		return nil
	case once == nil && d.Begin+d.End != "" || once != nil && d.Window != "":
		return lsf.Refuse("Cannot switch between recurring and non-recurring reservations",
			"-b and -e change a one-time reservation, and -t one that recurs.")
	case once == nil:
		err = d.setWindow()
	default:
		err = d.moveOnce(cluster.Time(once.BeginTime), cluster.Time(once.EndTime))
	}
	if err != nil {
		return err
	}
	return d.checkRoom()
}

func (d *desk) moveOnce(begin, end cluster.Time) (err error) {
	on := d.Time
	if d.Begin != "" {
		if d.wasActive() {
			return lsf.Refuse(startIsFixed, "It began on "+d.clock().words(begin)+".")
		}
		if begin, err = d.beginning(begin); err != nil {
			return err
		}
		on = begin
	}
	if d.End != "" {
		if end, err = d.clock().moment(d.End, end, on); err != nil {
			return err
		}
	}
	return d.setOnce(begin, end)
}

// beginning reads -b, where the present minute means now.
func (d *desk) beginning(base cluster.Time) (cluster.Time, error) {
	c := d.clock()
	begin, err := c.moment(d.Begin, base, d.Time)
	if err == nil && begin.Add(time.Minute) <= d.Time {
		err = lsf.Refuse(badTime, fmt.Sprintf("The beginning, %s, has passed: the controller's clock shows %s.", c.words(begin), c.words(d.Time)))
	}
	return max(begin, d.Time), err
}

func (d *desk) setOnce(begin, end cluster.Time) error {
	switch c := d.clock(); {
	case end <= begin:
		return lsf.Refuse(badTime, fmt.Sprintf("The end, %s, is not after the beginning, %s.", c.words(end), c.words(begin)))
	case end < d.Time:
		return lsf.Refuse(badTime, fmt.Sprintf(`The end, %s, has passed. "-e now" ends a reservation at once.`, c.words(end)))
	}
	d.next.Once = &api.Period{BeginTime: int64(begin), EndTime: int64(end)}
	return d.checkReach(end)
}

func (d *desk) checkReach(end cluster.Time) error {
	if end > d.Time.Add(furthest) {
		return lsf.Refuse(badTime, fmt.Sprintf("%s is more than %d years ahead.", d.clock().words(end), furthestYears))
	}
	return nil
}

func (d *desk) setWindow() error {
	w, err := window.Parse(d.Window)
	if err != nil {
		return lsf.Refuse("Bad time window", err.Error()+".")
	}
	if d.next.Window = w.String(); d.wasActive() {
		if old, _ := window.Parse(d.old.Window); old.From != w.From || old.Weekly != w.Weekly {
			return lsf.Refuse(startIsFixed, "Its window is "+d.old.Window+", and only the end of that can change now.")
		}
	}
	return nil
}

// disable leaves out the occurrences that begin on some days.
func (d *desk) disable() (err error) {
	if d.old.Once != nil {
		return lsf.Refuse("Only recurring advance reservations can be disabled")
	}
	c := d.clock()
	coming, _ := c.coming(d.old)
	off := c.dayOf(coming.Begin)
	if d.Dates != "" {
		if off, err = c.days(d.Dates); err != nil {
			return err
		}
	}
	// An occurrence may outlast the day on which it began by a week.
	kept := slices.DeleteFunc(slices.Clone(d.old.Disabled), func(p *api.Period) bool { return cluster.Time(p.EndTime).Add(week+day) < d.Time })
	switch {
	case coming.Begin <= d.Time && off.Begin <= coming.Begin && coming.Begin < off.End:
		return lsf.Refuse("A recurring reservation cannot be disabled while it is active", "It is active until "+c.words(coming.End)+".")
	case off.Begin < c.dayOf(d.Time).Begin:
		return lsf.Refuse("A reservation cannot be disabled for a date in the past")
	case slices.ContainsFunc(kept, func(p *api.Period) bool { return p.BeginTime <= int64(off.Begin) && int64(off.End) <= p.EndTime }):
		return lsf.Refuse("The reservation is already disabled for the specified period")
	case len(kept) >= maxDisabled:
		return lsf.Refuse("Too many disabled periods", fmt.Sprintf("A reservation has up to %d.", maxDisabled))
	}
	d.next.Disabled = slices.Concat(kept, []*api.Period{{BeginTime: int64(off.Begin), EndTime: int64(off.End)}})
	return d.checkReach(off.End)
}
