// Package submit reads what users give bsub: options, #BSUB directives, the command's words, -env and dates.
// One table describes every option. Its errors are of type *lsf.Refusal.
package submit

// maxText is LSF's limit on a name, a path or any other value.
const maxText = 4094

// Option is a row of the table.
type Option struct {
	Name    string // without the dash
	Value   string // how its value is written; empty for a flag
	Summary string

	// An option that Basalt honours has set. For the others, check judges the value, if it has any syntax.
	set   func(r *Request, value string) error
	check func(value string) error

	variantOf string // the option that it competes with, as -oo does with -o
	maxLength int    // if less than maxText
	// standsAlone is for options that need no command, and mean nothing in a directive.
	standsAlone bool
}

// Honoured reports whether Basalt acts on the option. The rest are parsed, then refused by name.
func (o *Option) Honoured() bool { return o.set != nil }

// Usage is the option as a manual writes it: "-n min[,max]".
func (o *Option) Usage() string {
	if o.Value == "" {
		return "-" + o.Name
	}
	return "-" + o.Name + " " + o.Value
}

// family is shared by options of which only one can apply.
func (o *Option) family() string {
	if o.variantOf != "" {
		return o.variantOf
	}
	return o.Name
}

// Options returns the table, which the caller must not change.
func Options() []Option { return options[:] }

const (
	timeSyntax    = "[hour:]minute"
	runTimeSyntax = timeSyntax + "[/host]"
	dateSyntax    = "[[[year:]month:]day:]hour:minute"
)

// The linker lays this out, so it costs nothing at start-up as long as no row calls a function.
var options = [...]Option{
	{Name: "q", Value: `"queue ..."`, Summary: "Use the first of these queues that accepts the job", set: setQueues},
	{Name: "n", Value: "min[,max]", Summary: "Number of tasks", set: setTasks},
	{Name: "R", Value: "requirement", Summary: "Resource requirement; several accumulate", set: addRequirement},
	{Name: "m", Value: `"host[+[level]] ..."`, Summary: "Hosts or host groups, with preferences", set: setHosts},
	{Name: "x", Summary: "Share no host with another job", set: setExclusive},
	{Name: "W", Value: runTimeSyntax, Summary: "Run limit; 0 is the same as giving none", set: setRunLimit},
	{Name: "We", Value: runTimeSyntax, Summary: "Estimated run time, which never kills", set: setEstimate},
	{Name: "M", Value: "size[!]", Summary: "Memory limit; with !, kill at once", set: setMemoryLimit},
	{Name: "J", Value: "name[[indices][%limit]]", Summary: "Job name; an index list makes an array", set: setName},
	{Name: "w", Value: "expression", Summary: "Wait for other jobs", set: setDependency},
	{Name: "ti", Summary: "End the job as soon as its dependency can never hold", set: setKillIfOrphaned},
	{Name: "H", Summary: "Hold the job until bresume", set: setHold},
	{Name: "b", Value: dateSyntax, Summary: "Start no earlier than this", set: setBegin},
	{Name: "o", Value: "file", Summary: "Append standard output; %J is the job ID, %I the index", set: appendStdout},
	{Name: "oo", Value: "file", Summary: "As -o, but overwrite", set: overwriteStdout, variantOf: "o"},
	{Name: "e", Value: "file", Summary: "Append standard error", set: appendStderr},
	{Name: "eo", Value: "file", Summary: "As -e, but overwrite", set: overwriteStderr, variantOf: "e"},
	{Name: "i", Value: "file", Summary: "Standard input", set: setStdin},
	{Name: "cwd", Value: "directory", Summary: "Working directory", set: setCwd},
	{Name: "env", Value: `"item, ..."`, Summary: "Variables to pass on; several accumulate", set: addEnvironment},
	{Name: "P", Value: "project", Summary: "Project to charge", set: setProject, maxLength: 511},
	{Name: "K", Summary: "Wait for the job, and exit with its status", set: setWait},
	{Name: "r", Summary: "Run the job again if its host fails", set: setRerunnable},
	{Name: "rn", Summary: "Never run it again, whatever the queue says", set: setNotRerunnable, variantOf: "r"},
	{Name: "h", Summary: "Print the usage", set: setHelp, standsAlone: true},
	{Name: "help", Summary: "The same as -h", set: setHelp, standsAlone: true},
	{Name: "V", Summary: "Print the version", set: setVersion, standsAlone: true},

	{Name: "hostfile", Value: "file", Summary: "Hosts and slot counts"},
	{Name: "gpu", Value: `- | "key=value:..."`, Summary: "GPUs", check: checkGPU},
	{Name: "U", Value: "reservation", Summary: "Advance reservation"},
	{Name: "app", Value: "profile", Summary: "Application profile"},
	{Name: "sla", Value: "class", Summary: "Service class"},
	{Name: "t", Value: dateSyntax, Summary: "Deadline", check: checkDate},
	{Name: "sp", Value: "priority", Summary: "Priority among the user's jobs", check: checkCount},
	{Name: "G", Value: "group", Summary: "User group to charge for fair share"},
	{Name: "ptl", Value: timeSyntax, Summary: "Pending time limit", check: checkDuration},
	{Name: "eptl", Value: timeSyntax, Summary: "Eligible pending time limit", check: checkDuration},
	{Name: "c", Value: runTimeSyntax, Summary: "CPU time limit", check: checkRunTime},
	{Name: "v", Value: "size", Summary: "Virtual memory limit", check: checkSize},
	{Name: "p", Value: "count", Summary: "Process limit", check: checkCount},
	{Name: "T", Value: "count", Summary: "Thread limit", check: checkCount},
	{Name: "C", Value: "size", Summary: "Core file limit", check: checkSize},
	{Name: "S", Value: "size", Summary: "Stack limit", check: checkSize},
	{Name: "D", Value: "size", Summary: "Data segment limit", check: checkSize},
	{Name: "F", Value: "size", Summary: "File size limit", check: checkSize},
	{Name: "hl", Summary: "Memory limits are per host"},
	{Name: "ul", Summary: "Take limits from the submitter's ulimits"},
	{Name: "wa", Value: "signal", Summary: "Warning signal", check: checkSignal},
	{Name: "wt", Value: timeSyntax, Summary: "How early the warning comes", check: checkDuration},
	{Name: "is", Value: "file", Summary: "Standard input, copied at submission", variantOf: "i"},
	{Name: "outdir", Value: "directory", Summary: "Output directory"},
	{Name: "L", Value: "shell", Summary: "Login shell for the environment", check: checkAbsolute, maxLength: 58},
	{Name: "f", Value: `"local operator [remote]"`, Summary: "Copy a file", check: checkTransfer},
	{Name: "Zs", Summary: "Spool the command file"},
	{Name: "Jd", Value: "text", Summary: "Description"},
	{Name: "Lp", Value: "project", Summary: "Licence project"},
	{Name: "g", Value: "/group", Summary: "Job group", check: checkAbsolute, maxLength: 512},
	{Name: "E", Value: "command", Summary: "Pre-execution command"},
	{Name: "Ep", Value: "command", Summary: "Post-execution command"},
	{Name: "a", Value: `"esub ..."`, Summary: "Submission filters"},
	{Name: "Q", Value: `"code ..."`, Summary: "Exit codes that requeue the job", check: checkExitCodes},
	{Name: "B", Summary: "Mail when the job starts"},
	{Name: "N", Summary: "Mail the report"},
	{Name: "Ne", Summary: "Mail the report if the job fails", variantOf: "N"},
	{Name: "u", Value: "address", Summary: "Where mail goes", maxLength: 511},
	{Name: "I", Summary: "Interactive"},
	{Name: "Ip", Summary: "Interactive, with a terminal", variantOf: "I"},
	{Name: "Is", Summary: "Interactive, with a terminal in shell mode", variantOf: "I"},
	{Name: "IS", Summary: "As -I, over ssh", variantOf: "I"},
	{Name: "ISp", Summary: "As -Ip, over ssh", variantOf: "I"},
	{Name: "ISs", Summary: "As -Is, over ssh", variantOf: "I"},
	{Name: "IX", Summary: "Interactive, with X11 over ssh", variantOf: "I"},
	{Name: "XF", Summary: "Forward X11"},
	{Name: "tty", Summary: "Show an interactive job's output as well as writing it"},
	{Name: "pack", Value: "file", Summary: "Many submissions, one a line", standsAlone: true},
	{Name: "json", Value: "file", Summary: "Options from a JSON file", standsAlone: true},
	{Name: "yaml", Value: "file", Summary: "Options from a YAML file", standsAlone: true},
	{Name: "jsdl", Value: "file", Summary: "Options from a JSDL file", standsAlone: true},
	{Name: "jsdl_strict", Value: "file", Summary: "As -jsdl, without extensions", standsAlone: true},
	{Name: "ar", Summary: "Resize automatically"},
	{Name: "rnc", Value: "command", Summary: "Resize notification command"},
	{Name: "k", Value: `"directory [period]"`, Summary: "Checkpointing"},
	{Name: "mig", Value: "minutes", Summary: "Migration threshold", check: checkNumber},
	{Name: "s", Value: "signal", Summary: "Signal to send when a run window closes", check: checkSignal},
	{Name: "ext", Value: "options", Summary: "External scheduler options"},
	{Name: "extsched", Value: "options", Summary: "The same as -ext", variantOf: "ext"},
	{Name: "clusters", Value: `"cluster ..."`, Summary: "Clusters to forward to"},
	{Name: "data", Value: `"file ..."`, Summary: "Data to stage"},
	{Name: "datachk", Summary: "Check the data to stage"},
	{Name: "datagrp", Value: "group", Summary: "Group that may read staged data"},
	{Name: "freq", Value: "frequency", Summary: "CPU frequency"},
	{Name: "jobaff", Value: "preferences", Summary: "Placement relative to other jobs"},
	{Name: "notify", Value: `"state ..."`, Summary: "States to notify of"},
	{Name: "rcacct", Value: "account", Summary: "Account for cloud hosts"},
	{Name: "network", Value: "requirement", Summary: "Network resources"},
	{Name: "nnodes", Value: "count", Summary: "Number of whole hosts", check: checkCount},
	{Name: "alloc_flags", Value: `"flag ..."`, Summary: "CSM allocation flags"},
	{Name: "csm", Value: "y | n", Summary: "CSM expert mode", check: checkSwitch},
	{Name: "jsm", Value: "y | n | d", Summary: "CSM job step manager", check: checkStepManager},
	{Name: "smt", Value: "count", Summary: "CSM threads for each core", check: checkNumber},
	{Name: "cn_cu", Value: "requirement", Summary: "CSM compute units"},
	{Name: "cn_mem", Value: "size", Summary: "CSM memory on compute nodes", check: checkSize},
	{Name: "ln_mem", Value: "size", Summary: "CSM memory on the launch node", check: checkSize},
	{Name: "ln_slots", Value: "count", Summary: "CSM slots on the launch node", check: checkCount},
	{Name: "core_isolation", Value: "count", Summary: "CSM cores kept for the system", check: checkIsolation},
	{Name: "stage", Value: "options", Summary: "CSM burst buffer staging"},
	{Name: "step_cgroup", Value: "y | n", Summary: "CSM cgroup for each step", check: checkSwitch},
}
