package sim

import (
	"cmp"
	"math"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// Workload says what a run would do if nothing stopped it. It is asked once for each run.
type Workload func(element cluster.Element) Effort

// Effort is the work of one run.
type Effort struct {
	Wall time.Duration // not counting time spent suspended
	CPUs float64       // that it keeps busy
}

// Forever is the Wall of a run that only a limit or a kill ends.
const Forever time.Duration = math.MaxInt64

// run is a host's part in a started element.
type run struct {
	Effort
	id       cluster.RunID
	job      lsf.JobID
	position cluster.Position
	due      cluster.Time
	reason   api.TermReason // of its end, unless it ends by itself
}

func (a *run) before(b *run) bool { return a.due < b.due || a.due == b.due && a.id < b.id }

// follow works out anew when a started element ends.
func (c *Cluster) follow(job lsf.JobID, position cluster.Position, element cluster.Element) {
	id := cluster.RunID(element.Run.Id)
	r, known := c.runs[id]
	if known {
		c.ends.Delete(r)
	} else {
		r = &run{Effort: c.workload(element), id: id, job: job, position: position}
		c.runs[id] = r
	}
	r.due, r.reason = cluster.Never, api.TermReason_TERM_UNKNOWN
	endBy := func(t cluster.Time, reason api.TermReason) {
		if t = max(t, c.Now); t < r.due {
			r.due, r.reason = t, reason
		}
	}
	if element.Doom != nil {
		endBy(c.Now, element.Doom.Reason)
	}
	if element.State == api.JobState_RUN && r.Wall != Forever {
		endBy(c.Now.Add(r.Wall-Progress(element, c.Now)), api.TermReason_TERM_UNKNOWN)
	}
	_, limit := element.Ends()
	endBy(limit, api.TermReason_TERM_RUNLIMIT)
	if deadline := element.Terms.Spec.TermTime; deadline != 0 {
		endBy(cluster.Time(deadline), api.TermReason_TERM_DEADLINE)
	}
	if r.due != cluster.Never {
		c.ends.Set(r)
	}
}

func (c *Cluster) drop(id cluster.RunID) {
	if r, known := c.runs[id]; known {
		c.ends.Delete(r)
		delete(c.runs, id)
	}
}

func (c *Cluster) end(r *run) {
	element, _ := c.State.ElementAt(r.job, r.position)
	usage := &api.Usage{CpuMillis: int64(r.CPUs * float64(Progress(element, c.Now).Milliseconds()))}
	outcome := &api.Outcome{FinishTime: int64(c.Now), Reason: r.reason, Detail: element.Doom.GetDetail(), Usage: usage}
	state := cmp.Or(element.Doom.GetThen(), api.JobState_EXIT)
	if element.Doom == nil && r.reason == api.TermReason_TERM_UNKNOWN {
		state, outcome.ExitCode = api.JobState_DONE, new(int32)
	}
	ended := &api.Ended{Job: uint64(r.job), Position: uint32(r.position), State: state, Outcome: outcome}
	c.Record(&api.Event{Kind: &api.Event_Ended{Ended: ended}})
}

// Progress is how long an element's run has run, without the time that it spent suspended.
func Progress(element cluster.Element, now cluster.Time) time.Duration {
	return time.Duration(now-cluster.Time(element.Run.StartTime))*time.Millisecond - element.Suspended(now)
}
