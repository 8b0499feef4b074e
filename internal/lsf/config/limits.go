package config

import (
	"math"

	"basalt/internal/lsf/resreq"
)

// Limit caps what some started jobs hold together. It is a Limit section, or a slot limit of a queue, a host or a user.
type Limit struct {
	Name   string // of the section, the queue, or the row of lsb.users
	Source LimitSource
	Place  string // its file and line
	// Hosts says, by HostIndex, where use counts. Nil is everywhere.
	Hosts   []bool
	PerHost bool
	// Slots and Jobs are NoLimit if not set.
	Slots, Jobs       int
	SlotsPerProcessor float64 // zero is none
	Resources         []ResourceLimit
	// Narrow says that each of its counters covers one user or project, or a few.
	Narrow bool

	// Its consumers. A job must be in every scope.
	Users                                           UserScope
	Queues, Projects, Applications, LicenseProjects NameScope
	HostWords                                       []string // HOSTS or PER_HOST, a group ending in "/"

	Section *Section // of a LimitSection
}

// NoLimit is a count that is not set.
const NoLimit = -1

// LimitSource is the setting that made a limit.
type LimitSource uint8

// The sources of limits.
const (
	LimitSection        LimitSource = iota
	QueueLimit                      // QJOB_LIMIT
	QueueUserLimit                  // UJOB_LIMIT
	QueueHostLimit                  // HJOB_LIMIT
	QueueProcessorLimit             // PJOB_LIMIT
	HostUserLimit                   // JL/U
	UserLimit                       // MAX_JOBS of a user, or of each member of a group
	UserProcessorLimit              // JL/P
	GroupLimit                      // MAX_JOBS of a group as a whole
)

// ResourceLimit caps what jobs reserve of a resource. Sizes are in megabytes.
type ResourceLimit struct {
	Resource *resreq.Resource
	Quota
}

// Quota is an amount, or a percentage of a whole.
type Quota struct {
	Amount  float64
	Percent bool
}

// Of resolves the quota.
func (q Quota) Of(whole float64) float64 {
	if q.Percent {
		return whole * q.Amount / 100
	}
	return q.Amount
}

// Counter is one tally of a limit. Each name is set only if the limit counts separately for each of its kind.
type Counter struct {
	*Limit
	User, Queue, Project, Application, LicenseProject string
}

// CountersOf returns the counters that a consumer's jobs are charged to.
func (c *Config) CountersOf(who Consumer) []Counter {
	var counters []Counter
	for _, limit := range c.limits.candidates(who.Person) {
		if limit.Queues.Includes(who.Queue) && limit.Projects.Includes(who.Project) && limit.Applications.Includes(who.Application) &&
			limit.LicenseProjects.Includes(who.LicenseProject) && (limit.Users.list == nil || c.binds(limit.Users.list, who)) {
			counters = append(counters, limit.counter(who))
		}
	}
	for _, rule := range c.rulesOf(who) {
		for _, limit := range rule.Limits {
			counters = append(counters, limit.counter(who))
		}
	}
	return counters
}

// binds reports whether a limit on some users applies to a consumer.
func (c *Config) binds(users *Users, who Consumer) bool {
	if c.oneGroupLimits && who.UserGroup != "" {
		return users.includesThrough(who.Person, who.UserGroup)
	}
	return users.Includes(who.Person)
}

func (l *Limit) counter(who Consumer) Counter {
	return Counter{
		Limit: l, User: l.Users.key(who.Name), Queue: l.Queues.key(who.Queue), Project: l.Projects.key(who.Project),
		Application: l.Applications.key(who.Application), LicenseProject: l.LicenseProjects.key(who.LicenseProject),
	}
}

func newLimit(name string, source LimitSource, at place) *Limit {
	return &Limit{Name: name, Source: source, Place: at.String(), Slots: NoLimit, Jobs: NoLimit}
}

func (l *loader) addLimit(limit *Limit) {
	limit.Narrow = limit.Users.isNarrow() || limit.Projects.isNarrow() || limit.LicenseProjects.isNarrow()
	l.Limits = append(l.Limits, limit)
	l.limits.add(limit, limit.Users.list)
}

// limitCount reads a count that need not be set.
func (l *loader) limitCount(e entry) int {
	if e.value == "" {
		return NoLimit
	}
	return l.integer(e, 0, math.MaxInt32)
}

func (l *loader) limitPerProcessor(limit *Limit, e entry) {
	slots, ok := parseNumber(e.value)
	if !ok || slots < 0 || slots > math.MaxInt32 {
		l.unreadable(e, "a number of slots, such as 2 or 0.5")
	}
	if limit.PerHost, limit.SlotsPerProcessor = true, slots; slots == 0 {
		limit.Slots = 0
	}
}
