package controller

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

const (
	maxAdminCommentBytes = 512
	// reconnectPatience bounds hrestart's wait for hosts, which it looks for every reconnectPoll.
	reconnectPatience = 10 * time.Second
	reconnectPoll     = 10 * time.Millisecond
)

// obey carries out one of badmin's orders, and says how it went for each queue or host.
func (c *call) obey(view *cluster.State, order *api.AdminOrder) ([]*api.AdminResult, error) {
	onQueues := order.Restriction == api.Restriction_QUEUE_CLOSED || order.Restriction == api.Restriction_QUEUE_INACTIVE
	restricts := order.Action == api.AdminOrder_RESTRICT || order.Action == api.AdminOrder_LIFT
	switch {
	case len(order.Comment) > maxAdminCommentBytes:
		return nil, lsf.Refuse("The comment is too long",
			fmt.Sprintf("It has %d bytes, and may have %d.", len(order.Comment), maxAdminCommentBytes))
	case restricts && onQueues:
		return c.restrictEach(order, queueTargets(view.Config, order.Targets), c.restrictQueue)
	case !c.isAdministrator(view):
		return nil, lsf.Refuse(lsf.PermissionDenied, "Only an administrator of the cluster may control its hosts.")
	case order.Action == api.AdminOrder_ADD_TO_GROUP || order.Action == api.AdminOrder_REMOVE_FROM_GROUP:
		err := c.editHostGroup(order.Group, order.Targets, order.Action == api.AdminOrder_ADD_TO_GROUP)
		return resultsFor(order.Targets, func(string) string { return "" }), err
	}
	hosts, err := c.serverTargets(view.Config, order.Targets)
	switch {
	case err != nil:
		return nil, err
	case restricts && order.Restriction == api.Restriction_HOST_CLOSED:
		return c.restrictEach(order, hosts, c.restrictHost)
	case order.Action == api.AdminOrder_RESTART_HOSTS:
		return c.restartHosts(hosts)
	}
	return nil, errNewerCommand()
}

func resultsFor(targets []string, failure func(target string) string) []*api.AdminResult {
	var results []*api.AdminResult
	for _, target := range targets {
		results = append(results, &api.AdminResult{Target: target, Failure: failure(target)})
	}
	return results
}

func queueTargets(conf *config.Config, names []string) []string {
	if len(names) == 0 {
		return conf.Params.DefaultQueues
	}
	if slices.Contains(names, "all") {
		return queueNames(conf.Queues)
	}
	return names
}

// hostTargets expands hosts, groups and "all". None is the caller's host.
func (c *call) hostTargets(conf *config.Config, words []string) ([]string, error) {
	if len(words) == 0 {
		return []string{c.host}, nil
	}
	chosen, err := conf.ChooseHosts(words)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, host := range conf.Hosts {
		if chosen.Level[host.Index] != config.Excluded {
			names = append(names, host.Name)
		}
	}
	return names, nil
}

// serverTargets leaves out the hosts that only submit jobs.
func (c *call) serverTargets(conf *config.Config, words []string) ([]string, error) {
	names, err := c.hostTargets(conf, words)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		host, found := conf.Host(name)
		return !found || !host.Server
	})
	if len(names) == 0 {
		return nil, lsf.Refuse("Host is not used by the batch system", "None of the hosts runs jobs; bhosts lists those that do.")
	}
	return names, nil
}

// restrictEach acts on all the targets in one turn. Doing so twice changes nothing more, so it needs no receipt.
func (c *call) restrictEach(order *api.AdminOrder, targets []string,
	restrict func(*turn, *api.AdminOrder, string) (failure string),
) ([]*api.AdminResult, error) {
	if len(targets) == 0 {
		return nil, lsf.Refuse("No matching queue found", "There is no default queue, so name one.")
	}
	var results []*api.AdminResult
	if err := c.do(func(t *turn) {
		results = resultsFor(targets, func(target string) string { return restrict(t, order, target) })
	}); err != nil {
		return nil, err
	}
	return results, nil
}

func (c *call) restrictQueue(t *turn, order *api.AdminOrder, name string) (failure string) {
	queue, found := t.state.Config.Queue(name)
	switch {
	case !found:
		return "No such queue"
	case !c.isAdministrator(t.state) && !queue.Administrators.Includes(person(c.Caller)):
		return lsf.PermissionDenied
	}
	c.recordRestriction(t, order, queue.Name)
	if order.Restriction == api.Restriction_QUEUE_CLOSED {
		return staysClosed(order, queue.ClosedBecause)
	}
	return ""
}

func (c *call) restrictHost(t *turn, order *api.AdminOrder, name string) (failure string) {
	host, found := t.state.HostNamed(name)
	if !found {
		return "Host is not used by the batch system"
	}
	c.recordRestriction(t, order, host.Name)
	return ""
}

// staysClosed is the failure to open what its configuration closes.
func staysClosed(order *api.AdminOrder, because string) string {
	if order.Action != api.AdminOrder_LIFT || because == "" {
		return ""
	}
	return "It stays closed: " + because
}

func (c *call) recordRestriction(t *turn, order *api.AdminOrder, name string) {
	lifted := order.Action == api.AdminOrder_LIFT
	if lifted && t.state.Restriction(order.Restriction, name) == nil {
		return
	}
	slog.Info("restriction changed", "kind", order.Restriction, "name", name, "lifted", lifted,
		"user", c.Caller.User, "comment", order.Comment)
	t.Record(&api.Event{Kind: &api.Event_Restricted{Restricted: &api.Restricted{
		Restriction: &api.Restriction{Kind: order.Restriction, Name: name, By: c.actor(order.Comment), Time: int64(t.now)},
		Lifted:      lifted,
	}}})
}

// restartHosts ends the hosts' sessions and waits for new ones. The command's own connection may end with its host's
// session, so a receipt keeps its next attempt from ending that again.
func (c *call) restartHosts(hosts []string) ([]*api.AdminResult, error) {
	if err := c.do(func(t *turn) {
		if _, repeated := t.state.Receipt(c.key()); repeated {
			return
		}
		t.Record(&api.Event{Kind: &api.Event_Receipt{Receipt: &api.Receipt{RequestKey: c.key(), Time: int64(t.now)}}})
		for _, host := range hosts {
			if s := t.sessions[host]; s != nil {
				t.closeSession(s)
			}
		}
	}); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(reconnectPatience); ; time.Sleep(reconnectPoll) {
		view, err := c.view()
		if err != nil {
			return nil, err
		}
		waiting := false
		results := resultsFor(hosts, func(name string) string {
			if host, found := view.HostNamed(name); found && host.Load != nil {
				return ""
			}
			waiting = true
			return "Host is unavailable: its agent has not connected"
		})
		if !waiting || time.Now().After(deadline) {
			return results, nil
		}
	}
}
