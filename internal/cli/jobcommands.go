package cli

import "basalt/api"

// jobCommands list and control jobs.
var jobCommands = [...]entry{
	{"bjobs", "List jobs", func() command { return new(bjobs) }},
	{"bkill", "End or signal jobs", func() command { return new(bkill) }},
	{"bstop", "Suspend jobs", func() command { return new(bstop) }},
	{"bresume", "Resume suspended or held jobs", func() command { return new(bresume) }},
	{"brequeue", "Run jobs again", func() command { return new(brequeue) }},
	{"bswitch", "Move jobs to another queue", func() command { return new(bswitch) }},
	{"btop", "Move a waiting job to the front of its queue", func() command { return &mover{action: api.Control_TOP} }},
	{"bbot", "Move a waiting job to the back of its queue", func() command { return &mover{action: api.Control_BOTTOM} }},
	{"brun", "Start a waiting job at once", func() command { return new(brun) }},
	{"bjdepinfo", "Show what a job depends on, or what depends on it", func() command { return new(bjdepinfo) }},
	{"bpost", "Post a message to a job", func() command { return new(bpost) }},
	{"bread", "Read a message that was posted to a job", func() command { return new(bread) }},
	{"bstatus", "Show or set a job's external status", func() command { return new(bstatus) }},
	{"bgadd", "Create a job group", func() command { return new(bgadd) }},
	{"bgmod", "Change a job group's limit", func() command { return new(bgmod) }},
	{"bgdel", "Delete job groups", func() command { return new(bgdel) }},
	{"bjgroup", "List job groups", func() command { return new(bjgroup) }},
	{"bwait", "Wait for a condition on jobs", func() command { return new(bwait) }},
}
