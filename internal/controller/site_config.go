package controller

import (
	"cmp"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// settingRecords sorts settings by name. Of two with one name the first counts. One without a value is left out.
func settingRecords(pairs []config.Pair) []*api.SettingRecord {
	var records []*api.SettingRecord
	for _, pair := range pairs {
		if pair.Value != "" {
			records = append(records, &api.SettingRecord{Name: pair.Name, Value: pair.Value})
		}
	}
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

func catalogRecord(view *cluster.State, names []string) (*api.CatalogRecord, error) {
	conf := view.Config
	resources, err := pickNamed(conf.Catalog.All(), names, func(r *resreq.Resource) string { return r.Name }, "Unknown resource name")
	record := &api.CatalogRecord{Types: slices.Clone(conf.Types)}
	kinds := [...]api.CatalogRecord_Resource_Kind{
		resreq.Boolean: api.CatalogRecord_Resource_Boolean,
		resreq.Numeric: api.CatalogRecord_Resource_Numeric,
		resreq.String:  api.CatalogRecord_Resource_String,
	}
	for _, r := range resources {
		record.Resources = append(record.Resources, &api.CatalogRecord_Resource{
			Name: r.Name, Kind: kinds[r.Kind], Increasing: r.Increasing, Consumable: r.Consumable, Dynamic: r.Dynamic,
			BuiltIn: r.ID < resreq.FirstSite, Description: r.Description,
		})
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

func poolRecords(view *cluster.State, names []string) ([]*api.PoolRecord, error) {
	pools, err := pickNamed(view.Config.Pools, names, func(p *config.Pool) string { return p.Resource.Name }, "No such shared resource")
	var records []*api.PoolRecord
	for _, pool := range pools {
		if len(pool.Hosts) > 0 {
			records = append(records, poolRecord(view, pool))
		}
	}
	return records, err
}

func poolRecord(view *cluster.State, pool *config.Pool) *api.PoolRecord {
	record := &api.PoolRecord{Name: pool.Resource.Name, Text: pool.Value.Text}
	for _, host := range pool.Hosts {
		record.Hosts = append(record.Hosts, view.Host(host).Name)
	}
	if pool.Value.Defined && pool.Resource.Kind != resreq.String {
		values := cluster.HostValues{State: view, Host: view.Host(pool.Hosts[0])}
		record.Total, record.Available = new(pool.Value.Max), new(values.Value(pool.Resource).Max)
		record.Reserved = values.Reserved(pool.Resource).Value()
	}
	return record
}
