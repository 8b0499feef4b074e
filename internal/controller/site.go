package controller

import (
	"errors"

	"basalt/api"
)

func (c *call) site(*api.SiteRequest) (*api.Response, error) { return nil, errors.ErrUnsupported }
