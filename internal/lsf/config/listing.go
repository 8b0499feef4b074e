package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Pair is a setting and its value.
type Pair struct{ Name, Value string }

// Section is a section of a file, or a row of a table, as the commands show it.
type Section struct {
	Kind     string
	Settings []Pair // NAME, and then as written
}

func (l *loader) keepSection(kind, name string, keys row) *Section {
	kept := &Section{kind, []Pair{{"NAME", name}}}
	for _, e := range keys {
		if e.name != "NAME" && e.value != "" {
			kept.Settings = append(kept.Settings, Pair{e.name, e.value})
		}
	}
	l.ResourceSections = append(l.ResourceSections, kept)
	return kept
}

// Settings lists, by name, the values that "lsf.conf" or "lsb.params" sets, and the defaults of those that it does not.
func (c *Config) Settings(file string) []Pair {
	s, entries := &confSettings, c.confEntries
	if file == paramSettings.title {
		s, entries = &paramSettings, c.paramEntries
	}
	values := map[string]string{}
	for _, e := range entries {
		values[e.name] = e.value
	}
	for _, setting := range s.settings {
		for name := range strings.FieldsSeq(setting.names) {
			if setting.shown != nil {
				values[name] = setting.shown(c)
			} else if values[name] == "" {
				values[name] = cmp.Or(values[setting.formerly], setting.unset)
			}
		}
	}
	var pairs []Pair
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if values[name] != "" {
			pairs = append(pairs, Pair{name, values[name]})
		}
	}
	return pairs
}

// readDefaults reads each default as if it were written, so that what is listed is what applies.
func (l *loader) readDefaults(s *scope) {
	for _, setting := range s.settings {
		if setting.unset != "" {
			setting.read(reading{loader: l, entry: entry{name: setting.names, value: setting.unset}})
		}
	}
}

// SettingTable is the settings that Basalt knows in one file or section.
type SettingTable struct {
	Title string
	Rows  []SettingRow
}

// SettingRow describes settings that are treated alike.
type SettingRow struct {
	Names    []string // a "*" stands for any text; none stands for any load index
	Formerly string
	Status   Status
	Note     string
	Default  string
}

var scopes = []*scope{
	&confSettings, &clusterColumns, &typeColumns, &modelColumns, &resourceColumns,
	&adminSettings, &clusterSettings, &hostColumns, &resourceMapColumns, &paramSettings, &queueSettings, &applicationSettings,
	&batchHostColumns, &hostGroupColumns, &computeUnitColumns, &partitionSettings, &userGroupColumns, &userColumns,
	&limitColumns, &poolSettings, &reservationSettings, &usageColumns, &classSettings, &factColumns,
}

// SettingTables lists what the loader knows, for the documentation. Honoured settings come first in each table.
func SettingTables() []SettingTable {
	tables := make([]SettingTable, len(scopes))
	for i, s := range scopes {
		settings := slices.Clone(s.settings)
		if s.thresholds != nil {
			settings = append(settings, *s.thresholds)
		}
		slices.SortStableFunc(settings, func(a, b setting) int { return cmp.Compare(a.status, b.status) })
		tables[i].Title = s.title
		for _, setting := range settings {
			row := SettingRow{strings.Fields(setting.names), setting.formerly, setting.status, setting.note, setting.unset}
			tables[i].Rows = append(tables[i].Rows, row)
		}
	}
	return tables
}
