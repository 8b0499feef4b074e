package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"basalt/api"
	"basalt/internal/cli/fields"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

type queueField = fields.Field[*api.QueueRecord]

func queueFields() fields.Set[*api.QueueRecord] {
	type queue = *api.QueueRecord
	tasks := func(name string, count func(*api.Counts) uint64) queueField {
		return fields.Text(name, "", 10, func(q queue) string { return tally(count(q.Tasks)) })
	}
	return fields.Set[queue]{
		Command: "bqueues", CountKey: "QUEUES", ShowSize: layout.LimitSize,
		Fields: slices.Concat([]queueField{
			fields.Text("queue_name", "qname", 15, queue.GetName),
			fields.Text("description", "desc", 50, queue.GetDescription),
			fields.Text("priority", "prio", 10, func(q queue) string { return strconv.Itoa(int(q.Priority)) }),
			fields.Text("status", "stat", 12, queueStatus),
			fields.Text("max", "", 10, func(q queue) string { return slotLimitsOf(q.SlotLimits).total }),
			fields.Text("jl_u", "jlu", 10, func(q queue) string { return slotLimitsOf(q.SlotLimits).perUser }),
			fields.Text("jl_p", "jlp", 10, func(q queue) string { return slotLimitsOf(q.SlotLimits).perProcessor }),
			fields.Text("jl_h", "jlh", 10, func(q queue) string { return slotLimitsOf(q.SlotLimits).perHost }),
			tasks("njobs", unfinishedTasks),
			tasks("pend", waitingTasks),
			tasks("run", (*api.Counts).GetRun),
			tasks("susp", suspendedTasks),
			fields.Text("rsv", "", 10, func(q queue) string { return tally(q.ReservedSlots) }),
			tasks("ususp", (*api.Counts).GetUsusp),
			tasks("ssusp", (*api.Counts).GetSsusp),
			fields.Text("nice", "", 6, func(q queue) string { return strconv.Itoa(int(q.Nice)) }),
			fields.Text("hosts", "", 50, func(q queue) string { return cmp.Or(strings.Join(q.Hosts, " "), "all") }),
			fields.Text("res_req", "", 20, func(q queue) string { return q.Rules.GetRequirement() }),
			fields.Size("max_corelimit", "corelimit", 8, func(q queue) (lsf.Bytes, bool) {
				limits := q.Rules.GetMaxima().GetProcess()
				return lsf.Bytes(limits.GetCoreBytes()), limits != nil && limits.CoreBytes != nil
			}),
			fields.Text("max_tasklimit", "tasklimit", 6, func(q queue) string { return tallyOrNone(q.Rules.GetMaxTasks()) }),
			fields.Text("min_tasklimit", "", 6, func(q queue) string { return taskBound(q.Rules, q.Rules.GetMinTasks()) }),
			fields.Text("default_tasklimit", "def_tasklimit", 6,
				func(q queue) string { return taskBound(q.Rules, q.Rules.GetDefaultTasks()) }),
		}, queueLimitFields("max_", "", (*api.RulesRecord).GetMaxima),
			queueLimitFields("default_", "def_", (*api.RulesRecord).GetDefaults)),
	}
}

// taskBound is none for a queue without TASKLIMIT.
func taskBound(rules *api.RulesRecord, bound uint32) string {
	if rules.GetMaxTasks() == 0 {
		return ""
	}
	return tallyOrNone(bound)
}

// queueLimitFields are the fields of either the maximum or the default limits.
func queueLimitFields(prefix, aliasPrefix string, side func(*api.RulesRecord) *api.LimitsRecord) []queueField {
	type limits = *api.LimitsRecord
	text := func(name string, width int, value func(limits) string) queueField {
		return fields.Text(prefix+name, aliasPrefix+name, width, func(q *api.QueueRecord) string { return value(side(q.Rules)) })
	}
	size := func(name string, value func(limits) int64) queueField {
		return fields.Size(prefix+name, aliasPrefix+name, 8, func(q *api.QueueRecord) (lsf.Bytes, bool) {
			return sizeIfSet(value(side(q.Rules)))
		})
	}
	return []queueField{
		text("cpulimit", 30, func(l limits) string { return minutesOrNone(l.GetProcess().GetCpuSeconds()) }),
		text("runlimit", 12, func(l limits) string { return minutesOrNone(l.GetRunSeconds()) }),
		size("memlimit", limits.GetMemoryBytes),
		size("swaplimit", func(l limits) int64 { return l.GetProcess().GetSwapBytes() }),
		size("datalimit", func(l limits) int64 { return l.GetProcess().GetDataBytes() }),
		size("filelimit", func(l limits) int64 { return l.GetProcess().GetFileBytes() }),
		size("stacklimit", func(l limits) int64 { return l.GetProcess().GetStackBytes() }),
		text("processlimit", 8, func(l limits) string { return tallyOrNone(l.GetProcess().GetProcesses()) }),
		text("threadlimit", 6, func(l limits) string { return tallyOrNone(l.GetProcess().GetThreads()) }),
	}
}

func sizeIfSet(bytes int64) (lsf.Bytes, bool) { return lsf.Bytes(bytes), bytes > 0 }
