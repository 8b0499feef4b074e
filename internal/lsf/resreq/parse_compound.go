package resreq

import (
	"fmt"
	"time"

	"basalt/internal/lsf"
	"basalt/internal/lsf/scan"
)

// A job stands in line once for each alternative, and each term is a search of its own.
const (
	maxAlternatives = 16
	maxParts        = 64
)

// choice is a compound string, or one alternative. A simple alternative has one part, with no count.
type choice struct {
	parts []part
	same  []mention // across the parts
	delay time.Duration
}

// part is a term of a compound string. With no tasks it takes those that the others leave.
type part struct {
	*Requirement
	tasks int
}

func (p *parser) seesCompound() bool {
	ahead := p.Cursor
	if ahead.Run(scan.IsDigit) != "" && !ahead.Take("*") {
		return false
	}
	return ahead.Sees("{")
}

func (p *parser) braced() bool { return p.into != p.top }

func (p *parser) alternatives() {
	if !p.Sees("{") {
		p.top.choices = []choice{{parts: p.parts()}}
		return
	}
	first := p.enclosed(true)
	p.sameAcross(&first)
	p.top.choices = []choice{first}
	for minutes := 0; p.Sees("||"); {
		p.limitAlternatives(len(p.top.choices))
		p.Take("||")
		next := p.enclosed(true)
		p.sameAcross(&next)
		if p.Take("@") {
			minutes = p.count(minutes)
		}
		next.delay = min(time.Duration(minutes), lsf.MaxRunTime/time.Minute) * time.Minute
		p.top.choices = append(p.top.choices, next)
	}
}

func (p *parser) limitAlternatives(soFar int) {
	if soFar == maxAlternatives {
		p.fail(p.Next(), fmt.Sprintf("There may be %d alternatives at most.", maxAlternatives))
	}
}

// enclosed reads a simple or compound string in braces. Outermost braces may hold another pair, and a same[] after it.
func (p *parser) enclosed(outermost bool) (c choice) {
	start := p.Next()
	p.expect("{")
	switch {
	case p.Sees("{") && outermost:
		c = p.enclosed(false)
		p.sameAcross(&c)
	case p.seesCompound():
		c.parts = p.parts()
	default:
		c.parts = []part{{Requirement: p.part()}}
	}
	if p.expect("}"); p.Sees("+") {
		p.fail(start, onlyLastIsOpen)
	}
	return c
}

func (p *parser) sameAcross(c *choice) {
	if p.seesSection() {
		p.into = &Requirement{same: c.same}
		p.oneOf("same")
		p.sectionBody(p.Offset, sameSection)
		c.same, p.into = p.into.same, p.top
	}
}

const onlyLastIsOpen = "Only the last term may leave out its number of tasks."

func (p *parser) parts() (parts []part) {
	for {
		start, tasks := p.Next(), 0
		if len(parts) == maxParts {
			p.fail(start, fmt.Sprintf("A compound string may have %d terms at most.", maxParts))
		}
		if !p.Sees("{") {
			tasks = p.count(1)
			p.expect("*")
		}
		p.expect("{")
		parts = append(parts, part{p.part(), tasks})
		p.expect("}")
		if !p.Take("+") {
			return parts
		}
		if tasks == 0 {
			p.fail(start, onlyLastIsOpen)
		}
	}
}

// part reads a requirement of its own, which is merged with none of the others.
func (p *parser) part() *Requirement {
	r := new(Requirement)
	if p.into = r; !p.Sees("}") {
		p.simple()
	}
	p.into = p.top
	return r
}
