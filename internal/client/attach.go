package client

import (
	"errors"

	"basalt/api"
	"basalt/internal/relay"
)

// Locate asks the leader where a run is.
func (c *Client) Locate(locate *api.Locate) (*api.RunSite, error) {
	response, err := c.Call(streamRequest(&api.StreamRequest{Locate: locate}))
	return response.GetStream().GetSite(), err
}

func streamRequest(request *api.StreamRequest) *api.Request {
	return &api.Request{Verb: &api.Request_Stream{Stream: request}}
}

// Attachment is what a command does with a stream to a host's keeper.
type Attachment struct {
	// Aim comes before each attempt, and learns whether the last one found the keeper without the run. It returns
	// nil to give up without an error.
	Aim func(absent bool) (*api.Attach, error)
	// Use has the stream until it returns. A relay.BrokenError leads to another attempt.
	Use func(relay.Stream, *api.FileFacts) error
}

// Attach opens a stream, and opens it again whenever it breaks.
func (c *Client) Attach(a Attachment) error {
	wait := outage{client: c}
	for absent := false; ; {
		attach, err := a.Aim(absent)
		if err != nil || attach == nil {
			return err
		}
		absent = false
		err = c.converse(streamRequest(&api.StreamRequest{Attach: attach}), func(stream relay.Stream) error {
			response, err := readResponse(stream.Frames)
			if err != nil {
				return err
			}
			if absent = response.Stream.GetAbsent(); absent {
				return relay.BrokenError{Cause: errors.New("host " + attach.Host + " does not have the job")}
			}
			wait = outage{client: c}
			return a.Use(stream, response.Stream.GetFile())
		})
		if again, err := wait.outlast(err); !again {
			return err
		}
	}
}
