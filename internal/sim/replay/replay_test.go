package replay

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"basalt/internal/lsf/lsftest"
	"basalt/internal/sim/trace"
)

var epoch = time.Unix(1_000_000_000, 0)

// job takes its times in minutes.
func job(arrival, tasks, ran, limit int) trace.Job {
	minutes := func(n int) time.Duration { return time.Duration(n) * time.Minute }
	return trace.Job{
		Arrival: epoch.Add(minutes(arrival)), Tasks: tasks, Ran: minutes(ran), Limit: minutes(limit), Waited: trace.Unknown,
		Request: &trace.Request{User: "ann"},
	}
}

func replayed(t rapid.TB, jobs ...trace.Job) *Schedule {
	s, err := Run("test", nil, &trace.Trace{Jobs: jobs, Hosts: []trace.Host{{Name: "a", CPUs: 2}, {Name: "b", CPUs: 3}}, Zone: time.UTC}, true)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

func waits(s *Schedule) string {
	var minutes []float64
	for _, fate := range s.ended {
		minutes = append(minutes, fate.Wait().Minutes())
	}
	return fmt.Sprint(minutes)
}

func TestBaselinesAreTheTextbooks(t *testing.T) {
	baselines := Baselines(replayed(t,
		job(0, 2, 60, 60),
		job(1, 4, 10, 10),   // is first in line, and leaves one slot
		job(2, 2, 90, 90),   // would delay it
		job(3, 1, 100, 100), // takes the slot that it leaves
		job(4, 2, 20, 30),   // ends in time
	))
	if got := waits(baselines[0]) + waits(baselines[1]); got != "[0 59 68 67 66][0 59 68 0 0]" {
		t.Error(got)
	}
}

func TestMeasures(t *testing.T) {
	s := replayed(t, job(0, 5, 90, 60), job(0, 5, 20, 60), job(10, 6, 1, 1))
	want := Measures{Name: "test", Jobs: 2, Utilisation: 1, MeanWait: 1800, Wait95: 3600, LongestWait: 3600, Slowdown: 2.5}
	if got := s.Overall(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got, want := s.Accuracy(), (Accuracy{Waited: 1, Estimated: 1, InRange: 1, OnTime: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if s.Refused.Jobs() != 1 || s.Notes.Jobs() != 1 {
		t.Errorf("refused %v, notes %v", s.Refused, s.Notes)
	}
}

func TestNoScheduleOverfillsOrLosesAJob(t *testing.T) {
	lsftest.Check(t, func(t *rapid.T) {
		var jobs []trace.Job
		arrival, upTo := 0, func(most int) int { return rapid.IntRange(0, most).Draw(t, "n") }
		for range 1 + upTo(30) {
			arrival += upTo(10)
			jobs = append(jobs, job(arrival, 1+upTo(4), upTo(50), upTo(60)))
		}
		s := replayed(t, jobs...)
		for _, s := range append(Baselines(s), s) {
			if s.Overall().Jobs != len(jobs) {
				t.Fatalf("%s ran %d of %d jobs", s.Name, s.Overall().Jobs, len(jobs))
			}
			for _, fate := range s.ended {
				used := 0
				for _, other := range s.ended {
					if other.Start <= fate.Start && fate.Start < other.End {
						used += other.Tasks
					}
				}
				if used > s.Slots || fate.Wait() < 0 {
					t.Fatalf("%s: %d slots in use after a wait of %v", s.Name, used, fate.Wait())
				}
			}
		}
	})
}
