package controller

import (
	"cmp"
	"slices"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// standing is those of a job's waiting elements that have one place in line.
type standing struct {
	job   lsf.JobID
	spans []cluster.Span
	place cluster.Place
}

// reorder is btop and bbot. The position counts the caller's own jobs of the same queue and priority, or everybody's
// for an administrator. Where others wait too, a user's jobs only trade places, and so gain nothing on them.
func (c *jobChange) reorder() {
	first, _ := c.turn.state.ElementAt(c.job, c.spans[0].From)
	moving := standing{c.job, c.spans, first.Place()}
	line, othersWait := c.line(first.Terms)
	at := min(int(max(c.Position, 1))-1, len(line))
	if c.result.Position = uint32(at + 1); c.Action == api.Control_BOTTOM {
		at = len(line) - at
	}
	var turns []uint64
	for _, s := range line {
		turns = append(turns, s.place.Turn)
	}
	turn := moving.place.Turn
	if !othersWait && len(line) > 0 {
		turn = turns[min(at, len(line)-1)]
	}
	turns = append(turns, turn)
	slices.Sort(turns)

	reordered := &api.Reordered{Placed: []*api.Placed{nil}, FromTop: c.Action == api.Control_TOP, Position: c.result.Position}
	var place cluster.Place
	for i, s := range slices.Insert(line, at, moving) {
		if place.Tie++; turns[i] != place.Turn {
			place = cluster.Place{Turn: turns[i]}
		}
		placed := &api.Placed{Elements: cluster.Of(s.job, s.spans...), Place: &api.Place{Turn: place.Turn, Tie: place.Tie}}
		if i == at {
			reordered.Placed[0] = placed
		} else if place != s.place {
			reordered.Placed = append(reordered.Placed, placed)
		}
	}
	c.record(&api.Event{Kind: &api.Event_Reordered{Reordered: reordered}})
}

// line returns, in order, the elements among which the targets move, and whether any others compete with them.
func (c *jobChange) line(like *api.Job) (line []standing, othersWait bool) {
	state := c.turn.state
	moved, _ := state.Job(c.job)
	everybody := c.call.isAdministrator(state) || c.call.administers(state, moved) && moved.Queue == like.Queue
	for job := range state.Jobs() {
		if job.Counts.Waiting() == 0 {
			continue
		}
		own := len(line)
		for _, around := range c.spansLeftIn(job) {
			for span, element := range state.Elements(job.ID(), around) {
				// Those of any queue count, since a place goes with its job when that is modified.
				othersWait = othersWait || element.State.Waiting() && !everybody && job.User != like.User
				if !element.State.Waiting() || element.Terms.Queue != like.Queue || element.Terms.Priority != like.Priority {
					continue
				}
				i := slices.IndexFunc(line[own:], func(s standing) bool { return s.place == element.Place() })
				switch {
				case !everybody && job.User != like.User:
				case i < 0:
					line = append(line, standing{job.ID(), []cluster.Span{span}, element.Place()})
				default:
					line[own+i].spans = append(line[own+i].spans, span)
				}
			}
		}
	}
	slices.SortFunc(line, func(a, b standing) int { return cmp.Or(a.place.Compare(b.place), cmp.Compare(a.job, b.job)) })
	return line, othersWait
}

// spansLeftIn is all of a job but the targets.
func (c *jobChange) spansLeftIn(job *cluster.Job) []cluster.Span {
	rest := []cluster.Span{job.Array.All()}
	if job.ID() == c.job {
		for _, span := range c.spans {
			rest[len(rest)-1].To = span.From
			rest = append(rest, cluster.Span{From: span.To, To: job.Array.All().To})
		}
	}
	return slices.DeleteFunc(rest, func(span cluster.Span) bool { return span.Len() == 0 })
}
