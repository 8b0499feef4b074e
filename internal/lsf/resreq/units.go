package resreq

import (
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf/scan"
)

var preferenceNames = [...]string{AsConfigured: "config", MostAvailable: "maxavail", LeastAvailable: "minavail", BestFit: "bestfit"}

// unitsSection is cu[] as typed.
type unitsSection struct {
	Units
	at       scan.Place
	unitType mention  // with no name, the default
	items    []string // as typed
}

func (p *parser) computeUnits(start int) {
	if p.into.units != nil {
		p.fail(start, "Only one -R may have a cu section.")
	}
	u := &unitsSection{at: scan.Place{Text: p.Text, Offset: start}}
	p.into.units = u
	p.separated(func() { p.unitItem(u) })
	if u.Balance && u.Preference == BestFit {
		p.fail(start, "balance cannot go with pref=bestfit.")
	}
}

func (p *parser) unitItem(u *unitsSection) {
	start, keyword := p.Next(), p.oneOf("type", "pref", "maxcus", "usablecuslots", "balance", "excl")
	if keyword != "balance" && keyword != "excl" {
		p.expect("=")
	} else if p.braced() {
		p.fail(start, "A compound or alternative string cannot have "+keyword+".")
	}
	switch keyword {
	case "type":
		u.unitType.at = scan.Place{Text: p.Text, Offset: p.Next()}
		if u.unitType.name = p.Run(inBareValue); u.unitType.name == "" {
			p.expected("a compute unit type")
		}
	case "pref":
		u.Preference = UnitPreference(slices.Index(preferenceNames[:], p.oneOf(preferenceNames[:]...)))
	case "maxcus":
		u.Most = p.count(1)
	case "usablecuslots":
		u.UsableSlots = p.count(0)
	case "balance":
		u.Balance = true
	case "excl":
		u.Exclusive = true
	}
	u.items = append(u.items, p.Since(start))
}

func (c *combination) mergeUnits() error {
	typed := c.first(func(r *Requirement) bool { return r.units != nil }).units
	if typed == nil {
		return nil
	}
	units := typed.Units
	units.Level = c.DefaultUnitLevel
	if typed.unitType.name != "" {
		units.Level = slices.Index(c.UnitTypes, typed.unitType.name)
	}
	switch {
	case len(c.UnitTypes) == 0:
		return typed.at.Refuse(unitSection.message(), "This cluster has no compute units: lsb.params sets no COMPUTE_UNIT_TYPES.")
	case units.Level < 0:
		return typed.unitType.at.Refuse(fmt.Sprintf("%s: Unknown compute unit type %q", unitSection.message(), typed.unitType.name),
			"The types are "+strings.Join(c.UnitTypes, ", ")+".")
	case c.laterPart && (units.Balance || units.Exclusive):
		return typed.at.Refuse(unitSection.message(), "A compound string cannot have balance or excl, and would take it from this RES_REQ.")
	}
	c.plan.Units, c.shown[unitSection] = &units, typed.items
	return nil
}
