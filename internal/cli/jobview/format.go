package jobview

import (
	shared "basalt/internal/cli/fields"
	"basalt/internal/cli/layout"
)

// Format is the value of bjobs -o.
type Format struct {
	items     []item
	delimiter string
}

// item is one field of a Format.
type item struct {
	shared.Item
	field  *field
	column layout.Column
}

// ParseFormat reads the value of bjobs -o.
func ParseFormat(text string) (Format, error) {
	catalog := shared.Catalog{Command: "bjobs", Unsupported: unrecorded}
	for _, f := range &fields {
		catalog.Specs = append(catalog.Specs, shared.Spec{
			Name: f.name, Aliases: f.aliases, Width: f.width,
			Sized: f.size != nil || f.takesUnit, CutStart: f.name == "job_name",
		})
	}
	parsed, err := catalog.Parse(text)
	format := Format{delimiter: parsed.Delimiter}
	for _, it := range parsed.Items {
		format.items = append(format.items, item{it, &fields[it.Field], it.Column})
	}
	return format, err
}

// Needs is what the query has to ask for.
func (f Format) Needs() (needs Needs) {
	for _, item := range f.items {
		needs.Reasons = needs.Reasons || item.field.needs.Reasons
		needs.Details = needs.Details || item.field.needs.Details
	}
	return needs
}

// value is empty if the job has none.
func (i item) value(r *row) string {
	switch {
	case i.field.text != nil:
		return i.field.text(r)
	case i.field.size != nil:
		if size, known := i.field.size(r); known {
			return i.Size(size, layout.UsedSize)
		}
	}
	return ""
}

// FieldNames lists the fields that a job can have a value for.
func FieldNames() []string {
	var names []string
	for _, field := range &fields {
		if field.text != nil || field.size != nil {
			names = append(names, field.name)
		}
	}
	return names
}
