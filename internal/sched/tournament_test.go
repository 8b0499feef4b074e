package sched

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"basalt/internal/cluster"
	"basalt/internal/lsf/lsftest"
)

// TestTournamentAgreesWithSorting enters, reranks and removes enough contenders for several rounds.
func TestTournamentAgreesWithSorting(t *testing.T) {
	type contender struct {
		rank int
		at   point
	}
	lsftest.Check(t, func(t *rapid.T) {
		seated := make(map[int]contender)
		order := func(a, b int) int { return (seated[a].rank-seated[b].rank)*1000 + a - b }
		contest := tournament[int]{before: func(a, b int) bool { return order(a-1, b-1) < 0 }}
		// Along a diagonal no point is smaller than another, which makes fronts too long to keep whole.
		diagonal := rapid.Bool().Draw(t, "diagonal")
		for range 150 {
			seats, at := slices.Sorted(maps.Keys(seated)), point{cluster.Amount(rapid.IntRange(0, 200).Draw(t, "memory")), rapid.Int64Range(0, 200).Draw(t, "time")}
			var seat int
			wanted, action := at, rapid.IntRange(0, 5).Draw(t, "action")
			if diagonal {
				at.time = 200 - int64(at.memory)
			}
			if action < 4 || len(seats) == 0 {
				seat = contest.enter()
			} else if seat = pick(t, seats...); action == 5 {
				delete(seated, seat)
				contest.leave(seat)
				continue
			}
			seated[seat] = contender{rapid.IntRange(0, 50).Draw(t, "rank"), at}
			contest.set(seat, heat[int]{seat + 1, front{at}})

			var want, got []int
			for _, seat := range slices.SortedFunc(maps.Keys(seated), order) {
				if (front{seated[seat].at}).reaches(wanted) {
					want = append(want, seat+1)
				}
			}
			if got = slices.Collect(contest.inOrder(wanted)); !slices.Equal(got, want) {
				t.Fatalf("in order: got %v, want %v", got, want)
			}
			best := 0
			contest.explore(func(h *heat[int]) bool {
				return h.front.reaches(wanted) && (best == 0 || contest.before(h.leader, best))
			},
				func(_, leader int) { best = leader })
			if best != append(want, 0)[0] {
				t.Fatalf("explored to %d, want the first of %v", best, want)
			}
		}
	})
}

// TestSearchPassesOverBlockedJobs has every job either too large or too long, which no one least figure could tell.
func TestSearchPassesOverBlockedJobs(t *testing.T) {
	heatsOpened := func(jobs int) (opened int) {
		line := tournament[int]{before: func(a, b int) bool { return a < b }}
		for i := range jobs {
			at := point{cluster.Amount(101 + i%977), int64(i % 100)}
			if i%2 == 0 {
				at = point{cluster.Amount(i % 100), int64(101 + i%983)}
			}
			if i == jobs-1 {
				at = point{100, 100}
			}
			line.set(line.enter(), heat[int]{i + 1, front{at}})
		}
		found := 0
		line.explore(func(h *heat[int]) bool { opened++; return h.front.reaches(point{100, 100}) }, func(_, job int) { found = job })
		if found != jobs {
			t.Fatalf("found job %d of %d", found, jobs)
		}
		return opened
	}
	if few, many := heatsOpened(1000), heatsOpened(100_000); many > 2*few {
		t.Errorf("%d heats are opened among 1,000 jobs, and %d among 100,000", few, many)
	}
}
