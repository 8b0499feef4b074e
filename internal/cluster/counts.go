package cluster

import (
	"iter"
	"slices"

	"basalt/api"
)

// Counts is a number for each state, and then two for finished elements whose post-exec is running or has failed.
type Counts [postFailed + 1]int

const (
	postRunning = api.JobState_EXIT + 1 + iota
	postFailed
)

// Add counts elements.
func (c *Counts) Add(state api.JobState, post api.PostExec, n int) {
	c[state] += n
	switch post {
	case api.PostExec_POST_RUNNING:
		c[postRunning] += n
	case api.PostExec_POST_ERR:
		c[postFailed] += n
	}
}

// Waiting counts PEND and PSUSP.
func (c *Counts) Waiting() int { return c[api.JobState_PEND] + c[api.JobState_PSUSP] }

// Started counts the states that have processes.
func (c *Counts) Started() int {
	return c[api.JobState_RUN] + c[api.JobState_USUSP] + c[api.JobState_SSUSP]
}

// Unfinished counts the waiting and the started.
func (c *Counts) Unfinished() int { return c.Waiting() + c.Started() }

// Finished counts DONE and EXIT.
func (c *Counts) Finished() int { return c[api.JobState_DONE] + c[api.JobState_EXIT] }

// PostRunning counts the finished whose post-exec has yet to end.
func (c *Counts) PostRunning() int { return c[postRunning] }

// PostFailed counts the finished whose post-exec has failed.
func (c *Counts) PostFailed() int { return c[postFailed] }

// Any reports whether any of the states has a count.
func (c *Counts) Any(states []api.JobState) bool {
	return slices.ContainsFunc(states, func(state api.JobState) bool {
		return state > api.JobState_NO_STATE && state <= api.JobState_EXIT && c[state] > 0
	})
}

// Total counts all states.
func (c *Counts) Total() int { return c.Unfinished() + c.Finished() }

// Account is something that jobs are counted under.
type Account struct {
	Kind AccountKind
	Name string
}

// AccountKind is what an Account's name names.
type AccountKind uint8

// A job group's account includes the groups below it.
const (
	ByQueue AccountKind = iota
	ByUser
	ByApplication
	ByJobGroup
	ByServiceClass
	ByReservation // that -U names
	byPendingLimit
	accountKinds
)

// Totals is the work in an account. A waiting element counts its least tasks, and a finished one none.
type Totals struct{ Jobs, Tasks, Slots Counts }

type accountRecord struct {
	totals     Totals
	generation generation
}

// Totals returns the work in an account.
func (s *State) Totals(account Account) Totals {
	if record, found := s.accounts[account.Kind].Get(account.Name); found {
		return record.totals
	}
	return Totals{}
}

// Accounts yields, by name, those of a kind that have a job.
func (s *State) Accounts(kind AccountKind) iter.Seq2[string, Totals] {
	return func(yield func(string, Totals) bool) {
		s.accounts[kind].Scan(func(name string, record *accountRecord) bool { return yield(name, record.totals) })
	}
}

// count adds n like elements, or with a negative n takes them off, wherever they are counted.
func (s *State) count(job *Job, element Element, n int) {
	if element.State == api.JobState_NO_STATE {
		return
	}
	job.Counts.Add(element.State, element.Outcome.GetPostExec(), n)
	terms := element.Terms
	s.charge(Account{ByQueue, terms.Queue}, element, n)
	s.charge(Account{ByUser, terms.User}, element, n)
	s.chargePending(element, n)
	if terms.Application != "" {
		s.charge(Account{ByApplication, terms.Application}, element, n)
	}
	if terms.Spec.Reservation != "" {
		s.charge(Account{ByReservation, terms.Spec.Reservation}, element, n)
	}
	if class := (Account{ByServiceClass, terms.ServiceClass}); class.Name != "" {
		// Loans that CLOSE_ON_DEMAND has closed may open.
		s.charge(class, element, n)
		s.changes.Eased = s.changes.Eased || n < 0 && element.State == api.JobState_PEND && s.Totals(class).Jobs[api.JobState_PEND] == 0
	}
	for group := range GroupAndAbove(terms.JobGroup) {
		s.charge(Account{ByJobGroup, group}, element, n)
		s.changes.GroupFreed = s.changes.GroupFreed || n < 0 && element.State.Started()
	}
}

func (s *State) charge(account Account, element Element, n int) {
	record, found := s.accounts[account.Kind].Get(account.Name)
	if !found || record.generation != s.generation {
		record = &accountRecord{s.Totals(account), s.generation}
		s.accounts[account.Kind].Set(account.Name, record)
	}
	totals, state := &record.totals, element.State
	totals.Jobs[state] += n
	if state.Waiting() {
		totals.Tasks[state] += n * int(element.Terms.MinTasks)
		totals.Slots[state] += n * int(element.Terms.MinTasks)
	} else if state.Started() {
		for _, share := range element.Run.Shares {
			totals.Tasks[state] += n * int(share.Tasks)
			totals.Slots[state] += n * int(share.Slots)
		}
	}
	if totals.Jobs.Total() == 0 {
		s.accounts[account.Kind].Delete(account.Name)
	}
}
