package controller

import (
	"context"
	"log/slog"
	"net"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/wire"
)

// session is the stream over which a host takes orders and reports.
type session struct {
	host   string
	outbox *wire.Outbox[*api.ToAgent]
	end    context.CancelFunc
	// described wait for the host's next facts. They belong to the goroutine that takes turns.
	described []chan<- bool
	elimDuty  *api.ElimDuty // the last sent
}

// launchBatchBytes keeps a message of many large jobs within a frame.
const launchBatchBytes = 1 << 20

func (s *session) send(message *api.ToAgent) {
	orders, bytes := message.Orders, 0
	for i := 0; i < len(orders.Launches); i++ {
		if bytes += orders.Launches[i].SizeVT(); bytes >= launchBatchBytes {
			s.outbox.Put(&api.ToAgent{Term: message.Term, Orders: &api.Orders{Launches: orders.Launches[:i+1]}})
			orders.Launches, i, bytes = orders.Launches[i+1:], -1, 0
		}
	}
	s.outbox.Put(message)
}

func (r *reign) serveSession(host string, hello *api.Hello, stream net.Conn, incoming *wire.Reader) {
	// Runs that the host does not know are sent again. That is safe only from a state that has every outcome which
	// the host was told to forget, and so only from a leader confirmed after the host took its inventory.
	if _, err := r.view(); err != nil || hello.Facts == nil || hello.Load == nil {
		return
	}
	ctx, end := context.WithCancel(r.ctx)
	defer end()
	s := &session{host: host, outbox: wire.NewOutbox[*api.ToAgent](), end: end}
	go func() {
		_ = s.outbox.Send(stream, ctx.Done())
		_ = stream.SetDeadline(time.Now())
	}()
	r.post(func(t *turn) { t.openSession(s, hello) })
	defer r.post(func(t *turn) { t.closeSession(s) })
	for {
		message := new(api.FromAgent)
		if incoming.Read(message) != nil || !r.post(func(t *turn) { t.hear(s, message) }) {
			return
		}
	}
}

// openSession brings the state and the host into agreement, whatever either has missed.
func (t *turn) openSession(s *session, hello *api.Hello) {
	if old := t.sessions[s.host]; old != nil {
		t.closeSession(old)
	}
	t.sessions[s.host] = s
	t.state.ReportAddress(s.host, hello.Address)
	orders := t.ordersFor(s.host)
	before := t.state.Facts(s.host)
	forgetful := before != nil && before.Incarnation != hello.Facts.Incarnation
	t.hear(s, &api.FromAgent{Facts: hello.Facts, Load: hello.Load, Report: &api.Report{Ended: hello.Ended}})
	t.reassignElims(s.host)
	known := make(map[cluster.RunID]bool, len(hello.Runs))
	for _, id := range hello.Runs {
		known[cluster.RunID(id)] = true
		if _, active := t.state.Run(s.host, cluster.RunID(id)); !active {
			orders.Forget = append(orders.Forget, id)
		}
	}
	for _, run := range slices.Collect(t.state.RunsOn(s.host)) {
		t.resume(run, known[run.ID], forgetful)
	}
}

// resume repeats the orders for one run that may not have reached its host.
func (t *turn) resume(run *cluster.ActiveRun, known, forgetful bool) {
	element, _ := t.state.ElementAt(run.Job, run.Position)
	switch {
	case element.State.Finished():
		if !known {
			t.endPostExec(run, api.PostExec_POST_ERR)
		}
		return
	case known:
	case forgetful:
		// A crash may have taken the host's record of the launch with it, so the job may well have run.
		t.endRun(run, &api.RunEnded{Cause: api.RunEnded_LOST, Outcome: &api.Outcome{
			Detail: "host " + run.Host + " restarted or lost its records, so the job's result is unknown",
		}})
		return
	case element.Doom != nil:
		t.endRun(run, &api.RunEnded{Outcome: &api.Outcome{Reason: element.Doom.Reason}})
		return
	default:
		t.launch(run.Job, run.Position)
	}
	t.steer(element)
}

func (t *turn) closeSession(s *session) {
	s.end()
	if t.sessions[s.host] == s {
		slog.Info("host disconnected", "host", s.host)
		delete(t.sessions, s.host)
		t.state.ReportLoad(s.host, nil)
		t.state.ReportAddress(s.host, "")
		t.reassignElims(s.host)
		t.committed, s.described = append(t.committed, s.described...), nil
	}
}

func (t *turn) hear(s *session, message *api.FromAgent) {
	if t.sessions[s.host] != s {
		return
	}
	if facts := message.Facts; facts != nil {
		if !facts.EqualVT(t.state.Facts(s.host)) {
			t.Record(&api.Event{Kind: &api.Event_HostDescribed{HostDescribed: &api.HostDescribed{Host: s.host, Facts: facts}}})
			t.assignElims(s.host)
		}
		t.committed, s.described = append(t.committed, s.described...), nil
	}
	for _, progress := range message.Report.GetProgress() {
		t.state.ReportProgress(s.host, progress)
	}
	for _, ended := range message.Report.GetEnded() {
		if run, active := t.state.Run(s.host, cluster.RunID(ended.Run)); active {
			t.endRun(run, ended)
		}
		// One whose post-exec is awaited stays active.
		if _, active := t.state.Run(s.host, cluster.RunID(ended.Run)); !active {
			orders := t.ordersFor(s.host)
			orders.Forget = append(orders.Forget, ended.Run)
		}
	}
	if message.Load != nil {
		t.state.ReportLoad(s.host, message.Load)
	}
}
