package controller

import (
	"errors"
	"iter"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

func (c *call) history(*api.HistoryQuery) (*api.Response, error) { return nil, errors.ErrUnsupported }

// recall yields a job's records from history, or nothing if history lacks it.
func (c *Controller) recall(lsf.JobID, lsf.IndexList) iter.Seq2[*api.JobRecord, error] {
	return func(func(*api.JobRecord, error) bool) {}
}

// recorded is a time before which everything that happened is safely in history.
func (c *Controller) recorded() cluster.Time { return now() }
