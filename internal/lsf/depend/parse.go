package depend

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"basalt/internal/lsf"
	"basalt/internal/lsf/scan"
)

const syntaxError = "Dependency condition syntax error"

// maxSteppedIndices bounds the indices of all lists that have several items and a step. Such lists may have to be
// spelt out, which costs far more than their text.
const maxSteppedIndices = 1 << 22

type parser struct {
	scan.Cursor
	conditions     []Condition
	depth          int
	steppedIndices int
}

// Parse reads a dependency expression. Its error is an *lsf.Refusal.
func Parse(text string) (*Expression, error) {
	if len(text) > scan.MaxLength {
		return nil, lsf.Refuse(syntaxError, fmt.Sprintf("A dependency expression may be %d bytes long.", scan.MaxLength))
	}
	var p parser
	p.Text = text
	root := p.disjunction()
	if !p.AtEnd() {
		p.expected(`"&&" or "||"`)
	}
	if p.Err != nil {
		return nil, p.Err
	}
	return &Expression{Conditions: p.conditions, root: root}, nil
}

func (p *parser) expected(what string) {
	p.Fail(p.Next(), syntaxError, "Expected "+what+" but found "+p.Found()+".")
}

func (p *parser) expect(token string) {
	if !p.Take(token) {
		p.expected(strconv.Quote(token))
	}
}

func (p *parser) disjunction() node { return p.joined(or, "||", p.conjunction) }

func (p *parser) conjunction() node { return p.joined(and, "&&", p.operand) }

func (p *parser) joined(by connective, token string, operand func() node) node {
	first := operand()
	if !p.Sees(token) {
		return first
	}
	operands := []node{first}
	for p.Take(token) {
		operands = append(operands, operand())
	}
	return node{connective: by, operands: operands}
}

func (p *parser) operand() node {
	if p.depth > scan.MaxDepth {
		p.Fail(p.Next(), syntaxError, fmt.Sprintf("An expression may be nested %d deep.", scan.MaxDepth))
	}
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.Take("!"):
		return node{connective: not, operands: []node{p.operand()}}
	case p.Take("("):
		inner := p.disjunction()
		p.expect(")")
		return inner
	}
	p.conditions = append(p.conditions, p.condition())
	return node{condition: len(p.conditions) - 1}
}

func (p *parser) condition() Condition {
	start := p.Next()
	var c Condition
	if keyword := p.Run(inName); keyword != "" && p.Take("(") {
		c = p.call(start, keyword)
	} else {
		p.Offset = start
		c = Condition{Kind: Done, Job: p.target()}
	}
	c.Text = p.Since(start)
	return c
}

// call reads what follows a condition's opening parenthesis.
func (p *parser) call(start int, keyword string) Condition {
	known := slices.Index(kindNames[:], strings.ToLower(keyword))
	if known < 0 {
		p.Fail(start, syntaxError, "There is no such condition. There are "+strings.Join(kindNames[:], ", ")+".")
		return Condition{}
	}
	c := Condition{Kind: Kind(known), Job: p.target()}
	switch {
	case c.Kind.Counts() && c.Job.ElementWise:
		p.Fail(start, syntaxError, "A count is of a whole array, so it cannot pair elements with [*].")
	case c.Kind.Counts():
		p.expect(",")
		if !p.Take("*") {
			c.Test = p.test()
		}
	case c.Kind == Exit && p.Take(","):
		c.Test = p.test()
	case c.Kind == External:
		p.expect(",")
		c.Status = p.name("a status text")
	}
	p.expect(")")
	return c
}

var opTokens = [...]string{Equal: "==", NotEqual: "!=", LessOrEqual: "<=", Less: "<", GreaterOrEqual: ">=", Greater: ">"}

func (p *parser) test() *Test {
	var test Test
	if op := slices.IndexFunc(opTokens[:], p.Take); op >= 0 {
		test.Op = Op(op)
	} else {
		p.Take("=")
	}
	start := p.Next()
	var err error
	if test.N, err = strconv.ParseInt(p.Run(scan.IsDigit), 10, 64); err != nil {
		p.Fail(start, syntaxError, "Expected a whole number of at most 18 digits.")
	}
	return &test
}

func inName(r rune) bool {
	return !unicode.IsSpace(r) && !strings.ContainsRune(`()[],&|'"‘’“”`, r)
}

// name reads a word or a quoted string.
func (p *parser) name(what string) string {
	if p.SeesQuote() {
		return p.Quoted(syntaxError)
	}
	word := p.Run(inName)
	if word == "" {
		p.expected(what)
	}
	return word
}

func (p *parser) target() Target {
	start, quoted := p.Next(), p.SeesQuote()
	name := p.name("a job's ID or name")
	var t Target
	if p.Take("[") {
		list := p.Run(func(r rune) bool { return r != ']' && r != ')' })
		p.expect("]")
		t = p.elements(start, list)
	} else if open := strings.LastIndexByte(name, '['); open >= 0 && strings.HasSuffix(name, "]") {
		t = p.elements(start, name[open+1:len(name)-1])
		name = name[:open]
	}
	switch {
	case name == "":
		p.Fail(start, syntaxError, "The job's name is empty.")
	case quoted || strings.TrimFunc(name, scan.IsDigit) != "":
		t.Name, t.Prefix = strings.CutSuffix(name, "*")
	default:
		id, err := strconv.ParseUint(name, 10, 63)
		if err != nil || id == 0 {
			p.Fail(start, syntaxError, "No job can have this ID. A name made of digits needs quotes.")
		}
		t.ID = lsf.JobID(id)
	}
	return t
}

// elements reads what stands between the brackets of the target at start.
func (p *parser) elements(start int, list string) Target {
	if strings.TrimSpace(list) == "*" {
		return Target{ElementWise: true}
	}
	indices, err := lsf.ParseIndexList(list)
	if refusal, refused := errors.AsType[*lsf.Refusal](err); refused {
		p.Fail(start, syntaxError, strings.Join(refusal.Details, " "))
	}
	if strings.Contains(list, ",") && strings.Contains(list, ":") {
		p.steppedIndices += indices.Len()
	}
	if p.steppedIndices > maxSteppedIndices {
		p.Fail(start, syntaxError, fmt.Sprintf("Lists with steps may hold %d indices in all.", maxSteppedIndices))
	}
	return Target{Indices: indices}
}
