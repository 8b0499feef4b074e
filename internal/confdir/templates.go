package confdir

// Workflow tools read lsf.conf and lsb.params with simple patterns, so a setting has its line to itself.
const confText = `# Settings for the commands and the daemons. "badmin reconfig" applies a change to any of these files.

# The unit of a size without one, as in "bsub -M 500".
LSF_UNIT_FOR_LIMITS=MB

# Kill a job that uses more than its memory limit.
LSB_JOB_MEMLIMIT=Y

# Write a job's output to its file while it runs.
LSB_STDOUT_DIRECT=Y

# Speak of tasks, and give an exclusive job every slot of its hosts.
LSB_ENABLE_HPC_ALLOCATION=Y

# Let bmod change a job that is running.
LSB_MOD_ALL_JOBS=Y

# The most jobs in one "bsub -pack" file.
LSB_MAX_PACK_JOBS=1000000

# This many blocked jobs hold a planned start, which jobs behind them may not delay.
LSB_TIME_RESERVE_NUMJOBS=100
`

const sharedLayout = `# The names that the other files use.

Begin Cluster
ClusterName
%s
End Cluster

Begin HostType
TYPENAME
%sEnd HostType

Begin HostModel
MODELNAME    CPUFACTOR  ARCHITECTURE
%sEnd HostModel

# Resources that jobs can ask for with -R. Give them to hosts in lsf.cluster.
Begin Resource
RESOURCENAME  TYPE     INTERVAL  INCREASING  DESCRIPTION
# bigmem      Boolean  ()        ()          (Hosts with much memory)
# licences    Numeric  ()        N           (Free licences)
%sEnd Resource
`

const clusterText = `# The cluster's administrators and hosts.

Begin ClusterAdmins
Administrators = %s
End ClusterAdmins
`

const hostText = `
# "!" is detected. A host with server 0 only submits jobs.
Begin Host
HOSTNAME  model  type  server  RESOURCES
%sEnd Host
`

const paramsText = `# Settings for the scheduler.

Begin Parameters
# Where a job goes without -q: the first of these that can take it.
DEFAULT_QUEUE = %s

# Run limits are wall-clock time, whatever a host's speed.
ABS_RUNLIMIT = Y

# A job name in -w means the newest job of that name.
JOB_DEP_LAST_SUB = 1

# The largest priority that "bsub -sp" may ask for.
MAX_USER_PRIORITY = 100

# Fair share counts CPU time at a tenth of its worth after this many hours.
HIST_HOURS = 24

# A queue with PREEMPTION may suspend the jobs of queues that have BACKFILL, too.
PREEMPT_JOBTYPE = BACKFILL
End Parameters
`

const queueText = `
Begin Queue
QUEUE_NAME  = %s
PRIORITY    = 30
EXCLUSIVE   = Y
DESCRIPTION = For jobs of every kind.
%s
# A blocked job holds slots and memory as they come free, so that small jobs cannot starve it.
# Without LSB_TIME_RESERVE_NUMJOBS in lsf.conf, it lets them go after an hour.
RESOURCE_RESERVE = MAX_RESERVE_TIME[%d]

# Jobs may use what is held, if by their "bsub -We" or -W they will end in time.
BACKFILL = Y
End Queue
`

const sharesText = `
# Users take turns: the one who has lately used least goes first.
FAIRSHARE = USER_SHARES[[default,1]]
`

const hostsText = `# MXJ is a host's number of slots; "!" is one for each CPU.

Begin Host
HOST_NAME  MXJ
default    !
End Host

Begin HostGroup
GROUP_NAME  GROUP_MEMBER
# rack1     (node[01-16])
End HostGroup
`

const slotsText = `
Begin Host
HOST_NAME  MXJ
%sEnd Host
`

const usersText = `# Groups for a queue's USERS. Members are users, Unix groups and earlier groups.

Begin UserGroup
GROUP_NAME  GROUP_MEMBER
# design    (ann bob)
End UserGroup

# The most slots that a user or a group may hold; "group@" is each member.
Begin User
USER_NAME  MAX_JOBS
# design@  16
End User
`

const resourcesText = `# Limits, guarantees, and who may reserve. To use an example, take out its "# ".

# No user holds more than 100 slots.
# Begin Limit
# NAME     = per_user
# PER_USER = all
# SLOTS    = 100
# End Limit

# A quarter of the slots is kept for a class of lsb.serviceclasses. Jobs of up to 30 minutes may borrow them.
# Begin GuaranteedResourcePool
# NAME          = all_slots
# TYPE          = slots
# DISTRIBUTION  = [urgent, 25%]
# LOAN_POLICIES = QUEUES[all] DURATION[30]
# End GuaranteedResourcePool

# Anyone may make an advance reservation for the night.
# Begin ResourceReservation
# NAME        = nights
# USERS       = all
# TIME_WINDOW = 19:00-7:00
# End ResourceReservation
`

const classesText = `# Classes of jobs to which pools in lsb.resources guarantee a part. To use the example, take out its "# ".

# Jobs of one project join this class by themselves, as if by "bsub -sla urgent".
# Begin ServiceClass
# NAME           = urgent
# GOALS          = [GUARANTEE]
# ACCESS_CONTROL = PROJECTS[release]
# AUTO_ATTACH    = Y
# End ServiceClass
`
