package cluster

import (
	"hash/crc32"
	"iter"

	"github.com/tidwall/btree"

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
	reported Time
	// covered is the part of its reserved memory that its host's load already shows as used.
	covered Amount
}

// runTable files active runs by host, and then by ID.
type runTable struct{ tree *btree.BTreeG[filedRun] }

// filedRun has its key in place, and a number for its host's name, which keeps a search from reading any run.
type filedRun struct {
	host uint32
	id   RunID
	*ActiveRun
}

func newRunTable() runTable {
	return runTable{newTree(func(a, b filedRun) bool { return a.host < b.host || a.host == b.host && a.id < b.id })}
}

func fileAt(host string, id RunID) filedRun {
	return filedRun{host: crc32.ChecksumIEEE([]byte(host)), id: id}
}

func (t runTable) set(run *ActiveRun) {
	filed := fileAt(run.Host, run.ID)
	filed.ActiveRun = run
	t.tree.Set(filed)
}

func (t runTable) all(yield func(*ActiveRun) bool) {
	t.tree.Scan(func(run filedRun) bool { return yield(run.ActiveRun) })
}

// NextRunID is the ID that the next run takes.
func (s *State) NextRunID() RunID { return s.lastRun + 1 }

// RunCount is the number of active runs.
func (s *State) RunCount() int { return s.runs.tree.Len() }

// Run finds one of a host's active runs.
func (s *State) Run(host string, id RunID) (*ActiveRun, bool) {
	if run, found := s.runs.tree.Get(fileAt(host, id)); found && run.Host == host {
		return run.ActiveRun, true
	}
	return nil, false
}

// RunsOn yields a host's active runs. The state must not change meanwhile.
func (s *State) RunsOn(host string) iter.Seq[*ActiveRun] {
	return func(yield func(*ActiveRun) bool) {
		first := fileAt(host, 0)
		s.runs.tree.Ascend(first, func(run filedRun) bool { return run.host == first.host && (run.Host != host || yield(run.ActiveRun)) })
	}
}

// followRun keeps the hosts' allocations and the active runs in step with an element.
func (s *State) followRun(job *Job, position Position, old, next Element) {
	s.allocate(job.ID(), position, old, -1)
	s.allocate(job.ID(), position, next, +1)
	if old.State.Started() && next.State.Started() && old.Terms != next.Terms {
		run, _ := s.Run(old.Run.Shares[0].Host, RunID(old.Run.Id))
		s.chargeProgress(run, old, -1)
		s.chargeProgress(run, next, +1)
	}
	if old.Active() && !next.State.Started() {
		run, _ := s.runs.tree.Delete(fileAt(old.Run.Shares[0].Host, RunID(old.Run.Id)))
		s.cover(run.Host, -run.covered)
		s.chargeProgress(run.ActiveRun, old, -1)
	}
	if next.Active() && (!old.State.Started() || !next.State.Started()) {
		s.runs.set(&ActiveRun{Host: next.Run.Shares[0].Host, ID: RunID(next.Run.Id), Job: job.ID(), Position: position})
	}
}

// ReportProgress notes what one of a host's runs uses.
func (s *State) ReportProgress(host string, progress *api.RunProgress) {
	old, found := s.Run(host, RunID(progress.Run))
	if !found {
		return
	}
	run := new(*old)
	run.Progress, run.reported = progress, s.now
	s.runs.set(run)
	if len(s.Config.ShareTrees) > 0 {
		element, _ := s.ElementAt(run.Job, run.Position)
		s.chargeProgress(old, element, -1)
		s.chargeProgress(run, element, +1)
	}
}

// coverReservations notes, as of a fresh load report, how much of its runs' reserved memory is in use. That memory
// is missing from the report's free memory, and must not count against the host a second time.
func (s *State) coverReservations(host *Host) {
	var changed []*ActiveRun
	host.Unreserved = 0
	for run := range s.RunsOn(host.Name) {
		element, _ := s.ElementAt(run.Job, run.Position)
		used := AmountOf(lsf.Bytes(run.Progress.GetUsage().GetMemoryBytes()).Megabytes())
		covered := min(used, s.heldMemory(element.Run))
		if host.Unreserved += used - covered; covered != run.covered {
			host.covered += covered - run.covered
			run = new(*run)
			run.covered = covered
			changed = append(changed, run)
		}
	}
	for _, run := range changed {
		s.runs.set(run)
	}
}

// heldMemory is what a run now reserves on its first host.
func (s *State) heldMemory(run *api.Run) Amount {
	first := Claim{Share: run.Shares[0], age: max(0, s.now-Time(run.StartTime))}
	return first.held(s.Config.Catalog.Get(resreq.Mem))
}

func (s *State) cover(name string, amount Amount) {
	if amount == 0 {
		return
	}
	if host, found := s.HostNamed(name); found {
		s.changeHost(host, HostFilled, func(host *Host) { host.covered += amount })
	}
}

// ReservedMemory is a share's rusage[mem].
func (s *State) ReservedMemory(share *api.Share) Amount {
	return ReservedIn(share.Reserved, s.Config.Catalog.Get(resreq.Mem))
}
