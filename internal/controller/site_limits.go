package controller

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
	"basalt/internal/sched"
)

// limitChoice is a LimitQuery with its names looked up.
type limitChoice struct {
	*api.LimitQuery
	view   *cluster.State
	people map[string]config.Person
	hosts  config.HostChoice
	limits []*config.Limit
}

func (c *call) chooseLimits(view *cluster.State, names []string, query *api.LimitQuery) (_ *limitChoice, err error) {
	l := &limitChoice{LimitQuery: cmp.Or(query, new(api.LimitQuery)), view: view, people: c.people(view, query.GetUsers())}
	if l.hosts, err = view.Config.ChooseHosts(l.Hosts); err != nil {
		return nil, err
	}
	for _, name := range l.Queues {
		if _, found := view.Config.Queue(name); !found {
			return nil, sched.NoSuchQueue(name)
		}
	}
	sections := slices.DeleteFunc(slices.Clone(view.Config.Limits), func(limit *config.Limit) bool { return limit.Source != config.LimitSection })
	l.limits, err = pickNamed(sections, names, func(limit *config.Limit) string { return limit.Name }, "No such limit")
	l.limits = slices.DeleteFunc(l.limits, func(limit *config.Limit) bool { return !l.takes(config.Counter{Limit: limit}) || !l.takesHosts(limit) })
	return l, err
}

// takes reports whether a counter covers some name of each of the query's lists.
func (l *limitChoice) takes(c config.Counter) bool {
	covers := func(names []string, own string, scope *config.NameScope) bool {
		return len(names) == 0 || slices.Contains(names, own) || own == "" && slices.ContainsFunc(names, scope.Includes)
	}
	return (len(l.Users) == 0 || slices.ContainsFunc(l.Users, func(name string) bool { return l.coversUser(c, name) })) &&
		covers(l.Queues, c.Queue, &c.Queues) && covers(l.Projects, c.Project, &c.Projects) &&
		covers(l.Applications, c.Application, &c.Applications) && covers(l.LicenseProjects, c.LicenseProject, &c.LicenseProjects)
}

func (l *limitChoice) coversUser(c config.Counter, name string) bool {
	group, isGroup := l.view.Config.UserGroup(name)
	if c.User != "" {
		return c.User == name || isGroup && group.Includes(l.person(c.User))
	}
	return c.Users.Includes(l.person(name)) || slices.Contains(c.Users.Words, name+"/")
}

func (l *limitChoice) person(name string) config.Person {
	return config.Person{Name: name, Groups: l.people[name].Groups}
}

func (l *limitChoice) takesHosts(limit *config.Limit) bool {
	for host, level := range l.hosts.Level {
		if level != config.Excluded && (limit.Hosts == nil || limit.Hosts[host]) {
			return true
		}
	}
	return len(l.Hosts) == 0
}

func (c *call) limitSections(view *cluster.State, names []string, query *api.LimitQuery) ([]*api.SectionRecord, error) {
	choice, err := c.chooseLimits(view, names, query)
	if err != nil {
		return nil, err
	}
	var sections []*config.Section
	for _, limit := range choice.limits {
		sections = append(sections, limit.Section)
	}
	return sectionRecords(slices.Compact(sections)), nil
}

func sectionRecords(sections []*config.Section) (records []*api.SectionRecord) {
	for _, section := range sections {
		records = append(records, &api.SectionRecord{Kind: section.Kind, Settings: settingsAsGiven(section.Settings)})
	}
	return records
}

// tally is a row of blimits. Its host is nil unless the limit is PER_HOST and something is held.
type tally struct {
	config.Counter
	host *cluster.Host
	use  cluster.LimitUse
}

// tallies yields those of one limit under which something is held. Counters are all of the limit's that are in use.
func (l *limitChoice) tallies(limit *config.Limit, counters []*cluster.Counter) iter.Seq[tally] {
	return func(yield func(tally) bool) {
		if !limit.PerHost {
			for _, counter := range counters {
				if l.takes(counter.Counter) && !yield(tally{counter.Counter, nil, l.view.LimitUse(counter)}) {
					return
				}
			}
			return
		}
		for host := range l.view.Hosts() {
			if l.hosts.Level[host.Index] == config.Excluded || limit.Hosts != nil && !limit.Hosts[host.Index] {
				continue
			}
			for _, counter := range countersOn(host, limit) {
				if l.takes(counter.Counter) && !yield(tally{counter.Counter, host, host.LimitUse(&counter, nil)}) {
					return
				}
			}
		}
	}
}

func countersOn(host *cluster.Host, limit *config.Limit) (counters []cluster.Counter) {
	for _, claim := range slices.Concat(host.Claims, host.Holds) {
		if i := slices.IndexFunc(claim.Consumer.Counters, func(c cluster.Counter) bool { return c.Limit == limit }); i >= 0 {
			counters = append(counters, claim.Consumer.Counters[i])
		}
	}
	slices.SortFunc(counters, func(a, b cluster.Counter) int { return a.Compare(&b) })
	return slices.CompactFunc(counters, func(a, b cluster.Counter) bool { return a.Key == b.Key })
}

// rows yields every tally that is wanted, limit by limit.
func (l *limitChoice) rows(yield func(tally) bool) {
	inUse := make(map[*config.Limit][]*cluster.Counter)
	for _, counter := range l.view.CountersInUse() {
		inUse[counter.Limit] = append(inUse[counter.Limit], counter)
	}
	for _, limit := range l.limits {
		idle := l.Idle
		for row := range l.tallies(limit, inUse[limit]) {
			if idle = false; !yield(row) {
				return
			}
		}
		if idle && !yield(tally{Counter: config.Counter{Limit: limit}}) {
			return
		}
	}
}

// listLimits sends the rows in parts, and returns the last.
func (c *call) listLimits(view *cluster.State, names []string, query *api.LimitQuery) (part []*api.LimitRecord, _ error) {
	const rowsPerPart = 256
	choice, err := c.chooseLimits(view, names, query)
	if err != nil {
		return nil, err
	}
	for _, external := range [...]bool{false, true} {
		columns := choice.columns(external)
		for row := range choice.rows {
			if record := row.record(columns, external); slices.ContainsFunc(record.Uses, func(u *api.LimitRecord_Use) bool { return u.Limit != nil }) {
				part = append(part, record)
			}
			if len(part) == rowsPerPart {
				if err := c.sendPart(&api.Response{Site: &api.SiteAnswer{Limits: part}}); err != nil {
					return nil, err
				}
				part = nil
			}
		}
	}
	return part, nil
}

// columns is the resources of one of the two tables.
func (l *limitChoice) columns(external bool) (resources []*resreq.Resource) {
	catalog := l.view.Config.Catalog
	builtIn := []*resreq.Resource{catalog.Get(resreq.Mem), catalog.Get(resreq.Tmp), catalog.Get(resreq.Swp)}
	if !external {
		return builtIn
	}
	for _, limit := range l.limits {
		for _, limited := range limit.Resources {
			if !slices.Contains(builtIn, limited.Resource) && !slices.Contains(resources, limited.Resource) {
				resources = append(resources, limited.Resource)
			}
		}
	}
	return resources
}

func (t tally) record(columns []*resreq.Resource, external bool) *api.LimitRecord {
	consumer := func(own string, words []string) string { return cmp.Or(own, strings.Join(words, " ")) }
	record := &api.LimitRecord{
		Name: t.Name, Users: consumer(t.User, t.Users.Words), Queues: consumer(t.Queue, t.Queues.Words), Hosts: consumer("", t.HostWords),
		Projects: consumer(t.Project, t.Projects.Words), Applications: consumer(t.Application, t.Applications.Words), External: external,
	}
	if t.host != nil {
		record.Hosts = t.host.Name
	}
	for _, resource := range columns {
		record.Uses = append(record.Uses, t.resourceUse(resource))
	}
	if !external {
		jobs := &api.LimitRecord_Use{Name: "JOBS", Used: float64(t.use.Jobs), Limit: ifLimited[float64](t.Jobs)}
		record.Uses = slices.Concat([]*api.LimitRecord_Use{t.slotUse()}, record.Uses, []*api.LimitRecord_Use{jobs})
	}
	return record
}

func (t tally) slotUse() *api.LimitRecord_Use {
	use := &api.LimitRecord_Use{Name: "SLOTS", Used: float64(t.use.Slots), Limit: ifLimited[float64](t.Slots)}
	switch {
	case t.SlotsPerProcessor == 0:
	case t.host != nil:
		use.Limit = new(min(*cmp.Or(use.Limit, new(math.Inf(1))), math.Ceil(t.SlotsPerProcessor*float64(t.host.Facts.GetCpus()))))
	default:
		use.Limit, use.Per = &t.SlotsPerProcessor, "/cpu"
	}
	return use
}

func (t tally) resourceUse(resource *resreq.Resource) *api.LimitRecord_Use {
	use := &api.LimitRecord_Use{Name: resource.Name}
	i := slices.IndexFunc(t.Resources, func(limited config.ResourceLimit) bool { return limited.Resource == resource })
	if i < 0 {
		return use
	}
	use.Used, use.Limit = t.use.Amount(i).Value(), &t.Resources[i].Amount
	if quota := t.Resources[i].Quota; quota.Percent && t.host == nil {
		use.Per = "%"
	} else if quota.Percent {
		use.Limit = new(quota.Of(t.host.Total(resource)))
	}
	return use
}
