package cli

// jobCommands list and control jobs.
var jobCommands = [...]entry{
	{"bjobs", "List jobs", func() command { return new(bjobs) }},
	{"bkill", "End or signal jobs", func() command { return new(bkill) }},
	{"bstop", "Suspend jobs", func() command { return new(bstop) }},
	{"bresume", "Resume suspended or held jobs", func() command { return new(bresume) }},
	{"brequeue", "Run jobs again", func() command { return new(brequeue) }},
	{"bwait", "Wait for a condition on jobs", func() command { return new(bwait) }},
}
