package cli

// historyCommands look back.
var historyCommands = [...]entry{
	{"bhist", "Show what has happened to jobs", func() command { return new(bhist) }},
	{"bacct", "Sum up what finished jobs have used", func() command { return new(bacct) }},
}
