package controller

import (
	"errors"
	"fmt"
	"net"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
	"basalt/internal/wire"
)

const requestKeyBytes = 16

// call is one command's request.
type call struct {
	*reign
	*api.Opening
	host   string // where the command runs
	stream net.Conn
}

// serve sends the last response. If the reign has ended it sends none, and so the command asks again.
func (c *call) serve() {
	response, err := c.answer()
	if errors.Is(err, errDeposed) {
		return
	} else if err != nil {
		response = api.Refused(err)
	}
	_ = c.send(response)
}

func (c *call) send(response *api.Response) error {
	response.HpcAllocation = c.hpcAllocation.Load()
	return wire.Write(c.stream, response)
}

func (c *call) answer() (*api.Response, error) {
	if len(c.Request.Key) != requestKeyBytes {
		return nil, fmt.Errorf("the request's key is not %d bytes", requestKeyBytes)
	}
	switch verb := c.Request.Verb.(type) {
	case *api.Request_Submit:
		return c.submit(verb.Submit)
	case *api.Request_Pack:
		return c.pack(verb.Pack)
	case *api.Request_Group:
		return c.group(verb.Group)
	case *api.Request_Booking:
		return c.booking(verb.Booking)
	case *api.Request_Control:
		return c.control(verb.Control)
	case *api.Request_Reconfigure:
		return c.reconfigure(verb.Reconfigure)
	case *api.Request_Wait:
		return c.wait(verb.Wait)
	case *api.Request_History:
		return c.history(verb.History)
	case *api.Request_Site:
		return c.site(verb.Site)
	case *api.Request_Stream:
		return c.locate(verb.Stream)
	}
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	switch verb := c.Request.Verb.(type) {
	case *api.Request_Jobs:
		return c.listJobs(view, verb.Jobs)
	case *api.Request_Why:
		return c.why(view, verb.Why)
	case *api.Request_Queues:
		return c.listQueues(view, verb.Queues)
	case *api.Request_Hosts:
		return listHosts(view, verb.Hosts)
	case *api.Request_Cluster:
		return c.describeCluster(view), nil
	}
	return nil, errNewerCommand()
}

// change runs a decision in a turn, and returns its result once the turn is durable.
func (c *call) change(decide func(*turn) (*api.Response, error)) (*api.Response, error) {
	var response *api.Response
	var refusal error
	if err := c.do(func(t *turn) { response, refusal = decide(t) }); err != nil {
		return nil, err
	}
	return response, refusal
}

// recalling repeats an attempt for as long as it asks for forgotten jobs, which are read from history in between.
func (c *call) recalling(attempt func(sched.Past) (*api.Response, error)) (*api.Response, error) {
	for past := sched.Past(nil); ; {
		response, err := attempt(past)
		forgotten, again := errors.AsType[*sched.ForgottenError](err)
		if !again {
			return response, err
		}
		if past == nil {
			past = make(sched.Past)
		}
		for _, id := range forgotten.Jobs {
			if past[id], err = c.pastElements(id); err != nil {
				return nil, err
			}
		}
	}
}

func (c *call) pastElements(id lsf.JobID) (elements []*api.ElementRecord, _ error) {
	for record, err := range c.recall(id, nil) {
		if err != nil {
			return nil, err
		}
		elements = append(elements, record.Elements...)
	}
	return elements, nil
}

// changeRecalling is change for a decision that may need forgotten jobs.
func (c *call) changeRecalling(decide func(*turn, sched.Past) (*api.Response, error)) (*api.Response, error) {
	return c.recalling(func(past sched.Past) (*api.Response, error) {
		return c.change(func(t *turn) (*api.Response, error) { return decide(t, past) })
	})
}

// sendPart sends a response that is not the last.
func (c *call) sendPart(response *api.Response) error {
	response.More = true
	return c.send(response)
}

// key is the request's key, made the caller's own so that nobody can claim another user's answer.
func (c *call) key() []byte { return slices.Concat(c.Request.Key, []byte(c.Caller.User)) }

func (c *call) actor(comment string) *api.Actor {
	return &api.Actor{User: c.Caller.User, Host: c.host, Comment: comment}
}

func person(caller *api.Caller) config.Person {
	return config.Person{Name: caller.GetUser(), Groups: caller.GetGroups()}
}

func (c *call) isAdministrator(state *cluster.State) bool {
	user := c.Caller.User
	return user == "root" || user == c.Owner || state.Config.Administrators.Includes(person(c.Caller))
}

// administers reports whether the caller is an administrator of the cluster or of the job's queue.
func (c *call) administers(state *cluster.State, job *cluster.Job) bool {
	queue, found := state.Config.Queue(job.Queue)
	return c.isAdministrator(state) || found && queue.Administrators.Includes(person(c.Caller))
}

func (c *call) mayControl(state *cluster.State, job *cluster.Job) bool {
	return job.User == c.Caller.User || c.administers(state, job)
}

// command is the job's command as the caller may see it.
func (c *call) command(state *cluster.State, job *cluster.Job) string {
	switch {
	case job.Spec.Command != "":
		return job.Spec.Command
	case c.mayControl(state, job):
		return api.ScriptSummary(job.Script())
	}
	return api.HiddenScript
}
