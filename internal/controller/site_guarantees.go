package controller

import (
	"cmp"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
	"basalt/internal/sched"
)

func classRecords(view *cluster.State, names []string) ([]*api.ServiceClassRecord, error) {
	classes, err := pickNamed(view.Config.ServiceClasses, names, func(c *config.ServiceClass) string { return c.Name }, "Service class does not exist")
	var guarantees []*api.GuaranteeRecord
	for _, pool := range view.Config.GuaranteePools {
		guarantees = append(guarantees, guaranteeRecords(pool, view.PoolUse(pool))...)
	}
	var records []*api.ServiceClassRecord
	for _, class := range classes {
		totals := view.Totals(cluster.Account{Kind: cluster.ByServiceClass, Name: class.Name})
		records = append(records, &api.ServiceClassRecord{
			Name: class.Name, Description: class.Description, AccessControl: class.AccessText, AutoAttach: class.AutoAttach,
			Guarantees: slices.DeleteFunc(slices.Clone(guarantees), func(g *api.GuaranteeRecord) bool { return g.Class != class.Name }),
			Jobs:       countsRecord(&totals.Jobs), Slots: countsRecord(&totals.Slots),
		})
	}
	return records, err
}

func poolKindName(pool *config.GuaranteePool) string {
	return [...]string{config.SlotPool: "slots", config.HostPool: "hosts", config.PackagePool: "package", config.ResourcePool: "resource"}[pool.Kind]
}

func guaranteeRecords(pool *config.GuaranteePool, use cluster.PoolUse) (records []*api.GuaranteeRecord) {
	for i, guarantee := range pool.Guarantees {
		records = append(records, &api.GuaranteeRecord{
			Class: guarantee.Class.Name, Pool: pool.Name, PoolKind: poolKindName(pool), Guaranteed: use.Guaranteed(pool, i), Used: use.Used[i],
		})
	}
	return records
}

// guaranteePoolRecords leaves out, if it is given a queue, the pools that have none of its hosts.
func guaranteePoolRecords(view *cluster.State, names []string, queueName string) ([]*api.GuaranteePoolRecord, error) {
	queue, limited := view.Config.Queue(queueName)
	if !limited && queueName != "" {
		return nil, sched.NoSuchQueue(queueName)
	}
	pools, err := pickNamed(view.Config.GuaranteePools, names,
		func(p *config.GuaranteePool) string { return p.Name }, "Guaranteed resource pool does not exist")
	var records []*api.GuaranteePoolRecord
	for _, pool := range pools {
		r := poolReport{view, pool, view.PoolUse(pool), poolHosts(view, pool)}
		if !limited || slices.ContainsFunc(r.hosts, func(h *cluster.Host) bool { return queue.Hosts.Level[h.Index] != config.Excluded }) {
			records = append(records, r.record())
		}
	}
	return records, err
}

func poolHosts(view *cluster.State, pool *config.GuaranteePool) []*cluster.Host {
	return slices.DeleteFunc(slices.Collect(view.Hosts()), func(host *cluster.Host) bool {
		if pool.Kind == config.ResourcePool {
			return host.Profile.Pools[pool.Resource.ID] == nil
		}
		return host.GuaranteePool != pool || !host.Server || host.Load == nil || host.Closed()
	})
}

type poolReport struct {
	view  *cluster.State
	pool  *config.GuaranteePool
	use   cluster.PoolUse
	hosts []*cluster.Host
}

func (r poolReport) record() *api.GuaranteePoolRecord {
	pool := r.pool
	record := &api.GuaranteePoolRecord{
		Name: pool.Name, Description: pool.Description, Kind: poolKindName(pool), Guarantees: guaranteeRecords(pool, r.use),
		Settings: settingsAsGiven([]config.Pair{
			{Name: "TYPE", Value: pool.TypeText}, {Name: "DISTRIBUTION", Value: pool.DistributionText}, {Name: "LOAN_POLICIES", Value: pool.LoanText},
			{Name: "HOSTS", Value: cmp.Or(strings.Join(pool.HostWords, " "), "all")}, {Name: "RES_SELECT", Value: pool.SelectText},
		}),
	}
	var guaranteed float64
	for _, guarantee := range record.Guarantees {
		guaranteed += guarantee.Guaranteed
	}
	if record.Figures = r.figures(guaranteed); guaranteed > r.use.Total {
		record.Status = api.GuaranteePoolRecord_overcommitted
	} else if pool.Loans.CloseOnDemand && sched.OwnersWait(r.view, pool, r.use, nil) {
		record.Status = api.GuaranteePoolRecord_close_loans
	}
	for _, host := range r.hosts {
		record.Hosts = append(record.Hosts, host.Name)
	}
	return record
}

type poolFigures = api.GuaranteePoolRecord_Figures

func (r poolReport) figures(guaranteed float64) []*poolFigures {
	own := &poolFigures{Unit: poolKindName(r.pool), Total: r.use.Total, Free: r.use.Free, Guaranteed: guaranteed}
	switch r.pool.Kind {
	case config.SlotPool:
		own.Used = r.uses(func(c *cluster.Claim) float64 { return float64(c.Slots) })
	case config.HostPool:
		own.Used = r.hostUses()
	case config.ResourcePool:
		own.Unit, own.Used = r.pool.Resource.Name, r.uses(func(c *cluster.Claim) float64 { return c.Reserved(r.pool.Resource).Value() })
	case config.PackagePool:
		own.Unit = "packages"
		return append(r.packageContents(guaranteed), own)
	}
	return []*poolFigures{own}
}

func (r poolReport) packageContents(guaranteed float64) []*poolFigures {
	slots := &poolFigures{Unit: "slots", Guaranteed: guaranteed * float64(r.pool.PackageSlots),
		Used: r.uses(func(c *cluster.Claim) float64 { return float64(c.Slots) })}
	memory := &poolFigures{Unit: r.view.Config.Catalog.Get(resreq.Mem).Name, Guaranteed: guaranteed * r.pool.PackageMemory.Megabytes(),
		Used: r.uses(func(c *cluster.Claim) float64 { return c.Memory.Value() })}
	for _, host := range r.hosts {
		slots.Total += float64(host.FiniteSlots())
		memory.Total += lsf.Bytes(host.Facts.GetMemoryBytes()).Megabytes()
	}
	for _, f := range [...]*poolFigures{slots, memory} {
		f.Free = max(0, f.Total-f.Used[ownerUse]-f.Used[loanUse]-f.Used[otherUse])
	}
	return []*poolFigures{slots, memory}
}

// useKind is a place in poolFigures.Used.
type useKind uint8

const (
	ownerUse useKind = iota
	loanUse
	otherUse
	useKinds
)

func (r poolReport) kindOf(claim *cluster.Claim) useKind {
	switch {
	case slices.ContainsFunc(r.pool.Guarantees, func(g config.Guarantee) bool { return g.Class == claim.Class }):
		return ownerUse
	case claim.Run.Borrowed:
		return loanUse
	}
	return otherUse
}

func (r poolReport) uses(amount func(*cluster.Claim) float64) []float64 {
	used := make([]float64, useKinds)
	for _, host := range r.hosts {
		for i := range host.Claims {
			used[r.kindOf(&host.Claims[i])] += amount(&host.Claims[i])
		}
	}
	return used
}

// hostUses counts a host under the first kind of use that it has.
func (r poolReport) hostUses() []float64 {
	used := make([]float64, useKinds)
	for _, host := range r.hosts {
		kind := useKinds
		for i := range host.Claims {
			kind = min(kind, r.kindOf(&host.Claims[i]))
		}
		if kind < useKinds {
			used[kind]++
		}
	}
	return used
}
