package controller

import (
	"maps"
	"os"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// people has, by name, the caller and, if others are asked about, those who have jobs.
func (c *call) people(view *cluster.State, asked []string) map[string]config.Person {
	people := make(map[string]config.Person)
	if len(asked) > 0 {
		for _, who := range consumers(view) {
			people[who.Name] = who.Person
		}
	}
	people[c.Caller.User] = person(c.Caller)
	return people
}

func (c *call) userRecords(view *cluster.State, names []string, inSlots bool) []*api.UserRecord {
	people := c.people(view, names)
	if len(names) == 0 {
		names = []string{c.Caller.User}
	} else if slices.Contains(names, "all") {
		names = everyUser(view.Config, people)
	}
	var records []*api.UserRecord
	for _, name := range names {
		record := userLimits(view.Config, config.Person{Name: name, Groups: people[name].Groups})
		if name != "default" && !strings.HasSuffix(name, "@") {
			countUser(view, people, record, inSlots)
		}
		records = append(records, record)
	}
	return records
}

// everyUser names some people, and all that lsb.users does.
func everyUser(conf *config.Config, people map[string]config.Person) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(people)), conf.UserRuleNames())
	for _, group := range conf.UserGroups() {
		names = append(names, group.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// userLimits starts the record of a user, a group or a row of lsb.users.
func userLimits(conf *config.Config, who config.Person) *api.UserRecord {
	rule, listed := conf.UserRule(who.Name)
	if _, isGroup := conf.UserGroup(who.Name); !listed && !isGroup {
		rule = conf.OwnRule(who)
	}
	if rule == nil {
		return &api.UserRecord{Name: who.Name}
	}
	return &api.UserRecord{
		Name: who.Name, SlotLimits: slotLimits(rule.Limits),
		MaxPendingJobs: ifLimited[uint64](rule.Pending.Jobs), MaxPendingSlots: ifLimited[uint64](rule.Pending.Slots),
	}
}

// countUser counts the jobs of a user, or of the members of a group of lsb.users.
func countUser(view *cluster.State, people map[string]config.Person, record *api.UserRecord, inSlots bool) {
	members := map[string]bool{record.Name: true}
	if group, isGroup := view.Config.UserGroup(record.Name); isGroup {
		for name, who := range people {
			members[name] = group.Includes(who)
		}
	}
	var sum cluster.Totals
	for name, isMember := range members {
		if isMember {
			addTotals(&sum, view.Totals(cluster.Account{Kind: cluster.ByUser, Name: name}))
		}
	}
	record.Tasks, record.PendingJobs = occupancy(sum.Tasks, sum.Slots, inSlots), uint64(sum.Jobs.Waiting())
	record.ReservedSlots = reservedSlots(view, func(job *api.Job) bool { return members[job.User] })
}

// spelledOut replaces a host group's words by its hosts where they hold a pattern, which programs cannot expand.
func spelledOut(groups []config.Group) []config.Group {
	for i, group := range groups {
		if strings.ContainsAny(strings.Join(group.Words, ""), "[*~") {
			groups[i].Words = group.Members
		}
	}
	return groups
}

func membersRecords(groups []config.Group, names []string) ([]*api.MembersRecord, error) {
	groups, err := pickNamed(groups, names, func(g config.Group) string { return g.Name }, "No such user/host group")
	var records []*api.MembersRecord
	for _, group := range groups {
		records = append(records, &api.MembersRecord{Name: group.Name, Words: group.Words, Members: group.Members, UserShares: group.Shares})
	}
	return records, err
}

func (c *call) statusRecord(view *cluster.State) *api.StatusRecord {
	status := &api.StatusRecord{
		UserGroups: uint32(len(view.Config.UserGroups())), StartTime: int64(c.began), Pid: uint32(os.Getpid()),
	}
	var sum cluster.Totals
	for _, totals := range view.Accounts(cluster.ByUser) {
		addTotals(&sum, totals)
		status.Users++
		if hasUnfinished(totals) {
			status.ActiveUsers++
		}
	}
	status.Jobs = countsRecord(&sum.Jobs)
	for host := range view.Hosts() {
		countHost(status, host)
	}
	return status
}

func countHost(status *api.StatusRecord, host *cluster.Host) {
	switch {
	case !host.Server:
		status.Clients++
		return
	case host.Status() == api.HostRecord_unavail:
		status.UnavailableServers++
		return
	case host.Status() == api.HostRecord_ok:
		status.OkServers++
	default:
		status.ClosedServers++
	}
	status.Sockets += uint64(host.Facts.GetSockets())
	status.Cores += uint64(host.Facts.GetSockets() * host.Facts.GetCoresPerSocket())
	if host.MaxSlots != cluster.NoSlotLimit {
		status.Slots += uint64(host.MaxSlots)
	}
}
