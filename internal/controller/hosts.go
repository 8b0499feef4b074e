package controller

import (
	"cmp"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
	"basalt/internal/sched"
)

func listHosts(view *cluster.State, query *api.HostQuery) (*api.Response, error) {
	chosen, err := view.Config.ChooseHosts(query.Names)
	if err != nil {
		return nil, err
	}
	hosts := slices.DeleteFunc(slices.Collect(view.Hosts()), func(host *cluster.Host) bool {
		return chosen.Level[host.Index] == config.Excluded
	})
	if query.Requirement != "" {
		if hosts, err = sched.SelectHosts(view, hosts, query.Requirement); err != nil {
			return nil, err
		}
	}
	response := new(api.Response)
	for _, host := range hosts {
		response.Hosts = append(response.Hosts, hostRecord(view, host, query.Slots))
	}
	return response, nil
}

func hostRecord(view *cluster.State, host *cluster.Host, inSlots bool) *api.HostRecord {
	profile := host.Profile
	record := &api.HostRecord{
		Name: host.Name, Status: host.Status(), Server: host.Server,
		Type: profile.Type, Model: profile.Model, CpuFactor: profile.CPUFactor, Facts: host.Facts, Load: host.Load,
		Tasks: occupancy(host.Tasks, host.Slots, inSlots), UsedSlots: uint32(host.UsedSlots), Closed: host.Closure,
	}
	if host.MaxSlots != cluster.NoSlotLimit {
		record.MaxSlots = new(uint32(host.MaxSlots))
	}
	describeHostPolicies(view, host, record)
	values := cluster.HostValues{State: view, Host: host}
	for _, resource := range view.Config.Catalog.All() {
		value, reserved := values.Value(resource), values.Reserved(resource)
		switch {
		case !value.Defined || resource.ID < resreq.FirstSite && reserved == 0:
		case resource.Kind != resreq.Boolean:
			record.Values = append(record.Values, &api.ResourceRecord{
				Name: resource.Name, Text: value.Text, Available: value.Max, Reserved: reserved.Value(),
				Shared: profile.Pools[resource.ID] != nil,
			})
		case slices.Contains(profile.Exclusive, resource):
			record.Resources = append(record.Resources, "!"+resource.Name)
		case value.Max != 0:
			record.Resources = append(record.Resources, resource.Name)
		}
	}
	return record
}

func (c *call) describeCluster(view *cluster.State) *api.Response {
	conf := view.Config
	record := &api.ClusterRecord{
		Name: conf.Cluster, Master: conf.Master().Name, Leader: c.Name, RunningJobs: uint64(view.RunCount()),
		Administrator: cmp.Or(conf.PrimaryAdmin, c.Owner), Hosts: uint32(len(conf.Hosts)),
	}
	for _, host := range conf.Hosts {
		if host.Server {
			record.Servers++
		}
	}
	return &api.Response{Cluster: record}
}
