package bookingview

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf/window"
)

const (
	daysPerWeek   = 7
	minutesPerDay = 24 * 60
	minutesPerRow = 10
	week          = daysPerWeek * 24 * time.Hour
	// wholeHost stands for the slots of a host that has no limit.
	wholeHost = 1 << 30
)

// Planner shows the most that is reserved of a host in each ten minutes of a week.
type Planner struct {
	layout.Report
	SkipEmpty bool
	byHost    map[string][]part
}

// part is what a reservation has of one host.
type part struct {
	*api.Booking
	slots int
}

// Add notes a reservation.
func (p *Planner) Add(record *api.BookingRecord) {
	if p.byHost == nil {
		p.byHost = make(map[string][]part)
	}
	for _, use := range record.Hosts {
		slots := wholeHost
		if use.Slots != nil {
			slots = int(*use.Slots)
		}
		p.byHost[use.Host] = append(p.byHost[use.Host], part{record.Booking, slots})
	}
}

// Show prints each week in which a host has a one-time reservation, or else one that stands for every week.
func (p *Planner) Show(host *api.HostUse) {
	parts := p.byHost[host.Host]
	if len(parts) == 0 {
		return
	}
	p.Section(fmt.Sprintf("HOST: %s  (MAX = %s)", host.Host, slotsText(host.Slots)))
	weeks := make(map[time.Time]bool)
	for _, part := range parts {
		if once := part.Once; once != nil {
			for sunday := sundayOf(reading(once.BeginTime)); sunday.Before(reading(once.EndTime)); sunday = sunday.Add(week) {
				weeks[sunday] = true
			}
		}
	}
	if len(weeks) == 0 {
		// Nothing was ever disabled so long ago.
		p.grid(parts, sundayOf(reading(0)))
	}
	for _, sunday := range slices.SortedFunc(maps.Keys(weeks), time.Time.Compare) {
		p.Line("Week: ", sunday.Format("1/2/2006"), " - ", sunday.AddDate(0, 0, daysPerWeek-1).Format("1/2/2006"))
		p.grid(parts, sunday)
	}
}

func sundayOf(t time.Time) time.Time {
	return t.Truncate(24*time.Hour).AddDate(0, 0, -int(t.Weekday()))
}

func (p *Planner) grid(parts []part, sunday time.Time) {
	var reserved [daysPerWeek * minutesPerDay]int
	for _, part := range parts {
		for _, period := range part.within(sunday) {
			// One that has only seconds of a minute still shows.
			from, to := period.Begin.Sub(sunday)/time.Minute, (period.End.Sub(sunday)+time.Minute-1)/time.Minute
			for minute := max(int(from), 0); minute < min(int(to), len(reserved)); minute++ {
				reserved[minute] += part.slots
			}
		}
	}
	p.Line("Hour:Min     Sun     Mon     Tue     Wed     Thu     Fri     Sat")
	p.Line(strings.Repeat("-", 64))
	for minute := 0; minute < minutesPerDay; minute += minutesPerRow {
		row, empty := fmt.Sprintf("%-8s", recurringEdge(minute, false)), true
		for day := range daysPerWeek {
			most := slices.Max(reserved[day*minutesPerDay+minute:][:minutesPerRow])
			row += fmt.Sprintf(" %7s", either(most >= wholeHost, "all", fmt.Sprint(most)))
			empty = empty && most == 0
		}
		if !empty || !p.SkipEmpty {
			p.Line(row)
		}
	}
}

// within returns the occurrences that may touch a week.
func (p part) within(sunday time.Time) (periods []window.Period) {
	w, err := window.Parse(p.Window)
	if err != nil {
		return []window.Period{{Begin: reading(p.Once.GetBeginTime()), End: reading(p.Once.GetEndTime())}}
	}
	for period := range w.Periods(sunday) {
		if period.Begin.Sub(sunday) >= week {
			break
		}
		if !p.Skips(period.Begin.UnixMilli()) {
			periods = append(periods, period)
		}
	}
	return periods
}
