package controller

import (
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// site answers the questions about the cluster itself, and carries out badmin's orders.
func (c *call) site(request *api.SiteRequest) (*api.Response, error) {
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	answer := new(api.SiteAnswer)
	if request.Order != nil {
		answer.Results, err = c.obey(view, request.Order)
	} else {
		err = c.describeSite(view, request, answer)
	}
	return &api.Response{Site: answer}, err
}

func (c *call) describeSite(view *cluster.State, request *api.SiteRequest, answer *api.SiteAnswer) (err error) {
	conf, names := view.Config, request.Names
	switch request.Topic {
	case api.SiteRequest_USERS:
		answer.Users = c.userRecords(view, names, request.Slots)
	case api.SiteRequest_USER_GROUPS:
		answer.Groups, err = membersRecords(conf.UserGroups(), names)
	case api.SiteRequest_HOST_GROUPS:
		answer.Groups, err = membersRecords(spelledOut(conf.HostGroups()), names)
	case api.SiteRequest_COMPUTE_UNITS:
		answer.Groups, err = unitRecords(conf, names)
	case api.SiteRequest_APPLICATIONS:
		answer.Applications, err = applicationRecords(view, names, request.Slots)
	case api.SiteRequest_PARAMETERS:
		answer.Settings = settingRecords(conf.Settings("lsb.params"))
	case api.SiteRequest_CONTROLLER_SETTINGS:
		answer.Settings = c.controllerSettings(conf)
	case api.SiteRequest_HOST_SETTINGS:
		answer.Settings = c.daemonSettings(conf)
		answer.Hosts, err = c.hostTargets(conf, names)
	case api.SiteRequest_CATALOG:
		answer.Catalog, err = catalogRecord(view, names)
	case api.SiteRequest_POOLS:
		answer.Pools, err = poolRecords(view, names)
	case api.SiteRequest_STATUS:
		answer.Status = c.statusRecord(view)
	default:
		err = c.describePolicy(view, request, answer)
	}
	return err
}

func (c *call) describePolicy(view *cluster.State, request *api.SiteRequest, answer *api.SiteAnswer) (err error) {
	switch names := request.Names; request.Topic {
	case api.SiteRequest_LIMITS:
		answer.Limits, err = c.listLimits(view, names, request.Limits)
	case api.SiteRequest_LIMIT_SECTIONS:
		answer.Sections, err = c.limitSections(view, names, request.Limits)
	case api.SiteRequest_RESOURCE_SECTIONS:
		answer.Sections = sectionRecords(view.Config.ResourceSections)
	case api.SiteRequest_PARTITIONS:
		answer.Partitions, err = partitionRecords(view, names)
	case api.SiteRequest_BACKFILL:
		answer.Windows, err = backfillWindows(view, request.Requirement)
	case api.SiteRequest_SERVICE_CLASSES:
		answer.ServiceClasses, err = classRecords(view, names)
	case api.SiteRequest_GUARANTEE_POOLS:
		answer.GuaranteePools, err = guaranteePoolRecords(view, names, request.Queue)
	default:
		err = errNewerCommand()
	}
	return err
}

func errNewerCommand() error {
	return lsf.Refuse("Request is not supported by this controller", "The command is newer than the controller.")
}

// pickNamed returns the items of each name in turn, or all of them if there are no names.
func pickNamed[T any](items []T, names []string, nameOf func(T) string, unknown string) ([]T, error) {
	if len(names) == 0 {
		return items, nil
	}
	var picked []T
	for _, name := range names {
		named := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return nameOf(item) != name })
		if len(named) == 0 {
			return nil, lsf.Refuse(name + ": " + unknown)
		}
		picked = append(picked, named...)
	}
	return picked, nil
}

// occupancy counts tasks. With inSlots, those that have started are replaced by the slots that they hold.
func occupancy(tasks, slots cluster.Counts, inSlots bool) *api.Counts {
	counts := countsRecord(&tasks)
	if inSlots {
		held := countsRecord(&slots)
		counts.Run, counts.Ususp, counts.Ssusp = held.Run, held.Ususp, held.Ssusp
	}
	return counts
}

func addTotals(sum *cluster.Totals, more cluster.Totals) {
	for state := range sum.Jobs {
		sum.Jobs[state] += more.Jobs[state]
		sum.Tasks[state] += more.Tasks[state]
		sum.Slots[state] += more.Slots[state]
	}
}

func hasUnfinished(totals cluster.Totals) bool {
	return totals.Jobs.Unfinished() > 0
}
