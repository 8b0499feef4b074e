// Package bookingview prints what brsvs shows. The records' times are readings of the controller's clock, so all of
// its arithmetic is in UTC.
package bookingview

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf/window"
)

// Table has a row for each reservation, and more for its further users and hosts.
type Table struct {
	layout.Report
	Long, Wide bool
	begun      bool
}

func reading(millis int64) time.Time { return time.UnixMilli(millis).UTC() }

// Add prints a reservation.
func (t *Table) Add(record *api.BookingRecord) {
	if t.Long && t.begun {
		t.Line()
	}
	if t.Long || !t.begun {
		t.row("RSVID", "TYPE", "USER", "NCPUS", "RSV_HOSTS", "TIME_WINDOW")
	}
	t.begun = true
	b := record.Booking
	kind, users := "user", b.Users
	if b.System {
		kind, users = "sys", []string{"system"}
	} else if b.ForGroup {
		kind = "group"
	}
	for i := range max(len(users), len(record.Hosts)) {
		var user, host string
		if i < len(users) {
			user = users[i]
		}
		if i < len(record.Hosts) {
			use := record.Hosts[i]
			host = fmt.Sprintf("%s:%d/%s", use.Host, use.Used, slotsText(use.Slots))
		}
		if i == 0 {
			t.row(b.Id, kind, user, total(record), host, timeWindow(b))
		} else {
			t.row("", "", user, "", host, "")
		}
	}
	if t.Long {
		t.details(record)
	}
}

func (t *Table) row(id, kind, user, slots, host, times string) {
	names := layout.Column{Width: 11, Overflow: layout.CutEnd}
	if t.Wide {
		names.Overflow = layout.Push
	}
	t.Line(strings.TrimRight(fmt.Sprintf("%s %5s  %s %9s    %-20s %s", names.Append(nil, id), kind, names.Append(nil, user), slots, host, times), " "))
}

func slotsText(slots *uint32) string {
	if slots == nil {
		return layout.Missing
	}
	return strconv.FormatUint(uint64(*slots), 10)
}

func total(record *api.BookingRecord) string {
	used, slots := uint32(0), new(uint32)
	for _, use := range record.Hosts {
		if used += use.Used; use.Slots == nil {
			slots = nil
		} else if slots != nil {
			*slots += *use.Slots
		}
	}
	if record.Booking.System {
		return slotsText(slots)
	}
	return fmt.Sprintf("%d/%s", used, slotsText(slots))
}

func timeWindow(b *api.Booking) string {
	if w, err := window.Parse(b.Window); err == nil {
		return recurringEdge(w.From, w.Weekly) + "-" + recurringEdge(w.To, w.Weekly) + " *"
	}
	once := func(millis int64) string {
		t := reading(millis)
		return fmt.Sprintf("%d/%d/%d/%d", t.Month(), t.Day(), t.Hour(), t.Minute())
	}
	return once(b.Once.GetBeginTime()) + "-" + once(b.Once.GetEndTime())
}

// recurringEdge does not pad the minutes, since LSF does not here.
func recurringEdge(minutes int, weekly bool) string {
	if weekly {
		return fmt.Sprintf("%d:%d:%d", minutes/60/24, minutes/60%24, minutes%60)
	}
	return fmt.Sprintf("%d:%d", minutes/60, minutes%60)
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (t *Table) details(record *api.BookingRecord) {
	const date = "Mon Jan _2 2006"
	b := record.Booking
	t.Line("Reservation Status: ", either(record.Active, "Active", "Inactive"))
	t.note("Description", b.Description)
	t.Line("Next Active Period:")
	t.Line("    ", reading(record.Next.GetBeginTime()).Format(time.ANSIC), " - ", reading(record.Next.GetEndTime()).Format(time.ANSIC))
	for _, off := range b.Disabled {
		t.Line("Disabled Duration: ", reading(off.BeginTime).Format(date), " - ", reading(off.EndTime).Add(-12*time.Hour).Format(date))
	}
	t.Line("Creator: ", b.Creator)
	t.Line("Reservation Type: ", either(b.Open, "OPEN", "CLOSED"))
	t.Line("Resource Unit: ", either(b.WholeHosts, "Host", "Slot"))
	t.note("Queues", strings.Join(b.Queues, " "))
	if !b.System {
		t.Line("Suspends Other Jobs: ", either(b.NeverSuspends, "No", "Yes"))
		t.Line("Used Without -U: ", either(b.OnlyByName, "No", "Yes"))
	}
	t.note("FINISHED Jobs", jobList(record.Finished))
	t.note("PEND Jobs", jobList(record.Pending))
	t.note("RUN Jobs", jobList(record.Running))
	t.note("SUSP Jobs", jobList(record.Suspended))
}

func (t *Table) note(label, text string) {
	if text != "" {
		t.Line(label, ": ", text)
	}
}

func jobList(jobs *api.BookedJobs) string {
	var words []string
	for _, id := range jobs.GetIds() {
		words = append(words, strconv.FormatUint(id, 10))
	}
	if more := jobs.GetMore(); more > 0 {
		words = append(words, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(words, " ")
}
