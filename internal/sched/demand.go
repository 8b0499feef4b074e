package sched

import (
	"cmp"
	"slices"
	"strconv"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// demand is what a job asks of hosts under the present configuration, apart from its memory figures and how long
// it runs. Jobs with equal demands form a shape.
type demand struct {
	queue     *config.Queue
	plan      *resreq.Plan
	terms     []option // of a compound string that has several
	hostWords []string
	asked     *config.HostChoice // -m; nil without it
	avoided   []string
	minTasks  int
	maxTasks  int
	exclusive bool
	nodes     int              // -nnodes
	hostTasks []*api.HostTasks // -hostfile
	class     *config.ServiceClass
	rights
	// barred is the host partitions in which it has no share. A job keeps to one partition, or to the hosts of none,
	// and once the demand is partitioned that is chosen.
	mustChoosePartition bool
	barred              []*config.ShareTree
	partitioned         bool
	partition           *config.ShareTree
	needsMemory         bool
	// unbounded says that it has no expected end. Otherwise cpuFactor is that of its run time, and the other two bound
	// the speeds of hosts.
	unbounded                   bool
	cpuFactor, slowest, fastest float64
	static                      []*resreq.Term
	dynamic                     []*resreq.Term // but for memory floors
	usage                       []resreq.Usage // but for memory
	memoryPer                   resreq.Per
	memoryTaper                 *resreq.Taper
	localScope                  string // what else gives the terms' text its meaning
}

// need is a job's own figures.
type need struct {
	floor   cluster.Amount // select[mem>floor]
	reserve cluster.Amount // rusage[mem=reserve]
	runs    cluster.RunTime
}

// rank orders the jobs of a shape, so that if one does not fit for its memory, none of higher rank does.
func (n need) rank() cluster.Amount { return max(n.floor, n.reserve) }

func (n need) point() point { return point{n.rank(), n.runs.Seconds} }

func (d *demand) needAt(p point) need {
	return need{reserve: p.memory, runs: cluster.RunTime{Seconds: p.time, CPUFactor: d.cpuFactor}}
}

// shortest is the least that a job with this demand can need.
func (d *demand) shortest() need {
	if d.unbounded {
		return need{}
	}
	return d.needAt(point{time: 1})
}

// option is one way to run a job. Most have one, and "||" gives more.
type option struct {
	*demand
	need need
}

// due is when the option may first be used.
func (o option) due(terms *api.Job) cluster.Time {
	if o.plan.Delay == 0 {
		return 0
	}
	return cluster.Time(terms.SubmitTime).Add(o.plan.Delay)
}

// compile reads a job's request against the configuration, and returns its options in the order to try them.
func compile(state *cluster.State, job *api.Job, avoided []string) ([]option, error) {
	c := state.Config
	queue, found := c.Queue(job.Queue)
	if !found {
		return nil, NoSuchQueue(job.Queue)
	}
	plan, err := combined(c, job, queue)
	if err != nil {
		return nil, err
	}
	common, err := demandOf(state, job, queue)
	if err != nil {
		return nil, err
	}
	common.avoided = avoided
	var options []option
	for counts := countsTasks(plan); plan != nil; plan = plan.Next {
		d := new(common)
		if d.plan = plan; d.nodes > 0 {
			plan.Span = resreq.Span{Stripe: true, MaxHosts: d.nodes}
		}
		if counts {
			if err := d.count(c, job); err != nil {
				return nil, err
			}
			d.split(countsMemory(c))
		}
		need := d.sortPlan(countsMemory(c))
		need.runs, d.needsMemory = cluster.Expected(job), need.rank() > 0
		options = append(options, option{d, need})
	}
	return options, nil
}

// demandOf is all of a demand that does not come from the resource requirement.
func demandOf(state *cluster.State, job *api.Job, queue *config.Queue) (demand, error) {
	c, runs := state.Config, cluster.Expected(job)
	class, _ := c.ServiceClass(job.ServiceClass)
	d := demand{
		queue: queue, hostWords: job.Spec.Hosts, minTasks: int(job.MinTasks), maxTasks: int(job.MaxTasks),
		exclusive: cluster.Exclusive(job), nodes: int(job.Spec.Nodes), hostTasks: job.Spec.HostTasks,
		class: class, rights: rightsOf(state, job),
		unbounded: runs.Seconds == 0, cpuFactor: runs.CPUFactor, slowest: 1, fastest: 1,
		localScope: job.FromType + " " + job.FromModel + " " + strconv.FormatInt(job.SizeUnitBytes, 10),
	}
	for _, model := range c.Models {
		d.slowest, d.fastest = min(d.slowest, model.CPUFactor), max(d.fastest, model.CPUFactor)
	}
	for _, tree := range c.ShareTrees {
		d.mustChoosePartition = d.mustChoosePartition || tree.Partition && queue.Shares == nil
		if tree.Partition && queue.Shares == nil && state.Consumer(job).Accounts(tree) == nil {
			d.barred = append(d.barred, tree)
		}
	}
	for _, listed := range d.hostTasks {
		d.hostWords = append(slices.Clip(d.hostWords), listed.Host)
	}
	if len(d.hostWords) == 0 {
		return d, nil
	}
	asked, err := c.ChooseHosts(d.hostWords)
	d.asked = &asked
	return d, err
}

// countsMemory reports whether a policy goes by what jobs reserve, as against what they select.
func countsMemory(c *config.Config) bool {
	return slices.ContainsFunc(c.GuaranteePools, func(pool *config.GuaranteePool) bool { return pool.PackageMemory > 0 }) ||
		slices.ContainsFunc(c.Limits, func(limit *config.Limit) bool { return len(limit.Resources) > 0 })
}

// requirementOf is the job's own, over its application profile's.
func requirementOf(c *config.Config, job *api.Job) (*resreq.Requirement, error) {
	requirement, err := resreq.Parse(job.Spec.Requirements...)
	if err != nil {
		return nil, err
	}
	profile, err := ProfileOf(c, job)
	if err != nil {
		return nil, err
	}
	return requirement.Over(profile.Requirement), nil
}

var noProfile config.Application

// ProfileOf returns a job's application profile, which is an empty one if it has none or that has gone.
func ProfileOf(c *config.Config, job *api.Job) (*config.Application, error) {
	if job.Application == "" {
		return &noProfile, nil
	}
	switch profile, found := c.Application(job.Application); {
	case !found:
		return &noProfile, NoSuchProfile(job.Application)
	case profile.ClosedBecause != "":
		return profile, lsf.Refuse("Application profile "+profile.Name+" cannot be used", profile.ClosedBecause)
	default:
		return profile, nil
	}
}

// NoSuchProfile is the refusal of an application profile's name.
func NoSuchProfile(name string) error {
	return lsf.Refuse(name+": No such application profile", `"bapp" lists them.`)
}

// NoSuchQueue is the refusal of a queue's name.
func NoSuchQueue(name string) *lsf.Refusal { return lsf.Refuse(name + ": No such queue") }

func settingFor(c *config.Config, job *api.Job) resreq.Setting {
	setting := c.Setting()
	setting.LocalType, setting.LocalModel = job.FromType, job.FromModel
	setting.MemoryUnit, setting.MemoryGrowth = lsf.Bytes(job.SizeUnitBytes), job.MemoryGrowth
	setting.AnyType = job.Spec.Reservation != ""
	if c.Params.TmpFollowsUnit {
		setting.TmpUnit = setting.MemoryUnit
	}
	return setting
}

// sortPlan parts the plan into what is static, what is dynamic and what is memory.
func (d *demand) sortPlan(reserveCounts bool) (need need) {
	for _, usage := range d.plan.Usage {
		if usage.Resource.ID == resreq.Mem {
			need.reserve, d.memoryPer, d.memoryTaper = cluster.AmountOf(usage.Amount), usage.Per, usage.Taper
		} else {
			d.usage = append(d.usage, usage)
		}
	}
	for i := range d.plan.Terms {
		switch term := &d.plan.Terms[i]; {
		// When the reservation depends on the tasks that a host gets and the floor does not, no one number ranks both.
		case term.MemoryFloor > 0 && d.memoryIsPerHost() && (!reserveCounts || cluster.AmountOf(term.MemoryFloor) <= need.reserve):
			need.floor = max(need.floor, cluster.AmountOf(term.MemoryFloor))
		case term.Static():
			d.static = append(d.static, term)
		default:
			d.dynamic = append(d.dynamic, term)
		}
	}
	return need
}

// memoryIsPerHost reports whether the job reserves the same on a host however many tasks it has there.
func (d *demand) memoryIsPerHost() bool { return d.memoryPer == resreq.PerHost || d.maxTasks == 1 }

// smallestPart is the fewest tasks that the job can have on one of its hosts.
func (d *demand) smallestPart() int {
	switch span := d.plan.Span; {
	case len(d.hostTasks) > 0:
	case span.MaxHosts == 1:
		return d.minTasks
	case span.Tile > 0 && span.TileBy == nil && !span.TileWhole && d.minTasks == d.maxTasks:
		return cmp.Or(d.minTasks%span.Tile, span.Tile)
	}
	return 1
}

// leastMemory is the least that a job with this memory figure needs on each of its hosts.
func (d *demand) leastMemory(figure cluster.Amount) cluster.Amount {
	switch {
	case d.memoryIsPerHost():
		return figure
	case d.memoryPer == resreq.PerJob:
		return figure / cluster.Amount(d.minTasks) * cluster.Amount(d.smallestPart())
	}
	return min(figure, cluster.MaxAmount/cluster.Amount(d.smallestPart())) * cluster.Amount(d.smallestPart())
}

// selects reports whether the selection mentions a resource.
func (d *demand) selects(resource *resreq.Resource) bool {
	return slices.ContainsFunc(d.plan.Terms, func(term resreq.Term) bool {
		return slices.Contains(term.Resources, resource)
	})
}
