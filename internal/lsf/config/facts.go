package config

import (
	"cmp"
	"math"
	"strings"

	"basalt/internal/lsf"
)

// Facts is the hardware that a sandbox's host pretends to have. A zero stands for this machine's own.
type Facts struct {
	CPUs              int
	Memory, Swap, Tmp lsf.Bytes
	LocalResources    string
}

// Facts returns a host's row of basalt.facts, filled in from the default row and then from lsf.conf.
func (c *Config) Facts(h *Host) Facts { return c.facts[h.Index].or(c.defaultFacts) }

func (f Facts) or(fallback Facts) Facts {
	return Facts{
		CPUs:           cmp.Or(f.CPUs, fallback.CPUs),
		Memory:         cmp.Or(f.Memory, fallback.Memory),
		Swap:           cmp.Or(f.Swap, fallback.Swap),
		Tmp:            cmp.Or(f.Tmp, fallback.Tmp),
		LocalResources: cmp.Or(f.LocalResources, fallback.LocalResources),
	}
}

var factColumns = scope{title: "basalt.facts: Host", settings: []setting{
	{names: "HOSTNAME", note: "a host, range, wildcard, group or default"},
	{names: "NCPUS MAXMEM MAXSWP MAXTMP LOCAL_RESOURCES", note: "what a sandbox's host has"},
}}

func (l *loader) loadFacts() {
	l.readFile("basalt.facts", l.eachRow("Host", &factColumns, l.addFacts))
}

// addFacts lets a later row override an earlier one, cell by cell.
func (l *loader) addFacts(r row) {
	facts := Facts{
		Memory:         l.megabytes(r.get("MAXMEM")),
		Swap:           l.megabytes(r.get("MAXSWP")),
		Tmp:            l.megabytes(r.get("MAXTMP")),
		LocalResources: l.localResources(r.get("LOCAL_RESOURCES")),
	}
	if cpus := r.get("NCPUS"); cpus.value != "" {
		facts.CPUs = l.integer(cpus, 1, math.MaxUint16)
	}
	name := r.get("HOSTNAME")
	if strings.EqualFold(name.value, "default") {
		l.defaultFacts = facts.or(l.defaultFacts)
		return
	}
	for _, host := range l.members(name).hosts {
		l.facts[host] = facts.or(l.facts[host])
	}
}

func (l *loader) megabytes(e entry) lsf.Bytes {
	size, err := lsf.ParseSize(cmp.Or(e.value, "0"))
	if err != nil {
		l.fail(e.place, e.name+": "+err.Error())
	}
	return size.In(lsf.MB)
}
