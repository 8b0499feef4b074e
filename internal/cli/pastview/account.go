package pastview

import (
	"cmp"
	"fmt"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

// Accounts is the report of bacct.
type Accounts struct {
	Printer
	done                                       int
	cpu, wait, turnaround, hog, expansion, run statistic
	first, last                                int64 // submission and end
}

type statistic struct {
	count              int
	total, least, most float64
}

func (s *statistic) add(value float64) {
	if s.count++; s.count == 1 {
		s.least = value
	}
	s.total, s.least, s.most = s.total+value, min(s.least, value), max(s.most, value)
}

func (s *statistic) mean() float64 { return s.total / float64(s.count) }

// figures is what one job is charged, in seconds.
type figures struct {
	wait, turnaround int64
	hog              float64
}

// Add counts a row, and prints it unless only the summary is wanted.
func (a *Accounts) Add(r *Row) {
	submit, finish := r.Job.SubmitTime, r.Element.Outcome.FinishTime
	f := figures{
		wait:       max(cmp.Or(r.Element.Run.GetStartTime(), finish)/1000-submit/1000, 0),
		turnaround: max(finish/1000-submit/1000, 0),
	}
	if f.turnaround > 0 {
		f.hog = r.CPUSeconds / float64(f.turnaround)
	}
	switch a.Form {
	case Long:
		a.long(r, f)
	case Brief, Wide:
		a.brief(r, f)
	}
	if a.Rows++; r.Element.State == api.JobState_DONE {
		a.done++
	}
	a.first, a.last = min(cmp.Or(a.first, submit), submit), max(a.last, finish)
	a.cpu.add(r.CPUSeconds)
	a.wait.add(float64(f.wait))
	a.turnaround.add(float64(f.turnaround))
	a.hog.add(f.hog)
	a.run.add(float64(r.Element.RunSeconds()))
	a.expansion.add(float64(f.turnaround) / float64(max(r.Element.RunSeconds(), 1)))
}

func (a *Accounts) long(r *Row, f figures) {
	state, word, outcome := api.JobState_EXIT, "exit", r.Element.Outcome
	if r.Element.State == api.JobState_DONE {
		state, word = api.JobState_DONE, "done"
	}
	a.Line()
	a.Wrapped(jobview.Identity(r.Job, r.Index, r.Command, state) + jobview.Charge(r.Element.Run))
	a.Event(a.time(r.Job.SubmitTime), jobview.Submission(placeOnly(r.Job), "", outcome.Whereabouts.GetHome(), a.Style)+";")
	if to := r.Forward; to.Cluster != "" {
		a.Event(a.time(to.Time*1000), fmt.Sprintf("Job <%d> forwarded to cluster <%s> as Job <%d>;", r.Job.Id, to.Cluster, to.Job))
	}
	if run := r.Element.Run; run != nil {
		a.Event(a.time(run.StartTime), a.dispatch(run, r.Index)+";")
	}
	a.Event(a.time(outcome.FinishTime), completion(state, outcome)+".")
	a.Section("Accounting information about this job:")
	if account := r.Element.Run.GetShareAccount(); account != "" {
		a.Line("     Share group charged <", account, ">")
	}
	a.Line("     CPU_T     WAIT     TURNAROUND   STATUS     HOG_FACTOR    MEM    SWAP")
	a.Line(fmt.Sprintf("%10.2f %8d %14d %8s %14.4f %6s %7s", r.CPUSeconds, f.wait, f.turnaround, word, f.hog,
		size(outcome.Usage.GetMaxMemoryBytes()), size(outcome.Usage.GetMaxSwapBytes())))
	a.Rule()
}

// placeOnly is as much of a submission as bacct shows: where it was made, and its files.
func placeOnly(job *api.Job) *api.Job {
	spec := job.Spec
	return &api.Job{User: job.User, FromHost: job.FromHost, Spec: &api.JobSpec{
		SubmitDir: spec.SubmitDir, Cwd: spec.Cwd, Stdin: spec.Stdin, Stdout: spec.Stdout, Stderr: spec.Stderr,
	}}
}

func size(bytes int64) string { return layout.TightSize(lsf.Bytes(bytes)) }

func (a *Accounts) brief(r *Row, f figures) {
	line := func(cells ...string) {
		var row []byte
		for i, width := range [...]int{10, 10, 12, 9, 8, 10, 11, 11, 0} {
			column := layout.Column{Width: width}
			if text := i < 2 || i == 6 || i == 7; text && a.Form != Wide {
				column.Overflow = layout.CutEnd
			}
			row = append(column.Append(row, cells[i]), ' ')
		}
		a.Line(string(row[:len(row)-1]))
	}
	if a.Rows == 0 {
		line("U/UID", "QUEUE", "SUBMIT_TIME", "CPU_T", "WAIT", "TURNAROUND", "FROM", "EXEC_ON", "JOB_NAME")
	}
	host := layout.Missing
	if shares := r.Element.Run.GetShares(); len(shares) > 0 {
		host = shares[0].Host
	}
	line(r.Job.User, r.Job.Queue, a.time(r.Job.SubmitTime).Format(shortDate), fmt.Sprintf("%.2f", r.CPUSeconds),
		fmt.Sprint(f.wait), fmt.Sprint(f.turnaround), r.Job.FromHost, host, r.Name())
}

const shortDate = "Jan _2 15:04"

func (a *Accounts) printf(format string, values ...any) { a.Line(fmt.Sprintf(format, values...)) }

// Summary ends a report that has rows. Throughput is left out for jobs that were named.
func (a *Accounts) Summary(query *api.HistoryQuery) {
	a.Section("SUMMARY:      ( time unit: second ) ")
	a.printf(" Total number of done jobs: %7d      Total number of exited jobs: %5d", a.done, a.Rows-a.done)
	a.printf(" Total CPU time consumed: %9.1f      Average CPU time consumed: %7.1f", a.cpu.total, a.cpu.mean())
	a.printf(" Maximum CPU time of a job: %7.1f      Minimum CPU time of a job: %7.1f", a.cpu.most, a.cpu.least)
	a.printf(" Total wait time in queues: %7.1f", a.wait.total)
	a.printf(" Average wait time in queue:%7.1f", a.wait.mean())
	a.printf(" Maximum wait time in queue:%7.1f      Minimum wait time in queue:%7.1f", a.wait.most, a.wait.least)
	a.printf(" Average turnaround time: %9.0f (seconds/job)", a.turnaround.mean())
	a.printf(" Maximum turnaround time: %9.0f      Minimum turnaround time: %9.0f", a.turnaround.most, a.turnaround.least)
	a.printf(" Average hog factor of a job: %5.2f ( cpu time / turnaround time )", a.hog.mean())
	a.printf(" Maximum hog factor of a job: %5.2f      Minimum hog factor of a job: %5.2f", a.hog.most, a.hog.least)
	a.printf(" Average expansion factor of a job:  %.2f ( turnaround time / run time )", a.expansion.mean())
	a.printf(" Maximum expansion factor of a job:  %.2f", a.expansion.most)
	a.printf(" Minimum expansion factor of a job:  %.2f", a.expansion.least)
	a.printf(" Total Run time consumed: %9.0f      Average Run time consumed: %7d", a.run.total, int64(a.run.mean()))
	a.printf(" Maximum Run time of a job: %7.0f      Minimum Run time of a job: %7.0f", a.run.most, a.run.least)
	if len(query.Jobs) == 0 {
		last := cmp.Or(query.Completed.GetToTime(), a.last)
		hours := float64(max(last/1000-a.first/1000, 1)) / 3600
		a.printf(" Total throughput: %16.2f (jobs/hour)  during%8.2f hours", float64(a.Rows)/hours, hours)
		a.printf(" Beginning time:       %s      Ending time:          %s", a.time(a.first).Format(shortDate), a.time(last).Format(shortDate))
	}
}
