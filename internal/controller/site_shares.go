package controller

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"sync"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
)

// consumers has one for each user, queue and user group that jobs have. Only jobs tell a user's Unix groups.
func consumers(view *cluster.State) (all []config.Consumer) {
	type key struct{ user, queue, group string }
	seen := make(map[key]bool)
	for job := range view.Jobs() {
		if k := (key{job.User, job.Queue, job.UserGroup}); !seen[k] {
			all, seen[k] = append(all, cluster.ConsumerOf(job.Job)), true
		}
	}
	return all
}

// shareReport describes fair-share accounts as of one time.
type shareReport struct {
	view      *cluster.State
	now       cluster.Time
	consumers func() []config.Consumer
}

func newShareReport(view *cluster.State) *shareReport {
	return &shareReport{view, now(), sync.OnceValue(func() []config.Consumer { return consumers(view) })}
}

func partitionRecords(view *cluster.State, names []string) ([]*api.SharesRecord, error) {
	partitions := slices.DeleteFunc(slices.Clone(view.Config.ShareTrees), func(tree *config.ShareTree) bool { return !tree.Partition })
	partitions, err := pickNamed(partitions, names, func(tree *config.ShareTree) string { return tree.Name }, "No such host partition")
	var records []*api.SharesRecord
	report := newShareReport(view)
	for _, tree := range partitions {
		records = append(records, report.of(tree))
	}
	return records, err
}

func (r *shareReport) of(tree *config.ShareTree) *api.SharesRecord {
	usual := factorSettings(&r.view.Config.ShareFactors)
	return &api.SharesRecord{
		Name: tree.Name, UserShares: tree.Text, Queues: queueNames(tree.Queues), Hosts: tree.HostWords,
		QueuesFirst: len(tree.Queues) > 1 && tree.UsersFirst == nil, Accounts: r.under(tree, "", r.unlisted(tree)),
		Factors: settingRecords(slices.DeleteFunc(factorSettings(&tree.Factors), func(p config.Pair) bool { return slices.Contains(usual, p) })),
	}
}

func factorSettings(f *config.ShareFactors) []config.Pair {
	number := func(name string, value float64) config.Pair {
		return config.Pair{Name: name, Value: strconv.FormatFloat(value, 'f', -1, 64)}
	}
	letter := map[bool]string{true: "Y", false: "N"}
	return []config.Pair{
		number("CPU_TIME_FACTOR", f.CPUTime), number("RUN_TIME_FACTOR", f.RunTime), number("RUN_JOB_FACTOR", f.RunJob),
		number("COMMITTED_RUN_TIME_FACTOR", f.CommittedRunTime), number("HIST_HOURS", f.History.Hours()),
		{Name: "ENABLE_HIST_RUN_TIME", Value: letter[f.KeepRunTime]}, {Name: "RUN_TIME_DECAY", Value: letter[f.DecayRunTime]},
	}
}

// sharesByParent has the shares of accounts by their parent's path and then their own.
type sharesByParent map[string]map[string]int

func (s sharesByParent) add(accounts []config.ShareAccount) {
	for _, account := range accounts {
		parent := account.Path[:len(account.Path)-len(path.Base(account.Path))-1]
		if s[parent] == nil {
			s[parent] = make(map[string]int)
		}
		s[parent][account.Path] = account.Shares
	}
}

// unlisted finds the accounts that came into being with a job, and that the files need not name.
func (r *shareReport) unlisted(tree *config.ShareTree) sharesByParent {
	found := make(sharesByParent)
	for _, used := range r.view.SharePaths(tree) {
		who := config.Consumer{Person: config.Person{Name: path.Base(used)}, UserGroup: path.Base(path.Dir(used))}
		if accounts := tree.AccountsOf(who); len(accounts) > 0 && accounts[len(accounts)-1].Path == used {
			found.add(accounts)
		}
	}
	for _, who := range r.consumers() {
		if queue, exists := r.view.Config.Queue(who.Queue); exists && (queue.Shares == tree || queue.Shares == nil && tree.Partition) {
			found.add(tree.AccountsOf(who))
		}
	}
	return found
}

func (r *shareReport) under(tree *config.ShareTree, parent string, known sharesByParent) (records []*api.AccountRecord) {
	const hour = float64(time.Hour / time.Second)
	known.add(tree.AccountsUnder(parent))
	for _, account := range slices.Sorted(maps.Keys(known[parent])) {
		shares, use := known[parent][account], r.view.ShareUse(cluster.ShareKeyOf(tree, account), &tree.Factors, r.now)
		records = append(records, &api.AccountRecord{
			Name: path.Base(account), Shares: uint32(shares), Priority: use.Priority(shares, &tree.Factors),
			StartedSlots: uint64(use.Slots), ReservedSlots: uint64(use.ReservedSlots),
			CpuSeconds: use.CPUTime * hour, RunSeconds: (use.RunTime + use.PastRunTime) * hour, Members: r.under(tree, account, known),
		})
	}
	slices.SortStableFunc(records, func(a, b *api.AccountRecord) int { return cmp.Compare(b.Priority, a.Priority) })
	return records
}
