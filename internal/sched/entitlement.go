package sched

import (
	"cmp"
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// share refuses a user who has none in a fair-share queue.
func (q queueRules) share() error {
	tree := q.queue.Shares
	if tree == nil || q.old.GetQueue() == q.queue.Name || tree.AccountsOf(cluster.ConsumerOf(q.job)) != nil {
		return nil
	}
	return lsf.Refuse("User cannot use the queue",
		fmt.Sprintf("%s has no share in queue <%s>, whose USER_SHARES are: %s.", q.job.User, q.queue.Name, tree.Text))
}

// serviceClass attaches the job to the class that it names, or else to the first that takes it by itself.
func (q queueRules) serviceClass() error {
	c, who, asked := q.state.Config, cluster.ConsumerOf(q.job), q.job.Spec.ServiceClass
	switch class, found := c.ServiceClass(asked); {
	case q.started:
		return q.keepsClass()
	case found:
		q.job.ServiceClass = asked
		return class.Refusal(who)
	case asked != q.old.GetSpec().GetServiceClass() && asked != "":
		return NoSuchClass(c, asked)
	}
	q.job.ServiceClass = ""
	for _, class := range c.ServiceClasses {
		if class.AutoAttach && class.Refusal(who) == nil {
			q.job.ServiceClass = class.Name
			break
		}
	}
	return nil
}

// keepsClass refuses a change that would put a started job outside the class whose guarantee it is using.
func (q queueRules) keepsClass() error {
	class, found := q.state.Config.ServiceClass(q.old.ServiceClass)
	if !found || class.Refusal(cluster.ConsumerOf(q.old)) != nil {
		return nil
	}
	if err := class.Refusal(cluster.ConsumerOf(q.job)); err != nil {
		return lsf.Refuse("This operation requires changing the attached guarantee type SLA. This is not permitted once the job has started",
			asRefusal(err).Details...)
	}
	return nil
}

// NoSuchClass is the refusal of a name that lsb.serviceclasses lacks.
func NoSuchClass(c *config.Config, name string) error {
	var names []string
	for _, class := range c.ServiceClasses {
		names = append(names, class.Name)
	}
	return lsf.Refuse("Service class does not exist",
		fmt.Sprintf("%.80q is not among the classes of lsb.serviceclasses: %s.", name, cmp.Or(strings.Join(names, " "), "it has none")))
}

// PendingRefusal returns nil unless a new job would break a MAX_PEND_JOBS or MAX_PEND_SLOTS. The refusal asks for
// another try if waiting could help.
func PendingRefusal(state *cluster.State, job *api.Job) (refusal *lsf.Refusal) {
	counters := state.Consumer(job).Pending
	if len(counters) == 0 {
		return nil
	}
	indices, _ := api.ToIndexList(job.Spec.Array)
	elements := max(indices.Len(), 1)
	for _, counter := range counters {
		totals := state.Totals(counter.Account)
		for _, bound := range [...]pendingBound{
			{counter, "MAX_PEND_JOBS", counter.Jobs, totals.Jobs.Waiting(), elements},
			{counter, "MAX_PEND_SLOTS", counter.Slots, totals.Slots.Waiting(), elements * int(job.MinTasks)},
		} {
			switch {
			case bound.limit == config.NoLimit || bound.pending+bound.added <= bound.limit:
			case bound.added > bound.limit:
				return bound.refusal(job.User)
			case refusal == nil:
				refusal = bound.refusal(job.User)
				refusal.RetryAfter = state.Config.SubmitRetryInterval
			}
		}
	}
	return refusal
}

type pendingBound struct {
	cluster.PendingCounter
	setting               string
	limit, pending, added int
}

func (b pendingBound) refusal(user string) *lsf.Refusal {
	whose := "Group <" + b.Owner + ">: "
	if b.Owner == "" {
		whose = ""
	} else if b.User != "" || b.Owner == user {
		whose = "User <" + user + ">: "
	}
	return lsf.Refuse(whose+"Pending job threshold reached",
		fmt.Sprintf("%s is %d, at %s. The count is %d, and this job would add %d.", b.setting, b.limit, b.Place, b.pending, b.added))
}
