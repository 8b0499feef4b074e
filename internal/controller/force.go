package controller

import (
	"fmt"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

// maxForced bounds what one brun starts, since it heeds no slot limit.
const maxForced = 256

// force is brun.
func (c *jobChange) force() error {
	state := c.turn.state
	hosts, err := forcedHosts(state, c.Hosts)
	if err != nil {
		return err
	}
	elements := 0
	for _, span := range c.spans {
		elements += span.Len()
	}
	if elements > maxForced {
		return lsf.Refuse("Job array cannot be forced to run", fmt.Sprintf("Name %d waiting elements at most.", maxForced))
	}
	for _, span := range c.spans {
		for position := span.From; position < span.To; position++ {
			element, _ := state.ElementAt(c.job, position)
			run, err := sched.Force(state, element.Terms, hosts, c.turn.now)
			if err != nil {
				return err
			}
			run.ForcedBy = c.by.User
			c.record(&api.Event{Kind: &api.Event_Started{Started: &api.Started{Job: uint64(c.job), Position: uint32(position), Run: run}}})
		}
	}
	return nil
}

func forcedHosts(state *cluster.State, names []string) (hosts []*cluster.Host, _ error) {
	for _, name := range names {
		switch host, found := state.HostNamed(name); {
		case !found || !host.Server:
			return nil, lsf.Refuse(name + config.BadHostName)
		case host.Load == nil:
			return nil, lsf.Refuse(name + ": Host is unavailable")
		default:
			hosts = append(hosts, host)
		}
	}
	if len(hosts) == 0 {
		return nil, lsf.Refuse("No host is specified")
	}
	return hosts, nil
}
