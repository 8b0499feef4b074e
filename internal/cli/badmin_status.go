package cli

import (
	"fmt"
	"time"

	"basalt/api"
)

func (c *console) showStatus() error {
	answer, err := askAbout(api.SiteRequest_STATUS)
	if err != nil {
		return err
	}
	status := answer.Status
	line := func(name, value string) { c.Line(fmt.Sprintf("    %-27s %s", name+":", value)) }
	count := func(name string, n uint64) { line(name, tally(n)) }
	// Peaks are not recorded.
	current := func(name string, n uint64) { line(name, tally(n)+"/-") }
	available, jobs := uint64(status.OkServers+status.ClosedServers), status.Jobs
	finished := jobs.GetDone() + jobs.GetExit()

	c.Line("LSF runtime mbatchd information")
	c.Line("    Available local hosts (current/peak):")
	current("    Clients", uint64(status.Clients))
	current("    Servers", available)
	current("      CPUs", status.Sockets)
	current("      Cores", status.Cores)
	current("      Slots", status.Slots)
	c.Line()
	count("Number of servers", available+uint64(status.UnavailableServers))
	count("    Ok", uint64(status.OkServers))
	count("    Closed", uint64(status.ClosedServers))
	count("    Unreachable", 0)
	count("    Unavailable", uint64(status.UnavailableServers))
	c.Line()
	count("Number of jobs", unfinishedTasks(jobs)+finished)
	count("    Running", jobs.GetRun())
	count("    Suspended", suspendedTasks(jobs))
	count("    Pending", waitingTasks(jobs))
	count("    Finished", finished)
	c.Line()
	count("Number of users", uint64(status.Users))
	count("Number of user groups", uint64(status.UserGroups))
	count("Number of active users", uint64(status.ActiveUsers))
	c.Line()
	line("Latest mbatchd start", time.UnixMilli(status.StartTime).Format(time.ANSIC))
	count("Active mbatchd PID", uint64(status.Pid))
	return nil
}
