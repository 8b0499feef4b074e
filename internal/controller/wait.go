package controller

import (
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
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	awaiting, err := sched.Await(view, c.Caller.User, request.Condition, request.Parents)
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
			return nil, lsf.Refuse(noMatchingJob, "It ended more than CLEAN_PERIOD ago.")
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
		return &api.Waited{ExitStatus: exitStatus(view, job)}, nil
	})
}

func exitStatus(view *cluster.State, job *cluster.Job) int32 {
	for _, element := range view.Elements(job.ID(), job.Array.All()) {
		if element.State != api.JobState_EXIT {
			continue
		}
		if code := element.Outcome.GetExitCode(); code != 0 {
			return code
		}
		return neverRanStatus
	}
	return 0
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
