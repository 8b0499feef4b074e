package cluster

import "basalt/api"

// timingEligibility returns a function that notes in an element's marks that a move has begun or ended a spell in PEND.
// Elements that shared marks and terms before share marks after.
func timingEligibility(now Time) func(from api.JobState, moved Element) *api.Marks {
	begin := remarking(func(marks *api.Marks) { marks.ReleasedTime = int64(now) })
	end := make(map[*api.Job]func(*api.Marks) *api.Marks)
	return func(from api.JobState, moved Element) *api.Marks {
		switch terms := moved.Terms; {
		case moved.State == api.JobState_PEND:
			return begin(moved.Marks)
		case from == api.JobState_PEND:
			if end[terms] == nil {
				end[terms] = remarking(func(marks *api.Marks) { marks.EligibleMillis = marks.EligibleUntil(int64(now), terms) })
			}
			return end[terms](moved.Marks)
		}
		return moved.Marks
	}
}
