package fields

import (
	"bufio"

	"basalt/internal/lsf"
)

// Field is a field of records of type R. One with neither Text nor Size belongs to a feature that no record can have.
type Field[R any] struct {
	Spec
	Text func(R) string
	Size func(R) (size lsf.Bytes, known bool)
}

// Text is a field whose value is empty where a record has none.
func Text[R any](name, aliases string, width int, text func(R) string) Field[R] {
	return Field[R]{Spec: Spec{Name: name, Aliases: aliases, Width: width}, Text: text}
}

// Size is a field that takes a unit.
func Size[R any](name, aliases string, width int, size func(R) (lsf.Bytes, bool)) Field[R] {
	return Field[R]{Spec: Spec{Name: name, Aliases: aliases, Width: width, Sized: true}, Size: size}
}

// Set is the fields of a command that has its records at hand.
type Set[R any] struct {
	Command  string
	CountKey string // of -json
	Fields   []Field[R]
	ShowSize func(lsf.Bytes) string // where the format gives no unit
}

// Names lists the fields.
func (s Set[R]) Names() []string {
	var names []string
	for _, field := range s.Fields {
		names = append(names, field.Name)
	}
	return names
}

// Parse reads the value of -o.
func (s Set[R]) Parse(text string) (Format, error) {
	catalog := Catalog{Command: s.Command}
	for _, field := range s.Fields {
		catalog.Specs = append(catalog.Specs, field.Spec)
	}
	return catalog.Parse(text)
}

// WriteRows writes a line for each record.
func (s Set[R]) WriteRows(out *bufio.Writer, format Format, records []R) {
	for _, record := range records {
		format.WriteRow(out, func(item Item) string { return s.value(item, record) })
	}
}

// WriteJSON writes the records as a document.
func (s Set[R]) WriteJSON(out *bufio.Writer, format Format, records []R) {
	document := StartDocument(out, s.Command, s.CountKey, len(records))
	keys, values := make([]string, len(format.Items)), make([]string, len(format.Items))
	for _, record := range records {
		for i, item := range format.Items {
			keys[i], values[i] = item.Heading, s.value(item, record)
		}
		document.Add(keys, values)
	}
	document.End()
}

func (s Set[R]) value(item Item, record R) string {
	switch field := s.Fields[item.Field]; {
	case field.Text != nil:
		return field.Text(record)
	case field.Size != nil:
		if size, known := field.Size(record); known {
			return item.Size(size, s.ShowSize)
		}
	}
	return ""
}
