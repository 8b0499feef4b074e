package keeper

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

const (
	// preExecAbortCode and preExecTimeoutCode are LSF's.
	preExecAbortCode   = 99
	preExecTimeoutCode = 98

	// loginMarker parts what a profile prints from the environment.
	loginMarker = "basalt-login-environment"
	// loginCommand uses a pipe, since csh takes -l only as its sole option.
	loginCommand  = `echo 'echo ` + loginMarker + `; exec /bin/cat /proc/self/environ' | "$SHELL" -l`
	maxLoginBytes = 4 << 20
)

// preExecFailure keeps a job's command from starting.
type preExecFailure struct {
	code int32
	text string
}

func (f preExecFailure) Error() string { return f.text }

func (s *setup) hasSteps() bool {
	return s.spec().LoginShell != "" || len(s.spec().Transfers) > 0 || len(s.launch.Procedure.GetPreExec()) > 0
}

// runSteps runs what comes before the job's command. Controls and time limits apply to each step as to the job.
func (r *run) runSteps() error {
	if !r.setup.hasSteps() {
		return nil
	}
	for _, step := range []func() error{r.logIn, r.transferBefore, r.preExec, r.awaitStdin} {
		if err := step(); r.stage != running {
			return errKilledBeforeStart
		} else if err != nil {
			return err
		}
	}
	return nil
}

// runStep starts nothing while the run is suspended, and leaves no process behind. Zero is no timeout.
func (r *run) runStep(t task, timeoutMillis int64) error {
	if err := r.awaitWork(func() error { return nil }, func() {}); err != nil {
		return err
	}
	leader, exited, err := r.setup.startTask(t)
	if err != nil {
		return err
	}
	r.adopt(leader)
	defer func() {
		r.removeNotes()
		r.session = session{}
	}()
	shell, inTime := r.awaitShell(exited, after(timeoutMillis))
	// A step that is stopped when its time is up gets that time again.
	for !inTime && r.suspended {
		shell, inTime = r.awaitShell(exited, after(timeoutMillis))
	}
	if sent, ok := r.fatalSignal(shell); ok {
		r.end(killed, sent.reason)
	}
	switch {
	case !inTime:
		r.session.kill()
		return errTimedOut
	case shell.leftovers && r.stage == running:
		r.session.kill()
	case shell.leftovers:
		r.awaitLeftovers(shell)
	}
	return shell.failure()
}

func (r *run) runUntimedStep(t task) error { return r.runStep(t, 0) }

// logIn gets the environment that the shell of -L makes out of next to nothing.
func (r *run) logIn() (err error) {
	s := r.setup
	loginShell := s.spec().LoginShell
	if loginShell == "" {
		return nil
	}
	t := task{command: loginCommand, dir: s.cwd, environment: s.environmentOver(s.loginSeed())}
	if t.stdout, err = s.machine.files.scratch(); err != nil {
		return err
	}
	defer t.stdout.Close()
	if err := s.withComplaint(t, r.runUntimedStep); err != nil {
		return fmt.Errorf("the login shell %s failed with %w", loginShell, err)
	}
	_, variables, found := strings.Cut(string(readStart(t.stdout, maxLoginBytes)), loginMarker+"\n")
	if !found {
		return fmt.Errorf("the login shell %s ended without telling its environment", loginShell)
	}
	s.login = strings.Split(variables, "\x00")
	return nil
}

// loginSeed keeps only what a remote login would keep of the submitter's environment.
func (s *setup) loginSeed() []string {
	seed := []string{"SHELL=" + s.spec().LoginShell}
	for _, variable := range s.submittedEnvironment() {
		if strings.HasPrefix(variable, "TERM=") || strings.HasPrefix(variable, "DISPLAY=") {
			seed = append(seed, variable)
		}
	}
	return seed
}

func (r *run) transferBefore() error {
	if len(r.setup.spec().Transfers) == 0 {
		return nil
	}
	if err := r.setup.withComplaint(r.setup.transferTask("before"), r.runUntimedStep); err != nil {
		return fmt.Errorf("copying files before the job failed with %w", err)
	}
	return nil
}

func (r *run) preExec() error {
	timeoutMillis := r.launch.Policy.GetPreExecTimeoutMillis()
	for _, hook := range r.launch.Procedure.GetPreExec() {
		t, name := r.setup.hookTask(hook), "the site's pre-exec command"
		if !hook.OfSite {
			t.standardStreams, name = r.setup.jobStreams(), "the job's pre-exec command"
		}
		err := r.runStep(t, timeoutMillis)
		if code, ok := errors.AsType[exitCodeError](err); ok {
			return preExecFailure{int32(code), fmt.Sprintf("%s failed with %v", name, code)}
		} else if errors.Is(err, errTimedOut) {
			return preExecFailure{preExecTimeoutCode, fmt.Sprintf("%s was killed at its limit of %v", name, time.Duration(timeoutMillis)*time.Millisecond)}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// awaitStdin comes last, as a step may be what makes the file.
func (r *run) awaitStdin() error {
	s := r.setup
	var stdin *os.File
	open := func() (err error) {
		stdin, err = s.openStdin()
		return err
	}
	err := r.awaitWork(func() error { return s.user.do(open) }, func() { _ = stdin.Close() })
	if err == nil {
		s.stdin = stdin
	}
	return err
}
