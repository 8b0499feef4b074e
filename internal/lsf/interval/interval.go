// Package interval reads the time intervals of bhist and bacct.
package interval

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"basalt/internal/lsf"
)

// Syntax is what Parse takes, for help and messages.
const Syntax = `"start,end", either of which may be left out, or one time. A time is [year/][month/][day][/hour:[minute]], ` +
	`"month/", "." for now, or ".-" and one of those for so long ago`

// Interval includes both its ends.
type Interval struct{ From, To time.Time }

// Parse reads an interval in now's zone. A missing start is the epoch and a missing end is now. An end without
// minutes is the end of its hour, day or month, and one time alone is all of its minute, hour, day or month.
func Parse(text string, now time.Time) (Interval, error) {
	first, second, paired := strings.Cut(text, ",")
	interval, ok := Interval{time.Unix(0, 0).In(now.Location()), now}, text != ""
	if first != "" {
		var start point
		start, ok = parsePoint(first, now)
		if interval.From = start.From; !paired && !start.relative {
			interval.To = start.To
		}
	}
	if ok && second != "" {
		var end point
		if end, ok = parsePoint(second, now); end.unit == minute {
			end.To = end.From.Add(time.Second - time.Millisecond)
		}
		interval.To = end.To
	}
	switch {
	case !ok:
		return Interval{}, lsf.Refuse(text+": Bad time specification", "An interval is "+Syntax+".")
	case interval.From.After(interval.To):
		return Interval{}, lsf.Refuse(text+": Start time is later than end time", fmt.Sprintf("It starts at %s and ends at %s.",
			interval.From.Format(time.ANSIC), interval.To.Format(time.ANSIC)))
	}
	return interval, nil
}

// The fields of a time.
const (
	year = iota
	month
	day
	hour
	minute
)

type fields [minute + 1]int

func (f fields) in(zone *time.Location) time.Time {
	return time.Date(f[year], time.Month(f[month]), f[day], f[hour], f[minute], 0, 0, zone)
}

func fieldsOf(t time.Time) fields {
	return fields{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute()}
}

// point is the stretch that one time names.
type point struct {
	Interval
	unit     int // its last field
	relative bool
}

func parsePoint(text string, now time.Time) (point, bool) {
	if text == "." {
		return point{Interval{now, now}, year, true}, true
	}
	text, relative := strings.CutPrefix(text, ".-")
	given, first, last, ok := parseFields(text)
	if relative {
		then := now.AddDate(-given[year], -given[month], -given[day]).
			Add(-time.Duration(given[hour])*time.Hour - time.Duration(given[minute])*time.Minute)
		return point{Interval{then, then}, year, true}, ok
	}
	start, today := fields{month: 1, day: 1}, fieldsOf(now)
	copy(start[:first], today[:])
	copy(start[first:last+1], given[first:])
	next := start
	next[last]++
	valid := ok && fieldsOf(start.in(time.UTC)) == start && start[year] >= 1970
	return point{Interval{start.in(now.Location()), next.in(now.Location()).Add(-time.Millisecond)}, last, false}, valid
}

// parseFields returns the numbers of a time, and which of them is the first and which the last.
func parseFields(text string) (given fields, first, last int, ok bool) {
	text, minutes, hasClock := strings.Cut(text, ":")
	parts := strings.Split(text, "/")
	switch {
	case hasClock && minutes != "":
		parts, last = append(parts, minutes), minute
	case hasClock:
		last = hour
	case len(parts) > 1 && parts[len(parts)-1] == "":
		parts, last = parts[:len(parts)-1], month
	case len(parts) == 2 && len(parts[0]) == len("1970"):
		last = month
	default:
		last = day
	}
	if hasClock && len(parts) > 1 && parts[0] == "" && text != "" {
		parts = parts[1:]
	}
	if first = last + 1 - len(parts); first < year {
		return given, year, year, false
	}
	for i, digits := range parts {
		n, err := strconv.ParseUint(digits, 10, 16)
		if err != nil {
			return given, first, last, false
		}
		given[first+i] = int(n)
	}
	return given, first, last, true
}
