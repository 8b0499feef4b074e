package config

import (
	"fmt"
	"time"

	"basalt/internal/lsf/window"
)

// maxCombinations bounds the ways in which the conditions of #if time() may fall, each of which Check loads.
const maxCombinations = 256

func verdictOf(holds bool) byte {
	if holds {
		return 'y'
	}
	return 'n'
}

// verdictsAt gives one letter for each condition, and the next edge of any of their windows.
func (c *Config) verdictsAt(t time.Time) (verdicts string, edge time.Time) {
	letters := make([]byte, len(c.conditions))
	for i, condition := range c.conditions {
		holds, next := condition.at(t)
		letters[i], edge = verdictOf(holds), sooner(edge, next)
	}
	return string(letters), edge
}

// HoldsAt reports whether every #if time() falls at a time as it did for this Config, and when that may next change:
// at the edge of a window, or when the clocks of the time's location are set. Never is the zero time.
func (c *Config) HoldsAt(t time.Time) (holds bool, change time.Time) {
	if len(c.conditions) == 0 {
		return true, time.Time{}
	}
	verdicts, edge := c.verdictsAt(t)
	return verdicts == string(c.verdicts), sooner(edge, window.NextReset(t))
}

// Check is Load for files that are not in force yet. Its report also covers every other combination of #if time()
// branches that the clocks of now's location will ever choose, so if it has no errors, no later Load has any.
func Check(files []File, now time.Time) (*Config, *Report) {
	first := load(files, now)
	if len(first.Errors) == 0 {
		first.checkOtherTimes(files)
	}
	return first.result()
}

func (l *loader) checkOtherTimes(files []File) {
	loaders := map[string]*loader{string(l.verdicts): l}
	all := []*loader{l}
	for _, zone := range offsetsAhead(l.moment) {
		// The conditions that there are can depend on the time too, through the cluster's name, so ask the latest.
		latest := l
		for t := l.moment.In(zone); !t.IsZero() && t.Sub(l.moment) <= week; {
			verdicts, _ := latest.verdictsAt(t)
			if loaders[verdicts] == nil {
				if len(all) == maxCombinations {
					l.fail(l.branchUses[0].place, fmt.Sprintf("the #if time() conditions fall in more than %d ways in a week", maxCombinations))
					return
				}
				loaders[verdicts] = load(files, t).summary()
				all = append(all, loaders[verdicts])
				l.absorb(loaders[verdicts].Report, t)
			}
			latest = loaders[verdicts]
			_, t = latest.verdictsAt(t)
			if !t.IsZero() {
				t = t.In(zone)
			}
		}
	}
	l.warnOfIdleBranches(all)
}

// summary drops all but what the check of other times still needs, as a large cluster's Config is large.
func (l *loader) summary() *loader {
	return &loader{Config: &Config{conditions: l.conditions}, Report: l.Report, branchUses: l.branchUses}
}

// offsetsAhead returns a zone for each UTC offset that a location is known to have from a time on.
func offsetsAhead(t time.Time) []*time.Location {
	const yearsAhead = 10
	var zones []*time.Location
	seen := map[int]bool{}
	for end := t.AddDate(yearsAhead, 0, 0); !t.IsZero() && t.Before(end); t = window.NextReset(t) {
		if _, offset := t.Zone(); !seen[offset] {
			zones, seen[offset] = append(zones, time.FixedZone("", offset)), true
		}
	}
	return zones
}

// absorb adds what the report of another time has to say that is new.
func (r *Report) absorb(other *Report, at time.Time) {
	if r.known == nil {
		r.known = map[Finding]bool{}
		for _, finding := range r.Warnings {
			r.known[finding] = true
		}
	}
	add := func(list *[]Finding, findings []Finding) {
		for _, finding := range findings {
			if !r.known[finding] {
				r.known[finding] = true
				finding.Text += " (under #if time(), as on " + at.Format("Monday at 15:04") + ")"
				*list = append(*list, finding)
			}
		}
	}
	add(&r.Errors, other.Errors)
	add(&r.Warnings, other.Warnings)
	r.absorbSettings(other.Settings)
}

// absorbSettings lists a setting that is not needed at some times by what it is at the others.
func (r *Report) absorbSettings(uses []SettingUse) {
	listed := map[SettingUse]int{}
	key := func(use SettingUse) SettingUse { return SettingUse{File: use.File, Line: use.Line, Name: use.Name} }
	for i, use := range r.Settings {
		listed[key(use)] = i
	}
	for _, use := range uses {
		if i, found := listed[key(use)]; !found {
			r.Settings = append(r.Settings, use)
		} else if r.Settings[i].Status == NotNeeded || use.Status == Unsupported {
			r.Settings[i] = use
		}
	}
}

func (l *loader) warnOfIdleBranches(all []*loader) {
	reached := map[place]bool{}
	for _, other := range all {
		for _, use := range other.branchUses {
			reached[use.place] = reached[use.place] || use.taken
		}
	}
	for _, use := range l.branchUses {
		if !reached[use.place] {
			reached[use.place] = true
			l.warn(use.place, "there is no time at which this branch applies")
		}
	}
}
