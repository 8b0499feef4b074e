package config

import (
	"slices"
	"strings"
	"time"
)

// ShareTree is one set of fair-share accounts.
type ShareTree struct {
	Name      string // of the queue that defines it, or of the host partition
	Partition bool
	Factors   ShareFactors
	// UsersFirst is the priority at which the tree's queues are served as one, with a user's priority before the
	// queue's. It is nil if queue priority comes first.
	UsersFirst *int

	Text      string   // its USER_SHARES, as "[ann, 10] [default, 1]"
	Queues    []*Queue // those that share it, the defining one first
	HostWords []string // of a partition

	top *shareList
}

// ShareFactors are the weights in the fair-share formula.
type ShareFactors struct {
	CPUTime, RunTime, CommittedRunTime, RunJob float64
	History                                    time.Duration // HIST_HOURS; zero is no decay
	KeepRunTime                                bool          // ENABLE_HIST_RUN_TIME
	DecayRunTime                               bool          // RUN_TIME_DECAY
}

// ShareAccount is a node of a tree.
type ShareAccount struct {
	Path   string // such as /eng/ann
	Shares int
}

// shareList is one USER_SHARES: the top of a tree, or the inside of a group.
type shareList struct {
	text     string
	holders  userIndex[*shareHolder]
	fallback int    // the shares of default or others, or zero
	together bool   // it is others
	group    *Users // whose inside it is, or nil
}

// shareHolder is a user, a group or group@, with its shares.
type shareHolder struct {
	name   string
	shares int
	users  *Users
	each   bool
}

// below is how a group divides its share, or nil.
func (h *shareHolder) below() *shareList {
	if h.each || len(h.users.groups) == 0 {
		return nil
	}
	return h.users.groups[0].shares
}

// AccountsOf returns the accounts that a consumer is charged to, from the top down. Nil means that they have no share.
// Of several paths it takes the first that leads to their UserGroup, or else the first.
func (t *ShareTree) AccountsOf(who Consumer) []ShareAccount { return t.top.path("", who) }

func (s *shareList) path(parent string, who Consumer) []ShareAccount {
	holders := s.holdersOf(who.Person)
	var chosen []*shareHolder
	for _, holder := range holders {
		if who.UserGroup != "" && holder.users.leadsTo(who.UserGroup) {
			chosen = append(chosen, holder)
		}
	}
	for _, holder := range append(chosen, holders...) {
		if holder.isOwn(who.Person) {
			return []ShareAccount{{parent + "/" + who.Name, ownShares(holders, who.Person)}}
		}
		account := ShareAccount{parent + "/" + holder.name, holder.shares}
		if holder.below() == nil {
			return []ShareAccount{account}
		}
		if rest := holder.below().path(account.Path, who); rest != nil {
			return append([]ShareAccount{account}, rest...)
		}
	}
	switch {
	case s.fallback == 0:
		return nil
	case s.together:
		return []ShareAccount{{parent + "/others", s.fallback}}
	}
	return []ShareAccount{{parent + "/" + who.Name, s.fallback}}
}

func (s *shareList) holdersOf(p Person) []*shareHolder {
	return slices.DeleteFunc(s.holders.candidates(p), func(h *shareHolder) bool { return !h.users.Includes(p) })
}

// isOwn reports whether the holder gives one of its users an account of their own.
func (h *shareHolder) isOwn(p Person) bool { return h.each || h.users.names[p.Name] }

// ownShares keeps an account's shares the same whichever way it is reached: those given by name, else by the first group@.
func ownShares(holders []*shareHolder, p Person) int {
	i := slices.IndexFunc(holders, func(h *shareHolder) bool { return !h.each && h.isOwn(p) })
	if i < 0 {
		i = slices.IndexFunc(holders, func(h *shareHolder) bool { return h.each })
	}
	return holders[i].shares
}

// AccountsUnder lists the configured accounts directly below a path, where "" is the top. It lacks those of users whom
// the files do not name, which come into being with their first job.
func (t *ShareTree) AccountsUnder(path string) []ShareAccount {
	list := t.top
	for _, name := range strings.Split(path, "/")[1:] {
		i := slices.IndexFunc(list.holders.items, func(h *shareHolder) bool { return h.name == name && h.below() != nil })
		if i < 0 {
			return nil
		}
		list = list.holders.items[i].below()
	}
	return list.accounts(path)
}

func (s *shareList) accounts(parent string) []ShareAccount {
	var accounts []ShareAccount
	seen := map[string]bool{}
	add := func(name string, shares int) {
		if !seen[name] {
			accounts, seen[name] = append(accounts, ShareAccount{parent + "/" + name, shares}), true
		}
	}
	for _, holder := range s.holders.items {
		if !holder.each {
			add(holder.name, holder.shares)
			continue
		}
		for _, name := range holder.users.namedMembers() {
			if p := (Person{Name: name}); name != holder.name {
				add(name, ownShares(s.holdersOf(p), p))
			}
		}
	}
	if s.together {
		add("others", s.fallback)
	} else if s.fallback > 0 && s.group != nil {
		for _, name := range s.group.namedMembers() {
			if len(s.holdersOf(Person{Name: name})) == 0 {
				add(name, s.fallback)
			}
		}
	}
	return accounts
}

// namedMembers lists the users of a list whom the files name.
func (u *Users) namedMembers() []string {
	return slices.DeleteFunc(u.mentioned(map[*Users]bool{}), func(name string) bool { return !u.Includes(Person{Name: name}) })
}
