package sched

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
)

// playResources plays the commands of a transcript that report, show or release resources.
func (s *story) playResources(verb string, words []string) {
	host, _ := s.state.HostNamed(words[0])
	switch verb {
	case "elim":
		load := new(*host.Load)
		load.External = nil
		for _, value := range slices.Sorted(slices.Values(words[1:])) {
			name, amount, _ := strings.Cut(value, "=")
			load.External = append(load.External, &api.ExternalValue{Name: name, Number: must(strconv.ParseFloat(amount, 64))})
		}
		s.state.ReportLoad(host.Name, load)
	case "left":
		resource, _ := s.state.Config.Catalog.Lookup(words[1])
		s.say("_", fmt.Sprint((&cluster.HostValues{State: s.state, Host: host}).Available(resource).Value()))
	default:
		s.playOnJob(verb, lsf.JobID(number(words[0])))
	}
}

func (s *story) playOnJob(verb string, job lsf.JobID) {
	element, _ := s.state.ElementAt(job, 0)
	moved := &api.Moved{Elements: cluster.Of(job, cluster.Only(0)), From: []api.JobState{element.State}, To: api.JobState_USUSP}
	switch verb {
	case "holds":
		s.say("_", element.Run.EffectiveRequirement)
		for _, share := range element.Run.Shares {
			for _, reservation := range share.Reserved {
				s.say("  _: _=_", share.Host, reservation.Resource, fmt.Sprint(reservation.Amount))
			}
		}
		return
	case "bresume":
		moved.To = api.JobState_SSUSP
	}
	s.Record(&api.Event{Kind: &api.Event_Moved{Moved: moved}})
}

var computeUnits = section("ComputeUnit", "NAME MEMBER TYPE; left (a2 b4) shelf; right (c4 d8) shelf")

// drawComplexRequirement gives a job of the simulation a compound or alternative string, or cu[].
func drawComplexRequirement(t *rapid.T, spec *api.JobSpec) {
	text := pick(t, "cu[maxcus=1]", "cu[excl]", "cu[balance]", "cu[pref=minavail] span[ptile=2]",
		"1*{rusage[mem=1500]} + 2*{ib rusage[mem=500/task]}", "1*{span[ptile=1]} + 3*{rusage[mem=1000]}", "{4*{ib}} || {2*{span[hosts=1]}}@5")
	if spec.Requirements = []string{text}; hasBraces(text) {
		spec.MinTasks, spec.MaxTasks = 0, 0
	}
}

// checkUnits holds the simulation's jobs to maxcus and excl.
func (s *site) checkUnits() {
	unitsOf := func(element cluster.Element) (units []int) {
		for _, share := range element.Run.Shares {
			host, _ := s.state.HostNamed(share.Host)
			units = append(units, s.state.Config.UnitOf(host.Index, 0).Index)
		}
		return slices.Compact(slices.Sorted(slices.Values(units)))
	}
	started := s.started()
	for _, element := range started {
		text, units := element.Terms.Spec.Requirements[0], unitsOf(element)
		if text == "cu[maxcus=1]" && len(units) > 1 {
			s.t.Fatalf("job %d is on units %v", element.Terms.Id, units)
		}
		for _, other := range started {
			if text == "cu[excl]" && other.Run != element.Run && slices.ContainsFunc(unitsOf(other), func(unit int) bool { return slices.Contains(units, unit) }) {
				s.t.Fatalf("job %d is in a unit of job %d", other.Terms.Id, element.Terms.Id)
			}
		}
	}
}
