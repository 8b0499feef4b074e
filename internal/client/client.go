// Package client is how a command reaches its cluster: through the local agent, waiting out any outage.
package client

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/lsfconf"
	"basalt/internal/relay"
	"basalt/internal/wire"
)

const (
	firstRetry = 5 * time.Millisecond
	maxRetry   = 250 * time.Millisecond
	// firstNotice lets a failover or a restart pass without a word.
	firstNotice = 3 * time.Second
	// tryLength is the time between notices, and what LSB_NTRIES counts.
	tryLength = 10 * time.Second
)

// Client talks to one cluster.
type Client struct {
	// Conf is the local lsf.conf.
	Conf lsfconf.File
	// Notices receives the "Please wait" lines.
	Notices io.Writer
	// Patience bounds the wait for a cluster that does not answer. Zero is for ever.
	Patience time.Duration
	// Tries is LSB_NTRIES: how often to make a request that is refused for the time being. Zero is for ever.
	Tries int

	confPath string
}

// FromEnvironment opens the cluster that $LSF_ENVDIR names.
func FromEnvironment() (*Client, error) {
	dir := os.Getenv("LSF_ENVDIR")
	if dir == "" {
		dir = "/etc"
	}
	c, err := Open(dir)
	if err == nil {
		tries, _ := strconv.Atoi(os.Getenv("LSB_NTRIES"))
		c.Tries = max(tries, 0)
		c.Patience = time.Duration(c.Tries) * tryLength
	}
	return c, err
}

// Open reads lsf.conf in dir. It does not connect.
func Open(dir string) (*Client, error) {
	path := filepath.Join(dir, "lsf.conf")
	text, err := os.ReadFile(path)
	c := &Client{Conf: lsfconf.Parse(string(text)), Notices: os.Stderr, confPath: path}
	if err == nil && c.Conf.Get(lsfconf.Socket) == "" {
		err = fmt.Errorf("%s does not set %s", path, lsfconf.Socket)
	}
	if err != nil {
		return nil, noCluster(err)
	}
	return c, nil
}

func noCluster(cause error) error {
	return lsf.Refuse("Unable to open file lsf.conf", cause.Error(),
		`Set LSF_ENVDIR to a cluster's configuration, or start one with "basalt sandbox".`)
}

// Call returns the one response to a request. A refusal is returned as an *lsf.Refusal.
func (c *Client) Call(request *api.Request) (*api.Response, error) {
	var last *api.Response
	err := c.Stream(request, func() {}, func(response *api.Response) error {
		last = response
		return nil
	})
	return last, err
}

// Insist is Call, made again for as long as the refusal says that its cause will pass. It explains the first.
func (c *Client) Insist(request *api.Request) (*api.Response, error) {
	for try := 1; ; try++ {
		response, err := c.Call(request)
		refusal, refused := errors.AsType[*lsf.Refusal](err)
		if !refused || refusal.RetryAfter == 0 || try == c.Tries {
			return response, err
		}
		fmt.Fprintf(c.Notices, "%s. Retrying in %.0f seconds...\n", lsf.Harmless(refusal.Message), refusal.RetryAfter.Seconds())
		for i := 0; try == 1 && i < len(refusal.Details); i++ {
			fmt.Fprintln(c.Notices, lsf.Harmless(refusal.Details[i]))
		}
		time.Sleep(refusal.RetryAfter)
	}
}

// Stream hands each response to receive. If the connection breaks, it calls restarted and asks again under the same
// key, so the responses start over and the cluster changes only once. Either function may amend the request.
func (c *Client) Stream(request *api.Request, restarted func(), receive func(*api.Response) error) error {
	request.Key = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, rand.Uint64()), rand.Uint64())
	wait := outage{client: c}
	for {
		if again, err := wait.outlast(c.exchange(request, &wait, receive)); !again {
			return err
		}
		restarted()
	}
}

// converse sends a request to the agent, and holds the connection while listen runs.
func (c *Client) converse(request *api.Request, listen func(relay.Stream) error) error {
	frame, err := wire.Append(nil, request)
	if err != nil {
		return err
	}
	conn, err := wire.Dial(c.Conf.Get(lsfconf.Socket))
	if errors.Is(err, fs.ErrPermission) {
		return lsf.Refuse(lsf.PermissionDenied, "This cluster serves only the user who started it.")
	} else if err != nil {
		return relay.BrokenError{Cause: err}
	}
	defer wire.HangUp(conn)
	if _, err := conn.Write(frame); err != nil {
		return relay.BrokenError{Cause: err}
	}
	return listen(relay.Stream{Frames: wire.NewReader(conn), Conn: conn})
}

func readResponse(responses *wire.Reader) (*api.Response, error) {
	response := new(api.Response)
	if err := responses.Read(response); err != nil {
		return nil, relay.BrokenError{Cause: err}
	}
	if refusal := response.Refusal; refusal != nil {
		return nil, &lsf.Refusal{Message: refusal.Message, Details: refusal.Details, RetryAfter: time.Duration(refusal.RetrySeconds) * time.Second}
	}
	return response, nil
}

func (c *Client) exchange(request *api.Request, wait *outage, receive func(*api.Response) error) error {
	return c.converse(request, func(stream relay.Stream) error {
		for {
			response, err := readResponse(stream.Frames)
			if err != nil {
				return err
			}
			*wait = outage{client: c}
			if err := receive(response); err != nil || !response.More {
				return err
			}
		}
	})
}

// outage paces the retries and the notices of one spell without an answer.
type outage struct {
	client            *Client
	began, nextNotice time.Time
	delay             time.Duration
}

// outlast pauses after a failure that waiting may cure, and reports whether to try again.
func (o *outage) outlast(err error) (again bool, final error) {
	broken, again := errors.AsType[relay.BrokenError](err)
	if again {
		err = o.pause(broken.Cause)
	}
	return again && err == nil, err
}

func (o *outage) pause(cause error) error {
	now := time.Now()
	if o.began.IsZero() {
		o.began, o.nextNotice, o.delay = now, now.Add(firstNotice), firstRetry
	}
	// A sandbox that has ended takes its files with it, and will not be back.
	if _, err := os.Stat(o.client.confPath); errors.Is(err, fs.ErrNotExist) {
		return noCluster(err)
	}
	if patience := o.client.Patience; patience > 0 && now.Sub(o.began) > patience {
		return lsf.Refuse("Cannot connect to LSF", "The last attempt ended with: "+cause.Error())
	}
	if now.After(o.nextNotice) {
		fmt.Fprintln(o.client.Notices, "Cannot connect to LSF. Please wait ...")
		o.nextNotice = now.Add(tryLength)
	}
	time.Sleep(o.delay)
	o.delay = min(2*o.delay, maxRetry)
	return nil
}
