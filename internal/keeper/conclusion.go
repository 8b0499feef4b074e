package keeper

import (
	"slices"
	"strings"
	"time"

	"basalt/api"
)

// deliveryPatience is how long output may still take once a job that has ended is killed.
const deliveryPatience = 2 * time.Second

// conclude does what comes between a job's last process and its report, and completes the outcome with how that went.
func (r *run) conclude(ended *api.RunEnded, closed <-chan struct{}) {
	outcome := ended.Outcome
	defer func() { outcome.Detail = strings.Join(r.remarks, "; ") }()
	s, spec := r.setup, r.setup.spec()
	if s.output.discarded() && len(spec.Transfers) == 0 && !asksForMail(spec) {
		return
	}
	c := conclusion{
		setup:     s,
		report:    r.report(outcome),
		dropped:   r.willRunAgain(ended),
		transfers: len(spec.Transfers) > 0 && r.commandStarted,
		startMail: r.startMail,
	}
	var receipt receipt
	delivered, givenUp := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(delivered)
		<-closed
		receipt = c.carryOut(givenUp)
	}()
	if r.awaitUnlessKilled(delivered) {
		outcome.Whereabouts.SpooledOutput = receipt.spooledPath
		r.remarks = append(r.remarks, receipt.remarks...)
	} else {
		close(givenUp)
		outcome.Whereabouts.SpooledOutput = r.whereabouts.SpooledOutput
		r.remark("the job was killed while its output was being written, so that may be incomplete")
	}
}

// willRunAgain foresees that the controller requeues the job for its exit code or its pre-exec command's.
func (r *run) willRunAgain(ended *api.RunEnded) bool {
	outcome := ended.Outcome
	return ended.Cause == api.RunEnded_PRE_EXEC_FAILED ||
		outcome.Reason == api.TermReason_TERM_UNKNOWN && outcome.ExitCode != nil &&
			slices.Contains(r.terms.Procedure.GetRequeueCodes(), *outcome.ExitCode)
}

// conclusion is the part of a run's end that may hang.
type conclusion struct {
	setup  *setup
	report jobReport
	// dropped means that the run leaves no output, report or mail.
	dropped   bool
	transfers bool
	startMail <-chan error
}

func (c conclusion) carryOut(givenUp <-chan struct{}) receipt {
	s := c.setup
	if c.dropped {
		s.output.abandon()
		return receipt{}
	}
	result := s.output.deliver(c.report)
	if c.transfers {
		err := s.withComplaint(s.transferTask("after"), func(t task) error { return s.runTask(t, nil, givenUp) })
		if err != nil {
			result.remarks = append(result.remarks, "copying files after the job failed with "+err.Error())
		}
	}
	if err := s.mailEnd(c.report, c.startMail); err != nil {
		result.remarks = append(result.remarks, err.Error())
	}
	return result
}

// awaitUnlessKilled gives up some time after a KILL, or after a TERMINATE that finds no process left to end.
func (r *run) awaitUnlessKilled(done <-chan struct{}) bool {
	var afterTerminate, afterKill <-chan time.Time
	for {
		for _, control := range r.inbox.take() {
			r.impatient = r.impatient || control.Action == api.RunControl_KILL
			if control.Action == api.RunControl_TERMINATE && afterTerminate == nil {
				afterTerminate = time.After(deliveryPatience + r.terminateInterval())
			}
		}
		if r.impatient && afterKill == nil {
			afterKill = time.After(deliveryPatience)
		}
		select {
		case <-done:
			return true
		case <-r.inbox.ready:
		case <-afterTerminate:
			return false
		case <-afterKill:
			return false
		}
	}
}
