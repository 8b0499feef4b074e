package config

import (
	"slices"
	"strings"
	"time"

	"basalt/internal/lsf/resreq"
)

// ElimParams say how the programs that report dynamic resources are run.
type ElimParams struct {
	Arguments  []string      // ELIMARGS
	AbortValue int           // the exit status of one that is not to be started again
	Restarts   int           // LSF_ELIM_RESTARTS, or NoLimit
	BlockTime  time.Duration // LSF_ELIM_BLOCKTIME: the wait for the rest of a line
}

var defaultElimParams = ElimParams{AbortValue: 97, Restarts: NoLimit, BlockTime: 4 * time.Second}

// elimSettings may stand in lsf.cluster or in lsf.conf.
var elimSettings = []setting{
	{names: "ELIMARGS", note: "the words given to each elim", read: func(r reading) { r.Elims.Arguments = strings.Fields(r.value) }},
	{names: "ELIM_ABORT_VALUE", note: "an elim that exits with it is not started again; unset, 97",
		read: func(r reading) { r.Elims.AbortValue = r.integer(r.entry, 1, 255) }},
	{names: "LSF_ELIM_RESTARTS", note: "how often an elim is started again; unset, without limit",
		read: func(r reading) { r.Elims.Restarts = r.count(0) }},
	{names: "LSF_ELIM_BLOCKTIME", note: "seconds that an elim may take to finish a line; unset, 4",
		read: func(r reading) { r.Elims.BlockTime = max(r.duration(time.Second, 0), time.Second) }},
	{names: "LSF_ELIM_DEBUG", status: NotNeeded, note: "the agent logs each fault of an elim"},
}

// namedHosts returns those of an instance's hosts that its list names one by one, as written.
func (l *loader) namedHosts(instance bracket, hosts []HostIndex) (named []HostIndex) {
	for _, word := range words(instance.inside) {
		if host, found := l.Host(word); found {
			if _, member := slices.BinarySearch(hosts, host.Index); member {
				named = append(named, host.Index)
			}
		}
	}
	return named
}

// settleReporters says who reports each dynamic resource. One that ResourceMap leaves out is each server's own.
func (l *loader) settleReporters() {
	masters := bracket{inside: strings.Join(l.Masters, " ")}
	for _, pool := range l.Pools {
		if pool.Resource.Interval == 0 {
			continue
		}
		seen := map[HostIndex]bool{}
		pool.Reporters = slices.DeleteFunc(slices.Concat(pool.Reporters, l.namedHosts(masters, pool.Hosts), pool.Hosts), func(host HostIndex) bool {
			repeated := seen[host]
			seen[host] = true
			return repeated
		})
	}
	for _, resource := range l.Catalog.All() {
		if resource.Interval == 0 || l.mapped[resource.ID] {
			continue
		}
		for _, host := range l.Hosts {
			if host.Server {
				l.hostSpecs[host.Index].values[resource.ID] = resreq.Value{}
			}
		}
	}
}
