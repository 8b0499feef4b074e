// Package elim runs a site's programs that report resources: elims, which go on reporting those that change, and
// eslims, which report static ones once. They run as the agent's user, and nothing that a job says reaches them.
package elim

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"basalt/api"
)

// restartGap is the least time between two restarts of a program.
const restartGap = 90 * time.Second

// Site is where a host's programs are, and what they are told.
type Site struct {
	Host string
	// Dirs lists the directories to look in. Of two programs with one name, the first counts.
	Dirs func() []string
	// Environment is added to the agent's, as NAME=value.
	Environment []string
}

// Runner keeps one host's elims running, and holds what they last said.
type Runner struct {
	Site
	assigned, changed chan struct{}

	mu     sync.Mutex
	duty   *api.ElimDuty
	values map[string]report // by name
}

// report is a value, and the program that it goes with when that ends.
type report struct {
	*api.ExternalValue
	program string
}

// NewRunner returns a runner that has no duty.
func NewRunner(site Site) *Runner {
	return &Runner{Site: site, assigned: make(chan struct{}, 1), changed: make(chan struct{}, 1), values: map[string]report{}}
}

func notify(channel chan<- struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

// Assign has the programs looked for and started anew, if the duty is a different one or afresh is set. A nil duty is
// the present one.
func (r *Runner) Assign(duty *api.ElimDuty, afresh bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if duty != nil && !duty.EqualVT(r.duty) {
		r.duty, afresh = duty, true
	}
	if afresh {
		notify(r.assigned)
	}
}

// Changed has a message when Values may return something new.
func (r *Runner) Changed() <-chan struct{} { return r.changed }

// Values returns what the running programs have reported, by name.
func (r *Runner) Values() (values []*api.ExternalValue) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(r.values)) {
		values = append(values, r.values[name].ExternalValue)
	}
	return values
}

// Run does what is assigned until the context ends, and returns when every program has.
func (r *Runner) Run(ctx context.Context) {
	for ctx.Err() == nil {
		r.mu.Lock()
		duty := r.duty
		select {
		case <-r.assigned:
		default:
		}
		r.mu.Unlock()
		var programs sync.WaitGroup
		current, stop := context.WithCancel(ctx)
		if len(duty.GetResources()) > 0 {
			r.startAll(current, duty, &programs)
		}
		select {
		case <-r.assigned:
		case <-ctx.Done():
		}
		stop()
		programs.Wait()
	}
}

func (r *Runner) startAll(ctx context.Context, duty *api.ElimDuty, programs *sync.WaitGroup) {
	names := make([]string, len(duty.Resources))
	for i, resource := range duty.Resources {
		names[i] = resource.Name
	}
	master := "N"
	if duty.Master {
		master = "Y"
	}
	found := r.find("elim", "LSF_MASTER="+master, "LSF_RESOURCES="+strings.Join(names, " "), "ELIM_ABORT_VALUE="+strconv.Itoa(int(duty.AbortValue)))
	if len(found) == 0 {
		slog.Warn("there is no elim, so these resources have no value", "host", r.Host, "resources", names, "directories", r.Dirs())
	}
	for _, p := range found {
		p.arguments, p.blockTime = duty.Arguments, time.Duration(duty.BlockSeconds)*time.Second
		programs.Go(func() { r.keepRunning(ctx, p, duty) })
	}
}

func (r *Runner) keepRunning(ctx context.Context, p *program, duty *api.ElimDuty) {
	var restarted time.Time
	for restarts := uint32(0); ; restarts++ {
		status, err := p.run(ctx, func(pairs []pair) error { return r.accept(p, duty, pairs) })
		r.withdraw(p)
		switch {
		case ctx.Err() != nil:
			return
		case status == int(duty.AbortValue):
			p.log.Info("the elim has nothing to report here")
			return
		case duty.Restarts != nil && restarts == *duty.Restarts:
			p.log.Error("the elim has ended, and LSF_ELIM_RESTARTS allows no more", "cause", err)
			return
		}
		p.log.Warn("the elim has ended, and is to start again", "cause", err)
		select {
		case <-time.After(time.Until(restarted.Add(restartGap))):
			restarted = time.Now()
		case <-ctx.Done():
			return
		}
	}
}

// accept takes all of a line or none. Programs often report more than this host is asked for, which is passed over.
func (r *Runner) accept(p *program, duty *api.ElimDuty, pairs []pair) error {
	values := make(map[string]*api.ExternalValue, len(pairs))
	for _, resource := range duty.Resources {
		for _, pair := range pairs {
			if pair.name != resource.Name {
				continue
			}
			var err error
			if values[pair.name], err = pair.as(resource.Kind); err != nil {
				return err
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, value := range values {
		if !value.EqualVT(r.values[name].ExternalValue) {
			notify(r.changed)
		}
		if r.values[name] = (report{value, p.path}); value == nil {
			delete(r.values, name)
		}
	}
	return nil
}

// withdraw forgets what a program said, since nothing keeps it true any longer.
func (r *Runner) withdraw(p *program) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.values, func(_ string, value report) bool { return value.program == p.path })
	notify(r.changed)
}
