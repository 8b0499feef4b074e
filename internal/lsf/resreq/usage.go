package resreq

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"basalt/internal/lsf"
)

// reservation is a Usage and the item that it came from.
type reservation struct {
	Usage
	item *usageItem
}

func findReservation(list []reservation, r *Resource) int {
	return slices.IndexFunc(list, func(held reservation) bool { return held.Resource == r })
}

// reservations resolves a requirement's rusage. Of several amounts for one resource, the last counts.
func (s *Setting) reservations(of *Requirement) ([]reservation, error) {
	var list []reservation
	for i := range of.usage {
		next, err := s.reservation(&of.usage[i])
		if err != nil {
			return nil, err
		}
		if earlier := findReservation(list, next.Resource); earlier >= 0 {
			list[earlier] = next
		} else {
			list = append(list, next)
		}
	}
	return list, nil
}

func (s *Setting) ownReservations(job *Requirement) ([]reservation, error) {
	list, err := s.reservations(job)
	for i, held := range list {
		if held.Resource.ID == Mem {
			list[i].Amount = min(held.Amount*max(s.MemoryGrowth, 1), maxMegabytes)
		}
	}
	return list, err
}

func (s *Setting) reservation(item *usageItem) (reservation, error) {
	r, err := s.lookup(item.mention, usageSection)
	if err != nil {
		return reservation{}, err
	}
	amount := item.amount.Value
	switch unit := s.unitOf(r); {
	case !r.Consumable || r.Kind != Numeric:
		return reservation{}, item.at.Refuse(usageSection.message(), r.Name+" is not consumable, so it cannot be reserved.")
	case unit != 0:
		amount = min(amount*cmp.Or(item.amount.Unit, unit).Megabytes(), maxMegabytes)
	case item.amount.Unit != 0:
		return reservation{}, item.at.Refuse(usageSection.message(), onlySizesHaveUnits)
	}
	return reservation{Usage{Resource: r, Amount: amount, Per: s.method(item, r)}, item}, nil
}

// maxMegabytes keeps an absurd size from overflowing lsf.Bytes. No host has as much.
const maxMegabytes = float64(7 * lsf.EB / lsf.MB)

func (s *Setting) method(item *usageItem, r *Resource) Per {
	switch {
	case item.perTyped:
		return item.per
	case s.ReservePerTask:
		return PerTask
	case s.Pooled != nil && s.Pooled(r):
		return PerJob
	}
	return PerHost
}

func (c *combination) mergeUsage() error {
	merged, jobErr := c.ownReservations(c.job)
	defaults, queueErr := c.reservations(c.queue)
	if err := cmp.Or(jobErr, queueErr); err != nil {
		return err
	}
	for _, fallback := range defaults {
		if findReservation(merged, fallback.Resource) < 0 {
			merged = append(merged, fallback)
		}
	}
	for _, held := range merged {
		if held.Amount > 0 {
			c.plan.Usage = append(c.plan.Usage, held.Usage)
			c.show(usageSection, c.itemText(held))
		}
	}
	return nil
}

// itemText gives a reservation as LSF shows it: in the cluster's unit, with two decimals.
func (s *Setting) itemText(held reservation) string {
	amount := held.Amount / cmp.Or(s.unitOf(held.Resource), lsf.MB).Megabytes()
	text := held.Resource.Name + "=" + strconv.FormatFloat(amount, 'f', 2, 64)
	if held.item.perTyped {
		text += "/" + methodNames[held.Per]
	}
	return text
}

// CheckCeiling refuses a job that reserves more of a built-in load index than its queue does. Either may be nil.
func CheckCeiling(job, queue *Requirement, s Setting) error {
	if job == nil || queue == nil {
		return nil
	}
	asked, jobErr := s.ownReservations(job)
	ceilings, queueErr := s.reservations(queue)
	if err := cmp.Or(jobErr, queueErr); err != nil {
		return err
	}
	for _, ceiling := range ceilings {
		i := findReservation(asked, ceiling.Resource)
		if i >= 0 && ceiling.Resource.ID.isLoadIndex() && ceiling.Amount > 0 && asked[i].Amount > ceiling.Amount {
			return asked[i].item.at.Refuse("Cannot exceed queue's resource reservation",
				fmt.Sprintf("The job reserves %s of %s, and the queue's RES_REQ allows %s.",
					s.amountText(asked[i].Usage), ceiling.Resource.Name, s.amountText(ceiling.Usage)))
		}
	}
	return nil
}

func (s *Setting) amountText(u Usage) string {
	text := strconv.FormatFloat(u.Amount, 'f', -1, 64)
	if s.unitOf(u.Resource) != 0 {
		text += " MB"
	}
	return text
}
