package sched

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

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
