// Package depend reads the dependency expressions of "bsub -w" and "bwait". It knows nothing of jobs: the caller
// judges each condition, and the expression combines the verdicts.
package depend

import "basalt/internal/lsf"

// Expression is conditions joined by &&, || and !.
type Expression struct {
	Conditions []Condition // left to right

	root node
}

// Condition is one test of a job or an array.
type Condition struct {
	Text string // as typed
	Kind Kind
	Job  Target
	Test *Test // of the exit code or the count; nil if there is none, or for '*'
	// Status is what external() looks for.
	Status string
}

// Kind is what a condition asks.
type Kind uint8

// The kinds of condition. Those from NumDone on count the elements of an array.
const (
	Done Kind = iota
	Ended
	Exit
	Started
	PostDone
	PostErr
	External
	NumDone
	NumEnded
	NumExit
	NumHold
	NumPend
	NumRun
	NumStart
)

var kindNames = [...]string{
	Done: "done", Ended: "ended", Exit: "exit", Started: "started", PostDone: "post_done", PostErr: "post_err",
	External: "external", NumDone: "numdone", NumEnded: "numended", NumExit: "numexit", NumHold: "numhold",
	NumPend: "numpend", NumRun: "numrun", NumStart: "numstart",
}

func (k Kind) String() string { return kindNames[k] }

// Counts reports whether the kind counts the elements of an array.
func (k Kind) Counts() bool { return k >= NumDone }

// Target names the jobs of a condition: by ID if that is not zero, and otherwise by name.
type Target struct {
	ID          lsf.JobID
	Name        string        // without the '*' of a prefix
	Prefix      bool          // name*
	Indices     lsf.IndexList // empty for the whole job
	ElementWise bool          // [*]
}

// Op is a comparison.
type Op uint8

// The comparisons.
const (
	Equal Op = iota
	NotEqual
	LessOrEqual
	Less
	GreaterOrEqual
	Greater
)

// Test compares an exit code or a count with N.
type Test struct {
	Op Op
	N  int64
}

// Holds reports whether n passes.
func (t Test) Holds(n int64) bool {
	switch t.Op {
	case Equal:
		return n == t.N
	case NotEqual:
		return n != t.N
	case LessOrEqual:
		return n <= t.N
	case Less:
		return n < t.N
	case GreaterOrEqual:
		return n >= t.N
	}
	return n > t.N
}

// Over reports whether the test holds for some, and for all, of lo to hi inclusive.
func (t Test) Over(lo, hi int64) (some, all bool) {
	if lo > hi {
		return false, true
	}
	// The outcome changes only at N, so the ends and the point nearest to N show every outcome there is.
	first, nearest, last := t.Holds(lo), t.Holds(min(max(t.N, lo), hi)), t.Holds(hi)
	return first || nearest || last, first && nearest && last
}

// Verdict is the state of a condition or an expression.
type Verdict struct {
	Holds bool
	Final bool // it cannot change any more
}

type connective uint8

const (
	leaf connective = iota
	not
	and
	or
)

// node holds all operands of a run of && or ||, so that a long expression is not a deep one.
type node struct {
	connective connective
	condition  int // of a leaf: its place in Conditions
	operands   []node
}

// Evaluate combines verdicts, one for each of Conditions.
func (e *Expression) Evaluate(verdicts []Verdict) Verdict { return e.root.evaluate(verdicts) }

func (n *node) evaluate(verdicts []Verdict) Verdict {
	switch n.connective {
	case leaf:
		return verdicts[n.condition]
	case not:
		operand := n.operands[0].evaluate(verdicts)
		return Verdict{Holds: !operand.Holds, Final: operand.Final}
	}
	deciding := n.connective == or // one operand with this value decides the whole
	result := Verdict{Holds: !deciding, Final: true}
	for i := range n.operands {
		operand := n.operands[i].evaluate(verdicts)
		if operand.Holds == deciding {
			if operand.Final {
				return operand
			}
			result.Holds = deciding
		}
		result.Final = result.Final && operand.Final
	}
	return result
}
