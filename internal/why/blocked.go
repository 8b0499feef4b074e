package why

import (
	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

// blocked is an element in line, with what keeps it from starting.
type blocked struct {
	waiter
	sched.Blocker
}

func (b blocked) queue() *config.Queue {
	queue, _ := b.view.Config.Queue(b.Terms.Queue)
	return queue
}

func (b blocked) explain() *account {
	a := b.cause()
	if b.Term > 0 {
		a.detail("That is for term %d of its compound resource requirement, the first that does not fit.", b.Term)
	}
	return a
}

func (b blocked) cause() *account {
	switch b.Cause {
	case sched.Unblocked:
		return because("starting", "Nothing blocks it, and it starts in the scheduler's next turn.")
	case sched.QueueInactive:
		return b.queueInactive()
	case sched.QueueWindow:
		return b.queueWindow()
	case sched.RunWindowCloses:
		closes := b.view.Windows(b.queue()).Run.Change
		return b.shorter(because("window", "It would not end before the RUN_WINDOW of queue %s closes, on %s.", b.Terms.Queue, b.date(closes)), closes)
	case sched.NoHost:
		a := because("no_host", "No host of the cluster could ever run it.")
		a.Details = b.Text
		return a.remedy("Change what it asks for with bmod, or its queue with bswitch.")
	case sched.HostsOut:
		return b.hostsOut()
	case sched.Layout:
		return because("layout", "%s idle, but not as it asks for them: %s", agree(b.Idle, "slot", "is", "are"), b.Text[0]).
			remedy("It starts when more are free. A looser requirement may fit now: bmod -R")
	case sched.Threshold:
		return because("load", "Its hosts with idle slots are too busy. On %s, %s is %s, and loadSched is %s.", b.Host.Name, b.Resource.Name, b.amount(b.Used), b.amount(b.Limit)).
			figure(b.Resource.Name, inUnits, b.Limit, b.Used).remedy("It starts when the load allows: \"bhosts -l %s\" shows it.", b.Host.Name)
	case sched.Selection:
		return b.selection()
	case sched.Resource, sched.SharedResource:
		return b.resource()
	case sched.OverLimit:
		return b.limit()
	case sched.Planned:
		return b.planned()
	case sched.Booked, sched.BookingInactive, sched.BookingFull:
		return b.booking()
	case sched.NotDue:
		return because("begin_time", "It may not be used before %s, which \"@\" set.", b.date(b.Due))
	case sched.Guaranteed:
		return b.guarantee()
	}
	return b.slots()
}

func (b blocked) amount(value float64) string { return sched.Quantity(b.Resource, value) }

// shorter advises the run time with which the job would be gone by some time.
func (b blocked) shorter(a *account, by cluster.Time) *account {
	if length := cluster.Expected(b.Terms).After(0, 1); length == cluster.Never {
		a.detail("It has neither -W nor -We, so it may run for ever.")
	} else {
		a.detail("It is expected to run for %s.", layout.Lapse(millis(length)))
	}
	// A minute is left for reading this.
	if most := asMinutes(millis(by-b.now)) - 1; most > 0 && by != cluster.Never {
		a.remedy("If it needs no more than %s, it may start now: bmod -We %d %d", lsf.Counted(int(most), "minute"), most, b.job.Id)
	}
	return a
}

func (b blocked) queueInactive() *account {
	name := b.Terms.Queue
	restriction := b.view.Restriction(api.Restriction_QUEUE_INACTIVE, name)
	if restriction == nil {
		return because("queue_inactive", "Queue %s starts no jobs, as %s.", name, b.queue().ClosedBecause).remedy("Move it to another queue with bswitch.")
	}
	return because("queue_inactive", "Queue %s starts no jobs, since %s made it inactive on %s.", name, restriction.By.GetUser(), b.date(cluster.Time(restriction.Time))).
		doneBy(restriction.By).remedy("An administrator can undo that with \"badmin qact %s\". bswitch moves the job to another queue.", name)
}

func (b blocked) queueWindow() *account {
	queue := b.queue()
	setting, set, window := "DISPATCH_WINDOW", queue.DispatchWindow, b.view.Windows(queue).Dispatch
	if run := b.view.Windows(queue).Run; !window.Closed || run.Closed && run.Change > window.Change {
		setting, set, window = "RUN_WINDOW", queue.RunWindow, run
	}
	return because("window", "The %s of queue %s, %s, is closed until %s.", setting, queue.Name, set, b.date(window.Change)).
		remedy("bswitch moves the job to another queue.")
}

func (b blocked) hostsOut() *account {
	a := because("hosts_out", "It needs hosts that are out of service: %d of the %d that could run it are.", b.Out, b.Out+b.Hosts)
	switch host := b.Host; {
	case host.Load == nil:
		return a.detail("%s is unavailable.", host.Name).remedy("It starts when they are back. \"bhosts\" shows how they stand.")
	case host.Closure != nil:
		return a.detail("%s was closed by %s on %s.", host.Name, host.Closure.By.GetUser(), b.date(cluster.Time(host.Closure.Time))).
			doneBy(host.Closure.By).remedy("An administrator can open it: badmin hopen %s", host.Name)
	default:
		return a.detail("The DISPATCH_WINDOW of %s, %s, is closed until %s.", host.Name, host.Profile.DispatchWindow, b.date(host.Dispatch.Change))
	}
}

func (b blocked) slots() *account {
	need := lsf.Counted(b.Tasks, "slot")
	a := because("slots", "It needs %s, and %s idle, of %d on the %s that it can use.", need, agree(b.Idle, "slot", "is", "are"), b.Slots, lsf.Counted(b.Hosts, "host"))
	switch {
	case b.Idle < b.Tasks:
	case b.Exclusive:
		a = because("slots", "It needs %s on hosts of its own, and too few of the %s that it can use are empty.", need, lsf.Counted(b.Hosts, "host"))
	default:
		a = because("slots", "It needs %s, at least %d of them on a host, and too few of the %s that it can use have so many idle.", need, b.Part, lsf.Counted(b.Hosts, "host")).
			detail("Of their %d slots, %d are idle, and %d at most on one.", b.Slots, b.Idle, b.MostIdle)
	}
	if b.Out > 0 {
		a.detail("Another %s out of service.", agree(b.Out, "host", "is", "are"))
	}
	return a.figure("slots", inSlots, float64(b.Slots), float64(b.Slots-b.Idle)).remedy("It starts when enough jobs have ended and its turn has come.")
}

func (b blocked) selection() *account {
	a := because("selection", "Its hosts with idle slots do not meet select[%s] at present.", b.Text[0])
	if b.Resource != nil {
		a.detail("On %s, %s is %s.", b.Host.Name, b.Resource.Name, b.amount(b.Used))
	}
	return a.remedy("It starts when one does. To ask for less: bmod -R")
}

func (b blocked) resource() *account {
	name, free := b.Resource.Name, b.amount(b.Limit-b.Used)
	a := because("resource", "It reserves %s of %s, and %s is free, with %s reserved by running jobs.", b.amount(b.Needed), name, free, b.amount(b.Used))
	if b.Cause == sched.Resource {
		a = because("resource", "Too little %s is free on its hosts with idle slots. It reserves at least %s on each, and the most is %s, on %s.", name, b.amount(b.Needed), free, b.Host.Name)
	}
	return b.measured(a, name).remedy("It starts when more is free. To reserve less: bmod -R")
}

// measured adds the blocker's figure, with a size in bytes.
func (b blocked) measured(a *account, name string) *account {
	switch {
	case b.Resource != nil && b.Resource.IsSize():
		return a.figure(name, inBytes, float64(cluster.AmountOf(b.Limit)), float64(cluster.AmountOf(b.Used)))
	case b.Resource != nil:
		return a.figure(name, inUnits, b.Limit, b.Used)
	case b.CountsJobs:
		return a.figure(name, inJobs, b.Limit, b.Used)
	}
	return a.figure(name, inSlots, b.Limit, b.Used)
}
