package sched

import (
	"cmp"
	"fmt"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// The demand of a compound string selects and reserves nothing itself. Each of its terms is placed as a job of its
// own, on what those before it have left.

// split gives a compound demand its terms.
func (d *demand) split(reserveCounts bool) {
	common := *d
	for _, plan := range d.plan.Parts {
		term := new(common)
		term.plan = plan
		term.minTasks, term.maxTasks = d.tasksOfTerm(plan)
		d.terms = append(d.terms, option{term, term.sortPlan(reserveCounts)})
	}
}

func (d *demand) tasksOfTerm(term *resreq.Plan) (least, most int) {
	if term.Tasks > 0 {
		return term.Tasks, term.Tasks
	}
	return d.minTasks - d.plan.Tasks, d.maxTasks - d.plan.Tasks
}

// termFitter judges hosts for one term, as f would for the whole.
func (f *fitter) termFitter(i int) *fitter {
	term := *f
	term.demand, term.need.floor, term.need.reserve = f.terms[i].demand, f.terms[i].need.floor, f.terms[i].need.reserve
	return &term
}

// termsObstacle is the first term's static obstacle, if every term has one.
func (f *fitter) termsObstacle(host *cluster.Host) (kind obstacleKind) {
	for i := range slices.Backward(f.terms) {
		if kind = f.termFitter(i).staticObstacle(host); kind == noObstacle {
			break
		}
	}
	return kind
}

// termsRoom is a host's free slots, if any term has room there. Terms may share a host, but have no more together.
func (f *fitter) termsRoom(host *cluster.Host) (_ int, why obstacle) {
	for i := range slices.Backward(f.terms) {
		if term := f.termFitter(i); term.staticObstacle(host) == noObstacle {
			var room int
			if room, why = term.room(host); room > 0 {
				room, _ = f.freeSlots(host)
				return room, obstacle{}
			}
		}
	}
	return 0, why
}

// placeTerms tries the hosts in order, and then with each term sparing those that later terms could use.
func (f *fitter) placeTerms(hosts []*cluster.Host) []part {
	for _, sparing := range [...]bool{false, true} {
		if parts, stuck, _ := f.tryTerms(hosts, sparing); stuck == nil {
			return parts
		}
	}
	return nil
}

// tryTerms returns the placement, or else the term that does not fit and its number, from 1.
func (f *fitter) tryTerms(hosts []*cluster.Host, sparing bool) ([]part, *fitter, int) {
	earlier := newTaken()
	for i := range f.terms {
		term := f.termAfter(i, earlier)
		suitable := term.suitable(hosts)
		if !f.planning && f.values.Outlook == cluster.Now && !slices.Equal(term.plan.Order, f.plan.Order) {
			term.ranked(suitable)
		}
		if sparing {
			f.spare(suitable, i+1)
		}
		parts := term.place(suitable)
		if parts == nil {
			return nil, term, i + 1
		}
		earlier.add(term, parts)
	}
	return earlier.parts, nil, 0
}

func (f *fitter) suitable(hosts []*cluster.Host) []*cluster.Host {
	return slices.DeleteFunc(slices.Clone(hosts), func(host *cluster.Host) bool { return f.staticObstacle(host) != noObstacle })
}

// termAfter is a term's fitter with what earlier terms take counted against hosts, pools and allowances.
func (f *fitter) termAfter(i int, earlier *taken) *fitter {
	term := f.termFitter(i)
	term.demand, term.earlier = new(*term.demand), earlier
	term.minTasks, term.maxTasks = f.tasksOfTerm(term.plan)
	if term.allowances = nil; f.values.Outlook != cluster.Ever {
		term.allow()
		for _, p := range earlier.parts {
			term.deduct(term.allowances, p)
		}
	}
	return term
}

// spare puts last the hosts that the terms from one on have room on.
func (f *fitter) spare(hosts []*cluster.Host, from int) {
	wanted := make(map[*cluster.Host]int, len(hosts))
	for i := from; i < len(f.terms); i++ {
		term := f.termFitter(i)
		for _, host := range hosts {
			if room, _ := term.judge(host); room > 0 {
				wanted[host] += min(room, term.maxTasks)
			}
		}
	}
	slices.SortStableFunc(hosts, func(a, b *cluster.Host) int { return cmp.Compare(wanted[a], wanted[b]) })
}

// taken is what the terms placed so far have, with one part for each host.
type taken struct {
	parts  []part
	places map[*cluster.Host]int
	tiled  map[*cluster.Host]bool
	pools  map[*config.Pool]cluster.Amount
}

func newTaken() *taken {
	return &taken{places: make(map[*cluster.Host]int), tiled: make(map[*cluster.Host]bool), pools: make(map[*config.Pool]cluster.Amount)}
}

func (t *taken) add(term *fitter, parts []part) {
	for i, share := range term.shares(parts) {
		host := parts[i].host
		if _, listed := t.places[host]; !listed {
			t.places[host], t.parts = len(t.parts), append(t.parts, part{host: host})
		}
		p := &t.parts[t.places[host]]
		p.tasks, p.reserved, t.tiled[host] = p.tasks+parts[i].tasks, append(p.reserved, share.Reserved...), term.tile(host) > 0
		for _, usage := range term.usage {
			if pool := host.Profile.Pools[usage.Resource.ID]; pool != nil {
				t.pools[pool] += cluster.ReservedIn(share.Reserved, usage.Resource)
			}
		}
	}
}

// on returns what is taken of a host. It is for any fitter, of which most have no earlier terms.
func (t *taken) on(host *cluster.Host) part {
	if t != nil {
		if i, listed := t.places[host]; listed {
			return t.parts[i]
		}
	}
	return part{host: host}
}

func (t *taken) amount(host *cluster.Host, resource *resreq.Resource) cluster.Amount {
	if t == nil {
		return 0
	}
	if pool := host.Profile.Pools[resource.ID]; pool != nil {
		return t.pools[pool]
	}
	return cluster.ReservedIn(t.on(host).reserved, resource)
}

// besideEarlier is how many of a host's free slots a term can have. A ptile counts all of a host's tasks, so terms
// share a host only if neither has one.
func (f *fitter) besideEarlier(host *cluster.Host, slots int) int {
	used := f.earlier.on(host).tasks
	if used > 0 && (f.earlier.tiled[host] || f.tile(host) > 0) {
		return 0
	}
	return max(0, slots-used)
}

// deduct takes an earlier term's part off some allowances. The job itself is counted once, by whichever term is placed.
func (f *fitter) deduct(allowances []allowance, p part) []allowance {
	for i := range allowances {
		switch a := &allowances[i]; {
		case p.tasks == 0 || a.measure == ofJobs || !a.covers(p.host):
		case a.measure == ofSlots:
			a.left -= float64(f.slots(p))
		case a.measure == ofResource:
			a.left -= cluster.ReservedIn(p.reserved, a.why.resource).Value()
		default:
			a.left -= f.unitsCost(p.host, p.tasks, cluster.ReservedIn(p.reserved, f.memory().Resource))
		}
	}
	return allowances
}

// dealTerms is brun's placement of each term in turn.
func (f *fitter) dealTerms(hosts []*cluster.Host) []part {
	earlier, dealt := newTaken(), 0
	for i := range f.terms {
		term := f.termFitter(i)
		earlier.add(term, deal(hosts, dealt, term.minTasks))
		dealt += term.minTasks
	}
	return earlier.parts
}

// stuckTerm is the first term that does not fit on some hosts, and its number. It is nil if all do, or there are none.
func (f *fitter) stuckTerm(hosts []*cluster.Host) (*fitter, int) {
	if f.terms == nil {
		return nil, 0
	}
	_, term, number := f.tryTerms(hosts, true)
	return term, number
}

func termName(number int) string {
	return fmt.Sprintf("Term %d of the compound resource requirement", number)
}

// termReasons is why the first term that does not fit waits, or nil if each would but for what binds them together.
func (e *Explainer) termReasons(f *fitter, hosts []*cluster.Host) []*api.Reason {
	term, number := f.stuckTerm(hosts)
	if term == nil {
		return nil
	}
	return append(because(termName(number)+" is not satisfied"), e.placement(term, e.newShape(term))...)
}

// termsNeverRun says why no state of the hosts would let a compound string be placed.
func (f *fitter) termsNeverRun() []string {
	term, number := f.stuckTerm(slices.Collect(f.able))
	if term == nil {
		return []string{"Its terms fit one by one, but not on hosts that are as alike as its last same[] asks."}
	}
	term.earlier = nil
	if err := term.neverRuns(); err != nil {
		return append([]string{termName(number) + " cannot be met."}, asRefusal(err).Details...)
	}
	return []string{termName(number) + " does not fit in what the terms before it leave. A term with a ptile shares no host."}
}
