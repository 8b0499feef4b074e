package keeper

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"basalt/api"
)

// bootID is empty if the kernel does not tell.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
}

// salvage deals with the runs of a keeper that died.
type salvage struct {
	census         *census
	began          time.Time
	bootsKnown     bool
	sameBootAsThen bool
}

func newSalvage(processes *census, bootThen, bootNow string) salvage {
	return salvage{
		census:         processes,
		began:          time.Now(),
		bootsKnown:     bootThen != "" && bootNow != "",
		sameBootAsThen: bootThen == bootNow,
	}
}

// writeOff kills what is left of a run, and returns its outcome.
func (s salvage) writeOff(record *api.JournalRecord) *api.RunEnded {
	outcome := &api.Outcome{
		FinishTime:  time.Now().UnixMilli(),
		Detail:      s.killRemains(record.Shell),
		Whereabouts: record.Shell.GetWhereabouts(),
	}
	return &api.RunEnded{Run: record.Run, Cause: api.RunEnded_LOST, Outcome: outcome}
}

// killRemains returns what became of the job, as far as anyone can tell.
func (s salvage) killRemains(shell *api.JournalShell) string {
	const died = "the process that watches this host's jobs died"
	if s.bootsKnown && !s.sameBootAsThen {
		return "the host restarted, and the job's result is unknown"
	}
	if shell == nil {
		return died + " while starting the job, which may or may not have run"
	}
	job := session{leader: processID(shell.Pid), census: s.census}
	members := job.processes(s.began)
	if len(members) == 0 {
		return died + "; the job has ended, and its result is unknown"
	}
	if !s.bootsKnown || !slices.ContainsFunc(members, func(p process) bool { return p.belongsTo(shell) }) {
		return died + "; the job's result is unknown, and no process could be identified as the job's"
	}
	job.signal(unix.SIGKILL, members)
	return died + "; what was left of the job has been killed"
}

// belongsTo tells the shell's session from a later one with the same number.
func (p process) belongsTo(shell *api.JournalShell) bool {
	leader := processID(shell.Pid)
	if p.id == leader {
		return p.started <= ticks(shell.StartedByTicks)
	}
	environment, _ := os.ReadFile(p.id.path("environ"))
	return bytes.Contains(append([]byte{0}, environment...), []byte("\x00LS_JOBPID="+leader.String()+"\x00"))
}
