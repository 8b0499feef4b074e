package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

// waitingInputs is how many inputs may queue for a turn before their senders block.
const waitingInputs = 4096

var errDeposed = errors.New("another controller may lead")

// reign is one spell of leadership. Nothing of it outlives a failed commit: the next starts from the published view.
type reign struct {
	*Controller
	ctx       context.Context // ends with the reign
	term      uint64
	inputs    chan func(*turn)
	watchers  watchers
	forecasts forecasts
	// hpcAllocation is that of the last committed configuration.
	hpcAllocation atomic.Bool

	// The rest belongs to the goroutine that takes turns.
	name           uint64
	turns          uint64
	began          cluster.Time
	nextSweep      cluster.Time
	nextSwitch     cluster.Time // of #if time(); zero is never
	badSwitchUntil cluster.Time
	state          *cluster.State
	scheduler      *sched.Scheduler
	sessions       map[string]*session
}

func now() cluster.Time { return cluster.TimeOf(time.Now()) }

// lead takes turns until the controller stops leading.
func (c *Controller) lead(ctx context.Context) error {
	term := c.store.Term()
	state, err := c.store.Lead()
	if err != nil {
		return err
	}
	ctx, end := context.WithCancel(ctx)
	defer end()
	r := &reign{
		Controller: c, ctx: ctx, term: term, inputs: make(chan func(*turn), waitingInputs),
		name: rand.Uint64(), began: now(), state: state,
		sessions: make(map[string]*session),
	}
	if err := r.begin(); err != nil {
		return err
	}
	leading, err := c.Leading()
	if err != nil {
		return err
	}
	defer leading.Close()
	slog.Info("leading", "controller", c.Name, "term", term)
	c.reign.Store(r)
	defer c.reign.Store(nil)
	return r.takeTurns()
}

// begin gives a new cluster its configuration, and forgets what agents told an earlier reign.
func (r *reign) begin() error {
	t := r.newTurn()
	if r.state.Config == nil {
		files, err := r.readConfig()
		if err != nil {
			return fatalError{err}
		}
		if _, report := config.Check(files, t.localTime()); len(report.Errors) > 0 {
			return fatalError{fmt.Errorf("the configuration does not load: %s", report.Errors[0])}
		}
		t.Record(cluster.Configured(files, t.localTime()))
	}
	t.switchByTime()
	for _, host := range r.state.Config.Hosts {
		r.state.ReportLoad(host.Name, nil)
		r.state.ReportAddress(host.Name, "")
	}
	r.state.TakeChanges()
	r.scheduler = sched.New(r.state, t.now)
	// Commands that have waited out an outage come back before the jobs that they ask about are forgotten.
	r.nextSweep = t.now.Add(min(r.state.Config.Params.CleanPeriod, time.Minute))
	return t.commit()
}

func (r *reign) takeTurns() error {
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for {
		var first func(*turn)
		select {
		case first = <-r.inputs:
		case <-alarm.C:
		case <-r.ctx.Done():
			return r.ctx.Err()
		case <-r.store.LeadershipChanges():
			if !r.store.Leads() || r.store.Term() != r.term {
				return errDeposed
			}
		}
		t := r.newTurn()
		t.switchByTime()
		for input := first; input != nil; input = r.nextInput(t) {
			input(t)
		}
		more := r.scheduler.Run(dispatcher{t}, t.now)
		t.sweep()
		if err := t.commit(); err != nil {
			return err
		}
		alarm.Reset(r.idleTime(more))
	}
}

// nextInput leaves half of a turn to the scheduler, so that a flood of submissions does not stop jobs from starting.
func (r *reign) nextInput(t *turn) func(*turn) {
	if t.inputs++; t.inputs >= waitingInputs || t.bytes >= maxTurnBytes/2 {
		return nil
	}
	select {
	case input := <-r.inputs:
		return input
	default:
		return nil
	}
}

// idleTime is how long nothing is due, unless an input comes.
func (r *reign) idleTime(workLeft bool) time.Duration {
	if workLeft {
		return 0
	}
	due := min(r.nextSweep, cmp.Or(r.nextSwitch, r.nextSweep))
	if alarm := r.scheduler.NextAlarm(); alarm != 0 {
		due = min(due, alarm)
	}
	return time.Duration(due-now()) * time.Millisecond
}

// post hands an input to a later turn. It reports false if the reign has ended.
func (r *reign) post(input func(*turn)) bool {
	select {
	case r.inputs <- input:
		return true
	case <-r.ctx.Done():
		return false
	}
}

// do runs an input in a turn and waits until that turn is durable, and known to be a leader's. After an error,
// whether it took effect is unknown.
func (r *reign) do(input func(*turn)) error {
	committed := make(chan bool, 1)
	r.post(func(t *turn) {
		input(t)
		t.committed = append(t.committed, committed)
	})
	select {
	case stored := <-committed:
		if stored {
			return nil
		}
		// The turn stored nothing, so it has not shown that this controller still leads.
		_, err := r.view()
		return err
	case <-r.ctx.Done():
		return errDeposed
	}
}

// view returns a state that has everything acknowledged before the call.
func (r *reign) view() (*cluster.State, error) {
	view, err := r.store.View()
	if err != nil || r.store.Term() != r.term {
		return nil, errDeposed
	}
	return view, nil
}
