package resreq

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"basalt/internal/lsf"
)

// Chain yields the plan and the alternatives after it.
func (p *Plan) Chain() iter.Seq[*Plan] {
	return func(yield func(*Plan) bool) {
		for plan := p; plan != nil && yield(plan); {
			plan = plan.Next
		}
	}
}

// link chains alternatives, and returns the first.
func link(plans []*Plan, text string) *Plan {
	for i, plan := range plans {
		if plan.Text = text; i > 0 {
			plans[i-1].Next = plan
		}
	}
	return plans[0]
}

// combineUsageForms makes a plan of each alternative of rusage.
func (s *Setting) combineUsageForms(from stack, forms int) (*Plan, error) {
	var c combination
	plans, usages := make([]*Plan, forms), make([]string, forms)
	for form := range forms {
		c = combination{Setting: s, stack: from, form: form}
		var err error
		if plans[form], err = c.merge(); err != nil {
			return nil, err
		}
		if usages[form] = strings.Join(c.shown[usageSection], ":"); usages[form] == "" {
			usages[form] = "mem=0.00" // an alternative that reserves nothing
		}
	}
	c.shown[usageSection] = []string{strings.Join(usages, "||")}
	return link(plans, c.text()), nil
}

// combineChoices makes a plan of each alternative of one level's string, with each alternative of the others' rusage.
func (s *Setting) combineChoices(from stack, level int) (*Plan, error) {
	var plans []*Plan
	for i := range from[level].choices {
		for form := range from.usageForms() {
			plan, err := s.combineChoice(from, level, &from[level].choices[i], form)
			if err != nil {
				return nil, err
			}
			plans = append(plans, plan)
		}
	}
	if len(plans) == 1 {
		return link(plans, plans[0].Effective), nil
	}
	texts := make([]string, len(plans))
	for i, plan := range plans {
		if texts[i] = "{" + plan.Effective + "}"; plan.Delay > 0 {
			texts[i] += "@" + strconv.Itoa(int(plan.Delay/time.Minute))
		}
	}
	return link(plans, strings.Join(texts, " || ")), nil
}

func (s *Setting) combineChoice(from stack, level int, of *choice, form int) (*Plan, error) {
	whole := &Plan{Delay: of.delay}
	texts := make([]string, len(of.parts))
	for i, part := range of.parts {
		c := combination{Setting: s, stack: from.withPart(level, of, part.Requirement), form: form, laterPart: i > 0, partLevel: level}
		plan, err := c.merge()
		if err != nil {
			return nil, err
		}
		if texts[i] = "{" + plan.Text + "}"; part.tasks > 0 {
			texts[i] = strconv.Itoa(part.tasks) + "*" + texts[i]
		}
		plan.Tasks, plan.Delay = part.tasks, of.delay
		whole.Parts, whole.Tasks, whole.Open = append(whole.Parts, plan), whole.Tasks+part.tasks, part.tasks == 0
	}
	whole.Effective = strings.Join(texts, " + ")
	if only := whole.Parts[0]; len(whole.Parts) == 1 {
		if only.Tasks > 0 {
			only.Effective = whole.Effective
		}
		return only, nil
	}
	whole.Order = whole.Parts[0].Order
	return whole, s.bindParts(whole, of.same)
}

// bindParts adds the same[] that holds across a compound string's terms.
func (s *Setting) bindParts(whole *Plan, same []mention) error {
	c := combination{Setting: s, stack: stackOf(&Requirement{same: same}, nil), plan: whole}
	err := c.mergeSame()
	if len(whole.Same) > 0 {
		whole.Effective = "{" + whole.Effective + "} " + c.text()
	}
	return err
}

// TaskRange narrows the range of -n to what this alternative counts. Its error is an *lsf.Refusal.
func (p *Plan) TaskRange(least, most int) (int, int, error) {
	var fault string
	switch {
	case p.Tasks == 0:
		return least, most, nil
	case p.Open && most > p.Tasks:
		return max(least, p.Tasks+1), most, nil
	case p.Open:
		fault = fmt.Sprintf("The last term needs a task beyond the %d that the others count, but -n and TASKLIMIT allow %d.", p.Tasks, most)
	case least <= p.Tasks && p.Tasks <= most:
		return p.Tasks, p.Tasks, nil
	case least == most:
		fault = fmt.Sprintf("The terms count %d tasks, but -n and TASKLIMIT allow %d.", p.Tasks, least)
	default:
		fault = fmt.Sprintf("The terms count %d tasks, but -n and TASKLIMIT allow %d to %d.", p.Tasks, least, most)
	}
	return 0, 0, lsf.Refuse("The number of tasks conflicts with the compound resource requirement", fault)
}
