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
	f := newFitter(state, options[0].demand, options[0].need, cluster.Now)
	parts := f.dealTerms(hosts)
	if f.terms == nil {
		parts = deal(hosts, 0, f.minTasks)
	}
	run := f.run(parts, f.plan.Effective, now)
	run.ExclusiveUnitType = "" // other jobs may be there
	return run, nil
}

// deal gives tasks to the hosts in turn, going on from some that are dealt already.
func deal(hosts []*cluster.Host, dealt, tasks int) (parts []part) {
	places := make(map[*cluster.Host]int)
	for task := range tasks {
		host := hosts[(dealt+task)%len(hosts)]
		if _, listed := places[host]; !listed {
			places[host], parts = len(parts), append(parts, part{host: host})
		}
		parts[places[host]].tasks++
	}
	return parts
}
