package pastview

import (
	"strings"
	"time"

	"basalt/api"
)

// Heading starts the report with what it covers. The filter's user is a name or "all".
func (a *Accounts) Heading(query *api.HistoryQuery, filter *api.JobFilter) {
	a.Section("Accounting information about jobs that are: ")
	a.scope("submitted by", filter.User, "users", "")
	a.scope("accounted on", filter.Project, "projects", "projects ")
	switch {
	case len(filter.States) == 0:
		a.Line("  - completed normally or exited")
	case filter.States[0] == api.JobState_DONE:
		a.Line("  - completed normally.")
	default:
		a.Line("  - exited.")
	}
	a.between("completed", query.Completed)
	a.between("dispatched", query.Dispatched)
	a.between("submitted", query.Submitted)
	a.scope("executed on", filter.Host, "hosts", "hosts ")
	a.scope("submitted to", filter.Queue, "queues", "queues ")
	a.scope("accounted on", filter.ServiceClass, "service classes", "service classes ")
	if filter.Application != "" {
		a.scope("accounted on", filter.Application, "", "application profiles ")
	}
	if filter.Reservation != "" {
		a.scope("accounted on", filter.Reservation, "advance reservations", "advance reservations ")
	}
	if filter.LicenseProject != "" {
		a.scope("accounted on", filter.LicenseProject, "", "license projects ")
	}
	a.Line("  - accounted to all RC accounts.")
	a.Rule()
}

func (a *Accounts) scope(verb, names, all, some string) {
	if names == "" || names == "all" {
		a.Line("  - ", verb, " all ", all, ".")
	} else {
		a.Line("  - ", verb, " ", some, strings.Join(strings.Fields(names), ", "), ", ")
	}
}

func (a *Accounts) between(verb string, interval *api.Interval) {
	if interval != nil {
		a.printf("  - %-20s%s", verb+" between", a.time(interval.FromTime).Format(time.ANSIC))
		a.printf("%24s%s", "and   ", a.time(interval.ToTime).Format(time.ANSIC))
	}
}
