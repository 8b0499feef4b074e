package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"basalt/internal/lsf/window"
)

// timeCondition is the condition of an #if or an #elif.
type timeCondition struct {
	operator rune // '|', '&' or '!', or zero for a time() term
	operands []timeCondition
	windows  window.Set
	zone     *time.Location // nil is local time
}

// at says whether the condition holds, and when one of its windows next opens or closes. It reads local windows by
// the clock as it is set at that time, so its answer depends on the UTC offset and on no other fact about the zone.
func (c timeCondition) at(t time.Time) (holds bool, edge time.Time) {
	if c.operator == 0 {
		_, offset := t.Zone()
		return c.windows.At(t.In(cmp.Or(c.zone, time.FixedZone("", offset))))
	}
	count := 0
	for _, operand := range c.operands {
		holds, next := operand.at(t)
		if edge = sooner(edge, next); holds {
			count++
		}
	}
	switch c.operator {
	case '|':
		return count > 0, edge
	case '&':
		return count == len(c.operands), edge
	}
	return count == 0, edge
}

// sooner returns the earlier of two times, where the zero time is never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// maxConditionLength bounds a condition, and so its nesting.
const maxConditionLength = 4096

type conditionParser struct {
	rest string
	err  error
}

func parseTimeCondition(text string) (timeCondition, error) {
	if len(text) > maxConditionLength {
		return timeCondition{}, fmt.Errorf("a condition has at most %d characters", maxConditionLength)
	}
	p := conditionParser{rest: strings.TrimSpace(text)}
	condition := p.either()
	if p.rest != "" {
		p.expected("&& or ||")
	}
	return condition, p.err
}

func (p *conditionParser) accept(token string) bool {
	found := p.err == nil && len(p.rest) >= len(token) && strings.EqualFold(p.rest[:len(token)], token)
	if found {
		p.rest = strings.TrimSpace(p.rest[len(token):])
	}
	return found
}

func (p *conditionParser) expected(what string) {
	where := "the end of the line"
	if p.rest != "" {
		where = fmt.Sprintf("%.20q", p.rest)
	}
	p.err = cmp.Or(p.err, fmt.Errorf("expected %s at %s", what, where))
}

func (p *conditionParser) either() timeCondition { return p.joined('|', p.both) }

func (p *conditionParser) both() timeCondition { return p.joined('&', p.operand) }

func (p *conditionParser) joined(operator rune, operand func() timeCondition) timeCondition {
	c := timeCondition{operator: operator, operands: []timeCondition{operand()}}
	for p.accept(string([]rune{operator, operator})) {
		c.operands = append(c.operands, operand())
	}
	return c
}

func (p *conditionParser) operand() (c timeCondition) {
	switch {
	case p.accept("!"):
		return timeCondition{operator: '!', operands: []timeCondition{p.operand()}}
	case p.accept("("):
		c = p.either()
	case p.accept("time") && p.accept("("):
		c = p.term()
	default:
		p.expected("time(WINDOW)")
	}
	if !p.accept(")") {
		p.expected(`")"`)
	}
	return c
}

// term reads windows, and then perhaps a zone.
func (p *conditionParser) term() (c timeCondition) {
	inside, _, _ := strings.Cut(p.rest, ")")
	fields := strings.Fields(inside)
	if len(fields) == 0 {
		p.expected("a time window")
		return c
	}
	p.rest = p.rest[len(inside):]
	var zoneErr error
	if last := fields[len(fields)-1]; len(fields) > 1 && unicode.IsLetter(rune(last[0])) {
		c.zone, zoneErr = parseZone(last)
		fields = fields[:len(fields)-1]
	}
	c.windows, p.err = window.ParseSet(strings.Join(fields, " "))
	p.err = cmp.Or(p.err, zoneErr)
	return c
}

// zoneOffsets lists abbreviations after their offset. Of those with several meanings, it has the most widely used.
const zoneOffsets = `-11 SST, -10 HST, -9 AKST HDT, -8 PST AKDT, -7 MST PDT, -6 CST MDT, -5 EST CDT, -4 AST EDT, -3:30 NST,
	-3 ADT ART BRT, -2:30 NDT, +0 UTC GMT WET Z, +1 CET MET BST WEST WAT, +2 CEST MEST EET SAST CAT, +3 EEST MSK EAT IDT, +4 GST,
	+5 PKT, +5:30 IST, +5:45 NPT, +7 ICT WIB, +8 HKT SGT MYT PHT AWST, +9 JST KST, +9:30 ACST, +10 AEST, +10:30 ACDT, +11 AEDT,
	+12 NZST, +13 NZDT`

// parseZone reads an abbreviation, which stands for one offset all year, or an offset such as UTC+5:30.
func parseZone(name string) (*time.Location, error) {
	upper := strings.ToUpper(name)
	offset := strings.TrimPrefix(strings.TrimPrefix(upper, "UTC"), "GMT")
	for zone := range strings.SplitSeq(zoneOffsets, ",") {
		if fields := strings.Fields(zone); slices.Contains(fields[1:], upper) {
			offset = fields[0]
		}
	}
	hourText, minuteText, _ := strings.Cut(strings.TrimLeft(offset, "+-"), ":")
	hours, hourErr := strconv.ParseUint(hourText, 10, 4)
	minutes, minuteErr := strconv.ParseUint(cmp.Or(minuteText, "0"), 10, 6)
	if hourErr != nil || minuteErr != nil || minutes >= 60 || strings.LastIndexAny(offset, "+-") != 0 {
		return nil, fmt.Errorf("%.20q is not a time zone such as EDT, CET or UTC+8", name)
	}
	seconds := int(hours*3600 + minutes*60)
	if offset[0] == '-' {
		seconds = -seconds
	}
	return time.FixedZone(name, seconds), nil
}
