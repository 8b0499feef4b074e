package config

import (
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf/resreq"
)

var limitColumns = scope{title: "lsb.resources: Limit", keyless: true, settings: []setting{
	{names: "NAME", note: "shown by blimits and in pending reasons"},
	{names: "USERS QUEUES HOSTS PROJECTS APPS LIC_PROJECTS", note: "the jobs that it covers, which are counted together"},
	{names: "PER_USER PER_QUEUE PER_HOST PER_PROJECT PER_APP PER_LIC_PROJECT", note: "the jobs that it covers, with a count for each user, queue or the like"},
	{names: "SLOTS JOBS", note: "the most slots, and the most started jobs"},
	{names: "SLOTS_PER_PROCESSOR", note: "the most slots for each processor, with PER_HOST"},
	{names: "MEM SWP TMP", note: "the most that jobs may reserve: a size, or with PER_HOST a percentage"},
	{names: "RESOURCE", note: "[name, amount] ...: the most of the site's resources that jobs may reserve"},
	{names: "INELIGIBLE", status: Unsupported, note: "all waiting counts as eligible"},
	{names: "ELIGIBLE_PEND_JOBS JOBS_PER_SCHED_CYCLE", status: NotNeeded, note: "Basalt has no scheduling cycle to bound"},
	{names: "LICENSE FWD_SLOTS FWD_TASKS CLUSTERS PER_CLUSTER", status: Unsupported, restricts: true, note: "closes the queues that the limit covers"},
}}

func (l *loader) addLimitRow(r row) {
	at := r[0].place
	if cells := len(r); cells > 1 && r[cells-2].place == r[cells-1].place {
		at = r[cells-1].place // a row of a table, which may have NAME = value lines above it
	}
	limit := newLimit(l.limitName(r.get("NAME")), LimitSection, at)
	limit.Section = l.keepSection("Limit", limit.Name, r)
	l.readConsumers(limit, r)
	perHost := *limit
	perHost.PerHost = true
	l.readAmounts(limit, r)
	if limit.PerHost {
		l.readHostAmounts(limit, r)
	} else if l.readHostAmounts(&perHost, r); perHost.limitsAnything() {
		l.warn(at, fmt.Sprintf("limit %s has no PER_HOST, which a percentage and SLOTS_PER_PROCESSOR need: they apply to each of its hosts", limit.Name))
		l.addLimit(&perHost)
	}
	closes := l.closeLimitedQueues(limit, r)
	if limit.limitsAnything() {
		l.addLimit(limit)
	} else if !closes && !perHost.limitsAnything() {
		l.warn(at, fmt.Sprintf("limit %s is ignored: it has none of SLOTS, SLOTS_PER_PROCESSOR, JOBS, MEM, SWP, TMP and RESOURCE", limit.Name))
	}
}

// limitName checks a name, which the rows under one NAME = line have in common, or makes one up as LSF does.
func (l *loader) limitName(name entry) string {
	if name.value == "" {
		l.unnamedLimits++
		return fmt.Sprintf("NONAME%03d", l.unnamedLimits-1)
	}
	if earlier, taken := l.limitPlaces[name.value]; taken && earlier != name.place {
		l.warn(name.place, fmt.Sprintf("%s is also the name of the limit at %s, and both apply", name.value, earlier))
	}
	l.checkName(name, "limit")
	l.limitPlaces[name.value] = name.place
	return name.value
}

func (l *Limit) limitsAnything() bool {
	return l.Slots != NoLimit || l.Jobs != NoLimit || l.SlotsPerProcessor > 0 || len(l.Resources) > 0
}

func (l *loader) readConsumers(limit *Limit, r row) {
	if e, each := l.consumers(r, "USERS", "PER_USER"); e.value != "" {
		users := l.users(e)
		limit.Users = UserScope{Scope{users.words, each}, &users}
	}
	if e, each := l.consumers(r, "HOSTS", "PER_HOST"); e.value != "" {
		limit.PerHost = each
		if limit.Hosts, limit.HostWords = l.hostSet(e); !slices.Contains(limit.Hosts, false) {
			limit.Hosts = nil
		}
	}
	for _, kind := range []struct {
		together, apart string
		into            *NameScope
		read            func(entry) NameScope
	}{
		{"QUEUES", "PER_QUEUE", &limit.Queues, l.queueScope},
		{"PROJECTS", "PER_PROJECT", &limit.Projects, l.nameScope},
		{"APPS", "PER_APP", &limit.Applications, l.applicationScope},
		{"LIC_PROJECTS", "PER_LIC_PROJECT", &limit.LicenseProjects, l.nameScope},
	} {
		e, each := l.consumers(r, kind.together, kind.apart)
		*kind.into = kind.read(e)
		kind.into.Each = each
	}
}

// consumers returns whichever form of a consumer key is set.
func (l *loader) consumers(r row, together, apart string) (e entry, each bool) {
	shared, separate := r.get(together), r.get(apart)
	if separate.value == "" {
		return shared, false
	}
	if shared.value != "" {
		l.warn(shared.place, fmt.Sprintf("%s is ignored: the limit also has %s, and cannot count jobs both together and apart", together, apart))
	}
	return separate, true
}

var sizeKeys = [...]struct {
	key      string
	resource resreq.ID
}{{"MEM", resreq.Mem}, {"SWP", resreq.Swp}, {"TMP", resreq.Tmp}}

func (l *loader) readAmounts(limit *Limit, r row) {
	limit.Slots, limit.Jobs = l.limitCount(r.get("SLOTS")), l.limitCount(r.get("JOBS"))
	l.readSizes(limit, r, false)
	e := r.get("RESOURCE")
	for _, p := range l.pairs(e, "[resource, amount] ...") {
		if resource, found := l.Catalog.Lookup(p.name); found && resource.Consumable {
			amount, ok := l.amountOf(resource, p.amount)
			if !ok || amount < 0 {
				l.unreadable(entry{e.place, "the limit on " + p.name, p.amount}, "a number, 0 or more")
			}
			limit.Resources = append(limit.Resources, ResourceLimit{resource, Quota{Amount: amount}})
		} else {
			l.warn(e.place, fmt.Sprintf("RESOURCE names %s, which is not a resource that jobs can reserve", p.name))
		}
	}
}

// readHostAmounts reads the amounts that depend on a host's size.
func (l *loader) readHostAmounts(limit *Limit, r row) {
	if e := r.get("SLOTS_PER_PROCESSOR"); e.value != "" {
		l.limitPerProcessor(limit, e)
	}
	l.readSizes(limit, r, true)
}

func (l *loader) readSizes(limit *Limit, r row, percentages bool) {
	for _, size := range sizeKeys {
		e, resource := r.get(size.key), l.Catalog.Get(size.resource)
		if e.value == "" || strings.HasSuffix(e.value, "%") != percentages {
			continue
		}
		quota := Quota{}
		if percentages {
			quota = l.quota(e)
		} else if amount, ok := l.amountOf(resource, e.value); ok {
			quota.Amount = amount
		} else {
			l.unreadable(e, "a size, such as 500 or 64GB, or a percentage")
		}
		limit.Resources = append(limit.Resources, ResourceLimit{resource, quota})
	}
}

// closeLimitedQueues closes the queues of a limit that Basalt cannot honour, and reports whether it is one.
func (l *loader) closeLimitedQueues(limit *Limit, r row) (closes bool) {
	for _, e := range r {
		if setting, _ := limitColumns.find(e.name); setting.restricts && e.value != "" {
			l.closeQueues(e.place, e.name, slices.DeleteFunc(slices.Clone(l.Queues), func(q *Queue) bool { return !limit.Queues.Includes(q.Name) }))
			closes = true
		}
	}
	return closes
}
