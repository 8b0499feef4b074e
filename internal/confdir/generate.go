package confdir

import (
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// Site is where and for whom a configuration is installed.
type Site struct {
	Dir                                 string // of the configuration
	Socket                              string
	ShareDir, BinDir, ServerDir, LogDir string
	Admin                               string
	Hosts                               []string
}

const standardQueue = "normal"

// Complete adds a generated file for each one that is missing, and the site's hosts if no host is listed.
// The lines of the given files keep their numbers.
func Complete(files []config.File, site Site) []config.File {
	return complete(files, site, config.Survey(files))
}

func complete(files []config.File, site Site, outline config.Outline) []config.File {
	files = slices.Clone(files)
	clusterFile := config.ClusterFilePrefix + outline.Cluster
	for _, generated := range []config.File{
		{Name: "lsf.conf", Text: confText},
		{Name: "lsf.shared", Text: sharedText(outline)},
		{Name: clusterFile, Text: fmt.Sprintf(clusterText, site.Admin)},
		{Name: "lsb.params", Text: fmt.Sprintf(paramsText, defaultQueue(outline))},
		{Name: "lsb.queues", Text: queuesText(outline)},
		{Name: "lsb.hosts", Text: hostsText},
		{Name: "lsb.users", Text: usersText},
	} {
		if indexOf(files, generated.Name) < 0 {
			files = append(files, generated)
		}
	}
	if !outline.ListsHosts {
		files[indexOf(files, clusterFile)].Text += fmt.Sprintf(hostText, rows("%-9s !      !     1       ()\n", site.Hosts))
		if !outline.CoversEveryHost {
			files[indexOf(files, "lsb.hosts")].Text += fmt.Sprintf(slotsText, rows("%-10s !\n", site.Hosts))
		}
	}
	return files
}

func rows(layout string, names []string) string {
	var text strings.Builder
	for _, name := range names {
		fmt.Fprintf(&text, layout, name)
	}
	return text.String()
}

func defaultQueue(outline config.Outline) string {
	if len(outline.Queues) == 0 || slices.Contains(outline.Queues, standardQueue) {
		return standardQueue
	}
	return outline.Queues[0]
}

func queuesText(outline config.Outline) string {
	names := slices.Compact(slices.Sorted(slices.Values(outline.DefaultQueues)))
	if len(names) == 0 {
		names = []string{standardQueue}
	}
	var text strings.Builder
	text.WriteString("# The queues. Those of higher PRIORITY are served first.\n")
	for _, name := range names {
		fmt.Fprintf(&text, queueText, name)
	}
	return text.String()
}

func sharedText(outline config.Outline) string {
	var types, models, resources strings.Builder
	for _, name := range withNames(outline.Types, "X86_64", "LINUX_ARM64", "LINUXPPC64LE") {
		fmt.Fprintln(&types, name)
	}
	for _, name := range withNames(outline.Models, "DEFAULT") {
		fmt.Fprintf(&models, "%-12s 1.0        ()\n", name)
	}
	for _, resource := range outline.Resources {
		kind := [...]string{resreq.Boolean: "Boolean", resreq.Numeric: "Numeric", resreq.String: "String"}[resource.Kind]
		fmt.Fprintf(&resources, "%-13s %-8s ()        ()          (Used in lsf.cluster)\n", resource.Name, kind)
	}
	return fmt.Sprintf(sharedLayout, outline.Cluster, &types, &models, &resources)
}

// withNames adds those of the standard names that are not there in any case.
func withNames(names []string, standard ...string) []string {
	return slices.Concat(names, slices.DeleteFunc(standard, func(candidate string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, candidate) })
	}))
}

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
End Parameters
`

const queueText = `
Begin Queue
QUEUE_NAME  = %s
PRIORITY    = 30
EXCLUSIVE   = Y
DESCRIPTION = For jobs of every kind.
End Queue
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
`
