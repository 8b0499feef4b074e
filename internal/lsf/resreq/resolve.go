package resreq

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/lsf/scan"
)

const onlySizesHaveUnits = "A unit goes only with mem, swp, tmp, maxmem, maxswp and maxtmp."

// unitOf returns the unit of bare numbers for a resource, or zero if the resource is not a size.
func (s *Setting) unitOf(r *Resource) lsf.Bytes {
	switch r.ID {
	case Mem, Swp, MaxMem, MaxSwp:
		return cmp.Or(s.MemoryUnit, lsf.MB)
	case Tmp, MaxTmp:
		return cmp.Or(s.TmpUnit, lsf.MB)
	}
	return 0
}

func (s *Setting) lookup(m mention, in section) (*Resource, error) {
	if r, found := s.Catalog.Lookup(m.name); found {
		return r, nil
	}
	cause := fmt.Sprintf("This cluster has no resource %q.", m.name)
	if name := s.Catalog.nearest(m.name); name != "" {
		cause += fmt.Sprintf(" The nearest name is %q.", name)
	}
	return nil, m.at.Refuse(fmt.Sprintf("%s: Unknown resource %q", in.message(), m.name), cause)
}

// resolver turns a selection into terms. It keeps its first error and goes on with placeholders.
type resolver struct {
	*Setting
	source    string
	mentioned []*Resource // by the term being resolved
	err       error
}

// appendTerms adds the operands of the outermost "and", however it is parenthesised.
func (r *resolver) appendTerms(terms []Term, e *expression, origin Origin) []Term {
	if e.op == opAnd {
		for _, operand := range e.operands {
			terms = r.appendTerms(terms, operand, origin)
		}
		return terms
	}
	r.mentioned = nil
	condition := r.condition(e)
	return append(terms, Term{
		Text: e.text, Origin: origin, Resources: r.mentioned, MemoryFloor: condition.memoryFloor(), condition: condition,
	})
}

func (r *resolver) place(e *expression) scan.Place {
	return scan.Place{Text: r.source, Offset: e.offset}
}

func (r *resolver) fail(e *expression, cause string) {
	if r.err == nil {
		r.err = r.place(e).Refuse(selectSection.message(), cause)
	}
}

func (r *resolver) resource(e *expression) *Resource {
	resource, err := r.lookup(mention{e.word, r.place(e)}, selectSection)
	if r.err = err; err != nil {
		return r.Catalog.Get(Server)
	}
	if !slices.Contains(r.mentioned, resource) {
		r.mentioned = append(r.mentioned, resource)
	}
	return resource
}

// condition works out each comparison in the unit of the first size that it mentions. Bare numbers then need no
// conversion, which is as well, since nothing tells the size in mem>5 from the factor in mem>maxmem*0.5.
func (r *resolver) condition(e *expression) node {
	switch {
	case r.err != nil:
		return node{}
	case e.op == opDefined:
		return node{op: opDefined, resource: r.resource(e)}
	case e.op.equates() && r.isString(e.operands[0]):
		return r.stringComparison(e.op, e.operands[0], e.operands[1])
	case e.op.equates() && r.isString(e.operands[1]):
		return r.stringComparison(e.op, e.operands[1], e.operands[0])
	case e.op.compares():
		return r.applied(e, r.firstUnit(e.operands))
	case e.op == opAnd || e.op == opOr || e.op == opNot:
		n := node{op: e.op, operands: make([]node, len(e.operands))}
		for i, operand := range e.operands {
			n.operands[i] = r.condition(operand)
		}
		return n
	}
	return r.value(e, r.firstUnit([]*expression{e}))
}

func (r *resolver) value(e *expression, unit lsf.Bytes) node {
	switch {
	case r.err != nil:
		return node{}
	case e.op == opNumber:
		return r.number(e, unit)
	case e.op == opName:
		return r.quantity(e, unit)
	case e.op == opText:
		r.fail(e, e.text+" is a string, which can only be compared with a string resource, by == or !=.")
		return node{}
	case e.op.calculates():
		return r.applied(e, unit)
	}
	return r.condition(e)
}

// applied resolves an operator on numbers.
func (r *resolver) applied(e *expression, unit lsf.Bytes) node {
	n := node{op: e.op, operands: make([]node, len(e.operands))}
	for i, operand := range e.operands {
		n.operands[i] = r.value(operand, unit)
	}
	return n
}

func (r *resolver) firstUnit(operands []*expression) (unit lsf.Bytes) {
	for _, e := range operands {
		if e.op.calculates() {
			unit = r.firstUnit(e.operands)
		} else if resource := r.named(e); resource != nil {
			unit = r.unitOf(resource)
		}
		if unit != 0 {
			break
		}
	}
	return unit
}

// named returns the resource that an expression is the name of, if it is.
func (r *resolver) named(e *expression) (resource *Resource) {
	if e.op == opName {
		resource, _ = r.Catalog.Lookup(e.word)
	}
	return resource
}

func (r *resolver) isString(e *expression) bool {
	resource := r.named(e)
	return resource != nil && resource.Kind == String
}

func (r *resolver) number(e *expression, unit lsf.Bytes) node {
	if e.size.Unit == 0 {
		return node{number: e.size.Value}
	}
	if unit == 0 {
		r.fail(e, onlySizesHaveUnits)
	}
	return node{number: e.size.Value * (float64(e.size.Unit) / float64(unit))}
}

func (r *resolver) quantity(e *expression, unit lsf.Bytes) node {
	n := node{op: opName, resource: r.resource(e), number: 1}
	if n.resource.Kind == String {
		r.fail(e, e.text+" is a string resource: compare it with a value, by == or !=.")
	}
	if unit != 0 && r.unitOf(n.resource) != 0 {
		n.number = 1 / unit.Megabytes()
	}
	return n
}

func (r *resolver) stringComparison(op operator, name, value *expression) node {
	resource, text := r.resource(name), value.text
	if value.op == opText {
		text = value.word
	} else if strings.TrimFunc(text, inBareValue) != "" {
		r.fail(value, name.text+" is a string resource: put quotes around this value.")
	}
	if resource.ID == Type || resource.ID == Model {
		switch strings.ToLower(text) {
		case "any":
			return constant(op == opEqual)
		case "local":
			if text = r.local(resource.ID); text == "" {
				return constant(true)
			}
		}
	}
	return textComparison(op, resource, text)
}

func (s *Setting) local(id ID) string {
	if id == Type {
		return s.LocalType
	}
	return s.LocalModel
}

func textComparison(op operator, resource *Resource, text string) node {
	return node{op: op, operands: []node{{op: opText, resource: resource, text: text}}}
}

func constant(holds bool) node {
	if holds {
		return node{number: 1}
	}
	return node{}
}

func (n *node) alwaysHolds() bool { return n.op == opNumber && n.number != 0 }

func (n *node) memoryFloor() float64 {
	if !n.op.compares() || n.op.equates() {
		return 0
	}
	larger, smaller := &n.operands[0], &n.operands[1]
	if n.op == opLess || n.op == opLessOrEqual {
		larger, smaller = smaller, larger
	}
	if larger.op != opName || larger.resource.ID != Mem || smaller.op != opNumber {
		return 0
	}
	floor := smaller.number / larger.number
	if n.op == opGreater || n.op == opLess {
		return math.Nextafter(floor, math.Inf(1))
	}
	return floor
}
