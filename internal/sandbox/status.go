package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"
	"time"

	"basalt/api"
)

// statusPatience allows for an election, and keeps "status" from hanging on a cluster that is in trouble.
const statusPatience = 3 * time.Second

type role string

const (
	controllerRole role = "controller"
	agentRole      role = "agent"
)

type daemonStatus struct {
	Role   role   `json:"role"`
	Host   string `json:"host"`
	PID    int    `json:"pid,omitempty"`
	Leader bool   `json:"leader"`
	Health string `json:"health"`
}

type clusterStatus struct {
	Dir           string `json:"dir"`
	AcceptingJobs bool   `json:"accepting_jobs"`
	RunningJobs   uint64 `json:"running_jobs"`
	// Those that are not running are listed apart, so that no script meets a process ID of zero.
	Daemons []daemonStatus `json:"daemons"`
	Stopped []daemonStatus `json:"stopped"`
}

// briefly is ask for a cluster that may be down or frozen. It returns nil if no answer comes.
func (c *cluster) briefly(request *api.Request) *api.Response {
	if c.pid(c.agentsHome()) == 0 {
		return nil
	}
	answer := make(chan *api.Response, 1)
	go func() {
		response, _ := c.ask(request, statusPatience)
		answer <- response
	}()
	select {
	case response := <-answer:
		return response
	case <-time.After(statusPatience):
		return nil
	}
}

// summary is nil if no leader answers.
func (c *cluster) summary() *api.ClusterRecord {
	return c.briefly(&api.Request{Verb: &api.Request_Cluster{Cluster: new(api.ClusterQuery)}}).GetCluster()
}

func (c *cluster) status() *clusterStatus {
	summary := c.summary()
	s := &clusterStatus{
		Dir: c.dir, AcceptingJobs: summary != nil, RunningJobs: summary.GetRunningJobs(),
		Daemons: []daemonStatus{}, Stopped: []daemonStatus{},
	}
	for _, p := range c.controllers() {
		d := daemonStatus{Role: controllerRole, Host: string(p), PID: c.pid(p), Leader: summary.GetLeader() == string(p)}
		if summary == nil {
			d.Leader = c.pid(leaderLock(p)) != 0
		}
		if c.Controllers == 1 {
			d.Host = cmp.Or(summary.GetMaster(), c.Host)
		}
		s.add(d, summary != nil)
	}
	pid := c.pid(c.agentsHome())
	for _, host := range c.hosts(summary != nil) {
		s.add(daemonStatus{Role: agentRole, Host: host.Name, PID: pid}, host.Load != nil)
	}
	return s
}

// hosts falls back on the agents' own list, with no load, when no leader can be asked.
func (c *cluster) hosts(leaderAnswers bool) []*api.HostRecord {
	if leaderAnswers {
		return c.briefly(&api.Request{Verb: &api.Request_Hosts{Hosts: new(api.HostQuery)}}).GetHosts()
	}
	var hosts []*api.HostRecord
	if loaded, err := c.lastGoodConfig(); err == nil {
		for _, host := range loaded.Hosts {
			hosts = append(hosts, &api.HostRecord{Name: host.Name})
		}
	}
	return hosts
}

func (s *clusterStatus) add(d daemonStatus, inTouch bool) {
	list := &s.Daemons
	switch {
	case d.PID == 0:
		d.Health, list = "stopped", &s.Stopped
	case !inTouch:
		d.Health = "no leader in reach"
	default:
		d.Health = "ok"
	}
	*list = append(*list, d)
}

func (s *clusterStatus) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(s)
}

func (s *clusterStatus) writeTable(w io.Writer) error {
	if s.AcceptingJobs {
		fmt.Fprintf(w, "The cluster in %s accepts jobs. Running now: %d.\n\n", s.Dir, s.RunningJobs)
	} else {
		fmt.Fprintf(w, "The cluster in %s does not accept jobs. \"basalt up\" starts what has stopped.\n\n", s.Dir)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ROLE\tHOST\tPID\tHEALTH")
	for _, d := range append(s.Daemons, s.Stopped...) {
		pid := "-"
		if d.PID != 0 {
			pid = strconv.Itoa(d.PID)
		}
		if d.Leader {
			d.Health += ", leader"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", d.Role, d.Host, pid, d.Health)
	}
	return table.Flush()
}
