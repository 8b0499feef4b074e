package controller

import (
	"cmp"
	"fmt"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

// group is bgadd, bgmod, bgdel and bjgroup.
func (c *call) group(request *api.GroupRequest) (*api.Response, error) {
	path, err := sched.GroupPath(request.Path)
	if err != nil {
		return nil, err
	}
	if request.Action == api.GroupRequest_LIST {
		return c.listGroups(path)
	}
	return c.change(func(t *turn) (*api.Response, error) {
		if earlier, repeated := t.state.Receipt(c.key()); repeated {
			return &api.Response{Groups: earlier.Groups}, nil
		}
		changes, err := c.groupChanges(t, request, path)
		if err != nil {
			return nil, err
		}
		receipt := &api.Receipt{RequestKey: c.key(), Time: int64(t.now)}
		for _, change := range changes {
			t.Record(&api.Event{Kind: &api.Event_GroupChanged{GroupChanged: change}, By: c.actor("")})
			receipt.Groups = append(receipt.Groups, groupRecord(t.state, change.Group))
		}
		t.Record(&api.Event{Kind: &api.Event_Receipt{Receipt: receipt}})
		return &api.Response{Groups: receipt.Groups}, nil
	})
}

func noSuchGroup(path string) error { return lsf.Refuse(path + ": Job group does not exist") }

func (c *call) listGroups(path string) (*api.Response, error) {
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	if _, found := view.Group(path); path != "" && !found {
		return nil, noSuchGroup(path)
	}
	const partSize = 1000
	part := new(api.Response)
	for group := range view.Groups(path) {
		if len(part.Groups) == partSize {
			if err := c.sendPart(part); err != nil {
				return nil, err
			}
			part = new(api.Response)
		}
		part.Groups = append(part.Groups, groupRecord(view, group))
	}
	return part, nil
}

func groupTotals(state *cluster.State, path string) *cluster.Totals {
	return new(state.Totals(cluster.Account{Kind: cluster.ByJobGroup, Name: path}))
}

func groupRecord(state *cluster.State, group *api.JobGroup) *api.GroupRecord {
	totals := groupTotals(state, group.Path)
	return &api.GroupRecord{
		Group: group, Jobs: countsRecord(&totals.Jobs), Slots: countsRecord(&totals.Slots),
		ReservedSlots: reservedSlots(state, func(job *api.Job) bool { return cluster.InGroup(job.JobGroup, group.Path) }),
	}
}

func unfinishedIn(state *cluster.State, path string) int {
	return groupTotals(state, path).Jobs.Unfinished()
}

func (c *call) groupChanges(t *turn, request *api.GroupRequest, path string) ([]*api.GroupChanged, error) {
	state := t.state
	group, exists := state.Group(path)
	switch action := request.Action; {
	case action == api.GroupRequest_DELETE_EMPTY:
		return c.emptyGroups(state, path, cmp.Or(request.User, c.Caller.User)), nil
	case path == "":
		return nil, lsf.Refuse("Bad job group name", "Give a path such as /a/b.")
	case cluster.InGroup(state.Config.Params.DefaultJobGroup, path) && !c.isAdministrator(state):
		return nil, lsf.Refuse(lsf.PermissionDenied, "Everybody's jobs go to DEFAULT_JOBGROUP, so it is an administrator's to change.")
	case action == api.GroupRequest_ADD && exists:
		return nil, lsf.Refuse(path + ": Job group already exists")
	case action == api.GroupRequest_ADD:
		t.makeGroups(path, c.Caller.User)
		return []*api.GroupChanged{{Group: &api.JobGroup{Path: path, Owner: c.Caller.User, Limit: request.Limit}}}, nil
	case !exists:
		return nil, noSuchGroup(path)
	case !c.ownsGroup(state, group):
		return nil, lsf.Refuse(lsf.PermissionDenied, fmt.Sprintf("Job group %s belongs to %s.", path, group.Owner))
	case action == api.GroupRequest_MODIFY:
		return []*api.GroupChanged{{Group: &api.JobGroup{Path: path, Owner: group.Owner, Limit: request.Limit}}}, nil
	case unfinishedIn(state, path) > 0:
		return nil, lsf.Refuse(path+": Job group is not empty", fmt.Sprintf("Its unfinished jobs number %d.", unfinishedIn(state, path)))
	}
	return c.emptyGroups(state, path, "all"), nil
}

// ownsGroup is true of a group's owner, of the owner of any group above it, and of administrators.
func (c *call) ownsGroup(state *cluster.State, group *api.JobGroup) bool {
	for path := range cluster.GroupAndAbove(group.Path) {
		if above, _ := state.Group(path); above.GetOwner() == c.Caller.User {
			return true
		}
	}
	return c.isAdministrator(state)
}

// emptyGroups deletes from the bottom up, and spares any group above one that stays.
func (c *call) emptyGroups(state *cluster.State, path, owner string) (changes []*api.GroupChanged) {
	kept := make(map[string]bool)
	for _, group := range slices.Backward(slices.Collect(state.Groups(path))) {
		if !kept[group.Path] && (owner == "all" || owner == group.Owner) && c.ownsGroup(state, group) && unfinishedIn(state, group.Path) == 0 {
			changes = append(changes, &api.GroupChanged{Group: group, Deleted: true})
			continue
		}
		for above := range cluster.GroupAndAbove(group.Path) {
			kept[above] = true
		}
	}
	return changes
}

// makeGroups makes whichever levels of a path are missing.
func (t *turn) makeGroups(path, owner string) {
	for path := range cluster.GroupAndAbove(path) {
		if _, exists := t.state.Group(path); exists {
			return
		}
		t.Record(&api.Event{Kind: &api.Event_GroupChanged{GroupChanged: &api.GroupChanged{Group: &api.JobGroup{Path: path, Owner: owner}}}})
	}
}
