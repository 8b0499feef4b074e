package config

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// UserRule is a row of the User section of lsb.users.
type UserRule struct {
	Name    string   // as written: a user, a group, group@ or default
	Limits  []*Limit // MAX_JOBS and JL/P, which are also among Policies.Limits
	Pending PendingLimit

	users *Users
	each  bool // group@ or default
}

// PendingLimit is MAX_PEND_JOBS and MAX_PEND_SLOTS, each NoLimit if not set.
type PendingLimit struct {
	Owner       string // the name in lsb.users, or empty for the whole cluster
	Place       string // its file and line
	Jobs, Slots int
}

// PendingCounter is one tally of pending jobs. Two consumers share it exactly when the values are equal.
type PendingCounter struct {
	*PendingLimit
	User string // set only if the limit counts each user separately
}

// userRules are the rows of the User section.
type userRules struct {
	byName   map[string]*UserRule
	listed   userIndex[*UserRule]
	fallback *UserRule // default
}

// UserRule returns the row for a user or a group as a whole, by the name that it is written under.
func (c *Config) UserRule(name string) (*UserRule, bool) {
	rule, found := c.userRules.byName[name]
	return rule, found
}

// UserRuleNames yields the names that have a row, in no order.
func (c *Config) UserRuleNames() iter.Seq[string] { return maps.Keys(c.userRules.byName) }

// OwnRule returns the row that limits a person alone: their own, else that of their first group@, else default.
// It is nil if there is none.
func (c *Config) OwnRule(p Person) *UserRule {
	own, _ := c.splitRules(Consumer{Person: p})
	return own
}

func (c *Config) splitRules(who Consumer) (own *UserRule, groups []*UserRule) {
	var member *UserRule
	for _, rule := range c.userRules.listed.candidates(who.Person) {
		switch {
		case !c.binds(rule.users, who):
		case rule.each:
			member = cmp.Or(member, rule)
		case rule.users.names[who.Name]:
			own = rule
		default:
			groups = append(groups, rule)
		}
	}
	return cmp.Or(own, member, c.userRules.fallback), groups
}

// rulesOf returns the rows that bind a consumer, their own first.
func (c *Config) rulesOf(who Consumer) []*UserRule {
	own, groups := c.splitRules(who)
	if own == nil {
		return groups
	}
	return append([]*UserRule{own}, groups...)
}

// PendingCountersOf returns the counters that a consumer's pending jobs are charged to.
func (c *Config) PendingCountersOf(who Consumer) []PendingCounter {
	var counters []PendingCounter
	for _, rule := range c.rulesOf(who) {
		counters = append(counters, PendingCounter{&rule.Pending, Scope{Each: rule.each}.key(who.Name)})
	}
	counters = append(counters, PendingCounter{PendingLimit: &c.Pending})
	return slices.DeleteFunc(counters, func(p PendingCounter) bool { return p.Jobs == NoLimit && p.Slots == NoLimit })
}

var userColumns = scope{title: "lsb.users: User", settings: []setting{
	{names: "USER_NAME", note: "a user, a group as a whole, group@ for each member, or default for each other user"},
	{names: "MAX_JOBS", note: "the slots that they may hold"},
	{names: "JL/P", note: "the slots that they may hold for each processor of a host"},
	{names: "MAX_PEND_JOBS MAX_PEND_SLOTS", note: "the most jobs and slots that they may have pending"},
	{names: "PRIORITY", status: Unsupported, note: "users have no priority"},
}}

func (l *loader) addUserRule(r row) {
	name := r.get("USER_NAME")
	if strings.EqualFold(strings.TrimSuffix(name.value, "@"), "default") {
		name.value = "default"
	}
	if len(words(name.value)) != 1 || strings.HasPrefix(name.value, "~") {
		l.unreadable(name, "one user, group, group@ or default")
		return
	}
	if _, taken := l.UserRule(name.value); taken {
		l.warn(name.place, fmt.Sprintf("%s already has a row, and this one is ignored", name.value))
		return
	}
	rule := &UserRule{Name: name.value, each: name.value == "default" || strings.HasSuffix(name.value, "@")}
	rule.Pending = PendingLimit{rule.Name, name.String(), l.limitCount(r.get("MAX_PEND_JOBS")), l.limitCount(r.get("MAX_PEND_SLOTS"))}
	if l.userRules.byName[rule.Name] = rule; rule.Name == "default" {
		l.userRules.fallback = rule
	} else {
		rule.users = new(l.users(name))
		l.userRules.listed.add(rule, rule.users)
	}
	if e := r.get("MAX_JOBS"); e.value != "" {
		l.addUserLimit(rule, UserLimit, e.place).Slots = l.limitCount(e)
	}
	if e := r.get("JL/P"); e.value != "" {
		l.limitPerProcessor(l.addUserLimit(rule, UserProcessorLimit, e.place), e)
	}
}

func (l *loader) addUserLimit(rule *UserRule, source LimitSource, at place) *Limit {
	// A plain name may be a Unix group too, but the files do not say, and it is nearly always a user.
	if source == UserLimit && !rule.each && !rule.users.names[rule.Name] {
		source = GroupLimit
	}
	limit := newLimit(rule.Name, source, at)
	limit.Users = UserScope{Scope{[]string{rule.Name}, rule.each}, rule.users}
	limit.Narrow = limit.Users.isNarrow()
	rule.Limits, l.Limits = append(rule.Limits, limit), append(l.Limits, limit)
	return limit
}
