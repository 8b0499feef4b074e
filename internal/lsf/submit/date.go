package submit

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"basalt/internal/lsf"
)

// Date is a time as -b takes it. The year, the month and the day are zero where they were left out.
type Date struct{ year, month, day, hour, minute int }

// ParseDate reads [[[year:]month:]day:]hour:minute.
func ParseDate(text string) (Date, error) {
	const badTime, leapYear = "Bad time specification", 2000
	var date Date
	fields := [...]struct {
		name        string
		value       *int
		least, most uint32
	}{
		{"year", &date.year, 1970, 9999}, {"month", &date.month, 1, 12}, {"day", &date.day, 1, 31},
		{"hour", &date.hour, 0, 23}, {"minute", &date.minute, 0, 59},
	}
	parts := strings.Split(text, ":")
	if len(parts) < 2 || len(parts) > len(fields) {
		return Date{}, lsf.Refuse(badTime, fmt.Sprintf("%q is not %s", text, dateSyntax))
	}
	for i, field := range fields[len(fields)-len(parts):] {
		n, err := parseNumber(parts[i], field.least, field.most)
		if err != nil {
			return Date{}, lsf.Refuse(badTime, fmt.Sprintf("the %s %v", field.name, err))
		}
		*field.value = int(n)
	}
	year := date.year
	if year == 0 {
		year = leapYear
	}
	if date.month != 0 && !dayExists(year, time.Month(date.month), date.day) {
		return Date{}, lsf.Refuse(badTime, fmt.Sprintf("in %q, %s has no day %d", text, time.Month(date.month), date.day))
	}
	return date, nil
}

func dayExists(year int, month time.Month, day int) bool {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day() == day
}

// Next returns the date in now's zone. Without a year, it is the first such time from the present minute on.
func (d Date) Next(now time.Time) time.Time {
	if d.year != 0 {
		return time.Date(d.year, time.Month(d.month), d.day, d.hour, d.minute, 0, 0, now.Location())
	}
	for day := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC); ; day = day.AddDate(0, 0, 1) {
		if (d.day != 0 && day.Day() != d.day) || (d.month != 0 && day.Month() != time.Month(d.month)) {
			continue
		}
		if at := time.Date(day.Year(), day.Month(), day.Day(), d.hour, d.minute, 0, 0, now.Location()); now.Sub(at) < time.Minute {
			return at
		}
	}
}

// Reading is the date as a clock would show it, given as UTC, with the fields that were left out taken from a day.
// It reports false if that month has no such day.
func (d Date) Reading(on time.Time) (time.Time, bool) {
	year, month, day := cmp.Or(d.year, on.Year()), cmp.Or(time.Month(d.month), on.Month()), cmp.Or(d.day, on.Day())
	return time.Date(year, month, day, d.hour, d.minute, 0, 0, time.UTC), dayExists(year, month, day)
}
