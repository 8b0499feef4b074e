package sched

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

const neverRunsMessage = "No host can ever run this job"

// Requirement is the job's requirement, merged with its queue's.
func (a *Admission) Requirement() string { return a.fitter.plan.Text }

// AbleHosts counts the hosts that could ever take part in the job.
func (a *Admission) AbleHosts() int { return len(slices.Collect(a.fitter.able)) }

// CouldRunWithout reports whether a job could ever run if it avoided one more host.
func CouldRunWithout(state *cluster.State, job *cluster.Job, terms *api.Job, host string) bool {
	options, err := compile(state, terms, append(slices.Clip(job.AvoidedHosts), host))
	return err == nil && likeliest(state, options).fitsSomewhere()
}

// likeliest judges the first option that could ever run, or else the first.
func likeliest(state *cluster.State, options []option) *fitter {
	for _, o := range options {
		if f := newFitter(state, o.demand, o.need, cluster.Ever); len(options) == 1 || f.fitsSomewhere() {
			return f
		}
	}
	return newFitter(state, options[0].demand, options[0].need, cluster.Ever)
}

// able yields the hosts that can take a task.
func (f *fitter) able(yield func(*cluster.Host) bool) {
	for host := range f.values.State.Hosts() {
		if f.staticObstacle(host) != noObstacle {
			continue
		}
		if room, _ := f.room(host); room > 0 && !yield(host) {
			return
		}
	}
}

// fitsSomewhere tries ever more hosts, so that the usual job is passed after a look at a few.
func (f *fitter) fitsSomewhere() bool {
	var hosts []*cluster.Host
	enough := 1
	for host := range f.able {
		if hosts = append(hosts, host); len(hosts) == enough {
			if f.place(hosts) != nil {
				return true
			}
			enough *= 4
		}
	}
	return f.place(hosts) != nil
}

// neverRuns returns a refusal that says why, if no state of the cluster's hosts would let the job start.
func (f *fitter) neverRuns() error {
	if f.fitsSomewhere() {
		return nil
	}
	if f.terms != nil {
		return lsf.Refuse(neverRunsMessage, f.termsNeverRun()...)
	}
	if able := slices.Collect(f.able); len(able) > 0 {
		return lsf.Refuse(neverRunsMessage, f.tooFewHosts(able))
	}
	var listed []*cluster.Host
	for host := range f.values.State.Hosts() {
		if f.listObstacle(host) == noObstacle && f.slotsEver(host) > 0 {
			listed = append(listed, host)
		}
	}
	if len(listed) == 0 && f.plan.Units != nil {
		return lsf.Refuse(neverRunsMessage, fmt.Sprintf("No host that %s can use is in a compute unit of type %s; \"bmgroup -cu\" lists them.",
			f.scope(), f.values.State.Config.UnitTypes[f.plan.Units.Level]))
	}
	if len(listed) == 0 && len(f.barred) > 0 {
		return lsf.Refuse(neverRunsMessage, fmt.Sprintf("The hosts of %s are in host partitions where you have no share; \"bhpart\" lists them.", f.scope()))
	}
	if len(listed) == 0 && f.booking != nil && f.exclusive {
		return lsf.Refuse(neverRunsMessage, fmt.Sprintf("It needs whole hosts, and %s has none.", f.scope()))
	} else if len(listed) == 0 {
		return lsf.Refuse(neverRunsMessage, fmt.Sprintf("No host of %s has job slots (MXJ in lsb.hosts).", f.scope()))
	}
	return lsf.Refuse(neverRunsMessage, f.unmetTerms(listed)...)
}

func (f *fitter) scope() string {
	scope := fmt.Sprintf("queue <%s>", f.queue.Name)
	if f.booking != nil {
		scope += " in reservation " + f.named
	}
	if f.asked != nil {
		scope += " with this -m"
	}
	return scope
}

// unmetTerms counts the hosts that meet each thing that the job asks for.
func (f *fitter) unmetTerms(hosts []*cluster.Host) []string {
	lines := []string{fmt.Sprintf("Of the %s that %s can use, none meets all of these:", lsf.Counted(len(hosts), "host"), f.scope())}
	add := func(text, note string, meets func(*cluster.Host) bool, always bool) {
		n := 0
		for _, host := range hosts {
			if meets(host) {
				n++
			}
		}
		if always || n < len(hosts) {
			lines = append(lines, fmt.Sprintf("  %s: %s%s", text, lsf.Counted(n, "host"), note))
		}
	}
	for i := range f.plan.Terms {
		term := &f.plan.Terms[i]
		meets := func(host *cluster.Host) bool { return term.Judge(f.on(host)) != resreq.No }
		add(term.Text, f.termNote(term, hosts), meets, term.Origin == resreq.FromJob)
	}
	for usage := range f.usages {
		text := fmt.Sprintf("rusage[%s=%s]", usage.Resource.Name, quantity(usage.Resource, usage.Amount))
		add(text, f.largest(usage.Resource, hosts), func(host *cluster.Host) bool {
			return f.tasksWithin(f.on(host).Available(usage.Resource), usage, host) > 0
		}, false)
	}
	add("not kept for jobs that select its exclusive resource", "", f.welcomeOn, false)
	return lines
}

func (f *fitter) termNote(term *resreq.Term, hosts []*cluster.Host) string {
	switch {
	case term.Origin == resreq.FromQueue:
		return " (from the queue's RES_REQ)"
	case term.Origin == resreq.FromDefault:
		return " (the default; select[type==any] lifts it)"
	case len(term.Resources) == 1 && term.Resources[0].Kind == resreq.Numeric:
		return f.largest(term.Resources[0], hosts)
	}
	return ""
}

func (f *fitter) largest(resource *resreq.Resource, hosts []*cluster.Host) string {
	var most cluster.Amount
	for _, host := range hosts {
		most = max(most, f.on(host).Available(resource))
	}
	if most == cluster.MaxAmount {
		return ""
	}
	return fmt.Sprintf(" (the most that any has is %s)", quantity(resource, most.Value()))
}

func quantity(resource *resreq.Resource, value float64) string {
	if resource.IsSize() {
		return lsf.Size{Value: value}.In(lsf.MB).String()
	}
	return fmt.Sprintf("%g", value)
}

func (f *fitter) tooFewHosts(able []*cluster.Host) string {
	most := 0
	for _, host := range able {
		room, _ := f.room(host)
		most = max(most, room)
	}
	// The largest job of this shape that would fit, if fitting one means fitting all smaller ones.
	shape := *f.demand
	shape.nodes, shape.hostTasks = 0, nil
	largest := sort.Search(f.minTasks-1, func(n int) bool {
		shape.minTasks, shape.maxTasks = n+1, n+1
		return newFitter(f.values.State, &shape, f.need, cluster.Ever).place(able) == nil
	})
	asks := lsf.Counted(f.minTasks, "task")
	if f.nodes > 0 {
		asks += " on " + lsf.Counted(f.nodes, "whole host")
	}
	if len(f.hostTasks) > 0 {
		asks += " as its host file lists them"
	}
	if sections := f.sectionsThatShape(); len(sections) > 0 {
		asks += " with " + strings.Join(sections, " ")
	}
	return fmt.Sprintf("It needs %s. In %s it could use %s, which fit %s that way, and %d at most on one.",
		asks, f.scope(), lsf.Counted(len(able), "host"), lsf.Counted(largest, "task"), most)
}

// sectionsThatShape are the sections of the requirement that limit how tasks go on hosts.
func (f *fitter) sectionsThatShape() []string {
	var sections []string
	for _, name := range [...]string{"rusage[", "span[", "same[", "cu["} {
		if start := strings.LastIndex(f.plan.Effective, name); start >= 0 {
			section, _, _ := strings.Cut(f.plan.Effective[start:], "]")
			sections = append(sections, section+"]")
		}
	}
	return sections
}
