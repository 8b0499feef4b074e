package resreq

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"basalt/internal/lsf"
	"basalt/internal/lsf/scan"
)

const badSyntax = "Bad resource requirement syntax"

// Requirement is what one or more strings ask for, before any name or unit is resolved. It never changes once read.
type Requirement struct {
	selections []selection
	order      []orderItem
	usage      []usageItem
	usageForms int // how many alternatives "||" makes of usage, or zero
	span       spanSection
	same       []mention
	units      *unitsSection
	// choices take the place of all the above in a compound or alternative string.
	choices     []choice
	profile     *Requirement // the application profile's, which lies under this one
	unsupported *mention     // the first feature that is read but not honoured
}

// mention is a name and where it was typed.
type mention struct {
	name string
	at   scan.Place
}

type orderItem struct {
	mention
	reversed bool
	text     string // as typed
}

type section uint8

const (
	selectSection section = iota
	orderSection
	usageSection
	spanningSection
	sameSection
	unitSection
	affinitySection
	noSection
)

var sectionNames = [noSection]string{"select", "order", "rusage", "span", "same", "cu", "affinity"}

// message is LSF's sentence for a fault in the section.
func (s section) message() string {
	if s == noSection {
		return badSyntax
	}
	return "Error in " + sectionNames[s] + " section"
}

// parser adds one string to a Requirement.
type parser struct {
	scan.Cursor
	top     *Requirement
	into    *Requirement // top, or one of its parts
	section section      // the one being read
	depth   int          // of the selection being read
	oddWord string       // the first word of the comparison being read that is neither a name nor a number
	oddAt   int
}

// Parse reads the strings of one job or queue and merges them. It checks syntax only. Its error is an *lsf.Refusal.
func Parse(texts ...string) (*Requirement, error) {
	r, length := &Requirement{}, 0
	for _, text := range texts {
		if length += len(text); length > scan.MaxLength {
			return nil, lsf.Refuse(badSyntax, fmt.Sprintf("Resource requirements may be %d bytes long in all.", scan.MaxLength))
		}
		p := parser{top: r, into: r, section: noSection}
		p.Text = text
		if p.whole(); p.Err != nil {
			return nil, p.Err
		}
	}
	return r, nil
}

// Unsupported refuses, by name, the first thing in the requirement that can be read but is not honoured.
func (r *Requirement) Unsupported() error {
	if r == nil {
		return nil
	}
	if r.unsupported == nil {
		return r.profile.Unsupported()
	}
	return r.unsupported.at.Refuse(r.unsupported.name+" is not supported",
		"This release of Basalt would not honour it, so it is refused rather than ignored.")
}

func (p *parser) markUnsupported(offset int, feature string) {
	if p.top.unsupported == nil {
		p.top.unsupported = &mention{feature, scan.Place{Text: p.Text, Offset: offset}}
	}
}

func (p *parser) whole() {
	switch braces := p.seesCompound(); {
	case !p.AtEnd() && (p.into.choices != nil || braces && !p.into.isEmpty()):
		p.fail(p.Next(), "A compound or alternative string cannot be joined with another -R.")
	case braces:
		p.alternatives()
	default:
		p.simple()
	}
	if !p.AtEnd() {
		p.expected("a section such as rusage[...], or the end,")
	}
}

func (p *parser) simple() {
	var seen [noSection]bool
	if !p.AtEnd() && !p.seesSection() {
		seen[selectSection], p.section = true, selectSection
		p.selection()
		p.section = noSection
	}
	for p.seesSection() {
		start, name := p.Next(), p.Run(inName)
		near := fmt.Sprintf("Error near %q : ", name)
		switch s := slices.Index(sectionNames[:], strings.ToLower(name)); {
		case s < 0:
			p.Fail(start, near+"unknown section", "The sections are "+strings.Join(sectionNames[:], ", ")+".")
		case seen[s]:
			p.Fail(start, near+"duplicate section", "A string may have each section once. Join them, or use another -R.")
		default:
			seen[s] = true
			p.sectionBody(start, section(s))
		}
	}
}

func (p *parser) seesSection() bool {
	ahead := p.Cursor
	return ahead.Run(inName) != "" && ahead.Sees("[")
}

func (p *parser) sectionBody(start int, s section) {
	p.section = s
	p.expect("[")
	switch s {
	case selectSection:
		p.selection()
	case orderSection:
		p.separated(p.orderItem)
	case usageSection:
		p.usage()
	case spanningSection:
		p.separated(p.spanItem)
	case sameSection:
		p.separated(func() { p.into.same = append(p.into.same, p.resourceName()) })
	case unitSection:
		p.computeUnits(start)
	case affinitySection:
		p.markUnsupported(start, "The affinity section")
		p.separated(p.affinityItem)
	}
	p.expect("]")
	p.section = noSection
}

// separated reads one or more items with a colon, a comma or just blanks between them.
func (p *parser) separated(item func()) {
	item()
	for p.Take(":") || p.Take(",") || inName(p.Peek()) {
		item()
	}
}

func (p *parser) orderItem() {
	start := p.Next()
	p.Take("!") // asks LSF to sort afresh for each job, and changes no ranking
	reversed := p.Take("-")
	p.into.order = append(p.into.order, orderItem{p.resourceName(), reversed, p.Since(start)})
}

func (p *parser) fail(offset int, cause string) { p.Fail(offset, p.section.message(), cause) }

func (p *parser) expected(what string) {
	if p.section == selectSection {
		p.expectedInSelection(what)
		return
	}
	p.fail(p.Next(), "Expected "+what+" but found "+p.Found()+".")
}

func (p *parser) expect(token string) {
	if !p.Take(token) {
		p.expected(strconv.Quote(token))
	}
}

func (p *parser) resourceName() mention {
	if r := p.Peek(); !inName(r) || scan.IsDigit(r) {
		p.expected("a resource name")
	}
	at := p.Place
	return mention{p.Run(inName), at}
}

// oneOf reads one of some keywords, in any case.
func (p *parser) oneOf(keywords ...string) string {
	start, word := p.Next(), strings.ToLower(p.Run(inName))
	if !slices.Contains(keywords, word) {
		p.fail(start, "Expected one of "+strings.Join(keywords, ", ")+".")
	}
	return word
}

// count reads a whole number from least up.
func (p *parser) count(least int) int {
	start := p.Next()
	n, err := strconv.ParseUint(p.Run(inWord), 10, 31)
	if err != nil || int(n) < least {
		p.fail(start, fmt.Sprintf("Expected a whole number from %d to %d.", least, 1<<31-1))
	}
	return int(n)
}

// inWord accepts the characters of names, numbers and bare values.
func inWord(r rune) bool { return inName(r) || r == '.' }

func inBareValue(r rune) bool { return inWord(r) || r == '-' }
