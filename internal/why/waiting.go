package why

import (
	"basalt/internal/cluster"
)

func (q *Inquiry) addWaiting(s subject, job *cluster.Job, span cluster.Span) {
	for part, why := range q.explainer.Reasons(job, span, s.Element) {
		q.gather(fate{state: s.State, queue: s.Terms.Queue, detail: why.Reasons[0].Text}, job.Array.Indices(part), func() *account {
			a := because("pending", "%s.", why.Reasons[0].Text)
			if forecast := q.forecast(); forecast != nil {
				a.Start = forecast.Start(q.view, job, part.From, q.now)
			}
			return a
		})
	}
}
