package cluster

import (
	"slices"

	"basalt/internal/lsf/config"
	"basalt/internal/lsf/window"
)

// calendar is how the time windows stand. It is replaced when one opens or closes.
type calendar struct {
	until  Time
	queues map[*config.Queue]QueueWindows
}

// Window is how some time windows stand. The zero value is always open.
type Window struct {
	Closed bool
	// Change is when it next opens or closes, or zero.
	Change Time
}

// QueueWindows is a queue's DISPATCH_WINDOW and RUN_WINDOW.
type QueueWindows struct{ Dispatch, Run Window }

// Windows says how a queue's time windows stand.
func (s *State) Windows(queue *config.Queue) QueueWindows { return s.calendar.queues[queue] }

// Now is the latest time that the state has been told of.
func (s *State) Now() Time { return s.now }

// Advance brings all that follows from the time up to date.
func (s *State) Advance(now Time) {
	if s.now = max(s.now, now); s.now >= s.calendar.until {
		s.readCalendar()
	}
	s.taper()
}

// NextChange is when Advance next has something to do, or Never.
func (s *State) NextChange() Time { return min(s.calendar.until, s.nextFall()) }

func (c *calendar) changesAt(t, now Time) {
	if t > now {
		c.until = min(c.until, t)
	}
}

func (s *State) window(set window.Set) (w Window) {
	if len(set) == 0 {
		return w
	}
	open, change := set.At(s.now.In(s.Zone))
	if w.Closed = !open; !change.IsZero() {
		w.Change = TimeOf(change)
		s.calendar.changesAt(w.Change, s.now)
	}
	return w
}

func (s *State) readCalendar() {
	if s.Config == nil {
		return
	}
	s.calendar, s.changes.Calendar = calendar{Never, make(map[*config.Queue]QueueWindows)}, true
	for _, queue := range s.Config.Queues {
		s.calendar.queues[queue] = QueueWindows{s.window(queue.DispatchWindow), s.window(queue.RunWindow)}
	}
	booked := s.scheduleBookings()
	for _, host := range slices.Collect(s.Hosts()) {
		if dispatch := s.window(host.Profile.DispatchWindow); dispatch != host.Dispatch || host.Bookings != nil || booked[host.Index] != nil {
			s.changeHost(host, HostFreed, func(host *Host) { host.Dispatch, host.Bookings = dispatch, booked[host.Index] })
		}
	}
}
