package config

import (
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
	"basalt/internal/lsf/window"
)

// HostPolicy is what lsb.hosts says about scheduling on a host.
type HostPolicy struct {
	DispatchWindow window.Set
	Thresholds     []Threshold
	Partition      *ShareTree
}

// Threshold is loadSched and loadStop for one index. Sizes are in megabytes, and ut is a fraction.
type Threshold struct {
	Resource    *resreq.Resource
	Sched, Stop *float64
}

var loadThreshold = setting{
	note: "loadSched[/loadStop]: jobs start within the first and are suspended beyond the second",
	read: func(r reading) { r.queue.Thresholds = r.addThreshold(r.queue.Thresholds, r.entry) },
}

// loadIndex finds the resource that a key or a column names.
func (c *Config) loadIndex(name string) (*resreq.Resource, bool) {
	resource, found := c.Catalog.Lookup(name)
	return resource, found && resource.Kind == resreq.Numeric
}

// addThreshold reads loadSched/loadStop, of which either may be left out.
func (l *loader) addThreshold(thresholds []Threshold, e entry) []Threshold {
	resource, _ := l.loadIndex(e.name)
	sched, stop, _ := strings.Cut(e.value, "/")
	t := Threshold{resource, l.level(e, resource, sched), l.level(e, resource, stop)}
	if t.Sched == nil && t.Stop == nil {
		return thresholds
	}
	if t.Sched != nil && t.Stop != nil && *t.Sched != *t.Stop && (*t.Sched > *t.Stop) == resource.Increasing {
		l.warn(e.place, fmt.Sprintf("%s is %s, which would start jobs at a load that suspends them: they start only within %s",
			resource.Name, e.value, strings.TrimSpace(stop)))
		t.Sched = t.Stop
	}
	return append(thresholds, t)
}

func (l *loader) level(e entry, resource *resreq.Resource, text string) *float64 {
	if text = plain(strings.TrimSpace(text)); text == "" {
		return nil
	}
	percent := false
	if resource.ID == resreq.Ut {
		text, percent = strings.CutSuffix(text, "%")
	}
	level, ok := l.amountOf(resource, text)
	if !ok {
		l.unreadable(e, "loadSched or loadSched/loadStop, as numbers")
	}
	if resource.ID == resreq.Ut && (percent || level > 1) {
		level /= 100
	}
	return &level
}

// amountOf reads a number. A size may name its unit, and is given in megabytes.
func (c *Config) amountOf(resource *resreq.Resource, text string) (float64, bool) {
	unit := c.Setting().MemoryUnit
	switch resource.ID {
	case resreq.Tmp, resreq.MaxTmp:
		unit = c.Setting().TmpUnit
	case resreq.Mem, resreq.Swp, resreq.MaxMem, resreq.MaxSwp:
	default:
		return parseNumber(text)
	}
	size, err := lsf.ParseSize(text)
	return float64(size.In(unit)) / float64(lsf.MB), err == nil
}

// condition reads STOP_COND or RESUME_COND. One that names an unknown resource closes the queue.
func (r reading) condition() []resreq.Term {
	terms, err := r.selection(r.entry)
	if err != nil {
		r.closeBecause(fmt.Sprintf("%s at %s cannot be used: %s", r.name, r.place, explain(err)))
	}
	return terms
}

// selection returns the terms that a requirement selects by. Bad syntax is fatal; the error is about its names.
func (l *loader) selection(e entry) ([]resreq.Term, error) {
	requirement, err := resreq.Parse(e.value)
	if err != nil {
		l.fail(e.place, e.name+": "+explain(err))
		return nil, nil
	}
	plan, err := resreq.Combine(nil, requirement, l.Setting())
	if err != nil {
		return nil, err
	}
	if plan.Next != nil || plan.Tasks > 0 {
		l.unreadable(e, "one selection, without the braces of a compound or alternative string")
	}
	return slices.DeleteFunc(plan.Terms, func(t resreq.Term) bool { return t.Origin == resreq.FromDefault }), nil
}
