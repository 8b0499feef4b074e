package resreq

import (
	"strings"

	"basalt/internal/lsf/scan"
)

// The syntax in this file is checked, so that a typing error is told from a missing feature, but nothing is kept.

func (p *parser) seesCompound() bool {
	ahead := p.Cursor
	if ahead.Run(scan.IsDigit) != "" && !ahead.Take("*") {
		return false
	}
	return ahead.Sees("{")
}

func (p *parser) compoundOrAlternatives() {
	// Each part is a requirement of its own, and must not be merged with the others or with another string.
	start, outer := p.Next(), p.into
	p.into, p.braced = &Requirement{}, true
	feature := "A compound resource requirement"
	if !p.Sees("{") {
		p.compound()
	} else if p.group(); p.Sees("||") {
		feature = "An alternative resource requirement"
		p.laterAlternatives()
	} else if p.seesSection() {
		p.oneOf("same")
		p.sectionBody(p.Offset, sameSection)
	}
	p.into = outer
	p.markUnsupported(start, feature)
}

func (p *parser) group() {
	p.expect("{")
	if p.seesCompound() {
		p.compound()
	} else {
		p.part()
	}
	p.expect("}")
}

func (p *parser) part() {
	p.into = &Requirement{}
	p.simple()
}

func (p *parser) compound() {
	for {
		start, counted := p.Next(), !p.Sees("{")
		if counted {
			p.count(1)
			p.expect("*")
		}
		p.expect("{")
		p.part()
		p.expect("}")
		if !p.Take("+") {
			return
		}
		if !counted {
			p.fail(start, "Only the last term may leave out its number of tasks.")
		}
	}
}

func (p *parser) laterAlternatives() {
	delay := 0 // minutes, which may not decrease
	for p.Take("||") {
		p.group()
		if p.Take("@") {
			delay = p.count(delay)
		}
	}
}

func (p *parser) computeUnitItem() {
	start, keyword := p.Next(), p.oneOf("type", "pref", "maxcus", "usablecuslots", "balance", "excl")
	if keyword == "balance" || keyword == "excl" {
		if p.braced {
			p.fail(start, "A compound or alternative string cannot have "+keyword+".")
		}
		return
	}
	p.expect("=")
	switch keyword {
	case "type":
		if p.Run(inBareValue) == "" {
			p.expected("a compute unit type")
		}
	case "pref":
		p.oneOf("config", "maxavail", "minavail", "bestfit")
	default:
		p.count(1)
	}
}

func (p *parser) affinityItem() {
	start := p.Next()
	switch keyword := strings.ToLower(p.Run(inName)); keyword {
	case "cpubind":
		p.expect("=")
		p.processorLevel()
	case "membind":
		p.expect("=")
		p.oneOf("localonly", "localprefer")
	case "distribute":
		p.expect("=")
		p.distribution()
	default:
		p.Offset = start
		p.processorUnits()
	}
}

func (p *parser) processorLevel() { p.oneOf("numa", "socket", "core", "thread", "mcm", "cpu") }

func (p *parser) distribution() {
	if p.oneOf("pack", "balance", "any") == "pack" && p.Take("(") {
		p.processorLevel()
		p.expect("=")
		p.count(1)
		p.expect(")")
	}
}

// processorUnits reads core(2,same=socket,exclusive=(core,injob))*4.
func (p *parser) processorUnits() {
	p.processorLevel()
	if p.Take("(") {
		p.count(1)
		for p.Take(",") {
			p.processorOption()
		}
		p.expect(")")
	}
	if p.Take("*") {
		p.count(1)
	}
}

func (p *parser) processorOption() {
	option := p.oneOf("same", "exclusive")
	p.expect("=")
	if option == "same" {
		p.processorLevel()
		return
	}
	p.expect("(")
	p.processorLevel()
	for more := p.Take(","); more; more = p.Take("|") {
		p.oneOf("intask", "injob", "alljobs")
	}
	p.expect(")")
}
