package booking

import (
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/lsftest"
)

// site has the hosts a, with 4 slots, free, with 8 CPUs and no limit, and away, which has never joined.
type site struct {
	rapid.TB
	state *cluster.State
	now   cluster.Time
}

// newSite starts at 12:00:30 on Wednesday the 26th of March 2031 in Berlin, four days before its clocks go forward.
func newSite(t rapid.TB) *site {
	s := &site{TB: t, state: cluster.New()}
	zone, err := time.LoadLocation("Europe/Berlin")
	s.check(err)
	s.state.Zone, s.now = zone, cluster.TimeOf(time.Date(2031, 3, 26, 12, 0, 30, 0, zone))
	s.check(s.state.Apply(cluster.Configured([]config.File{
		{Name: "lsf.conf"},
		{Name: "lsf.shared", Text: "Begin Cluster\nClusterName\nlab\nEnd Cluster\n"},
		{Name: "lsf.cluster.lab", Text: "Begin Host\nHOSTNAME\na\nfree\naway\nEnd Host\n"},
		{Name: "lsb.hosts", Text: "Begin Host\nHOST_NAME MXJ\na 4\nfree ()\naway !\nEnd Host\n"},
		{Name: "lsb.queues", Text: "Begin Queue\nQUEUE_NAME=normal\nEnd Queue\n"},
	}, s.now.In(zone)), s.now))
	s.join("a")
	s.join("free")
	return s
}

func (s *site) join(host string) {
	described := &api.HostDescribed{Host: host, Facts: &api.HostFacts{Cpus: 8}}
	s.check(s.state.Apply(&api.Event{Kind: &api.Event_HostDescribed{HostDescribed: described}}, s.now))
	s.state.ReportLoad(host, new(api.Load))
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(lsftest.Refusal(s, err))
	}
}

func (s *site) ask(request *api.BookingRequest) (*Decision, error) {
	decision, err := Decide(s.state, Request{
		BookingRequest: request, Administrator: true, Time: s.now, IsUnixGroup: func(string) bool { return false },
	})
	if err == nil {
		s.check(s.state.Apply(&api.Event{Kind: &api.Event_Booked{Booked: decision.Event}}, s.now))
	}
	return decision, err
}

// adding takes "begin end" or a window.
func adding(host string, slots uint32, times string) *api.BookingRequest {
	request := &api.BookingRequest{Action: api.BookingRequest_ADD, Users: []string{"ann"}, Hosts: []string{host}, Count: slots}
	var once bool
	if request.Begin, request.End, once = strings.Cut(times, " "); !once {
		request.Begin, request.Window = "", times
	}
	return request
}

func TestTimesAreReadByTheControllersClock(t *testing.T) {
	for times, want := range map[string]string{
		"12:00 12:01":                     "Mar 26 12:00:30 CET, 30s",
		"now +5s":                         "Mar 26 12:00:30 CET, 5s",
		"+2 +1h":                          "Mar 26 12:02:30 CET, 1h0m0s",
		"30:1:00 30:4:00":                 "Mar 30 01:00:00 CET, 2h0m0s",
		"30:2:30 3:10":                    "Mar 30 03:00:00 CEST, 10m0s",
		"2031:10:26:2:30 2031:10:26:3:00": "Oct 26 02:30:00 CEST, 1h30m0s",
	} {
		s := newSite(t)
		decision, err := s.ask(adding("a", 1, times))
		s.check(err)
		once := decision.Event.Booking.Once
		begin, length := cluster.Time(once.BeginTime).In(s.state.Zone), time.Duration(once.EndTime-once.BeginTime)*time.Millisecond
		if got := fmt.Sprint(begin.Format("Jan 2 15:04:05 MST"), ", ", length); got != want {
			t.Errorf("%s: got %s, want %s", times, got, want)
		}
	}
}

func TestBadTimesAreRefused(t *testing.T) {
	for times, want := range map[string]string{
		"11:59 13:00":      "has passed",
		"13:00 13:00":      "is not after the beginning",
		"4:1:0:0 31:0:0":   "a day that its month does not have",
		"now +1w":          "is not an offset",
		"now 2040:1:1:0:0": "more than 5 years ahead",
		"8-":               "Bad time window",
	} {
		_, err := newSite(t).ask(adding("a", 1, times))
		lsftest.WantRefusal(t, times, err, want)
	}
}

func TestConflictsAreExact(t *testing.T) {
	for _, test := range []struct {
		first, second string
		fits          bool
	}{
		{"13:22 16:24", "16:24 16:25", true},
		{"13:22 16:24", "16:23 16:25", false},
		{"8:00-9:01", "2033:7:1:9:01 2033:7:2:8:00", true},
		{"8:00-9:01", "2033:7:1:9:00 2033:7:1:9:30", false},
		{"2033:7:1:9:00 2033:7:1:9:30", "5:9:29-5:10:00", false},
		{"2033:7:1:9:00 2033:7:1:9:30", "4:9:00-4:10:00", true},
		{"6:23:00-0:1:00", "0:59-1:00", false},
		// The coming Sunday has no 2:15, but later ones have.
		{"0:2:10-0:2:20", "0:2:15-0:2:30", false},
		{"0:2:10-0:2:20", "30:1:00 30:4:00", true},
	} {
		s := newSite(t)
		_, err := s.ask(adding("a", 3, test.first))
		s.check(err)
		if _, err := s.ask(adding("a", 2, test.second)); (err == nil) != test.fits {
			t.Errorf("%s beside %s: got %v", test.second, test.first, err)
		}
	}
}

func TestDisabledDaysAreFreeForOthers(t *testing.T) {
	s := newSite(t)
	_, err := s.ask(adding("a", 4, "8-17"))
	s.check(err)
	disable := &api.BookingRequest{Action: api.BookingRequest_DISABLE, Id: "ann#0", Dates: "27-2031:12:31"}
	_, err = s.ask(disable)
	s.check(err)
	_, err = s.ask(disable)
	lsftest.WantRefusal(t, "the same days", err, "already disabled")
	_, err = s.ask(adding("a", 4, "27:0:0 2032:1:1:8:0"))
	s.check(err)
	_, err = s.ask(adding("a", 4, "2032:1:1:8:0 +1"))
	lsftest.WantRefusal(t, "the first day after them", err, "reserved by ann#0 on Thu Jan 1 08:00:00 2032")
}

func TestHostsOfUnknownSize(t *testing.T) {
	s := newSite(t)
	_, err := s.ask(adding("free", 9, "8-9"))
	lsftest.WantRefusal(t, "more slots than CPUs", err, "the hosts have 8 free")
	decision, err := s.ask(adding("free", 8, "8-9"))
	if s.check(err); len(decision.Warnings) != 1 || !strings.Contains(decision.Warnings[0], "no slot limit") {
		t.Errorf("the warnings are %q", decision.Warnings)
	}
	away := adding("away", 1, "8-9")
	_, err = s.ask(away)
	lsftest.WantRefusal(t, "a host that is down", err, "away is unavail, and only -f")
	away.Force = true
	_, err = s.ask(away)
	lsftest.WantRefusal(t, "slots that are not known", err, "has never joined")
	away.WholeHosts = true
	_, err = s.ask(away)
	s.check(err)
	s.join("away")
	if host, _ := s.state.HostNamed("away"); host.Bookings[0].Slots != 8 {
		t.Errorf("the whole host has %d of its 8 slots reserved", host.Bookings[0].Slots)
	}
}

// A reservation is accepted exactly if a look at every hour finds room for it.
func TestNoHourIsOverbooked(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		s := newSite(t)
		number := func(most int) int { return rapid.IntRange(0, most).Draw(t, "number") }
		const hours = 6 * 7 * 24
		var taken [hours]int
		for range 8 {
			times := [...]string{
				fmt.Sprintf("%d-%d", number(23), number(23)),
				fmt.Sprintf("%d:%d:0-%d:%d:0", number(6), number(23), number(6), number(23)),
				fmt.Sprintf("4:%d:%d:0 +%dh", 1+number(9), number(23), 1+number(100)),
			}[number(2)]
			slots, alone := 1+number(3), newSite(t)
			trial, err := alone.ask(adding("a", 1, times))
			s.check(err)
			next, fits := taken, true
			for hour := range hours {
				at := s.now.Add(time.Duration(hour) * time.Hour)
				if period, found := (clock{at, s.state.Zone}).coming(trial.Event.Booking); found && period.Begin <= at {
					next[hour] += slots
					fits = fits && next[hour] <= 4
				}
			}
			if _, err := s.ask(adding("a", uint32(slots), times)); (err == nil) != fits {
				t.Fatalf("%d slots at %s: got %v", slots, times, err)
			} else if fits {
				taken = next
			}
		}
	})
}

func TestAnyTextIsATimeOrIsRefused(t *testing.T) {
	text := lsftest.Soup("now", "+", "-", ":", "0", "1", "12", "31", "2031", "99999999999", "s", "d", " ")
	lsftest.Check(t, func(t *rapid.T) {
		s := newSite(t)
		_, err := s.ask(adding("a", 1, "8-9"))
		s.check(err)
		for _, request := range []*api.BookingRequest{
			adding("a", 1, text.Draw(t, "times")), {Action: api.BookingRequest_DISABLE, Id: "ann#0", Dates: text.Draw(t, "dates")},
		} {
			if _, err := s.ask(request); err != nil {
				lsftest.Refusal(t, err)
			}
		}
	})
}
