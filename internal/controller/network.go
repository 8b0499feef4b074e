package controller

import (
	"context"
	"log/slog"
	"net"
	"time"

	"github.com/hashicorp/raft"
	"github.com/hashicorp/yamux"

	"basalt/internal/trust"
)

func (c *Controller) servePeer(ctx context.Context, conn net.Conn) {
	peer, err := c.gate.Accept(conn)
	switch {
	case err != nil:
		slog.Warn("refused a connection", "from", conn.RemoteAddr(), "error", err)
	case peer.Service == trust.ServiceAgent:
		c.serveAgent(ctx, peer)
	case peer.Service == trust.ServiceRaft:
		select {
		case c.peers.accepted <- peer:
			return
		case <-c.peers.open.Done():
		}
	}
	_ = conn.Close()
}

func (c *Controller) serveAgent(ctx context.Context, peer trust.Peer) {
	streams, err := yamux.Server(peer, trust.Multiplexing())
	if err != nil {
		return
	}
	defer streams.Close()
	for {
		stream, err := streams.AcceptStreamWithContext(ctx)
		if err != nil {
			return
		}
		go c.ServeStream(peer.Name, stream)
	}
}

// peerNetwork is Raft's share of the controller's one port. Its addresses are the members' names, so that a
// controller may move.
type peerNetwork struct {
	self     memberAddress
	locate   func(member string) (string, error)
	identity *trust.Identity
	accepted chan net.Conn
	open     context.Context
	close    context.CancelFunc
}

func newPeerNetwork(o Options, identity *trust.Identity) *peerNetwork {
	n := &peerNetwork{self: memberAddress(o.Name), locate: o.Locate, identity: identity, accepted: make(chan net.Conn)}
	n.open, n.close = context.WithCancel(context.Background())
	return n
}

func (n *peerNetwork) Accept() (net.Conn, error) {
	select {
	case conn := <-n.accepted:
		return conn, nil
	case <-n.open.Done():
		return nil, net.ErrClosed
	}
}

func (n *peerNetwork) Close() error {
	n.close()
	return nil
}

func (n *peerNetwork) Addr() net.Addr { return n.self }

func (n *peerNetwork) Dial(member raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	address, err := n.locate(string(member))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(n.open, timeout)
	defer cancel()
	return n.identity.Dial(ctx, address, trust.ServiceRaft)
}

type memberAddress string

func (memberAddress) Network() string  { return "basalt" }
func (a memberAddress) String() string { return string(a) }
