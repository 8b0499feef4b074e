package keeper

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
)

const rule = "------------------------------------------------------------\n"

const outputFollows = "The output (if any) follows:\n\n"

// jobReport is LSF's account of a run, which goes into the -o file or a mail.
type jobReport struct {
	launch      *api.Launch
	host        hostName
	whereabouts *api.Whereabouts
	finishTime  int64
	exitCode    int32
	// failure is why the shell never started.
	failure string
	signal  int32
	reason  api.TermReason
	usage   *api.Usage
}

// report copies what it needs, since a delivery that was given up on may outlast the run.
func (r *run) report(outcome *api.Outcome) jobReport {
	var failure string
	if outcome.ExitCode == nil {
		failure = outcome.Detail
	}
	return jobReport{
		failure:     failure,
		launch:      r.launch,
		host:        r.key.host,
		whereabouts: r.whereabouts,
		finishTime:  outcome.FinishTime,
		exitCode:    outcome.GetExitCode(),
		signal:      outcome.Signal,
		reason:      outcome.Reason,
		usage:       cmp.Or(outcome.Usage, new(api.Usage)),
	}
}

// cover puts the report before or after the output. errorName is the -e file, if there is a separate one.
func (j jobReport) cover(reportFirst bool, errorName string) cover {
	var text strings.Builder
	fmt.Fprintf(&text, "Sender: LSF System <%s>\nSubject: %s\n\n", sender(j.launch, j.host), subject(j.launch, lsf.Harmless(jobName(j.launch)), j.verdict()))
	j.writeBody(&text)
	trailer := postscript(lsf.Harmless(errorName), "stderr")
	if reportFirst {
		return cover{before: text.String() + outputFollows, after: trailer}
	}
	return cover{after: "\n" + rule + text.String() + "The output (if any) is above this job summary.\n\n" + trailer}
}

func (j jobReport) succeeded() bool {
	return j.exitCode == 0 && j.reason == api.TermReason_TERM_UNKNOWN
}

// postscript says where a stream went, if that was a file.
func postscript(file, stream string) string {
	if file == "" {
		return ""
	}
	return "\n\nPS:\n\nRead file <" + file + "> for " + stream + " output of this job.\n\n"
}

func (j jobReport) verdict() string {
	if j.succeeded() {
		return "Done"
	}
	return "Exited"
}

func sender(launch *api.Launch, host hostName) string {
	return cmp.Or(launch.Policy.GetAdministrator(), "lsfadmin") + "@" + string(host)
}

func subject(launch *api.Launch, name, verdict string) string {
	return fmt.Sprintf("Job %d%s: <%s> in cluster <%s> %s",
		launch.Job.GetId(), indexSuffix(launch), name, launch.Policy.GetCluster(), verdict)
}

func (j jobReport) writeBody(text *strings.Builder) {
	j.writeStart(text)
	fmt.Fprintf(text, "Terminated at %[1]s\nResults reported at %[1]s\n\n", date(j.finishTime))
	fmt.Fprintf(text, "Your job looked like:\n\n"+rule+"# LSBATCH: User input\n%s\n"+rule+"\n",
		bytes.TrimSuffix(userInput(j.launch), []byte("\n")))
	j.writeStatus(text)
	j.writeUsage(text)
}

func (j jobReport) writeStart(text *strings.Builder) {
	job, policy := j.launch.Job, j.launch.Policy
	cluster, started := policy.GetCluster(), date(j.launch.Run.GetStartTime())
	hosts := j.launch.Run.TaskHosts(policy.GetShortHostList())
	if len(hosts) == 0 {
		hosts = []string{string(j.host)}
	}
	fmt.Fprintf(text, "Job <%s> was submitted from host <%s> by user <%s> in cluster <%s> at %s\n",
		lsf.Harmless(jobName(j.launch)), job.GetFromHost(), job.GetUser(), cluster, date(job.GetSubmitTime()))
	const executedOn = "Job was executed on host(s) "
	fmt.Fprintf(text, executedOn+"<%s>, in queue <%s>, as user <%s> in cluster <%s> at %s\n",
		hosts[0], job.GetQueue(), j.launch.Account.Name, cluster, started)
	for _, host := range hosts[1:] {
		fmt.Fprintf(text, "%*s<%s>\n", len(executedOn), "", host)
	}
	fmt.Fprintf(text, "<%s> was used as the home directory.\n", j.whereabouts.Home)
	fmt.Fprintf(text, "<%s> was used as the working directory.\n", lsf.Harmless(j.whereabouts.Cwd))
	fmt.Fprintf(text, "Started at %s\n", started)
}

func date(millis int64) string { return time.UnixMilli(millis).Format(time.ANSIC) }

func (j jobReport) writeStatus(text *strings.Builder) {
	if sentence := j.reason.Sentence(); sentence != "" {
		text.WriteString(sentence + ".\n")
	}
	switch {
	case j.succeeded():
		text.WriteString("Successfully completed.\n\n")
	case j.failure != "":
		fmt.Fprintf(text, "Exited: %s.\n\n", j.failure)
	case j.signal != 0:
		fmt.Fprintf(text, "Exited with signal termination: %d.\n\n", j.signal)
	default:
		fmt.Fprintf(text, "Exited with exit code %d.\n\n", j.exitCode)
	}
}

func (j jobReport) writeUsage(text *strings.Builder) {
	row := func(label, format string, value float64, known bool) {
		figure := "-"
		if known {
			figure = fmt.Sprintf(format, value)
		}
		fmt.Fprintf(text, "    %-45s%s\n", label+" :", figure)
	}
	secondsSince := func(millis int64) float64 { return float64(max(0, j.finishTime/1000-millis/1000)) }
	usage, requested := j.usage, j.launch.ReservedMemoryBytes
	peak := float64((usage.MaxMemoryBytes + megabyte - 1) / megabyte)

	text.WriteString("Resource usage summary:\n\n")
	row("CPU time", "%.2f sec.", float64(usage.CpuMillis)/1000, true)
	row("Max Memory", "%.0f MB", peak, peak > 0)
	row("Average Memory", "%.2f MB", megabytes(usage.AverageMemoryBytes), usage.AverageMemoryBytes > 0)
	row("Total Requested Memory", "%.2f MB", megabytes(requested), requested > 0)
	row("Delta Memory", "%.2f MB", megabytes(requested)-peak, requested > 0 && peak > 0)
	row("Max Swap", "%.0f MB", megabytes(usage.MaxSwapBytes), usage.MaxSwapBytes >= megabyte)
	row("Max Processes", "%.0f", float64(usage.MaxProcesses), usage.MaxProcesses > 0)
	row("Max Threads", "%.0f", float64(usage.MaxThreads), usage.MaxThreads > 0)
	row("Run time", "%.0f sec.", secondsSince(j.launch.Run.GetStartTime()), true)
	row("Turnaround time", "%.0f sec.", secondsSince(j.launch.Job.GetSubmitTime()), true)
	text.WriteString("\n")
}
