package layout

import (
	"fmt"
	"time"
)

// Lapse gives a duration in its two largest units: "45s", "3m20s", "2h05m", "3d04h".
func Lapse(d time.Duration) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch s := int64(d.Round(time.Second) / time.Second); {
	case s < 0:
		return "-" + Lapse(-d)
	case s < minute:
		return fmt.Sprintf("%ds", s)
	case s < hour:
		return fmt.Sprintf("%dm%02ds", s/minute, s%minute)
	case s < day:
		return fmt.Sprintf("%dh%02dm", s/hour, s%hour/minute)
	default:
		return fmt.Sprintf("%dd%02dh", s/day, s%day/hour)
	}
}

// Moment gives a time with its zone, and with its year unless that is the present one.
func Moment(t, now time.Time) string {
	if t.Year() != now.Year() {
		return t.Format("Mon Jan 2 2006 15:04:05 MST")
	}
	return t.Format("Mon Jan 2 15:04:05 MST")
}
