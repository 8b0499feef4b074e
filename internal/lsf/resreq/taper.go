package resreq

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"basalt/internal/lsf"
)

// inherit takes the qualifiers that a lower level gives the same resource. Phases are a whole, which neither lends
// nor borrows a duration.
func (held *reservation) inherit(lower reservation) {
	if lower.qualifiers == nil {
		return
	}
	own, from := qualifiers{}, *lower.qualifiers
	if held.qualifiers != nil {
		own = *held.qualifiers
	}
	if len(own.later)+len(from.later) > 0 {
		from.durations, from.decays = nil, nil
	}
	if own.inherit(&from) {
		held.qualifiers = &own
	}
}

// qualify gives a reservation its taper, and the plan its threshold. It returns the item's text, if it asks for anything.
func (c *combination) qualify(held *reservation) (text string, err error) {
	if held.Taper, err = c.taper(held); err != nil {
		return "", err
	}
	if held.Amount == 0 && held.qualifiers.threshold == nil {
		return "", nil
	}
	text = c.phasesText(held)
	if held.qualifiers.threshold == nil {
		return text, nil
	}
	threshold, valid := c.Amount(held.Resource, *held.qualifiers.threshold)
	if !valid {
		return "", held.item.refuse(onlySizesHaveUnits)
	}
	c.plan.Terms = append(c.plan.Terms, c.thresholdTerm(held, threshold))
	return text + ":threshold=" + c.shownAmount(held.Resource, threshold), nil
}

func (s *Setting) thresholdTerm(held *reservation, threshold float64) Term {
	r, op, token := held.Resource, opGreaterOrEqual, ">="
	if r.Increasing {
		op, token = opLessOrEqual, "<="
	}
	condition := node{op: op, operands: []node{{op: opName, resource: r, number: 1}, {number: threshold}}}
	return Term{
		Text: r.Name + token + strings.ReplaceAll(s.amountText(r, threshold), " ", ""), Origin: originOf(held.level),
		Resources: []*Resource{r}, MemoryFloor: condition.memoryFloor(), condition: condition,
	}
}

func (s *Setting) taper(held *reservation) (*Taper, error) {
	q := held.qualifiers
	amounts := slices.Concat([]lsf.Size{held.item.amount}, q.later)
	if len(q.durations) < len(q.later) || slices.Contains(q.durations[:len(q.later)], 0) {
		return nil, held.item.refuse("Every phase but the last needs a duration.")
	}
	if max(len(q.durations), len(q.decays)) > len(amounts) {
		return nil, held.item.refuse("There are more durations or decays than amounts.")
	}
	first, _ := s.Amount(held.Resource, amounts[0])
	phases, before := make([]Phase, len(amounts)), first
	for i, typed := range amounts {
		amount, valid := s.Amount(held.Resource, typed)
		switch {
		case !valid:
			return nil, held.item.refuse(onlySizesHaveUnits)
		case amount > before:
			return nil, held.item.refuse(fmt.Sprintf("Phase %d reserves more than the one before it, and amounts may not rise.", i+1))
		}
		phases[i].Fraction, before = amount/first, amount
		if i < len(q.durations) && q.durations[i] > 0 {
			phases[i].Duration, phases[i].Decays = q.durations[i], i < len(q.decays) && q.decays[i]
		}
	}
	if first == 0 || phases[0].Duration == 0 {
		return nil, nil
	}
	return &Taper{phases}, nil
}

func (s *Setting) phasesText(held *reservation) string {
	if held.Taper == nil {
		return held.text(s.shownAmount(held.Resource, held.Amount))
	}
	var amounts, durations, decays []string
	for _, phase := range held.Taper.Phases {
		amounts = append(amounts, s.shownAmount(held.Resource, held.Amount*phase.Fraction))
		if decay := "0"; phase.Duration > 0 {
			if phase.Decays {
				decay = "1"
			}
			durations, decays = append(durations, durationText(phase.Duration)), append(decays, decay)
		}
	}
	list := func(values []string) string {
		if len(amounts) == 1 {
			return values[0]
		}
		return "(" + strings.Join(values, " ") + ")"
	}
	return held.text(list(amounts)) + ":duration=" + list(durations) + ":decay=" + list(decays)
}

// durationText uses the largest unit that makes a whole number.
func durationText(d time.Duration) (text string) {
	for _, unit := range slices.Backward(durationUnits[:]) {
		if d%unit.length == 0 {
			text = strconv.FormatInt(int64(d/unit.length), 10) + unit.suffix
		}
	}
	return text
}
