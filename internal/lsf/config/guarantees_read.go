package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"basalt/internal/lsf"
)

var poolSettings = scope{title: "lsb.resources: GuaranteedResourcePool", settings: []setting{
	{names: "NAME", note: "the pool's name"},
	{names: "TYPE", note: "slots, hosts, package[slots=N:mem=M] or resource[name]"},
	{names: "HOSTS", note: "its hosts; unset, all. A host is in the first pool that claims it"},
	{names: "RES_SELECT", note: "a selection that its hosts must meet, by facts that do not change with load"},
	{names: "DISTRIBUTION", note: "[class, amount] ...: each service class's guarantee, as a count or a percentage"},
	{names: "LOAN_POLICIES", note: "QUEUES[all ~queue !queue] DURATION[minutes] RETAIN[amount] or IDLE_BUFFER[amount] CLOSE_ON_DEMAND"},
	{names: "DESCRIPTION", note: "shown by bresources -g -l"},
	{names: "ADMINISTRATORS", status: Unsupported, note: "pools have no administrators"},
}}

func (l *loader) readGuaranteePool(s section) {
	keys := l.keys(&poolSettings, s)
	name := keys.get("NAME")
	taken := slices.ContainsFunc(l.GuaranteePools, func(p *GuaranteePool) bool { return p.Name == name.value })
	if !l.isNew(s, name, "pool", taken) || !l.requires(s, keys, "TYPE", "DISTRIBUTION") {
		return
	}
	pool := &GuaranteePool{Name: name.value, Description: keys.get("DESCRIPTION").value}
	pool.Hosts, pool.HostWords = l.hostSet(keys.get("HOSTS"))
	typed, selected := l.readPoolType(pool, keys.get("TYPE")), l.readPoolSelection(pool, keys.get("RES_SELECT"))
	l.readDistribution(pool, keys.get("DISTRIBUTION"))
	l.readLoans(pool, keys.get("LOAN_POLICIES"))
	if typed && selected {
		l.checkPoolSize(pool, keys.get("DISTRIBUTION").place)
		l.GuaranteePools = append(l.GuaranteePools, pool)
		l.keepSection("GuaranteedResourcePool", pool.Name, keys)
	}
}

// readPoolType reports whether there is anything of that type to guarantee.
func (l *loader) readPoolType(pool *GuaranteePool, e entry) bool {
	pool.TypeText = e.value
	list, ok := clauses(e.value)
	switch {
	case !ok || len(list) != 1:
	case list[0] == clause{keyword: "SLOTS"}:
		return true
	case list[0] == clause{keyword: "HOSTS"}:
		pool.Kind = HostPool
		return true
	case list[0].keyword == "PACKAGE" && l.readPackage(pool, list[0].operand):
		return true
	case list[0].keyword == "RESOURCE" && list[0].operand != "":
		resource, err := l.siteResource(list[0].operand)
		if pool.Kind, pool.Resource = ResourcePool, resource; err != nil || !resource.Consumable {
			l.warn(e.place, fmt.Sprintf("pool %s is ignored: %s is not a consumable resource of lsf.shared", pool.Name, list[0].operand))
			return false
		}
		return true
	}
	l.unreadable(e, "slots, hosts, package[slots=N:mem=M] or resource[name]")
	return false
}

func (l *loader) readPackage(pool *GuaranteePool, text string) bool {
	pool.Kind = PackagePool
	for part := range strings.SplitSeq(text, ":") {
		name, value, _ := strings.Cut(strings.Join(strings.Fields(part), ""), "=")
		slots, slotsErr := strconv.ParseUint(value, 10, 31)
		size, sizeErr := lsf.ParseSize(value)
		switch {
		case strings.EqualFold(name, "slots") && slotsErr == nil:
			pool.PackageSlots = int(slots)
		case strings.EqualFold(name, "mem") && sizeErr == nil:
			pool.PackageMemory = size.In(l.Setting().MemoryUnit)
		default:
			return false
		}
	}
	return pool.PackageSlots > 0 || pool.PackageMemory > 0
}

// readPoolSelection reports whether the pool's hosts can be told.
func (l *loader) readPoolSelection(pool *GuaranteePool, e entry) bool {
	if pool.SelectText = e.value; e.value == "" {
		return true
	}
	terms, err := l.selection(e)
	if err != nil {
		l.warn(e.place, fmt.Sprintf("pool %s is ignored: RES_SELECT cannot be used: %s", pool.Name, explain(err)))
		return false
	}
	for _, term := range terms {
		if term.Static() {
			pool.Select = append(pool.Select, term)
		} else {
			l.warn(e.place, fmt.Sprintf("RES_SELECT ignores %s, which changes with load", term.Text))
		}
	}
	return true
}

func (l *loader) readDistribution(pool *GuaranteePool, e entry) {
	pairs := l.pairs(e, "[class, amount] ...")
	pool.DistributionText = showPairs(pairs)
	for _, p := range pairs {
		quota := l.quota(entry{e.place, "the guarantee of " + p.name, p.amount})
		if class, found := l.ServiceClass(p.name); found {
			pool.Guarantees = append(pool.Guarantees, Guarantee{class, quota})
		} else {
			l.warn(e.place, fmt.Sprintf("DISTRIBUTION names %s, which is not a service class with a guarantee goal", p.name))
		}
	}
}

func (l *loader) readLoans(pool *GuaranteePool, e entry) {
	if pool.LoanText = e.value; e.value == "" {
		return
	}
	loans, borrowers := &pool.Loans, entry{e.place, "QUEUES", "all"}
	list, ok := clauses(e.value)
	seen := map[string]bool{}
	for _, c := range list {
		meaning := strings.Replace(c.keyword, "IDLE_BUFFER", "RETAIN", 1)
		if seen[meaning] {
			l.warn(e.place, fmt.Sprintf("LOAN_POLICIES gives %s twice, and the last counts: %s[%s]", meaning, c.keyword, c.operand))
		}
		seen[meaning] = true
		switch operand := (entry{e.place, c.keyword, c.operand}); {
		case c.keyword == "QUEUES" && len(words(c.operand)) > 0:
			borrowers = operand
		case c.keyword == "DURATION":
			loans.Duration = l.span(operand, time.Minute, 1)
		case c.keyword == "RETAIN" || c.keyword == "IDLE_BUFFER":
			loans.Retain = l.quota(operand)
		case c == clause{keyword: "CLOSE_ON_DEMAND"}:
			loans.CloseOnDemand = true
		default:
			ok = false
		}
	}
	if !ok {
		l.unreadable(e, "any of QUEUES[...], DURATION[minutes], RETAIN[amount], IDLE_BUFFER[amount] and CLOSE_ON_DEMAND")
	}
	loans.Queues = l.borrowers(borrowers)
}

func (l *loader) borrowers(e entry) map[*Queue]Borrowing {
	var all, free []string
	for _, word := range words(e.value) {
		name, freely := strings.CutPrefix(word, "!")
		if all = append(all, name); freely {
			free = append(free, name)
		}
	}
	e.value = strings.Join(all, " ")
	listed, exempt := l.queueScope(e), NameScope{}
	exempt.set(free)
	queues := map[*Queue]Borrowing{}
	for _, queue := range l.Queues {
		switch freely := free != nil && exempt.Includes(queue.Name); {
		case listed.Includes(queue.Name) && freely:
			queues[queue] = BorrowsFreely
		case listed.Includes(queue.Name):
			queues[queue] = Borrows
		case exempt.names[queue.Name]:
			l.warn(e.place, fmt.Sprintf("QUEUES has both !%s and ~%[1]s: it may not borrow", queue.Name))
		}
	}
	return queues
}

// checkPoolSize reports guarantees that could not all be met even with every host up.
func (l *loader) checkPoolSize(pool *GuaranteePool, at place) {
	size, known := l.mostInPool(pool)
	var percent, total float64
	for _, guarantee := range pool.Guarantees {
		if total += guarantee.Of(size); guarantee.Percent {
			percent += guarantee.Amount
		}
	}
	const rounding = 1e-6
	switch {
	case percent > 100+rounding:
		l.warn(at, fmt.Sprintf("pool %s is overcommitted: its guarantees add up to %.6g%%", pool.Name, percent))
	case known && size == 0:
		l.warn(at, fmt.Sprintf("pool %s has nothing to guarantee: it is empty, or earlier pools have all of its hosts", pool.Name))
	case known && total > size+rounding:
		l.warn(at, fmt.Sprintf("pool %s is overcommitted: its guarantees add up to %.10g, and it has at most %.10g", pool.Name, total, size))
	}
}

// mostInPool bounds a pool's size, where the files alone do.
func (l *loader) mostInPool(pool *GuaranteePool) (size float64, known bool) {
	if pool.Kind == ResourcePool {
		for _, shared := range l.Pools {
			if shared.Resource == pool.Resource {
				size += shared.Value.Max
			}
		}
		return size, size > 0
	}
	for _, host := range l.Hosts {
		if !host.Server || !pool.Hosts[host.Index] || slices.ContainsFunc(l.GuaranteePools, func(earlier *GuaranteePool) bool {
			return earlier.Kind != ResourcePool && earlier.Hosts[host.Index] && earlier.Select == nil
		}) {
			continue
		}
		switch slots := l.Profile(host, Detected{}).Slots; {
		case pool.Kind == HostPool:
			size++
		case slots < 0 || (pool.Kind == PackagePool && pool.PackageSlots == 0):
			return 0, false
		default:
			size += float64(int(slots) / max(1, pool.PackageSlots))
		}
	}
	return size, !l.Params.DynamicHosts
}
