package cluster

import (
	"slices"

	"basalt/internal/lsf/config"
)

// hostTable is the hosts by index, in pages that forks share until one of them changes.
type hostTable struct {
	pages      []*hostPage
	generation generation
}

type hostPage struct {
	hosts      [pageHosts]*Host
	generation generation
}

const pageHosts = 32

func (t *hostTable) get(index config.HostIndex) *Host {
	return t.pages[index/pageHosts].hosts[index%pageHosts]
}

// set takes a host's generation to be its state's. New hosts come in order.
func (t *hostTable) set(host *Host) {
	if t.generation != host.generation {
		t.pages, t.generation = slices.Clone(t.pages), host.generation
	}
	if int(host.Index/pageHosts) == len(t.pages) {
		t.pages = append(t.pages, new(hostPage))
	}
	page := &t.pages[host.Index/pageHosts]
	if (*page).generation != host.generation {
		*page = &hostPage{(*page).hosts, host.generation}
	}
	(*page).hosts[host.Index%pageHosts] = host
}

func (t *hostTable) all(yield func(*Host) bool) {
	for _, page := range t.pages {
		for _, host := range &page.hosts {
			if host == nil || !yield(host) {
				return
			}
		}
	}
}
