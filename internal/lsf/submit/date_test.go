package submit

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestNextDate(t *testing.T) {
	const layout = "2006-01-02 15:04"
	now := time.Date(2029, time.January, 31, 12, 30, 45, 0, time.FixedZone("", 5*3600))
	for text, want := range map[string]string{
		"12:30":          "2029-01-31 12:30",
		"12:29":          "2029-02-01 12:29",
		"30:8:5":         "2029-03-30 08:05",
		"01:01:00:00":    "2030-01-01 00:00",
		"2:29:0:0":       "2032-02-29 00:00",
		"2020:6:1:23:59": "2020-06-01 23:59",
	} {
		if date, err := ParseDate(text); err != nil || date.Next(now).Format(layout) != want {
			t.Errorf("%s: got %v, %v", text, date.Next(now), err)
		}
	}
}

func TestANearTimeIsFoundFromAnyOfItsForms(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		now := time.Unix(rapid.Int64Range(1e9, 4e9).Draw(t, "now"), 0).UTC()
		want := now.Add(time.Duration(rapid.IntRange(0, 24*60-1).Draw(t, "minutes")) * time.Minute).Truncate(time.Minute)
		text := want.Format(rapid.SampledFrom([]string{"15:04", "2:15:4", "01:02:15:04", "2006:1:2:15:04"}).Draw(t, "layout"))
		if date, err := ParseDate(text); err != nil || !date.Next(now).Equal(want) {
			t.Fatalf("%s at %v: got %v, %v", text, now, date.Next(now), err)
		}
	})
}
