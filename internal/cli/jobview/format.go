package jobview

import (
	"basalt/internal/cli/fields"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

// Format is the value of bjobs -o.
type Format struct{ fields.Format }

// ParseFormat reads the value of bjobs -o.
func ParseFormat(text string) (Format, error) {
	catalog := fields.Catalog{Command: "bjobs"}
	for _, f := range &fieldTable {
		catalog.Specs = append(catalog.Specs, fields.Spec{
			Name: f.name, Aliases: f.aliases, Width: f.width,
			Sized: f.size != nil || f.sizes != nil, CutStart: f.name == "job_name",
		})
	}
	format, err := catalog.Parse(text)
	return Format{format}, err
}

// Needs is what the query has to ask for.
func (f Format) Needs() (needs Needs) {
	for _, item := range f.Items {
		needs.Reasons = needs.Reasons || fieldTable[item.Field].needs.Reasons
		needs.Details = needs.Details || fieldTable[item.Field].needs.Details
		needs.Estimates = needs.Estimates || fieldTable[item.Field].needs.Estimates
	}
	return needs
}

// value is empty if the job has none.
func (r *row) value(item fields.Item) string {
	switch field := &fieldTable[item.Field]; {
	case field.text != nil:
		return field.text(r)
	case field.sizes != nil:
		return field.sizes(r, func(size lsf.Bytes) string { return item.Size(size, layout.UsedSize) })
	case field.size != nil:
		if size, known := field.size(r); known {
			return item.Size(size, layout.UsedSize)
		}
	}
	return ""
}

// FieldNames lists the fields that a job can have a value for.
func FieldNames() []string {
	var names []string
	for _, field := range &fieldTable {
		if field.text != nil || field.size != nil || field.sizes != nil {
			names = append(names, field.name)
		}
	}
	return names
}
