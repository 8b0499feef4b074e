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

type (
	listedHost = *api.HostRecord
	hostField  = fields.Field[listedHost]
)

func hostNameField() hostField { return fields.Text("host_name", "hname", 20, listedHost.GetName) }

func cpuFactorField() hostField {
	return fields.Text("cpuf", "", 10, func(h listedHost) string { return strconv.FormatFloat(h.CpuFactor, 'f', 2, 64) })
}

func batchHostFields() fields.Set[listedHost] {
	tasks := func(name string, count func(*api.Counts) uint64) hostField {
		return fields.Text(name, "", 8, func(h listedHost) string { return tally(count(h.Tasks)) })
	}
	zero := func(name, alias string) hostField {
		return fields.Text(name, alias, 8, func(listedHost) string { return "0" })
	}
	return fields.Set[listedHost]{Command: "bhosts", CountKey: "HOSTS", ShowSize: layout.TightSize, Fields: []hostField{
		hostNameField(),
		fields.Text("status", "stat", 15, func(h listedHost) string { return h.Status.String() }),
		cpuFactorField(),
		fields.Text("jl_u", "jlu", 8, func(h listedHost) string { return tallyIfSet(h.UserSlots) }),
		fields.Text("max", "", 8, func(h listedHost) string { return tallyIfSet(h.MaxSlots) }),
		fields.Text("njobs", "", 8, func(h listedHost) string { return tally(takenSlots(h)) }),
		tasks("run", (*api.Counts).GetRun),
		tasks("ssusp", (*api.Counts).GetSsusp),
		tasks("ususp", (*api.Counts).GetUsusp),
		fields.Text("rsv", "", 8, func(h listedHost) string { return tally(h.ReservedSlots) }),
		fields.Text("dispatch_window", "dispwin", 50, listedHost.GetDispatchWindow),
		zero("ngpus", "ng"),
		zero("ngpus_alloc", "ngu"),
		zero("ngpus_excl_alloc", "ngx"),
		zero("ngpus_shared_alloc", "ngs"),
		zero("ngpus_shared_jexcl_alloc", "ngsjx"),
		zero("ngpus_excl_avail", "ngfx"),
		zero("ngpus_shared_avail", "ngfs"),
		fields.Text[listedHost]("attribute", "attr", 50, nil),
		fields.Text[listedHost]("mig_alloc", "", 5, nil),
		fields.Text("comments", "", 128, func(h listedHost) string { return h.Closed.GetBy().GetComment() }),
		fields.Size("available_mem", "", 15, func(h listedHost) (lsf.Bytes, bool) {
			return fromMegabytes(batchMemory(h).Available), h.Load != nil
		}),
		fields.Size("reserved_mem", "", 15, func(h listedHost) (lsf.Bytes, bool) {
			return fromMegabytes(batchMemory(h).Reserved), h.Load != nil
		}),
		fields.Size("total_mem", "", 15, func(h listedHost) (lsf.Bytes, bool) { return sizeIfSet(h.Facts.GetMemoryBytes()) }),
	}}
}

// takenSlots is a host's NJOBS.
func takenSlots(host listedHost) uint64 { return startedTasks(host.Tasks) + host.ReservedSlots }

func batchMemory(host listedHost) *api.ResourceRecord {
	for _, resource := range host.Values {
		if resource.Name == "mem" {
			return resource
		}
	}
	return &api.ResourceRecord{Available: host.Load.GetMem()}
}

func fromMegabytes(megabytes float64) lsf.Bytes { return lsf.Bytes(megabytes * float64(lsf.MB)) }

// resourceHeadings keeps the names as they are for headings, because they are the names that select[] uses.
func resourceHeadings(list ...hostField) []hostField {
	for i := range list {
		list[i].Heading = list[i].Name
	}
	return list
}

func staticHostFields() fields.Set[listedHost] {
	count := func(name string, value func(*api.HostFacts) uint32) hostField {
		return fields.Text(name, "", 8, func(h listedHost) string { return tallyOrNone(value(h.Facts)) })
	}
	size := func(name string, value func(*api.HostFacts) int64) hostField {
		return fields.Size(name, "", 10, func(h listedHost) (lsf.Bytes, bool) { return sizeIfSet(value(h.Facts)) })
	}
	return fields.Set[listedHost]{
		Command: "lshosts", CountKey: "HOSTS",
		ShowSize: func(size lsf.Bytes) string { return whole(size.Megabytes()) + "M" },
		Fields: slices.Concat([]hostField{hostNameField()}, resourceHeadings(
			fields.Text("type", "", 10, hostType),
			fields.Text("model", "", 10, hostModel),
			cpuFactorField(),
			count("ncpus", (*api.HostFacts).GetCpus),
			size("maxmem", (*api.HostFacts).GetMemoryBytes),
			size("maxswp", (*api.HostFacts).GetSwapBytes),
			fields.Text("server", "", 10, func(h listedHost) string { return yesOrNo(h.Server) }),
			fields.Text[listedHost]("ndisks", "", 8, nil),
			size("maxtmp", (*api.HostFacts).GetTmpBytes),
			fields.Text("rexpri", "", 10, func(listedHost) string { return "0" }),
			count("nprocs", (*api.HostFacts).GetSockets),
			count("ncores", (*api.HostFacts).GetCoresPerSocket),
			count("nthreads", (*api.HostFacts).GetThreadsPerCore),
		), []hostField{
			fields.Text("resources", "res", 20, booleanResources),
			fields.Text[listedHost]("run_windows", "runwin", 20, nil),
		}),
	}
}

func hostType(host listedHost) string { return cmp.Or(host.Type, "UNKNOWN") }

func hostModel(host listedHost) string { return cmp.Or(host.Model, "UNKNOWN") }

func booleanResources(host listedHost) string { return "(" + strings.Join(host.Resources, " ") + ")" }

func yesOrNo(yes bool) string {
	if yes {
		return "Yes"
	}
	return "No"
}

func loadFields() fields.Set[listedHost] {
	index := func(name string, value func(*api.Load) float64, show func(float64) string) hostField {
		return fields.Text(name, "", 6, func(h listedHost) string {
			if h.Load == nil {
				return ""
			}
			return show(value(h.Load))
		})
	}
	size := func(name string, megabytes func(*api.Load) float64) hostField {
		return fields.Size(name, "", 10, func(h listedHost) (lsf.Bytes, bool) {
			return fromMegabytes(megabytes(h.Load)), h.Load != nil
		})
	}
	return fields.Set[listedHost]{
		Command: "lsload", CountKey: "HOSTS", ShowSize: layout.TightSize,
		Fields: slices.Concat([]hostField{hostNameField()}, resourceHeadings(
			fields.Text("status", "stat", 15, loadStatus),
			index("r15s", (*api.Load).GetR15S, tenths),
			index("r1m", (*api.Load).GetR1M, tenths),
			index("r15m", (*api.Load).GetR15M, tenths),
			index("ut", (*api.Load).GetUt, percent),
			index("pg", (*api.Load).GetPg, tenths),
			index("ls", (*api.Load).GetLs, whole),
			index("it", (*api.Load).GetIt, whole),
			index("io", (*api.Load).GetIo, whole),
			size("tmp", (*api.Load).GetTmp),
			size("swp", (*api.Load).GetSwp),
			size("mem", (*api.Load).GetMem),
		)),
	}
}

func loadStatus(host listedHost) string {
	if host.Load == nil {
		return "unavail"
	}
	return "ok"
}
