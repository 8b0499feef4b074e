package resreq

import (
	"slices"
	"strings"

	"basalt/internal/lsf"
)

var methodNames = [...]string{PerHost: "host", PerTask: "task", PerJob: "job"}

// usageItem is one resource=amount of a rusage section.
type usageItem struct {
	mention
	amount   lsf.Size
	per      Per
	perTyped bool
}

func (p *parser) usage() {
	p.usageAlternative()
	for p.Sees("||") {
		if p.braced {
			p.fail(p.Next(), `A compound or alternative string cannot have "||" in rusage.`)
		}
		p.markUnsupported(p.Next(), `"||" in rusage`)
		p.Take("||")
		p.usageAlternative()
	}
}

func (p *parser) usageAlternative() {
	first := len(p.into.usage)
	p.separated(func() {
		name := p.resourceName()
		if !p.Take("=") {
			p.fail(name.at.Offset, "Expected resource=amount, with no blank between a number and its unit.")
		}
		switch keyword := strings.ToLower(name.name); keyword {
		case "duration", "decay", "threshold":
			if len(p.into.usage) == first {
				p.fail(name.at.Offset, "A resource and its amount must come before "+keyword+".")
			}
			p.markUnsupported(name.at.Offset, `"`+keyword+`" in rusage`)
			p.usageQualifier(keyword)
		default:
			p.into.usage = append(p.into.usage, p.usageAmount(name))
		}
	})
}

func (p *parser) usageAmount(name mention) usageItem {
	item := usageItem{mention: name}
	if p.Sees("(") {
		p.markUnsupported(p.Next(), "Multi-phase rusage")
	}
	p.phases(func() { item.amount = p.size() })
	if item.perTyped = p.Take("/"); item.perTyped {
		item.per = Per(slices.Index(methodNames[:], p.oneOf(methodNames[:]...)))
	}
	return item
}

func (p *parser) usageQualifier(keyword string) {
	switch keyword {
	case "duration":
		p.phases(p.duration)
	case "decay":
		p.phases(func() { p.size() })
	default:
		p.size()
	}
}

// phases reads one value, or several in parentheses.
func (p *parser) phases(value func()) {
	phased := p.Take("(")
	value()
	for phased && p.Err == nil && !p.Take(")") {
		value()
	}
}

func (p *parser) size() lsf.Size {
	start := p.Next()
	size, err := lsf.ParseSize(p.Run(inWord))
	if err != nil {
		p.fail(start, "Expected an amount: a number, then KB, MB, GB, TB, PB or EB if it is a size.")
	}
	return size
}

func (p *parser) duration() {
	start, word := p.Next(), p.Run(inWord)
	number := strings.TrimRight(word, "smhSMH")
	if size, err := lsf.ParseSize(number); err != nil || size.Unit != 0 || len(word) > len(number)+1 {
		p.fail(start, "Expected a duration: minutes, or a number and then s, m or h.")
	}
}
