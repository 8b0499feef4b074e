package pastview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

func (p *Printer) time(millis int64) time.Time {
	return time.UnixMilli(millis).In(p.Style.Now.Location())
}

// story is bhist -l and -b.
func (p *Printer) story(r *Row) {
	if p.Rows > 0 {
		p.Rule()
	}
	p.Line()
	p.Wrapped(jobview.Identity(r.Job, r.Index, r.Command, api.JobState_NO_STATE))
	t := teller{Printer: p, row: r}
	for i, change := range r.Changes {
		t.later = r.Changes[i+1:]
		for _, sentence := range t.sentences(change) {
			p.Event(p.time(change.Time), sentence+";")
		}
		if change.Kind == api.Change_SUBMITTED && p.Form == Long {
			p.Limits("", jobview.Limits(change.Terms))
		}
	}
	if p.Form == Long {
		p.epilogue(r)
	}
}

func (p *Printer) epilogue(r *Row) {
	p.Line()
	if usage := r.Element.Outcome.GetUsage(); usage.GetMaxMemoryBytes() > 0 {
		p.Section("MEMORY USAGE:")
		p.Line("MAX MEM: ", layout.UsedSize(lsf.Bytes(usage.MaxMemoryBytes)),
			";  AVG MEM: ", layout.UsedSize(lsf.Bytes(usage.AverageMemoryBytes)))
	}
	times, until := p.times(r.Changes)
	p.Section("Summary of time in seconds spent in various states by  " + p.time(until).Format("Mon Jan _2 15:04:05"))
	p.Line("  PEND     PSUSP    RUN      USUSP    SSUSP    UNKWN    TOTAL")
	p.Line("  ", times.columns(9, 12))
}

// teller puts a row's changes into words, one after another.
type teller struct {
	*Printer
	row   *Row
	terms *api.Job // so far
	later []*api.Change
}

func (t *teller) sentences(change *api.Change) []string {
	switch change.Kind {
	case api.Change_SUBMITTED:
		t.terms = change.Terms
		return []string{jobview.Submission(t.terms, t.terms.Queue, t.whereabouts().GetHome(), t.Style)}
	case api.Change_DISPATCHED:
		return t.start(change.Run)
	case api.Change_ATTACHED:
		return []string{cmp.Or(jobview.ReservationUse(t.terms, change.Run), "Goes on as an ordinary job, without its reservation")}
	case api.Change_SUSPENDED, api.Change_RESUMED:
		return suspension(change)
	case api.Change_SIGNALLED:
		return []string{signalRequest(lsf.Signal(change.Signal).Name(), change.By)}
	case api.Change_DOOMED:
		return []string{doom(change)}
	case api.Change_ENDED:
		return end(change)
	case api.Change_MODIFIED:
		return []string{t.modification(change)}
	case api.Change_MOVED_FROM_TOP:
		return []string{fmt.Sprintf("Job moved to position %d relative to <top>%s", change.Position, by(change.By))}
	case api.Change_MOVED_FROM_BOTTOM:
		return []string{fmt.Sprintf("Job moved to position %d relative to <bottom>%s", change.Position, by(change.By))}
	case api.Change_POSTED:
		post := change.Post
		return []string{fmt.Sprintf(`External Message "%s" was posted from "%s" to message box %d`, post.Text, post.User, post.Index)}
	case api.Change_POST_EXEC_ENDED:
		return postExec(change.Outcome)
	}
	return returnToWaiting(change)
}

// whereabouts is where the next run to end, or else the present one, lives.
func (t *teller) whereabouts() *api.Whereabouts {
	for _, change := range t.later {
		if change.Outcome != nil {
			return change.Outcome.Whereabouts
		}
	}
	return t.row.Element.Whereabouts
}

func (t *teller) start(run *api.Run) (sentences []string) {
	if run.ForcedBy != "" {
		sentences = append(sentences, "Job is forced to run by user or administrator <"+run.ForcedBy+">")
	}
	sentences = append(sentences, t.dispatch(run, t.row.Index))
	if use := jobview.ReservationUse(t.terms, run); use != "" {
		sentences = append(sentences, use)
	}
	if at := t.whereabouts(); at.GetPid() != 0 {
		sentences = append(sentences, fmt.Sprintf("Starting (Pid %d)", at.Pid),
			fmt.Sprintf("Running with execution home <%s>, Execution CWD <%s>, Execution Pid <%d>", at.Home, at.Cwd, at.Pid))
	}
	return sentences
}

func (p *Printer) dispatch(run *api.Run, index lsf.Index) string {
	verb := "Dispatched"
	if index != 0 && !p.Style.TaskWording {
		verb = fmt.Sprintf("[%d] dispatched", index)
	}
	sentence := jobview.Placement(verb, "to", run, p.Style)
	if text := run.EffectiveRequirement; text != "" {
		sentence += ", Effective RES_REQ <" + strings.TrimRight(text, " ") + " >"
	}
	return sentence
}

func by(actor *api.Actor) string {
	switch {
	case actor == nil:
		return ""
	case actor.Comment != "":
		return " by user or administrator <" + actor.User + ">, Reason <" + actor.Comment + ">"
	}
	return " by user or administrator <" + actor.User + ">"
}

func signalRequest(name string, actor *api.Actor) string {
	return "Signal <" + name + "> requested" + by(actor)
}

// requested is the request behind a change, if a command made one.
func requested(name string, actor *api.Actor) []string {
	if actor == nil {
		return nil
	}
	return []string{signalRequest(name, actor)}
}

func suspension(change *api.Change) []string {
	switch change.State {
	case api.JobState_PEND:
		return append(requested("CONT", change.By), "Pending: Waiting for scheduling after being resumed")
	case api.JobState_RUN:
		return append(requested("CONT", change.By), "Running")
	case api.JobState_PSUSP:
		return append(requested("STOP", change.By), "Suspended by the user or administrator while pending")
	case api.JobState_USUSP:
		return append(requested("STOP", change.By), "Suspended by the user or administrator")
	}
	return append(requested("CONT", change.By), "Suspended: "+change.Suspension.Sentence())
}

func doom(change *api.Change) string {
	if reason := change.Reason; reason == api.TermReason_TERM_REQUEUE_OWNER || reason == api.TermReason_TERM_REQUEUE_ADMIN {
		return signalRequest("REQUEUE", change.By)
	}
	if change.Suspension != nil {
		return signalRequest("KILL", nil) + ": " + change.Suspension.Sentence()
	}
	return signalRequest("KILL", change.By)
}

func cpuUsed(outcome *api.Outcome) string {
	if outcome.GetUsage() == nil {
		return ""
	}
	return fmt.Sprintf(". The CPU time used is %.1f seconds", float64(outcome.Usage.CpuMillis)/1000)
}

func exit(outcome *api.Outcome) string {
	if code := outcome.GetExitCode(); code != 0 {
		return fmt.Sprintf("Exited with exit code %d%s", code, cpuUsed(outcome))
	}
	return "Exited" + cpuUsed(outcome)
}

func completion(state api.JobState, outcome *api.Outcome) string {
	if state == api.JobState_DONE {
		return "Completed <done>"
	}
	if reason := outcome.GetReason().Sentence(); reason != "" {
		return "Completed <exit>; " + reason
	}
	return "Completed <exit>"
}

func end(change *api.Change) []string {
	sentences, outcome := requested("KILL", change.By), change.Outcome
	if change.State == api.JobState_DONE {
		return append(sentences, "Done successfully"+cpuUsed(outcome))
	}
	sentences = append(sentences, exit(outcome), completion(change.State, outcome))
	if detail := outcome.GetDetail(); detail != "" {
		sentences = append(sentences, "How it ended: "+detail)
	}
	return sentences
}

func postExec(outcome *api.Outcome) []string {
	if outcome.GetPostExec() == api.PostExec_POST_DONE {
		return []string{"Post job process done successfully"}
	}
	return []string{"Post job process failed"}
}

func returnToWaiting(change *api.Change) []string {
	switch change.Kind {
	case api.Change_HOST_FAILED:
		return []string{"Pending: Job is requeued for rerun after its host failed"}
	case api.Change_PRE_EXEC_FAILED:
		return []string{"Pending: The job's pre-exec command exited with non-zero status"}
	case api.Change_CWD_MISSING:
		return []string{"Pending: Failed to enter the working directory on the execution host"}
	}
	sentences := requested("REQUEUE", change.By)
	if change.Outcome != nil {
		sentences = append(sentences, exit(change.Outcome))
	}
	if reason := change.Outcome.GetReason(); reason == api.TermReason_TERM_MEMLIMIT {
		sentences = append(sentences, reason.Sentence())
	}
	return append(sentences, "Pending: Job has been requeued")
}

func (t *teller) modification(change *api.Change) string {
	old, next := t.terms, change.Terms
	t.terms = next
	switch changed := differences(t.clauses(old), t.clauses(next)); {
	case old.Queue != next.Queue && changed == "":
		return "Switched from queue <" + old.Queue + "> to <" + next.Queue + ">" + by(change.By)
	case old.Queue != next.Queue:
		return "Parameters of Job are changed" + by(change.By) + ": Queue <" + next.Queue + ">, " + changed
	case changed != "":
		return "Parameters of Job are changed" + by(change.By) + ": " + changed
	}
	return "Parameters of Job are changed" + by(change.By)
}

// clauses lists what reports say of some terms, apart from their queue.
func (t *teller) clauses(job *api.Job) []string {
	text := jobview.Identity(job, 0, job.Spec.GetCommand(), api.JobState_NO_STATE) + ", " + jobview.Submission(job, "", "", t.Style)
	if job.RunLimitSeconds > 0 {
		text += ", Run Limit <" + layout.Minutes(job.RunLimitSeconds) + " min>"
	}
	if job.MemoryLimitBytes > 0 {
		text += ", Memory Limit <" + layout.LimitSize(lsf.Bytes(job.MemoryLimitBytes)) + ">"
	}
	return strings.Split(text, ", ")
}

func differences(old, next []string) string {
	var changed []string
	for _, clause := range next {
		if !slices.Contains(old, clause) {
			changed = append(changed, clause)
		}
	}
	for _, clause := range old {
		label, _, _ := strings.Cut(clause, "<")
		if !slices.ContainsFunc(next, func(kept string) bool { return strings.HasPrefix(kept, label) }) {
			changed = append(changed, "no longer "+clause)
		}
	}
	return strings.Join(changed, ", ")
}
