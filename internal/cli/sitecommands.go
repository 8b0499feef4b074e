package cli

// siteCommands show and administer the cluster.
var siteCommands = [...]entry{
	{"bqueues", "List queues", func() command { return new(bqueues) }},
	{"bhosts", "List hosts and their jobs", func() command { return new(bhosts) }},
	{"lshosts", "List hosts and their resources", func() command { return new(lshosts) }},
	{"lsload", "List hosts and their load", func() command { return new(lsload) }},
	{"lsid", "Name the cluster", func() command { return new(lsid) }},
	{"badmin", "Check or apply the configuration", func() command { return new(badmin) }},
	{"lsadmin", "Check or apply the configuration", func() command { return new(lsadmin) }},
}
