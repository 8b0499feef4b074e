package controller

import (
	"errors"

	"basalt/api"
)

func (c *call) locate(*api.StreamRequest) (*api.Response, error) { return nil, errors.ErrUnsupported }
