// Package interactive is bsub's side of an interactive job: it joins this process's standard streams, terminal and
// X display to the job's, by way of the agents.
package interactive

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/client"
	"basalt/internal/lsf"
)

const (
	failedStatus, neverRanStatus, signalStatusBase = 255, 126, 128
	// killPatience is how long a bsub that has to exit waits for the cluster to take its kill.
	killPatience = 5 * time.Second
)

// Check refuses a job that could not be followed from here.
func Check(spec *api.JobSpec) error {
	switch {
	case spec.Interaction != nil && len(spec.Array) > 0:
		return lsf.Refuse("Job array cannot be interactive", "One terminal cannot serve several elements.")
	case spec.ForwardX11 && spec.Interaction == nil:
		return lsf.Refuse("-XF without -I, -Ip or -Is is not supported", "bsub carries the job's windows, so it has to stay: add -I.")
	case spec.ForwardX11:
		_, err := findDisplay()
		return err
	}
	return nil
}

// Run joins the process's standard streams to the job's, and returns the job's exit status.
func Run(cluster *client.Client, id lsf.JobID, spec *api.JobSpec, stderr io.Writer) (exitStatus int) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	// A broken connection raises it too, so a closed output is known by its error.
	signal.Ignore(syscall.SIGPIPE)
	defer signal.Stop(signals)
	fmt.Fprintln(stderr, "<<Waiting for dispatch ...>>")

	s := newSession(cluster, id, spec, stderr)
	defer s.terminal.close()
	followed := make(chan error, 1)
	go func() { followed <- s.follow() }()

	// The first Ctrl-C kills the job, whose last words and status still count. Any other signal also ends bsub.
	for interrupted := false; ; interrupted = true {
		select {
		case err := <-followed:
			s.terminal.close()
			if err != nil {
				s.awaitKill()
			}
			return s.conclude(err, interrupted)
		case received := <-signals:
			if received == syscall.SIGINT && !interrupted {
				s.kill()
				continue
			}
			s.terminal.close()
			s.awaitKill()
			return signalStatusBase + int(received.(syscall.Signal))
		}
	}
}

// kill closes the channel once the cluster has answered. The job may have ended by then, which is as good.
func (s *session) kill() <-chan struct{} {
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		control := &api.Control{Action: api.Control_KILL, Jobs: []*api.JobRef{s.job}}
		_, _ = s.cluster.Call(&api.Request{Verb: &api.Request_Control{Control: control}})
	}()
	return answered
}

func (s *session) awaitKill() {
	select {
	case <-s.kill():
	case <-time.After(killPatience):
	}
}

func (s *session) conclude(err error, interrupted bool) (exitStatus int) {
	if errors.Is(err, syscall.EPIPE) {
		return signalStatusBase + int(syscall.SIGPIPE)
	}
	if err != nil {
		s.complain(err.Error())
		if refusal, explained := errors.AsType[*lsf.Refusal](err); explained {
			s.complain(refusal.Details...)
		}
		return failedStatus
	}
	if interrupted && s.site.ExitStatus == neverRanStatus {
		return signalStatusBase + int(syscall.SIGINT)
	}
	if s.site.Run == 0 {
		s.complain("<<Terminated while pending>>")
	}
	if s.site.Detail != "" {
		s.complain(s.site.Detail)
	}
	return int(s.site.ExitStatus)
}

func (s *session) complain(lines ...string) { layout.Complain(s.stderr, lines...) }
