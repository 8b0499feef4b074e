package controller

import (
	"os"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

func (c *call) userRecords(view *cluster.State, names []string, inSlots bool) []*api.UserRecord {
	switch {
	case len(names) == 0:
		names = []string{c.Caller.User}
	case slices.Contains(names, "all"):
		names = c.everyUser(view)
	}
	var records []*api.UserRecord
	for _, name := range names {
		totals := userTotals(view, name)
		records = append(records, &api.UserRecord{
			Name: name, Tasks: occupancy(totals.Tasks, totals.Slots, inSlots), PendingJobs: uint64(totals.Jobs.Waiting()),
		})
	}
	return records
}

// everyUser names the caller, those who have jobs, and the groups of lsb.users.
func (c *call) everyUser(view *cluster.State) []string {
	names := []string{c.Caller.User}
	for user := range view.Accounts(cluster.ByUser) {
		names = append(names, user)
	}
	for _, group := range view.Config.UserGroups() {
		names = append(names, group.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// userTotals counts the jobs of a user, or of the users that a group of lsb.users names.
func userTotals(view *cluster.State, name string) (sum cluster.Totals) {
	group, isGroup := view.Config.UserGroup(name)
	if !isGroup {
		return view.Totals(cluster.Account{Kind: cluster.ByUser, Name: name})
	}
	for user, totals := range view.Accounts(cluster.ByUser) {
		if group.Includes(config.Person{Name: user}) {
			addTotals(&sum, totals)
		}
	}
	return sum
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
		records = append(records, &api.MembersRecord{Name: group.Name, Words: group.Words, Members: group.Members})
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
