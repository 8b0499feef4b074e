package cli

import (
	"strconv"
	"time"

	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/client"
	"basalt/internal/lsf"
)

const (
	waitTimedOut   exitStatus = 1
	waitImpossible exitStatus = 2

	// maxWaitMinutes is a year.
	maxWaitMinutes = 525600
)

type bwait struct{ condition, minutes string }

func (b *bwait) syntax() *option.Syntax {
	return &option.Syntax{
		Command: "bwait",
		About:   "Waits for a condition. Exits with 0 when it holds, 1 on a timeout, and 2 if it never can hold.",
		Options: []option.Option{
			option.Text("w", "condition", &b.condition, "What to wait for, written as for bsub -w. Required"),
			option.Text("t", "minutes", &b.minutes, "Give up after this long. Fractions are allowed"),
		},
		Refused:  "r",
		Examples: []string{`bwait -w "ended(12)"`, `bwait -t 0.5 -w "done(align) && done(sort)"`},
	}
}

func (b *bwait) run(c *console, _ []string) error {
	if b.condition == "" {
		return b.syntax().Misuse("a wait condition must be specified with -w")
	}
	expired, err := b.timer()
	if err != nil {
		return err
	}
	// The timeout has to end a wait for an absent cluster too, so the question is asked on the side.
	var answer *api.Waited
	answered := make(chan error, 1)
	go func() {
		var err error
		answer, err = b.wait()
		answered <- err
	}()
	select {
	case <-expired:
		c.complain(b.condition + ": Wait condition timed out")
		return waitTimedOut
	case err := <-answered:
		if err == nil && answer.GetImpossible() {
			c.complain(b.condition + ": Wait condition is never satisfied")
			return waitImpossible
		}
		return err
	}
}

func (b *bwait) wait() (last *api.Waited, err error) {
	cluster, err := client.FromEnvironment()
	if err != nil {
		return nil, err
	}
	wait := &api.Wait{Condition: b.condition}
	err = cluster.Stream(&api.Request{Verb: &api.Request_Wait{Wait: wait}}, func() {}, func(response *api.Response) error {
		if last = response.Waited; wait.Parents == nil {
			wait.Parents = last.GetParents()
		}
		return nil
	})
	return last, err
}

// timer never fires without -t.
func (b *bwait) timer() (<-chan time.Time, error) {
	if b.minutes == "" {
		return nil, nil
	}
	minutes, err := strconv.ParseFloat(b.minutes, 64)
	if err == nil && minutes > 0 && minutes <= maxWaitMinutes {
		return time.After(time.Duration(minutes * float64(time.Minute))), nil
	}
	return nil, lsf.Refuse(b.minutes+": Bad argument for option -t",
		"The timeout is a number of minutes above 0 and at most "+strconv.Itoa(maxWaitMinutes)+".")
}
