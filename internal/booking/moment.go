package booking

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
	"basalt/internal/lsf/window"
)

const (
	badTime = "Bad time specification"
	day     = 24 * time.Hour
	// furthestYears bounds how far ahead anything is reserved or disabled, and with it the search for conflicts.
	furthestYears = 5
	furthest      = furthestYears * 366 * day
)

// clock is the controller's.
type clock struct {
	now  cluster.Time
	zone *time.Location
}

// moment reads -b or -e. An offset counts from base, and a date takes the fields that it leaves out from a day.
func (c clock) moment(text string, base, on cluster.Time) (cluster.Time, error) {
	switch {
	case text == "now":
		return c.now, nil
	case strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-"):
		offset, err := parseOffset(text)
		return base.Add(offset), err
	}
	reading, err := c.reading(text, on)
	return c.first(reading), err
}

func (c clock) reading(text string, on cluster.Time) (time.Time, error) {
	date, err := submit.ParseDate(text)
	if err != nil {
		return time.Time{}, err
	}
	reading, exists := date.Reading(on.In(c.zone))
	if !exists {
		return time.Time{}, lsf.Refuse(badTime, fmt.Sprintf("%q names a day that its month does not have.", text))
	}
	return reading, nil
}

func (c clock) first(reading time.Time) cluster.Time {
	return cluster.TimeOf(window.FirstReading(reading, c.zone))
}

// parseOffset reads a signed number of minutes, or of the unit that follows it.
func parseOffset(text string) (time.Duration, error) {
	number, unit := text, time.Minute
	if i := strings.IndexByte("smhd", text[len(text)-1]); i >= 0 {
		number, unit = text[:len(text)-1], [...]time.Duration{time.Second, time.Minute, time.Hour, day}[i]
	}
	n, err := strconv.ParseInt(number, 10, 32)
	if err != nil || max(n, -n) > int64(furthest/unit) {
		return 0, lsf.Refuse(badTime, fmt.Sprintf("%.40q is not an offset of up to %d years, such as +30 (minutes), +45s, -2h or +1d.", text, furthestYears))
	}
	return time.Duration(n) * unit, nil
}

// days reads -td: two dates of the form [[year:]month:]day, both included, or one alone.
func (c clock) days(text string) (cluster.Period, error) {
	from, to, ranged := strings.Cut(text, "-")
	if !ranged {
		to = from
	}
	first, firstErr := c.reading(from+":0:0", c.now)
	last, lastErr := c.reading(to+":0:0", c.now)
	if firstErr != nil || lastErr != nil || last.Before(first) {
		return cluster.Period{}, lsf.Refuse(badTime,
			fmt.Sprintf("%.40q is not two dates in order, such as 2031:12:24-2031:12:31. Each is [[year:]month:]day.", text))
	}
	return cluster.Period{Begin: c.first(first), End: c.first(last.Add(day))}, nil
}

// dayOf is the local day that includes a time.
func (c clock) dayOf(t cluster.Time) cluster.Period {
	midnight := c.shown(t).In(time.UTC).Truncate(day)
	return cluster.Period{Begin: c.first(midnight), End: c.first(midnight.Add(day))}
}

// shown is the time at which a clock in UTC reads what this one does at t.
func (c clock) shown(t cluster.Time) cluster.Time {
	_, offset := t.In(c.zone).Zone()
	return t.Add(time.Duration(offset) * time.Second)
}

func (c clock) words(t cluster.Time) string {
	return t.In(c.zone).Format("Mon Jan 2 15:04:05 2006 MST")
}
