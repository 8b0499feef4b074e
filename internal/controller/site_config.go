package controller

import (
	"cmp"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// settingsAsGiven leaves out those without a value.
func settingsAsGiven(pairs []config.Pair) (records []*api.SettingRecord) {
	for _, pair := range pairs {
		if pair.Value != "" {
			records = append(records, &api.SettingRecord{Name: pair.Name, Value: pair.Value})
		}
	}
	return records
}

// settingRecords sorts settings by name. Of two with one name the first counts.
func settingRecords(pairs []config.Pair) []*api.SettingRecord {
	records := settingsAsGiven(pairs)
	slices.SortStableFunc(records, func(a, b *api.SettingRecord) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(records, func(a, b *api.SettingRecord) bool { return a.Name == b.Name })
}

// daemonSettings is lsf.conf, with the directories that are really in use.
func (c *call) daemonSettings(conf *config.Config) []*api.SettingRecord {
	return settingRecords(append([]config.Pair{
		{Name: "LSF_ENVDIR", Value: c.ConfDir},
		{Name: "LSF_CONFDIR", Value: c.ConfDir},
		{Name: "LSF_SERVERDIR", Value: c.ServerDir},
		{Name: "LSB_SHAREDIR", Value: c.ShareDir},
	}, conf.Settings("lsf.conf")...))
}

// controllerSettings leaves out a unit that is not set. Programs would apply its default, KB, to -R too, where it is MB.
func (c *call) controllerSettings(conf *config.Config) []*api.SettingRecord {
	return slices.DeleteFunc(c.daemonSettings(conf), func(setting *api.SettingRecord) bool {
		return setting.Name == "LSF_UNIT_FOR_LIMITS" && !conf.Params.UnitIsSet
	})
}

func resourceRecord(conf *config.Config, r *resreq.Resource) *api.CatalogRecord_Resource {
	kinds := [...]api.CatalogRecord_Resource_Kind{
		resreq.Boolean: api.CatalogRecord_Resource_Boolean,
		resreq.Numeric: api.CatalogRecord_Resource_Numeric,
		resreq.String:  api.CatalogRecord_Resource_String,
	}
	return &api.CatalogRecord_Resource{
		Name: r.Name, Kind: kinds[r.Kind], Increasing: r.Increasing, Consumable: r.Consumable, Dynamic: r.Dynamic,
		BuiltIn: r.ID < resreq.FirstSite, Description: r.Description, IntervalSeconds: int64(r.Interval.Seconds()),
		Shared: conf.Setting().Pooled(r),
	}
}

func catalogRecord(view *cluster.State, names []string) (*api.CatalogRecord, error) {
	conf := view.Config
	resources, err := pickNamed(conf.Catalog.All(), names, func(r *resreq.Resource) string { return r.Name }, "Unknown resource name")
	record := &api.CatalogRecord{Types: slices.Clone(conf.Types)}
	for _, r := range resources {
		record.Resources = append(record.Resources, resourceRecord(conf, r))
	}
	for _, model := range conf.Models {
		record.Models = append(record.Models, &api.CatalogRecord_Model{
			Name: model.Name, CpuFactor: model.CPUFactor, Architectures: model.Architectures,
		})
	}
	for host := range view.Hosts() {
		noteProfile(record, host.Profile)
	}
	return record, err
}

// noteProfile adds a host's type and model, which lsf.shared need not have declared.
func noteProfile(record *api.CatalogRecord, profile *config.Profile) {
	if profile.Type != "" && !slices.Contains(record.Types, profile.Type) {
		record.Types = append(record.Types, profile.Type)
	}
	if i := slices.IndexFunc(record.Models, func(m *api.CatalogRecord_Model) bool { return m.Name == profile.Model }); i >= 0 {
		record.Models[i].InUse = true
	} else if profile.Model != "" {
		record.Models = append(record.Models, &api.CatalogRecord_Model{Name: profile.Model, CpuFactor: profile.CPUFactor, InUse: true})
	}
}

// poolRecords lists the pools, or those of the named resources. A named resource may also be some hosts' own.
func poolRecords(view *cluster.State, names []string) ([]*api.PoolRecord, error) {
	pools := view.Config.Pools
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if resource, found := view.Config.Catalog.Lookup(name); found {
			pools = slices.Concat(pools, ownInstances(view, resource))
		}
	}
	pools, err := pickNamed(pools, names, func(p *config.Pool) string { return p.Resource.Name }, "No such shared resource")
	var records []*api.PoolRecord
	for _, pool := range pools {
		if len(pool.Hosts) > 0 {
			records = append(records, poolRecord(view, pool))
		}
	}
	return records, err
}

// ownInstances describes, as a pool of one, each host that has a resource to itself.
func ownInstances(view *cluster.State, resource *resreq.Resource) (pools []*config.Pool) {
	for host := range view.Hosts() {
		if _, own := host.Profile.Values[resource.ID]; own {
			pools = append(pools, &config.Pool{Resource: resource, Hosts: []config.HostIndex{host.Index}})
		}
	}
	return pools
}

func poolRecord(view *cluster.State, pool *config.Pool) *api.PoolRecord {
	values := cluster.HostValues{State: view, Host: view.Host(pool.Hosts[0])}
	total, _ := view.SiteValue(values.Host, pool.Resource)
	record := &api.PoolRecord{Name: pool.Resource.Name, Text: total.Text}
	for _, host := range pool.Hosts {
		record.Hosts = append(record.Hosts, view.Host(host).Name)
	}
	if total.Defined && pool.Resource.Kind != resreq.String {
		record.Total, record.Available = new(total.Max), new(values.Value(pool.Resource).Max)
		record.Reserved = values.Reserved(pool.Resource).Value()
	}
	return record
}

func unitRecords(conf *config.Config, names []string) (records []*api.MembersRecord, err error) {
	units, err := pickNamed(conf.ComputeUnits, names, func(u *config.ComputeUnit) string { return u.Name }, "No such compute unit")
	for _, unit := range units {
		record := &api.MembersRecord{Name: unit.Name, Words: unit.Words, UnitType: conf.UnitTypes[unit.Level]}
		for _, host := range unit.Hosts {
			record.Members = append(record.Members, conf.Hosts[host].Name)
		}
		records = append(records, record)
	}
	return records, err
}
