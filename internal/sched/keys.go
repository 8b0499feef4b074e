package sched

import (
	"cmp"
	"fmt"
	"strings"

	"basalt/internal/lsf/config"
)

// hostSetKey is equal for demands that the same hosts meet, as far as static facts go.
func (d *demand) hostSetKey() string {
	parts := []string{strings.Join(d.queue.HostWords, " "), d.localScope, strings.Join(d.hostWords, " "), strings.Join(d.avoided, " ")}
	if d.partitioned {
		parts = append(parts, "partition "+cmp.Or(d.partition, new(config.ShareTree)).Name)
	}
	for _, tree := range d.barred {
		parts = append(parts, "barred "+tree.Name)
	}
	if d.plan.Units != nil {
		parts = append(parts, fmt.Sprint("units ", d.plan.Units.Level))
	}
	for _, term := range d.terms {
		parts = append(parts, "{", term.hostSetKey(), "}")
	}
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

// shapeKey is equal for jobs that differ, to the scheduler, only in their points and their owners.
func (d *demand) shapeKey() string {
	key := fmt.Appendf(nil, "%s\x00%d %d %t %d %v", d.hostSetKey(), d.minTasks, d.maxTasks, d.exclusive, d.memoryPer, d.plan.Span)
	key = fmt.Appendf(key, "\x00%s %d %t %t %g %q %q", d.queue.Name, d.nodes, d.needsMemory, d.unbounded, d.cpuFactor, d.named, d.served)
	if d.class != nil {
		key = fmt.Appendf(key, "\x00class %s", d.class.Name)
	}
	for _, listed := range d.hostTasks {
		key = fmt.Appendf(key, "\x00tasks %d", listed.Tasks)
	}
	for _, term := range d.dynamic {
		key = fmt.Appendf(key, "\x00select %s", term.Text)
	}
	for _, usage := range d.usage {
		key = fmt.Appendf(key, "\x00rusage %d %g %d %v", usage.Resource.ID, usage.Amount, usage.Per, usage.Taper)
	}
	if d.memoryTaper != nil || d.plan.Units != nil {
		key = fmt.Appendf(key, "\x00%v %v", d.memoryTaper, d.plan.Units)
	}
	for _, term := range d.terms {
		key = fmt.Appendf(key, "\x00{%s %v}", term.shapeKey(), term.need)
	}
	for _, order := range d.plan.Order {
		key = fmt.Appendf(key, "\x00order %d %t", order.Resource.ID, order.LargestFirst)
	}
	for _, resource := range d.plan.Same {
		key = fmt.Appendf(key, "\x00same %d", resource.ID)
	}
	return string(key)
}
