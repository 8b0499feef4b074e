package sched

import (
	"basalt/internal/cluster"
	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// obstacle is why a job cannot start, or why a host cannot take part in it. The zero value is none.
type obstacle struct {
	kind       obstacleKind
	measure    measure               // for overLimit
	resource   *resreq.Resource      // for shortOfResource, shortOfPool, busy and overLimit
	pool       *config.Pool          // for shortOfPool, when plans hold it
	plan       *cluster.Plan         // for planned and shortOfPool
	booking    *cluster.Booking      // for booking and the kinds that concern -U
	counter    *cluster.Counter      // for overLimit
	guarantees *config.GuaranteePool // for guaranteed
	// For overLimit, the limit and its use. For guaranteed, what is kept for others and what is free.
	limit, used float64
}

type obstacleKind uint8

const (
	noObstacle obstacleKind = iota

	// These follow from the configuration and the host's account of itself.
	notAServer
	notInQueue
	notRequested
	lacksDirectory
	otherPartition
	noShare
	outsideUnits
	failsJobTerm
	failsQueueTerm
	notLocalType
	keptForResource
	notBooked

	// These pass.
	unavailable
	closed
	hostWindowClosed
	runsExclusiveJob
	unitTaken
	full
	notEmpty
	busy
	shortOfResource
	shortOfPool
	planned
	booking
	bookingFull
	overLimit
	guaranteed

	// These concern no one host.
	queueInactive
	queueWindowClosed
	outlastsRunWindow
	bookingInactive
)

// isEverywhere reports whether the obstacle is a licence that has run out for the whole cluster.
func (o *obstacle) isEverywhere(host *cluster.Host, state *cluster.State) bool {
	return o.kind == shortOfPool && len(host.Profile.Pools[o.resource.ID].Hosts) == len(state.Config.Hosts)
}
