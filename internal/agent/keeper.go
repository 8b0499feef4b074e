package agent

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"basalt/api"
	"basalt/internal/keeper"
	"basalt/internal/wire"
)

const (
	keeperPoll = time.Millisecond
	// keeperPatience is how long a keeper may take to listen before another is started, which gives way to it.
	keeperPatience = 500 * time.Millisecond
)

// Keeper is the way to the keeper that the agents of one process share.
type Keeper struct {
	dir   string
	start func() error

	mu        sync.Mutex
	startedAt time.Time
}

// NewKeeper returns the way to the keeper in dir. The start function launches one that outlives this process.
func NewKeeper(dir string, start func() error) *Keeper { return &Keeper{dir: dir, start: start} }

func dialSocket(path string) (conn net.Conn, err error) {
	err = wire.AtSocket(path, func(name string) error {
		conn, err = net.Dial("unix", name)
		return err
	})
	return conn, err
}

func (k *Keeper) dial(ctx context.Context) (net.Conn, error) {
	for delay := keeperPoll; ctx.Err() == nil; delay = min(delay+delay/4, keeperPatience) {
		if conn, err := dialSocket(keeper.SocketPath(k.dir)); err == nil {
			return conn, nil
		}
		if err := k.startOnce(); err != nil {
			return nil, fmt.Errorf("starting the keeper: %w", err)
		}
		time.Sleep(delay)
	}
	return nil, ctx.Err()
}

func (k *Keeper) startOnce() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.startedAt) < keeperPatience {
		return nil
	}
	k.startedAt = time.Now()
	return k.start()
}

// keeperLink is one host's connection to the keeper. Each session starts with a new one, for its fresh inventory.
type keeperLink struct {
	keeper  *Keeper
	host    string
	conn    net.Conn
	reports *wire.Reader
	// incarnation is that of the last inventory.
	incarnation string
}

// renew returns the runs that the keeper knows, and the outcomes of those that have ended.
func (l *keeperLink) renew(ctx context.Context) (runs []uint64, ended []*api.RunEnded, err error) {
	conn, err := l.keeper.dial(ctx)
	if err != nil {
		return nil, nil, err
	}
	// The old connection is held until the new one stands, as a keeper with none and no job exits.
	if old := l.conn; old != nil {
		defer old.Close()
	}
	l.conn, l.reports = conn, wire.NewReader(conn)
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	inventory, report := new(api.Inventory), new(api.Report)
	if err := errors.Join(
		wire.Write(conn, &api.KeeperHello{Protocol: keeper.Protocol, Host: l.host}),
		l.reports.Read(inventory),
		l.reports.Read(report),
	); err != nil {
		return nil, nil, fmt.Errorf("greeting the keeper: %w", err)
	}
	if inventory.Protocol != keeper.Protocol {
		return nil, nil, fmt.Errorf("the keeper speaks protocol %d, and this agent %d", inventory.Protocol, keeper.Protocol)
	}
	l.incarnation = inventory.Incarnation
	return inventory.Runs, report.Ended, nil
}

func (l *keeperLink) close() {
	if l.conn != nil {
		_ = l.conn.Close()
	}
}
