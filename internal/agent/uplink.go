package agent

import (
	"context"
	"net"

	"github.com/hashicorp/yamux"

	"basalt/internal/trust"
)

// Uplink is a connection to one controller, on which any number of streams can be opened.
type Uplink interface {
	Open() (net.Conn, error)
	Close() error
}

// Dial connects to a controller over mutual TLS.
func Dial(ctx context.Context, identity *trust.Identity, address string) (Uplink, error) {
	conn, err := identity.Dial(ctx, address, trust.ServiceAgent)
	if err != nil {
		return nil, err
	}
	return yamux.Client(conn, trust.Multiplexing())
}

// InProcess is the uplink to a controller in the same process, which serves a stream when called.
type InProcess func(stream net.Conn)

// Open starts a stream.
func (serve InProcess) Open() (net.Conn, error) {
	near, far := net.Pipe()
	go serve(far)
	return near, nil
}

// Close has nothing to release.
func (InProcess) Close() error { return nil }
