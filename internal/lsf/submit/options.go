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
	// Heading is on the first option of each part of the help.
	Heading string
	// Difference says how it departs from LSF's, if it does.
	Difference string

	// An option that Basalt honours has set. For the others, check judges the value, if it has any syntax.
	set   func(r *Request, value string) error
	check func(value string) error

	variantOf string // the option that it competes with, as -oo does with -o
	maxLength int    // if less than maxText
	// standsAlone is for options that need no command, and mean nothing in a directive.
	standsAlone bool
	// fixed is for options that bmod cannot change.
	fixed bool
	// sample is a value that fills every field that the option sets, if "1" does not. bmod names fields with it.
	sample string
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
	sampleDate    = "9999:1:1:0:0"
	needsNoSSH    = "Uses no ssh: every stream between hosts is encrypted already"
)

// The linker lays this out, so it costs nothing at start-up as long as no row calls a function.
var options = [...]Option{
	{Heading: "Where it runs",
		Name: "q", Value: `"queue ..."`, Summary: "Use the first of these queues that accepts the job", set: setQueues,
		Difference: "A queue whose hosts could never run the job is passed over"},
	{Name: "n", Value: "min[,max]", Summary: "Number of tasks in the job", set: setTasks},
	{Name: "nnodes", Value: "count", Summary: "Number of whole hosts", set: setNodes,
		Difference: "Needs no CSM, needs a queue that allows -x, and may go with -n"},
	{Name: "R", Value: "requirement", Summary: "Resource requirement; several accumulate", set: addRequirement,
		Difference: "One that no host could ever meet is refused, and so are the sections that Basalt lacks"},
	{Name: "m", Value: `"host[+[level]] ..."`, Summary: "Hosts or host groups, with preferences", set: setHosts},
	{Name: "hostfile", Value: "file", Summary: "Exactly these hosts: a name and a number of tasks on each line", set: setHostFile},
	{Name: "x", Summary: "Share no host with another job", set: setExclusive},
	{Name: "U", Value: "reservation", Summary: "Only in this advance reservation, as brsvs lists them", set: setReservation,
		Difference: "A job of the reservation's users also uses it without -U, after those that name it"},
	{Name: "app", Value: "profile", Summary: "Application profile, as bapp lists them", set: setApplication},
	{Name: "sla", Value: "class", Summary: "Service class, as bsla lists them", set: setServiceClass},

	{Heading: "When it runs",
		Name: "w", Value: "expression", Summary: "Wait for other jobs", set: setDependency},
	{Name: "ti", Summary: "End the job as soon as its dependency can never hold", set: setKillIfOrphaned},
	{Name: "H", Summary: "Hold the job until bresume", set: setHold, fixed: true},
	{Name: "b", Value: dateSyntax, Summary: "Start no earlier than this", set: setBegin, sample: sampleDate},
	{Name: "t", Value: dateSyntax, Summary: "End the job at this time", set: setDeadline, sample: sampleDate},
	{Name: "sp", Value: "priority", Summary: "Priority within the queue; higher starts sooner", set: setPriority},
	{Name: "ptl", Value: timeSyntax, Summary: "Pending time limit, for monitors to read", set: setPendingLimit},
	{Name: "eptl", Value: timeSyntax, Summary: "Eligible pending time limit, likewise", set: setEligibleLimit},

	{Heading: "Limits",
		Name: "W", Value: runTimeSyntax, Summary: "Run limit; 0 is the same as giving none", set: setRunLimit,
		Difference: "Also takes 0 and fractions of a minute"},
	{Name: "We", Value: runTimeSyntax, Summary: "Estimated run time, which never kills", set: setEstimate},
	{Name: "c", Value: runTimeSyntax, Summary: "CPU time limit for the whole job", set: setCPULimit},
	{Name: "M", Value: "size[!]", Summary: "Memory limit; with !, kill at once", set: setMemoryLimit, sample: "1!"},
	{Name: "Mmax", Value: "size", Summary: "If killed for its memory, run again with twice as much, up to this",
		Difference: "LSF lacks it", set: setMemoryCeiling},
	{Name: "v", Value: "size", Summary: "Virtual memory limit for the whole job", set: setSwapLimit},
	{Name: "p", Value: "count", Summary: "Most processes at once", set: setProcessLimit},
	{Name: "T", Value: "count", Summary: "Most threads at once", set: setThreadLimit},
	{Name: "C", Value: "size", Summary: "Largest core file; 0 for none", set: setCoreLimit},
	{Name: "S", Value: "size", Summary: "Stack limit for each process", set: setStackLimit},
	{Name: "D", Value: "size", Summary: "Data limit for each process; a bare number is KB", set: setDataLimit},
	{Name: "F", Value: "size", Summary: "Largest file; a bare number is KB", set: setFileLimit},
	{Name: "ul", Summary: "Take the limits not given from this shell's ulimits", set: setUserLimits, fixed: true},
	{Name: "wa", Value: "signal", Summary: "Signal that warns of the job's end", set: setWarningSignal},
	{Name: "wt", Value: timeSyntax, Summary: "How early the warning comes", set: setWarningTime},

	{Heading: "Files and environment",
		Name: "o", Value: "file", Summary: "Append standard output; %J is the job ID, %I the index", set: appendStdout,
		Difference: "A missing directory is made, and output with nowhere to go is kept for bpeek"},
	{Name: "oo", Value: "file", Summary: "As -o, but overwrite", set: overwriteStdout, variantOf: "o"},
	{Name: "e", Value: "file", Summary: "Append standard error", set: appendStderr},
	{Name: "eo", Value: "file", Summary: "As -e, but overwrite", set: overwriteStderr, variantOf: "e"},
	{Name: "i", Value: "file", Summary: "Standard input", set: setStdin},
	{Name: "is", Value: "file", Summary: "Standard input, copied at submission", set: spoolStdin, variantOf: "i", fixed: true},
	{Name: "cwd", Value: "directory", Summary: "Working directory", set: setCwd,
		Difference: "If it is missing, other hosts are tried and then the job exits; it never runs in /tmp"},
	{Name: "outdir", Value: "directory", Summary: "Directory to make for the job's output", set: setOutputDir},
	{Name: "f", Value: `"local operator [remote]"`, Summary: "Copy a file: > before, < or << after, >< both", set: addTransfer, sample: "1 >"},
	{Name: "Zs", Summary: "Run a copy of the program, made at submission", set: spoolCommand, fixed: true},
	{Name: "exact", Summary: "Pass the command's words on as they are, with no expansion",
		Difference: "LSF lacks it", set: keepWordsExact, fixed: true},
	{Name: "env", Value: `"item, ..."`, Summary: "Variables to pass on; several accumulate", set: addEnvironment, fixed: true},
	{Name: "L", Value: "shell", Summary: "Take the environment from this login shell", set: setLoginShell, maxLength: 58, sample: "/1"},

	{Heading: "Names and accounts",
		Name: "J", Value: "name[[indices][%limit]]", Summary: "Job name; an index list makes an array", set: setName},
	{Name: "Jd", Value: "text", Summary: "Description", set: setDescription},
	{Name: "g", Value: "/group", Summary: "Job group, which is made if need be", set: setJobGroup, maxLength: 512, sample: "/1"},
	{Name: "P", Value: "project", Summary: "Project to charge", set: setProject, maxLength: 511},
	{Name: "G", Value: "group", Summary: "User group to charge", set: setUserGroup},
	{Name: "Lp", Value: "project", Summary: "Licence project", set: setLicenseProject,
		Difference: "Recorded and shown; there is no License Scheduler"},

	{Heading: "Before, after and on failure",
		Name: "E", Value: "command", Summary: "Run this first; if it fails, the job waits again", set: setPreExec},
	{Name: "Ep", Value: "command", Summary: "Run this after the job has ended", set: setPostExec},
	{Name: "Q", Value: `"code ..."`, Summary: `Exit codes that requeue the job, such as "all ~1"`, set: setRequeueCodes},
	{Name: "r", Summary: "Run the job again if its host fails", set: setRerunnable},
	{Name: "rn", Summary: "Never run it again, whatever the queue says", set: setNotRerunnable, variantOf: "r"},
	{Name: "B", Summary: "Mail when the job starts", set: setMailAtStart},
	{Name: "N", Summary: "Mail the report when the job ends", set: setMailAtEnd},
	{Name: "Ne", Summary: "Mail the report if the job fails", set: setMailOnExit, variantOf: "N"},
	{Name: "u", Value: "address", Summary: "Where mail goes", set: setMailTo, maxLength: 511},

	{Heading: "Staying with the job",
		Name: "K", Summary: "Wait for the job, and exit with its status", set: setWait, fixed: true},
	{Name: "I", Summary: "Connect the job to this command's input and output", set: interactByPipes, fixed: true},
	{Name: "Ip", Summary: "As -I, with a terminal", set: interactByTerminal, variantOf: "I", fixed: true},
	{Name: "Is", Summary: "As -Ip, for a shell: Ctrl-C and Ctrl-Z go to the job", set: interactAsShell, variantOf: "I", fixed: true},
	{Name: "IS", Summary: "The same as -I", set: interactByPipes, variantOf: "I", fixed: true, Difference: needsNoSSH},
	{Name: "ISp", Summary: "The same as -Ip", set: interactByTerminal, variantOf: "I", fixed: true, Difference: needsNoSSH},
	{Name: "ISs", Summary: "The same as -Is", set: interactAsShell, variantOf: "I", fixed: true, Difference: needsNoSSH},
	{Name: "tty", Summary: "With -I and -o or -e, show the output as well", set: setCopyToTerminal, fixed: true},
	{Name: "XF", Summary: "Show the job's X11 windows here; implies -I", set: setForwardX11, fixed: true,
		Difference: "Uses no ssh, and makes the job interactive"},

	{Heading: "Others",
		Name: "pack", Value: "file", Summary: "Submit a job for each line of the file", set: setPack, standsAlone: true, fixed: true,
		Difference: "Works unless LSB_MAX_PACK_JOBS is 0"},
	{Name: "h", Summary: "Show this help", set: setHelp, standsAlone: true},
	{Name: "help", Summary: "The same as -h", set: setHelp, standsAlone: true},
	{Name: "V", Summary: "Show the version", set: setVersion, standsAlone: true},

	{Name: "gpu", Value: `- | "key=value:..."`, Summary: "GPUs", check: checkGPU},
	{Name: "hl", Summary: "Memory limits are per host"},
	{Name: "a", Value: `"esub ..."`, Summary: "Submission filters"},
	{Name: "IX", Summary: "Interactive, with X11 over ssh", variantOf: "I"},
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
