package cli

import (
	"basalt/api"
)

// siteCommands show and administer the cluster.
var siteCommands = [...]entry{
	{"bqueues", "List queues", func() command { return new(bqueues) }},
	{"bapp", "List application profiles", func() command { return new(bapp) }},
	{"busers", "Count the tasks of users", func() command { return new(busers) }},
	{"bugroup", "List user groups", newBugroup},
	{"bmgroup", "List host groups", newBmgroup},
	{"bparams", "Show the settings of lsb.params", func() command { return new(bparams) }},
	{"blimits", "Show limits and what jobs hold under them", func() command { return new(blimits) }},
	{"bhpart", "Show the fair shares of host partitions", func() command { return new(bhpart) }},
	{"bslots", "Show the idle slots that backfill can use", func() command { return new(bslots) }},
	{"bsla", "Show service classes", func() command { return new(bsla) }},
	{"bresources", "Show guaranteed pools, or lsb.resources", func() command { return new(bresources) }},
	{"bhosts", "List hosts and their jobs", func() command { return new(bhosts) }},
	{"lshosts", "List hosts and their resources", func() command { return new(lshosts) }},
	{"lsload", "List hosts and their load", func() command { return new(lsload) }},
	{"lsinfo", "List resources, host types and host models", func() command { return new(lsinfo) }},
	{"lsid", "Name the cluster", func() command { return new(lsid) }},
	{"lsclusters", "Show the cluster and count its hosts", func() command { return new(lsclusters) }},
	{"badmin", "Administer the configuration, queues and hosts", func() command { return new(badmin) }},
	{"lsadmin", "Check, apply or show the configuration", func() command { return new(lsadmin) }},
}

func askSite(request *api.SiteRequest) (*api.SiteAnswer, error) {
	response, err := call(&api.Request{Verb: &api.Request_Site{Site: request}})
	return response.GetSite(), err
}

func askAbout(topic api.SiteRequest_Topic, names ...string) (*api.SiteAnswer, error) {
	return askSite(&api.SiteRequest{Topic: topic, Names: names})
}

func askCluster() (*api.ClusterRecord, error) {
	answer, err := ask(&api.Request{Verb: &api.Request_Cluster{Cluster: &api.ClusterQuery{}}})
	return answer.GetCluster(), err
}
