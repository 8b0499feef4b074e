package jobview

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

const (
	maxWidth = 4096
	// unitLetters are each 1024 times the last.
	unitLetters = "KMGTPEZ"
	// bestUnit scales as the default does, without the word "bytes".
	bestUnit = "S"
)

// Format is the value of bjobs -o.
type Format struct {
	items     []item
	delimiter string
}

// item is one "field[:[-][width]][:unit]".
type item struct {
	field  *field
	column layout.Column
	unit   string
}

// ParseFormat reads the value of bjobs -o.
func ParseFormat(text string) (Format, error) {
	format := Format{delimiter: " "}
	for rest := strings.TrimSpace(text); rest != ""; rest = strings.TrimSpace(rest) {
		var err error
		word := rest[:strings.IndexAny(rest+" ", " \t\n")]
		if key, _, found := strings.Cut(word, "="); found && strings.EqualFold(key, "delimiter") {
			format.delimiter, rest, err = cutDelimiter(rest[len(key)+1:])
		} else {
			rest, err = rest[len(word):], format.add(word)
		}
		if err != nil {
			return Format{}, err
		}
	}
	if len(format.items) == 0 {
		return Format{}, badFormat(text, "It names no field.")
	}
	return format, nil
}

func badFormat(part, why string) error {
	return lsf.Refuse("<"+part+"> in the format string is not valid", why)
}

// cutDelimiter reads one character, which may be in quotes and may be a blank.
func cutDelimiter(text string) (delimiter, rest string, err error) {
	closed := true
	if strings.HasPrefix(text, "'") || strings.HasPrefix(text, `"`) {
		delimiter, rest, closed = strings.Cut(text[1:], text[:1])
	} else {
		delimiter, rest, _ = strings.Cut(text, " ")
	}
	if !closed || utf8.RuneCountInString(delimiter) != 1 {
		return "", "", badFormat("delimiter="+text, "The delimiter is one character, as in delimiter='|'.")
	}
	return delimiter, rest, nil
}

func (f *Format) add(word string) error {
	if strings.EqualFold(word, "all") {
		for i := range fields {
			f.items = append(f.items, item{field: &fields[i]})
		}
		return nil
	}
	name, shape, shaped := strings.Cut(word, ":")
	field, err := findField(name)
	if err != nil {
		return err
	}
	item := item{field: field}
	if shaped {
		if why := item.setShape(shape); why != "" {
			return badFormat(word, why)
		}
	}
	f.items = append(f.items, item)
	return nil
}

func findField(typed string) (*field, error) {
	name := strings.ToLower(typed)
	for i := range fields {
		if field := &fields[i]; field.name == name || slices.Contains(strings.Fields(field.aliases), name) {
			return field, nil
		}
	}
	if slices.Contains(strings.Fields(unrecorded), name) {
		return nil, lsf.Refuse("<" + typed + "> in the format string is not supported by Basalt")
	}
	return nil, lsf.Refuse("<"+typed+"> in the format string is not a valid field name", `"bjobs -h" lists the fields.`)
}

// setShape reads "[-][width][:unit]", or says what is wrong with it.
func (i *item) setShape(shape string) (problem string) {
	width, unit, _ := strings.Cut(shape, ":")
	sized := i.field.size != nil || i.field.takesUnit
	if unit == "" && sized && isUnit(width) {
		width, unit = "", width // "mem:G" has a unit and no column
	} else {
		i.column = layout.Column{Width: i.field.width, Overflow: layout.CutEnd}
	}
	if i.field.name == "job_name" {
		i.column.Overflow = layout.CutStart
	}
	if width, i.column.Right = strings.CutPrefix(width, "-"); width != "" {
		n, err := strconv.Atoi(width)
		if err != nil || n < 1 || n > maxWidth {
			return fmt.Sprintf("A width is a number from 1 to %d.", maxWidth)
		}
		i.column.Width = n
	}
	if unit != "" && (!sized || !isUnit(unit)) {
		return "Only a size takes a unit, which is one of K, M, G, T, P, E, Z and S."
	}
	i.unit = strings.ToUpper(unit)
	return ""
}

func isUnit(text string) bool {
	return len(text) == 1 && strings.ContainsAny(strings.ToUpper(text), unitLetters+bestUnit)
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
			return i.sizeText(size)
		}
	}
	return ""
}

func (i item) sizeText(size lsf.Bytes) string {
	switch i.unit {
	case "":
		return layout.UsedSize(size)
	case bestUnit:
		return layout.LimitSize(size)
	}
	value := float64(size) / math.Pow(1024, float64(strings.Index(unitLetters, i.unit)+1))
	if size > 0 {
		value = max(value, 0.01) // a little is never shown as nothing
	}
	return decimal(value, 2) + " " + i.unit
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
