// Package window reads LSF's time windows, which recur each day or each week by the wall clock.
package window

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"
)

const (
	minutesPerDay = 24 * 60
	daysPerWeek   = 7
)

// Window is a part of each day or week. It may wrap, and with equal ends it is all the time.
type Window struct {
	From, To int // minutes since midnight, on Sunday if it is weekly
	Weekly   bool
}

// Period is one occurrence. It includes its beginning and not its end.
type Period struct{ Begin, End time.Time }

// Parse reads T-T, where both are hour, hour:minute or day:hour:minute.
func Parse(text string) (Window, error) {
	from, to, _ := strings.Cut(text, "-")
	var w Window
	var fromOK, toOK bool
	w.From, fromOK = parseTime(from)
	w.To, toOK = parseTime(to)
	if w.Weekly = strings.Count(from, ":") == 2; !fromOK || !toOK || w.Weekly != (strings.Count(to, ":") == 2) {
		return Window{}, fmt.Errorf("%.40q is not a time window such as 8-17, 18:30-8:30 or 5:18:30-1:8:30, where days count from Sunday as 0", text)
	}
	return w, nil
}

func parseTime(text string) (minutes int, ok bool) {
	fields := strings.Split(text, ":")
	if len(fields) == 1 {
		fields = append(fields, "0")
	}
	if len(fields) == 2 {
		fields = append([]string{"0"}, fields...)
	}
	if len(fields) != 3 {
		return 0, false
	}
	day, dayErr := strconv.ParseUint(fields[0], 10, 8)
	hour, hourErr := strconv.ParseUint(fields[1], 10, 8)
	minute, minuteErr := strconv.ParseUint(fields[2], 10, 8)
	ok = dayErr == nil && hourErr == nil && minuteErr == nil && day <= daysPerWeek && minute < 60 && hour*60+minute <= minutesPerDay
	return int(day%daysPerWeek*minutesPerDay + hour*60 + minute), ok
}

func (w Window) String() string {
	show := func(minutes int) string {
		if w.Weekly {
			return fmt.Sprintf("%d:%d:%02d", minutes/minutesPerDay, minutes%minutesPerDay/60, minutes%60)
		}
		return fmt.Sprintf("%d:%02d", minutes/60, minutes%60)
	}
	return show(w.From) + "-" + show(w.To)
}

// Periods yields, without end, the occurrences that end after a time, by the clock of that time's location.
func (w Window) Periods(after time.Time) iter.Seq[Period] {
	return func(yield func(Period) bool) {
		year, month, day := after.Date()
		step, to := 1, w.To
		if w.Weekly {
			step, day = daysPerWeek, day-int(after.Weekday())
		}
		for to <= w.From {
			to += step * minutesPerDay
		}
		for day -= 2 * step; ; day += step {
			midnight := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
			at := func(minutes int) time.Time {
				return FirstReading(midnight.Add(time.Duration(minutes)*time.Minute), after.Location())
			}
			if period := (Period{at(w.From), at(to)}); period.End.After(after) && period.End.After(period.Begin) && !yield(period) {
				return
			}
		}
	}
}

// FirstReading is when a zone's clocks first show a reading, given as UTC, or jump past it.
func FirstReading(reading time.Time, zone *time.Location) time.Time {
	const longerThanAnyOffset = 15 * time.Hour
	for t := reading.Add(-longerThanAnyOffset).In(zone); ; {
		_, offset := t.Zone()
		change := NextReset(t)
		at := reading.Add(-time.Duration(offset) * time.Second).In(zone)
		switch {
		case at.Before(t):
			return t
		case change.IsZero() || at.Before(change):
			return at
		}
		t = change
	}
}

// NextReset is when the clocks of a time's location may next be set. Never is the zero time.
func NextReset(t time.Time) time.Time {
	_, reset := t.ZoneBounds()
	if !reset.IsZero() && !reset.After(t) {
		// Where a zone follows a yearly rule, Go ends a leap year a day early, and says so all of that day.
		return reset.Add(minutesPerDay * time.Minute)
	}
	return reset
}

// Set is several windows, and is open during any of them. The empty set is always open.
type Set []Window

// ParseSet reads windows that blanks separate.
func ParseSet(text string) (Set, error) {
	var set Set
	for word := range strings.FieldsSeq(text) {
		w, err := Parse(word)
		if err != nil {
			return nil, err
		}
		set = append(set, w)
	}
	return set, nil
}

func (s Set) String() string {
	words := make([]string, len(s))
	for i, w := range s {
		words[i] = w.String()
	}
	return strings.Join(words, " ")
}

// At says whether the set is open at a time, and when that next changes. Never is the zero time.
func (s Set) At(t time.Time) (open bool, change time.Time) {
	var opens time.Time
	reach, forever := t, t.AddDate(0, 0, 2*daysPerWeek)
	for grew := true; grew && reach.Before(forever); {
		grew = false
		for _, w := range s {
			for period := range w.Periods(reach) {
				if !period.Begin.After(reach) {
					reach, grew = period.End, true
				} else if opens.IsZero() || period.Begin.Before(opens) {
					opens = period.Begin
				}
				break
			}
		}
	}
	switch {
	case len(s) == 0 || !reach.Before(forever):
		return true, time.Time{}
	case reach.After(t):
		return true, reach
	}
	return false, opens
}
