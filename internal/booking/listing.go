package booking

import (
	"iter"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

// maxListedJobs bounds each of a reservation's lists of jobs.
const maxListedJobs = 1000

// Records describes the reservations that a request names, or all that have not expired.
func Records(state *cluster.State, request *api.BookingRequest, now cluster.Time) (iter.Seq[*api.BookingRecord], error) {
	bookings := state.Bookings()
	if len(request.Names) > 0 {
		bookings = nil
	}
	for _, id := range distinct(request.Names) {
		b, found := state.Booking(id)
		if !found {
			return nil, sched.NoSuchBooking(id)
		}
		bookings = append(bookings, b)
	}
	c, records := clock{now, state.Zone}, make(map[string]*api.BookingRecord)
	for _, b := range bookings {
		records[b.Id] = new(api.BookingRecord)
	}
	if request.Jobs && len(bookings) > 0 {
		addJobs(state, records)
	}
	return func(yield func(*api.BookingRecord) bool) {
		for _, b := range bookings {
			coming, found := c.coming(b.Booking)
			if !found {
				continue
			}
			record := *records[b.Id]
			record.Booking, record.Next, record.Active = c.shownBooking(b.Booking), c.shownPeriod(coming), coming.Begin <= now
			if record.Hosts = hostUses(state, b); !yield(&record) {
				return
			}
		}
	}, nil
}

func (c clock) shownPeriod(p cluster.Period) *api.Period {
	return &api.Period{BeginTime: int64(c.shown(p.Begin)), EndTime: int64(c.shown(p.End))}
}

func (c clock) shownBooking(b *api.Booking) *api.Booking {
	shown := func(p *api.Period) *api.Period {
		return c.shownPeriod(cluster.Period{Begin: cluster.Time(p.BeginTime), End: cluster.Time(p.EndTime)})
	}
	copied := new(*b)
	if copied.Hosts, copied.Disabled = nil, nil; b.Once != nil {
		copied.Once = shown(b.Once)
	}
	for _, off := range b.Disabled {
		if cluster.Time(off.EndTime) > c.now {
			copied.Disabled = append(copied.Disabled, shown(off))
		}
	}
	return copied
}

func hostUses(state *cluster.State, b *cluster.Booking) (uses []*api.HostUse) {
	for _, booked := range b.Hosts {
		slots := int(booked.Slots)
		if host, found := state.HostNamed(booked.Host); found {
			slots = b.SlotsOn(host, booked)
		}
		// A job without -U may have other slots of the host as well.
		uses = append(uses, hostUse(booked.Host, min(usedOn(state, booked.Host, b.Id), slots), slots))
	}
	return uses
}

func hostUse(host string, used, slots int) *api.HostUse {
	use := &api.HostUse{Host: host, Used: uint32(used)}
	if slots != cluster.NoSlotLimit {
		use.Slots = new(uint32(slots))
	}
	return use
}

// addJobs goes through the cluster's jobs once for all of the records.
func addJobs(state *cluster.State, records map[string]*api.BookingRecord) {
	last := make(map[*api.BookedJobs]lsf.JobID)
	for job := range state.Jobs() {
		for _, element := range state.Elements(job.ID(), job.Array.All()) {
			record := records[api.ReservationOf(element.Terms, element.Run)]
			if record == nil {
				continue
			}
			switch list := jobsIn(record, element.State); {
			case last[list] == job.ID():
			case len(list.Ids) < maxListedJobs:
				list.Ids, last[list] = append(list.Ids, job.Id), job.ID()
			default:
				list.More, last[list] = list.More+1, job.ID()
			}
		}
	}
}

func jobsIn(record *api.BookingRecord, state api.JobState) *api.BookedJobs {
	list := &record.Suspended
	switch {
	case state.Finished():
		list = &record.Finished
	case state.Waiting():
		list = &record.Pending
	case state == api.JobState_RUN:
		list = &record.Running
	}
	if *list == nil {
		*list = new(api.BookedJobs)
	}
	return *list
}

// PlannerHosts returns those of some hosts that are reserved at any time.
func PlannerHosts(state *cluster.State, words []string) (hosts []*api.HostUse, _ error) {
	if len(words) == 0 {
		return nil, nil
	}
	choice, err := state.Config.ChooseHosts(words)
	if err != nil {
		return nil, err
	}
	for host := range state.Hosts() {
		if choice.Level[host.Index] != config.Excluded && len(host.Bookings) > 0 {
			hosts = append(hosts, hostUse(host.Name, 0, host.MaxSlots))
		}
	}
	return hosts, nil
}

// Policies describes the ResourceReservation sections that are named, or all.
func Policies(c *config.Config, names []string) (records []*api.BookingPolicy, _ error) {
	for _, name := range names {
		if name != "all" && !slices.ContainsFunc(c.ReservationPolicies, func(p *config.ReservationPolicy) bool { return p.Name == name }) {
			return nil, lsf.Refuse(name+": No such reservation policy", `"brsvs -c all" lists them.`)
		}
	}
	for _, p := range c.ReservationPolicies {
		if slices.Contains(names, p.Name) || slices.Contains(names, "all") {
			records = append(records, &api.BookingPolicy{Name: p.Name, Users: p.Users.Words(), Hosts: p.HostWords, Window: p.Window.String()})
		}
	}
	return records, nil
}
