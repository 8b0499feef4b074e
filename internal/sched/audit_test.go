package sched

import (
	"cmp"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
)

// The audits add up the started elements themselves, and use none of the state's tallies.

func (w *world) started() (elements []cluster.Element) {
	for _, run := range w.runs() {
		element, _ := w.state.ElementAt(run.Job, run.Position)
		elements = append(elements, element)
	}
	return elements
}

// slotsWhere adds up the slots of the shares that pass a test.
func (w *world) slotsWhere(counts func(cluster.Element, *api.Share) bool) (slots int) {
	for _, element := range w.started() {
		for _, share := range element.Run.Shares {
			if counts(element, share) {
				slots += int(share.Slots)
			}
		}
	}
	return slots
}

func (s *site) checkUse() {
	type place struct{ what, whose, host string }
	used, limits := make(map[place]float64), make(map[place]float64)
	charge := func(at place, amount, limit float64) { used[at], limits[at] = used[at]+amount, limit }
	for _, element := range s.started() {
		terms := element.Terms
		for _, share := range element.Run.Shares {
			host, _ := s.state.HostNamed(share.Host)
			slots := float64(share.Slots)
			if !element.Yields() {
				charge(place{"slots", "", share.Host}, slots, float64(host.MaxSlots))
			}
			if charge(place{"slots", terms.User, ""}, slots, userSlots); terms.Queue == "short" {
				charge(place{"slots", "short", ""}, slots, queueSlots)
				charge(place{"slots", "short", share.Host}, slots, queueHostSlots)
			}
			inGroup := terms.User == "ann" || terms.User == "bob"
			if !inGroup {
				charge(place{"jobs", terms.User, share.Host}, 1, userHostJobs)
			}
			for _, reserved := range share.Reserved {
				if reserved.Resource == "lic" {
					charge(place{what: "licences"}, reserved.Amount, 3)
				} else if charge(place{"memory", "", share.Host}, reserved.Amount, float64(1000*host.MaxSlots)); inGroup {
					charge(place{"memory", "eng", ""}, reserved.Amount, groupMemory)
				}
			}
		}
	}
	for at, amount := range used {
		if amount > limits[at] {
			s.t.Fatalf("%v: %g of %g", at, amount, limits[at])
		}
	}
}

func (s *site) checkCalendar() {
	minute := s.now.In(time.UTC).Hour()*60 + s.now.In(time.UTC).Minute()
	for _, element := range s.started() {
		if element.Doom != nil {
			continue
		}
		if !s.calm && element.Terms.Queue == "low" && element.State == api.JobState_RUN && minute >= 90 && minute < 120 {
			s.t.Fatalf("job %d runs outside its window", element.Terms.Id)
		}
		if element.State == api.JobState_SSUSP && !isForLoad(element) && StillSuspended(s.state, element) == nil {
			s.t.Fatalf("job %d could have been resumed", element.Terms.Id)
		}
		for _, b := range s.state.Bookings() {
			if b.System && b.Active && slices.Contains(element.Run.TaskHosts(false), b.Hosts[0].Host) {
				s.t.Fatalf("job %d runs in a system reservation", element.Terms.Id)
			}
		}
	}
}

// checkBookings holds a job that has just started to the reservations of its hosts.
func (s *site) checkBookings(job cluster.Element) {
	end, _ := job.Ends()
	for _, b := range s.state.Bookings() {
		booked, period := b.Hosts[0], b.Periods[0]
		if b.Id == job.Terms.Spec.Reservation && !b.Open {
			end = min(end, period.End)
		}
		entitled := func(terms *api.Job) bool {
			return terms.Spec.Reservation == b.Id || !b.System && !b.OnlyByName && terms.User == b.Users[0]
		}
		onHost := slices.Contains(job.Run.TaskHosts(false), booked.Host)
		named := s.slotsWhere(func(e cluster.Element, _ *api.Share) bool { return e.Terms.Spec.Reservation == b.Id && !e.Yields() })
		if job.Terms.Spec.Reservation == b.Id && (!b.Active || !onHost || len(job.Run.Shares) > 1 || named > int(booked.Slots)) {
			s.t.Fatalf("job %d is outside its reservation", job.Terms.Id)
		}
		excused := !b.Active && (end <= period.Begin || slices.Contains(b.Queues, job.Terms.Queue) || end == cluster.Never && !b.System)
		if !onHost || entitled(job.Terms) || excused {
			continue
		}
		host, _ := s.state.HostNamed(booked.Host)
		others := s.slotsWhere(func(e cluster.Element, share *api.Share) bool {
			end, _ := e.Ends()
			evictable := job.Terms.Queue == "high" && (e.Yields() || e.Terms.Queue == "low" || e.Terms.Queue == "normal")
			return share.Host == booked.Host && !entitled(e.Terms) && end > period.Begin && !evictable
		})
		if others > host.MaxSlots-int(booked.Slots) {
			s.t.Fatalf("job %d takes slots of reservation %s", job.Terms.Id, b.Id)
		}
	}
}

type poolUse struct{ free, owned int }

// poolUse is that of a pool of slots, hosts or licences.
func (s *site) poolUse() (use poolUse) {
	if s.pool == "resource[lic]" {
		use.free = 3
		for _, element := range s.started() {
			if reserved := element.Run.Shares[0].Reserved; len(reserved) > 0 && reserved[0].Resource == "lic" {
				if use.free--; element.Terms.ServiceClass == "gold" {
					use.owned++
				}
			}
		}
		return use
	}
	for host := range s.state.Hosts() {
		all := s.slotsWhere(func(_ cluster.Element, share *api.Share) bool { return share.Host == host.Name })
		owned := s.slotsWhere(func(e cluster.Element, share *api.Share) bool {
			return share.Host == host.Name && e.Terms.ServiceClass == "gold"
		})
		if host.Load != nil && s.pool == "slots" {
			use.free, use.owned = use.free+max(0, host.MaxSlots-all), use.owned+owned
		} else if host.Load != nil && s.pool == "hosts" {
			use.free, use.owned = use.free+1-min(all, 1), use.owned+min(owned, 1)
		}
	}
	return use
}

func (s *site) checkGuarantee(job cluster.Element, before poolUse) {
	after, terms := s.poolUse(), job.Terms
	unmet := s.guaranteed - after.owned
	if _, named := s.state.Booking(terms.Spec.Reservation); after.free >= min(before.free, unmet) || terms.ServiceClass == "gold" || named {
		return
	}
	ownerWaits := slices.ContainsFunc(s.pending(), func(p pending) bool { return p.Terms.ServiceClass == "gold" })
	minutes := cluster.Expected(terms).Seconds / 60
	mayBorrow := terms.Queue == "short" || terms.Queue == "normal" && minutes > 0 && minutes <= loanMinutes && after.free >= retained
	if ownerWaits || !mayBorrow || !job.Run.Borrowed {
		s.t.Fatalf("job %d leaves %d free, and %d are guaranteed", terms.Id, after.free, unmet)
	}
}

func (s *site) checkPlans() {
	for _, plan := range s.state.Plans() {
		job := cluster.JobOf(plan.Terms)
		s.t.Logf("job %d is planned for %s on %v", job, plan.Start.In(time.UTC).Format(time.DateTime), (&api.Run{Shares: plan.Shares}).TaskHosts(true))
		s.promised[job] = min(cmp.Or(s.promised[job], cluster.Never), plan.Start)
	}
	for job, start := range s.promised {
		if s.calm && start <= s.now {
			s.t.Fatalf("job %d has missed its planned start", job)
		}
	}
}

// choices are the ways to judge a job, with no index or cache.
func (s *site) choices(terms *api.Job) (fitters []*fitter) {
	options, _ := compile(s.state, terms, nil)
	for _, o := range options {
		if o.due(terms) > s.now {
			break
		}
		for _, d := range o.byPartition(s.state.Config) {
			fitters = append(fitters, NewExplainer(s.state, s.now, false).fitter(terms, option{d, o.need}))
		}
	}
	return fitters
}

func fitsSlowly(f *fitter, borrowing bool) bool {
	f.borrowing = borrowing
	return f.queueObstacle().kind == noObstacle && slices.ContainsFunc([]bool{false, f.mayEvict()}, func(evicting bool) bool {
		f.evicting = evicting
		f.allow()
		return f.place(f.ranked(slices.Collect(f.able))) != nil
	})
}

func (s *site) couldStart(p pending, borrowing bool) bool {
	return slices.ContainsFunc(s.choices(p.Terms), func(f *fitter) bool { return fitsSlowly(f, borrowing) })
}

// checkOrder looks for a job of a higher rank, or ahead in the same tier, that could start in this one's place.
func (s *site) checkOrder(starting cluster.Element, run *api.Run) {
	planned := slices.ContainsFunc(s.plans, func(plan *cluster.Plan) bool { return plan.Terms == starting.Terms })
	if planned || slices.ContainsFunc(s.started(), cluster.Element.Yields) {
		// Its plan, or its victims, have let go already, and others would seem to fit there.
		return
	}
	first, _ := s.state.HostNamed(run.Shares[0].Host)
	own := s.choices(starting.Terms)
	mine := own[slices.IndexFunc(own, func(f *fitter) bool { return f.staticObstacle(first) == noObstacle })]
	burden := func(terms *api.Job, f *fitter) (levels [2]float64) {
		for i, account := range s.state.Consumer(terms).Accounts(f.shareTree()) {
			levels[i] = -priorityOf(s.state, account, s.now)
		}
		return levels
	}
	for _, p := range s.pending() {
		for _, f := range s.choices(p.Terms) {
			order := f.rank().compare(mine.rank())
			if a, b := burden(p.Terms, f), burden(starting.Terms, mine); order == 0 && f.shareTree() == mine.shareTree() {
				order = cmp.Or(slices.Compare(a[:], b[:]), cmp.Compare(p.Terms.Id, starting.Terms.Id))
			}
			if order < 0 && fitsSlowly(f, run.Borrowed) || run.Borrowed && fitsSlowly(f, false) {
				s.t.Fatalf("job %d starts ahead of job %d", starting.Terms.Id, p.Terms.Id)
			}
		}
	}
}
