package resreq

import "strings"

// The syntax of affinity[] is checked, so that a typing error is told from a missing feature, but nothing is kept.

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
