package cluster

import (
	"math"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/lsf/config"
)

// ShareKey names a fair-share account in a way that outlasts reconfigurations.
type ShareKey uint64

// ShareKeyOf names the account at a path in a tree.
func ShareKeyOf(tree *config.ShareTree, path string) ShareKey {
	return ShareKey(keyOf(nameOf(tree), path))
}

func nameOf(tree *config.ShareTree) string {
	if tree.Partition {
		return "partition " + tree.Name
	}
	return "queue " + tree.Name
}

// ShareUse is the terms of the fair-share formula for one account at one time. Times are in hours.
type ShareUse struct {
	Slots, ReservedSlots int
	CPUTime              float64 // decayed
	RunTime              float64 // of running jobs
	PastRunTime          float64 // of finished jobs, decayed
	CommittedTime        float64 // what running jobs have left of their expected run times
}

// Burden is the formula's denominator.
func (u ShareUse) Burden(f *config.ShareFactors) float64 {
	const least = 0.01
	return max(least, u.CPUTime*f.CPUTime+(u.RunTime+u.PastRunTime)*f.RunTime+u.CommittedTime*f.CommittedRunTime+
		float64(1+u.Slots+u.ReservedSlots)*f.RunJob)
}

// Priority is LSF's dynamic priority.
func (u ShareUse) Priority(shares int, f *config.ShareFactors) float64 {
	return float64(shares) / u.Burden(f)
}

// fading is an amount that is worth a tenth after HIST_HOURS.
type fading struct {
	amount float64
	since  Time
}

func (d fading) at(t Time, history time.Duration) float64 {
	if history == 0 || d.amount == 0 {
		return d.amount
	}
	return d.amount * math.Exp(-fadeRate(history)*hours(t-d.since))
}

func (d *fading) add(more fading, history time.Duration) {
	t := max(d.since, more.since)
	*d = fading{max(0, d.at(t, history)+more.at(t, history)), t}
}

func (d fading) negative() fading { return fading{-d.amount, d.since} }

func fadeRate(history time.Duration) float64 { return math.Ln10 / history.Hours() }

func hours(t Time) float64 { return float64(t) / float64(time.Hour.Milliseconds()) }

// spread is what an amount is worth at the end of a time over which it built up evenly.
func spread(amount float64, from, to Time, history time.Duration) fading {
	if history > 0 && to > from {
		x := fadeRate(history) * hours(to-from)
		amount *= -math.Expm1(-x) / x
	}
	return fading{amount, to}
}

type shareRecord struct {
	tree, path       string
	pastCPU, pastRun fading // these alone are durable, and have one time
	slots, reserved  int
	// Of the jobs that are running: their number, and the sum of their starts.
	running int
	starts  Time
	// youth adds up, for RUN_TIME_DECAY, what an hour used at each one's start is worth.
	youth fading
	// Of those that have an expected end: their number, and the sum of the ends.
	bounded    int
	ends       Time
	cpu        fading
	generation generation
}

// ShareUse returns an account's use at a time.
func (s *State) ShareUse(key ShareKey, f *config.ShareFactors, now Time) ShareUse {
	r, found := s.shares.Get(key)
	if !found {
		return ShareUse{}
	}
	use := ShareUse{
		Slots: r.slots, ReservedSlots: r.reserved, CPUTime: r.pastCPU.at(now, f.History) + r.cpu.at(now, f.History),
		RunTime: max(0, hours(Time(r.running)*now-r.starts)), CommittedTime: max(0, hours(r.ends-Time(r.bounded)*now)),
	}
	if f.KeepRunTime {
		use.PastRunTime = r.pastRun.at(now, f.History)
	}
	if f.DecayRunTime && f.History > 0 {
		use.RunTime = max(0, float64(r.running)-r.youth.at(now, f.History)) / fadeRate(f.History)
	}
	return use
}

// SharePaths lists, in order, the accounts of a tree that have had a job.
func (s *State) SharePaths(tree *config.ShareTree) (paths []string) {
	for _, r := range s.shares.Scan {
		if r.tree == nameOf(tree) {
			paths = append(paths, r.path)
		}
	}
	slices.Sort(paths)
	return paths
}

// AccountsOn returns the accounts that a job is charged to if this is its first host.
func (s *State) AccountsOn(consumer *Consumer, first string) []ShareAccount {
	if len(consumer.accounts) == 0 {
		return nil
	}
	if consumer.queue != nil && consumer.queue.Shares != nil {
		return consumer.accounts[consumer.queue.Shares]
	}
	if host, found := s.HostNamed(first); found {
		return consumer.accounts[host.Profile.Partition]
	}
	return nil
}

func (s *State) editShare(account ShareAccount) *shareRecord {
	key := account.Key
	record, found := s.shares.Get(key)
	if !found {
		record = &shareRecord{tree: nameOf(account.Tree), path: account.Path}
	}
	if record.generation != s.generation {
		record = new(*record)
		record.generation = s.generation
		s.shares.Set(key, record)
	}
	return record
}

func slotsOf(shares []*api.Share) (slots int) {
	for _, share := range shares {
		slots += int(share.Slots)
	}
	return slots
}

func (s *State) chargeRun(consumer *Consumer, element Element, sign int) {
	for _, account := range s.AccountsOn(consumer, element.Run.Shares[0].Host) {
		s.changes.Shares = append(s.changes.Shares, account.Key)
		r := s.editShare(account)
		if r.slots += sign * slotsOf(element.Run.Shares); element.State != api.JobState_RUN {
			continue
		}
		start := Time(element.Run.StartTime) + element.suspension
		r.running, r.starts = r.running+sign, r.starts+Time(sign)*start
		if end, _ := element.Ends(); end != Never {
			r.bounded, r.ends = r.bounded+sign, r.ends+Time(sign)*end
		}
		if factors := &account.Tree.Factors; factors.DecayRunTime {
			r.youth.add(fading{float64(sign), start}, factors.History)
		}
	}
}

// chargeProgress counts the CPU time that a run has last reported, or with a sign of -1 takes it off.
func (s *State) chargeProgress(run *ActiveRun, element Element, sign int) {
	used := hours(Time(run.Progress.GetUsage().GetCpuMillis()))
	if used == 0 || !element.State.Started() {
		return
	}
	for _, account := range s.AccountsOn(s.Consumer(element.Terms), run.Host) {
		history := account.Tree.Factors.History
		cpu := spread(used, Time(element.Run.StartTime), run.reported, history)
		if sign < 0 {
			cpu = cpu.negative()
		}
		s.editShare(account).cpu.add(cpu, history)
	}
}

// chargeEnd adds a run that has ended to the history of its accounts.
func (s *State) chargeEnd(element Element, outcome *api.Outcome, now Time) {
	start := Time(element.Run.StartTime)
	ran := max(0, hours(now-start)-element.Suspended(now).Hours())
	for _, account := range s.AccountsOn(s.Consumer(element.Terms), element.Run.Shares[0].Host) {
		r, history := s.editShare(account), account.Tree.Factors.History
		r.pastCPU.add(spread(hours(Time(outcome.GetUsage().GetCpuMillis())), start, now, history), history)
		r.pastRun.add(spread(ran, start, now, history), history)
	}
}

// pastShares yields what is durable of each account.
func (s *State) pastShares(yield func(*api.ShareUsage) bool) {
	s.shares.Scan(func(_ ShareKey, r *shareRecord) bool {
		return r.pastCPU.since == 0 ||
			yield(&api.ShareUsage{Tree: r.tree, Account: r.path, Time: int64(r.pastCPU.since), CpuHours: r.pastCPU.amount, RunHours: r.pastRun.amount})
	})
}

// restoreShare comes before any run is counted.
func (s *State) restoreShare(usage *api.ShareUsage) {
	s.shares.Set(ShareKey(keyOf(usage.Tree, usage.Account)), &shareRecord{
		tree: usage.Tree, path: usage.Account, pastCPU: fading{usage.CpuHours, Time(usage.Time)}, pastRun: fading{usage.RunHours, Time(usage.Time)},
	})
}
