package controller

import (
	"fmt"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

// One brun is one entry, with a run for each element, so these bound it.
const (
	maxForced      = 10_000
	maxForcedBytes = 16 * lsf.MB
)

// force is brun. It starts all of the elements or none.
func (c *jobChange) force() error {
	state := c.turn.state
	hosts, err := forcedHosts(state, c.Hosts)
	if err != nil {
		return err
	}
	if err := c.rehearseForce(hosts); err != nil {
		return err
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

// rehearseForce meets any refusal before the first event, which could not be taken back.
func (c *jobChange) rehearseForce(hosts []*cluster.Host) error {
	var elements int
	var bytes lsf.Bytes
	for _, span := range c.spans {
		for alike, element := range c.turn.state.Elements(c.job, span) {
			run, err := sched.Force(c.turn.state, element.Terms, hosts, c.turn.now)
			if err != nil {
				return err
			}
			elements, bytes = elements+alike.Len(), bytes+lsf.Bytes(alike.Len()*run.SizeVT())
			if elements > maxForced || bytes > maxForcedBytes {
				return lsf.Refuse("Job array cannot be forced to run",
					fmt.Sprintf("Name %d waiting elements at most, and fewer if each takes very many hosts.", maxForced))
			}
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
