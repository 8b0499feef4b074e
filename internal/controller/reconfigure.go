package controller

import (
	"cmp"
	"errors"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// agentPatience bounds the wait for hosts to read their own files again.
const agentPatience = 5 * time.Second

// reconfigure commits the files as one event, if they load. It returns when the hosts have followed, so that the
// next submission meets the whole new configuration.
func (c *call) reconfigure(request *api.Reconfigure) (*api.Response, error) {
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	if !request.CheckOnly && !c.isAdministrator(view) {
		return nil, lsf.Refuse(lsf.PermissionDenied, "Only an administrator of the cluster may reconfigure it.")
	}
	files, failures, err := c.readFilesAndGroups()
	if err != nil {
		return &api.Response{Reconfigured: &api.Reconfigured{Errors: []string{err.Error()}}}, nil
	}
	_, report := config.Check(files, now().In(view.Zone))
	result := &api.Reconfigured{Errors: sentences(report.Errors), Warnings: sentences(report.Warnings)}
	for _, failure := range failures {
		// A copy of a site's files comes without its egroup, and can still be reconfigured.
		if errors.Is(failure.cause, fs.ErrNotExist) && !failure.group.AnsweredIn(view.ConfigFiles()) {
			result.Warnings = append(result.Warnings, failure.String())
		} else {
			result.Errors = append(result.Errors, failure.String())
		}
	}
	if !request.CheckOnly && len(result.Errors) == 0 {
		slog.Info("reconfiguring", "user", c.Caller.User, "host", c.host)
		err = c.applyConfiguration(files)
	}
	return &api.Response{Reconfigured: result}, err
}

// readConfig reads a new cluster's configuration. A group whose egroup fails starts empty.
func (c *Controller) readConfig() ([]config.File, error) {
	files, failures, err := c.readFilesAndGroups()
	for _, failure := range failures {
		slog.Warn("a group is empty until the next reconfiguration", "group", failure.group.Name, "cause", failure.String())
	}
	return files, err
}

func (c *Controller) readFilesAndGroups() ([]config.File, []egroupFailure, error) {
	files, err := c.ReadConfig()
	if err != nil {
		return nil, nil, err
	}
	answers, failures := c.askEgroup(config.Egroups(files))
	return append(files, answers...), failures, nil
}

// editHostGroup adds hosts to a group or takes them out, for as long as the cluster's state lasts.
func (c *call) editHostGroup(group string, hosts []string, add bool) error {
	var refusal error
	err := c.do(func(t *turn) {
		var files []config.File
		if files, refusal = t.state.Config.EditHostGroup(t.state.ConfigFiles(), group, hosts, add); refusal == nil {
			t.configure(files)
		}
	})
	return cmp.Or(err, refusal)
}

func (t *turn) configure(files []config.File) {
	if event := cluster.Configured(files, t.localTime()); !t.state.HasConfiguration(event) {
		t.adoptConfiguration(event)
	}
}

func (t *turn) adoptConfiguration(event *api.Event) {
	t.Record(event)
	t.nextSweep = min(t.nextSweep, t.now.Add(t.state.Config.Params.CleanPeriod))
	_, t.nextSwitch = t.state.TimeSwitch(t.now)
}

func sentences(findings []config.Finding) []string {
	var lines []string
	for _, finding := range findings {
		lines = append(lines, finding.String())
	}
	return lines
}

func (r *reign) applyConfiguration(files []config.File) error {
	var described chan bool
	if err := r.do(func(t *turn) {
		t.configure(t.state.Config.KeepHostEdits(files))
		name := rand.Uint64() | 1
		described = make(chan bool, len(t.sessions))
		for host, s := range t.sessions {
			t.messageFor(host).Reconfiguration = name
			t.assignElims(host)
			s.described = append(s.described, described)
		}
	}); err != nil {
		return err
	}
	patience := time.After(agentPatience)
	for range cap(described) {
		select {
		case <-described:
		case <-patience:
			return nil
		}
	}
	return nil
}
