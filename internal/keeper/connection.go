package keeper

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"basalt/api"
	"basalt/internal/wire"
)

// connection is one agent's. Reports pile up in it, so that nothing waits for the agent to read.
type connection struct {
	socket *net.UnixConn
	host   hostName
	news   chan struct{}
	closed chan struct{}

	mu       sync.Mutex
	ended    []*api.RunEnded
	progress map[runID]*api.RunProgress
}

func (k *keeper) converse(socket *net.UnixConn) {
	defer socket.Close()
	if err := checkPeer(socket); err != nil {
		slog.Warn("refused a connection", "error", err)
		return
	}
	c := &connection{
		socket:   socket,
		news:     make(chan struct{}, 1),
		closed:   make(chan struct{}),
		progress: map[runID]*api.RunProgress{},
	}
	k.admit(c)
	defer k.dismiss(c)
	err := k.takeOrders(c)
	if !errors.Is(err, io.EOF) && !errors.Is(err, net.ErrClosed) && !errors.Is(err, unix.ECONNRESET) {
		slog.Warn("lost an agent", "host", c.host, "error", err)
	}
}

func checkPeer(socket *net.UnixConn) error {
	uid, err := wire.PeerUID(socket)
	if err == nil && uid != uint32(os.Getuid()) {
		return fmt.Errorf("uid %d is not the keeper's", uid)
	}
	return err
}

func (k *keeper) admit(c *connection) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.connections[c] = struct{}{}
}

func (k *keeper) dismiss(c *connection) {
	close(c.closed)
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.connections, c)
	if k.agents[c.host] == c {
		delete(k.agents, c.host)
	}
	wake(k.quiet)
}

// takeOrders returns why the conversation ended.
func (k *keeper) takeOrders(c *connection) error {
	reader := wire.NewReader(c.socket)
	var hello api.KeeperHello
	_ = c.socket.SetReadDeadline(time.Now().Add(helloPatience))
	if err := reader.Read(&hello); err != nil {
		return err
	}
	_ = c.socket.SetReadDeadline(time.Time{})
	c.host = hostName(hello.Host)
	if hello.Protocol != Protocol {
		_ = wire.Write(c.socket, &api.Inventory{Protocol: Protocol})
		return fmt.Errorf("the agent speaks protocol %d, and the keeper %d", hello.Protocol, Protocol)
	}
	if err := k.attach(c); err != nil {
		return err
	}
	for {
		var orders api.Orders
		if err := reader.Read(&orders); err != nil {
			return err
		}
		if err := k.obey(c, &orders); err != nil {
			return err
		}
	}
}

// attach makes c the host's agent. Taking the inventory under the same lock leaves no order or outcome between.
func (k *keeper) attach(c *connection) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closing {
		return net.ErrClosed
	}
	if old := k.agents[c.host]; old != nil {
		_ = old.socket.Close()
	}
	k.agents[c.host], k.expecting = c, false

	inventory, outcomes := &api.Inventory{Protocol: Protocol, Incarnation: k.ledger.journal.header.Incarnation}, &api.Report{}
	for id, record := range k.ledger.runs[c.host] {
		if r := k.live[runKey{c.host, id}]; r != nil && r.unwanted {
			continue
		}
		inventory.Runs = append(inventory.Runs, record.Run)
		if record.Ended != nil {
			outcomes.Ended = append(outcomes.Ended, record.Ended)
		}
	}
	slices.Sort(inventory.Runs)
	go c.sendReports(inventory, outcomes)
	return nil
}

func (c *connection) sendReports(inventory *api.Inventory, outcomes *api.Report) {
	// After a failed write the reader goes on, as orders that were sent may still be unread.
	defer c.socket.CloseWrite() //nolint:errcheck // the socket is usually closed already
	if wire.Write(c.socket, inventory) != nil || wire.Write(c.socket, outcomes) != nil {
		return
	}
	for {
		select {
		case <-c.closed:
			return
		case <-c.news:
		}
		if report := c.takeReport(); report != nil && wire.Write(c.socket, report) != nil {
			return
		}
	}
}

func (c *connection) takeReport() *api.Report {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.ended) == 0 && len(c.progress) == 0 {
		return nil
	}
	report := &api.Report{Ended: c.ended, Progress: slices.Collect(maps.Values(c.progress))}
	c.ended = nil
	clear(c.progress)
	return report
}

func (c *connection) reportEnd(ended *api.RunEnded) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = append(c.ended, ended)
	delete(c.progress, runID(ended.Run))
	wake(c.news)
}

func (c *connection) reportProgress(progress *api.RunProgress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress[runID(progress.Run)] = progress
	wake(c.news)
}
