package keeper

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"basalt/api"
)

const (
	// actionPatience bounds a job control command, since the next one waits for it.
	actionPatience = 10 * time.Minute
	// stoppedByUser is LSF's SUSP_USER_STOP.
	stoppedByUser = "2"
)

// jobControls is nil before the job's command starts: a site's actions are written for that command.
func (r *run) jobControls() *api.Procedure {
	if !r.commandStarted {
		return nil
	}
	return r.terms.Procedure
}

// act suspends or resumes the job in the site's way, or else with the usual signal.
func (r *run) act(control *api.JobControl, usual unix.Signal) {
	if control.GetCommand() != "" {
		r.runAction(control.Command)
		return
	}
	signal := cmp.Or(unix.Signal(control.GetSignal()), usual)
	r.signal(signal)
	if signal != unix.SIGTSTP {
		return
	}
	// The kernel drops a TSTP that an orphaned process group does not catch.
	for _, p := range r.session.processes(time.Now()) {
		if !p.caught.has(signal) {
			_ = unix.Kill(int(p.id), unix.SIGSTOP)
		}
	}
}

// runAction starts a job control command once the one before it has ended, and does not wait. The command may outlive
// the job, to clean up after it.
func (r *run) runAction(command string) {
	s, t := r.setup, r.setup.jobTask(command, r.describeProcesses()...)
	previous, done := r.lastAction, make(chan struct{})
	r.lastAction = done
	go func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		err := s.withComplaint(t, func(t task) error { return s.runTask(t, time.After(actionPatience), nil) })
		if err != nil {
			slog.Warn("a job control command failed", "run", r.key.id, "command", command, "error", err)
		}
	}()
}

func (r *run) describeProcesses() []string {
	var processes, groups []string
	for _, p := range r.session.processes(time.Now()) {
		processes = append(processes, p.id.String())
		if !slices.Contains(groups, p.group.String()) {
			groups = append(groups, p.group.String())
		}
	}
	reasons := "0"
	if r.suspended {
		reasons = stoppedByUser
	}
	return []string{
		"LS_JOBPID=" + r.session.leader.String(),
		"LSB_JOBPIDS=" + joinWithin(processes, maxValueBytes),
		"LSB_JOBPGIDS=" + joinWithin(groups, maxValueBytes),
		"LSB_SUSP_REASONS=" + reasons,
	}
}
