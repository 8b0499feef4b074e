package why

import (
	"fmt"
	"strconv"
	"time"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// cause is the one word for an explanation that programs go by.
type cause string

// account is an explanation being written.
type account struct{ api.Explanation }

func because(c cause, format string, values ...any) *account {
	return &account{api.Explanation{Cause: string(c), Summary: fmt.Sprintf(format, values...)}}
}

func (a *account) detail(format string, values ...any) *account {
	a.Details = append(a.Details, fmt.Sprintf(format, values...))
	return a
}

func (a *account) remedy(format string, values ...any) *account {
	a.Remedies = append(a.Remedies, fmt.Sprintf(format, values...))
	return a
}

// unit is what a figure counts.
type unit string

const (
	inBytes   unit = "bytes"
	inSeconds unit = "seconds"
	inSlots   unit = "slots"
	inJobs    unit = "jobs"
	inUnits   unit = "count"
)

func (a *account) figure(name string, u unit, limit, used float64) *account {
	a.Figure = &api.Figure{Name: name, Unit: string(u), Limit: limit, Used: used}
	return a
}

// doneBy adds who did it, if that is known.
func (a *account) doneBy(actor *api.Actor) *account {
	if a.By = actor; actor.GetComment() != "" {
		a.detail("%s's comment: %s", actor.User, actor.Comment)
	}
	return a
}

// subject is the first of the elements that are being explained.
type subject struct {
	*Inquiry
	cluster.Element
	suspended time.Duration
}

// date is in the zone that the windows go by.
func (q *Inquiry) date(t cluster.Time) string {
	return layout.Moment(t.In(q.view.Zone), q.now.In(q.view.Zone))
}

func millis[N ~int64](n N) time.Duration { return time.Duration(n) * time.Millisecond }

// agree adds the verb.
func agree(n int, noun, singular, plural string) string {
	if n == 1 {
		return lsf.Counted(n, noun) + " " + singular
	}
	return lsf.Counted(n, noun) + " " + plural
}

func number(n float64) string { return strconv.FormatFloat(n, 'g', 10, 64) }

// who names an actor, or else gives their role.
func who(actor *api.Actor, role string) string {
	if actor == nil {
		return role
	}
	return fmt.Sprintf("%s, %s,", actor.User, role)
}

func role(administrator bool) string {
	if administrator {
		return "an administrator"
	}
	return "its owner"
}

func hostsOf(shares []*api.Share) string {
	if others := len(shares) - 1; others > 0 {
		return shares[0].Host + " and " + lsf.Counted(others, "other host")
	}
	return shares[0].Host
}

// asMinutes is a duration as -W takes it.
func asMinutes(d time.Duration) int64 { return int64(d / time.Minute) }
