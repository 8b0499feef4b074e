package controller

import (
	"cmp"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
)

// pastFilter is a filter that takes lists of names, and the names of queues and hosts that are no more.
type pastFilter struct {
	*filter
	users, queues, hostNames, projects, classes string
	pattern                                     string // of the job's name
}

func (c *call) newPastFilter(view *cluster.State, query *api.HistoryQuery) (*pastFilter, error) {
	given := cmp.Or(query.Filter, new(api.JobFilter))
	p := &pastFilter{queues: given.Queue, hostNames: given.Host, projects: given.Project, classes: given.ServiceClass}
	given.Queue, given.Host, given.Project, given.ServiceClass = "", "", "", ""
	if len(strings.Fields(given.User)) > 1 {
		p.users, given.User = given.User, "all"
	}
	defaultUser := c.Caller.User
	if len(query.Jobs) > 0 {
		defaultUser = ""
	}
	var err error
	if p.filter, err = c.newFilter(view, given, defaultUser); err != nil {
		return nil, err
	}
	p.pattern, p.name = p.name, ""
	if hosts, err := view.Config.ChooseHosts(strings.Fields(p.hostNames)); err == nil && p.hostNames != "" {
		p.hosts = &hosts
	}
	return p, nil
}

func (p *pastFilter) takesOwner(job *api.Job) bool {
	return api.Listed(p.users, job.User) && p.takesJob(&cluster.Job{Job: job})
}

func (p *pastFilter) takes(record *api.JobRecord, element *api.ElementRecord) bool {
	terms := record.Job
	return p.takesState(element.State) && p.takesTerms(terms) && api.InReservation(p.Reservation, terms, element.Run) &&
		api.Listed(p.queues, terms.Queue) && api.Listed(p.projects, terms.Project) && api.Listed(p.classes, terms.ServiceClass) &&
		(p.pattern == "" || matches(p.pattern, cmp.Or(terms.Spec.Name, record.Command))) &&
		(element.Run.OnAny(p.hostNames) || p.hosts != nil && slices.ContainsFunc(element.Run.GetShares(), p.takesShare))
}
