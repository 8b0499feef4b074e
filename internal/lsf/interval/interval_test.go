package interval

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"
)

func noon() time.Time { return time.Date(2024, 5, 9, 12, 6, 7, 0, time.UTC) }

func TestForms(t *testing.T) {
	for text, want := range map[string]string{
		"1,8":                             "2024-05-01 00:00:00 2024-05-08 23:59:59",
		",4":                              "1970-01-01 00:00:00 2024-05-04 23:59:59",
		"6,":                              "2024-05-06 00:00:00 2024-05-09 12:06:07",
		"2/":                              "2024-02-01 00:00:00 2024-02-29 23:59:59",
		"2023/2":                          "2023-02-01 00:00:00 2023-02-28 23:59:59",
		"2/1":                             "2024-02-01 00:00:00 2024-02-01 23:59:59",
		"2/12:":                           "2024-05-02 12:00:00 2024-05-02 12:59:59",
		"/10:30":                          "2024-05-09 10:30:00 2024-05-09 10:30:59",
		"9:,.":                            "2024-05-09 09:00:00 2024-05-09 12:06:07",
		"2023/12/31/08:05,2024/1/2/23:59": "2023-12-31 08:05:00 2024-01-02 23:59:00",
		".-9,.-2":                         "2024-04-30 12:06:07 2024-05-07 12:06:07",
		".-2/":                            "2024-03-09 12:06:07 2024-05-09 12:06:07",
		".-1:30,":                         "2024-05-09 10:36:07 2024-05-09 12:06:07",
	} {
		got, err := Parse(text, noon())
		if shown := got.From.Format(time.DateTime) + " " + got.To.Format(time.DateTime); err != nil || shown != want {
			t.Errorf("%s: got %s, %v; want %s", text, shown, err, want)
		}
	}
	for _, text := range []string{"", "today", "2/30", "13/", "25:", "1,2,3", "1/2/3/4", "12/1/2", ":", ".-"} {
		_, err := Parse(text, noon())
		lsftest.WantRefusal(t, text, err, "Bad time specification")
	}
	_, err := Parse("8,1", noon())
	lsftest.WantRefusal(t, "8,1", err, "later than end")
}

func TestAnyTextIsAnIntervalOrRefused(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		text := lsftest.Soup("1", "2", "2024", "/", ":", ",", ".", ".-").Draw(t, "text")
		if got, err := Parse(text, noon()); err != nil {
			lsftest.Refusal(t, err)
		} else if got.From.After(got.To) {
			t.Fatalf("got %v", got)
		}
	})
}
