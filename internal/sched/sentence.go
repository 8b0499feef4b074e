package sched

import (
	"fmt"

	"basalt/api"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

const (
	preExecFailed = "The job's pre-exec command exited with non-zero status"
	tooFewSlots   = "Not enough job slot(s)"
	tooSmall      = "Not enough processors to meet the job's spanning requirement"
	tooFewAlike   = "Not enough hosts to meet the job's spanning requirement"
	tooLong       = "Not enough slots or resources for whole duration of the job"
)

// sentence is the obstacle as a pending reason, in LSF's words where it has some.
func (o obstacle) sentence() string {
	switch o.kind {
	case shortOfResource:
		return fmt.Sprintf("Job requirements for reserving resource (%s) not satisfied", o.resource.Name)
	case shortOfPool:
		return fmt.Sprintf("Job's requirements for reserving resource (%s) not satisfied", o.resource.Name)
	case busy:
		return fmt.Sprintf("Load index (%s) is beyond threshold", o.resource.Name)
	case overLimit:
		return o.limitSentence()
	case bookingInactive:
		return fmt.Sprintf("Advance reservation <%s> is not active", o.booking.Id)
	case bookingFull:
		return fmt.Sprintf("Not enough job slot(s) in advance reservation <%s>", o.booking.Id)
	}
	return [...]string{
		notInQueue:        "Not usable to the queue",
		notRequested:      "Not specified in job submission",
		lacksDirectory:    "The job has failed on the host, or cannot enter its working directory there",
		noShare:           "User has no access to host partition",
		outsideUnits:      "Host is in no compute unit of the requested type",
		unitTaken:         "Host's compute unit is used by an exclusive job",
		failsJobTerm:      "Job's resource requirements not satisfied",
		failsQueueTerm:    "Queue's resource requirements not satisfied",
		notLocalType:      "Not the same type as the submission host",
		keptForResource:   "Job does not select the host's exclusive resource",
		notBooked:         "Host does not belong to the specified advance reservation",
		unavailable:       "Load information unavailable",
		closed:            "Closed by LSF administrator",
		hostWindowClosed:  "Dispatch windows closed",
		runsExclusiveJob:  "Running an exclusive job",
		full:              "Job slot limit reached",
		notEmpty:          "Job's requirement for exclusive execution not satisfied",
		planned:           tooLong,
		booking:           tooLong,
		guaranteed:        "Host is reserved to honor SLA guarantees",
		queueInactive:     "The queue is inactivated by the administrator",
		queueWindowClosed: "The queue is inactivated by its time windows",
		outlastsRunWindow: "Job will not finish before queue's run window is closed",
	}[o.kind]
}

// holder names what LSF's sentence does not, or is empty.
func (o obstacle) holder() string {
	switch {
	case o.kind == booking:
		return fmt.Sprintf("Slots are kept for advance reservation <%s>", o.booking.Id)
	case o.plan != nil:
		return fmt.Sprintf("Slots or resources are reserved for job <%d>", o.plan.Terms.Id)
	case o.kind == guaranteed:
		return fmt.Sprintf("Resources of pool <%s> are guaranteed to other service classes", o.guarantees.Name)
	}
	return ""
}

func (o obstacle) limitSentence() string {
	counter := o.counter
	if counter.Source != config.LimitSection {
		return [...]string{
			config.QueueLimit:          "The queue has reached its job slot limit",
			config.QueueUserLimit:      "User has reached the per-user job slot limit of the queue",
			config.QueueHostLimit:      "Queue's per-host job slot limit reached",
			config.QueueProcessorLimit: "Queue's per-CPU job slot limit reached",
			config.HostUserLimit:       "Host's per-user job slot limit reached",
			config.UserLimit:           "The user has reached his/her job slot limit",
			config.UserProcessorLimit:  "User's per-CPU job slot limit reached",
			config.GroupLimit:          "One of the user's groups has reached its job slot limit",
		}[counter.Source]
	}
	what := "slots"
	if o.measure == ofJobs {
		what = "jobs"
	} else if o.resource != nil {
		what = o.resource.Name
	}
	return fmt.Sprintf("Resource limit defined %s has been reached (Resource: %s, Limit Name: %s, Limit Value: %s)",
		scopeOf(counter.Counter), what, counter.Name, Quantity(o.resource, o.limit))
}

// Quantity shows an amount of a resource, or else a count.
func Quantity(resource *resreq.Resource, value float64) string {
	if resource == nil {
		return fmt.Sprintf("%.10g", value)
	}
	return quantity(resource, value)
}

func scopeOf(counter config.Counter) string {
	switch {
	case counter.User != "":
		return "on user or user group"
	case counter.Project != "":
		return "on project"
	case counter.Queue != "":
		return "on queue"
	case counter.PerHost || counter.Hosts != nil:
		return "on host(s) and/or host group"
	}
	return "cluster-wide"
}

// suspensionDetail is for the outcome of a job that is killed instead.
func suspensionDetail(why *api.Suspension) string {
	switch why.Cause {
	case api.Suspension_PREEMPTED:
		return fmt.Sprintf("job %d took its slots", why.Job)
	case api.Suspension_RESERVATION:
		return fmt.Sprintf("job %d of reservation %s took its slots", why.Job, why.Name)
	case api.Suspension_HOST_LOAD, api.Suspension_QUEUE_LOAD:
		return why.Name + " went beyond loadStop"
	}
	return ""
}
