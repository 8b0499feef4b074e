package resreq

import (
	"math"
	"slices"
	"strings"
)

// node is part of a selection with its names and units resolved.
type node struct {
	op       operator
	resource *Resource // of opName, opText and opDefined
	number   float64   // of opNumber; of opName, what turns the host's value into the comparison's unit
	text     string    // of opText
	operands []node
}

// Judge says whether a host meets the term: Yes or No if that holds whatever its uncertain values turn out to be.
// With values that are all known, it never says Maybe.
func (t *Term) Judge(h Host) Truth { return t.condition.truth(h) }

// Static reports whether only a reconfiguration can change the term's verdict on a host.
func (t *Term) Static() bool {
	return !slices.ContainsFunc(t.Resources, func(r *Resource) bool { return r.Dynamic })
}

func (t Truth) not() Truth { return Yes - t }

func verdict(always, never bool) Truth {
	switch {
	case always:
		return Yes
	case never:
		return No
	}
	return Maybe
}

func (n *node) truth(h Host) Truth {
	switch {
	case n.op == opAnd:
		all := Yes
		for i := 0; i < len(n.operands) && all != No; i++ {
			all = min(all, n.operands[i].truth(h))
		}
		return all
	case n.op == opOr:
		some := No
		for i := 0; i < len(n.operands) && some != Yes; i++ {
			some = max(some, n.operands[i].truth(h))
		}
		return some
	case n.op == opNot:
		return n.operands[0].truth(h).not()
	case n.op == opDefined:
		return has(n.resource, h.Value(n.resource))
	case n.op.equates() && n.operands[0].op == opText:
		return n.operands[0].matches(h, n.op == opEqual)
	case n.op.compares():
		return compare(n.op, n.operands[0].bounds(h), n.operands[1].bounds(h))
	}
	return compare(opNotEqual, n.bounds(h), exactly(0))
}

func has(r *Resource, v Value) Truth {
	// Not knowing a Boolean is not knowing whether the host has it.
	unknown := r.Kind == Boolean && v.Min != v.Max
	return verdict(v.Defined && !unknown, !v.Defined)
}

// matches says whether a string resource is (or is not) the node's text.
func (n *node) matches(h Host, wanted bool) Truth {
	switch v, id := h.Value(n.resource), n.resource.ID; {
	case !v.Defined:
		return No
	case v.AnyText:
		return Maybe
	case id == Type || id == Model || id == Hname:
		return verdict(strings.EqualFold(v.Text, n.text) == wanted, true)
	default:
		return verdict((v.Text == n.text) == wanted, true)
	}
}

// interval bounds a number, which is undefined if it rests on a resource that the host lacks or on a division by zero.
type interval struct {
	lo, hi  float64
	defined Truth
}

func exactly(n float64) interval { return between(n, n, Yes) }

// between saturates its bounds, because arithmetic on infinities can give NaN, which is no bound at all.
func between(lo, hi float64, defined Truth) interval {
	const most = math.MaxFloat64
	return interval{min(max(lo, -most), most), min(max(hi, -most), most), defined}
}

func (n *node) bounds(h Host) interval {
	switch {
	case n.op == opNumber:
		return exactly(n.number)
	case n.op == opName:
		return n.boundsOf(h.Value(n.resource))
	case n.op == opNegate:
		return calculate(opSubtract, exactly(0), n.operands[0].bounds(h))
	case n.op.calculates():
		return calculate(n.op, n.operands[0].bounds(h), n.operands[1].bounds(h))
	}
	if t := n.truth(h); t != Maybe {
		return exactly(float64(t / Yes))
	}
	return interval{0, 1, Yes}
}

func (n *node) boundsOf(v Value) interval {
	switch {
	case v.Defined && v.Min <= v.Max:
		return between(v.Min*n.number, v.Max*n.number, Yes)
	case n.resource.Kind == Boolean:
		return exactly(0)
	}
	return interval{defined: No}
}

func calculate(op operator, a, b interval) interval {
	defined := min(a.defined, b.defined)
	switch {
	case op == opAdd:
		return between(a.lo+b.lo, a.hi+b.hi, defined)
	case op == opSubtract:
		return between(a.lo-b.hi, a.hi-b.lo, defined)
	case op == opMultiply:
		return hull(a.lo*b.lo, a.lo*b.hi, a.hi*b.lo, a.hi*b.hi, defined)
	case b.lo > 0 || b.hi < 0:
		return hull(a.lo/b.lo, a.lo/b.hi, a.hi/b.lo, a.hi/b.hi, defined)
	case b.lo == b.hi:
		return interval{defined: No}
	}
	return between(math.Inf(-1), math.Inf(1), min(defined, Maybe))
}

func hull(a, b, c, d float64, defined Truth) interval {
	return between(min(a, b, c, d), max(a, b, c, d), defined)
}

func compare(op operator, a, b interval) Truth {
	if op == opGreater || op == opLessOrEqual {
		a, b = b, a
	}
	t := verdict(a.hi < b.lo, a.lo >= b.hi)
	if op.equates() {
		t = verdict(a.lo == b.hi && a.hi == b.lo, a.hi < b.lo || b.hi < a.lo)
	}
	if op == opNotEqual || op == opLessOrEqual || op == opGreaterOrEqual {
		t = t.not()
	}
	return min(t, a.defined, b.defined)
}
