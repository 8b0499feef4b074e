package cluster

import (
	"iter"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

// RunID names one attempt to run one element.
type RunID uint64

// ActiveRun is a run that has started and not ended, post-exec included, filed under the host that runs its command.
type ActiveRun struct {
	Host     string
	ID       RunID
	Job      lsf.JobID
	Position Position
	// Progress is the last that its host said of it, or nil.
	Progress *api.RunProgress
	// covered is the part of its reserved memory that its host's load already shows as used.
	covered Amount
}

func (a *ActiveRun) less(b *ActiveRun) bool {
	return a.Host < b.Host || a.Host == b.Host && a.ID < b.ID
}

// NextRunID is the ID that the next run takes.
func (s *State) NextRunID() RunID { return s.lastRun + 1 }

// RunCount is the number of active runs.
func (s *State) RunCount() int { return s.runs.Len() }

// Run finds one of a host's active runs.
func (s *State) Run(host string, id RunID) (*ActiveRun, bool) {
	return s.runs.Get(&ActiveRun{Host: host, ID: id})
}

// RunsOn yields a host's active runs. The state must not change meanwhile.
func (s *State) RunsOn(host string) iter.Seq[*ActiveRun] {
	return func(yield func(*ActiveRun) bool) {
		s.runs.Ascend(&ActiveRun{Host: host}, func(run *ActiveRun) bool { return run.Host == host && yield(run) })
	}
}

// followRun keeps the hosts' allocations and the active runs in step with an element.
func (s *State) followRun(job *Job, position Position, old, next Element) {
	s.allocate(old, -1)
	s.allocate(next, +1)
	if old.Active() && !next.State.Started() {
		run, _ := s.runs.Delete(&ActiveRun{Host: old.Run.Shares[0].Host, ID: RunID(old.Run.Id)})
		s.cover(run.Host, -run.covered)
	}
	if next.Active() && (!old.State.Started() || !next.State.Started()) {
		s.runs.Set(&ActiveRun{Host: next.Run.Shares[0].Host, ID: RunID(next.Run.Id), Job: job.ID(), Position: position})
	}
}

// ReportProgress notes what one of a host's runs uses.
func (s *State) ReportProgress(host string, progress *api.RunProgress) {
	old, found := s.Run(host, RunID(progress.Run))
	if !found {
		return
	}
	run := new(*old)
	run.Progress = progress
	s.runs.Set(run)
}

// coverReservations notes, as of a fresh load report, how much of its runs' reserved memory is in use. That memory
// is missing from the report's free memory, and must not count against the host a second time.
func (s *State) coverReservations(host string) {
	var changed []*ActiveRun
	for run := range s.RunsOn(host) {
		element, _ := s.ElementAt(run.Job, run.Position)
		used := AmountOf(lsf.Bytes(run.Progress.GetUsage().GetMemoryBytes()).Megabytes())
		if covered := min(used, s.ReservedMemory(element.Run.Shares[0])); covered != run.covered {
			s.cover(host, covered-run.covered)
			run = new(*run)
			run.covered = covered
			changed = append(changed, run)
		}
	}
	for _, run := range changed {
		s.runs.Set(run)
	}
}

func (s *State) cover(name string, amount Amount) {
	if host, found := s.HostNamed(name); found && amount != 0 {
		s.editHost(host, HostFilled).covered += amount
	}
}

// ReservedMemory is a share's rusage[mem].
func (s *State) ReservedMemory(share *api.Share) Amount {
	for _, reservation := range share.Reserved {
		if reservation.Resource == s.Config.Catalog.Get(resreq.Mem).Name {
			return AmountOf(reservation.Amount)
		}
	}
	return 0
}
