// Package agent is a host's link to its cluster. It passes the leader's orders to the keeper and the keeper's
// reports back, measures the host, and forwards commands with the name of the user whom the kernel vouches for.
//
// It keeps nothing that a restart would lose: jobs belong to the keeper, and decisions to the controller.
package agent

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"basalt/api"
	"basalt/internal/accept"
	"basalt/internal/elim"
	"basalt/internal/trust"
)

const (
	firstRetry = 2 * time.Millisecond
	maxRetry   = 200 * time.Millisecond
	// quietFor lets an election or a restart pass without a line in the log.
	quietFor = 5 * time.Second
)

// Options describe one host.
type Options struct {
	Host string
	// Connect reaches a controller, a different one at each call if there are several.
	Connect func(context.Context) (Uplink, error)
	Keeper  *Keeper
	// Streams is where the agents of other hosts connect, and Identity what this one shows them.
	Streams  net.Listener
	Identity func(context.Context) (*trust.Identity, error)
	// Describe returns the host's facts as of a reconfiguration, or as last read if that is zero.
	Describe func(reconfiguration uint64) *api.HostFacts
	NewMeter func(*api.HostFacts) Meter
	Accounts *Accounts
	// Environment is added to every job's, as NAME=value.
	Environment []string
	// ServerDirs lists where the site's elims and eslims are.
	ServerDirs func() []string
}

// Meter measures the load of a host on which these jobs run.
type Meter func(running []*api.RunProgress) *api.Load

// Agent serves one host.
type Agent struct {
	Options
	leader atomic.Pointer[Uplink] // nil between sessions
	term   uint64                 // the highest heard of
	elims  *elim.Runner
	// staticResources is what the eslims said at the start or at the last reconfiguration.
	staticResources string
}

// New returns an agent, which does nothing until it is run.
func New(o Options) *Agent {
	return &Agent{Options: o, elims: elim.NewRunner(elim.Site{Host: o.Host, Dirs: o.ServerDirs, Environment: o.Environment})}
}

// Run holds a session with whichever controller leads, until the context ends.
func (a *Agent) Run(ctx context.Context) {
	defer a.Streams.Close()
	go accept.Each(a.Streams.Accept, func(conn net.Conn) { a.serveHost(ctx, conn) })
	var elims sync.WaitGroup
	defer elims.Wait()
	elims.Go(func() { a.elims.Run(ctx) })
	a.staticResources = a.elims.StaticResources(ctx)
	link := keeperLink{keeper: a.Keeper, host: a.Host}
	defer link.close()
	delay, complainAt := firstRetry, time.Now().Add(quietFor)
	for ctx.Err() == nil {
		accepted, err := a.holdSession(ctx, &link)
		if accepted {
			delay, complainAt = firstRetry, time.Now().Add(quietFor)
		} else if now := time.Now(); now.After(complainAt) {
			slog.Warn("no session with a controller", "host", a.Host, "cause", err)
			complainAt = now.Add(time.Minute)
		}
		select {
		case <-ctx.Done():
		case <-time.After(delay):
			delay = min(delay+delay/2, maxRetry)
		}
	}
}
