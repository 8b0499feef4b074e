package keeper

import (
	"fmt"
	"log/slog"
	"net"

	"basalt/api"
)

var (
	shutdownKill = &api.RunControl{Action: api.RunControl_KILL, Reason: api.TermReason_TERM_FORCE_ADMIN}
	unwantedKill = &api.RunControl{Action: api.RunControl_KILL, Reason: api.TermReason_TERM_ZOMBIE}
)

// obey carries out one batch of orders, unless c has been replaced.
func (k *keeper) obey(c *connection, orders *api.Orders) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closing || k.agents[c.host] != c {
		return net.ErrClosed
	}
	admitted := k.admitRuns(c.host, orders.Launches)
	for _, control := range orders.Controls {
		if r := k.live[runKey{c.host, runID(control.Run)}]; r != nil {
			r.inbox.put(control)
		}
	}
	for _, id := range orders.Forget {
		k.forget(runKey{c.host, runID(id)})
	}
	journalErr := k.flush()
	// Runs start last, so that they find the batch's controls waiting.
	for _, r := range admitted {
		k.runs.Go(func() {
			if journalErr != nil {
				k.finish(r, r.unstarted(fmt.Errorf("cannot record the launch: %w", journalErr)))
			} else {
				r.live()
			}
		})
	}
	return nil
}

// admitRuns records the launches that are not repeats.
func (k *keeper) admitRuns(host hostName, launches []*api.Launch) []*run {
	var admitted []*run
	for _, launch := range launches {
		record := &api.JournalRecord{Host: string(host), Run: launch.Run.GetId(), StartTime: launch.Run.GetStartTime()}
		if k.ledger.hasSeen(record) {
			continue
		}
		k.ledger.put(record)
		r := newRun(k, keyOf(record), launch)
		k.live[r.key] = r
		admitted = append(admitted, r)
	}
	return admitted
}

// forget keeps the record of a run with post-exec commands until their end has been reported too.
func (k *keeper) forget(key runKey) {
	if r := k.live[key]; r != nil {
		r.unwanted = true
		r.inbox.put(unwantedKill)
	} else if !postExecRuns(k.ledger.find(key).GetEnded()) {
		k.ledger.forget(key)
	}
}

func (k *keeper) flush() error {
	err := k.ledger.flush()
	if err != nil {
		slog.Error("cannot write the journal", "error", err)
	}
	return err
}

// started records a run's shell, for the next keeper to find should this one die.
func (k *keeper) started(key runKey, shell *api.JournalShell) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.ledger.start(key, shell)
	_ = k.flush()
}

func (k *keeper) progressed(key runKey, progress *api.RunProgress) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if c := k.agents[key.host]; c != nil {
		c.reportProgress(progress)
	}
}

// finish records and reports a run's end. If the journal fails, the outcome is still better told than withheld.
func (k *keeper) finish(r *run, ended *api.RunEnded) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.live, r.key)
	r.console.end()
	k.record(r, ended)
}

// record needs the lock.
func (k *keeper) record(r *run, ended *api.RunEnded) {
	if r.unwanted {
		k.ledger.forget(r.key)
	} else {
		k.ledger.end(r.key, ended)
	}
	_ = k.flush()
	if c := k.agents[r.key.host]; c != nil && !r.unwanted {
		c.reportEnd(ended)
	}
	k.noteQuiet()
}

func (k *keeper) noteQuiet() {
	if len(k.connections) == 0 {
		wake(k.quiet)
	}
}

// finishPostExec records and reports a run's end for the second time.
func (k *keeper) finishPostExec(r *run, ended *api.RunEnded) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.record(r, ended)
}

// holdOpen keeps the keeper from exiting for want of work.
func (k *keeper) holdOpen() (release func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.windingUp++
	return func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.windingUp--
		k.noteQuiet()
	}
}
