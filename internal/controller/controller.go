// Package controller owns a cluster's state. While it leads, one goroutine works in turns: it takes every waiting
// input, records events, schedules, commits the turn to the log, and only then answers and dispatches. Queries read
// the last committed view and hold up no turn.
//
// A controller that does not lead, or stops leading, closes the streams that reach it. It never answers from a state
// that may be stale, and the other end tries again.
package controller

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"basalt/api"
	"basalt/internal/accept"
	"basalt/internal/history"
	"basalt/internal/lsf/config"
	"basalt/internal/store"
	"basalt/internal/trust"
	"basalt/internal/wire"
)

// retryLeading is the pause before a controller that still leads begins again after a failed commit.
const retryLeading = 100 * time.Millisecond

// Options describe one controller.
type Options struct {
	// Name is one of Members, the cluster's controllers.
	Name    string
	Members []string
	// Locate finds a member's network address.
	Locate func(member string) (string, error)
	// Dir holds the log, the snapshots and history.
	Dir       string
	Listener  net.Listener
	Authority *trust.Authority
	// Owner is an administrator whatever the configuration says, as root is.
	Owner string
	// RunHooks allows the programs that the configuration names to be run.
	RunHooks bool
	// Throwaway says that the cluster is a trial, which mails nothing unasked through the machine's own sendmail.
	Throwaway bool
	// ConfDir, ServerDir and ShareDir are LSF_ENVDIR, LSF_SERVERDIR and LSB_SHAREDIR.
	ConfDir, ServerDir, ShareDir string
	// ReadConfig reads the configuration files.
	ReadConfig func() ([]config.File, error)
	// Leading is called when the controller begins to lead, and what it returns is closed when it stops.
	Leading func() (io.Closer, error)
	// RaftLog receives Raft's own warnings.
	RaftLog io.Writer
}

// Controller is one member of the group that manages a cluster.
type Controller struct {
	Options
	store   *store.Store
	archive *history.History
	gate    *trust.Gate
	peers   *peerNetwork
	reign   atomic.Pointer[reign] // nil unless it leads
}

// Open starts replicating. Run does the rest.
func Open(o Options) (*Controller, error) {
	identity, err := o.Authority.ControllerIdentity(o.Name)
	if err != nil {
		return nil, err
	}
	c := &Controller{Options: o, gate: trust.NewGate(o.Authority, identity), peers: newPeerNetwork(o, identity)}
	c.archive = history.Open(history.Options{Dir: o.Dir, AccountingDir: c.accountingDir})
	c.store, err = store.Open(store.Options{
		Dir: o.Dir, Self: o.Name, Members: o.Members, Network: c.peers, Log: o.RaftLog, Recorder: c.archive,
	})
	if err != nil {
		c.archive.Close()
	}
	return c, err
}

// Run leads whenever elected, until the context ends or the stored state proves damaged.
func (c *Controller) Run(ctx context.Context) (err error) {
	defer c.archive.Close()
	defer func() { err = errors.Join(err, c.Listener.Close(), c.store.Close()) }()
	go accept.Each(c.Listener.Accept, func(conn net.Conn) { c.servePeer(ctx, conn) })
	for {
		var again <-chan time.Time
		if c.store.Leads() {
			err := c.lead(ctx)
			if _, fatal := errors.AsType[fatalError](err); fatal {
				return err
			}
			slog.Info("stopped leading", "controller", c.Name, "cause", err)
			again = time.After(retryLeading)
		}
		select {
		case <-ctx.Done():
			return nil
		case err := <-c.store.Damage():
			return err
		case <-c.store.LeadershipChanges():
		case <-again:
		}
	}
}

// fatalError is one that leading again would not cure.
type fatalError struct{ error }

// ServeStream answers one stream from a host's agent, and closes it.
func (c *Controller) ServeStream(host string, stream net.Conn) {
	defer stream.Close()
	r := c.reign.Load()
	if r == nil {
		return
	}
	defer context.AfterFunc(r.ctx, func() {
		_ = stream.SetDeadline(time.Now())
		_ = stream.Close()
	})()
	incoming, opening := wire.NewReader(stream), new(api.Opening)
	if incoming.Read(opening) != nil {
		return
	}
	if opening.Hello != nil {
		r.serveSession(host, opening.Hello, stream, incoming)
	} else if opening.Request != nil && opening.Caller != nil {
		call := call{reign: r, Opening: opening, host: host, stream: stream}
		call.serve()
	}
}
