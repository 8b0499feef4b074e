package sched

import (
	"cmp"
	"slices"

	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// rank orders jobs before fair share does: those that name a reservation first, then by queue priority.
type rank struct {
	named    bool
	priority int
}

func (r rank) compare(other rank) int {
	if r.named != other.named {
		if r.named {
			return -1
		}
		return 1
	}
	return cmp.Compare(other.priority, r.priority)
}

// tier is the jobs of one rank and one tree of fair-share accounts, or none.
type tier struct {
	*node
	rank
	tree *config.ShareTree
	// first is its entry that may fit, as of the last search to reach it.
	first *entry
}

// shareTree is the accounts that order the demand's jobs, or nil.
func (d *demand) shareTree() *config.ShareTree { return cmp.Or(d.queue.Shares, d.partition) }

func (d *demand) rank() rank { return rankOf(d.queue, d.named != "") }

func rankOf(queue *config.Queue, named bool) rank {
	if queue.Shares != nil && queue.Shares.UsersFirst != nil {
		return rank{named, *queue.Shares.UsersFirst}
	}
	return rank{named, queue.Priority}
}

func (s *Scheduler) tierFor(d *demand) *tier {
	i := slices.IndexFunc(s.tiers, func(t *tier) bool { return t.rank == d.rank() && t.tree == d.shareTree() })
	if i >= 0 {
		return s.tiers[i]
	}
	t := &tier{node: newNode(), rank: d.rank(), tree: d.shareTree()}
	s.tiers = append(s.tiers, t)
	slices.SortStableFunc(s.tiers, func(a, b *tier) int { return a.compare(b.rank) })
	return t
}

// precedes is the order of dispatch. Priorities in different trees say nothing of each other, so there arrival decides.
func (e *entry) precedes(other *entry) bool {
	switch {
	case other == nil:
		return true
	case e.class.shape.tier == other.class.shape.tier:
		return e.compare(other) < 0
	}
	return cmp.Or(e.class.shape.tier.compare(other.class.shape.tier.rank), e.compareArrival(other)) < 0
}

// next finds the first entry that is not known not to fit. Shapes that have none fall asleep.
func (s *Scheduler) next() (best *entry) {
	s.screen()
	for _, t := range s.tiers {
		if best != nil && t.rank != best.class.shape.tier.rank {
			break
		}
		t.settle()
		var first *entry
		t.seats.explore(func(h *heat[lead]) bool { return first == nil || h.leader.before(first.lead()) }, func(seat int, _ lead) {
			first = s.firstOf(t.children[seat].shape, first)
		})
		if t.first = first; first != nil && first.precedes(best) {
			best = first
		}
	}
	return best
}

// lead is the entry as the nodes above the accounts have it.
func (e *entry) lead() lead { return lead{e.class.priorityAt(0), e.class.priorityAt(1), e} }

// account is a fair-share account that has jobs in line.
type account struct {
	priority float64
	cluster.ShareAccount
	nodes []*node // one in each shape where it has jobs
}

// shareTick is how often priorities follow the clock. They follow starts and ends at once.
const shareTick cluster.Time = 10_000

func (s *Scheduler) accountFor(of cluster.ShareAccount) *account {
	a := s.accounts[of.Key]
	if a == nil {
		a = &account{ShareAccount: of}
		s.accounts[of.Key] = a
		s.reprioritise(a)
	}
	return a
}

func (s *Scheduler) reprioritise(a *account) {
	priority := priorityOf(s.state, a.ShareAccount, s.now)
	if priority != a.priority {
		a.priority = priority
		for _, n := range a.nodes {
			n.touch()
		}
	}
}

func priorityOf(state *cluster.State, a cluster.ShareAccount, now cluster.Time) float64 {
	return state.ShareUse(a.Key, &a.Tree.Factors, now).Priority(a.Shares, &a.Tree.Factors)
}

func (s *Scheduler) followShares(changed []cluster.ShareKey) {
	if s.now >= s.sharesDue {
		s.sharesDue = s.now + shareTick
		for _, a := range s.accounts {
			s.reprioritise(a)
		}
		return
	}
	for _, key := range changed {
		if a := s.accounts[key]; a != nil {
			s.reprioritise(a)
		}
	}
}
