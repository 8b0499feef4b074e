package controller

import (
	"sync"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sim"
	"basalt/internal/why"
)

// why gives no explanations for a job that does not exist.
func (c *call) why(view *cluster.State, ref *api.JobRef) (*api.Response, error) {
	inquiry := why.New(view, now(), sync.OnceValue(func() *sim.Forecast { return c.forecast(view, true) }))
	if job, spans, found := find(view, ref); found {
		inquiry.Add(job, spans)
		return &api.Response{Why: inquiry.Answer()}, nil
	}
	indices, err := api.ToIndexList(ref.Indices)
	if err != nil {
		return nil, err
	}
	for record, err := range c.recall(lsf.JobID(ref.Id), indices) {
		if err != nil {
			return nil, err
		}
		inquiry.AddPast(record)
	}
	return &api.Response{Why: inquiry.Answer()}, nil
}
