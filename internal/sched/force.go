package sched

import (
	"basalt/api"
	"basalt/internal/cluster"
)

// Force deals a job's tasks evenly to the given hosts, whatever they have left. It is brun.
func Force(state *cluster.State, terms *api.Job, hosts []*cluster.Host, now cluster.Time) (*api.Run, error) {
	options, err := compile(state, terms, nil)
	if err != nil {
		return nil, err
	}
	d, need := options[0].demand, options[0].need
	var parts []part
	places := make(map[*cluster.Host]int)
	for task := range d.minTasks {
		host := hosts[task%len(hosts)]
		if _, listed := places[host]; !listed {
			places[host], parts = len(parts), append(parts, part{host: host})
		}
		parts[places[host]].tasks++
	}
	return newFitter(state, d, need, cluster.Now).run(parts, d.plan.Text, now), nil
}
