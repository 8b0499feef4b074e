package why

import (
	"fmt"
	"strings"

	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

func (w waiter) addPlan(a *account) {
	plan := w.view.PlanOf(w.Terms)
	if plan == nil {
		return
	}
	a.detail("Slots on %s are kept for it as they come free, since %s.", hostsOf(plan.Shares), w.date(plan.Since))
	if plan.DelayedBy != 0 {
		a.detail("Its planned start was put off by %s, which overran.", w.jobWords(plan.DelayedBy))
	}
}

// addPlace adds fair share's arithmetic where the job competes with others for what blocks it.
func (w waiter) addPlace(a *account, b sched.Blocker) {
	place := w.explainer.LinePlace(w.job, w.position)
	a.Place, a.LineLength = uint64(place.Ahead+1), uint64(place.Length)
	if b.Never {
		return
	}
	if place.Elsewhere > 0 {
		a.detail("In other queues, %s before it.", agree(place.Elsewhere, "job", "comes", "come"))
	}
	if place.Favoured > 0 {
		a.detail("Fair share puts %s before it that would otherwise be behind.", lsf.Counted(place.Favoured, "job"))
	} else if b.Cause != sched.Slots && b.Cause != sched.Planned && b.Cause != sched.Resource && b.Cause != sched.SharedResource {
		return
	}
	for _, account := range place.Accounts {
		a.detail("Its priority as %s", w.arithmetic(account))
	}
	for level, account := range place.Rival {
		if level >= len(place.Accounts) || account.Key != place.Accounts[level].Key {
			a.detail("It is behind %s", w.arithmetic(account)).remedy("Its priority rises as its account's jobs end and their use fades.")
			break
		}
	}
}

// arithmetic spells out LSF's formula, without the terms that the factors switch off.
func (q *Inquiry) arithmetic(account cluster.ShareAccount) string {
	factors := &account.Tree.Factors
	use := q.view.ShareUse(account.Key, factors, q.now)
	var terms []string
	term := func(amount string, factor float64) {
		if factor != 0 {
			terms = append(terms, amount+" x "+number(factor))
		}
	}
	term(fmt.Sprintf("%.2f CPU hours", use.CPUTime), factors.CPUTime)
	term(fmt.Sprintf("%.2f run hours", use.RunTime+use.PastRunTime), factors.RunTime)
	term(fmt.Sprintf("%.2f committed hours", use.CommittedTime), factors.CommittedRunTime)
	term("(1 + "+lsf.Counted(use.Slots+use.ReservedSlots, "slot")+")", factors.RunJob)
	if len(terms) == 0 {
		terms = []string{number(use.Burden(factors))}
	}
	return fmt.Sprintf("%s: %s / (%s) = %.4g", account.Path, lsf.Counted(account.Shares, "share"), strings.Join(terms, " + "), use.Priority(account.Shares, factors))
}
