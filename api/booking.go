package api

import (
	"cmp"
	"slices"
)

// ReservationOf is the advance reservation that a run uses, or else the one that its job names.
func ReservationOf(job *Job, run *Run) string {
	return cmp.Or(run.GetReservation(), job.GetSpec().GetReservation())
}

// InReservation reports whether a filter's list of reservations, in which "all" is any, has a job's. An empty list
// takes every job.
func InReservation(list string, job *Job, run *Run) bool {
	if list == "" {
		return true
	}
	id := ReservationOf(job, run)
	return id != "" && (list == "all" || Listed(list, id))
}

// Skips reports whether an occurrence that begins at a time has been disabled.
func (x *Booking) Skips(begin int64) bool {
	return slices.ContainsFunc(x.Disabled, func(off *Period) bool { return off.BeginTime <= begin && begin < off.EndTime })
}
