package controller

import (
	"errors"

	"basalt/api"
)

func (c *call) history(*api.HistoryQuery) (*api.Response, error) { return nil, errors.ErrUnsupported }
