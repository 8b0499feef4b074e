package resreq

import (
	"fmt"
	"slices"
	"strconv"
)

// Range is what a queue's RESRSV_LIMIT lets a job reserve of a resource. Sizes are in megabytes.
type Range struct {
	Resource *Resource
	Min, Max float64
}

// CheckCeiling refuses a job that reserves an amount outside its queue's range for the resource or, where there is
// none, more of a built-in load index than the queue's own requirement does. Either requirement may be nil.
func CheckCeiling(job, queue *Requirement, s Setting, ranges []Range) error {
	levels := stackOf(job, queue)
	ceilings, err := s.everyReservation(stackOf(levels[queueLevel], nil), 1)
	if err != nil {
		return err
	}
	levels[queueLevel] = &nothing
	asked, err := s.everyReservation(levels, s.MemoryGrowth)
	for _, held := range asked {
		if i := slices.IndexFunc(ranges, func(r Range) bool { return r.Resource == held.Resource }); i >= 0 {
			err = s.checkRange(held, ranges[i])
		} else {
			err = s.checkCeiling(held, ceilings)
		}
		if err != nil {
			break
		}
	}
	return err
}

// everyReservation lists what any term or alternative reserves.
func (s Setting) everyReservation(from stack, memoryGrowth float64) (all []reservation, err error) {
	s.MemoryGrowth = memoryGrowth
	simple := []stack{from}
	if level, found := from.braced(); found {
		simple = nil
		for i, choice := range from[level].choices {
			for _, part := range choice.parts {
				simple = append(simple, from.withPart(level, &from[level].choices[i], part.Requirement))
			}
		}
	}
	for _, levels := range simple {
		for form := range levels.usageForms() {
			merged, err := (&combination{Setting: &s, stack: levels, form: form}).mergedReservations()
			if err != nil {
				return nil, err
			}
			all = append(all, merged...)
		}
	}
	return all, nil
}

func (s *Setting) checkRange(held reservation, allowed Range) error {
	r := held.Resource
	if allowed.Min <= held.Amount && held.Amount <= allowed.Max {
		return nil
	}
	return held.item.at.Refuse(usageSection.message()+": The merged job-level and application-level rusage value is "+
		"outside the range set by RESRSV_LIMIT defined in lsb.queues",
		fmt.Sprintf("It reserves %s of %s, and the queue allows from %s to %s.",
			s.amountText(r, held.Amount), r.Name, s.amountText(r, allowed.Min), s.amountText(r, allowed.Max)))
}

func (s *Setting) checkCeiling(held reservation, ceilings []reservation) error {
	r, most := held.Resource, 0.0
	for _, ceiling := range ceilings {
		if ceiling.Resource == r && r.ID.isLoadIndex() {
			most = max(most, ceiling.Amount)
		}
	}
	if most == 0 || held.Amount <= most {
		return nil
	}
	return held.item.at.Refuse("Cannot exceed queue's resource reservation",
		fmt.Sprintf("The job reserves %s of %s, and the queue's RES_REQ allows %s.", s.amountText(r, held.Amount), r.Name, s.amountText(r, most)))
}

func (s *Setting) amountText(r *Resource, amount float64) string {
	text := strconv.FormatFloat(amount, 'f', -1, 64)
	if s.unitOf(r) != 0 {
		text += " MB"
	}
	return text
}
