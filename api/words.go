package api

import (
	"strconv"
	"strings"
)

// Waiting reports whether the state is PEND or PSUSP.
func (x JobState) Waiting() bool { return x == JobState_PEND || x == JobState_PSUSP }

// Started reports whether a job in this state has processes.
func (x JobState) Started() bool {
	return x == JobState_RUN || x == JobState_USUSP || x == JobState_SSUSP
}

// Finished reports whether the state is DONE or EXIT.
func (x JobState) Finished() bool { return x == JobState_DONE || x == JobState_EXIT }

// Sentence is the reason as LSF prints it, without a full stop. It is empty for TERM_UNKNOWN.
func (x TermReason) Sentence() string {
	var text string
	switch x {
	case TermReason_TERM_UNKNOWN:
		return ""
	case TermReason_TERM_PREEMPT:
		text = "job killed after preemption"
	case TermReason_TERM_WINDOW:
		text = "job killed after queue run window is closed"
	case TermReason_TERM_LOAD:
		text = "job killed after load exceeds threshold"
	case TermReason_TERM_OTHER:
		text = "job could not be started"
	case TermReason_TERM_RUNLIMIT:
		text = "job killed after reaching LSF run time limit"
	case TermReason_TERM_DEADLINE:
		text = "job killed after deadline expires"
	case TermReason_TERM_PROCESSLIMIT:
		text = "job killed after reaching LSF process limit"
	case TermReason_TERM_CPULIMIT:
		text = "job killed after reaching LSF CPU usage limit"
	case TermReason_TERM_SWAP:
		text = "job killed after reaching LSF swap usage limit"
	case TermReason_TERM_THREADLIMIT:
		text = "job killed after reaching LSF thread limit"
	case TermReason_TERM_PRE_EXEC_FAIL:
		text = "job killed after reaching pre-execution retry limit"
	case TermReason_TERM_FORCE_OWNER:
		text = "job killed by owner without time for cleanup"
	case TermReason_TERM_FORCE_ADMIN:
		text = "job killed by root or LSF administrator without time for cleanup"
	case TermReason_TERM_REQUEUE_OWNER:
		text = "job killed and requeued by owner"
	case TermReason_TERM_REQUEUE_ADMIN:
		text = "job killed and requeued by root or LSF administrator"
	case TermReason_TERM_OWNER:
		text = "job killed by owner"
	case TermReason_TERM_ADMIN:
		text = "job killed by root or LSF administrator"
	case TermReason_TERM_MEMLIMIT:
		text = "job killed after reaching LSF memory usage limit"
	case TermReason_TERM_EXTERNAL_SIGNAL:
		text = "job killed by a signal external to LSF"
	case TermReason_TERM_ZOMBIE:
		text = "job exited while LSF is not available"
	case TermReason_TERM_BUCKET_KILL:
		text = "job killed with bkill -b"
	case TermReason_TERM_CWD_NOTEXIST:
		text = "current working directory is not accessible or does not exist on the execution host"
	case TermReason_TERM_ORPHAN_SYSTEM:
		text = "orphaned job terminated automatically by LSF"
	}
	return x.String() + ": " + text
}

// Sentence is why a job is in SSUSP, as LSF says it, without the semicolon.
func (x *Suspension) Sentence() string {
	switch x.GetCause() {
	case Suspension_PREEMPTED:
		return "The job was preempted by a higher priority job <" + strconv.FormatUint(x.Job, 10) + ">"
	case Suspension_RESERVATION:
		return "The job was suspended for job <" + strconv.FormatUint(x.Job, 10) + "> of advance reservation <" + x.Name + ">"
	case Suspension_RUN_WINDOW:
		return "The run windows of the queue are closed"
	case Suspension_HOST_LOAD:
		return "Host load exceeded threshold: " + x.Name
	case Suspension_QUEUE_LOAD:
		return "Queue load threshold exceeded: " + x.Name
	case Suspension_RESOURCE:
		return "Job's requirements for reserving resource (" + x.Name + ") not satisfied"
	case Suspension_STOP_CONDITION:
		return "STOP_COND is true with current host load"
	default:
		return "Waiting for re-scheduling after being resumed by user"
	}
}

// TaskHosts lists the run's hosts once for each task, or as "4*host" if short.
func (x *Run) TaskHosts(short bool) []string {
	return x.hosts(short, (*Share).GetTasks)
}

// SlotHosts is TaskHosts for the slots, which an exclusive job has more of than tasks.
func (x *Run) SlotHosts(short bool) []string {
	return x.hosts(short, (*Share).GetSlots)
}

func (x *Run) hosts(short bool, count func(*Share) uint32) []string {
	var names []string
	for _, share := range x.GetShares() {
		if n := int(count(share)); short && n > 1 {
			names = append(names, strconv.Itoa(n)+"*"+share.Host)
		} else {
			for range n {
				names = append(names, share.Host)
			}
		}
	}
	return names
}

// Tasks is the number of tasks on all hosts.
func (x *Run) Tasks() uint32 {
	var tasks uint32
	for _, share := range x.GetShares() {
		tasks += share.Tasks
	}
	return tasks
}

// maxScriptSummary is LSF's limit on a command or a job name.
const maxScriptSummary = 4094

// ScriptSummary is a script on one line, which LSF shows as its command and uses as its default name.
func ScriptSummary(script []byte) string {
	text := strings.TrimRight(string(script[:min(len(script), maxScriptSummary)]), "\n")
	return strings.ReplaceAll(text, "\n", ";")
}
