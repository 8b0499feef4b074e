package controller

import (
	"cmp"
	"io"
	"sync"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/sched"
)

// neverRanStatus is what bsub -K exits with for a job that has no exit code.
const neverRanStatus = 126

// watchers wakes the commands that wait for jobs, each only for its own.
type watchers struct {
	mu    sync.Mutex
	byJob map[lsf.JobID]map[chan<- struct{}]struct{}
}

func (w *watchers) add(jobs []lsf.JobID, wake chan<- struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byJob == nil {
		w.byJob = make(map[lsf.JobID]map[chan<- struct{}]struct{})
	}
	for _, job := range jobs {
		if w.byJob[job] == nil {
			w.byJob[job] = make(map[chan<- struct{}]struct{})
		}
		w.byJob[job][wake] = struct{}{}
	}
}

func (w *watchers) remove(jobs []lsf.JobID, wake chan<- struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, job := range jobs {
		if delete(w.byJob[job], wake); len(w.byJob[job]) == 0 {
			delete(w.byJob, job)
		}
	}
}

func (w *watchers) watched(job lsf.JobID) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.byJob[job]) > 0
}

func (w *watchers) notify(jobs []lsf.JobID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, job := range jobs {
		for wake := range w.byJob[job] {
			select {
			case wake <- struct{}{}:
			default:
			}
		}
	}
}

// wait is bwait and bsub -K.
func (c *call) wait(request *api.Wait) (*api.Response, error) {
	if request.Condition == "" {
		return c.waitForEnd(lsf.JobID(request.Job))
	}
	return c.recalling(func(past sched.Past) (*api.Response, error) { return c.waitFor(request, past) })
}

func (c *call) waitFor(request *api.Wait, past sched.Past) (*api.Response, error) {
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	awaiting, err := sched.Await(view, past, c.Caller.User, request.Condition, request.Parents)
	if err == nil {
		err = c.sendPart(&api.Response{Waited: &api.Waited{Parents: awaiting.Parents}})
	}
	if err != nil {
		return nil, err
	}
	return c.watch(awaiting.Jobs(), func(view *cluster.State) (*api.Waited, error) {
		if verdict := awaiting.Verdict(view); verdict.Holds || verdict.Final {
			return &api.Waited{Impossible: !verdict.Holds}, nil
		}
		return nil, nil
	})
}

func (c *call) waitForEnd(id lsf.JobID) (*api.Response, error) {
	announced := false
	return c.watch([]lsf.JobID{id}, func(view *cluster.State) (*api.Waited, error) {
		job, found := view.Job(id)
		if !found {
			return c.pastEnd(id)
		}
		if first, _ := view.ElementAt(id, 0); first.Run != nil && !announced {
			announced = true
			if err := c.sendPart(&api.Response{Waited: &api.Waited{StartedOn: first.Run.Shares[0].Host}}); err != nil {
				return nil, err
			}
		}
		if !job.Finished() {
			return nil, nil
		}
		waited := new(api.Waited)
		for _, element := range view.Elements(id, job.Array.All()) {
			waited.ExitStatus = cmp.Or(waited.ExitStatus, exitStatus(element.State, element.Outcome))
		}
		return waited, nil
	})
}

func (c *call) pastEnd(id lsf.JobID) (*api.Waited, error) {
	elements, err := c.pastElements(id)
	if err != nil || len(elements) == 0 {
		return nil, cmp.Or[error](err, lsf.Refuse(noMatchingJob))
	}
	waited := new(api.Waited)
	for _, element := range elements {
		waited.ExitStatus = cmp.Or(waited.ExitStatus, exitStatus(element.State, element.Outcome))
	}
	return waited, nil
}

func exitStatus(state api.JobState, outcome *api.Outcome) int32 {
	if state != api.JobState_EXIT {
		return 0
	}
	return cmp.Or(outcome.GetExitCode(), neverRanStatus)
}

// watch asks ended now and after each change to the jobs, until it has an answer or the command goes away.
func (c *call) watch(jobs []lsf.JobID, ended func(*cluster.State) (*api.Waited, error)) (*api.Response, error) {
	wake, gone := make(chan struct{}, 1), make(chan struct{})
	c.watchers.add(jobs, wake)
	defer c.watchers.remove(jobs, wake)
	go func() {
		_, _ = io.Copy(io.Discard, c.stream)
		close(gone)
	}()
	for {
		view, err := c.view()
		if err != nil {
			return nil, err
		}
		if waited, err := ended(view); waited != nil || err != nil {
			return &api.Response{Waited: waited}, err
		}
		select {
		case <-wake:
		case <-gone:
			return nil, errDeposed
		}
	}
}
