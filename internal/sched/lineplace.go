package sched

import (
	"cmp"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// LinePlace is where an element stands among those that are free to start, as fair-share priorities are now.
type LinePlace struct {
	// Ahead are before it in its queue, where there are Length in all. Elsewhere are before it in other queues.
	Ahead, Length, Elsewhere int
	// Favoured are those of its queue that are before it only by fair share.
	Favoured int
	// Accounts are its own from the top down, and Rival is that of the foremost job to be favoured.
	Accounts, Rival []cluster.ShareAccount
}

// seat is what decides a consumer's turn before arrival does.
type seat struct {
	rank
	tree          *config.ShareTree
	accounts      []cluster.ShareAccount
	priorities    []float64
	queuePriority int
}

func (a *seat) compare(b *seat) int {
	if a.rank != b.rank || a.tree != b.tree {
		return a.rank.compare(b.rank)
	}
	return cmp.Or(slices.Compare(b.priorities, a.priorities), cmp.Compare(b.queuePriority, a.queuePriority))
}

// lineSurvey remembers the seats of consumers while it passes every waiting job.
type lineSurvey struct {
	*Explainer
	partition *config.ShareTree
	seats     map[*cluster.Consumer]*seat
	planned   map[*api.Job]bool
}

type contender struct {
	seat
	standing
	planned bool
}

func (l *lineSurvey) contender(element cluster.Element) contender {
	c := contender{*l.seatOf(element.Terms), standingOf(element), l.planned[element.Terms]}
	c.named = element.Terms.Spec.Reservation != ""
	return c
}

func (l *lineSurvey) seatOf(terms *api.Job) *seat {
	consumer := l.state.Consumer(terms)
	s := l.seats[consumer]
	if s == nil {
		s = new(seat)
		if queue, found := l.state.Config.Queue(terms.Queue); found {
			s.rank, s.tree, s.queuePriority = rankOf(queue, false), cmp.Or(queue.Shares, l.partition), queue.Priority
		}
		s.accounts = consumer.Accounts(s.tree)
		for _, account := range s.accounts {
			s.priorities = append(s.priorities, priorityOf(l.state, account, l.now))
		}
		l.seats[consumer] = s
	}
	return s
}

// LinePlace looks at every pending job, for an element that is InLine.
func (e *Explainer) LinePlace(job *cluster.Job, position cluster.Position) LinePlace {
	element, _ := e.state.ElementAt(job.ID(), position)
	options, _ := compile(e.state, element.Terms, nil)
	survey := &lineSurvey{e, likeliest(e.state, options).firstPartition(), make(map[*cluster.Consumer]*seat), make(map[*api.Job]bool)}
	for _, plan := range e.state.Plans() {
		survey.planned[plan.Terms] = true
	}
	own := survey.contender(element)
	place, rival := LinePlace{Accounts: own.accounts}, own.seat
	for span, other := range e.inLine {
		theirs := survey.contender(other)
		ahead, favoured := theirs.ahead(span, &own, position)
		if other.Terms.Queue != element.Terms.Queue {
			place.Elsewhere += ahead
			continue
		}
		if place.Ahead, place.Length = place.Ahead+ahead, place.Length+span.Len(); favoured {
			if place.Favoured += ahead; theirs.seat.compare(&rival) < 0 {
				rival, place.Rival = theirs.seat, theirs.accounts
			}
		}
	}
	return place
}

// firstPartition is that of the first host in one that could ever run the job, or nil.
func (f *fitter) firstPartition() *config.ShareTree {
	for host := range f.able {
		if host.Profile.Partition != nil {
			return host.Profile.Partition
		}
	}
	return nil
}

// ahead counts the elements of a span that come before another contender's, and says whether only fair share puts them
// there. Within a rank, the one element that a plan is for comes before those without.
func (c *contender) ahead(span cluster.Span, other *contender, position cluster.Position) (n int, favoured bool) {
	bySeat, byArrival := c.seat.compare(&other.seat), c.standing.compare(&other.standing)
	switch order, alike := cmp.Or(bySeat, byArrival), c.rank == other.rank; {
	case order == 0:
		return int(min(span.To, position) - min(span.From, position)), false
	case alike && other.planned && !c.planned:
		return 0, false
	case order < 0:
		return span.Len(), alike && byArrival > 0
	case alike && c.planned && !other.planned:
		return 1, false
	}
	return 0, false
}

// inLine yields the pending elements whose times have come and whose dependencies are met.
func (e *Explainer) inLine(yield func(cluster.Span, cluster.Element) bool) {
	for job := range e.state.Jobs() {
		if job.Counts[api.JobState_PEND] == 0 {
			continue
		}
		for span, element := range e.state.Elements(job.ID(), job.Array.All()) {
			if element.State != api.JobState_PEND || cluster.Time(max(element.Terms.Spec.BeginTime, element.Marks.GetRetryTime())) > e.now {
				continue
			}
			for part, verdict := range dependencyOf(element.Terms, job.Array).judged(e.state).over(e.state, span, element) {
				if verdict.Holds && !yield(part, element) {
					return
				}
			}
		}
	}
}
