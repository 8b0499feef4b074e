package config

import (
	"strings"
	"time"
)

// Policies are the rules of scheduling that reach beyond one queue or host.
type Policies struct {
	Limits              []*Limit
	ShareTrees          []*ShareTree // of queues and of host partitions
	ShareFactors        ShareFactors // of lsb.params
	ServiceClasses      []*ServiceClass
	GuaranteePools      []*GuaranteePool
	ReservationPolicies []*ReservationPolicy
	ResourceSections    []*Section // the limits, pools and policies, as lsb.resources has them
	// TimedPlans is LSB_TIME_RESERVE_NUMJOBS: how many jobs may hold a planned start, which then does not expire.
	// Zero leaves MAX_RESERVE_TIME in force.
	TimedPlans           int
	RunLimitRatio        int           // JOB_RUNLIMIT_RATIO; zero is none
	MaxPreemptions       int           // MAX_JOB_PREEMPT, for queues that do not say; zero is no limit
	PreemptExclusive     bool          // PREEMPT_JOBTYPE has EXCLUSIVE
	PreemptBackfill      bool          // PREEMPT_JOBTYPE has BACKFILL
	DrainForSystem       bool          // SYSTEM_AR_ACTION=drain
	DrainHorizon         time.Duration // AR_DRAIN_HORIZON
	ReservationsPerOwner int           // ADVRSV_USER_LIMIT
	Pending              PendingLimit  // of the whole cluster
	SubmitRetryInterval  time.Duration // SUB_TRY_INTERVAL
	preemptionOff        bool
	oneGroupLimits       bool // ENFORCE_ONE_UG_LIMITS
}

// Consumer is all about a job that limits, shares and service classes go by.
type Consumer struct {
	Person
	UserGroup, Queue, Project, Application, LicenseProject string
}

var policyParams = []setting{
	{names: "MBD_SLEEP_TIME", unset: "60", note: "the seconds in one unit of MAX_RESERVE_TIME; Basalt itself does not poll",
		read: func(r reading) { r.reserveUnit = max(time.Second, r.duration(time.Second, 0)) }},
	{names: "JOB_RUNLIMIT_RATIO", note: "the most that a job's run limit may be, as a multiple of its estimate",
		read: func(r reading) { r.RunLimitRatio = r.count(0) }},
	{names: "MAX_JOB_PREEMPT", note: "how often a job may be preempted, unless its queue says",
		read: func(r reading) { r.MaxPreemptions = r.count(1) }},
	{names: "PREEMPT_JOBTYPE", note: "EXCLUSIVE and BACKFILL let such jobs take part in preemption", read: func(r reading) {
		chosen := r.keywords(r.entry, "EXCLUSIVE", "BACKFILL")
		r.PreemptExclusive, r.PreemptBackfill = chosen[0], chosen[1]
	}},
	{names: "ENFORCE_ONE_UG_LIMITS", formerly: "ENFORCE_ONE_UG_LIMIT", unset: "N",
		note: "a job with -G is bound by the limits of that group and its parents, and by no other group's",
		read: func(r reading) { r.oneGroupLimits = r.on() }},
	{names: "MAX_PEND_JOBS", note: "the most pending jobs in the cluster",
		read: func(r reading) { r.Pending.Jobs = r.pendingLimit() }},
	{names: "MAX_PEND_SLOTS", note: "the most slots that pending jobs may ask for",
		read: func(r reading) { r.Pending.Slots = r.pendingLimit() }},
	{names: "SUB_TRY_INTERVAL", unset: "60", note: "seconds before bsub tries again at a pending limit",
		read: func(r reading) { r.SubmitRetryInterval = r.duration(time.Second, 1) }},
	{names: "SYSTEM_AR_ACTION", unset: "kill", note: "kill or drain what still runs when a system reservation begins", read: readSystemAction},
	{names: "AR_DRAIN_HORIZON", unset: "1440", note: "Basalt's own: minutes before a system reservation in which jobs of unknown length wait",
		read: func(r reading) { r.DrainHorizon = r.duration(time.Minute, 0) }},
	{names: "ADVRSV_USER_LIMIT", unset: "100", note: "the most reservations of one user or group",
		read: func(r reading) { r.ReservationsPerOwner = r.count(1) }},
}

func (r reading) pendingLimit() int {
	r.Pending.Place = r.String()
	return r.count(0)
}

func readSystemAction(r reading) {
	r.DrainForSystem = strings.EqualFold(r.value, "drain")
	if !r.DrainForSystem && !strings.EqualFold(r.value, "kill") {
		r.unreadable(r.entry, "kill or drain")
	}
}

// loadPolicies reads the files that refer to users, hosts, queues and profiles alike.
func (l *loader) loadPolicies() {
	l.readFile("lsb.serviceclasses", sectionReader{"ServiceClass", l.readServiceClass})
	l.readFile("lsb.resources",
		l.eachRow("Limit", &limitColumns, l.addLimitRow),
		sectionReader{"GuaranteedResourcePool", l.readGuaranteePool},
		sectionReader{"ResourceReservation", l.readReservationPolicy},
		l.eachRow("ReservationUsage", &usageColumns, l.addReservationUsage),
		l.skipped("HostExport", "there is no MultiCluster"),
		l.skipped("SharedResourceExport", "there is no MultiCluster"),
		l.skipped("PowerPolicy", "there is no power management"))
	l.checkClassesHavePools()
	l.reportUnusedFiles()
}

func (l *loader) reportUnusedFiles() {
	for _, file := range []struct {
		name   string
		status Status
		note   string
	}{
		{"lsb.globalpolicies", Unsupported, "there is no MultiCluster"},
		{"lsb.reasons", Unsupported, "pending reasons keep their own wording"},
		{"lsb.modules", NotNeeded, "the scheduler has no plug-ins"},
		{"lsf.task", NotNeeded, "task lists serve lsrun and lstcsh"},
	} {
		for _, s := range l.sections(file.name) {
			l.list(s.place, "Begin "+s.name, file.status, file.note)
		}
	}
}
