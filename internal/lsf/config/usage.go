package config

import (
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

var usageColumns = scope{title: "lsb.resources: ReservationUsage", settings: []setting{
	{names: "RESOURCE", note: "a consumable resource"},
	{names: "METHOD", note: "how often rusage reserves it: PER_JOB, PER_HOST or PER_TASK (PER_SLOT)"},
	{names: "RESERVE", status: Unsupported, note: "a queue's RESOURCE_RESERVE holds all that a pending job reserves"},
}}

// consumable finds a resource that rusage may reserve, or warns.
func (l *loader) consumable(at place, name string) (*resreq.Resource, bool) {
	resource, found := l.Catalog.Lookup(name)
	if found = found && resource.Consumable; !found {
		l.warn(at, fmt.Sprintf("%s is not a consumable resource, and is ignored here", name))
	}
	return resource, found
}

func (l *loader) addReservationUsage(r row) {
	name, method := r.get("RESOURCE"), r.get("METHOD")
	resource, found := l.consumable(name.place, name.value)
	if !found || method.value == "" {
		return
	}
	if _, repeated := l.methods[resource.ID]; repeated {
		l.warn(name.place, fmt.Sprintf("%s already has a method, and this row is ignored", resource.Name))
		return
	}
	switch strings.ToUpper(method.value) {
	case "PER_JOB":
		l.methods[resource.ID] = resreq.PerJob
	case "PER_HOST":
		l.methods[resource.ID] = resreq.PerHost
	case "PER_TASK", "PER_SLOT":
		l.methods[resource.ID] = resreq.PerTask
	default:
		l.unreadable(method, "PER_JOB, PER_HOST or PER_TASK")
	}
}

const rangeSyntax = "a list of [resource=minimum,maximum] or [resource=maximum], each resource once, with minimum <= maximum"

func readReservationRanges(r reading) {
	listed, err := brackets(r.value)
	if err != nil {
		r.unreadable(r.entry, rangeSyntax)
		return
	}
	for _, item := range listed {
		name, bounds, _ := strings.Cut(item.inside, "=")
		resource, found := r.consumable(r.place, strings.TrimSpace(name))
		if !found {
			continue
		}
		allowed, valid := r.reservationRange(resource, bounds)
		repeated := slices.ContainsFunc(r.queue.ReservationRanges, func(earlier resreq.Range) bool { return earlier.Resource == resource })
		if !valid || repeated || item.before != "" {
			r.unreadable(r.entry, rangeSyntax)
			return
		}
		r.queue.ReservationRanges = append(r.queue.ReservationRanges, allowed)
	}
	r.checkOwnRanges()
}

func (r reading) reservationRange(resource *resreq.Resource, bounds string) (allowed resreq.Range, valid bool) {
	setting, texts := r.Setting(), strings.Split(bounds, ",")
	allowed.Resource = resource
	for _, text := range texts {
		size, err := lsf.ParseSize(strings.TrimSpace(text))
		allowed.Min = allowed.Max
		if allowed.Max, valid = setting.Amount(resource, size); err != nil || !valid {
			return allowed, false
		}
	}
	return allowed, len(texts) <= 2 && allowed.Min <= allowed.Max
}

// checkOwnRanges drops a queue's RES_REQ that its own RESRSV_LIMIT would refuse, as LSF does.
func (r reading) checkOwnRanges() {
	if r.queue == nil {
		return
	}
	if err := resreq.CheckCeiling(r.queue.Requirement, nil, r.Setting(), r.queue.ReservationRanges); err != nil {
		r.warn(r.place, fmt.Sprintf("the RES_REQ of %s is ignored: %s", r.title, explain(err)))
		r.queue.Requirement, r.queue.RequirementText = nil, ""
	}
}
