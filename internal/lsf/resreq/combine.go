package resreq

import (
	"cmp"
	"slices"
	"strings"
)

// Combine merges a job's requirement with its queue's and the defaults. Either may be nil. Its error is an
// *lsf.Refusal.
func Combine(job, queue *Requirement, s Setting) (*Plan, error) {
	if err := cmp.Or(job.Unsupported(), queue.Unsupported()); err != nil {
		return nil, err
	}
	stack := stackOf(job, queue)
	if level, found := stack.braced(); found {
		return s.combineChoices(stack, level)
	}
	if forms := stack.usageForms(); forms > 1 {
		return s.combineUsageForms(stack, forms)
	}
	c := combination{Setting: &s, stack: stack}
	return c.merge()
}

// combination makes one plan of simple requirements.
type combination struct {
	*Setting
	stack
	form      int  // which alternative of rusage, from zero
	laterPart bool // of a compound string, which is at partLevel
	partLevel int
	plan      *Plan
	shown     [noSection][]string // each section's items, as Text has them
}

func (c *combination) merge() (*Plan, error) {
	c.plan = new(Plan)
	// The default type and a tile by type or model both depend on same[].
	for _, merge := range [...]func() error{c.mergeSame, c.mergeSelect, c.mergeOrder, c.mergeUsage, c.mergeSpan, c.mergeUnits} {
		if err := merge(); err != nil {
			return nil, err
		}
	}
	c.plan.Text = c.text()
	c.plan.Effective = c.plan.Text
	return c.plan, nil
}

func (c *combination) show(s section, item string) { c.shown[s] = append(c.shown[s], item) }

func (c *combination) text() string {
	var sections []string
	for s, items := range c.shown {
		body := strings.Join(items, ":")
		if section(s) == selectSection && len(items) > 1 {
			body = "(" + strings.Join(items, ") && (") + ")"
		}
		if body != "" {
			sections = append(sections, sectionNames[s]+"["+body+"]")
		}
	}
	return strings.Join(sections, " ")
}

func (c *combination) mergeSelect() error {
	for level, requirement := range c.stack {
		for _, s := range requirement.selections {
			r := resolver{Setting: c.Setting, source: s.source}
			if c.plan.Terms = r.appendTerms(c.plan.Terms, s.root, originOf(level)); r.err != nil {
				return r.err
			}
			c.show(selectSection, s.text)
		}
	}
	c.addDefaultType()
	c.plan.Terms = slices.DeleteFunc(c.plan.Terms, func(t Term) bool { return t.condition.alwaysHolds() })
	return nil
}

func (c *combination) addDefaultType() {
	notNumeric := func(r *Resource) bool { return r.Kind != Numeric }
	hostType := c.Catalog.Get(Type)
	anyType := c.AnyType || c.LocalType == "" || slices.ContainsFunc(c.plan.Same, notNumeric)
	for _, t := range c.plan.Terms {
		if slices.Contains(t.Resources, hostType) {
			return
		}
		anyType = anyType || slices.ContainsFunc(t.Resources, notNumeric)
	}
	if anyType {
		c.show(selectSection, "type == any")
		return
	}
	local := Term{
		Text: "type == local", Origin: FromDefault, Resources: []*Resource{hostType},
		condition: textComparison(opEqual, hostType, c.LocalType),
	}
	c.plan.Terms = append(c.plan.Terms, local)
	c.show(selectSection, local.Text)
}

func (c *combination) mergeOrder() error {
	items := c.first(func(r *Requirement) bool { return len(r.order) > 0 }).order
	if len(items) == 0 {
		c.plan.Order = []OrderKey{{Resource: c.Catalog.Get(R15s)}, {Resource: c.Catalog.Get(Pg)}}
		c.show(orderSection, "r15s:pg")
	}
	for _, item := range items {
		r, err := c.lookup(item.mention, orderSection)
		switch {
		case err != nil:
			return err
		case r.Kind == String:
			return item.at.Refuse(orderSection.message(), r.Name+" is a string, so hosts cannot be ranked by it.")
		case !slices.ContainsFunc(c.plan.Order, func(key OrderKey) bool { return key.Resource == r }):
			c.plan.Order = append(c.plan.Order, OrderKey{Resource: r, LargestFirst: r.Increasing == item.reversed})
			c.show(orderSection, item.text)
		}
	}
	return nil
}

func (c *combination) mergeSame() error {
	for _, name := range slices.Concat(c.stack[jobLevel].same, c.stack[profileLevel].same, c.stack[queueLevel].same) {
		r, err := c.lookup(name, sameSection)
		if err != nil {
			return err
		}
		if !slices.Contains(c.plan.Same, r) {
			c.plan.Same = append(c.plan.Same, r)
			c.show(sameSection, r.Name)
		}
	}
	return nil
}

func (c *combination) mergeSpan() error {
	span := &c.first(func(r *Requirement) bool { return len(r.span.items) > 0 }).span
	byKind := slices.ContainsFunc(c.plan.Same, func(r *Resource) bool { return r.ID == Type || r.ID == Model })
	if span.layout.TileBy != nil && !byKind {
		return span.layoutAt.Refuse(spanningSection.message(), "A ptile for each type or model needs same[type] or same[model].")
	}
	c.plan.Span = span.layout
	if span.hosts != anyHosts {
		c.plan.Span.MaxHosts = span.hosts
	}
	c.shown[spanningSection] = span.items
	return nil
}
