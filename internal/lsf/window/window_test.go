package window

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestSetAt(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	const layout = "2006-01-02 15:04 MST"
	for _, c := range []struct {
		windows, at string
		open        bool
		change      string
	}{
		{"8-17", "2027-01-04 07:59 EST", false, "2027-01-04 08:00 EST"},
		{"8-17", "2027-01-04 08:00 EST", true, "2027-01-04 17:00 EST"},
		{"8-17", "2027-01-04 17:00 EST", false, "2027-01-05 08:00 EST"},
		{"18:30-8:30", "2027-01-04 01:00 EST", true, "2027-01-04 08:30 EST"},
		{"5:18:30-1:8:30 20:00-9:00", "2027-01-02 12:00 EST", true, "2027-01-04 09:00 EST"},
		{"7:1:00-0:2:00", "2027-01-02 12:00 EST", false, "2027-01-03 01:00 EST"},
		{"0-12 12-24", "2027-01-02 12:00 EST", true, ""},
		{"", "2027-01-02 12:00 EST", true, ""},
		{"8-17", "2040-12-31 12:00 EST", true, "2040-12-31 17:00 EST"},
		// Clocks jump from 2:00 to 3:00 on 14 March, and back from 2:00 to 1:00 on 7 November.
		{"8-17", "2027-03-13 18:00 EST", false, "2027-03-14 08:00 EDT"},
		{"2:30-4:00", "2027-03-14 00:00 EST", false, "2027-03-14 03:00 EDT"},
		{"2:10-2:50", "2027-03-14 00:00 EST", false, "2027-03-15 02:10 EDT"},
		{"1:30-3:00", "2027-11-07 00:00 EDT", false, "2027-11-07 01:30 EDT"},
		{"1:30-3:00", "2027-11-07 01:10 EST", true, "2027-11-07 03:00 EST"},
	} {
		set, err := ParseSet(c.windows)
		at, _ := time.ParseInLocation(layout, c.at, zone)
		open, change := set.At(at)
		if err != nil || open != c.open || change.IsZero() != (c.change == "") || c.change != "" && change.Format(layout) != c.change {
			t.Errorf("%q at %s: open %t until %s (%v)", c.windows, c.at, open, change.Format(layout), err)
		}
	}
}

func TestBadWindows(t *testing.T) {
	for _, text := range []string{"", "8", "8-", "25-3", "8:60-9:00", "1:8:00-9:00", "8:1:00-1:2:00", "1:1:1:1-2:2:2:2", "a-b", "+1-2"} {
		if w, err := Parse(text); err == nil {
			t.Errorf("%q reads as %s", text, w)
		}
	}
}
