package resreq

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"basalt/internal/lsf"
)

const maxPhases = 16

var methodNames = [...]string{PerHost: "host", PerTask: "task", PerJob: "job"}

// usageItem is one resource=amount of a rusage section.
type usageItem struct {
	mention
	amount   lsf.Size
	per      Per
	perTyped bool
	form     int // the alternative that it belongs to, from 1, or zero if it belongs to all
	*qualifiers
}

// qualifiers are what few items have. Each is nil if it is not typed.
type qualifiers struct {
	later     []lsf.Size // the amounts of the phases after the first
	durations []time.Duration
	decays    []bool
	threshold *lsf.Size
}

func (p *parser) usage() {
	first := len(p.into.usage)
	if p.usageForm(); !p.Sees("||") {
		return
	}
	if p.braced() {
		p.fail(p.Next(), `A compound or alternative string cannot have "||" in rusage.`)
	} else if p.into.usageForms > 0 {
		p.fail(p.Next(), `Only one -R may have "||" in rusage.`)
	}
	for {
		p.into.usageForms++
		for ; first < len(p.into.usage); first++ {
			p.into.usage[first].form = p.into.usageForms
		}
		if !p.Sees("||") {
			return
		}
		p.limitAlternatives(p.into.usageForms)
		p.Take("||")
		p.usageForm()
	}
}

// usageForm reads one alternative: groups, with commas between them.
func (p *parser) usageForm() {
	for more := true; more; more = p.Take(",") {
		p.usageGroup()
	}
}

// usageGroup reads amounts, and the qualifiers that go with those before them.
func (p *parser) usageGroup() {
	first := len(p.into.usage)
	for more := true; more; more = p.Take(":") || inName(p.Peek()) {
		name := p.resourceName()
		if !p.Take("=") {
			p.fail(name.at.Offset, "Expected resource=amount, with no blank between a number and its unit.")
		}
		switch keyword := strings.ToLower(name.name); keyword {
		case "duration", "decay", "threshold":
			if len(p.into.usage) == first {
				p.fail(name.at.Offset, "A resource and its amount must come before "+keyword+`, with ":" between.`)
			}
			p.qualify(p.into.usage[first:], keyword)
		default:
			p.into.usage = append(p.into.usage, p.usageAmount(name))
		}
	}
}

func (p *parser) usageAmount(name mention) usageItem {
	item := usageItem{mention: name}
	if p.Sees("(") {
		amounts := phased(p, p.size)
		item.amount, item.qualifiers = amounts[0], &qualifiers{later: amounts[1:]}
	} else {
		item.amount = p.size()
	}
	if item.perTyped = p.Take("/"); item.perTyped {
		item.per = Per(slices.Index(methodNames[:], p.oneOf(methodNames[:]...)))
	}
	return item
}

// qualify gives a qualifier to the last of the items, and to those before it that have none of its kind.
func (p *parser) qualify(items []usageItem, keyword string) {
	var typed qualifiers
	switch keyword {
	case "duration":
		typed.durations = phased(p, p.duration)
	case "decay":
		typed.decays = phased(p, func() bool { return p.oneOf("0", "1") == "1" })
	default:
		typed.threshold = new(p.size())
	}
	for i := range slices.Backward(items) {
		if items[i].qualifiers == nil {
			items[i].qualifiers = new(qualifiers)
		}
		if !items[i].inherit(&typed) {
			return
		}
	}
}

// inherit fills in what is not typed, and reports whether there was any.
func (q *qualifiers) inherit(from *qualifiers) (gained bool) {
	if q.durations == nil && from.durations != nil {
		q.durations, gained = from.durations, true
	}
	if q.decays == nil && from.decays != nil {
		q.decays, gained = from.decays, true
	}
	if q.threshold == nil && from.threshold != nil {
		q.threshold, gained = from.threshold, true
	}
	return gained
}

// phased reads one value, or several in parentheses.
func phased[T lsf.Size | time.Duration | bool](p *parser, value func() T) []T {
	several := p.Take("(")
	values := []T{value()}
	for several && p.Err == nil && !p.Take(")") {
		if len(values) == maxPhases {
			p.fail(p.Next(), fmt.Sprintf("There may be %d phases at most.", maxPhases))
		}
		values = append(values, value())
	}
	return values
}

func (p *parser) size() lsf.Size {
	start := p.Next()
	size, err := lsf.ParseSize(p.Run(inWord))
	if err != nil {
		p.fail(start, "Expected an amount: a number, then KB, MB, GB, TB, PB or EB if it is a size.")
	}
	return size
}

// duration reads a time, to the nearest second above.
func (p *parser) duration() time.Duration {
	start, word := p.Next(), strings.ToLower(p.Run(inWord))
	number, unit := word, time.Minute
	for _, u := range durationUnits {
		if rest, found := strings.CutSuffix(word, u.suffix); found {
			number, unit = rest, u.length
		}
	}
	size, err := lsf.ParseSize(number)
	if err != nil || size.Unit != 0 {
		p.fail(start, "Expected a duration: minutes, or a number and then s, m or h.")
	}
	return (time.Duration(min(size.Value*float64(unit), float64(lsf.MaxRunTime))) + time.Second - 1).Truncate(time.Second)
}

var durationUnits = [...]struct {
	suffix string
	length time.Duration
}{{"h", time.Hour}, {"m", time.Minute}, {"s", time.Second}}
