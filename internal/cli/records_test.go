package cli

import (
	"time"

	"basalt/api"
	"basalt/internal/lsf"
)

// The cluster that the transcripts show.

var noon = time.Date(2025, time.March, 4, 12, 0, 0, 0, time.UTC)

func minutesAgo(n time.Duration) int64 { return noon.Add(-n * time.Minute).UnixMilli() }

func megabytes(n int64) int64 { return n * int64(lsf.MB) }

func simpleJob(id uint64, command string, spec *api.JobSpec, elements ...*api.ElementRecord) *api.JobRecord {
	spec.SubmitDir = "/home/ann/work"
	return &api.JobRecord{
		Job: &api.Job{
			Id: id, User: "ann", FromHost: "login1", SubmitTime: minutesAgo(40), Spec: spec, Queue: "normal",
			MinTasks: 1, MaxTasks: 1, Project: "default",
		},
		Command: command, Elements: elements, CombinedRequirement: "select[type == local] order[r15s:pg]",
	}
}

func runOn(shares ...*api.Share) *api.Run {
	return &api.Run{StartTime: minutesAgo(30), Shares: shares, EffectiveRequirement: "select[type == local] order[r15s:pg]"}
}

func parallelJob() *api.JobRecord {
	record := simpleJob(101, "mpirun ./solve --mesh wing.msh", &api.JobSpec{
		Name: "wing_simulation", Exclusive: true, Requirements: []string{"span[ptile=2]"}, Hosts: []string{"rack1", "rack2"},
		Stdout: &api.OutputFile{Path: "out.%J"}, Stderr: &api.OutputFile{Path: "/tmp/err.%J.%I", Overwrite: true},
	}, &api.ElementRecord{
		State: api.JobState_RUN,
		Run:   runOn(&api.Share{Host: "node1", Tasks: 2, Slots: 4}, &api.Share{Host: "compute-node-0002", Tasks: 1, Slots: 2}),
		Usage: &api.Usage{
			CpuMillis: 900_000, MemoryBytes: megabytes(12), MaxMemoryBytes: megabytes(1600),
			AverageMemoryBytes: megabytes(10), Threads: 5, Pids: []int32{4100, 4102},
		},
		Whereabouts: &api.Whereabouts{Home: "/home/ann", Cwd: "/home/ann/work"},
	})
	job := record.Job
	job.User, job.Queue, job.MinTasks, job.MaxTasks = "annabelle", "parallel_long", 3, 3
	job.RunLimitSeconds, job.MemoryLimitBytes = 7200, megabytes(4000)
	return record
}

func waitingArray() *api.JobRecord {
	indices := &api.IndexRange{Start: 1, End: 3, Step: 2}
	record := simpleJob(102, "./step", &api.JobSpec{
		Name: "sweep", Array: []*api.IndexRange{indices}, ArrayLimit: 1, Dependency: "done(99)",
	}, &api.ElementRecord{Indices: indices, State: api.JobState_PEND, Reasons: []*api.Reason{
		{Text: "Job slot limit reached", HostCount: 2, Hosts: []string{"node1", "node2"}, Candidates: true},
		{Text: "Load information unavailable", HostCount: 1, Hosts: []string{"node3"}},
	}})
	record.Job.SubmitTime = minutesAgo(2)
	return record
}

func finishedJob(id uint64, command string, state api.JobState, outcome *api.Outcome) *api.JobRecord {
	outcome.FinishTime = minutesAgo(20)
	return simpleJob(id, command, &api.JobSpec{},
		&api.ElementRecord{State: state, Run: runOn(&api.Share{Host: "node2", Tasks: 1, Slots: 1}), Outcome: outcome})
}

// elaborateJob has every option that the others lack.
func elaborateJob() *api.JobRecord {
	record := finishedJob(106, "./fit", api.JobState_EXIT, &api.Outcome{
		ExitCode: new(int32(130)), Reason: api.TermReason_TERM_OWNER, PostExec: api.PostExec_POST_ERR,
		Usage: &api.Usage{
			CpuMillis: 300_250, UserMillis: 300_000, SystemMillis: 250, MaxMemoryBytes: megabytes(50),
			PeakCpus: 0.75, PeakCpusAfterMillis: 42_000,
		},
	})
	job, element := record.Job, record.Elements[0]
	job.Spec = &api.JobSpec{
		SubmitDir: "/scratch", Interaction: &api.Interaction{Terminal: true}, Description: "third try", LicenseProject: "cfd",
		PreExec: "mount.sh", PostExec: "umount.sh", RequeueCodes: "99", LoginShell: "/bin/bash", OutputDir: "out.%J",
		TermTime: minutesAgo(-60), WarningSignal: 10, WarningSeconds: 120, PendingLimitSeconds: 3600,
		MailAtStart: true, MailAtEnd: true, MailTo: "ann@lab.example", Stdin: "in", SpooledInput: true,
		Transfers: []*api.Transfer{{Local: "a", Operator: ">", Remote: "b"}},
	}
	job.Priority, job.Application, job.JobGroup, job.UserGroup = 70, "solver", "/wing/fit", "aero"
	job.MemoryLimitBytes = megabytes(200)
	job.Limits = &api.Limits{CpuSeconds: 600, CoreBytes: new(int64(0)), StackBytes: 8 << 10, SwapBytes: megabytes(2048), Processes: 9}
	element.Run.ForcedBy = "carol"
	element.Run.Shares[0].Reserved = []*api.Reservation{{Resource: "mem", Amount: 200}}
	element.Marks = &api.Marks{
		EligibleMillis: 60_000, ReleasedTime: minutesAgo(33),
		KilledBy: &api.Actor{User: "ann", Host: "login1", Comment: "diverged"},
		Posts:    []*api.Post{{Index: 1, Time: minutesAgo(25), User: "ann", Text: "step 2"}},
	}
	return record
}

func sampleJobs() []*api.JobRecord {
	neverRan := finishedJob(105, "true", api.JobState_EXIT, &api.Outcome{
		Reason: api.TermReason_TERM_ORPHAN_SYSTEM, Detail: "Job 104, which it depends on, failed.",
	})
	neverRan.Elements[0].Run = nil
	return []*api.JobRecord{
		parallelJob(),
		waitingArray(),
		finishedJob(103, "echo \"a\nb\x1b[2J\"", api.JobState_DONE, &api.Outcome{
			ExitCode: new(int32(0)), Usage: &api.Usage{CpuMillis: 2100},
			Whereabouts: &api.Whereabouts{Home: "/home/ann", Cwd: "/home/ann/work", SpooledOutput: "/home/ann/.lsbatch/103.out"},
		}),
		finishedJob(104, "sleep 9999", api.JobState_EXIT, &api.Outcome{
			ExitCode: new(int32(140)), Signal: 12, Reason: api.TermReason_TERM_RUNLIMIT,
		}),
		neverRan,
		elaborateJob(),
	}
}

func sampleQueues() []*api.QueueRecord {
	return []*api.QueueRecord{
		{
			Name: "parallel", Priority: 50, Nice: 10, ClosedBecause: "lsb.queues:9: RUN_WINDOW is not supported",
			Users: []string{"cfd/", "bob"}, Hosts: []string{"rack1/"}, Administrators: []string{"carol"},
			Rules: &api.RulesRecord{
				Requirement: "span[ptile=2]", MinTasks: 2, DefaultTasks: 4, MaxTasks: 64,
				Defaults: &api.LimitsRecord{RunSeconds: 3600},
				Maxima:   &api.LimitsRecord{RunSeconds: 172800, MemoryBytes: megabytes(256000)},
			},
			Exclusive: true, NoInteractive: true, Rerunnable: true,
		},
		{
			Name: "normal", Description: "For everyday jobs.", Priority: 30, IsDefault: true, PendingJobs: 9,
			Tasks: &api.Counts{Pend: 10, Psusp: 1, Run: 32, Ssusp: 2, Ususp: 4},
		},
	}
}

func sampleHosts() []*api.HostRecord {
	return []*api.HostRecord{
		{Name: "node3", Server: true, CpuFactor: 1},
		{
			Name: "compute-node-0002.example", Status: api.HostRecord_closed_Full, Type: "X86_64", Model: "Gold6130",
			CpuFactor: 12.5, Server: true, Resources: []string{"mg", "fast"}, MaxSlots: new(uint32(32)), UsedSlots: 32,
			Facts: &api.HostFacts{Cpus: 32, MemoryBytes: megabytes(257500), SwapBytes: megabytes(4096)},
			Tasks: &api.Counts{Run: 30, Ususp: 2},
			Load: &api.Load{
				R15S: 29.84, R1M: 2.1, R15M: 2.4, Ut: 0.93, Io: 7, Ls: 1, It: 1156, Tmp: 78000, Swp: 551, Mem: 200500,
			},
			Values: []*api.ResourceRecord{
				{Name: "mem", Available: 1800, Reserved: 198700},
				{Name: "licences", Available: 3, Reserved: 1, Shared: true},
				{Name: "os", Text: "rocky9"},
			},
		},
	}
}
