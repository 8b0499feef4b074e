package resreq

import (
	"maps"
	"strings"

	"basalt/internal/lsf/scan"
)

// anyHosts is hosts=-1, which asks for nothing but still takes the place of the queue's span.
const anyHosts = -1

// spanSection gathers the span items of all strings: at most one on the number of hosts, and one on the layout.
type spanSection struct {
	hosts    int
	layout   Span
	layoutAt scan.Place // zero if there is no layout
	items    []string   // as typed, without repeats
}

func (p *parser) spanItem() {
	start := p.Next()
	keyword := p.oneOf("hosts", "ptile", "block", "stripe", "gtile")
	if keyword == "stripe" && !p.Sees("=") {
		p.setLayout(start, Span{Stripe: true})
		return
	}
	p.expect("=")
	switch keyword {
	case "hosts":
		p.setHosts(start, p.hostCount())
	case "ptile":
		p.setLayout(start, p.tile())
	case "block":
		p.setLayout(start, Span{Block: p.count(1)})
	case "stripe":
		p.setLayout(start, Span{Stripe: true, StripeMax: p.count(1)})
	case "gtile":
		p.markUnsupported(start, `"gtile" in span`)
		if !p.takeWhole() {
			p.count(1)
		}
	}
}

func (p *parser) hostCount() int {
	if p.Take("-1") {
		return anyHosts
	}
	return p.count(1)
}

func (p *parser) setHosts(start, hosts int) {
	switch s := &p.into.span; {
	case s.hosts == 0:
		s.hosts, s.items = hosts, append(s.items, p.Since(start))
	case s.hosts != hosts:
		p.failConflict(start)
	}
}

func (p *parser) setLayout(start int, layout Span) {
	switch s := &p.into.span; {
	case s.layoutAt.Text == "":
		s.layout, s.layoutAt, s.items = layout, scan.Place{Text: p.Text, Offset: start}, append(s.items, p.Since(start))
	case !sameLayout(s.layout, layout):
		p.failConflict(start)
	}
}

func (p *parser) failConflict(start int) {
	p.fail(start, "This conflicts with span["+strings.Join(p.into.span.items, ":")+"], which came before.")
}

func sameLayout(a, b Span) bool {
	return a.Tile == b.Tile && a.TileWhole == b.TileWhole && maps.Equal(a.TileBy, b.TileBy) &&
		a.Block == b.Block && a.Stripe == b.Stripe && a.StripeMax == b.StripeMax
}

// tile reads N, '!', or a list of type:N that '!' may lead.
func (p *parser) tile() Span {
	layout := Span{TileWhole: p.takeWhole()}
	if !layout.TileWhole && !p.takeTileOfKind(&layout, "") {
		layout.Tile = p.count(1)
		return layout
	}
	for more := true; more; {
		more = p.takeTileOfKind(&layout, ",")
	}
	return layout
}

// takeWhole reads '!', whose quotes a shell may have removed.
func (p *parser) takeWhole() bool {
	if !p.SeesQuote() {
		return p.Take("!")
	}
	if start := p.Next(); p.Quoted(p.section.message()) != "!" {
		p.fail(start, "Only '!' may stand in quotes here.")
	}
	return true
}

// takeTileOfKind reads a separator and type:N or model:N, if they come next.
func (p *parser) takeTileOfKind(layout *Span, separator string) bool {
	ahead := p.Cursor
	separated, kind := ahead.Take(separator), ahead.Run(inBareValue)
	if !separated || kind == "" || !ahead.Take(":") || !scan.IsDigit(ahead.Peek()) {
		return false
	}
	p.Cursor = ahead
	if layout.TileBy == nil {
		layout.TileBy = map[string]int{}
	}
	layout.TileBy[kind] = p.count(1)
	return true
}
