package config

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"basalt/internal/lsf"
	"basalt/internal/lsf/lsfconf"
)

// scope is the settings of one file or section. The loader, its report and the documentation all come from these.
type scope struct {
	title    string
	settings []setting
	// thresholds is what the name of a load index means here, if anything.
	thresholds *setting
	keyless    bool // a table that needs no particular column
}

// setting describes one or more keys or columns that are treated alike.
type setting struct {
	names    string // parted by blanks; a "*" stands for any text
	formerly string // an older name, which gives way if both are set
	status   Status
	note     string
	// restricts says that it limits who may run what. Where it cannot be honoured, what it governs is closed.
	restricts bool
	location  bool // a path, port or address, which a copy of the configuration must not keep
	read      func(reading)
	// unset is the value of a setting of lsf.conf or lsb.params that the file does not give.
	unset string
	// shown gives the value in effect, for a setting that tools read and that may be written in several ways.
	shown func(*Config) string
}

// find returns the setting of that name. An exact name comes before a pattern.
func (s *scope) find(name string) (setting, bool) {
	var byPattern *setting
	for i, candidate := range s.settings {
		if candidate.formerly != "" && candidate.formerly == name {
			return candidate, true
		}
		for known := range strings.FieldsSeq(candidate.names) {
			if known == name {
				return candidate, true
			}
			if byPattern == nil && strings.Contains(known, "*") && matchesWildcard(known, name) {
				byPattern = &s.settings[i]
			}
		}
	}
	if byPattern == nil {
		return setting{}, false
	}
	return *byPattern, true
}

func (s *scope) names() []string {
	var names []string
	for _, setting := range s.settings {
		names = append(names, strings.Fields(setting.names+" "+setting.formerly)...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, "*") })
}

// IsLocation reports whether a setting of lsf.conf or lsb.params is a path, a port or an address.
func IsLocation(name string) bool {
	inConf, _ := confSettings.find(name)
	inParams, _ := paramSettings.find(name)
	return inConf.location || inParams.location
}

// lookUp finds an entry's setting. One that is unknown is reported.
func (l *loader) lookUp(s *scope, e entry) (setting, bool) {
	if setting, found := s.find(e.name); found {
		return setting, true
	}
	if _, isIndex := l.loadIndex(e.name); isIndex && s.thresholds != nil {
		return *s.thresholds, true
	}
	l.list(e.place, e.name, Unsupported, "unknown setting")
	l.warn(e.place, "unknown setting "+e.name+hint(e.name, s.names()))
	return setting{}, false
}

// apply reads NAME = value entries.
func (l *loader) apply(s *scope, entries row, into target) {
	last := map[string]entry{}
	for _, e := range entries {
		last[e.name] = e
	}
	for _, e := range entries {
		setting, known := l.lookUp(s, e)
		if !known {
			continue
		}
		l.list(e.place, e.name, setting.status, setting.note)
		r := reading{loader: l, entry: e, use: &l.Report.Settings[len(l.Report.Settings)-1], target: into}
		winner := last[e.name]
		if newer, found := last[setting.names]; found && e.name == setting.formerly {
			winner = newer
		}
		r.apply(setting, winner)
	}
}

// keys reads and reports a section of NAME = value lines, whose values the caller interprets.
func (l *loader) keys(s *scope, from section) row {
	entries := l.entries(from)
	l.apply(s, entries, target{})
	return entries
}

// rows reads a table and reports its columns. A table without the first column of its scope has no rows.
func (l *loader) rows(s *scope, from section) []row {
	columns, rows := l.table(from)
	if len(columns) == 0 {
		return nil
	}
	for _, column := range columns {
		setting, known := l.lookUp(s, column)
		used := slices.ContainsFunc(rows, func(r row) bool { return r.get(column.name).value != "" })
		if known && setting.status == Unsupported && !used {
			l.list(column.place, column.name, NotNeeded, "no row sets it")
		} else if known {
			l.list(column.place, column.name, setting.status, setting.note)
		}
	}
	key := strings.Fields(s.settings[0].names)[0]
	if !s.keyless && !slices.ContainsFunc(columns, func(column entry) bool { return column.name == key }) {
		l.fail(columns[0].place, fmt.Sprintf("the first line of a %s section names its columns, and %s must be one", from.name, key))
		return nil
	}
	return rows
}

// reading is an entry on its way into the Config.
type reading struct {
	*loader
	entry
	target
	use *SettingUse
}

// target is the queue or the profile that a section describes. It is zero in other sections.
type target struct {
	title       string // "queue normal"
	rules       *Rules
	queue       *Queue
	application *Application
}

// apply acts on the entry, unless another, the winner, sets the same thing.
func (r reading) apply(s setting, winner entry) {
	switch {
	case winner != r.entry:
		r.use.Status, r.use.Note = NotNeeded, fmt.Sprintf("%s at %s overrides it", winner.name, winner.place)
		if s.status == Honoured || s.restricts {
			r.warn(r.place, fmt.Sprintf("%s is ignored: %s", r.name, r.use.Note))
		}
	case r.value == "":
		r.use.Status, r.use.Note = NotNeeded, "it has no value"
	case s.read != nil:
		s.read(r)
	case s.restricts:
		r.close(r.name)
	}
}

// unsupported reports a setting whose value is one that Basalt cannot honour.
func (r reading) unsupported(note string) { r.use.Status, r.use.Note = Unsupported, note }

// close closes the queue or the profile, for a restriction that Basalt cannot honour.
func (r reading) close(what string) { r.closeBecause(notSupported(r.place, what)) }

func (r reading) closeBecause(reason string) {
	r.unsupported("closes " + r.title)
	r.rules.ClosedBecause = cmp.Or(r.rules.ClosedBecause, reason)
	r.warn(r.place, r.title+" is closed: "+reason)
}

func (l *loader) unreadable(e entry, expected string) {
	l.fail(e.place, fmt.Sprintf("%s is %q, but must be %s", e.name, e.value, expected))
}

// flag reads a switch, which is off if it is empty.
func (l *loader) flag(e entry) bool {
	on, valid := lsfconf.Switch(e.value)
	if !valid && e.value != "" {
		l.unreadable(e, "Y or N")
	}
	return on
}

func (l *loader) integer(e entry, least, most int) int {
	n, err := strconv.Atoi(e.value)
	if err != nil || n < least || n > most {
		l.unreadable(e, fmt.Sprintf("a whole number from %d to %d", least, most))
	}
	return n
}

func (r reading) on() bool { return r.flag(r.entry) }

func (r reading) count(least int) int { return r.integer(r.entry, least, math.MaxInt32) }

func (r reading) duration(unit time.Duration, least int) time.Duration {
	return r.span(r.entry, unit, least)
}

// span reads a whole number of units, or a time that names its own. More than a century is as good as for ever.
func (l *loader) span(e entry, unit time.Duration, least int) time.Duration {
	if count, err := strconv.ParseUint(e.value, 10, 31); err == nil && int(count) >= least {
		return min(time.Duration(count), lsf.MaxRunTime/unit) * unit
	}
	span, err := time.ParseDuration(e.value)
	if err != nil || span < 0 || (span == 0 && least > 0) {
		l.unreadable(e, fmt.Sprintf("a whole number from %d to %d, or a time such as 90s, 5m or 2h", least, math.MaxInt32))
	}
	return min(span, lsf.MaxRunTime)
}

// size reads a size above zero, which is in the given unit if it names none.
func (r reading) size(unit lsf.Bytes) lsf.Bytes {
	size, err := lsf.ParseSize(r.value)
	if err != nil || size.Value == 0 {
		r.unreadable(r.entry, "a size above 0, such as 500MB")
	}
	return size.In(unit)
}

// reject reports a value that its parser refused, if it did.
func (r reading) reject(err error) {
	if err != nil {
		r.fail(r.place, r.name+": "+explain(err))
	}
}

// parseNumber reads a finite decimal number.
func parseNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && strings.Trim(text, "+-.0123456789eE") == ""
}
