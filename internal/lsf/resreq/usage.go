package resreq

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"basalt/internal/lsf"
)

// reservation is a Usage and the item that it came from.
type reservation struct {
	Usage
	item  *usageItem
	level int
	// qualifiers are the item's, with those that it inherits. They are nil if there are none.
	qualifiers *qualifiers
}

func findReservation(list []reservation, r *Resource) int {
	return slices.IndexFunc(list, func(held reservation) bool { return held.Resource == r })
}

// reservations resolves one alternative of a level's rusage. Of several amounts for one resource, the last counts.
func (s *Setting) reservations(of *Requirement, level, form int) ([]reservation, error) {
	var list []reservation
	for i := range of.usage {
		item := &of.usage[i]
		if item.form != 0 && item.form != form+1 {
			continue
		}
		next, err := s.reservation(item, level)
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

func (s *Setting) reservation(item *usageItem, level int) (reservation, error) {
	r, err := s.lookup(item.mention, usageSection)
	if err != nil {
		return reservation{}, err
	}
	if !r.Consumable || r.Kind != Numeric {
		return reservation{}, item.refuse(r.Name + " is not consumable, so it cannot be reserved.")
	}
	amount, valid := s.Amount(r, item.amount)
	if !valid {
		return reservation{}, item.refuse(onlySizesHaveUnits)
	}
	if r.ID == Mem && level != queueLevel {
		amount = min(amount*max(s.MemoryGrowth, 1), maxMegabytes)
	}
	return reservation{Usage{Resource: r, Amount: amount, Per: s.method(item, r)}, item, level, item.qualifiers}, nil
}

func (item *usageItem) refuse(cause string) error {
	return item.at.Refuse(usageSection.message(), cause)
}

// Amount converts a typed amount of a resource, if a size, to megabytes. It is not valid if it has a unit and is no size.
func (s *Setting) Amount(r *Resource, typed lsf.Size) (amount float64, valid bool) {
	if unit := s.unitOf(r); unit != 0 {
		return min(typed.Value*cmp.Or(typed.Unit, unit).Megabytes(), maxMegabytes), true
	}
	return typed.Value, typed.Unit == 0
}

// maxMegabytes keeps an absurd size from overflowing lsf.Bytes. No host has as much.
const maxMegabytes = float64(7 * lsf.EB / lsf.MB)

func (s *Setting) method(item *usageItem, r *Resource) Per {
	switch configured, isConfigured := s.Methods[r.ID]; {
	case item.perTyped:
		return item.per
	case isConfigured:
		return configured
	case s.ReservePerTask:
		return PerTask
	case s.Pooled != nil && s.Pooled(r):
		return PerJob
	}
	return PerHost
}

// mergedReservations takes each resource from the highest level that has it. A level with "||" hides those below it.
func (c *combination) mergedReservations() (merged []reservation, err error) {
	for level, requirement := range c.stack {
		list, err := c.reservations(requirement, level, c.form)
		if err != nil {
			return nil, err
		}
		if merged == nil && !c.laterPart {
			merged, list = list, nil
		}
		for _, next := range list {
			if above := findReservation(merged, next.Resource); above >= 0 {
				merged[above].inherit(next)
			} else if !c.laterPart || next.Per != PerJob || level == c.partLevel {
				// What a lower level reserves once for the job goes with a compound string's first term.
				merged = append(merged, next)
			}
		}
		if requirement.usageForms > 0 {
			break
		}
	}
	return merged, nil
}

func (c *combination) mergeUsage() error {
	merged, err := c.mergedReservations()
	if err != nil {
		return err
	}
	qualified := false
	for _, held := range merged {
		text := ""
		switch {
		case held.qualifiers != nil:
			if text, err = c.qualify(&held); err != nil {
				return err
			}
			qualified = true
		case held.Amount > 0:
			text = held.text(c.shownAmount(held.Resource, held.Amount))
		}
		if held.Amount > 0 {
			c.plan.Usage = append(c.plan.Usage, held.Usage)
		}
		if text != "" {
			c.show(usageSection, text)
		}
	}
	if qualified && len(c.shown[usageSection]) > 1 {
		// After a colon, a qualifier would go with all that is before it.
		c.shown[usageSection] = []string{strings.Join(c.shown[usageSection], ",")}
	}
	return nil
}

// shownAmount gives an amount as LSF shows it: in the cluster's unit, with two decimals.
func (s *Setting) shownAmount(r *Resource, amount float64) string {
	return strconv.FormatFloat(amount/cmp.Or(s.unitOf(r), lsf.MB).Megabytes(), 'f', 2, 64)
}

func (held *reservation) text(amounts string) string {
	text := held.Resource.Name + "=" + amounts
	if held.item.perTyped {
		text += "/" + methodNames[held.Per]
	}
	return text
}
