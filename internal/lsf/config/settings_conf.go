package config

import (
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/lsf/lsfconf"
)

func (l *loader) loadConf() {
	var entries row
	for _, s := range lsfconf.Parse(l.text("lsf.conf")) {
		if at := (place{"lsf.conf", s.Line}); s.Fault != "" {
			l.fail(at, s.Fault)
		} else {
			entries = append(entries, entry{place: at, name: s.Name, value: strings.TrimSpace(s.Value)})
		}
	}
	l.confEntries = entries
	l.apply(&confSettings, entries, target{})
	if first := slices.IndexFunc(l.Hosts, func(h *Host) bool { return h.Server }); len(l.Masters) == 0 && first >= 0 {
		l.Masters = []string{l.Hosts[first].Name}
	}
}

var confSettings = scope{title: "lsf.conf", settings: append([]setting{
	{names: "LSF_UNIT_FOR_LIMITS", note: "the unit of bare sizes; unset, KB in limits and MB in -R", read: readUnit,
		shown: func(c *Config) string { return strings.TrimPrefix(c.Params.LimitUnit.String(), "1 ") }},
	{names: "LSF_ENABLE_TMP_UNIT", unset: "N", note: "tmp follows that unit too",
		read: func(r reading) { r.Params.TmpFollowsUnit = r.on() }},
	{names: "LSB_ENABLE_HPC_ALLOCATION", unset: "N", note: "displays speak of tasks, and an exclusive job holds whole hosts",
		read: func(r reading) { r.Params.HPCAllocation = r.on() }},
	{names: "LSB_STDOUT_DIRECT", unset: "N", note: "output goes straight to its file",
		read: func(r reading) { r.Params.DirectOutput = r.on() }},
	{names: "LSB_JOB_MEMLIMIT LSB_MEMLIMIT_ENFORCE", unset: "N", note: "a job over its memory limit is killed",
		read: func(r reading) { r.Params.EnforceMemoryLimit = r.on() || r.Params.EnforceMemoryLimit }},
	{names: "LSB_RESOURCE_ENFORCE", note: "memory, as LSB_JOB_MEMLIMIT; cpu and gpu are unsupported", read: readEnforcement},
	{names: "LSB_SHORT_HOSTLIST", unset: "N", note: "hosts are shown as 4*hostA",
		read: func(r reading) { r.Params.ShortHostList = r.on() }},
	{names: "LSB_EXIT_IF_CWD_NOTEXIST", unset: "Y", note: "N runs a job in /tmp if its directory is missing",
		read: func(r reading) { r.Params.RunInTmpWithoutCwd = !r.on() }},
	{names: "LSF_MASTER_LIST", note: "the management hosts; unset, the first server", read: readMasters,
		shown: func(c *Config) string { return strings.Join(c.Masters, " ") }},
	{names: "LSF_LOCAL_RESOURCES", note: "a host's own resources, type and model",
		read: func(r reading) { r.defaultFacts.LocalResources = r.localResources(r.entry) }},
	{names: "LSB_MOD_ALL_JOBS", unset: "N", note: "bmod may change a running job's limits and files",
		read: func(r reading) { r.Params.ModifyRunningJobs = r.on() }},
	{names: "LSB_MAILPROG", unset: DefaultMailProgram, note: "the program that sends mail",
		read: func(r reading) { r.Params.MailProgram = r.value }},
	{names: "LSB_MAILTO", unset: "!U", note: "the address; !U is the user and !H the submission host",
		read: func(r reading) { r.Params.MailTo = r.value }},
	{names: "LSB_JOB_REPORT_MAIL", unset: "Y", note: "a job with no output file has its report mailed",
		read: func(r reading) { r.Params.MailReports = r.on() }},
	{names: "LSB_MAILSIZE_LIMIT", note: "the most output that is mailed, in KB",
		read: func(r reading) { r.Params.MailSizeLimit = r.size(lsf.KB) }},
	{names: "LSB_SET_TMPDIR", unset: "N", note: "Y for TMPDIR, or another variable, to name a job's own temporary directory",
		read: readTmpdirVariable},
	{names: "LSF_TMPDIR", unset: "/tmp", note: "where those directories are made", location: true,
		read: func(r reading) { r.Params.Tmpdir = r.value }},
	{names: "LSB_TIME_RESERVE_NUMJOBS", note: "how many blocked jobs hold a planned start, which then does not expire",
		read: func(r reading) { r.TimedPlans = r.count(0) }},
	{names: "LSB_BSUB_PARSE_SCRIPT", note: "bsub reads the #BSUB lines of a script that it is given by name", read: func(r reading) { r.on() }},
	{names: "LSB_SUBK_SHOW_EXEC_HOST LSB_BJOBS_CONSISTENT_EXIT_CODE LSB_API_QUOTE_CMD LSB_PACK_SKIP_ERROR",
		unset: "N", note: "a switch that the commands read", read: func(r reading) { r.on() }},
	{names: "LSB_MAX_PACK_JOBS", note: "the most jobs that bsub -pack sends at once; 0 turns it off", read: func(r reading) { r.count(0) }},
	{names: "LSB_BJOBS_PENDREASON_LEVEL", note: "the level of bjobs -p, from 0 to 3", read: func(r reading) { r.integer(r.entry, 0, 3) }},
	{names: "LSB_BJOBS_FORMAT LSB_JOBID_DISP_LENGTH LSB_BHOSTS_FORMAT LSB_BQUEUES_FORMAT LSF_LSHOSTS_FORMAT LSF_LSLOAD_FORMAT",
		note: "the layout of a command's table"},
	{names: lsfconf.Socket, note: "where commands reach this host's agent", location: true},

	{status: NotNeeded, location: true, note: "a path of LSF's installation", names: `LSF_TOP LSF_CONFDIR LSB_CONFDIR
		LSF_ENVDIR LSF_BINDIR LSF_SERVERDIR LSF_LIBDIR LSB_SHAREDIR LSF_LOGDIR LSB_LOCALDIR LSF_MANDIR LSF_INCLUDEDIR
		LSF_MISC LSF_INDEP LSF_MACHDEP LSF_LINK_PATH LSF_CMD_LOGDIR LSB_CMD_LOGDIR LSF_PIM_INFODIR
		LSF_RES_ACCTDIR LSF_LIM_PLUGINDIR LSF_RES_PLUGINDIR LSF_EGO_ENVDIR XLSF_APPDIR XLSF_UIDDIR EGO_*DIR EGO_TOP`},
	{status: NotNeeded, location: true, note: "a port or address of LSF's daemons", names: `*_PORT *_PORT_RANGE
		LSF_SERVER_HOSTS EGO_MASTER_LIST LSF_MQ_BROKER_HOSTS MQTT_BROKER_HOST`},
	{status: Unsupported, location: true, note: "changes made with bconf are not read", names: "LSF_LIVE_CONFDIR"},
	{status: NotNeeded, note: "a job that outlives its reservation is never suspended for that",
		names: "LSB_DISABLE_SUSPEND_AR_JOBS LSB_DISABLE_SUSPEND_FOR_OPEN_AR"},
	{status: NotNeeded, note: "describes LSF's installation", names: `LSF_VERSION LSF_DEFAULT_INSTALL LSB_MODE
		LSF_ENABLE_EGO LSF_EGO_DAEMON_CONTROL EGO_* LSF_LICENSE_FILE LSF_ENTITLEMENT_FILE LSB_NCPU_ENFORCE LSF_RSH
		LSF_ENABLE_EXTSCHEDULER LSF_ENABLE_CSA LSF_MISC_* LSF_AM_OPTIONS LSF_AFS_CELLNAME`},
	{status: NotNeeded, note: "the kernel names users, and hosts hold certificates", names: `LSF_AUTH LSF_AUTH_DAEMONS
		LSF_AUTH_QUERY_COMMANDS LSF_EAUTH_* LSF_STRICT_CHECKING LSF_MC_NON_PRIVILEGED_PORTS LSF_NON_PRIVILEGED_PORTS`},
	{status: NotNeeded, note: "logging of LSF's daemons", names: `LSF_LOG_* LSF_CMD_LOG_MASK LSB_CMD_LOG_MASK
		LSB_DEBUG* LSF_DEBUG* LSB_TIME_CMD LSB_TIME_MBD LSB_TIME_SBD LSB_TIME_SCH LSF_TIME_* LSF_LIM_DEBUG LSF_RES_DEBUG`},
	{status: NotNeeded, note: "tunes LSF's daemons", names: `LSF_PIM_* LSF_API_CONNTIMEOUT LSF_API_RECVTIMEOUT
		LSB_API_CONNTIMEOUT LSB_API_RECVTIMEOUT LSB_API_VERBOSE LSB_NTRIES LSF_RES_SYNCUP_INTERVAL LSF_RES_TIMEOUT
		LSF_RES_CONNECT_RETRY LSB_QUERY_ENH DAEMON_SHUTDOWN_DELAY LSB_DISABLE_LIMLOCK_EXCL LSF_CALL_LIM_WITH_TCP
		LSF_SEND_CONFINFO_TCP_THRESHOLD LSF_ANNOUNCE_MASTER_TCP_WAITTIME LSB_MAX_JOB_DISPATCH_PER_SESSION
		LSB_MAX_PROBE_SBD LSB_SBD_READ_TIMEOUT LSB_NUM_NIOS_CALLBACK_THREADS LSB_BSUB_ERR_RETRY LSB_JOBINFO_DIR
		LSB_BLOCK_JOBINFO_TIMEOUT LSF_HOST_CACHE_* LSF_GETPWNAM_RETRY LSF_NIOS_* LSF_REJECT_NONLSFHOST
		LSF_MASTER_NSLOOKUP_TIMEOUT LSF_UDP_TO_TCP_THRESHOLD LSB_SIGSTOP LSF_PROCESS_TRACKING LSF_LINUX_CGROUP_ACCT`},
	{status: NotNeeded, note: "requirements are read in the strict and the loose syntax", names: "LSF_STRICT_RESREQ"},
	{status: NotNeeded, note: "X11 travels on the job's own connection", names: "LSB_SSH_XFORWARD_CMD"},
	{status: NotNeeded, note: "there is no lsrun to disable", names: "LSF_DISABLE_LSRUN"},
	{status: NotNeeded, note: "only Nextflow reads it here; the scheduler reads lsb.params", names: "RESOURCE_RESERVE_PER_TASK"},

	{status: Unsupported, note: "hosts match by short name, and are shown as lsf.cluster spells them", names: "LSF_STRIP_DOMAIN"},
	{status: Unsupported, note: "how CPUs are counted is fixed", names: "EGO_DEFINE_NCPUS LSF_DEFINE_NCPUS EGO_ENABLE_DUALCORE LSF_ENABLE_DUALCORE"},
	{status: Unsupported, note: "only LSB_MAILPROG sends mail, and only a job's own", names: "LSB_MAIL* LSB_POSTEXEC_SEND_MAIL"},
	{status: Unsupported, note: "site programs are not run", names: "LSB_ESUB_METHOD LSF_EEXEC_USER LSB_PRE_POST_EXEC_USER LSB_JOB_STARTER"},
	{status: Unsupported, note: "there is no resource connector", names: "LSB_RC_* EBROKERD_*"},
	{status: Unsupported, note: "only the hosts of lsf.cluster join", names: "LSF_DYNAMIC_HOST_* LSF_REG_FLOAT_HOSTS"},
	{status: Unsupported, note: "GPUs are not scheduled", names: "LSB_GPU_* LSF_GPU_* LSF_DCGM_*"},
	{status: Unsupported, note: "the commands keep their default layout", names: `LSB_BJOBS_DISPLAY_ENH LSB_DISPLAY_YEAR
		LSB_SUPPRESS_CUSTOM_REASONS LSB_BHIST_* LSB_BPEEK_* LSB_MEMLIMIT_ENF_CONTROL LSF_DISPLAY_ALL_TSC`},
	{status: Unsupported, note: "has no effect", names: `LSF_ROOT_USER LSF_ROOT_REX LSF_HPC_EXTENSIONS
		LSB_PACK_* LSB_JOB_TMPDIR LSB_JOB_CPULIMIT LSB_DEFAULTQUEUE LSB_DEFAULTPROJECT
		LSB_SUB_COMMANDNAME LSB_MIXED_PATH_* LSB_REQUEUE_TO_BOTTOM LSB_HJOB_PER_SESSION
		LSB_DISABLE_RERUN_POST_EXEC LSB_INTERACT_MSG_* LSB_CHUNK_RUSAGE LSB_KRB_* LSB_AFS_* LSB_ECHKPNT_* LSB_MIG2PEND
		LSB_FANOUT_* LSF_DJOB_* LSB_DJOB_* LSF_DATA_* LSF_LIC_SCHED_* LSB_MC_* LSF_MC_* LSF_BIND_JOB LSF_USER_DOMAIN
		LSF_ULDB_DOMAIN LSF_USE_HOSTEQUIV LSF_LOAD_USER_PROFILE LSF_INTERACTIVE_STDERR LSF_RES_ACCT LSF_CGROUP_*
		LSB_CGROUP_* LSF_COLLECT_ENERGY_USAGE LSB_UTMP LSB_ENABLE_PERF_METRICS_LOG LSB_BWAIT_* LSB_SKIP_FULL_HOSTS`},
}, elimSettings...)}

func readUnit(r reading) {
	unit, known := lsf.ParseUnit(r.value)
	if !known {
		r.unreadable(r.entry, "KB, MB, GB, TB, PB or EB")
		return
	}
	r.Params.LimitUnit, r.Params.UnitIsSet = unit, true
}

func readTmpdirVariable(r reading) {
	switch on, isSwitch := lsfconf.Switch(r.value); {
	case on:
		r.Params.TmpdirVariable = "TMPDIR"
	case isSwitch:
	case isVariableName(r.value):
		r.Params.TmpdirVariable = r.value
	default:
		r.unreadable(r.entry, "Y, N or the name of a variable")
	}
}

func readEnforcement(r reading) {
	for _, resource := range words(strings.ToLower(r.value)) {
		if resource == "memory" {
			r.Params.EnforceMemoryLimit = true
		} else {
			r.unsupported("only memory is enforced")
		}
	}
}

func readMasters(r reading) {
	for _, name := range words(r.value) {
		if host, found := r.Host(name); !found {
			r.warn(r.place, fmt.Sprintf("%s names %s, which is not a host of lsf.cluster", r.name, name))
		} else if !slices.Contains(r.Masters, host.Name) {
			r.Masters = append(r.Masters, host.Name)
		}
	}
}
