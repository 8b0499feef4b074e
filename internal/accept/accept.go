// Package accept is the loop of a listener.
package accept

import (
	"errors"
	"log/slog"
	"net"
	"time"
)

// pause keeps a shortage of descriptors from becoming a busy loop.
const pause = 50 * time.Millisecond

// Each serves every connection on a goroutine of its own, until the listener is closed.
func Each[Conn net.Conn](next func() (Conn, error), serve func(Conn)) {
	for {
		conn, err := next()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			slog.Warn("cannot accept a connection", "error", err)
			time.Sleep(pause)
		default:
			go serve(conn)
		}
	}
}
