package sched

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// demand is what a job asks of hosts under the present configuration, apart from its memory figures. Jobs with
// equal demands form a class.
type demand struct {
	queue      *config.Queue
	plan       *resreq.Plan
	hostWords  []string
	asked      *config.HostChoice // -m; nil without it
	avoided    []string
	minTasks   int
	maxTasks   int
	exclusive  bool
	nodes      int              // -nnodes
	hostTasks  []*api.HostTasks // -hostfile
	group      string           // the nearest job group with a limit
	static     []*resreq.Term
	dynamic    []*resreq.Term // but for memory floors
	usage      []resreq.Usage // but for memory
	memoryPer  resreq.Per
	localScope string // what else gives the terms' text its meaning
}

// memoryNeed is a job's own memory figures.
type memoryNeed struct {
	floor   cluster.Amount // select[mem>floor]
	reserve cluster.Amount // rusage[mem=reserve]
}

// rank orders the jobs of a class, so that if one does not fit for its memory, none of higher rank does.
func (m memoryNeed) rank() cluster.Amount { return max(m.floor, m.reserve) }

// compile reads a job's request against the configuration.
func compile(state *cluster.State, job *api.Job, avoided []string) (*demand, memoryNeed, error) {
	c := state.Config
	queue, found := c.Queue(job.Queue)
	if !found {
		return nil, memoryNeed{}, NoSuchQueue(job.Queue)
	}
	requirement, err := requirementOf(c, job)
	if err != nil {
		return nil, memoryNeed{}, err
	}
	plan, err := resreq.Combine(requirement, queue.Requirement, settingFor(c, job))
	if err != nil {
		return nil, memoryNeed{}, err
	}
	d := &demand{
		queue: queue, plan: plan, hostWords: job.Spec.Hosts, avoided: avoided,
		minTasks: int(job.MinTasks), maxTasks: int(job.MaxTasks), exclusive: job.Spec.Exclusive || job.Spec.Nodes > 0,
		nodes: int(job.Spec.Nodes), hostTasks: job.Spec.HostTasks, group: state.LimitedGroup(job.JobGroup),
		localScope: job.FromType + " " + job.FromModel + " " + strconv.FormatInt(job.SizeUnitBytes, 10),
	}
	if d.nodes > 0 {
		plan.Span = resreq.Span{Stripe: true, MaxHosts: d.nodes}
	}
	for _, listed := range d.hostTasks {
		d.hostWords = append(slices.Clip(d.hostWords), listed.Host)
	}
	if len(d.hostWords) > 0 {
		asked, err := c.ChooseHosts(d.hostWords)
		if err != nil {
			return nil, memoryNeed{}, err
		}
		d.asked = &asked
	}
	return d, d.sortPlan(), nil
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
	if c.Params.TmpFollowsUnit {
		setting.TmpUnit = setting.MemoryUnit
	}
	return setting
}

// sortPlan parts the plan into what is static, what is dynamic and what is memory.
func (d *demand) sortPlan() (need memoryNeed) {
	for _, usage := range d.plan.Usage {
		if usage.Resource.ID == resreq.Mem {
			need.reserve, d.memoryPer = cluster.AmountOf(usage.Amount), usage.Per
		} else {
			d.usage = append(d.usage, usage)
		}
	}
	for i := range d.plan.Terms {
		switch term := &d.plan.Terms[i]; {
		// When the reservation depends on the tasks that a host gets and the floor does not, no one number ranks both.
		case term.MemoryFloor > 0 && d.memoryIsPerHost():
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

// selects reports whether the selection mentions a resource.
func (d *demand) selects(resource *resreq.Resource) bool {
	return slices.ContainsFunc(d.plan.Terms, func(term resreq.Term) bool {
		return slices.Contains(term.Resources, resource)
	})
}

// hostSetKey is equal for demands that the same hosts meet, as far as static facts go.
func (d *demand) hostSetKey() string {
	parts := []string{d.queue.Name, d.localScope, strings.Join(d.hostWords, " "), strings.Join(d.avoided, " ")}
	for _, term := range d.static {
		parts = append(parts, term.Text)
	}
	// Naming an exclusive resource opens its hosts, even in a dynamic term.
	for _, term := range d.dynamic {
		for _, resource := range term.Resources {
			parts = append(parts, "$"+resource.Name)
		}
	}
	return strings.Join(parts, "\x00")
}

// classKey is equal for jobs that differ, to the scheduler, only in the rank of their memory.
func (d *demand) classKey() string {
	key := fmt.Appendf(nil, "%s\x00%d %d %t %d %v", d.hostSetKey(), d.minTasks, d.maxTasks, d.exclusive, d.memoryPer, d.plan.Span)
	if d.nodes > 0 || d.group != "" {
		key = fmt.Appendf(key, "\x00nodes %d group %s", d.nodes, d.group)
	}
	for _, listed := range d.hostTasks {
		key = fmt.Appendf(key, "\x00tasks %d", listed.Tasks)
	}
	for _, term := range d.dynamic {
		key = fmt.Appendf(key, "\x00select %s", term.Text)
	}
	for _, usage := range d.usage {
		key = fmt.Appendf(key, "\x00rusage %d %g %d", usage.Resource.ID, usage.Amount, usage.Per)
	}
	for _, order := range d.plan.Order {
		key = fmt.Appendf(key, "\x00order %d %t", order.Resource.ID, order.LargestFirst)
	}
	for _, resource := range d.plan.Same {
		key = fmt.Appendf(key, "\x00same %d", resource.ID)
	}
	return string(key)
}
