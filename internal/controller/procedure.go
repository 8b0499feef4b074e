package controller

import (
	"cmp"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

// rules is the levels that say how a job runs. The job's word counts before its profile's, and that before its queue's.
type rules struct {
	spec    *api.JobSpec
	profile *config.Application
	queue   *config.Rules
	params  *config.Params
}

// rulesFor takes a queue or profile that has gone for an empty one, as the job may be running already.
func (t *turn) rulesFor(job *api.Job) rules {
	c := t.state.Config
	r := rules{spec: job.Spec, params: &c.Params}
	r.profile, _ = sched.ProfileOf(c, job)
	if queue, found := c.Queue(job.Queue); found {
		r.queue = &queue.Rules
	} else {
		r.queue = new(config.Rules)
	}
	return r
}

func (r rules) requeueText() string {
	return cmp.Or(r.spec.RequeueCodes, r.profile.RequeueCodes, r.queue.RequeueCodes)
}

// requeueCodes is nil if no exit code leads to another run.
func (r rules) requeueCodes() *lsf.RequeueCodes {
	if r.requeueText() == "" || r.spec.Interaction != nil {
		return nil
	}
	codes, _ := lsf.ParseRequeueCodes(r.requeueText())
	return codes
}

func (t *turn) procedureOf(job *api.Job) *api.Procedure {
	procedure := t.rulesFor(job).procedure(t.RunHooks)
	grown, _ := sched.Grown(t.state, job)
	procedure.Grows = grown != nil
	return procedure
}

// procedure leaves out the site's programs unless they may run.
func (r rules) procedure(runHooks bool) *api.Procedure {
	p := &api.Procedure{
		WarningSignal:  cmp.Or(r.spec.WarningSignal, int32(r.profile.WarningSignal), int32(r.queue.WarningSignal)),
		WarningSeconds: cmp.Or(r.spec.WarningSeconds, int64(cmp.Or(r.profile.WarningTime, r.queue.WarningTime)/time.Second)),
		Variables:      r.profile.Variables,
		Cwd:            cmp.Or(r.spec.Cwd, r.profile.Cwd, r.params.DefaultCwd),
		OutputDir:      cmp.Or(r.spec.OutputDir, r.params.DefaultOutputDir),
	}
	if codes := r.requeueCodes(); codes != nil {
		p.RequeueText = r.requeueText()
		for code, action := range codes {
			if action != lsf.NoRequeue {
				p.RequeueCodes = append(p.RequeueCodes, int32(code))
			}
		}
	}
	site := func(command string) string {
		if runHooks {
			return command
		}
		return ""
	}
	p.PreExec = appendHook(appendHook(nil, "", site(r.queue.PreExec)), r.spec.PreExec, site(r.profile.PreExec))
	p.PostExec = appendHook(appendHook(nil, r.spec.PostExec, site(r.profile.PostExec)), "", site(r.queue.PostExec))
	for _, starter := range [...]string{site(r.queue.Starter), site(r.profile.Starter)} {
		if starter != "" {
			p.Starters = append(p.Starters, starter)
		}
	}
	control := func(profile, queue config.JobControl) *api.JobControl {
		if chosen := cmp.Or(profile, queue); chosen.Signal != 0 || site(chosen.Command) != "" {
			return &api.JobControl{Signal: int32(chosen.Signal), Command: chosen.Command}
		}
		return nil
	}
	p.Suspend, p.Resume = control(r.profile.Suspend, r.queue.Suspend), control(r.profile.Resume, r.queue.Resume)
	p.Terminate = control(r.profile.Terminate, r.queue.Terminate)
	return p
}

// appendHook adds the user's command, or else the site's.
func appendHook(hooks []*api.Hook, users, sites string) []*api.Hook {
	if command := cmp.Or(users, sites); command != "" {
		return append(hooks, &api.Hook{Command: command, OfSite: users == ""})
	}
	return hooks
}
