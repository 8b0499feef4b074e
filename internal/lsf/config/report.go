package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf"
)

// Report is what Load has to say about the files. Each list is in order of file and line.
type Report struct {
	Errors, Warnings []Finding
	Settings         []SettingUse

	known map[Finding]bool // while reports of several times are merged
}

// Finding is a fault and where it is.
type Finding struct {
	File string
	Line int
	Text string
}

func (f Finding) String() string { return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Text) }

// Status is what Basalt does with a setting.
type Status uint8

// The statuses.
const (
	Honoured Status = iota
	NotNeeded
	Unsupported
)

func (s Status) String() string { return [...]string{"honoured", "not needed", "unsupported"}[s] }

// SettingUse is one key, column or section of a file, and what became of it.
type SettingUse struct {
	File   string
	Line   int
	Name   string
	Status Status
	Note   string
}

// place is a line of a file.
type place struct {
	file string
	line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

func (r *Report) fail(at place, text string) {
	r.Errors = append(r.Errors, Finding{at.file, at.line, text})
}

func (r *Report) warn(at place, text string) {
	r.Warnings = append(r.Warnings, Finding{at.file, at.line, text})
}

func (r *Report) list(at place, name string, status Status, note string) {
	r.Settings = append(r.Settings, SettingUse{at.file, at.line, name, status, note})
}

func (r *Report) sort() {
	byPlace := func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) }
	slices.SortStableFunc(r.Errors, byPlace)
	slices.SortStableFunc(r.Warnings, byPlace)
	slices.SortStableFunc(r.Settings, func(a, b SettingUse) int {
		return byPlace(Finding{File: a.File, Line: a.Line}, Finding{File: b.File, Line: b.Line})
	})
}

// explain gives an error on one line, with those details of a refusal that are not a picture of the position.
func explain(err error) string {
	refusal, ok := errors.AsType[*lsf.Refusal](err)
	if !ok {
		return err.Error()
	}
	parts := []string{refusal.Message}
	for _, detail := range refusal.Details {
		if !strings.HasPrefix(detail, " ") {
			parts = append(parts, strings.TrimSuffix(detail, "."))
		}
	}
	return strings.Join(parts, ". ")
}

// hint suggests the known name that is nearest to a misspelt one, if any is near.
func hint(name string, known []string) string {
	best, limit := "", min(3, 1+len(name)/4)
	for _, candidate := range known {
		if distance := lsf.EditDistance(strings.ToUpper(name), strings.ToUpper(candidate)); distance <= limit {
			best, limit = "; did you mean "+candidate+"?", distance-1
		}
	}
	return best
}
