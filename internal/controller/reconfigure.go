package controller

import (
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
		return nil, lsf.Refuse(permissionDenied, "Only an administrator of the cluster may reconfigure it.")
	}
	files, err := c.ReadConfig()
	if err != nil {
		return &api.Response{Reconfigured: &api.Reconfigured{Errors: []string{err.Error()}}}, nil
	}
	_, report := config.Load(files)
	result := &api.Reconfigured{Errors: sentences(report.Errors), Warnings: sentences(report.Warnings)}
	if !request.CheckOnly && len(result.Errors) == 0 {
		slog.Info("reconfiguring", "user", c.Caller.User, "host", c.host)
		err = c.applyConfiguration(cluster.Configured(files))
	}
	return &api.Response{Reconfigured: result}, err
}

func sentences(findings []config.Finding) []string {
	var lines []string
	for _, finding := range findings {
		lines = append(lines, finding.String())
	}
	return lines
}

func (r *reign) applyConfiguration(event *api.Event) error {
	var described chan bool
	if err := r.do(func(t *turn) {
		if !t.state.HasConfiguration(event) {
			t.Record(event)
			t.nextSweep = min(t.nextSweep, t.now.Add(t.state.Config.Params.CleanPeriod))
		}
		name := rand.Uint64() | 1
		described = make(chan bool, len(t.sessions))
		for host, s := range t.sessions {
			t.messageFor(host).Reconfiguration = name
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
