package resreq

import (
	"fmt"
	"strconv"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/lsf/scan"
)

type operator uint8

const (
	opNumber operator = iota
	opName
	opText // typed: a quoted string or an odd word; resolved: a string resource compared with a value
	opDefined
	opNot
	opNegate
	opAdd
	opSubtract
	opMultiply
	opDivide
	opEqual
	opNotEqual
	opLess
	opLessOrEqual
	opGreater
	opGreaterOrEqual
	opAnd
	opOr
)

func (op operator) compares() bool { return opEqual <= op && op <= opGreaterOrEqual }

func (op operator) equates() bool { return op == opEqual || op == opNotEqual }

func (op operator) calculates() bool { return opNegate <= op && op <= opDivide }

type symbol struct {
	token string
	op    operator
}

var (
	comparisons = [...]symbol{
		{"==", opEqual}, {"=", opEqual}, {"!=", opNotEqual},
		{"<=", opLessOrEqual}, {"<", opLess}, {">=", opGreaterOrEqual}, {">", opGreater},
	}
	additions       = [...]symbol{{"+", opAdd}, {"-", opSubtract}}
	multiplications = [...]symbol{{"*", opMultiply}, {"/", opDivide}}
	prefixes        = [...]symbol{{"!", opNot}, {"-", opNegate}}
)

// selection is one select section.
type selection struct {
	source string // the whole string
	text   string // what stands between the brackets
	root   *expression
}

// expression is part of a selection as typed. Whether a-b is a difference or a string is left to the catalog to say.
type expression struct {
	op       operator
	offset   int
	text     string // without enclosing parentheses
	word     string // of opName, opText and opDefined
	size     lsf.Size
	operands []*expression // all of a run of && or ||, so that a long selection is not a deep one
}

func (p *parser) selection() {
	start := p.Next()
	root := p.disjunction()
	if !p.seesSectionEnd() {
		p.expected("an operator")
	}
	p.into.selections = append(p.into.selections, selection{p.Text, p.Since(start), root})
}

func (p *parser) seesSectionEnd() bool {
	return p.AtEnd() || p.Sees("]") || p.Sees("}") || p.seesSection()
}

func (p *parser) expectedInSelection(what string) {
	at, next, found := p.Next(), p.Peek(), p.Found()
	switch {
	case p.AtEnd() && what == `"]"`:
		found = "end of string"
	case p.seesSectionEnd():
		found = "end of section"
	case !inWord(next) && !p.SeesQuote() && !p.Sees("&&") && !p.Sees("||") && !strings.ContainsRune("()!=<>+-*/", next):
		p.Fail(at, fmt.Sprintf("Error with <%s>: %q cannot be used in the resource requirement section", p.Text, next),
			`Join terms with "&&" or "||", and put quotes around a value with punctuation in it.`)
		return
	}
	p.Fail(at, selectSection.message()+": Expected "+what+" but found "+found, "The selection cannot be read from here on.")
}

func (p *parser) build(op operator, start int, operands ...*expression) *expression {
	return &expression{op: op, offset: start, text: p.Since(start), operands: operands}
}

func (p *parser) takeSymbol(symbols []symbol) (operator, bool) {
	for _, s := range symbols {
		if p.Take(s.token) {
			return s.op, true
		}
	}
	return 0, false
}

func (p *parser) disjunction() *expression {
	return p.joined(opOr, p.conjunction, func() bool { return p.Take("||") })
}

func (p *parser) conjunction() *expression {
	return p.joined(opAnd, p.comparison, func() bool { return p.Take("&&") || p.seesAdjacentTerm() })
}

func (p *parser) seesAdjacentTerm() bool {
	next := p.Peek()
	return next == '(' || next == '!' || inName(next) && !scan.IsDigit(next) && !p.seesSection()
}

func (p *parser) joined(op operator, operand func() *expression, more func() bool) *expression {
	start, first := p.Next(), operand()
	if !more() {
		return first
	}
	operands := []*expression{first, operand()}
	for more() {
		operands = append(operands, operand())
	}
	return p.build(op, start, operands...)
}

func (p *parser) comparison() *expression {
	start, e := p.Next(), p.sum()
	if op, found := p.takeSymbol(comparisons[:]); found {
		e = p.build(op, start, e, p.sum())
	}
	// Only == and != can turn out to compare strings.
	if p.oddWord != "" && !e.op.equates() {
		p.fail(p.oddAt, strconv.Quote(p.oddWord)+" is neither a resource name nor a number with a unit from KB to EB.")
	}
	p.oddWord = ""
	at := p.Next()
	if _, chained := p.takeSymbol(comparisons[:]); chained {
		p.fail(at, `Comparisons cannot be chained: join them with "&&".`)
	}
	return e
}

func (p *parser) sum() *expression { return p.chain(additions[:], p.product) }

func (p *parser) product() *expression { return p.chain(multiplications[:], p.operand) }

// chain reads arithmetic, in which each operator makes the tree one deeper.
func (p *parser) chain(symbols []symbol, operand func() *expression) *expression {
	start, e, depth := p.Next(), operand(), p.depth
	for op, found := p.takeSymbol(symbols); found; op, found = p.takeSymbol(symbols) {
		p.descend()
		e = p.build(op, start, e, operand())
	}
	p.depth = depth
	return e
}

func (p *parser) descend() {
	if p.depth++; p.depth > scan.MaxDepth {
		p.fail(p.Next(), fmt.Sprintf("Parentheses and arithmetic may be nested %d deep.", scan.MaxDepth))
	}
}

func (p *parser) operand() (e *expression) {
	start, depth := p.Next(), p.depth
	if op, found := p.takeSymbol(prefixes[:]); found {
		p.descend()
		e = p.build(op, start, p.operand())
	} else if p.Take("(") {
		p.descend()
		e = p.disjunction()
		p.expect(")")
	} else {
		e = p.primary()
	}
	p.depth = depth
	return e
}

func (p *parser) primary() *expression {
	e := &expression{offset: p.Next()}
	switch {
	case p.SeesQuote():
		e.op, e.word = opText, p.Quoted(selectSection.message())
	case inWord(p.Peek()) && !p.seesSection():
		p.word(e)
	default:
		p.expected(`number, string, name, or "("`)
	}
	e.text = p.Since(e.offset)
	return e
}

func (p *parser) word(e *expression) {
	e.word = p.Run(inWord)
	if strings.EqualFold(e.word, "defined") && p.Take("(") {
		e.op, e.word = opDefined, p.resourceName().name
		p.expect(")")
	} else if isName(e.word) {
		e.op = opName
	} else if size, err := lsf.ParseSize(e.word); err == nil {
		e.op, e.size = opNumber, size
	} else {
		e.op = opText
		if p.oddWord == "" {
			p.oddWord, p.oddAt = e.word, e.offset
		}
	}
}
