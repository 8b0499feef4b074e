package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"basalt/api"
	"basalt/internal/wire"
)

const (
	loadInterval = 5 * time.Second
	// elimRest is the least time between two reports that an elim causes.
	elimRest = 100 * time.Millisecond
	// helloPatience bounds the wait for a controller that has taken the connection and then frozen.
	helloPatience = 30 * time.Second
)

// session ties one connection to the keeper to one stream to the leader. When either breaks, both are made anew, and
// the controller works out from the keeper's inventory what was missed.
type session struct {
	*Agent
	keeper *keeperLink
	orders *wire.Reader
	outbox *wire.Outbox[*api.FromAgent]
	relay  orderRelay

	mu      sync.Mutex
	measure Meter
	running map[uint64]*api.RunProgress
}

// holdSession reports whether a leader accepted the session, and why it ended.
func (a *Agent) holdSession(ctx context.Context, link *keeperLink) (accepted bool, err error) {
	uplink, err := a.Connect(ctx)
	if err != nil {
		return false, err
	}
	defer uplink.Close()
	stream, err := uplink.Open()
	if err != nil {
		return false, err
	}
	defer stream.Close()
	s := &session{
		Agent: a, keeper: link, orders: wire.NewReader(stream), outbox: wire.NewOutbox[*api.FromAgent](),
		running: make(map[uint64]*api.RunProgress),
	}
	first, err := s.greet(ctx, stream)
	if err != nil {
		return false, err
	}
	s.relay = orderRelay{Agent: a, keeper: link.conn, held: make(map[uint64]*api.Orders)}
	a.leader.Store(&uplink)
	defer a.leader.Store(nil)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.relayOrders(ctx, first) })
	group.Go(s.relayReports)
	group.Go(func() error { return s.outbox.Send(stream, ctx.Done()) })
	group.Go(func() error {
		s.reportLoad(ctx)
		return errors.Join(stream.SetDeadline(time.Now()), link.conn.SetDeadline(time.Now()))
	})
	return true, group.Wait()
}

func (s *session) greet(ctx context.Context, stream net.Conn) (first *api.ToAgent, err error) {
	hello := &api.Hello{Address: s.Streams.Addr().String()}
	if hello.Runs, hello.Ended, err = s.keeper.renew(ctx); err != nil {
		return nil, err
	}
	hello.Facts = s.describe(0)
	hello.Load = s.load()
	ctx, cancel := context.WithTimeout(ctx, helloPatience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = stream.SetDeadline(time.Now()) })()
	first = new(api.ToAgent)
	if err := errors.Join(wire.Write(stream, &api.Opening{Hello: hello}), s.orders.Read(first)); err != nil {
		return nil, errors.New("the controller does not lead")
	}
	if first.Term < s.term {
		return nil, fmt.Errorf("the controller leads term %d, but term %d has begun", first.Term, s.term)
	}
	s.term = first.Term
	return first, nil
}

func (s *session) describe(reconfiguration uint64) *api.HostFacts {
	facts := s.Describe(reconfiguration)
	facts.LocalResources += s.staticResources
	facts.Incarnation = s.keeper.incarnation
	s.mu.Lock()
	defer s.mu.Unlock()
	s.measure = s.NewMeter(facts)
	return facts
}

func (s *session) relayOrders(ctx context.Context, message *api.ToAgent) error {
	for {
		if err := s.relay.pass(ctx, message.Orders); err != nil {
			return err
		}
		s.elims.Assign(message.ElimDuty, message.Reconfiguration != 0)
		if message.Reconfiguration != 0 {
			s.staticResources = s.elims.StaticResources(ctx)
			s.outbox.Put(&api.FromAgent{Facts: s.describe(message.Reconfiguration), Load: s.load()})
		}
		message = new(api.ToAgent)
		if err := s.orders.Read(message); err != nil {
			return err
		}
	}
}

func (s *session) relayReports() error {
	for {
		message := &api.FromAgent{Report: new(api.Report)}
		if err := s.keeper.reports.Read(message.Report); err != nil {
			return fmt.Errorf("the keeper has gone: %w", err)
		}
		if s.follow(message.Report) {
			message.Load = s.load()
		}
		s.outbox.Put(message)
	}
}

// follow reports whether a run has ended that the last load may have counted, so that what it used is offered to
// other jobs now.
func (s *session) follow(report *api.Report) (freed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, progress := range report.Progress {
		s.running[progress.Run] = progress
	}
	for _, ended := range report.Ended {
		freed = freed || s.running[ended.Run] != nil
		delete(s.running, ended.Run)
	}
	return freed
}

func (s *session) load() *api.Load {
	s.mu.Lock()
	defer s.mu.Unlock()
	load := s.measure(slices.Collect(maps.Values(s.running)))
	load.External = s.elims.Values()
	return load
}

func (s *session) reportLoad(ctx context.Context) {
	ticks := time.NewTicker(loadInterval)
	defer ticks.Stop()
	changed, rested := s.elims.Changed(), (<-chan time.Time)(nil)
	for {
		select {
		case <-ticks.C:
			s.outbox.Put(&api.FromAgent{Load: s.load()})
		case <-changed:
			s.outbox.Put(&api.FromAgent{Load: s.load()})
			changed, rested = nil, time.After(elimRest)
		case <-rested:
			changed = s.elims.Changed()
		case <-ctx.Done():
			return
		}
	}
}
